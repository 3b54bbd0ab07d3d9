//! The engine of match-3: an 8×8 grid of gems and stones.

mod runs;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Board, Cell, Direction, Invalid, Rng};

pub const SIZE: usize = 8;
const CELLS: usize = SIZE * SIZE;
/// Gems are numbered from 1 up to this.
pub(crate) const KINDS: u8 = 5;
const STONE: u8 = KINDS + 1;

/// One step of a cascade.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    /// The cells of each group that cleared, smallest group first.
    pub groups: Vec<Vec<Cell>>,
    /// The stones that broke beside them.
    pub broken: Vec<Cell>,
    pub points: u32,
    /// The board after the fall and the refill.
    pub board: Board,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<u8>", into = "Vec<u8>")]
pub struct Grid([u8; CELLS]);

impl Grid {
    /// A still board that has a legal swap.
    pub fn deal(rng: &mut Rng) -> Grid {
        loop {
            let mut grid = Grid([0; CELLS]);
            for index in 0..CELLS {
                while grid.0[index] == 0 || grid.in_run(index) {
                    grid.0[index] = random_gem(rng);
                }
            }
            if grid.legal_swaps().next().is_some() {
                return grid;
            }
        }
    }

    /// A wholly random board, which usually holds runs.
    pub fn random(rng: &mut Rng) -> Grid {
        Grid(std::array::from_fn(|_| random_gem(rng)))
    }

    /// Each cell in reading order: a gem from 1 to 5, 0 when empty, or −1 for a stone.
    pub fn values(&self) -> [i64; CELLS] {
        self.0.map(|cell| if cell == STONE { -1 } else { i64::from(cell) })
    }

    pub(crate) fn from_values(values: &[i64]) -> Result<Grid, Invalid> {
        let cell = |&value: &i64| match value {
            -1 => Ok(STONE),
            0..=5 => Ok(value as u8),
            _ => Err(Invalid::new(format!("{value} is no gem; use 1 to 5, 0 (empty) or -1 (stone)"))),
        };
        Grid::try_from(values.iter().map(cell).collect::<Result<Vec<u8>, _>>()?)
    }

    /// The grid with two gems exchanged, whether or not that makes a run. `None` unless both cells hold gems.
    pub fn swapped(&self, a: Cell, b: Cell) -> Option<Grid> {
        let gem = |cell: Cell| self.0.get(cell.index(SIZE)).is_some_and(|held| (1..=KINDS).contains(held));
        (gem(a) && gem(b)).then(|| {
            let mut grid = *self;
            grid.0.swap(a.index(SIZE), b.index(SIZE));
            grid
        })
    }

    /// Whether swapping two neighbours makes a run.
    pub fn is_legal(&self, a: Cell, b: Cell) -> bool {
        let (from, to) = (a.index(SIZE), b.index(SIZE));
        self.swapped(a, b).is_some_and(|grid| grid.0[from] != grid.0[to] && (grid.in_run(from) || grid.in_run(to)))
    }

    pub fn legal_swaps(&self) -> impl Iterator<Item = (Cell, Cell)> {
        let pairs = |cell: Cell| [Direction::Right, Direction::Down].map(|way| Some((cell, cell.toward(way, SIZE)?)));
        (0..CELLS).flat_map(move |index| pairs(Cell::at(index, SIZE))).flatten().filter(|&(a, b)| self.is_legal(a, b))
    }

    /// Clears every run and lets the rest fall, leaving the gaps empty. A still board gives a step without groups.
    pub fn clear(&mut self) -> Step {
        let cells = |bits: u64| (0..CELLS).filter(|index| bits >> index & 1 == 1).map(|i| Cell::at(i, SIZE)).collect();
        let mut groups: Vec<Vec<Cell>> = Vec::new();
        let (points, broken) = self.clear_with(|group| groups.push(cells(group)));
        groups.sort_by_key(Vec::len);
        Step { groups, broken: cells(broken), points, board: Board::Gems(*self) }
    }

    /// [`Grid::clear`] without allocation: it shows each group as bits, and gives the points and the broken stones.
    pub(crate) fn clear_with(&mut self, mut each_group: impl FnMut(u64)) -> (u32, u64) {
        let mut cleared = 0;
        let mut points = 0;
        let kinds = self.bits();
        for group in kinds[1..=usize::from(KINDS)].iter().flat_map(|&gems| runs::groups(gems)) {
            cleared |= group;
            points += runs::points(group.count_ones());
            each_group(group);
        }
        let broken = runs::beside(cleared) & kinds[usize::from(STONE)];
        self.fall(cleared | broken | kinds[0]);
        (points, broken)
    }

    /// Fills the gaps with random gems, in reading order.
    pub(crate) fn refill(&mut self, rng: &mut Rng) {
        for cell in &mut self.0 {
            if *cell == 0 {
                *cell = random_gem(rng);
            }
        }
    }

    /// Clears, drops and refills until the board is still.
    pub fn settle(&mut self, rng: &mut Rng) -> Vec<Step> {
        let mut steps = Vec::new();
        loop {
            let step = self.clear();
            self.refill(rng);
            if step.points == 0 {
                return steps;
            }
            steps.push(Step { board: Board::Gems(*self), ..step });
        }
    }

    /// Makes a swap and settles the board, or gives `None` and changes nothing when the swap is not legal.
    pub(crate) fn play(&mut self, a: Cell, b: Cell, rng: &mut Rng) -> Option<Vec<Step>> {
        if !self.is_legal(a, b) {
            return None;
        }
        *self = self.swapped(a, b)?;
        Some(self.settle(rng))
    }

    /// Deals a new board if this one has no legal swap, and says whether it did.
    pub(crate) fn redeal_if_stuck(&mut self, rng: &mut Rng) -> bool {
        let stuck = self.legal_swaps().next().is_none();
        if stuck {
            *self = Grid::deal(rng);
        }
        stuck
    }

    pub(crate) fn stones(&self) -> u32 {
        self.0.iter().filter(|&&cell| cell == STONE).count() as u32
    }

    /// Picks the gem at random, and gives its cell.
    pub(crate) fn turn_gem_to_stone(&mut self, rng: &mut Rng) -> Option<Cell> {
        let index = rng.pick_bit(!self.bits()[usize::from(STONE)])?;
        self.0[index] = STONE;
        Some(Cell::at(index, SIZE))
    }

    /// For each thing that a cell can hold, one bit for every cell that holds it.
    fn bits(&self) -> [u64; STONE as usize + 1] {
        let mut kinds = [0; STONE as usize + 1];
        for (index, &cell) in self.0.iter().enumerate() {
            kinds[usize::from(cell)] |= 1 << index;
        }
        kinds
    }

    fn in_run(&self, index: usize) -> bool {
        let reach = |direction| {
            let next = |cell: &Cell| cell.toward(direction, SIZE);
            let line = std::iter::successors(next(&Cell::at(index, SIZE)), next);
            line.take(2).take_while(|cell| self.0[cell.index(SIZE)] == self.0[index]).count()
        };
        reach(Direction::Left) + reach(Direction::Right) >= 2 || reach(Direction::Up) + reach(Direction::Down) >= 2
    }

    fn fall(&mut self, gone: u64) {
        for column in 0..SIZE {
            let mut floor = SIZE;
            for row in (0..SIZE).rev().filter(|row| gone >> (row * SIZE + column) & 1 == 0) {
                floor -= 1;
                self.0[floor * SIZE + column] = self.0[row * SIZE + column];
            }
            for row in 0..floor {
                self.0[row * SIZE + column] = 0;
            }
        }
    }
}

fn random_gem(rng: &mut Rng) -> u8 {
    1 + rng.below(KINDS.into()) as u8
}

impl TryFrom<Vec<u8>> for Grid {
    type Error = Invalid;

    fn try_from(cells: Vec<u8>) -> Result<Grid, Invalid> {
        let cells = <[u8; CELLS]>::try_from(cells).ok().filter(|cells| cells.iter().all(|&cell| cell <= STONE));
        cells.map(Grid).ok_or_else(|| Invalid::new("a match-3 board is 64 gems and stones"))
    }
}

impl From<Grid> for Vec<u8> {
    fn from(grid: Grid) -> Vec<u8> {
        grid.0.to_vec()
    }
}

impl From<Grid> for [u8; CELLS] {
    fn from(grid: Grid) -> [u8; CELLS] {
        grid.0
    }
}
