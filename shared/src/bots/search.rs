//! Expectimax over slides and spawns, within a budget that is counted in boards.

use super::best_of;
use crate::Direction;
use crate::tiles::{Grid, Merging};

/// What boards and slides are worth. A jam is worth 0.
pub(super) trait Evaluator {
    /// A board with a tile past this power of two is scaled down before the search.
    const TOP_POWER: u8;

    /// The worth of a board after a slide, before the spawn.
    fn outlook(&self, slid: &Grid) -> f32;

    /// The worth of the slide itself.
    #[inline]
    fn reward(&self, _before: &Grid, _direction: Direction, points: u32) -> f32 {
        points as f32
    }
}

/// How hard to think about one move.
#[derive(Clone, Copy, Debug)]
pub(super) struct SearchLimits {
    /// The most slides to look ahead, the first included.
    pub depth: u8,
    /// A further slide is looked at only if the search is expected to stay within this many boards.
    pub boards: u32,
    /// After two slides, a move that trails the best by more than this is looked at no further.
    pub margin: f32,
}

impl SearchLimits {
    /// Every move, to a depth that is small enough to need no budget.
    pub const fn full(depth: u8) -> SearchLimits {
        SearchLimits { depth, boards: u32::MAX, margin: f32::INFINITY }
    }
}

struct Search<'a, E> {
    evaluator: &'a E,
    merging: Merging,
    /// Boards, the slides that were searched beyond them, and their worth. Different orders of play often meet.
    seen: Vec<(Grid, u8, f32)>,
    boards: u32,
}

/// The worth of each slide that is still in contention when the limits are reached. Empty only when nothing moves.
pub(super) fn weigh_slides<E: Evaluator>(
    evaluator: &E,
    merging: Merging,
    grid: &Grid,
    limits: SearchLimits,
) -> Vec<(Direction, f32)> {
    let grid = scaled_down(grid, E::TOP_POWER);
    let slots = if limits.depth > 2 { 2048 } else { 0 };
    let mut search = Search { evaluator, merging, seen: vec![(Grid::default(), 0, 0.0); slots], boards: 0 };
    let mut valued = Direction::ALL.map(|direction| (direction, 0.0)).to_vec();
    let mut last_cost = 1;
    for beyond in 0..limits.depth {
        let before = search.boards;
        let moves = valued.len() as u64;
        valued.retain_mut(|(way, worth)| {
            let Some(found) = search.slide(&grid, *way, beyond) else { return false };
            *worth = found;
            true
        });
        if beyond == 0 {
            continue;
        }
        let best = best_of(&valued).map_or(0.0, |best| best.1);
        valued.retain(|&(_, worth)| worth >= best - limits.margin);
        // Each depth costs about as many times the last as that one cost the one before it.
        let cost = u64::from(search.boards - before) / moves.max(1);
        let next = cost * (cost / last_cost).clamp(3, 12) * valued.len() as u64;
        if valued.len() < 2 || u64::from(search.boards) + next > u64::from(limits.boards) {
            break;
        }
        last_cost = cost.max(1);
    }
    valued
}

impl<E: Evaluator> Search<'_, E> {
    /// The worth of one slide and the best `beyond` slides after it, or `None` when it moves nothing.
    #[inline]
    fn slide(&mut self, grid: &Grid, direction: Direction, beyond: u8) -> Option<f32> {
        let (mut slid, points) = grid.slide(self.merging, direction)?;
        self.boards += 1;
        if slid.has_stones() {
            slid.wear_stones();
        }
        let outlook = if beyond == 0 { self.evaluator.outlook(&slid) } else { self.spawns(&slid, beyond) };
        Some(self.evaluator.reward(grid, direction, points) + outlook)
    }

    /// The mean, over every spawn, of the best slide after it.
    fn spawns(&mut self, slid: &Grid, slides: u8) -> f32 {
        let slot = self.slot(slid);
        if let Some(&(grid, depth, worth)) = self.seen.get(slot)
            && (grid, depth) == (*slid, slides)
        {
            return worth;
        }
        let fours = self.merging.fours() as f32 / 100.0;
        let mut empty = slid.empty_cells();
        let mut sum = 0.0;
        let places = empty.count_ones().max(1);
        while empty != 0 {
            let index = empty.trailing_zeros();
            empty &= empty - 1;
            sum += (1.0 - fours) * self.best_slide(&slid.with_tile(index, 1), slides - 1);
            // A four is the rarer spawn, so it gets the shorter look.
            sum += fours * self.best_slide(&slid.with_tile(index, 2), slides.saturating_sub(2));
        }
        let worth = sum / places as f32;
        if let Some(entry) = self.seen.get_mut(slot) {
            *entry = (*slid, slides, worth);
        }
        worth
    }

    fn best_slide(&mut self, grid: &Grid, beyond: u8) -> f32 {
        Direction::ALL.into_iter().filter_map(|direction| self.slide(grid, direction, beyond)).fold(0.0, f32::max)
    }

    fn slot(&self, grid: &Grid) -> usize {
        let bits = u128::from_le_bytes(grid.cells());
        let mixed = (bits as u64 ^ ((bits >> 64) as u64).rotate_left(4)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (((mixed >> 32) * self.seen.len() as u64) >> 32) as usize
    }
}

/// Halves the tiles above a missing one until none is past `top_power`, or none is missing. Only equal tiles stay
/// equal, so the same slides are legal.
pub fn scaled_down(grid: &Grid, top_power: u8) -> Grid {
    let mut grid = *grid;
    while let Some(halved) = halved_above_a_gap(&grid, top_power) {
        grid = halved;
    }
    grid
}

#[inline]
fn halved_above_a_gap(grid: &Grid, top_power: u8) -> Option<Grid> {
    let top = grid.highest().checked_ilog2()? as u8;
    if top <= top_power {
        return None;
    }
    let missing = (3..top).rev().find(|power| !grid.cells().contains(power))?;
    let halved = grid.cells().map(|cell| if missing < cell && cell <= top { cell - 1 } else { cell });
    Grid::try_from(halved).ok()
}
