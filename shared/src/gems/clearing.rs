//! From a swap to a still board, by the rules of match-3 or of Blast.

use super::cells::{beside, listed};
use super::piece::COLOURS;
use super::step::Part;
use super::{Grid, Piece, SIZE, Step, Tally, blast, runs};
use crate::{Board, Cell, Event, Invalid, Rng};

/// How gems clear, which is what sets the two games apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clearing {
    Plain,
    Blast,
}

impl Clearing {
    fn colours(self) -> u8 {
        match self {
            Clearing::Plain => COLOURS - 1,
            Clearing::Blast => COLOURS,
        }
    }

    pub(super) fn piece(self, value: i64) -> Result<Piece, Invalid> {
        let (piece, gems) = match self {
            Clearing::Plain => (Piece::from_value(value).filter(|_| value <= self.colours().into()), "1 to 5"),
            Clearing::Blast => (Piece::from_value(value), "1 to 6, the same plus 10, 20 or 30, 40 (prism)"),
        };
        piece.ok_or_else(|| Invalid::new(format!("{value} is no gem; use {gems}, 0 (empty) or -1 (stone)")))
    }

    fn random_gem(self, rng: &mut Rng) -> Piece {
        Piece::plain(1 + rng.below(self.colours().into()) as u8)
    }

    /// A still board that has a legal swap.
    pub fn deal(self, rng: &mut Rng) -> Grid {
        self.deal_around(Grid::EMPTY, rng)
    }

    fn deal_around(self, kept: Grid, rng: &mut Rng) -> Grid {
        loop {
            let mut grid = kept;
            for index in (0..grid.0.len()).filter(|&index| kept.0[index] == Piece::EMPTY) {
                while grid.0[index] == Piece::EMPTY || grid.in_run(index) {
                    grid.0[index] = self.random_gem(rng);
                }
            }
            if grid.legal_swaps().next().is_some() {
                return grid;
            }
        }
    }

    /// Deals all but the special gems again if there is no legal swap, and says whether it did.
    pub(crate) fn redeal_if_stuck(self, grid: &mut Grid, rng: &mut Rng) -> bool {
        let stuck = grid.legal_swaps().next().is_none();
        if stuck {
            let specials = grid.0.map(|piece| if piece.special().is_some() { piece } else { Piece::EMPTY });
            *grid = self.deal_around(Grid(specials), rng);
        }
        stuck
    }

    /// A wholly random board, which usually holds runs.
    pub fn random(self, rng: &mut Rng) -> Grid {
        let mut grid = Grid::EMPTY;
        self.refill(&mut grid, rng);
        grid
    }

    /// Fills the gaps with random gems, in reading order.
    pub(crate) fn refill(self, grid: &mut Grid, rng: &mut Rng) {
        for piece in &mut grid.0 {
            if *piece == Piece::EMPTY {
                *piece = self.random_gem(rng);
            }
        }
    }

    /// One step and its fall, which leaves the gaps empty, with the special gems that it made and set off.
    ///
    /// `number` counts from 0. `swapped` are the cells whose gems have just changed places.
    pub fn step(self, grid: &mut Grid, number: u32, swapped: Option<(Cell, Cell)>) -> (Step, Vec<Event>) {
        let mut groups = Vec::new();
        let mut events = Vec::new();
        let tally = self.step_with(grid, number, swapped, |part| match part {
            Part::Group(cells) => groups.push(listed(cells)),
            Part::Made { index, gem } => events.push(Event::Made { step: number, cell: Cell::at(index, SIZE), gem }),
            Part::Blast { index, kind, hit } => {
                events.push(Event::Blast { step: number, cell: Cell::at(index, SIZE), kind, hit: listed(hit) });
            }
        });
        groups.sort_by_key(Vec::len);
        (Step { groups, broken: listed(tally.broken), points: tally.points, board: Board::Gems(*grid) }, events)
    }

    /// [`Clearing::step`] for a bot, which needs no more than the totals.
    pub(crate) fn quick_step(self, grid: &mut Grid, number: u32, swapped: Option<(Cell, Cell)>) -> Tally {
        self.step_with(grid, number, swapped, |_| ())
    }

    fn step_with(self, grid: &mut Grid, number: u32, swapped: Option<(Cell, Cell)>, tell: impl FnMut(Part)) -> Tally {
        match self {
            Clearing::Plain => plain_step(grid, tell),
            Clearing::Blast => blast::step(grid, number, swapped, tell),
        }
    }

    /// Clears, drops and refills until the board is still.
    pub fn settle(self, grid: &mut Grid, mut swapped: Option<(Cell, Cell)>, rng: &mut Rng) -> (Vec<Step>, Vec<Event>) {
        let mut steps = Vec::new();
        let mut events = Vec::new();
        loop {
            let (step, specials) = self.step(grid, steps.len() as u32, swapped.take());
            self.refill(grid, rng);
            if step.points == 0 {
                return (steps, events);
            }
            steps.push(Step { board: Board::Gems(*grid), ..step });
            events.extend(specials);
        }
    }

    /// Makes a swap and settles the board, or gives `None` and changes nothing when the swap is not legal.
    pub(crate) fn play(self, grid: &mut Grid, a: Cell, b: Cell, rng: &mut Rng) -> Option<(Vec<Step>, Vec<Event>)> {
        if !grid.is_legal(a, b) {
            return None;
        }
        *grid = grid.swapped(a, b)?;
        Some(self.settle(grid, Some((a, b)), rng))
    }
}

fn plain_step(grid: &mut Grid, mut tell: impl FnMut(Part)) -> Tally {
    let places = grid.places();
    let mut cleared = 0;
    let mut points = 0;
    for group in places.colours.into_iter().flat_map(runs::groups) {
        cleared |= group;
        points += runs::points(group.count_ones());
        tell(Part::Group(group));
    }
    let broken = beside(cleared) & places.stones;
    grid.fall(cleared | broken | places.empty);
    Tally { points, broken }
}
