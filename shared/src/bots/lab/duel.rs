//! One match between simulated players, on the real match machine.

use super::player::{Contestant, Player};
use crate::versus::{Input, Match, Setup};
use crate::{Rng, Side, Sides};

/// Plays to the result, and gives the winner and the match's length in milliseconds. `watch` sees it before each turn.
pub(super) fn duel(
    setup: Setup,
    players: Sides<Player>,
    rng: &mut Rng,
    mut watch: impl FnMut(&Match, u32),
) -> (Option<Side>, u32) {
    let mut versus = Match::new(setup);
    let mut contestants = players.map(|&player| Contestant::new(player, setup, rng.next_u64()));
    let mut turns = Sides::from_fn(|side| contestants[side].pause_ms());
    let mut updates = Vec::new();
    loop {
        let side = if turns[Side::First] <= turns[Side::Second] { Side::First } else { Side::Second };
        let now = turns[side];
        updates.clear();
        versus.advance(Sides([now; 2]), &mut updates);
        if let Some(outcome) = versus.outcome() {
            let ends = versus.lanes().iter().filter(|lane| lane.is_done()).map(|lane| lane.clock());
            return (outcome.winner, ends.max().unwrap_or(now));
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
