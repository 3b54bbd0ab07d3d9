//! One run of a sprint with its stopwatch, and the best run so far.

use tileduel_shared::gems::Clearing;
use tileduel_shared::replay::{Replay, SoloReplay};
use tileduel_shared::solo::{Settings, Solo};
use tileduel_shared::versus::rules::WRONG_SWAP_LOCK;
use tileduel_shared::{Family, Game, Move, Update};

use crate::store::Kept;
use crate::widgets::Goal;
use crate::{Store, calendar};

const TILE: u32 = 512;

pub(super) fn goal(game: Game) -> Goal {
    match game.family() {
        Family::Tiles(_) => Goal::Tile(TILE),
        Family::Gems(Clearing::Plain) => Goal::Points(500),
        Family::Gems(Clearing::Blast) => Goal::Points(750),
    }
}

pub(in crate::screens) fn goal_in_words(game: Game) -> String {
    match goal(game) {
        Goal::Points(points) => format!("{points} points"),
        _ => TILE.to_string(),
    }
}

pub(super) struct Best {
    /// A replay shortens a long think, so the time is kept apart from it.
    pub ms: u32,
    /// The opening, and then each move.
    pub updates: Vec<Update>,
}

impl Best {
    pub fn load(game: Game, store: &mut Store) -> Option<Best> {
        let ms = store.records().best_sprint_ms(game)?;
        let updates = store.saves().load(Kept::BestSprint, game).and_then(|best| Replay::Solo(best).play().ok());
        Some(Best { ms, updates: updates.unwrap_or_default() })
    }
}

pub(super) struct Run {
    solo: Solo,
    played_at: u64,
    /// The stopwatch: what it read when it was last started or stopped, and since when it has run.
    read_ms: u32,
    running_since: Option<u64>,
    /// What it read at the last move.
    moved_at_ms: u32,
    /// A wrong swap freezes the board as it does in a Race, or swapping blindly would be quickest.
    frozen_until: u64,
}

impl Run {
    pub fn new(game: Game, unix_time: u64) -> Run {
        let settings = Settings { winning_tile: TILE, swaps: None, ..Settings::standard(game) };
        let solo = Solo::new(settings, calendar::seed(false, unix_time));
        Run { solo, played_at: unix_time, read_ms: 0, running_since: None, moved_at_ms: 0, frozen_until: 0 }
    }

    pub fn game(&self) -> Game {
        self.solo.settings().game
    }

    pub fn latest(&self) -> &Update {
        self.solo.latest()
    }

    pub fn elapsed_ms(&self, now: u64) -> u32 {
        let run = self.running_since.map_or(0, |since| now - since);
        self.read_ms.saturating_add(u32::try_from(run).unwrap_or(u32::MAX))
    }

    pub fn is_at_goal(&self) -> bool {
        let (reached, needed) = goal(self.game()).measure(self.latest());
        reached >= needed
    }

    pub fn is_over(&self) -> bool {
        self.is_at_goal() || self.solo.is_over()
    }

    pub fn is_running(&self) -> bool {
        self.running_since.is_some()
    }

    pub fn is_paused(&self) -> bool {
        !self.is_running() && self.latest().seq > 0 && !self.is_over()
    }

    pub fn is_frozen(&self, now: u64) -> bool {
        now < self.frozen_until
    }

    pub fn pause(&mut self, now: u64) {
        self.read_ms = self.elapsed_ms(now);
        self.running_since = None;
    }

    pub fn resume(&mut self, now: u64) {
        self.running_since.get_or_insert(now);
    }

    /// Says whether the move was made. The first starts the stopwatch, and the last stops it.
    pub fn play(&mut self, played: Move, now: u64) -> bool {
        if self.is_frozen(now) {
            return false;
        }
        let elapsed = self.elapsed_ms(now);
        if !self.solo.play(played, elapsed - self.moved_at_ms) {
            if matches!(played, Move::Swap(..)) {
                self.frozen_until = now + u64::from(WRONG_SWAP_LOCK);
            }
            return false;
        }
        self.moved_at_ms = elapsed;
        if self.is_over() {
            self.pause(now)
        } else {
            self.resume(now)
        }
        true
    }

    pub fn replay(&self) -> Replay {
        Replay::Solo(self.snapshot())
    }

    fn snapshot(&self) -> SoloReplay {
        SoloReplay::new(&self.solo, self.played_at, false, false)
    }

    /// Archives a run that is over, and makes it the best if it is.
    pub fn keep_if_over(&self, store: &mut Store) {
        if !self.is_over() {
            return;
        }
        store.replays().archive(&self.replay());
        if self.is_at_goal() && store.records().best_sprint_ms(self.game()).is_none_or(|best| self.read_ms < best) {
            store.saves().keep(Kept::BestSprint, self.snapshot());
            store.change_records(|records| records.set_best_sprint(self.game(), self.read_ms));
        }
    }
}
