//! What each match-3 swap is worth: its cascade, guesses at the gems that will fall in, and the swap that it sets up.

use crate::gems::Grid;
use crate::versus::rules::{BLOCK_ONLY_POINTS, RACE_POINTS, damage_factor};
use crate::{Cell, Mode, Move, Rng, Update};

/// No cascade is followed further, so that guessed gems cannot keep one going.
const MOST_STEPS: usize = 24;
/// What breaking a stone is worth, in points.
const STONE_BROKEN: f32 = 2.0;
/// The share of the next swap's points that counts now. New gems and hits often spoil it, or bring a better one.
const FOLLOW_UP: f32 = 0.4;

/// How far a player sees into a swap.
#[derive(Clone, Copy, Debug)]
pub(super) enum SwapDepth {
    /// The runs that the swap itself makes.
    FirstStep,
    /// The whole cascade among the gems that are on the board.
    Cascade,
    /// The mean of this many cascades with made-up refills, and the best swap that the gems on the board then leave.
    Guesses(u32),
}

/// What points are good for. The default is solo play, where they only add up.
#[derive(Clone, Copy, Default)]
pub(super) struct SwapScoring {
    /// The points of the first step that do nothing unless they block.
    block_only: u32,
    /// The points that wait to hit the player.
    waiting: u32,
    /// What a blocked point is worth over an attacking one.
    blocking_bonus: f32,
    /// The points that win a Race.
    needed: Option<u32>,
}

impl SwapScoring {
    pub fn versus(mode: Mode, view: &Update) -> SwapScoring {
        if mode == Mode::Race {
            return SwapScoring { needed: Some(RACE_POINTS.saturating_sub(view.score)), ..SwapScoring::default() };
        }
        let waiting = view.status.queue.iter().fold(0u32, |sum, hit| sum.saturating_add(hit.amount));
        let deadly = waiting.saturating_mul(damage_factor(view.at)) >= view.status.health;
        SwapScoring {
            block_only: BLOCK_ONLY_POINTS,
            waiting,
            blocking_bonus: if deadly { 3.0 } else { 0.2 },
            needed: None,
        }
    }

    /// The worth of up to `steps` clearing steps, with `refill` after each. It leaves the grid as they do.
    fn cascade(&self, grid: &mut Grid, steps: usize, mut refill: impl FnMut(&mut Grid)) -> f32 {
        let (mut total, mut stones) = (0, 0);
        for _ in 0..steps {
            let (points, broken) = grid.clear_with(|_| ());
            if points == 0 {
                break;
            }
            total += points;
            stones += broken.count_ones();
            refill(grid);
        }
        let blocked = total.min(self.waiting);
        let useful = total - self.block_only.saturating_sub(blocked).min(total - blocked);
        let wins = self.needed.is_some_and(|needed| total >= needed);
        let prize = if wins { RACE_POINTS } else { useful };
        prize as f32 + self.blocking_bonus * blocked as f32 + STONE_BROKEN * stones as f32
    }
}

/// Every legal swap, and the grid just after it.
fn swaps(grid: &Grid) -> impl Iterator<Item = ((Cell, Cell), Grid)> {
    grid.legal_swaps().filter_map(|(a, b)| Some(((a, b), grid.swapped(a, b)?)))
}

/// The worth of every legal swap. `guesses` makes up the refills, and has nothing to do with the game's own stream.
pub(super) fn weigh_swaps(grid: &Grid, depth: SwapDepth, scoring: SwapScoring, guesses: &Rng) -> Vec<(Move, f32)> {
    let worth = |mut swapped: Grid| match depth {
        SwapDepth::FirstStep => scoring.cascade(&mut swapped, 1, |_| ()),
        SwapDepth::Cascade => scoring.cascade(&mut swapped, MOST_STEPS, |_| ()),
        SwapDepth::Guesses(count) => {
            let mut rng = guesses.clone();
            let mut sum = 0.0;
            for _ in 0..count {
                let mut guessed = swapped;
                sum += scoring.cascade(&mut guessed, MOST_STEPS, |grid| grid.refill(&mut rng));
            }
            sum / count as f32 + FOLLOW_UP * follow_up(swapped)
        }
    };
    swaps(grid).map(|((a, b), swapped)| (Move::Swap(a, b), worth(swapped))).collect()
}

/// The points of the best next swap among the gems that outlast this one.
fn follow_up(mut swapped: Grid) -> f32 {
    let points = |grid: &mut Grid| SwapScoring::default().cascade(grid, MOST_STEPS, |_| ());
    // This swap's own cascade is played out first.
    points(&mut swapped);
    swaps(&swapped).map(|(_, mut next)| points(&mut next)).fold(0.0, f32::max)
}
