//! Royales between built-in bots, on the real machine, and the figures that their balance is stated in.

use super::player::{Contestant, Player};
use crate::Rng;
use crate::bots::Level;
use crate::versus::royale::Royale;
use crate::versus::{Input, Setup};
use crate::{Game, Mode};

/// Plays to the result.
pub fn play_royale(setup: Setup, levels: &[Level], rng: &mut Rng) -> Royale {
    let mut royale = Royale::new(setup, levels.len());
    let mut bots: Vec<Contestant> =
        levels.iter().map(|&level| Contestant::new(Player::Level(level), setup, rng.next_u64())).collect();
    let mut turns: Vec<u32> = bots.iter_mut().map(Contestant::pause_ms).collect();
    let mut reports = Vec::new();
    while royale.outcome().is_none() {
        let (side, &now) = turns.iter().enumerate().min_by_key(|&(_, at)| at).expect("a Royale has players");
        royale.advance(&vec![now; levels.len()], &mut reports);
        let view = royale.lanes()[side].view();
        if view.locked_ms > 0 && !view.status.done {
            turns[side] += view.locked_ms;
            continue;
        }
        if !view.status.done
            && let Some(chosen) = bots[side].choose(&view)
        {
            royale.apply(side, now, Input::Move(chosen), &mut reports);
        }
        turns[side] += bots[side].pause_ms();
        reports.clear();
    }
    royale
}

#[derive(Clone, Debug)]
pub struct RoyaleTrial {
    pub game: Game,
    pub mode: Mode,
    /// One for each side.
    pub levels: Vec<Level>,
}

#[derive(Debug)]
pub struct RoyaleFigures {
    pub median_seconds: f64,
    /// For how much of that the median player is in the match, in percent.
    pub median_share: f64,
    /// Each side's, in percent. A shared first place is shared out.
    pub wins: Vec<f64>,
}

impl RoyaleFigures {
    pub fn keeps_nobody_waiting(&self) -> bool {
        self.median_seconds <= 200.0 && self.median_share >= 65.0
    }

    /// Of [`RoyaleTrial::one_above`].
    pub fn rewards_skill(&self) -> bool {
        self.wins[0] >= 35.0
    }
}

impl RoyaleTrial {
    /// Bots of two levels, by turns.
    pub fn mixed(game: Game, mode: Mode, levels: [Level; 2], players: usize) -> RoyaleTrial {
        RoyaleTrial { game, mode, levels: levels.into_iter().cycle().take(players).collect() }
    }

    /// The first side has the higher level, and seven others the lower.
    pub fn one_above(game: Game, mode: Mode, [lower, higher]: [Level; 2]) -> RoyaleTrial {
        RoyaleTrial { game, mode, levels: [vec![higher], vec![lower; 7]].concat() }
    }

    pub fn measure(&self, matches: u32, seed: u64, mut after_each: impl FnMut()) -> RoyaleFigures {
        let mut rng = Rng::new(seed);
        let mut lengths = Vec::new();
        let mut stays = Vec::new();
        let mut wins = vec![0.0; self.levels.len()];
        for _ in 0..matches {
            let setup = Setup { game: self.game, mode: self.mode, seed: rng.next_u64() };
            let royale = play_royale(setup, &self.levels, &mut rng);
            let exits = &royale.exits().0;
            let length = royale.lanes().iter().map(|lane| lane.clock()).max().unwrap_or(0);
            lengths.push(length);
            stays.extend(exits.iter().map(|exit| exit.map_or(length, |exit| exit.at)));
            let places = royale.outcome().map_or(&[][..], |outcome| &outcome.places);
            let winners: Vec<usize> = (0..places.len()).filter(|&side| places[side] == 1).collect();
            for &side in &winners {
                wins[side] += 100.0 / f64::from(matches) / winners.len() as f64;
            }
            after_each();
        }
        let length = median(lengths);
        RoyaleFigures { median_seconds: length / 1000.0, median_share: 100.0 * median(stays) / length, wins }
    }
}

fn median(mut values: Vec<u32>) -> f64 {
    values.sort_unstable();
    values.get(values.len() / 2).copied().map_or(0.0, f64::from)
}
