//! What a player can do to a game.

use crate::Move;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Input {
    Move(Move),
    /// Resigning or quitting.
    Leave,
    /// The side's link went down.
    Away,
    Back,
}
