//! Finding and scoring the groups of one colour.

use super::cells::{self, down, right, sideways, up, upright};

/// Those of these gems that are in a run along a row.
pub(super) fn along_rows(gems: u64) -> u64 {
    let middles = gems & cells::left(gems) & right(gems);
    middles | sideways(middles)
}

pub(super) fn along_columns(gems: u64) -> u64 {
    let middles = gems & up(gems) & down(gems);
    middles | upright(middles)
}

/// The groups among these gems. A group grows only along runs, so runs that merely touch stay apart.
pub(super) fn groups(gems: u64) -> impl Iterator<Item = u64> {
    let across = along_rows(gems);
    let down = along_columns(gems);
    let mut left = across | down;
    std::iter::from_fn(move || {
        let mut group = left & left.wrapping_neg();
        loop {
            let grown = group | (sideways(group & across) & across) | (upright(group & down) & down);
            if grown == group {
                left &= !group;
                return (group != 0).then_some(group);
            }
            group = grown;
        }
    })
}

pub(super) fn points(size: u32) -> u32 {
    match size {
        ..=3 => 10,
        4 => 15,
        5 => 20,
        6 => 30,
        7 => 40,
        8 => 70,
        9 => 100,
        10.. => 150 + 50 * (size - 10),
    }
}
