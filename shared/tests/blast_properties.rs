//! Seeded properties of a step of Blast, on boards that no game leads to as well.

use std::collections::HashSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tileduel_shared::gems::{Clearing, Grid, SIZE};
use tileduel_shared::protocol::{Encoding, decode, encode};
use tileduel_shared::{Board, Cell, Direction, Event, Game, Rng};

fn grid_of(values: &[i64]) -> Grid {
    match Board::from_rows(Game::Blast, &Vec::from_iter(values.chunks(SIZE).map(Vec::from))) {
        Ok(Board::Gems(grid)) => grid,
        other => panic!("{other:?} is no grid of gems"),
    }
}

/// From nearly plain to nearly all special gems, and from one colour to six.
fn any_grid() -> impl Strategy<Value = Grid> {
    (1..=6i64, 0..8u32).prop_flat_map(|(colours, plain)| {
        let special = (1..=3i64, 1..=colours).prop_map(|(kind, colour)| 10 * kind + colour);
        let cell = prop_oneof![2 << plain => 1..=colours, 6 => special, 1 => Just(40), 2 => Just(-1), 1 => Just(0)];
        prop::collection::vec(cell, SIZE * SIZE).prop_map(|values| grid_of(&values))
    })
}

fn neighbours() -> Vec<(Cell, Cell)> {
    let pairs = |cell: Cell| [Direction::Right, Direction::Down].map(|way| Some((cell, cell.toward(way, SIZE)?)));
    (0..SIZE * SIZE).flat_map(|index| pairs(Cell::at(index, SIZE))).flatten().collect()
}

fn any_swap() -> impl Strategy<Value = (Cell, Cell)> {
    prop::sample::select(neighbours())
}

fn hit_cells(events: &[Event]) -> HashSet<Cell> {
    events.iter().flat_map(|event| if let Event::Blast { hit, .. } = event { hit.clone() } else { vec![] }).collect()
}

fn made_cells(events: &[Event]) -> HashSet<Cell> {
    events.iter().filter_map(|event| if let Event::Made { cell, .. } = event { Some(*cell) } else { None }).collect()
}

fn group_points(size: usize) -> u32 {
    [10, 15, 20, 30, 40, 70, 100].get(size - 3).copied().unwrap_or_else(|| 50 * size as u32 - 350)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(2048), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_step_ends_and_counts_each_cell_once(grid in any_grid(), (a, b) in any_swap()) {
        let swapped = grid.swapped(a, b);
        let before = swapped.unwrap_or(grid);
        let value = |cell: &Cell| before.values()[cell.index(SIZE)];
        let (step, events) = Clearing::Blast.step(&mut before.clone(), 0, swapped.map(|_| (a, b)));

        let grouped: HashSet<Cell> = step.groups.concat().into_iter().collect();
        prop_assert_eq!(grouped.len(), step.groups.concat().len());
        let blasted = hit_cells(&events).iter().filter(|cell| value(cell) > 0 && !grouped.contains(cell)).count();
        let is_combination = swapped.is_some() && value(&a) > 10 && value(&b) > 10;
        let groups: u32 = step.groups.iter().map(|group| group_points(group.len())).sum();
        prop_assert_eq!(step.points, groups + 3 * blasted as u32 + 75 * u32::from(is_combination));

        let pieces = |values: &[i64]| values.iter().filter(|&&value| value != 0).count();
        let gone = grouped.len() + blasted + step.broken.len() - made_cells(&events).len();
        prop_assert_eq!(pieces(&step.board.rows().concat()), pieces(&before.values()) - gone);
    }

    #[test]
    fn every_special_gem_that_clears_goes_off_once_and_no_other_does(grid in any_grid()) {
        let (step, events) = Clearing::Blast.step(&mut grid.clone(), 0, None);
        let mut cleared = hit_cells(&events);
        cleared.extend(step.groups.concat());
        let mut expected: Vec<usize> = cleared.iter().map(|cell| cell.index(SIZE)).filter(|&at| grid.values()[at] > 10).collect();
        let origin = |event: &Event| if let Event::Blast { cell, .. } = event { Some(cell.index(SIZE)) } else { None };
        let mut fired: Vec<usize> = events.iter().filter_map(origin).collect();
        expected.sort_unstable();
        fired.sort_unstable();
        prop_assert_eq!(fired, expected);
    }

    #[test]
    fn what_a_step_spares_falls_in_order(grid in any_grid()) {
        let (step, events) = Clearing::Blast.step(&mut grid.clone(), 0, None);
        let mut gone = hit_cells(&events);
        gone.extend(step.groups.concat().into_iter().chain(step.broken));
        let made = made_cells(&events);
        let after = step.board.rows();
        for column in 0..SIZE as u8 {
            let cells = (0..SIZE as u8).rev().map(|row| Cell(row, column)).filter(|cell| grid.values()[cell.index(SIZE)] != 0);
            let mut fallen = after.iter().rev().map(|row| row[usize::from(column)]);
            for cell in cells.filter(|cell| made.contains(cell) || !gone.contains(cell)) {
                let (was, is) = (grid.values()[cell.index(SIZE)], fallen.next().unwrap_or(0));
                let as_it_should = if made.contains(&cell) { is == 40 || (is > 10 && is % 10 == was % 10) } else { is == was };
                prop_assert!(as_it_should, "{cell}: {was} became {is}");
            }
            prop_assert!(fallen.all(|value| value == 0));
        }
    }

    /// A replay does not record which gem was picked up.
    #[test]
    fn a_swap_is_the_same_from_either_gem(grid in any_grid(), (a, b) in any_swap()) {
        let step = |swap| grid.swapped(a, b).map(|mut swapped| Clearing::Blast.step(&mut swapped, 0, Some(swap)));
        prop_assert_eq!(step((a, b)), step((b, a)));
    }

    #[test]
    fn a_cascade_ends_on_a_full_still_board_where_the_legal_swaps_are_those_that_score(mut grid in any_grid(), seed: u64) {
        let all_legal = |grid: Grid| Vec::from_iter(neighbours().into_iter().filter(|&(a, b)| grid.is_legal(a, b)));
        prop_assert_eq!(Vec::from_iter(grid.legal_swaps()), all_legal(grid));
        let mut rng = Rng::new(seed);
        // The first only fills the gaps, if the board has no run.
        for _ in 0..2 {
            Clearing::Blast.settle(&mut grid, None, &mut rng);
        }
        prop_assert!(!grid.values().contains(&0));
        let scores = |&(a, b): &(Cell, Cell)| {
            grid.swapped(a, b).is_some_and(|mut swapped| Clearing::Blast.step(&mut swapped, 0, Some((a, b))).0.points > 0)
        };
        prop_assert_eq!(Vec::from_iter(grid.legal_swaps()), Vec::from_iter(neighbours().into_iter().filter(scores)));
    }

    #[test]
    fn two_special_gems_score_more_together_than_each_alone(kinds in [1..=4i64, 1..=4i64], (a, b) in any_swap(), seed: u64) {
        let dealt = Clearing::Blast.deal(&mut Rng::new(seed)).values();
        let with = |gems: &[(Cell, i64)]| {
            let mut values = dealt;
            for &(cell, kind) in gems {
                values[cell.index(SIZE)] = if kind == 4 { 40 } else { 10 * kind + dealt[cell.index(SIZE)] };
            }
            grid_of(&values)
        };
        // A line gem or a bomb alone hits 9 cells at most, and a prism itself and one colour.
        let commonest = (1..=6).map(|colour| dealt.iter().filter(|&&value| value == colour).count()).max().unwrap_or(0);
        let alone: usize = kinds.iter().map(|&kind| if kind == 4 { 1 + commonest } else { 9 }).sum();
        let together = Clearing::Blast.step(&mut with(&[(a, kinds[0]), (b, kinds[1])]), 0, Some((a, b))).0.points;
        prop_assert!(together > 3 * alone as u32);
    }

    #[test]
    fn any_board_survives_both_encodings(grid in any_grid()) {
        for encoding in [Encoding::Binary, Encoding::Json] {
            prop_assert_eq!(decode::<Board>(&encode(&Board::Gems(grid), encoding), encoding)?, Board::Gems(grid));
        }
    }
}
