//! What one clearing step of a cascade does.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{BlastKind, Special};
use crate::{Board, Cell};

/// One step of a cascade.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    /// The cells of each group that cleared, smallest group first.
    pub groups: Vec<Vec<Cell>>,
    /// The stones that broke beside them, or in a blast.
    pub broken: Vec<Cell>,
    pub points: u32,
    /// The board after the fall and the refill.
    pub board: Board,
}

/// One thing that happens in a step. The engines tell these as they go, so that a bot, which wants only the
/// [`Tally`], allocates nothing.
pub(super) enum Part {
    Group(u64),
    Made { index: usize, gem: Special },
    Blast { index: usize, kind: BlastKind, hit: u64 },
}

#[derive(Clone, Copy)]
pub(crate) struct Tally {
    pub points: u32,
    /// One bit for each stone.
    pub broken: u64,
}
