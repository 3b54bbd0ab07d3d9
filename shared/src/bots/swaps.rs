//! What each swap is worth: its cascade, guesses at the gems that will fall in, and the swap that it sets up.

use super::holdings::holdings;
use crate::gems::{Clearing, Grid};
use crate::versus::rules::{BLOCK_ONLY_POINTS, gem_numbers};
use crate::{Cell, Mode, Move, Rng, Update};

/// No cascade is followed further, so that guessed gems cannot keep one going.
const MOST_STEPS: u32 = 24;
/// What breaking a stone is worth, in points.
const STONE_BROKEN: f32 = 2.0;
/// The share of the next swap's points that counts now. New gems and hits often spoil it, or bring a better one.
const FOLLOW_UP: f32 = 0.4;
/// The same share in a plan, which has guessed the new gems.
const PLANNED_FOLLOW_UP: f32 = 0.9;
/// How far a plan follows the next swap's cascade.
const PLANNED_STEPS: u32 = 3;
/// With fewer swaps left than this, a saved special gem is ever less likely to be used.
const SWAPS_TO_SPEND: u32 = 4;

/// How far a player sees into a swap.
#[derive(Clone, Copy, Debug)]
pub(super) enum SwapDepth {
    /// The runs that the swap itself makes, and the blasts that they set off.
    FirstStep,
    /// The whole cascade among the gems that are on the board.
    Cascade,
    /// The mean of this many cascades with made-up refills, and the best swap that the gems on the board then leave.
    Guesses(u32),
    /// The mean of this many such cascades, each with the prospects of the board that it leaves. It is for Blast.
    Plan(u32),
}

/// What points are good for.
#[derive(Clone, Copy)]
pub(super) struct SwapScoring {
    clearing: Clearing,
    /// The points of the first step that do nothing unless they block.
    block_only: u32,
    /// The points that wait to hit the player.
    waiting: u32,
    /// What a blocked point is worth over an attacking one.
    blocking_bonus: f32,
    /// The points that win a Race.
    needed: Option<u32>,
    /// With this one, in a solo game that has a limit.
    swaps_left: Option<u32>,
}

impl SwapScoring {
    /// Points only add up.
    pub fn solo(clearing: Clearing, swaps_left: Option<u32>) -> SwapScoring {
        SwapScoring { clearing, block_only: 0, waiting: 0, blocking_bonus: 0.0, needed: None, swaps_left }
    }

    pub fn versus(clearing: Clearing, mode: Mode, view: &Update) -> SwapScoring {
        let plain = SwapScoring::solo(clearing, None);
        if mode == Mode::Race {
            return SwapScoring { needed: Some(gem_numbers(clearing).race_points.saturating_sub(view.score)), ..plain };
        }
        let waiting = view.status.queue.iter().fold(0u32, |sum, hit| sum.saturating_add(hit.amount));
        let deadly = gem_numbers(clearing).damage(waiting, view.at) >= view.status.health;
        SwapScoring { block_only: BLOCK_ONLY_POINTS, waiting, blocking_bonus: if deadly { 3.0 } else { 0.2 }, ..plain }
    }

    /// The worth of up to `steps` clearing steps, and the grid that they leave. It is refilled if there are `guesses`.
    fn cascade(&self, swap: &Swap, steps: u32, mut guesses: Option<&mut Rng>) -> (f32, Grid) {
        let mut grid = swap.grid;
        let (mut total, mut stones) = (0, 0);
        for number in 0..steps {
            let tally = self.clearing.quick_step(&mut grid, number, (number == 0).then_some(swap.cells));
            if tally.points == 0 {
                break;
            }
            total += tally.points;
            stones += tally.broken.count_ones();
            if let Some(rng) = &mut guesses {
                self.clearing.refill(&mut grid, rng);
            }
        }
        let blocked = total.min(self.waiting);
        let useful = total - self.block_only.saturating_sub(blocked).min(total - blocked);
        let wins = self.needed.is_some_and(|needed| total >= needed);
        let prize = if wins { gem_numbers(self.clearing).race_points } else { useful };
        (prize as f32 + self.blocking_bonus * blocked as f32 + STONE_BROKEN * stones as f32, grid)
    }

    /// The mean worth of cascades with made-up refills, each with what `prospects` gives for the grid that it leaves.
    fn guess(&self, swap: &Swap, count: u32, mut rng: Rng, prospects: impl Fn(&Grid) -> f32) -> f32 {
        let mut sum = 0.0;
        for _ in 0..count {
            let (worth, left) = self.cascade(swap, MOST_STEPS, Some(&mut rng));
            sum += worth + prospects(&left);
        }
        sum / count as f32
    }

    /// The points of the best next swap among the gems that outlast this one.
    fn follow_up(&self, swap: &Swap) -> f32 {
        let plain = SwapScoring::solo(self.clearing, None);
        let (_, left) = plain.cascade(swap, MOST_STEPS, None);
        swaps(&left).map(|next| plain.cascade(&next, MOST_STEPS, None).0).fold(0.0, f32::max)
    }

    /// What the grid that a swap leaves is worth: its special gems, or better what its best swap makes of them.
    fn prospects(&self, grid: &Grid) -> f32 {
        let Some(later) = self.swaps_left.unwrap_or(u32::MAX).checked_sub(2) else { return 0.0 };
        let saved = |grid: &Grid| holdings(grid) * later.min(SWAPS_TO_SPEND) as f32 / SWAPS_TO_SPEND as f32;
        let plain = SwapScoring::solo(self.clearing, None);
        let next = swaps(grid).map(|next| {
            let (points, left) = plain.cascade(&next, PLANNED_STEPS, None);
            points + saved(&left)
        });
        PLANNED_FOLLOW_UP * next.fold(0.0, f32::max) + (1.0 - PLANNED_FOLLOW_UP) * saved(grid)
    }
}

struct Swap {
    cells: (Cell, Cell),
    /// Just after it, before anything clears.
    grid: Grid,
}

fn swaps(grid: &Grid) -> impl Iterator<Item = Swap> {
    grid.legal_swaps().filter_map(|(a, b)| Some(Swap { cells: (a, b), grid: grid.swapped(a, b)? }))
}

/// The worth of every legal swap. `guesses` makes up the refills, and has nothing to do with the game's own stream.
pub(super) fn weigh_swaps(grid: &Grid, depth: SwapDepth, scoring: SwapScoring, guesses: &Rng) -> Vec<(Move, f32)> {
    let worth = |swap: &Swap| match depth {
        SwapDepth::FirstStep => scoring.cascade(swap, 1, None).0,
        SwapDepth::Cascade => scoring.cascade(swap, MOST_STEPS, None).0,
        SwapDepth::Guesses(count) => {
            scoring.guess(swap, count, guesses.clone(), |_| 0.0) + FOLLOW_UP * scoring.follow_up(swap)
        }
        SwapDepth::Plan(count) => scoring.guess(swap, count, guesses.clone(), |left| scoring.prospects(left)),
    };
    swaps(grid).map(|swap| (Move::Swap(swap.cells.0, swap.cells.1), worth(&swap))).collect()
}
