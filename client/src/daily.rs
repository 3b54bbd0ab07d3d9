//! The player's results in the daily puzzle: which try counts, and the lines that tell of it.

use std::cmp::Ordering;

use tileduel_shared::Game;
use tileduel_shared::daily::{self, Day, STAGES, Stages, Try};
use tileduel_shared::replay::SoloReplay;

use crate::Store;
use crate::store::Kept;
use crate::words::counted;

/// The latest try that counted in a game.
pub(crate) fn latest_try(game: Game, store: &mut Store) -> Option<Try> {
    Try::check(&store.saves().load(Kept::CountedDaily, game)?).ok()
}

pub(crate) fn has_counted(game: Game, day: Day, store: &mut Store) -> bool {
    latest_try(game, store).is_some_and(|counted| counted.day == day)
}

/// Makes a try the day's result, if it is the first unassisted one. Says whether it was.
pub(crate) fn count(replay: &SoloReplay, store: &mut Store) -> bool {
    let Ok(attempt) = Try::check(replay) else { return false };
    if has_counted(attempt.game(), attempt.day, store) {
        return false;
    }
    store.change_records(|records| records.note_daily(attempt.game(), attempt.day, attempt.score()));
    store.saves().keep(Kept::CountedDaily, attempt.replay);
    true
}

pub(crate) struct DailyResult {
    pub attempt: Try,
    par: Stages,
    streak: u32,
}

impl DailyResult {
    pub fn new(attempt: Try, store: &mut Store) -> DailyResult {
        DailyResult {
            par: daily::par(attempt.game(), attempt.day),
            streak: store.records().streak(attempt.day),
            attempt,
        }
    }

    pub fn over_par(&self) -> i64 {
        i64::from(self.attempt.score()) - i64::from(self.par[STAGES - 1])
    }

    /// They name no move and no tile. The marks are for each fifth of the way: ahead of par, level, or behind.
    pub fn lines(&self) -> [String; 3] {
        let game = self.attempt.game();
        let marks = self.attempt.stages.iter().zip(&self.par).map(|(own, par)| match own.cmp(par) {
            Ordering::Greater => '▲',
            Ordering::Equal => '=',
            Ordering::Less => '▼',
        });
        [
            format!("tileduel daily {} · {game}", self.attempt.day),
            format!("{} points · par {} ({:+})", self.attempt.score(), self.par[STAGES - 1], self.over_par()),
            format!("{} · streak {}", String::from_iter(marks), counted(self.streak, "day", "days")),
        ]
    }
}
