//! A replay laid out in time, with the chance of winning after each change.

use tileduel_shared::bots::analysis::chance;
use tileduel_shared::replay::Replay;
use tileduel_shared::{Game, Mode, Side, Sides, Update};

pub(super) struct Timeline {
    pub game: Game,
    /// `None` for a solo game.
    pub mode: Option<Mode>,
    /// Each side's opening position, then every change in order of time.
    pub updates: Vec<Update>,
    pub openings: usize,
    /// How many swaps a solo game lasts.
    swaps: Option<u32>,
    /// The first side's, after each update. A solo game has none.
    chances: Vec<f32>,
}

impl Timeline {
    pub fn new(replay: &Replay, updates: Vec<Update>) -> Timeline {
        let game = replay.game();
        let Replay::Versus(versus) = replay else {
            let swaps = if let Replay::Solo(solo) = replay { solo.settings.swaps } else { None };
            return Timeline { game, mode: None, updates, openings: 1, swaps, chances: Vec::new() };
        };
        let mode = versus.setup.mode;
        let mut latest = Sides([&updates[0], &updates[1]]);
        let mut chances = Vec::new();
        for update in &updates {
            latest[update.side] = update;
            chances.push(chance(game, mode, latest[Side::First], latest[Side::Second]));
        }
        if let Some(last) = chances.last_mut() {
            *last = versus.outcome.winner.map_or(0.5, |winner| f32::from(winner == Side::First));
        }
        Timeline { game, mode: Some(mode), updates, openings: 2, swaps: None, chances }
    }

    pub fn length(&self) -> u32 {
        self.updates.last().map_or(0, |update| update.at)
    }

    /// After the first `count` updates.
    pub fn swaps_left(&self, count: usize) -> Option<u32> {
        Some(self.swaps?.saturating_sub(self.updates[count - 1].seq))
    }

    /// How many updates have happened by a time.
    pub fn count_at(&self, time: u32) -> usize {
        self.updates.partition_point(|update| update.at <= time).max(self.openings)
    }

    /// A side after the first `count` updates. A solo game has only its first.
    pub fn view(&self, side: Side, count: usize) -> &Update {
        let own = self.updates[..count].iter().rev().find(|update| self.mode.is_none() || update.side == side);
        own.unwrap_or(&self.updates[0])
    }

    /// A side's chance of winning after the first `count` updates. After them all, it is the result.
    pub fn chance(&self, side: Side, count: usize) -> f32 {
        let first = self.chances.get(count - 1).copied().unwrap_or(0.5);
        if side == Side::First { first } else { 1.0 - first }
    }
}
