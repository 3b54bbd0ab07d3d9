//! TV: who watches the best match or follows a player, when they move on, and the bots' exhibition.

use std::collections::BTreeMap;

use tileduel_shared::Game;
use tileduel_shared::bots::Level;

use super::directory::{Directory, MatchState};
use super::presence::{PersonId, Place};
use super::seating::Seating;
use crate::events::{Channel, Contestant, RoomId, Vocabulary};
use crate::identity::NameKey;
use crate::secret_rng::SecretRng;

/// How long TV shows a result.
const LINGER_MS: u64 = 5_000;

pub(super) struct Tv {
    pub viewers: BTreeMap<PersonId, Channel>,
    rng: SecretRng,
}

impl Tv {
    pub fn new(rng: SecretRng) -> Tv {
        Tv { viewers: BTreeMap::new(), rng }
    }

    /// What someone who asks for TV is shown: the best match, or one that is some steps from the one that they watch.
    pub fn choose(&self, id: PersonId, steps: i8, seating: &Seating) -> Option<RoomId> {
        let known = seating.people.known(id)?;
        let stepped = watched_by(id, seating).and_then(|room| seating.rooms.step_from(room, steps, known));
        stepped.or_else(|| seating.rooms.best(known))
    }

    /// Up to `most` of the viewers who are due another match.
    pub fn moving_on(&self, most: usize, seating: &Seating, now: u64) -> Vec<(PersonId, Channel)> {
        let is_due = |&(&id, channel): &(&PersonId, &Channel)| {
            let Some(known) = seating.people.known(id) else { return false };
            let watching = watched_by(id, seating);
            match channel {
                Channel::Best => watching.is_none_or(|room| is_stale(&seating.rooms, room, known, now)),
                Channel::Player(key) => public_room_of(key, known, seating).is_some_and(|room| Some(room) != watching),
            }
        };
        self.viewers.iter().filter(is_due).take(most).map(|(&id, channel)| (id, channel.clone())).collect()
    }

    /// One of these games, between two bots of neighbouring levels.
    pub fn exhibition(&mut self, games: &[Game]) -> (Game, Vec<Contestant>) {
        let mut stream = self.rng.stream();
        let game = stream.pick(games).unwrap_or(Game::Classic);
        let lower = 2 + stream.below(2) as usize;
        (game, Level::ALL[lower..=lower + 1].iter().copied().map(Contestant::built_in).collect())
    }
}

/// The listed room in which a player has a seat, if a client can show it.
pub(super) fn public_room_of(player: &NameKey, known: &Vocabulary, seating: &Seating) -> Option<RoomId> {
    let &Place::Seated(room, _) = seating.people.place(seating.people.by_key(player)?)? else { return None };
    let opening = seating.rooms.get(room)?.opening();
    (opening.policy.listed && known.can_show(opening)).then_some(room)
}

fn watched_by(id: PersonId, seating: &Seating) -> Option<RoomId> {
    match seating.people.place(id) {
        Some(&Place::Watching(room)) => Some(room),
        _ => None,
    }
}

/// Whether a viewer moves on: when their match has ended or is paused, and from an exhibition once there is a real one.
fn is_stale(rooms: &Directory, watching: RoomId, known: &Vocabulary, now: u64) -> bool {
    let Some(entry) = rooms.get(watching) else { return true };
    let has_real = || rooms.best(known).and_then(|best| rooms.get(best)).is_some_and(|best| !best.is_exhibition());
    let has_lingered = matches!(entry.state(), MatchState::Ended { at } if now >= at + LINGER_MS);
    has_lingered || entry.is_paused || (entry.is_exhibition() && has_real())
}
