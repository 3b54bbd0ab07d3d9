//! The weights of the chance of winning, as `cargo run --release -p tileduel-shared --example chances` fits them.

use super::FEATURES;
use crate::{Game, Mode};

#[rustfmt::skip]
pub(super) fn weights(game: Game, mode: Mode) -> [f32; FEATURES] {
    match (game, mode) {
        (Game::Classic, Mode::Battle) => [3.786, 0.045, 0.431, -1.677, -0.055, -0.417, 0.528, 4.340, 3.041],
        (Game::Chain, Mode::Battle) => [3.383, -0.653, 0.361, -1.449, -0.082, -0.221, 0.205, 3.982, 3.450],
        (Game::Match3, Mode::Battle) => [0.384, 0.561, 0.514, -0.608, -0.420, 0.015, 0.000, 1.711, 1.565],
        (Game::Blast, Mode::Battle) => [0.042, 0.782, 0.381, 0.168, -0.588, -0.215, 0.777, 1.028, 1.668],
        (Game::Classic, Mode::Race) => [-2.820, 7.095, -0.754, -0.421, -1.171, -0.671, -1.345, 3.933, 9.615],
        (Game::Chain, Mode::Race) => [-2.095, 5.879, -0.775, -0.417, -0.829, -0.483, -1.698, 3.750, 6.787],
        (Game::Match3, Mode::Race) => [-0.075, 6.539, -3.121, -1.042, 0.000, 0.000, 0.000, 5.112, 3.657],
        (Game::Blast, Mode::Race) => [-0.102, 7.455, -2.318, 0.242, 0.306, 0.372, 0.000, 3.444, 1.821],
    }
}
