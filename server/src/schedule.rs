//! A tournament that the host has repeat, as the config file gives it.

use serde::Deserialize;
use tileduel_shared::protocol::TournamentPlan;
use tileduel_shared::{Mode, Text};

use crate::events::SECONDS_A_DAY;

const SECONDS_AN_HOUR: u64 = 3_600;
/// From the first day of 1970.
const WEEKDAYS: [&str; 7] = ["thursday", "friday", "saturday", "sunday", "monday", "tuesday", "wednesday"];

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Written")]
pub struct Repeating {
    plan: TournamentPlan,
    /// It starts whenever the seconds since 1970, divided by `period`, leave `offset`.
    period: u64,
    offset: u64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    name: Text,
    game: String,
    mode: Option<String>,
    minutes: u32,
    every: String,
    at: String,
    #[serde(default)]
    rated: bool,
    #[serde(default)]
    guests: bool,
    #[serde(default)]
    bots: bool,
}

impl Repeating {
    pub(crate) fn plan(&self) -> &TournamentPlan {
        &self.plan
    }

    /// The first after this time.
    pub(crate) fn next_start(&self, unix_time: u64) -> u64 {
        let in_this_period = unix_time - unix_time % self.period + self.offset;
        if in_this_period > unix_time { in_this_period } else { in_this_period + self.period }
    }
}

impl TryFrom<Written> for Repeating {
    type Error = Box<dyn std::error::Error>;

    fn try_from(written: Written) -> Result<Repeating, Self::Error> {
        let Written { name, minutes, rated, guests, bots, .. } = written;
        let (game, mode) = (written.game.parse()?, written.mode.map_or(Ok(Mode::Battle), |mode| mode.parse())?);
        let plan = TournamentPlan { name, game, mode, minutes, starts_in_s: 0, private: false, rated, guests, bots };
        plan.check()?;
        let every = written.every.trim().to_lowercase();
        let singular = every.trim_end_matches('s');
        let weekday = WEEKDAYS.iter().position(|day| singular.len() >= 3 && day.starts_with(singular));
        let (period, day) = match (every.as_str(), weekday) {
            ("hour", _) => (SECONDS_AN_HOUR, 0),
            ("day", _) => (SECONDS_A_DAY, 0),
            (_, Some(day)) => (7 * SECONDS_A_DAY, day as u64),
            _ => return Err("every must be \"hour\", \"day\", or a weekday such as \"friday\"".into()),
        };
        let Some(time) = seconds_of(&written.at).filter(|&time| time < period.min(SECONDS_A_DAY)) else {
            let example = if period == SECONDS_AN_HOUR {
                "the minute, such as \":30\""
            } else {
                "a time in UTC, such as \"19:30\""
            };
            return Err(format!("at must be {example}").into());
        };
        Ok(Repeating { plan, period, offset: day * SECONDS_A_DAY + time })
    }
}

/// Reads `19:30`, `19:30 UTC` or `:30`.
fn seconds_of(typed: &str) -> Option<u64> {
    let typed = typed.to_lowercase();
    let (hour, minute) = typed.trim().trim_end_matches("utc").split_once(':')?;
    let hour: u8 = if hour.is_empty() { 0 } else { hour.trim().parse().ok()? };
    let minute: u8 = minute.trim().parse().ok().filter(|&minute| minute < 60)?;
    Some(u64::from(hour) * SECONDS_AN_HOUR + u64::from(minute) * 60)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Friday 15 January 2027, 08:00 UTC.
    const NOW: u64 = 1_800_000_000;

    fn minutes_until(every: &str, at: &str) -> Result<u64, String> {
        let written = json!({"name": "Cup", "game": "Match-3", "minutes": 30, "every": every, "at": at});
        let repeating: Repeating = serde_json::from_value(written).map_err(|cause| cause.to_string())?;
        Ok((repeating.next_start(NOW) - NOW) / 60)
    }

    #[test]
    fn the_next_start_is_the_first_after_now() {
        for (every, at, minutes) in [
            ("hour", ":30", 30),
            ("hour", "0:00", 60),
            ("day", "19:30", 11 * 60 + 30),
            (" Day", "7:00 UTC ", 23 * 60),
            ("Fridays", "08:01", 1),
            ("friday", "08:00", 7 * 24 * 60),
            ("THU", "08:00", 6 * 24 * 60),
            ("saturday", "00:00", 16 * 60),
        ] {
            assert_eq!(minutes_until(every, at), Ok(minutes), "{every} {at}");
        }
    }

    #[test]
    fn a_mistake_says_what_to_write() {
        for (every, at, words) in [
            ("week", "19:00", "a weekday"),
            ("sss", "19:00", "a weekday"),
            ("hour", "19:00", "the minute"),
            ("day", "24:00", "in UTC"),
            ("day", "7pm", "in UTC"),
            ("friday", "19:60", "in UTC"),
        ] {
            assert!(minutes_until(every, at).is_err_and(|cause| cause.contains(words)), "{every} {at}");
        }
    }
}
