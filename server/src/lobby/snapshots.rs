//! Copies of what the lobby knows, for the web site. Nothing here changes anything.

use super::directory::RoomEntry;
use super::parties::Parties;
use super::seating::Seating;
use super::tournaments::Tournaments;
use crate::listings::{Glance, Live, MatchFacts, Part, Snapshot, before_page};

pub(super) fn take(
    glance: Glance,
    seating: &Seating,
    parties: &Parties,
    tournaments: &Tournaments,
    now: u64,
) -> Snapshot {
    match glance {
        Glance::Live { page } => live(before_page(page), seating, parties, tournaments, now),
        Glance::Match(id) => match seating.rooms.by_match(id).and_then(|room| seating.rooms.get(room)) {
            Some(entry) => Snapshot::Match { facts: facts_of(entry), has_ended: entry.has_ended() },
            None => Snapshot::Nothing,
        },
        Glance::Tournament { id, page } => {
            tournaments.snapshot(id, page, &seating.people, now).map_or(Snapshot::Nothing, Snapshot::Tournament)
        }
    }
}

fn live(skipped: usize, seating: &Seating, parties: &Parties, tournaments: &Tournaments, now: u64) -> Snapshot {
    let rooms = Part::of(seating.rooms.listed_after(skipped));
    let parties = Part::of(parties.listed().skip(skipped));
    let tournaments = Part::of(tournaments.listed(seating.dealer.unix_time(now)).into_iter().skip(skipped));
    let has_more = rooms.has_more || parties.has_more || tournaments.has_more;
    let live = Live {
        online_count: seating.people.online_count() as u32,
        live_count: seating.rooms.listed_count() as u32,
        matches: rooms.entries.iter().filter_map(|entry| entry.duel_listing()).collect(),
        royales: rooms.entries.iter().filter_map(|entry| entry.royale_listing()).collect(),
        parties: parties.entries,
        tournaments: tournaments.entries,
    };
    Snapshot::Live { live, has_more }
}

fn facts_of(entry: &RoomEntry) -> MatchFacts {
    let opening = entry.opening();
    MatchFacts {
        id: opening.info.id,
        game: opening.info.setup.game,
        mode: opening.info.setup.mode,
        live: true,
        played_at: opening.info.played_at,
        names: opening.contestants.iter().map(|contestant| contestant.identity.name.clone()).collect(),
        scores: Vec::new(),
        places: Vec::new(),
        winner: None,
        reason: None,
        length_ms: None,
    }
}
