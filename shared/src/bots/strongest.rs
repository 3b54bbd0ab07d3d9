//! The strongest player, which gives hints and finds the mistakes in a replay.
//!
//! In 2048 it is an expectimax search over the n-tuple network, and in Chain or with stones over the levels' heuristic.
//! With gems it takes the mean of cascades with guessed refills. A review searches less deeply than a hint, so the two
//! can disagree.

use super::best_of;
use super::heuristic::Heuristic;
use super::search::{SearchLimits, weigh_slides};
use super::swaps::{SwapDepth, SwapScoring, weigh_swaps};
use super::weights::Network;
use crate::gems::Clearing;
use crate::solo::Solo;
use crate::tiles::Merging;
use crate::{Board, Family, Game, Move, Rng};

const HINT: SearchLimits = SearchLimits { depth: 6, boards: 5_000, margin: 1_000.0 };
pub(super) const REVIEW: SearchLimits = SearchLimits::full(2);
const GUESSES: u32 = 24;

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
    best_of(&weigh(game, board, None, HINT)).map(|best| best.0)
}

/// [`best_move`] for a player who knows how many swaps are left, and so ends with no special gem unspent.
pub fn hint(solo: &Solo) -> Option<Move> {
    best_of(&weigh(solo.settings().game, &solo.latest().board, solo.swaps_left(), HINT)).map(|best| best.0)
}

/// Judges a move quickly. `None` when it was as good as any.
pub fn review(game: Game, board: &Board, played: Move) -> Option<Mistake> {
    solo_mistake(game, board, None, played)
}

/// [`review`] for a player who knows how many swaps are left, with the one that is played.
pub fn solo_mistake(game: Game, board: &Board, swaps_left: Option<u32>, played: Move) -> Option<Mistake> {
    game.check(played).ok()?;
    let valued = weigh(game, board, swaps_left, REVIEW);
    let (better, best) = best_of(&valued)?;
    let worth = |wanted: Move| valued.iter().find(|valued| valued.0 == wanted).map(|valued| valued.1);
    let loss = match played {
        // A share is the one scale on which the network and the heuristic for boards with stones agree.
        Move::Slide(_) => (best - worth(played)?) / best.max(1.0),
        Move::Swap(a, b) => best - worth(played).or(worth(Move::Swap(b, a))).unwrap_or(0.0),
    };
    (loss >= least_loss(game)).then_some(Mistake { better, loss })
}

/// A smaller [`Mistake::loss`] is within the error of so short a search, or of the guesses.
pub fn least_loss(game: Game) -> f32 {
    match game {
        Game::Classic | Game::Chain => 0.002,
        Game::Match3 => 5.0,
        Game::Blast => 15.0,
    }
}

pub(super) fn weigh(game: Game, board: &Board, swaps_left: Option<u32>, limits: SearchLimits) -> Vec<(Move, f32)> {
    let slides = match (board, game.family()) {
        (Board::Gems(grid), Family::Gems(clearing)) => {
            let depth = match clearing {
                Clearing::Plain => SwapDepth::Guesses(GUESSES),
                Clearing::Blast => SwapDepth::Plan(GUESSES),
            };
            return weigh_swaps(grid, depth, SwapScoring::solo(clearing, swaps_left), &Rng::new(0));
        }
        // The network has only ever seen 2048 without stones.
        (Board::Tiles(grid), Family::Tiles(Merging::Once)) if !grid.has_stones() => {
            weigh_slides(Network::trained(), Merging::Once, grid, limits)
        }
        (Board::Tiles(grid), Family::Tiles(merging)) => weigh_slides(&Heuristic::solo(merging), merging, grid, limits),
        _ => Vec::new(),
    };
    slides.into_iter().map(|(direction, worth)| (Move::Slide(direction), worth)).collect()
}
