//! A clearing step of Blast: groups leave special gems, and those that clear go off. Stored replays depend on all of it.

mod firing;
mod making;

pub use firing::BlastKind;
use firing::Firing;

use super::cells::{beside, indices};
use super::step::Part;
use super::{Grid, Piece, SIZE, Tally, runs};
use crate::Cell;

/// For each gem that a blast clears outside the groups.
const POINTS_A_GEM: u32 = 3;
/// For swapping two special gems.
const COMBINATION_POINTS: u32 = 75;
/// Each later step of a cascade is worth this many percent more than the first.
const LATER_STEP_PERCENT: u32 = 50;

pub(super) fn step(grid: &mut Grid, number: u32, swapped: Option<(Cell, Cell)>, mut tell: impl FnMut(Part)) -> Tally {
    let before = *grid;
    let places = before.places();
    // A replay does not record which of the two gems was picked up, so no rule may ask.
    let swapped = swapped.map_or(0, |(a, b)| 1 << a.index(SIZE) | 1 << b.index(SIZE));
    let mut grouped = 0;
    let mut made = 0;
    let mut points = 0;
    for (colour, gems) in (1..).zip(places.colours) {
        for group in runs::groups(gems) {
            grouped |= group;
            points += runs::points(group.count_ones());
            tell(Part::Group(group));
            if let Some((index, gem)) = making::special_left_by(group, swapped) {
                grid.0[index] = Piece::special_of(colour, gem);
                made |= 1 << index;
                tell(Part::Made { index, gem });
            }
        }
    }

    let mut firing = Firing::new(&before, &places, grouped, &mut tell);
    if let (Some(first), Some(second)) = (indices(swapped).next(), indices(swapped).last())
        && firing.fire_swapped(first, second)
    {
        points += COMBINATION_POINTS;
    }
    let hit = firing.finish();

    points += POINTS_A_GEM * (hit & places.gems() & !grouped).count_ones();
    let broken = (beside(grouped) | hit) & places.stones;
    // A new special gem outlasts the blasts of the step that made it.
    grid.fall((hit | broken | places.empty) & !made);
    Tally { points: points * (100 + LATER_STEP_PERCENT * number) / 100, broken }
}
