//! TV: who watches it, when they move on, and the bots' exhibition for when no real match is on.

use std::collections::BTreeSet;

use tileduel_shared::bots::Level;
use tileduel_shared::{Game, Sides};

use super::directory::{Directory, MatchState};
use super::presence::{PersonId, Place};
use super::seating::Seating;
use crate::events::{Contestant, RoomId};
use crate::secret_rng::SecretRng;

/// How long TV shows a result.
const LINGER_MS: u64 = 5_000;

pub(super) struct Tv {
    pub viewers: BTreeSet<PersonId>,
    rng: SecretRng,
}

impl Tv {
    pub fn new(rng: SecretRng) -> Tv {
        Tv { viewers: BTreeSet::new(), rng }
    }

    /// What someone who asks for TV is shown: the best match, or one that is some steps from the one that they watch.
    pub fn choose(&self, id: PersonId, steps: i8, seating: &Seating) -> Option<RoomId> {
        let games = seating.people.games(id);
        let stepped = watched_by(id, seating).and_then(|room| seating.rooms.step_from(room, steps, games));
        stepped.or_else(|| seating.rooms.best(games))
    }

    /// Up to `most` of the viewers who are due another match.
    pub fn moving_on(&self, most: usize, seating: &Seating, now: u64) -> Vec<PersonId> {
        let is_due = |&id: &PersonId| {
            watched_by(id, seating).is_none_or(|room| is_stale(&seating.rooms, room, seating.people.games(id), now))
        };
        self.viewers.iter().copied().filter(is_due).take(most).collect()
    }

    /// One of these games, between two bots of neighbouring levels.
    pub fn exhibition(&mut self, games: &[Game]) -> (Game, Sides<Contestant>) {
        let mut stream = self.rng.stream();
        let game = stream.pick(games).unwrap_or(Game::Classic);
        let lower = 2 + stream.below(2) as usize;
        (game, Sides::from_fn(|side| Contestant::built_in(Level::ALL[lower + side as usize])))
    }
}

fn watched_by(id: PersonId, seating: &Seating) -> Option<RoomId> {
    match seating.people.place(id) {
        Some(&Place::Watching(room)) => Some(room),
        _ => None,
    }
}

/// Whether a viewer moves on: when their match has ended or is paused, and from an exhibition once there is a real one.
fn is_stale(rooms: &Directory, watching: RoomId, games: &[Game], now: u64) -> bool {
    let Some(entry) = rooms.get(watching) else { return true };
    let has_real = || rooms.best(games).and_then(|best| rooms.get(best)).is_some_and(|best| !best.is_exhibition());
    let has_lingered = matches!(entry.state(), MatchState::Ended { at } if now >= at + LINGER_MS);
    has_lingered || entry.is_paused || (entry.is_exhibition() && has_real())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::events::{Opening, Policy};
    use crate::testing::opening;

    #[test]
    fn a_result_stays_for_five_seconds_and_then_the_best_match_is_chosen() {
        let mut rooms = Directory::default();
        let [ended, next] = [1, 2].map(|number| rooms.add(opening(number, Game::Classic, Policy::PAIRED)));
        rooms.set_state(ended, MatchState::Ended { at: 1_000 });
        assert_eq!([5_999, 6_000].map(|now| is_stale(&rooms, ended, Game::ALL, now)), [false, true]);
        assert_eq!(rooms.best(Game::ALL), Some(next));
    }

    #[test]
    fn an_exhibition_gives_way_to_a_real_match_that_the_viewer_can_see() {
        let mut rooms = Directory::default();
        let (game, contestants) = Tv::new(SecretRng::new([0; 32])).exhibition(&[Game::Chain]);
        assert_eq!(game, Game::Chain);
        let exhibition = rooms.add(Opening { contestants, ..opening(1, game, Policy::EXHIBITION) });
        assert!(!is_stale(&rooms, exhibition, Game::ALL, 0));
        rooms.add(opening(2, Game::Match3, Policy::PAIRED));
        assert!(is_stale(&rooms, exhibition, Game::ALL, 0) && !is_stale(&rooms, exhibition, &[Game::Chain], 0));
    }

    #[test]
    fn a_paused_match_is_left_and_not_chosen() {
        let mut rooms = Directory::default();
        let paused = rooms.add(opening(1, Game::Classic, Policy::AGAINST_BOT));
        rooms.get_mut(paused).unwrap().is_paused = true;
        assert!(is_stale(&rooms, paused, Game::ALL, 0));
        assert_eq!([rooms.best(Game::ALL), rooms.step_from(paused, 1, Game::ALL)], [None; 2]);
    }
}
