//! A solo game as it is kept: saved after every move, resumed the next time, and archived with its record at the end.

use tileduel_shared::daily::{Day, finish};
use tileduel_shared::replay::{Replay, SoloReplay};
use tileduel_shared::solo::{Settings, Solo};
use tileduel_shared::{Game, Move};

use crate::store::{Kept, Slot};
use crate::{Store, calendar, daily};

pub(crate) struct SavedSolo {
    solo: Solo,
    /// `None` when another client holds it, and this game is not saved.
    slot: Option<Slot>,
    played_at: u64,
    assisted: bool,
    daily: bool,
    best_before: u32,
    /// It is a daily puzzle that had no result when this try was opened.
    is_first_try: bool,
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
        let kept = if daily { Kept::Daily } else { Kept::Solo };
        if let Some(saved) = slot.as_ref().and_then(|_| store.saves().load(kept, settings.game)) {
            let solo = saved.resume();
            if daily && has_finished(&solo) {
                daily::count(&saved, store);
            }
            if !solo.is_over() && is_as_asked(&saved, settings, seed) {
                return (SavedSolo::resume(solo, &saved, slot, store), None);
            }
            if daily && solo.latest().seq > 0 && !has_finished(&solo) {
                let note = "This is your unfinished puzzle from an earlier day. Today's comes after it.";
                return (SavedSolo::resume(solo, &saved, slot, store), Some(note));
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
        let day = Day::from_date(saved.seed).filter(|_| saved.daily);
        let is_first_try = day.is_some_and(|day| !daily::has_counted(saved.settings.game, day, store));
        let SoloReplay { played_at, assisted, daily, .. } = *saved;
        SavedSolo { solo, slot, played_at, assisted, daily, best_before, is_first_try }
    }

    pub fn solo(&self) -> &Solo {
        &self.solo
    }

    /// The day whose puzzle this is.
    pub fn day(&self) -> Option<Day> {
        Day::from_date(self.solo.seed()).filter(|_| self.daily)
    }

    /// Whether this is the try at a daily puzzle that is going to count.
    pub fn will_count(&self) -> bool {
        self.is_first_try && !self.assisted
    }

    /// Counts such a try once it is at its finish, and says whether it did.
    pub fn count_if_finished(&mut self, store: &mut Store) -> bool {
        if !self.will_count() || !has_finished(&self.solo) {
            return false;
        }
        self.is_first_try = false;
        daily::count(&self.snapshot(), store)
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

    /// Gives this game up for a new one with the same settings. A try that was going to count does so as it stands.
    pub fn restart(&mut self, unix_time: u64, store: &mut Store) {
        if self.will_count() {
            daily::count(&self.snapshot(), store);
        }
        retire(self.snapshot(), store);
        let seed = calendar::seed(self.daily, unix_time);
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

/// Whether a daily puzzle has its result.
fn has_finished(solo: &Solo) -> bool {
    solo.is_over() || solo.latest().seq >= finish(solo.settings().game)
}

/// The best score under the standard settings, with that of a game which is over and has not been put away yet.
pub(crate) fn best_standard(game: Game, store: &mut Store) -> Option<u32> {
    let key = record_key(&SoloReplay::new(&Solo::new(Settings::standard(game), 0), 0, false, false));
    let last = store.saves().load(Kept::Solo, game);
    let last = last.filter(|last| !last.assisted && record_key(last) == key && last.resume().is_over());
    store.state().best.get(&key).copied().max(last.map(|last| last.score))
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
