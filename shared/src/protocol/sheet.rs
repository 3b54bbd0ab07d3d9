//! One entrant's results in a tournament, and the points that they come to.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Verdict;

/// A letter for each match, the oldest first: `W`, `D` or `L`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Sheet(String);

/// What one match gave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Score {
    pub points: u32,
    pub is_doubled: bool,
}

impl Sheet {
    /// A win is 2 points and a draw 1. They count double straight after two wins in a row.
    pub fn scores(&self) -> impl Iterator<Item = Score> {
        let letters = self.0.as_bytes();
        letters.iter().enumerate().map(|(number, letter)| {
            let is_doubled = letters[..number].ends_with(b"WW");
            let points = match letter {
                b'W' => 2,
                b'D' => 1,
                _ => 0,
            };
            Score { points: if is_doubled { 2 * points } else { points }, is_doubled }
        })
    }

    pub fn points(&self) -> u32 {
        self.scores().map(|score| score.points).sum()
    }

    /// Whether the next result counts double.
    pub fn is_on_streak(&self) -> bool {
        self.0.ends_with("WW")
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl FromIterator<Verdict> for Sheet {
    fn from_iter<T: IntoIterator<Item = Verdict>>(verdicts: T) -> Sheet {
        let letter = |verdict| match verdict {
            Verdict::Won => 'W',
            Verdict::Drew => 'D',
            Verdict::Lost | Verdict::Aborted => 'L',
        };
        Sheet(verdicts.into_iter().map(letter).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_count_double_after_two_wins_until_one_is_not_a_win() {
        let points = |letters: &str| Vec::from_iter(Sheet(letters.into()).scores().map(|score| score.points));
        assert_eq!(points("WWWWLWWW"), [2, 2, 4, 4, 0, 2, 2, 4]);
        assert_eq!(points("WWDDW"), [2, 2, 2, 1, 2]);
        assert_eq!(points("WDWLW"), [2, 1, 2, 0, 2]);
        assert_eq!(
            ["WW", "LWWW", "WWD", "W"].map(|letters| Sheet(letters.into()).is_on_streak()),
            [true, true, false, false]
        );
    }
}
