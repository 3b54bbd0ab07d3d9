//! Times, counts and reasons, as the host and the players read them.

use tileduel_shared::daily::Day;

use crate::events::SECONDS_A_DAY;

/// Such as `2024-02-29 19:30 UTC`.
pub(crate) fn moment(unix_time: u64) -> String {
    let minutes = unix_time % SECONDS_A_DAY / 60;
    format!("{} {:02}:{:02} UTC", Day::of(unix_time), minutes / 60, minutes % 60)
}

/// Such as ` for 2 h 5 min`, rounded up. Nothing for what has no end.
pub(crate) fn for_length(seconds: Option<u64>) -> String {
    let Some(seconds) = seconds else { return String::new() };
    match seconds.div_ceil(60) {
        _ if seconds < 60 => format!(" for {seconds} s"),
        minutes @ ..60 => format!(" for {minutes} min"),
        minutes @ ..2_880 if minutes % 60 == 0 => format!(" for {} h", minutes / 60),
        minutes @ ..2_880 => format!(" for {} h {} min", minutes / 60, minutes % 60),
        _ => format!(" for {} days", seconds.div_ceil(SECONDS_A_DAY)),
    }
}

pub(crate) fn with_reason(what: String, reason: &str) -> String {
    if reason.is_empty() { what } else { format!("{what}: {reason}") }
}

/// One to a line, in order.
pub(crate) fn sorted_lines(rows: impl Iterator<Item = String>, none: &str) -> String {
    let mut rows: Vec<String> = rows.collect();
    rows.sort();
    if rows.is_empty() { none.into() } else { rows.join("\n") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_length_is_never_told_shorter_than_it_is() {
        let told = [59, 61, 3_599, 3_601, 86_400, 172_801].map(|seconds| for_length(Some(seconds)));
        assert_eq!(
            told,
            ["59 s", "2 min", "1 h", "1 h 1 min", "24 h", "3 days"].map(|length| format!(" for {length}"))
        );
        assert_eq!(moment(1_709_235_000), "2024-02-29 19:30 UTC");
    }
}
