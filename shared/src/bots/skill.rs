//! What sets the five levels apart: their pace, how far they look, and how often they move at random.

use super::Level;
use super::search::SearchLimits;
use super::swaps::SwapDepth;
use crate::{Game, Rng};

#[derive(Clone, Copy, Debug)]
pub(super) enum Lookahead {
    Slides(SearchLimits),
    Swaps(SwapDepth),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Skill {
    pub lookahead: Lookahead,
    /// How many moves in a hundred are picked at random among the legal ones.
    pub random_percent: u32,
    pub least_ms: u32,
    pub mean_ms: u32,
}

const fn sliding(limits: SearchLimits, random_percent: u32, least_ms: u32, mean_ms: u32) -> Skill {
    Skill { lookahead: Lookahead::Slides(limits), random_percent, least_ms, mean_ms }
}

const fn swapping(depth: SwapDepth, random_percent: u32, least_ms: u32, mean_ms: u32) -> Skill {
    Skill { lookahead: Lookahead::Swaps(depth), random_percent, least_ms, mean_ms }
}

const SLIDING_LEVELS: [Skill; 5] = [
    sliding(SearchLimits::full(1), 40, 600, 1_200),
    sliding(SearchLimits::full(1), 12, 450, 800),
    sliding(SearchLimits::full(2), 4, 330, 560),
    sliding(SearchLimits::full(2), 0, 280, 420),
    sliding(SearchLimits { depth: 5, boards: 4_000, margin: 100.0 }, 0, 250, 320),
];

const MATCH3_LEVELS: [Skill; 5] = [
    swapping(SwapDepth::FirstStep, 90, 5_000, 7_000),
    swapping(SwapDepth::FirstStep, 40, 3_400, 5_200),
    swapping(SwapDepth::FirstStep, 5, 2_500, 3_700),
    swapping(SwapDepth::Cascade, 10, 2_200, 3_000),
    swapping(SwapDepth::Guesses(16), 0, 2_000, 2_400),
];

const BLAST_LEVELS: [Skill; 5] = [
    swapping(SwapDepth::FirstStep, 90, 5_500, 7_500),
    swapping(SwapDepth::FirstStep, 40, 3_400, 5_200),
    swapping(SwapDepth::Cascade, 10, 2_800, 4_200),
    swapping(SwapDepth::Plan(2), 10, 2_500, 3_700),
    swapping(SwapDepth::Plan(8), 0, 2_000, 2_700),
];

impl Skill {
    pub fn of(game: Game, level: Level) -> Skill {
        let levels = match game {
            Game::Classic | Game::Chain => SLIDING_LEVELS,
            Game::Match3 => MATCH3_LEVELS,
            Game::Blast => BLAST_LEVELS,
        };
        levels[usize::from(level.number() - 1)]
    }

    /// Mostly brisk, with a longer think one time in eight.
    pub fn pause_ms(&self, rng: &mut Rng) -> u32 {
        let spread = self.mean_ms - self.least_ms;
        let think = if rng.below(8) == 0 { spread + rng.below(2 * spread) } else { 0 };
        self.least_ms + rng.below(spread * 3 / 2) + think
    }
}
