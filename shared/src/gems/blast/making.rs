//! Which special gem a group leaves, and where.

use crate::gems::cells::{indices, left, up};
use crate::gems::{Special, runs};

/// It appears on a swapped cell of the group, or else where two runs cross, or else in the middle.
pub(super) fn special_left_by(group: u64, swapped: u64) -> Option<(usize, Special)> {
    let crossings = runs::along_rows(group) & runs::along_columns(group);
    let gem = match (longest(group, left), longest(group, up)) {
        (5.., _) | (_, 5..) => Special::Prism,
        _ if crossings != 0 => Special::Bomb,
        // The gem clears along the swap that completes such a line, which is across it.
        (4, _) => Special::Column,
        (_, 4) => Special::Row,
        _ => return None,
    };
    let middle = indices(group).nth(group.count_ones() as usize / 2);
    let index = indices(group & swapped).next().or(indices(crossings).next()).or(middle)?;
    Some((index, gem))
}

/// The length of the longest line in one direction.
fn longest(mut cells: u64, next: fn(u64) -> u64) -> u32 {
    let mut length = 0;
    while cells != 0 {
        cells &= next(cells);
        length += 1;
    }
    length
}
