//! A solo game as it is kept: saved after every move, resumed the next time, and archived with its record at the end.

use tileduel_shared::Move;
use tileduel_shared::replay::{Replay, SoloReplay};
use tileduel_shared::solo::{Settings, Solo};

use crate::store::Slot;
use crate::{Store, calendar};

pub(crate) struct SavedSolo {
    solo: Solo,
    /// `None` when another client holds it, and this game is not saved.
    slot: Option<Slot>,
    played_at: u64,
    assisted: bool,
    daily: bool,
    best_before: u32,
}

impl SavedSolo {
    /// Goes on with the saved game, unless it is over or other than what is asked for. Also gives what to tell the
    /// player about that, if anything.
    pub fn open(
        settings: Settings,
        seed: Option<u64>,
        daily: bool,
        unix_time: u64,
        store: &mut Store,
    ) -> (SavedSolo, Option<&'static str>) {
        let seed = if daily { Some(calendar::seed(true, unix_time)) } else { seed };
        let slot = store.saves().slot(settings.game, daily);
        let mut note = slot.is_none().then_some("This game is open in another window, so here it is not saved.");
        if let Some(saved) = slot.as_ref().and_then(|slot| store.saves().load(slot)) {
            let solo = saved.resume();
            if !solo.is_over() && is_as_asked(&saved, settings, seed) {
                return (SavedSolo::resume(solo, &saved, slot, store), None);
            }
            if !solo.is_over() && saved.score > 0 {
                note = Some("Your unfinished game is kept under Replays.");
            }
            retire(saved, store);
        }
        let seed = seed.unwrap_or_else(|| calendar::seed(false, unix_time));
        (SavedSolo::begin(Solo::new(settings, seed), daily, slot, unix_time, store), note)
    }

    fn begin(solo: Solo, daily: bool, slot: Option<Slot>, unix_time: u64, store: &mut Store) -> SavedSolo {
        let saved = SoloReplay::new(&solo, unix_time, false, daily);
        let game = SavedSolo::resume(solo, &saved, slot, store);
        game.save(store);
        game
    }

    fn resume(solo: Solo, saved: &SoloReplay, slot: Option<Slot>, store: &mut Store) -> SavedSolo {
        let best_before = store.state().best.get(&record_key(saved)).copied().unwrap_or(0);
        SavedSolo { solo, slot, played_at: saved.played_at, assisted: saved.assisted, daily: saved.daily, best_before }
    }

    pub fn solo(&self) -> &Solo {
        &self.solo
    }

    pub fn is_daily(&self) -> bool {
        self.daily
    }

    pub fn is_assisted(&self) -> bool {
        self.assisted
    }

    /// The record before this game.
    pub fn best_before(&self) -> u32 {
        self.best_before
    }

    pub fn replay(&self) -> Replay {
        Replay::Solo(self.snapshot())
    }

    /// Says whether the move changed anything.
    pub fn play(&mut self, played: Move, pause_ms: u32, store: &mut Store) -> bool {
        if !self.solo.play(played, pause_ms) {
            return false;
        }
        self.save(store);
        if self.solo.is_over() {
            store.replays().archive(&self.replay());
        }
        true
    }

    /// Says whether there was a move to undo.
    pub fn undo(&mut self, store: &mut Store) -> bool {
        let undone = self.solo.undo();
        if undone {
            self.mark_assisted(store);
        }
        undone
    }

    /// Once help is taken, the game sets no record.
    pub fn mark_assisted(&mut self, store: &mut Store) {
        self.assisted = true;
        self.save(store);
    }

    /// Gives this game up for a new one with the same settings.
    pub fn restart(&mut self, unix_time: u64, store: &mut Store) {
        retire(self.snapshot(), store);
        let seed = if self.daily { self.solo.seed() } else { calendar::seed(false, unix_time) };
        let solo = Solo::new(self.solo.settings(), seed);
        *self = SavedSolo::begin(solo, self.daily, self.slot.take(), unix_time, store);
    }

    fn snapshot(&self) -> SoloReplay {
        SoloReplay::new(&self.solo, self.played_at, self.assisted, self.daily)
    }

    fn save(&self, store: &mut Store) {
        if let Some(slot) = &self.slot {
            store.saves().save(slot, self.snapshot());
        }
    }
}

/// Standard settings with no seed ask for nothing in particular, so any saved game will do.
fn is_as_asked(saved: &SoloReplay, settings: Settings, seed: Option<u64>) -> bool {
    match seed {
        Some(seed) => seed == saved.seed && settings == saved.settings,
        None => settings == saved.settings || settings == Settings::standard(settings.game),
    }
}

/// Games count toward the same record when they were played by the same settings.
fn record_key(game: &SoloReplay) -> String {
    let Settings { game: kind, fours, start_tiles, swaps, .. } = game.settings;
    match kind.merging() {
        _ if game.daily => format!("{} daily {}", kind.key(), game.seed),
        Some(_) => format!("{} fours {fours} tiles {start_tiles}", kind.key()),
        None => format!("{} swaps {}", kind.key(), swaps.unwrap_or(0)),
    }
}

/// Puts a game away for good: its replay is kept, and its score may set a record. Until then an undo can spoil it.
fn retire(game: SoloReplay, store: &mut Store) {
    if game.score == 0 {
        return;
    }
    if !game.assisted {
        store.change_state(|state| {
            let best = state.best.entry(record_key(&game)).or_default();
            *best = game.score.max(*best);
        });
    }
    store.replays().archive(&Replay::Solo(game));
}
