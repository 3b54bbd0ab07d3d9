//! The player's own records, besides the best solo scores that the state holds.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tileduel_shared::bots::Level;
use tileduel_shared::daily::Day;
use tileduel_shared::{Game, Mode};

use super::files::{Files, parse_versioned};

const FILE: &str = "records.toml";
const VERSION: i64 = 1;
/// Ten years.
const DAYS_KEPT: usize = 3_660;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Records {
    version: i64,
    /// The days, counted from 1970, whose puzzle the player has a result for in any game.
    daily_days: BTreeSet<u32>,
    /// These two are by the game.
    best_daily: BTreeMap<String, u32>,
    best_sprint_ms: BTreeMap<String, u32>,
    /// By the game and the mode.
    bot_beaten: BTreeMap<String, Level>,
}

impl Records {
    pub fn bot_beaten(&self, game: Game, mode: Mode) -> Option<Level> {
        self.bot_beaten.get(&format!("{} {}", game.key(), mode.key())).copied()
    }

    pub fn note_bot_beaten(&mut self, game: Game, mode: Mode, level: Level) {
        let highest = self.bot_beaten.entry(format!("{} {}", game.key(), mode.key())).or_insert(level);
        *highest = level.max(*highest);
    }

    pub fn best_sprint_ms(&self, game: Game) -> Option<u32> {
        self.best_sprint_ms.get(game.key()).copied()
    }

    pub fn set_best_sprint(&mut self, game: Game, ms: u32) {
        self.best_sprint_ms.insert(game.key().into(), ms);
    }

    pub fn best_daily(&self, game: Game) -> Option<u32> {
        self.best_daily.get(game.key()).copied()
    }

    pub fn note_daily(&mut self, game: Game, day: Day, score: u32) {
        let best = self.best_daily.entry(game.key().into()).or_default();
        *best = score.max(*best);
        self.daily_days.insert(day.0);
        if self.daily_days.len() > DAYS_KEPT {
            self.daily_days.pop_first();
        }
    }

    /// The days in a row up to this one. Until its puzzle is played, the day before keeps the streak alive.
    pub fn streak(&self, day: Day) -> u32 {
        let last = if self.daily_days.contains(&day.0) { day.0 } else { day.0.saturating_sub(1) };
        (0..=last).rev().take_while(|day| self.daily_days.contains(day)).count() as u32
    }

    pub fn longest_streak(&self) -> u32 {
        let last_days = self.daily_days.iter().filter(|day| !self.daily_days.contains(&day.saturating_add(1)));
        last_days.map(|&day| self.streak(Day(day))).max().unwrap_or(0)
    }

    pub(super) fn load(files: &mut Files) -> Records {
        files.load(FILE, |bytes| parse_versioned(bytes, VERSION)).unwrap_or_default()
    }

    pub(super) fn save(mut self, files: &mut Files) {
        self.version = VERSION;
        if let Ok(text) = toml::to_string(&self) {
            files.save(FILE, text.into_bytes(), true);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_streak_lasts_until_a_whole_day_is_missed() {
        let mut records = Records::default();
        for day in [10, 11, 12, 20, 21] {
            records.note_daily(Game::Classic, Day(day), 100);
        }
        assert_eq!([20, 21, 22, 23].map(|day| records.streak(Day(day))), [1, 2, 2, 0]);
        assert_eq!(records.longest_streak(), 3);
    }
}
