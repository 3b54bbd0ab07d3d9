//! The network's weights: their file format, and the trained ones, which are inflated on first use.

use std::sync::LazyLock;

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;

use super::network::{TOP_POWER, WEIGHTS, features};
use super::search::{Evaluator, scaled_down};
use crate::tiles::Grid;

/// The points in one unit of a stored weight. A finer unit makes a larger file and no better player.
const UNIT: f32 = 4.0;
const FILE: &[u8] = include_bytes!("weights.bin");
const _: () = assert!(FILE.len() <= 4_000_000);

static TRAINED: LazyLock<Network> = LazyLock::new(|| unpack(FILE).expect("the built-in weights are whole"));

/// Judges a 2048 board without stones by the points that are still to come.
pub(super) struct Network(Box<[i16; WEIGHTS]>);

impl Network {
    pub fn trained() -> &'static Network {
        &TRAINED
    }
}

impl Evaluator for Network {
    const TOP_POWER: u8 = TOP_POWER;

    #[inline]
    fn outlook(&self, slid: &Grid) -> f32 {
        // A line of play may merge past the top. Read as it is, its board would look poor, and the merge be put off.
        let past_top = slid.cells().into_iter().fold(0, u8::max) > TOP_POWER;
        let features = features(&if past_top { scaled_down(slid, TOP_POWER) } else { *slid });
        let units: i32 = features.iter().map(|&feature| i32::from(self.0[feature as usize % WEIGHTS])).sum();
        // Any board with a move is better than a jam.
        units.max(1) as f32 * UNIT
    }
}

/// Rounds weights to 16 bits and deflates them: all the low bytes, then all the high ones, which are more alike.
pub fn pack(weights: &[f32]) -> Vec<u8> {
    let plane = |byte: usize| weights.iter().map(move |weight| ((weight / UNIT).round() as i16).to_le_bytes()[byte]);
    compress_to_vec(&plane(0).chain(plane(1)).collect::<Vec<u8>>(), 9)
}

fn unpack(file: &[u8]) -> Option<Network> {
    let bytes = decompress_to_vec_with_limit(file, 2 * WEIGHTS).ok()?;
    let (low, high) = bytes.split_at_checked(WEIGHTS)?;
    let weights: Box<[i16]> = low.iter().zip(high).map(|(&low, &high)| i16::from_le_bytes([low, high])).collect();
    weights.try_into().ok().map(Network)
}
