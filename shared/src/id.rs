//! Match ids and invite codes: short, and the same however they are cased or spaced.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Invalid, Rng};

/// Names a match for as long as it is stored: up to ten letters and digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct MatchId([u8; MatchId::LENGTH]);

impl MatchId {
    const LENGTH: usize = 10;

    /// Stands in a profile for the id of a private match, unless one of its players is reading. No match has it.
    pub const PRIVATE: MatchId = MatchId(*b"private\0\0\0");

    pub fn random(rng: &mut Rng) -> Self {
        const UNMISTAKABLE: &[u8] = b"23456789abcdefghjkmnpqrstuvwxyz";
        Self(std::array::from_fn(|_| UNMISTAKABLE[rng.below(UNMISTAKABLE.len() as u32) as usize]))
    }
}

impl FromStr for MatchId {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        let id = typed.trim().to_ascii_lowercase();
        if !(1..=Self::LENGTH).contains(&id.len()) || !id.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return Err(Invalid::new("a match id is up to ten letters and digits"));
        }
        let mut padded = [0; Self::LENGTH];
        padded[..id.len()].copy_from_slice(id.as_bytes());
        Ok(Self(padded))
    }
}

impl TryFrom<String> for MatchId {
    type Error = Invalid;

    fn try_from(typed: String) -> Result<Self, Invalid> {
        typed.parse()
    }
}

impl From<MatchId> for String {
    fn from(id: MatchId) -> String {
        id.0.into_iter().take_while(|&byte| byte != 0).map(char::from).collect()
    }
}

impl fmt::Display for MatchId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&String::from(*self))
    }
}

impl fmt::Debug for MatchId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Words with one spelling and no sound-alike.
const WORDS: &str = "apple bacon badge banjo beach bench bird boat brick cabin camel candy chalk chess cloud cobra \
    comet crab crown daisy delta drum eagle fish flag frog goat grape honey igloo jelly koala lamp lemon lion magic \
    mango melon milk moon mouse ninja ocean olive otter panda pasta piano pilot pizza queen radio river robot salad \
    shark snake spoon storm table tiger tulip wolf zebra";

/// Opens a private match: two words and a number, such as `otter-lemon-47`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(from = "String")]
pub struct InviteCode(String);

impl InviteCode {
    pub fn random(rng: &mut Rng) -> Self {
        let words: Vec<&str> = WORDS.split_whitespace().collect();
        let [first, second] = [(); 2].map(|()| rng.pick(&words).unwrap_or_default());
        Self(format!("{first}-{second}-{}", 10 + rng.below(90)))
    }
}

/// Reads a code as it was typed: in any case, with anything or nothing between its parts.
impl From<String> for InviteCode {
    fn from(typed: String) -> Self {
        let bare: String = typed.chars().filter(char::is_ascii_alphanumeric).take(32).collect();
        let bare = bare.to_ascii_lowercase();
        let (letters, number) = bare.split_at(bare.find(|c: char| c.is_ascii_digit()).unwrap_or(bare.len()));
        let first = WORDS.split_whitespace().find(|word| letters.starts_with(word)).unwrap_or_default();
        let parts = [first, &letters[first.len()..], number];
        Self(parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("-"))
    }
}

impl fmt::Display for InviteCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_code_is_read_back_however_it_is_typed() {
        let mut rng = Rng::new(1);
        for _ in 0..2000 {
            let code = InviteCode::random(&mut rng);
            let shown = code.to_string();
            for typed in [shown.to_uppercase(), shown.replace('-', " "), format!(" {}\r\n", shown.replace('-', ""))] {
                assert_eq!(InviteCode::from(typed), code);
            }
        }
    }

    #[test]
    fn a_match_id_is_read_in_any_case() {
        let id = MatchId::random(&mut Rng::new(1));
        assert_eq!(format!(" {id} ").to_uppercase().parse(), Ok(id));
        assert!("../etc".parse::<MatchId>().is_err());
    }
}
