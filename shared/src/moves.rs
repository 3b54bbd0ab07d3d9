//! The moves that players make, and the directions and cells that they are made of.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
    /// Match-3 and Blast: two gems that share an edge change places.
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
