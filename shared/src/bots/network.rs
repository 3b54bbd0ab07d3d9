//! The shape of the n-tuple network: which weights add up to the worth of a 2048 board.

use crate::tiles::Grid;

/// Each tuple is two stretches of cells in reading order, as a first cell and a length. They have five cells in all.
const TUPLES: [[(u32, u32); 2]; 4] = [[(0, 4), (4, 1)], [(4, 4), (8, 1)], [(0, 3), (4, 2)], [(4, 3), (8, 2)]];
const TUPLE_BITS: usize = 20;
/// How many weights the network has.
pub const WEIGHTS: usize = TUPLES.len() << TUPLE_BITS;
/// How many of them one board reads: each tuple, in each of eight turns and reflections.
pub const FEATURES: usize = TUPLES.len() * 8;

/// The network learns the way from 4096 to 8192, and sees every later board scaled down to that stretch. It plays the
/// same with larger tiles, and games get there too rarely to teach it.
pub const TOP_POWER: u8 = 12;

/// Four bits a cell. Tiles past 32768 read as 32768.
#[inline]
fn nibbles(grid: &Grid) -> u64 {
    let cells = u128::from_le_bytes(grid.cells().map(|cell| cell.min(15)));
    let squeeze = |half: u64| {
        let half = (half | half >> 4) & 0x00ff_00ff_00ff_00ff;
        let half = (half | half >> 8) & 0x0000_ffff_0000_ffff;
        (half | half >> 16) & 0xffff_ffff
    };
    squeeze(cells as u64) | squeeze((cells >> 64) as u64) << 32
}

#[inline]
fn symmetries(board: u64) -> [u64; 8] {
    let exchange = |bits: u64, mask: u64, distance: u32| {
        let moved = (bits ^ bits >> distance) & mask;
        bits ^ moved ^ moved << distance
    };
    let transposed = |bits| exchange(exchange(bits, 0x0000_f0f0_0000_f0f0, 12), 0x0000_0000_ff00_ff00, 24);
    let upside_down = |bits: u64| exchange(bits.rotate_left(32), 0x0000_ffff_0000_ffff, 16);
    let half_turned = |bits: u64| exchange(bits.swap_bytes(), 0x0f0f_0f0f_0f0f_0f0f, 4);
    let turned = transposed(board);
    let [a, b, c, d] = [board, upside_down(board), turned, upside_down(turned)];
    [a, b, c, d, half_turned(a), half_turned(b), half_turned(c), half_turned(d)]
}

/// The place of every weight that a board reads.
#[inline]
pub fn features(grid: &Grid) -> [u32; FEATURES] {
    let boards = symmetries(nibbles(grid));
    let mut features = [0; FEATURES];
    for (number, &[low, high]) in TUPLES.iter().enumerate() {
        for (turn, board) in boards.iter().enumerate() {
            let stretch = |(first, length): (u32, u32)| (board >> (4 * first)) as u32 & ((1 << (4 * length)) - 1);
            features[number * 8 + turn] = (number as u32) << TUPLE_BITS | stretch(high) << (4 * low.1) | stretch(low);
        }
    }
    features
}
