//! Whole solo games, by which the strongest player is measured.

use crate::bots::{Bot, Level};
use crate::solo::{Settings, Solo};
use crate::{Board, Game, Mode, Move, Rng};

#[derive(Clone, Copy, Debug)]
pub struct SoloResult {
    pub score: u32,
    pub moves: u32,
    /// The highest tile, or 0 in a game of gems.
    pub highest: u32,
}

/// Plays a standard game until it is over, or `choose` gives no legal move.
pub fn play_solo(game: Game, seed: u64, mut choose: impl FnMut(&Solo) -> Option<Move>) -> SoloResult {
    let mut solo = Solo::new(Settings::standard(game), seed);
    while !solo.is_over() {
        let Some(chosen) = choose(&solo) else { break };
        if !solo.play(chosen, 0) {
            break;
        }
    }
    let end = solo.latest();
    let highest = if let Board::Tiles(grid) = end.board { grid.highest() } else { 0 };
    SoloResult { score: end.score, moves: end.seq, highest }
}

/// The player of gems that the strongest is compared with.
pub fn random_swap(board: &Board, rng: &mut Rng) -> Option<Move> {
    let Board::Gems(grid) = board else { return None };
    rng.pick(&grid.legal_swaps().collect::<Vec<_>>()).map(|(a, b)| Move::Swap(a, b))
}

/// The median score of a level in standard games, from `first_seed` on.
pub fn median_score(game: Game, level: Level, games: u64, first_seed: u64) -> u32 {
    let score = |number| {
        let seed = first_seed.wrapping_add(number);
        let mut bot = Bot::new(game, Mode::Battle, level, seed);
        play_solo(game, seed, |solo| bot.choose_solo(solo)).score
    };
    let mut scores: Vec<u32> = (0..games).map(score).collect();
    scores.sort_unstable();
    scores.get(scores.len() / 2).copied().unwrap_or(0)
}
