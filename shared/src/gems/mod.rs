//! The engines of match-3 and Blast, which share an 8×8 grid of gems and stones.

mod blast;
mod cells;
mod clearing;
mod grid;
mod piece;
mod runs;
mod step;

pub use blast::BlastKind;
#[doc(hidden)]
pub use clearing::Clearing;
pub use grid::Grid;
#[doc(hidden)]
pub use piece::Piece;
pub use piece::Special;
pub use step::Step;
pub(crate) use step::Tally;

pub const SIZE: usize = 8;
const CELLS: usize = SIZE * SIZE;
