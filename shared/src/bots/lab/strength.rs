//! Whole solo games, by which the strongest player is measured.

use crate::solo::{Settings, Solo};
use crate::{Board, Game, Move, Rng};

#[derive(Clone, Copy, Debug)]
pub struct SoloResult {
    pub score: u32,
    pub moves: u32,
    /// The highest tile, or 0 in match-3.
    pub highest: u32,
}

/// Plays a standard game until it is over, or `choose` gives no legal move.
pub fn play_solo(game: Game, seed: u64, mut choose: impl FnMut(&Board) -> Option<Move>) -> SoloResult {
    let mut solo = Solo::new(Settings::standard(game), seed);
    while !solo.is_over() {
        let Some(chosen) = choose(&solo.latest().board) else { break };
        if !solo.play(chosen, 0) {
            break;
        }
    }
    let end = solo.latest();
    let highest = if let Board::Tiles(grid) = end.board { grid.highest() } else { 0 };
    SoloResult { score: end.score, moves: end.seq, highest }
}

/// The match-3 player that the strongest is compared with.
pub fn random_swap(board: &Board, rng: &mut Rng) -> Option<Move> {
    let Board::Gems(grid) = board else { return None };
    rng.pick(&grid.legal_swaps().collect::<Vec<_>>()).map(|(a, b)| Move::Swap(a, b))
}
