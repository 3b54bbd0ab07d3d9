//! A match that stands still after a restart or a stall of the server, and whom it waits for.

use tileduel_shared::{Side, Sides};

use super::current_match::CurrentMatch;

/// How long a match waits for its players.
const RETURN_WITHIN_MS: u64 = 60_000;

pub(super) struct Pause {
    pub until: u64,
    pub follows_restart: bool,
    missing: Sides<bool>,
}

impl Pause {
    pub fn after_restart(now: u64) -> Pause {
        Pause { until: now + RETURN_WITHIN_MS, follows_restart: true, missing: Sides([true; 2]) }
    }

    pub fn after_stall(current: &CurrentMatch, now: u64) -> Pause {
        let mut pause = Pause { follows_restart: false, missing: Sides::default(), ..Pause::after_restart(now) };
        for side in Side::BOTH {
            pause.miss(side, current);
        }
        pause
    }

    /// A player who was down before the stall is not waited for, or it would save them from losing.
    pub fn miss(&mut self, side: Side, current: &CurrentMatch) {
        self.missing[side] |= current.lanes()[side].view().status.away_until.is_none();
    }

    pub fn welcome_back(&mut self, side: Side) {
        self.missing[side] = false;
    }

    pub fn is_over(&self, current: &CurrentMatch) -> bool {
        let is_ready =
            |side| !self.missing[side] || current.contestants[side].is_built_in() || current.lanes()[side].is_done();
        Side::BOTH.into_iter().all(is_ready)
    }
}
