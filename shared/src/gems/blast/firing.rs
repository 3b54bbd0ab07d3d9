//! What special gems hit when they go off, alone or two together, and how one sets off the next.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gems::cells::{around, column_of, indices, row_of};
use crate::gems::grid::Places;
use crate::gems::step::Part;
use crate::gems::{Grid, Special};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BlastKind {
    Row,
    Column,
    /// The 3×3 around it.
    Bomb,
    /// Every gem of one colour.
    Prism,
    /// Two line gems: a row and a column.
    Cross,
    /// A line gem and a bomb: three rows and three columns.
    WideCross,
    /// Two bombs: the 5×5 around them.
    BigBomb,
    /// A prism and a line gem or a bomb: every gem of that colour, each of which then has a blast of that kind.
    PrismStorm,
    /// Two prisms.
    WholeBoard,
}

impl BlastKind {
    /// Whether two special gems were swapped for it.
    pub fn is_combination(self) -> bool {
        !matches!(self, BlastKind::Row | BlastKind::Column | BlastKind::Bomb | BlastKind::Prism)
    }
}

impl fmt::Display for BlastKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            BlastKind::Row => "Row",
            BlastKind::Column => "Column",
            BlastKind::Bomb => "Bomb",
            BlastKind::Prism => "Prism",
            BlastKind::Cross => "Cross",
            BlastKind::WideCross => "Wide cross",
            BlastKind::BigBomb => "Big bomb",
            BlastKind::PrismStorm => "Prism storm",
            BlastKind::WholeBoard => "Whole board",
        })
    }
}

/// The blasts of one step.
pub(super) struct Firing<'a, T> {
    grid: &'a Grid,
    places: &'a Places,
    hit: u64,
    /// The special gems that have gone off. None does so twice, which is why a step ends.
    spent: u64,
    tell: T,
}

impl<'a, T: FnMut(Part)> Firing<'a, T> {
    pub fn new(grid: &'a Grid, places: &'a Places, grouped: u64, tell: T) -> Self {
        Firing { grid, places, hit: grouped, spent: 0, tell }
    }

    /// Sets off a swapped prism, or two swapped special gems, and says whether it was two.
    ///
    /// Two go off together, from `second`, which is the lower or the right-hand cell.
    pub fn fire_swapped(&mut self, first: usize, second: usize) -> bool {
        let both = 1 << first | 1 << second;
        let cross = row_of(second) | column_of(second);
        let (kind, cells) = match (self.grid.0[first].special(), self.grid.0[second].special()) {
            (Some(Special::Prism), Some(Special::Prism)) => (BlastKind::WholeBoard, u64::MAX),
            (Some(Special::Prism), _) => return self.fire_swapped_prism(first, second),
            (_, Some(Special::Prism)) => return self.fire_swapped_prism(second, first),
            (None, _) | (_, None) => return false,
            (Some(Special::Bomb), Some(Special::Bomb)) => (BlastKind::BigBomb, around(around(1 << second))),
            (Some(Special::Bomb), _) | (_, Some(Special::Bomb)) => (BlastKind::WideCross, around(cross)),
            _ => (BlastKind::Cross, cross),
        };
        self.spent |= both;
        self.blast(second, kind, cells);
        true
    }

    fn fire_swapped_prism(&mut self, prism: usize, partner: usize) -> bool {
        let piece = self.grid.0[partner];
        let colour = piece.colour().map_or(0, |colour| self.places.of_colour(colour));
        self.spent |= 1 << prism;
        let Some(gem) = piece.special() else {
            self.blast(prism, BlastKind::Prism, colour);
            return false;
        };
        self.blast(prism, BlastKind::PrismStorm, colour);
        for index in indices(colour) {
            self.fire(index, gem);
            // A special gem of another kind has its own blast still to come.
            if self.grid.0[index] == piece {
                self.spent |= 1 << index;
            }
        }
        true
    }

    /// Sets off every special gem that has been hit, in reading order. Gives all that was hit, with the groups.
    pub fn finish(mut self) -> u64 {
        while let Some(index) = indices(self.hit & self.places.specials & !self.spent).next() {
            self.spent |= 1 << index;
            if let Some(gem) = self.grid.0[index].special() {
                self.fire(index, gem);
            }
        }
        self.hit
    }

    fn fire(&mut self, index: usize, gem: Special) {
        match gem {
            Special::Row => self.blast(index, BlastKind::Row, row_of(index)),
            Special::Column => self.blast(index, BlastKind::Column, column_of(index)),
            Special::Bomb => self.blast(index, BlastKind::Bomb, around(1 << index)),
            Special::Prism => self.blast(index, BlastKind::Prism, self.commonest_colour()),
        }
    }

    /// The colour with most gems that nothing has hit yet, and of equals the first.
    fn commonest_colour(&self) -> u64 {
        let colours = self.places.colours.into_iter().rev();
        colours.max_by_key(|gems| (gems & !self.hit).count_ones()).unwrap_or(0)
    }

    fn blast(&mut self, index: usize, kind: BlastKind, cells: u64) {
        let hit = (cells | 1 << index) & !self.places.empty;
        self.hit |= hit;
        (self.tell)(Part::Blast { index, kind, hit });
    }
}
