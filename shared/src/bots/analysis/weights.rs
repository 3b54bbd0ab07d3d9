//! The weights of the chance of winning, as `cargo run --release -p tileduel-shared --example chances` fits them.

use super::FEATURES;
use crate::{Game, Mode};

#[rustfmt::skip]
pub(super) fn weights(game: Game, mode: Mode) -> [f32; FEATURES] {
    match (game, mode) {
        (Game::Classic, Mode::Battle) => [1.797, -0.564, 4.836, -0.564, 1.373, -0.252, 0.020, -1.178, 0.201, -0.389],
        (Game::Chain, Mode::Battle) => [1.970, -0.568, 5.167, -0.810, 1.127, -0.436, 0.048, -1.159, 0.225, -0.429],
        (Game::Match3, Mode::Battle) => [2.724, -1.181, -1.535, 2.727, 0.306, 0.708, 0.352, -0.338, -0.116, -0.185],
        (Game::Classic, Mode::Race) => [0.475, -2.378, 17.381, 0.066, -2.743, -0.888, -1.265, -0.572, -0.880, 0.095],
        (Game::Chain, Mode::Race) => [1.128, -1.994, 15.799, -0.759, -2.032, -0.576, -0.857, -0.620, -1.079, 0.044],
        (Game::Match3, Mode::Race) => [1.885, -0.760, 6.339, 4.743, -3.625, -1.471, 0.000, 0.000, 0.000, 0.000],
    }
}
