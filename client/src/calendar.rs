//! Dates in UTC, and times as a clock shows them.

/// The year, month and day of a time in seconds since 1970.
fn civil(unix_time: u64) -> (u64, u64, u64) {
    const DAYS_IN_400_YEARS: u64 = 146_097;
    let mut days = unix_time / 86_400;
    let mut year = 1970 + days / DAYS_IN_400_YEARS * 400;
    days %= DAYS_IN_400_YEARS;
    loop {
        let leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
        for (month, length) in (1..).zip([31, 28 + u64::from(leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]) {
            if days < length {
                return (year, month, days + 1);
            }
            days -= length;
        }
        year += 1;
    }
}

pub(crate) fn date(unix_time: u64) -> String {
    let (year, month, day) = civil(unix_time);
    format!("{year}-{month:02}-{day:02}")
}

/// The seed of a solo game. That of a day's puzzle is its date as one number, such as 20240229.
pub(crate) fn seed(daily: bool, unix_time: u64) -> u64 {
    let (year, month, day) = civil(unix_time);
    if daily { year * 10_000 + month * 100 + day } else { getrandom::u32().map_or(unix_time, u64::from) }
}

/// Minutes and seconds, such as `2:05`.
pub(crate) fn clock(ms: u64) -> String {
    format!("{}:{:02}", ms / 60_000, ms / 1000 % 60)
}

pub(crate) fn unix_time() -> u64 {
    std::time::SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_daily_seed_turns_over_at_midnight_utc() {
        assert_eq!([1_709_251_199, 1_709_251_200].map(|time| seed(true, time)), [20_240_229, 20_240_301]);
        assert_eq!([0, 4_107_542_400].map(date), ["1970-01-01", "2100-03-01"]);
    }
}
