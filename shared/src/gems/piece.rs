//! What one cell of a gem board holds.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The special gems of Blast.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Special {
    /// A line gem that clears its row.
    Row,
    /// A line gem that clears its column.
    Column,
    Bomb,
    /// It has no colour.
    Prism,
}

impl Special {
    /// What it adds to a cell's value.
    const fn value(self) -> i8 {
        10 * (self as i8 + 1)
    }
}

impl fmt::Display for Special {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["row gem", "column gem", "bomb", "prism"][*self as usize])
    }
}

/// It holds the cell's value, as JSON has it.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece(i8);

/// Colours are numbered from 1 up to this. Match-3 does not use the last.
pub(super) const COLOURS: u8 = 6;
/// In bytes a stone has had this code since before there was a sixth colour, which therefore has the next.
const STONE_CODE: u8 = 6;
const SIXTH_COLOUR_CODE: u8 = 7;

impl Piece {
    pub const EMPTY: Piece = Piece(0);
    pub const STONE: Piece = Piece(-1);

    pub(super) fn plain(colour: u8) -> Piece {
        Piece(colour as i8)
    }

    pub(super) fn special_of(colour: u8, special: Special) -> Piece {
        Piece(special.value() + if special == Special::Prism { 0 } else { colour as i8 })
    }

    pub fn from_value(value: i64) -> Option<Piece> {
        matches!(value, -1..=6 | 11..=16 | 21..=26 | 31..=36 | 40).then_some(Piece(value as i8))
    }

    pub fn value(self) -> i64 {
        self.0.into()
    }

    pub(super) fn from_code(code: u8) -> Option<Piece> {
        match code {
            STONE_CODE => Some(Piece::STONE),
            SIXTH_COLOUR_CODE => Some(Piece::plain(COLOURS)),
            _ => Piece::from_value(code.into()),
        }
    }

    pub(super) fn code(self) -> u8 {
        match self {
            Piece::STONE => STONE_CODE,
            _ if self == Piece::plain(COLOURS) => SIXTH_COLOUR_CODE,
            Piece(value) => value as u8,
        }
    }

    /// Whether it is a gem of any kind.
    pub fn is_gem(self) -> bool {
        self.0 > 0
    }

    pub fn colour(self) -> Option<u8> {
        (self.0 % 10 > 0).then_some(self.0 as u8 % 10)
    }

    pub fn special(self) -> Option<Special> {
        match self.0 / 10 {
            1 => Some(Special::Row),
            2 => Some(Special::Column),
            3 => Some(Special::Bomb),
            4 => Some(Special::Prism),
            _ => None,
        }
    }
}
