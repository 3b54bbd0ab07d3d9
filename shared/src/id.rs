//! Ids and invite codes: short, and the same however they are cased or spaced.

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
        padded(typed.trim()).map(Self).ok_or_else(|| Invalid::new("a match id is up to ten letters and digits"))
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
        unpadded(&id.0)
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

/// Names a tournament for as long as it is stored. While the tournament is on, its code may stand for it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct TournamentId([u8; TournamentId::LENGTH]);

impl TournamentId {
    /// The longest code, without its hyphens.
    const LENGTH: usize = 12;

    /// It is like a match's, and never reads as a code.
    #[doc(hidden)]
    pub fn random(rng: &mut Rng) -> Self {
        loop {
            let mut id = Self([0; Self::LENGTH]);
            id.0[..MatchId::LENGTH].copy_from_slice(&MatchId::random(rng).0);
            if id.as_code().is_none() {
                return id;
            }
        }
    }

    /// The code, if that is what was typed.
    #[doc(hidden)]
    pub fn as_code(self) -> Option<InviteCode> {
        Some(InviteCode::from(String::from(self))).filter(|code| code.0.split('-').count() == 3)
    }
}

impl FromStr for TournamentId {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        let bare = typed.replace(|c: char| c.is_whitespace() || "-_\u{feff}".contains(c), "");
        let cause = "name a tournament by its id, such as w7dq2m9xkc, or by its code, such as otter-lemon-47";
        padded(&bare).map(Self).ok_or_else(|| Invalid::new(cause))
    }
}

impl TryFrom<String> for TournamentId {
    type Error = Invalid;

    fn try_from(typed: String) -> Result<Self, Invalid> {
        typed.parse()
    }
}

impl From<TournamentId> for String {
    fn from(id: TournamentId) -> String {
        unpadded(&id.0)
    }
}

impl fmt::Display for TournamentId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&unpadded(&self.0))
    }
}

impl fmt::Debug for TournamentId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

fn padded<const LENGTH: usize>(id: &str) -> Option<[u8; LENGTH]> {
    if !(1..=LENGTH).contains(&id.len()) || !id.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return None;
    }
    let mut padded = [0; LENGTH];
    padded[..id.len()].copy_from_slice(id.to_ascii_lowercase().as_bytes());
    Some(padded)
}

fn unpadded(id: &[u8]) -> String {
    id.iter().take_while(|&&byte| byte != 0).map(|&byte| char::from(byte)).collect()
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

    #[test]
    fn every_code_can_stand_for_a_tournaments_id_and_no_id_reads_as_a_code() {
        let mut rng = Rng::new(1);
        for _ in 0..5_000 {
            let code = InviteCode::random(&mut rng);
            let typed: TournamentId = format!("\u{feff} {}\r\n", code.to_string().to_uppercase()).parse().unwrap();
            assert_eq!(typed.as_code(), Some(code));
            let id = TournamentId::random(&mut rng);
            assert_eq!((id.as_code(), id.to_string().parse()), (None, Ok(id)));
        }
    }
}
