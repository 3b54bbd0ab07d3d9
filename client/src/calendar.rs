//! Dates in UTC, and times as a clock shows them.

use tileduel_shared::daily::Day;

pub(crate) fn date(unix_time: u64) -> String {
    Day::of(unix_time).to_string()
}

/// The seed of a solo game. That of a day's puzzle is its date.
pub(crate) fn seed(daily: bool, unix_time: u64) -> u64 {
    if daily { Day::of(unix_time).date() } else { getrandom::u32().map_or(unix_time, u64::from) }
}

/// Minutes and seconds, such as `2:05`.
pub(crate) fn clock(ms: u64) -> String {
    format!("{}:{:02}", ms / 60_000, ms / 1000 % 60)
}

/// The same with tenths, such as `2:05.3`.
pub(crate) fn stopwatch(ms: u32) -> String {
    format!("{}.{}", clock(ms.into()), ms / 100 % 10)
}

pub(crate) fn when_next_puzzle(unix_time: u64) -> String {
    format!("The next puzzle comes in {}.", until_tomorrow(unix_time))
}

fn until_tomorrow(unix_time: u64) -> String {
    hours_and_minutes((Day::of(unix_time).ends_at() - unix_time).div_ceil(60))
}

/// Such as `5 h 12 min`.
pub(crate) fn hours_and_minutes(minutes: u64) -> String {
    match minutes {
        ..60 => format!("{minutes} min"),
        _ if minutes.is_multiple_of(60) => format!("{} h", minutes / 60),
        _ => format!("{} h {} min", minutes / 60, minutes % 60),
    }
}

/// Time that is running out, such as `2:05` or `1:02:05`.
pub(crate) fn countdown(ms: u64) -> String {
    match ms.div_ceil(1000) {
        seconds @ ..3_600 => clock(seconds * 1000),
        seconds => format!("{}:{:02}:{:02}", seconds / 3_600, seconds / 60 % 60, seconds % 60),
    }
}

/// When time that is running out, and is shown in whole seconds, next changes. `None` once it has run out.
pub(crate) fn next_second(ms_left: u64, now: u64) -> Option<u64> {
    Some(now + ms_left.checked_sub(1)? % 1000 + 1)
}

pub(crate) fn unix_time() -> u64 {
    std::time::SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_for_the_next_puzzle_ends_at_midnight_utc() {
        let midnight = 1_709_251_200;
        let waits = [midnight - 18_720, midnight - 1, midnight].map(until_tomorrow);
        assert_eq!(waits, ["5 h 12 min", "1 min", "24 h"]);
    }
}
