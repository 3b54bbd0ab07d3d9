//! Sets of cells, as one bit for each in reading order.

use super::SIZE;
use crate::Cell;

const LEFT_EDGE: u64 = 0x0101_0101_0101_0101;
const RIGHT_EDGE: u64 = LEFT_EDGE << 7;

/// The cell to the left of each of these.
pub(super) fn left(cells: u64) -> u64 {
    (cells & !LEFT_EDGE) >> 1
}

pub(super) fn right(cells: u64) -> u64 {
    (cells & !RIGHT_EDGE) << 1
}

pub(super) fn up(cells: u64) -> u64 {
    cells >> SIZE
}

pub(super) fn down(cells: u64) -> u64 {
    cells << SIZE
}

pub(super) fn sideways(cells: u64) -> u64 {
    left(cells) | right(cells)
}

pub(super) fn upright(cells: u64) -> u64 {
    up(cells) | down(cells)
}

/// The cells that share an edge with any of these.
pub(super) fn beside(cells: u64) -> u64 {
    sideways(cells) | upright(cells)
}

/// These cells, and all that share an edge or a corner with one.
pub(super) fn around(cells: u64) -> u64 {
    let wide = cells | sideways(cells);
    wide | upright(wide)
}

pub(super) fn row_of(index: usize) -> u64 {
    0xff << (index / SIZE * SIZE)
}

pub(super) fn column_of(index: usize) -> u64 {
    LEFT_EDGE << (index % SIZE)
}

pub(super) fn indices(mut cells: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (cells != 0).then(|| cells.trailing_zeros() as usize)?;
        cells &= cells - 1;
        Some(index)
    })
}

pub(super) fn listed(cells: u64) -> Vec<Cell> {
    indices(cells).map(|index| Cell::at(index, SIZE)).collect()
}
