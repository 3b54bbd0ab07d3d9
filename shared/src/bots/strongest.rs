//! The strongest player, which gives hints and finds the mistakes in a replay.

use super::best_of;
use super::heuristic::Heuristic;
use super::search::{SearchLimits, weigh_slides};
use super::swaps::{SwapDepth, SwapScoring, weigh_swaps};
use super::weights::Network;
use crate::tiles::Merging;
use crate::{Board, Game, Move, Rng};

const HINT: SearchLimits = SearchLimits { depth: 6, boards: 5_000, margin: 1_000.0 };
pub(super) const REVIEW: SearchLimits = SearchLimits::full(2);
const SWAP_DEPTH: SwapDepth = SwapDepth::Guesses(24);
/// A slide that gives up a smaller share of the outlook is within the error of so short a search.
const LEAST_SLIDE_LOSS: f32 = 0.002;
/// A swap that gives up fewer points is within the error of the guesses.
const LEAST_SWAP_LOSS: f32 = 5.0;

/// A better move than the one that was played.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mistake {
    pub better: Move,
    /// How much was lost: a share of the outlook, up to 1, for a slide, and points for a swap. Comparable only within
    /// one game.
    pub loss: f32,
}

/// The strongest player's move, or `None` when the board has none.
pub fn best_move(game: Game, board: &Board) -> Option<Move> {
    best_of(&weigh(game, board, HINT)).map(|best| best.0)
}

/// Judges a move quickly. `None` when it was as good as any.
pub fn review(game: Game, board: &Board, played: Move) -> Option<Mistake> {
    game.check(played).ok()?;
    let valued = weigh(game, board, REVIEW);
    let (better, best) = best_of(&valued)?;
    let worth = |wanted: Move| valued.iter().find(|valued| valued.0 == wanted).map(|valued| valued.1);
    let (loss, least) = match played {
        // A share is the one scale on which the network and the heuristic for boards with stones agree.
        Move::Slide(_) => ((best - worth(played)?) / best.max(1.0), LEAST_SLIDE_LOSS),
        Move::Swap(a, b) => (best - worth(played).or(worth(Move::Swap(b, a))).unwrap_or(0.0), LEAST_SWAP_LOSS),
    };
    (loss >= least).then_some(Mistake { better, loss })
}

pub(super) fn weigh(game: Game, board: &Board, limits: SearchLimits) -> Vec<(Move, f32)> {
    let slides = match (board, game.merging()) {
        (Board::Gems(grid), None) => return weigh_swaps(grid, SWAP_DEPTH, SwapScoring::default(), &Rng::new(0)),
        // The network has only ever seen 2048 without stones.
        (Board::Tiles(grid), Some(Merging::Once)) if !grid.has_stones() => {
            weigh_slides(Network::trained(), Merging::Once, grid, limits)
        }
        (Board::Tiles(grid), Some(merging)) => weigh_slides(&Heuristic::solo(merging), merging, grid, limits),
        _ => Vec::new(),
    };
    slides.into_iter().map(|(direction, worth)| (Move::Slide(direction), worth)).collect()
}
