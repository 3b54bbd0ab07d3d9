//! The daily puzzle: its date, its finish, its par, and the check of a try. It is no part of the crate's interface.

use std::fmt;

use crate::bots::{Bot, Level};
use crate::replay::{Replay, SoloReplay};
use crate::solo::{Settings, Solo};
use crate::{Game, Invalid, Mode};

const SECONDS_A_DAY: u64 = 86_400;
/// The way to the finish is compared with par in this many parts.
pub const STAGES: usize = 5;
const PAR_LEVEL: Level = Level::ALL[2];
const PAR_GAMES: u64 = 9;

/// A day in UTC, counted from 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Day(pub u32);

impl Day {
    pub fn of(unix_time: u64) -> Day {
        Day((unix_time / SECONDS_A_DAY).min(u32::MAX.into()) as u32)
    }

    /// In seconds since 1970.
    pub fn ends_at(self) -> u64 {
        (u64::from(self.0) + 1) * SECONDS_A_DAY
    }

    /// The date as one number, such as 20240229. It is the seed of the day's puzzle.
    pub fn date(self) -> u64 {
        const DAYS_IN_400_YEARS: u64 = 146_097;
        let mut year = 1970 + u64::from(self.0) / DAYS_IN_400_YEARS * 400;
        let mut days = u64::from(self.0) % DAYS_IN_400_YEARS;
        loop {
            let leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
            for (month, length) in (1..).zip([31, 28 + u64::from(leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]) {
                if days < length {
                    return year * 10_000 + month * 100 + days + 1;
                }
                days -= length;
            }
            year += 1;
        }
    }

    pub fn from_date(date: u64) -> Option<Day> {
        let years = (date / 10_000).checked_sub(1970).filter(|&years| years < 8_000)? as u32;
        let leap_days = (years + 1) / 4 - (years + 69) / 100 + (years + 369) / 400;
        let new_year = years * 365 + leap_days;
        (new_year..new_year + 366).map(Day).find(|day| day.date() == date)
    }
}

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let date = self.date();
        write!(f, "{}-{:02}-{:02}", date / 10_000, date / 100 % 100, date % 100)
    }
}

/// The score after this many moves is the one that counts.
pub fn finish(game: Game) -> u32 {
    if game.merging().is_some() { 250 } else { 30 }
}

/// The score at the end of each stage. The last is the result.
pub type Stages = [u32; STAGES];

/// A game that stops short keeps its last score to the finish.
fn note_score(stages: &mut Stages, game: Game, moves: u32, score: u32) {
    let stage = moves.saturating_sub(1) as usize * STAGES / finish(game) as usize;
    for later in stages.iter_mut().skip(stage) {
        *later = score;
    }
}

/// The median of nine games that the level 3 bot plays on the day's seed.
pub fn par(game: Game, day: Day) -> Stages {
    let play = |bot_seed| {
        let mut bot = Bot::new(game, Mode::Race, PAR_LEVEL, bot_seed);
        let mut solo = Solo::new(Settings::standard(game), day.date());
        let mut stages = Stages::default();
        while solo.latest().seq < finish(game)
            && let Some(chosen) = bot.choose(solo.latest())
            && solo.play(chosen, 0)
        {
            note_score(&mut stages, game, solo.latest().seq, solo.latest().score);
        }
        stages
    };
    let mut games: Vec<Stages> = (0..PAR_GAMES).map(play).collect();
    games.sort_by_key(|stages| stages[STAGES - 1]);
    games[games.len() / 2]
}

/// An unassisted try at a day's puzzle, up to its finish.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Try {
    pub day: Day,
    pub stages: Stages,
    pub replay: SoloReplay,
}

impl Try {
    /// Plays the replay through, and drops any moves after the finish.
    pub fn check(replay: &SoloReplay) -> Result<Try, Invalid> {
        let game = replay.settings.game;
        let day = Day::from_date(replay.seed).filter(|_| replay.daily && replay.settings == Settings::standard(game));
        let day = day.ok_or_else(|| Invalid::new("it is not a daily puzzle"))?;
        if replay.assisted {
            return Err(Invalid::new("it was played with undo or help"));
        }
        let updates = Replay::Solo(replay.clone()).play()?;
        let mut solo = Solo::new(replay.settings, replay.seed);
        let mut stages = Stages::default();
        for update in updates.iter().filter(|update| update.seq <= finish(game)) {
            if let Some(played) = update.played {
                solo.play(played, update.at - solo.latest().at);
                note_score(&mut stages, game, update.seq, update.score);
            }
        }
        if solo.latest().seq == 0 {
            return Err(Invalid::new("it has no moves"));
        }
        Ok(Try { day, stages, replay: SoloReplay::new(&solo, replay.played_at, false, true) })
    }

    pub fn game(&self) -> Game {
        self.replay.settings.game
    }

    pub fn score(&self) -> u32 {
        self.replay.score
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bots::best_move;

    #[test]
    fn the_date_turns_over_at_midnight_utc_and_leads_back_to_its_day() {
        assert_eq!([1_709_251_199, 1_709_251_200].map(|time| Day::of(time).date()), [20_240_229, 20_240_301]);
        assert_eq!([0, 4_107_542_400].map(|time| Day::of(time).to_string()), ["1970-01-01", "2100-03-01"]);
        for day in (0..200_000).step_by(911).chain(20_085..20_095).map(Day) {
            assert_eq!(Day::from_date(day.date()), Some(day));
        }
        assert_eq!([20_230_229, 20_241_301, 7, u64::MAX].map(Day::from_date), [None; 4]);
    }

    fn played(settings: Settings, seed: u64, moves: u32) -> Solo {
        let mut solo = Solo::new(settings, seed);
        for _ in 0..moves {
            assert!(solo.play(best_move(settings.game, &solo.latest().board).unwrap(), 500));
        }
        solo
    }

    #[test]
    fn a_try_scores_what_it_had_at_the_finish_or_where_it_stopped() {
        let settings = Settings::standard(Game::Chain);
        let score_after = |moves| played(settings, 20_261_226, moves).latest().score;
        let check = |moves| Try::check(&SoloReplay::new(&played(settings, 20_261_226, moves), 0, false, true)).unwrap();
        assert_eq!(check(270).stages, [50, 100, 150, 200, 250].map(score_after));
        assert_eq!(check(270), check(250));
        assert_eq!(check(60).stages, [50, 60, 60, 60, 60].map(score_after));
    }

    #[test]
    fn a_try_with_help_another_seed_other_settings_or_a_false_score_is_refused() {
        let standard = Settings::standard(Game::Chain);
        let replay = |settings, seed, assisted| SoloReplay::new(&played(settings, seed, 9), 0, assisted, true);
        let mut boastful = replay(standard, 20_261_226, false);
        boastful.score += 4;
        for (replay, cause) in [
            (replay(standard, 20_261_226, true), "undo or help"),
            (replay(standard, 5, false), "not a daily"),
            (replay(Settings { fours: 100, ..standard }, 20_261_226, false), "not a daily"),
            (boastful, "do not lead to the result"),
        ] {
            assert!(Try::check(&replay).unwrap_err().to_string().contains(cause), "{cause}");
        }
    }

    /// Everyone must get the same par, on any machine and in any release.
    #[test]
    fn par_is_pinned() {
        let day = Day::from_date(20_261_226).unwrap();
        let pars: Vec<u32> = Game::ALL.iter().map(|&game| par(game, day)[STAGES - 1]).collect();
        assert_eq!(pars, [4072, 4336, 750, 1086]);
    }
}
