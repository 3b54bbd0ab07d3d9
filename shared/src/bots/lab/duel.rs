//! One match between simulated players, on the real match machine.

use super::player::{Contestant, Player};
use crate::bots::Level;
use crate::versus::{Input, Match, Setup};
use crate::{Event, Game, Mode, Rng, Side, Sides};

pub(super) struct Ending {
    pub winner: Option<Side>,
    pub length_ms: u32,
    /// The most damage that one swap did, even if that is more than the health that was left.
    pub hardest_hit: u32,
}

/// Gives the winner, and how long the match took.
pub fn play_duel(game: Game, mode: Mode, levels: [Level; 2], rng: &mut Rng) -> (Option<Side>, u32) {
    let setup = Setup { game, mode, seed: rng.next_u64() };
    let ending = duel(setup, Sides(levels.map(Player::Level)), rng, |_, _| {});
    (ending.winner, ending.length_ms)
}

/// Plays to the result. `watch` sees the match before each turn.
pub(super) fn duel(setup: Setup, players: Sides<Player>, rng: &mut Rng, mut watch: impl FnMut(&Match, u32)) -> Ending {
    let mut versus = Match::new(setup);
    let mut contestants = players.map(|&player| Contestant::new(player, setup, rng.next_u64()));
    let mut turns = Sides::from_fn(|side| contestants[side].pause_ms());
    let mut updates = Vec::new();
    let mut hardest_hit = 0;
    loop {
        let side = if turns[Side::First] <= turns[Side::Second] { Side::First } else { Side::Second };
        let now = turns[side];
        versus.advance(Sides([now; 2]), &mut updates);
        for event in updates.drain(..).flat_map(|update| update.events) {
            if let Event::Hit { damage } = event {
                hardest_hit = hardest_hit.max(damage);
            }
        }
        if let Some(outcome) = versus.outcome() {
            let ends = versus.lanes().iter().filter(|lane| lane.is_done()).map(|lane| lane.clock());
            return Ending { winner: outcome.winner, length_ms: ends.max().unwrap_or(now), hardest_hit };
        }
        watch(&versus, now);
        let view = versus.lanes()[side].view();
        if view.locked_ms > 0 {
            turns[side] += view.locked_ms;
            continue;
        }
        if let Some(chosen) = contestants[side].choose(&view) {
            versus.apply(side, now, Input::Move(chosen), &mut updates);
        }
        turns[side] += contestants[side].pause_ms().max(1);
    }
}
