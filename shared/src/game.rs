//! The names of the games and modes, and the moves that players make in them.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Invalid;
use crate::gems;
use crate::tiles::Merging;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Game {
    #[serde(rename = "2048")]
    Classic,
    Chain,
    Match3,
}

impl Game {
    pub const ALL: &[Game] = &[Game::Classic, Game::Chain, Game::Match3];

    /// The name in flags, files and messages.
    pub fn key(self) -> &'static str {
        match self {
            Game::Classic => "2048",
            Game::Chain => "chain",
            Game::Match3 => "match3",
        }
    }

    /// How tiles merge, in the games that slide tiles.
    pub fn merging(self) -> Option<Merging> {
        match self {
            Game::Classic => Some(Merging::Once),
            Game::Chain => Some(Merging::Chain),
            Game::Match3 => None,
        }
    }

    /// Refuses a move that has no meaning in this game, whatever the board.
    pub fn check(self, played: Move) -> Result<(), Invalid> {
        let on_board = |cell: Cell| usize::from(cell.0.max(cell.1)) < gems::SIZE;
        let cause = match (self.merging(), played) {
            (Some(_), Move::Slide(_)) => return Ok(()),
            (Some(_), Move::Swap(..)) => format!("a move in {self} is a slide, not a swap"),
            (None, Move::Slide(_)) => format!("a move in {self} is a swap, not a slide"),
            (None, Move::Swap(a, b)) if !on_board(a) || !on_board(b) => "rows and columns run from 0 to 7".into(),
            (None, Move::Swap(a, b)) if a.0.abs_diff(b.0) + a.1.abs_diff(b.1) == 1 => return Ok(()),
            (None, Move::Swap(..)) => "the two cells of a swap must share an edge".into(),
        };
        Err(Invalid::new(cause))
    }
}

impl fmt::Display for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Game::Classic => "2048",
            Game::Chain => "Chain",
            Game::Match3 => "Match-3",
        })
    }
}

impl FromStr for Game {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        let key = typed.to_lowercase().replace([' ', '-', '_'], "");
        let known = Game::ALL.iter().copied().find(|game| game.key() == key);
        known.ok_or_else(|| Invalid::new(format!("\"{typed}\" is no game; choose 2048, chain or match3")))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Mode {
    Battle,
    Race,
}

impl Mode {
    pub const ALL: &[Mode] = &[Mode::Battle, Mode::Race];

    /// The name in flags, files and messages.
    pub fn key(self) -> &'static str {
        match self {
            Mode::Battle => "battle",
            Mode::Race => "race",
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Mode::Battle => "Battle",
            Mode::Race => "Race",
        })
    }
}

impl FromStr for Mode {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        let known = Mode::ALL.iter().copied().find(|mode| mode.key().eq_ignore_ascii_case(typed.trim()));
        known.ok_or_else(|| Invalid::new(format!("\"{typed}\" is no mode; choose battle or race")))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Left,
    Right,
    Up,
    Down,
}

impl Direction {
    pub const ALL: [Direction; 4] = [Direction::Left, Direction::Right, Direction::Up, Direction::Down];
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["left", "right", "up", "down"][*self as usize])
    }
}

/// A row and a column. Row 0 is the top row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Cell(pub u8, pub u8);

impl Cell {
    /// The cell at `index`, counted in reading order on a board that is `size` wide.
    pub fn at(index: usize, size: usize) -> Cell {
        Cell((index / size) as u8, (index % size) as u8)
    }

    pub fn index(self, size: usize) -> usize {
        usize::from(self.0) * size + usize::from(self.1)
    }

    /// The next cell in a direction, unless that is off a board that is `size` wide.
    pub fn toward(self, direction: Direction, size: usize) -> Option<Cell> {
        let Cell(row, column) = self;
        let next = match direction {
            Direction::Left => Cell(row, column.checked_sub(1)?),
            Direction::Right => Cell(row, column.checked_add(1)?),
            Direction::Up => Cell(row.checked_sub(1)?, column),
            Direction::Down => Cell(row.checked_add(1)?, column),
        };
        (usize::from(next.0.max(next.1)) < size).then_some(next)
    }
}

/// A column letter and a row number from the top, such as `c4`.
impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", char::from(b'a' + self.1 % 26), u16::from(self.0) + 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Move {
    /// 2048 and Chain: every tile slides toward one wall.
    Slide(Direction),
    /// Match-3: two gems that share an edge change places.
    Swap(Cell, Cell),
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Move::Slide(direction) => direction.fmt(f),
            Move::Swap(a, b) => write!(f, "{a} {b}"),
        }
    }
}
