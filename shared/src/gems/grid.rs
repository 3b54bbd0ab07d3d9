//! The board of gems: what it holds, which swaps are legal, and how gems fall.

use serde::{Deserialize, Serialize};

use super::cells::{self, down, left, right, up};
use super::piece::COLOURS;
use super::{CELLS, Clearing, Piece, SIZE, Special, Step, runs};
use crate::{Cell, Invalid, Rng};

/// A board of match-3, or one of Blast, which may also hold a sixth colour and special gems.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<u8>", into = "Vec<u8>")]
pub struct Grid(pub(super) [Piece; CELLS]);

/// Which cells of a grid hold what.
#[derive(Default)]
pub(super) struct Places {
    /// With the special gems of each. The first is colour 1.
    pub colours: [u64; COLOURS as usize],
    /// With the prisms.
    pub specials: u64,
    pub prisms: u64,
    pub stones: u64,
    pub empty: u64,
}

impl Places {
    pub fn gems(&self) -> u64 {
        !(self.stones | self.empty)
    }

    pub fn of_colour(&self, colour: u8) -> u64 {
        self.colours[usize::from(colour - 1)]
    }
}

impl Grid {
    pub(super) const EMPTY: Grid = Grid([Piece::EMPTY; CELLS]);

    /// A still match-3 board that has a legal swap.
    pub fn deal(rng: &mut Rng) -> Grid {
        Clearing::Plain.deal(rng)
    }

    /// A wholly random match-3 board, which usually holds runs.
    pub fn random(rng: &mut Rng) -> Grid {
        Clearing::Plain.random(rng)
    }

    /// Clears every run as match-3 does and lets the rest fall, leaving the gaps empty. A still board gives a step
    /// without groups.
    pub fn clear(&mut self) -> Step {
        Clearing::Plain.step(self, 0, None).0
    }

    /// Clears, drops and refills as match-3 does, until the board is still.
    pub fn settle(&mut self, rng: &mut Rng) -> Vec<Step> {
        Clearing::Plain.settle(self, None, rng).0
    }

    /// Each cell in reading order: a gem from 1 to 5, 0 when empty, or −1 for a stone. Blast also has gem 6, adds 10
    /// to a row gem, 20 to a column gem and 30 to a bomb, and has 40 for a prism.
    pub fn values(&self) -> [i64; CELLS] {
        self.0.map(Piece::value)
    }

    #[doc(hidden)]
    pub fn pieces(&self) -> &[Piece; CELLS] {
        &self.0
    }

    pub(crate) fn from_values(values: &[i64], clearing: Clearing) -> Result<Grid, Invalid> {
        let mut grid = Grid::EMPTY;
        for (cell, &value) in grid.0.iter_mut().zip(values) {
            *cell = clearing.piece(value)?;
        }
        Ok(grid)
    }

    /// The grid with two gems exchanged, whether or not that makes a run. `None` unless both cells hold gems.
    pub fn swapped(&self, a: Cell, b: Cell) -> Option<Grid> {
        let is_gem = |cell: Cell| self.0.get(cell.index(SIZE)).is_some_and(|piece| piece.is_gem());
        (is_gem(a) && is_gem(b)).then(|| {
            let mut grid = *self;
            grid.0.swap(a.index(SIZE), b.index(SIZE));
            grid
        })
    }

    /// Whether swapping two neighbours makes a run, or moves a prism or two special gems.
    pub fn is_legal(&self, a: Cell, b: Cell) -> bool {
        let Some(grid) = self.swapped(a, b) else { return false };
        let (from, to) = (a.index(SIZE), b.index(SIZE));
        match (grid.0[from].special(), grid.0[to].special()) {
            (Some(_), Some(_)) | (Some(Special::Prism), _) | (_, Some(Special::Prism)) => true,
            _ => grid.0[from].colour() != grid.0[to].colour() && (grid.in_run(from) || grid.in_run(to)),
        }
    }

    /// In reading order of the first cell, and there the swap to the right before the one down.
    pub fn legal_swaps(&self) -> impl Iterator<Item = (Cell, Cell)> {
        let places = self.places();
        let rightward = legal_toward(&places, [right, left, up, down]);
        let downward = legal_toward(&places, [down, up, left, right]);
        cells::indices(rightward | downward).flat_map(move |index| {
            let swap = |legal: u64, step| {
                (legal >> index & 1 == 1).then(|| (Cell::at(index, SIZE), Cell::at(index + step, SIZE)))
            };
            [swap(rightward, 1), swap(downward, SIZE)].into_iter().flatten()
        })
    }

    pub(crate) fn stones(&self) -> u32 {
        self.places().stones.count_ones()
    }

    /// In reading order.
    pub(crate) fn specials(&self) -> impl Iterator<Item = (Cell, Special)> {
        self.0.iter().enumerate().filter_map(|(index, piece)| Some((Cell::at(index, SIZE), piece.special()?)))
    }

    /// Picks a plain gem at random, and gives its cell.
    pub(crate) fn turn_gem_to_stone(&mut self, rng: &mut Rng) -> Option<Cell> {
        let places = self.places();
        let index = rng.pick_bit(!(places.stones | places.specials))?;
        self.0[index] = Piece::STONE;
        Some(Cell::at(index, SIZE))
    }

    pub(super) fn places(&self) -> Places {
        let mut places = Places::default();
        // By value, from a stone's −1 to the last colour.
        let mut plain = [0; COLOURS as usize + 2];
        for (index, piece) in self.0.iter().enumerate() {
            match plain.get_mut((piece.value() + 1) as usize) {
                Some(cells) => *cells |= 1 << index,
                None => places.specials |= 1 << index,
            }
        }
        [places.stones, places.empty] = [plain[0], plain[1]];
        places.colours.copy_from_slice(&plain[2..]);
        for index in cells::indices(places.specials) {
            match self.0[index].colour() {
                Some(colour) => places.colours[usize::from(colour - 1)] |= 1 << index,
                None => places.prisms |= 1 << index,
            }
        }
        places
    }

    pub(super) fn in_run(&self, index: usize) -> bool {
        let Some(colour) = self.0[index].colour() else { return false };
        let gems = self.places().of_colour(colour);
        (runs::along_rows(gems) | runs::along_columns(gems)) >> index & 1 == 1
    }

    /// Takes these cells' pieces away. The rest fall, and leave the top empty.
    pub(super) fn fall(&mut self, gone: u64) {
        for column in (0..SIZE).filter(|&column| gone & cells::column_of(column) != 0) {
            let mut floor = SIZE;
            for row in (0..SIZE).rev().filter(|row| gone >> (row * SIZE + column) & 1 == 0) {
                floor -= 1;
                self.0[floor * SIZE + column] = self.0[row * SIZE + column];
            }
            for row in 0..floor {
                self.0[row * SIZE + column] = Piece::EMPTY;
            }
        }
    }
}

type Shift = fn(u64) -> u64;

/// The cells whose swap with the one `ahead` is legal. Bots ask this thousands of times a move, so it finds all at once.
fn legal_toward(places: &Places, [ahead, back, aside, other_side]: [Shift; 4]) -> u64 {
    let mut legal = places.prisms | back(places.prisms) | places.specials & back(places.specials);
    for gems in places.colours {
        let two = |shift: Shift| shift(gems) & shift(shift(gems));
        let completes_across = two(aside) | two(other_side) | aside(gems) & other_side(gems);
        let by_moving_ahead = gems & back(!gems & (completes_across | two(back)));
        let by_moving_back = back(gems) & !gems & (completes_across | two(ahead));
        legal |= by_moving_ahead | by_moving_back;
    }
    legal & places.gems() & back(places.gems())
}

impl TryFrom<Vec<u8>> for Grid {
    type Error = Invalid;

    fn try_from(codes: Vec<u8>) -> Result<Grid, Invalid> {
        let pieces: Option<Vec<Piece>> = codes.into_iter().map(Piece::from_code).collect();
        let pieces = pieces.and_then(|pieces| pieces.try_into().ok());
        pieces.map(Grid).ok_or_else(|| Invalid::new("a board of gems is 64 gems and stones"))
    }
}

impl From<Grid> for Vec<u8> {
    fn from(grid: Grid) -> Vec<u8> {
        <[u8; CELLS]>::from(grid).to_vec()
    }
}

impl From<Grid> for [u8; CELLS] {
    fn from(grid: Grid) -> [u8; CELLS] {
        grid.0.map(Piece::code)
    }
}
