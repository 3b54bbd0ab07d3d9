//! Who is online, with their ratings and what they are doing.

use tileduel_shared::Text;
use tileduel_shared::protocol::{Doing, OnlinePlayer, People};

use super::parties::Parties;
use super::placement::Placement;
use super::presence::{Person, PersonId, Place};
use super::seating::Seating;

/// In the answer to one search.
const FOUND: usize = 100;

pub(super) fn describe(person: &Person, seating: &Seating, parties: &Parties) -> OnlinePlayer {
    let doing = match person.place {
        Place::Seated(room, _) if seating.rooms.get(room).is_some_and(|entry| !entry.has_ended()) => Doing::Playing,
        _ if parties.has(person.token) => Doing::InParty,
        Place::Seeking | Place::Inviting(_) => Doing::Waiting,
        Place::Watching(_) => Doing::Watching,
        Place::Lobby | Place::Seated(..) => Doing::Idle,
    };
    let identity = &person.identity;
    OnlinePlayer { name: identity.name.clone(), bot: identity.bot, ratings: identity.ratings.clone(), doing }
}

pub(super) fn search(asker: PersonId, search: Text, placement: &Placement, parties: &Parties) -> People {
    let people = &placement.seating.people;
    let wanted = search.to_lowercase();
    let fits = |person: &&Person| wanted.is_empty() || person.identity.name.to_lowercase().contains(&wanted);
    let asker = people.get(asker);
    let is_starred = |person: &&Person| asker.is_some_and(|asker| placement.contacts.has_starred(asker, person));
    let (starred, others): (Vec<&Person>, Vec<&Person>) = people.online().filter(fits).partition(is_starred);
    let count = (starred.len() + others.len()) as u32;
    let mut found: Vec<&Person> = starred.into_iter().chain(others).take(FOUND).collect();
    found.sort_by_key(|person| (!is_starred(person), &person.key));
    let found = found.into_iter().map(|person| describe(person, &placement.seating, parties)).collect();
    People { search, found, count }
}
