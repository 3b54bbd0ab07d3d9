//! The chance of winning from a position, between evenly matched players: a logistic regression on how the sides differ.

use super::weights::weights;
use crate::bots::holdings::holdings;
use crate::versus::rules::{GemNumbers, RACE_TILE, damage_factor, gem_numbers, time_limit};
use crate::{Board, Family, Game, Mode, Update, gems, tiles};

/// Those of one side, and then the leads in score and in pace.
pub const FEATURES: usize = SIDE_FEATURES + 2;
const SIDE_FEATURES: usize = 7;
/// Those leads hint at who the stronger player is. As logarithms they count only this far, about as far as evenly matched
/// players drift apart. Otherwise a fast player who is about to be knocked out would seem to be winning.
const LONGEST_LEAD: f32 = 0.25;

/// From 0 to 1, for `own`. The two sides' chances add up to 1.
pub fn chance(game: Game, mode: Mode, own: &Update, other: &Update) -> f32 {
    let is_out = |view: &Update| mode == Mode::Battle && view.status.health == 0;
    match (is_out(own), is_out(other)) {
        (true, true) => 0.5,
        (true, false) => 0.0,
        (false, true) => 1.0,
        (false, false) => logistic(&weights(game, mode), &features(game, mode, own, other)),
    }
}

pub fn logistic(weights: &[f32], features: &[f32]) -> f32 {
    let odds: f32 = weights.iter().zip(features).map(|(weight, feature)| weight * feature).sum();
    1.0 / (1.0 + (-odds).exp())
}

/// By how much `own` exceeds `other` in each.
pub fn features(game: Game, mode: Mode, own: &Update, other: &Update) -> [f32; FEATURES] {
    let elapsed = elapsed(mode, own, other);
    let is_chase = own.status.done || other.status.done;
    let [own_side, other_side] = [own, other].map(|view| match (&view.board, game.family(), mode) {
        (Board::Tiles(grid), _, Mode::Battle) => tile_battle(grid, view, elapsed),
        (Board::Tiles(grid), _, Mode::Race) => tile_race(grid, view, elapsed, is_chase),
        (Board::Gems(grid), Family::Gems(clearing), Mode::Battle) => {
            gem_battle(grid, view, elapsed, gem_numbers(clearing))
        }
        (Board::Gems(grid), Family::Gems(clearing), Mode::Race) => gem_race(grid, view, elapsed, gem_numbers(clearing)),
        (Board::Gems(_), Family::Tiles(_), _) => [0.0; SIDE_FEATURES],
    });
    let lead = |measure: fn(&Update) -> f32| (measure(own) - measure(other)).clamp(-LONGEST_LEAD, LONGEST_LEAD);
    std::array::from_fn(|index| match index {
        ..SIDE_FEATURES => own_side[index] - other_side[index],
        SIDE_FEATURES => lead(log_score) * elapsed,
        _ => lead(|view| (view.seq as f32 + 10.0).ln()),
    })
}

/// The same for a chance that knows only the scores and the clock, to compare with.
pub fn score_features(mode: Mode, own: &Update, other: &Update) -> [f32; 3] {
    let lead = log_score(own) - log_score(other);
    [lead, lead * elapsed(mode, own, other), (own.score as f32 - other.score as f32) / 1000.0]
}

/// As a share of the time limit.
fn elapsed(mode: Mode, own: &Update, other: &Update) -> f32 {
    own.at.max(other.at) as f32 / time_limit(mode) as f32
}

fn log_score(view: &Update) -> f32 {
    (view.score as f32 + 200.0).ln()
}

fn queued(view: &Update) -> f32 {
    view.status.queue.iter().map(|waiting| waiting.amount as f32).sum()
}

fn tile_sum(grid: &tiles::Grid) -> f32 {
    grid.values().iter().filter(|&&value| value > 0).sum::<i64>() as f32
}

/// 0 for a board that is half empty, and about 1 for a full one. A queued stone counts as half a cell.
fn crowding(grid: &tiles::Grid, view: &Update) -> f32 {
    let taken = grid.empty_cells().count_zeros() as f32 + queued(view) / 2.0;
    ((taken - 8.0).max(0.0) / 8.0).powi(2)
}

fn tile_battle(grid: &tiles::Grid, view: &Update, elapsed: f32) -> [f32; SIDE_FEATURES] {
    let lives = view.status.health.max(1) as f32;
    let crowding = crowding(grid, view);
    let stones = view.status.stones.iter().map(|&moves| f32::from(moves)).sum::<f32>() / 24.0;
    // Large tiles keep their cells for good, so an old board jams sooner than a fresh one.
    let age = (tile_sum(grid) + 16.0).ln();
    [lives.ln(), lives * elapsed, crowding, crowding / lives, stones, age, age / lives]
}

fn tile_race(grid: &tiles::Grid, view: &Update, elapsed: f32, is_chase: bool) -> [f32; SIDE_FEATURES] {
    let to_go = (RACE_TILE as f32 - tile_sum(grid)).max(0.0) + 50.0;
    let is_jammed = f32::from(!grid.can_move());
    let (score, crowding, chase) = (log_score(view), crowding(grid, view), f32::from(is_chase));
    [score, score * elapsed, to_go.ln(), crowding, is_jammed, score * chase, crowding * chase]
}

fn gem_battle(grid: &gems::Grid, view: &Update, elapsed: f32, numbers: GemNumbers) -> [f32; SIDE_FEATURES] {
    let third = numbers.health as f32 / 3.0;
    let factor = damage_factor(view.at) as f32;
    let health = view.status.health as f32 / third;
    let coming = queued(view) * factor / third;
    let after_hits = (health - coming).max(0.0);
    let stones = grid.stones() as f32 / 10.0;
    let saved = holdings(grid) * factor / third;
    [(health + 0.2).ln(), (after_hits + 0.2).ln(), health, health * elapsed, coming, stones, saved]
}

fn gem_race(grid: &gems::Grid, view: &Update, elapsed: f32, numbers: GemNumbers) -> [f32; SIDE_FEATURES] {
    let to_go = numbers.race_points.saturating_sub(view.score) as f32 + 50.0;
    let saved = holdings(grid) / 100.0;
    [log_score(view), log_score(view) * elapsed, to_go.ln(), to_go.sqrt() / 10.0, saved, saved * elapsed, 0.0]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::versus::{Match, Setup};
    use crate::{Side, Sides};

    fn opening(game: Game, mode: Mode) -> Sides<Update> {
        Match::new(Setup { game, mode, seed: 1 }).lanes().map(|lane| lane.view())
    }

    #[test]
    fn a_match_starts_level() {
        for &game in Game::ALL {
            for &mode in Mode::ALL {
                let Sides([first, second]) = opening(game, mode);
                assert_eq!(chance(game, mode, &first, &second), 0.5);
            }
        }
    }

    #[test]
    fn two_lives_outweigh_twice_the_score() {
        let mut views = opening(Game::Classic, Mode::Battle);
        for (side, score, seq, health) in [(Side::First, 5_716, 520, 1), (Side::Second, 2_776, 270, 3)] {
            views[side] = Update { score, seq, at: 150_000, ..views[side].clone() };
            views[side].status.health = health;
        }
        let [leader, other] =
            Side::BOTH.map(|side| chance(Game::Classic, Mode::Battle, &views[side], &views[side.other()]));
        assert!(leader < 0.3, "{leader}");
        assert!((leader + other - 1.0).abs() < 1e-6);
    }
}
