//! The chance of winning from a position, between evenly matched players: a logistic regression on how the sides differ.

use super::weights::weights;
use crate::versus::rules::{RACE_POINTS, RACE_TILE, damage_factor, time_limit};
use crate::{Board, Game, Mode, Update, gems, tiles};

pub const FEATURES: usize = 10;

/// From 0 to 1, for `own`. The two sides' chances add up to 1.
pub fn chance(game: Game, mode: Mode, own: &Update, other: &Update) -> f32 {
    let is_out = |view: &Update| mode == Mode::Battle && view.status.health == 0;
    match (is_out(own), is_out(other)) {
        (true, true) => 0.5,
        (true, false) => 0.0,
        (false, true) => 1.0,
        (false, false) => logistic(&weights(game, mode), &features(mode, own, other)),
    }
}

pub fn logistic(weights: &[f32], features: &[f32]) -> f32 {
    let odds: f32 = weights.iter().zip(features).map(|(weight, feature)| weight * feature).sum();
    1.0 / (1.0 + (-odds).exp())
}

/// By how much `own` exceeds `other` in each. The first three depend on the score and the clock alone.
pub fn features(mode: Mode, own: &Update, other: &Update) -> [f32; FEATURES] {
    let elapsed = own.at.max(other.at) as f32 / time_limit(mode) as f32;
    let is_chase = own.status.done || other.status.done;
    let [own, other] = [own, other].map(|view| {
        let points = view.score as f32;
        let score = (points + 200.0).ln();
        let pace = (view.seq as f32 + 10.0).ln();
        let rest = match (&view.board, mode) {
            (Board::Tiles(grid), Mode::Battle) => tile_battle(grid, view, elapsed),
            (Board::Tiles(grid), Mode::Race) => tile_race(grid, view, score, is_chase),
            (Board::Gems(grid), Mode::Battle) => gem_battle(grid, view, elapsed),
            (Board::Gems(_), Mode::Race) => gem_race(view),
        };
        [score, points / 1000.0, score * elapsed, pace, rest[0], rest[1], rest[2], rest[3], rest[4], rest[5]]
    });
    std::array::from_fn(|index| own[index] - other[index])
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

fn tile_battle(grid: &tiles::Grid, view: &Update, elapsed: f32) -> [f32; 6] {
    let lives = view.status.health.max(1) as f32;
    let crowding = crowding(grid, view);
    // Large tiles keep their cells for good, so an old board jams sooner than a fresh one.
    let age = (tile_sum(grid) + 16.0).ln();
    [lives.ln(), lives * elapsed * elapsed, crowding, crowding / lives, age, age / lives]
}

fn tile_race(grid: &tiles::Grid, view: &Update, score: f32, is_chase: bool) -> [f32; 6] {
    let to_go = (RACE_TILE as f32 - tile_sum(grid)).max(0.0) + 50.0;
    let is_jammed = f32::from(!grid.can_move());
    let crowding = crowding(grid, view);
    let chase = f32::from(is_chase);
    [to_go.ln(), crowding, is_jammed, score * chase, crowding * chase, (grid.highest().max(2) as f32).ln()]
}

fn gem_battle(grid: &gems::Grid, view: &Update, elapsed: f32) -> [f32; 6] {
    let health = view.status.health as f32;
    let coming = queued(view) * damage_factor(view.at) as f32;
    let after_hits = (health - coming).max(0.0);
    let stones = grid.stones() as f32 / 10.0;
    [(health + 20.0).ln(), (after_hits + 20.0).ln(), health / 100.0, health / 100.0 * elapsed, coming / 50.0, stones]
}

fn gem_race(view: &Update) -> [f32; 6] {
    let to_go = RACE_POINTS.saturating_sub(view.score) as f32 + 50.0;
    [to_go.ln(), to_go.sqrt() / 10.0, 0.0, 0.0, 0.0, 0.0]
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
