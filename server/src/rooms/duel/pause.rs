//! A match that stands still, why it does, and whom it waits for.

use tileduel_shared::{Side, Sides};

use super::current_match::CurrentMatch;
use crate::rooms::room::RETURN_WITHIN_MS;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cause {
    Restart,
    Stall,
    /// A player's server is out of reach.
    Outage,
    /// Against a built-in bot, the player has asked for it.
    Player,
}

pub(super) struct Pause {
    pub until: u64,
    pub cause: Cause,
    missing: Sides<bool>,
}

impl Pause {
    pub fn after_restart(now: u64) -> Pause {
        Pause { until: now + RETURN_WITHIN_MS, cause: Cause::Restart, missing: Sides([true; 2]) }
    }

    pub fn after_stall(current: &CurrentMatch, now: u64) -> Pause {
        let mut pause = Pause { cause: Cause::Stall, missing: Sides::default(), ..Pause::after_restart(now) };
        for side in Side::BOTH {
            pause.miss(side, current);
        }
        pause
    }

    pub fn for_outage(now: u64) -> Pause {
        Pause { cause: Cause::Outage, missing: Sides::default(), ..Pause::after_restart(now) }
    }

    pub fn by_player(until: u64) -> Pause {
        Pause { until, cause: Cause::Player, missing: Sides::default() }
    }

    /// A player who was down before the stall is not waited for, or it would save them from losing.
    pub fn miss(&mut self, side: Side, current: &CurrentMatch) {
        self.missing[side] |= current.lanes()[side].view().status.away_until.is_none();
    }

    pub fn welcome_back(&mut self, side: Side) {
        self.missing[side] = false;
    }

    /// The one who is missing, if calling the match off would spare them a loss. Nobody else loses by a restart.
    pub fn would_escape(&self, current: &CurrentMatch, left: Sides<bool>) -> Option<Side> {
        let lanes = current.lanes();
        let health = lanes.map(|lane| lane.view().status.health);
        let is_behind =
            |side: Side| health[side] < health[side.other()] || lanes[side].score() < lanes[side.other()].score();
        let is_absent = |side: Side| self.missing[side] && !left[side] && !lanes[side].is_done();
        let is_waiting = |side: Side| !self.missing[side] && !current.contestants[side].is_built_in();
        // Once the other has made their last move, the result hangs on the absent one alone.
        Side::BOTH.into_iter().find(|&side| {
            is_absent(side) && (lanes[side.other()].is_done() || (is_waiting(side.other()) && is_behind(side)))
        })
    }

    /// An outage, and a player's own pause, are never over by themselves.
    pub fn is_over(&self, current: &CurrentMatch) -> bool {
        let is_ready =
            |side| !self.missing[side] || current.contestants[side].is_built_in() || current.lanes()[side].is_done();
        matches!(self.cause, Cause::Restart | Cause::Stall) && Side::BOTH.into_iter().all(is_ready)
    }
}
