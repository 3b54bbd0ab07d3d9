//! Sliding one row or column toward its wall, and the table that does it quickly for small tiles.

use std::sync::LazyLock;

use super::{CELLS, Merging, SIZE, STONE};
use crate::Direction;

#[derive(Clone, Copy, Default)]
pub(super) struct Slid {
    pub cells: [u8; SIZE],
    pub points: u32,
    /// For each place before the slide, the place that its tile ends in.
    pub ends: [usize; SIZE],
    /// For each place after the slide, whether a merge made its tile.
    pub merged: [bool; SIZE],
}

/// Slides toward place 0. This is the rule; the table below only remembers its answers.
pub(super) fn slide(cells: [u8; SIZE], merging: Merging) -> Slid {
    let mut slid = Slid::default();
    let mut length = 0;
    for (place, cell) in cells.into_iter().enumerate().filter(|&(_, cell)| cell != 0) {
        slid.cells[length] = cell;
        slid.ends[place] = length;
        length += 1;
        while length >= 2 {
            let (near, far) = (length - 2, length - 1);
            let spent = merging == Merging::Once && (slid.merged[near] || slid.merged[far]);
            if slid.cells[near] != slid.cells[far] || slid.cells[near] >= STONE || spent {
                break;
            }
            slid.cells[near] += 1;
            slid.cells[far] = 0;
            slid.merged[near] = true;
            slid.merged[far] = false;
            slid.ends = slid.ends.map(|end| end.min(near));
            slid.points += 1 << slid.cells[near];
            length -= 1;
        }
    }
    slid
}

/// The cells of each line, starting at the wall that tiles slide toward.
pub(super) fn indices(direction: Direction) -> [[usize; SIZE]; SIZE] {
    std::array::from_fn(|line| {
        std::array::from_fn(|place| match direction {
            Direction::Left => line * SIZE + place,
            Direction::Right => line * SIZE + SIZE - 1 - place,
            Direction::Up => place * SIZE + line,
            Direction::Down => (SIZE - 1 - place) * SIZE + line,
        })
    })
}

/// The slid cells and the points of every line of four 4-bit cells.
type Table = Vec<(u32, u32)>;

static ONCE: LazyLock<Table> = LazyLock::new(|| table(Merging::Once));
static CHAIN: LazyLock<Table> = LazyLock::new(|| table(Merging::Chain));

fn table(merging: Merging) -> Table {
    let slid = |key: u16| slide(std::array::from_fn(|place| (key >> (4 * place)) as u8 & 0xf), merging);
    (0..=u16::MAX).map(slid).map(|slid| (u32::from_le_bytes(slid.cells), slid.points)).collect()
}

#[inline]
fn transpose(cells: u128) -> u128 {
    let swap = |bits: u128, mask: u128, distance: u32| {
        let differing = (bits ^ (bits >> distance)) & mask;
        bits ^ differing ^ (differing << distance)
    };
    swap(swap(cells, 0x0000_0000_ff00_ff00_0000_0000_ff00_ff00, 24), 0x0000_0000_0000_0000_ffff_0000_ffff_0000, 48)
}

/// Slides a whole grid, and gives its cells and the points.
#[inline]
pub(super) fn slide_all(cells: [u8; CELLS], merging: Merging, direction: Direction) -> ([u8; CELLS], u32) {
    let table: &Table = if merging == Merging::Once { &ONCE } else { &CHAIN };
    // Both turns are computed and one is chosen, because a player's direction defeats branch prediction.
    let upright = direction as u8 >= Direction::Up as u8;
    let backward = direction as u8 % 2 == 1;
    let turn = |bits: u128| std::hint::select_unpredictable(upright, transpose(bits), bits);
    let flip = |bits: u128| std::hint::select_unpredictable(backward, bits.swap_bytes(), bits);
    let lines = flip(turn(u128::from_le_bytes(cells)));
    let (mut after, mut points) = (0, 0);
    for shift in [0, 32, 64, 96] {
        let line = (lines >> shift) as u32;
        let (slid, scored) = if line & 0xf0f0_f0f0 == 0 {
            let pairs = (line | line >> 4) & 0x00ff_00ff;
            table[usize::from((pairs | pairs >> 8) as u16)]
        } else {
            let slid = slide(line.to_le_bytes(), merging);
            (u32::from_le_bytes(slid.cells), slid.points)
        };
        after |= u128::from(slid) << shift;
        points += scored;
    }
    (turn(flip(after)).to_le_bytes(), points)
}
