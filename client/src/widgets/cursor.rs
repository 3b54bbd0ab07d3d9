//! The cursor on a board of gems: select, then a direction, swaps. So does a click on a neighbour, or a drag.

use tileduel_shared::gems::SIZE;
use tileduel_shared::{Cell, Direction, Game, Move};

use crate::input::Action;

#[derive(Clone, Copy)]
pub(crate) struct Cursor {
    pub cell: Cell,
    pub selected: bool,
}

impl Default for Cursor {
    fn default() -> Cursor {
        Cursor { cell: Cell(3, 3), selected: false }
    }
}

impl Cursor {
    /// The move that an action makes in any game, if it makes one.
    pub fn act(&mut self, game: Game, action: Action) -> Option<Move> {
        match action {
            Action::Go(direction) if game.merging().is_some() => return Some(Move::Slide(direction)),
            _ if game.merging().is_some() => {}
            Action::Go(direction) if self.selected => return self.swap(direction),
            Action::Go(direction) => self.cell = self.cell.toward(direction, SIZE).unwrap_or(self.cell),
            Action::Select => self.selected = !self.selected,
            Action::Drag(cell) if self.selected && cell != self.cell => return self.swap(self.direction_of(cell)),
            Action::Press(cell) if self.selected && game.check(Move::Swap(self.cell, cell)).is_ok() => {
                return self.swap(self.direction_of(cell));
            }
            Action::Press(cell) => *self = Cursor { cell, selected: true },
            _ => {}
        }
        None
    }

    fn direction_of(&self, cell: Cell) -> Direction {
        let Cell(row, column) = self.cell;
        match (row.abs_diff(cell.0) > column.abs_diff(cell.1), cell.0 < row, cell.1 < column) {
            (true, true, _) => Direction::Up,
            (true, false, _) => Direction::Down,
            (false, _, true) => Direction::Left,
            (false, _, false) => Direction::Right,
        }
    }

    fn swap(&mut self, direction: Direction) -> Option<Move> {
        let neighbour = self.cell.toward(direction, SIZE)?;
        self.selected = false;
        Some(Move::Swap(self.cell, neighbour))
    }
}
