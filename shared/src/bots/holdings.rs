//! What the special gems on a Blast board are worth to a player who saves them to combine, in points.

use crate::gems::{Grid, Special};

/// A little more than setting one off alone gives. Much more, and a bot hoards them for ever.
const LINE_OR_BOMB: f32 = 30.0;
const PRISM: f32 = 110.0;
/// For the nearest two, when they are neighbours. Each further cell between them leaves a share of it.
const PAIR: f32 = 50.0;
const SHARE_A_CELL: f32 = 0.75;

pub(super) fn holdings(grid: &Grid) -> f32 {
    let mut worth = 0.0;
    let mut nearest = None;
    for (earlier, (cell, gem)) in grid.specials().enumerate() {
        worth += if gem == Special::Prism { PRISM } else { LINE_OR_BOMB };
        for (other, _) in grid.specials().take(earlier) {
            let between = cell.0.abs_diff(other.0) + cell.1.abs_diff(other.1) - 1;
            nearest = Some(between.min(nearest.unwrap_or(between)));
        }
    }
    // `powi` may round differently from one machine to the next, and a seed must fix what a bot does.
    worth + nearest.map_or(0.0, |between| (0..between).fold(PAIR, |pair, _| pair * SHARE_A_CELL))
}
