//! Positions from bots' matches, on which the chance of winning is fitted and checked.

use super::duel::duel;
use super::player::Player;
use super::regression::fit;
use crate::bots::Level;
use crate::bots::analysis::{FEATURES, chance, features, logistic, score_features};
use crate::versus::Setup;
use crate::{Game, Mode, Rng, Side, Sides};

const SAMPLE_EVERY_MS: u32 = 3_000;

struct Position {
    features: [f32; FEATURES],
    score_features: [f32; 3],
    /// By the weights that are built in.
    chance: f32,
    /// 1 if the first side went on to win, 0 if it lost, and 0.5 for a draw.
    outcome: f32,
}

pub struct Positions(Vec<Position>);

#[derive(Clone, Copy, Debug)]
pub struct Calibration {
    /// The mean squared error. Always saying 50% gives 0.25.
    pub brier: f32,
    /// How far the share of wins lies from the stated chance, as a mean over ten bands of that.
    pub mean_gap: f32,
    /// The share of positions in which the favourite went on to win.
    pub right: f32,
}

#[derive(Clone, Copy)]
pub enum Pairing {
    /// Two players of one kind. One may be up to a quarter slower.
    Even,
    /// Any two, however unequal.
    Any,
}

/// Careful or careless, by `kind` from 0 to 11. `slowness` is from 100 to 1,000.
fn player(game: Game, kind: u32, slowness: u32) -> Player {
    match (game.merging(), kind) {
        (_, ..4) => Player::Level(Level::ALL[kind as usize]),
        (Some(_), ..8) => Player::Casual(200 + slowness),
        (Some(_), ..11) => Player::Good(200 + slowness),
        (Some(_), _) => Player::Masher(100 + slowness / 2),
        (None, ..6) if game == Game::Blast => Player::Planner(1_700 + 3 * slowness),
        (None, ..9) => Player::BestSwap(1_700 + 3 * slowness),
        (None, _) => Player::RandomSwap(1_700 + 3 * slowness),
    }
}

fn pair(game: Game, pairing: Pairing, rng: &mut Rng) -> Sides<Player> {
    let [(kind, slowness), (other_kind, other_slowness)] = [(); 2].map(|()| (rng.below(12), 100 + rng.below(650)));
    let mut players = match pairing {
        Pairing::Even => [player(game, kind, slowness), player(game, kind, slowness + rng.below(slowness / 3))],
        Pairing::Any => [player(game, kind, slowness), player(game, other_kind, other_slowness)],
    };
    players.rotate_left(rng.below(2) as usize);
    Sides(players)
}

impl Positions {
    pub fn play(game: Game, mode: Mode, pairing: Pairing, matches: u32, seed: u64) -> Positions {
        let mut rng = Rng::new(seed);
        let mut positions = Vec::new();
        for _ in 0..matches {
            let players = pair(game, pairing, &mut rng);
            let setup = Setup { game, mode, seed: rng.next_u64() };
            let mut seen = Vec::new();
            let ending = duel(setup, players, &mut rng, |versus, now| {
                if now / SAMPLE_EVERY_MS > seen.len() as u32 {
                    let Sides([own, other]) = versus.lanes().map(|lane| lane.view());
                    seen.push(Position {
                        features: features(game, mode, &own, &other),
                        score_features: score_features(mode, &own, &other),
                        chance: chance(game, mode, &own, &other),
                        outcome: 0.5,
                    });
                }
            });
            let outcome = ending.winner.map_or(0.5, |winner| f32::from(winner == Side::First));
            positions.extend(seen.into_iter().map(|position| Position { outcome, ..position }));
        }
        Positions(positions)
    }

    pub fn fit_all(&self) -> Vec<f32> {
        fit(&Vec::from_iter(self.0.iter().map(|position| (&position.features[..], position.outcome))))
    }

    pub fn fit_score_alone(&self) -> Vec<f32> {
        fit(&Vec::from_iter(self.0.iter().map(|position| (&position.score_features[..], position.outcome))))
    }

    pub fn check_built_in(&self) -> Calibration {
        self.check(|position| position.chance)
    }

    pub fn check_all(&self, weights: &[f32]) -> Calibration {
        self.check(|position| logistic(weights, &position.features))
    }

    pub fn check_score_alone(&self, weights: &[f32]) -> Calibration {
        self.check(|position| logistic(weights, &position.score_features))
    }

    fn check(&self, chance: impl Fn(&Position) -> f32) -> Calibration {
        // The sum of the errors in each band.
        let mut bands = [0.0f32; 10];
        let mut squares = 0.0;
        let mut right = 0.0;
        for position in &self.0 {
            let chance = chance(position);
            let error = position.outcome - chance;
            bands[((chance * 10.0) as usize).min(9)] += error;
            squares += error * error;
            right += if chance >= 0.5 { position.outcome } else { 1.0 - position.outcome };
        }
        let total = self.0.len() as f32;
        Calibration {
            brier: squares / total,
            mean_gap: bands.iter().map(|errors| errors.abs()).sum::<f32>() / total,
            right: right / total,
        }
    }
}
