//! The weights of the chance of winning, as `cargo run --release -p tileduel-shared --example chances` fits them.

use super::FEATURES;
use crate::{Game, Mode};

#[rustfmt::skip]
pub(super) fn weights(game: Game, mode: Mode) -> [f32; FEATURES] {
    match (game, mode) {
        (Game::Classic, Mode::Battle) => [2.935, 0.334, 0.333, -1.217, -0.084, -0.326, 0.433, 5.230, 2.304],
        (Game::Chain, Mode::Battle) => [2.921, -1.444, 0.284, -1.145, -0.087, 0.014, -0.144, 5.102, 4.974],
        (Game::Match3, Mode::Battle) => [0.268, 0.573, 0.378, 0.127, -0.466, -0.089, 0.000, 0.271, 1.239],
        (Game::Classic, Mode::Race) => [-1.140, 3.959, -0.734, -0.484, -1.199, -0.196, -0.748, 3.408, 7.512],
        (Game::Chain, Mode::Race) => [-0.520, 3.412, -1.600, -0.378, -1.122, -0.125, -1.036, 3.098, 5.289],
        (Game::Match3, Mode::Race) => [1.578, 3.345, -1.767, -2.943, 0.000, 0.000, 0.000, 3.143, 2.605],
    }
}
