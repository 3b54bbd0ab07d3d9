//! The lists that people in the lobby see, and sending them each change so that nobody has to ask.

use std::collections::BTreeSet;

use tileduel_shared::protocol::{Lobby, LobbyChanges, Seek, ServerMessage};

use super::matchmaking::{Matchmaking, Seeker};
use super::presence::Presence;
use super::seating::Seating;
use crate::events::{Addressees, LobbyToGateway, Outbox, PeerId};

/// Each list is cut to this, so that its size does not grow with the people.
const LISTED: usize = 50;
/// With more people online than this, one set of lists serves everyone for a second.
const REUSE_FROM_PEOPLE: u32 = 200;
const REUSE_MS: u64 = 1_000;
/// Changes go out less often the more people get them, so that they cost at most this many messages a second.
const MESSAGES_A_SECOND: u64 = 2_000;

/// Which parts of the lists differ from what the lobby was last sent.
#[derive(Clone, Copy, Default, PartialEq)]
struct Changed {
    live: bool,
    waiting: bool,
    online: bool,
    counts: bool,
}

const EVERYTHING: Changed = Changed { live: true, waiting: true, online: true, counts: true };

#[derive(Default)]
pub(super) struct Feed {
    lists: Lobby,
    made_at: u64,
    changed: Changed,
    send_at: u64,
    /// Those who have come to the lobby, and have no lists yet.
    newcomers: BTreeSet<PeerId>,
}

impl Feed {
    pub fn lists(&self) -> &Lobby {
        &self.lists
    }

    pub fn refresh(&mut self, seating: &Seating, matchmaking: &Matchmaking, now: u64) {
        if self.lists.online_count <= REUSE_FROM_PEOPLE || now >= self.made_at + REUSE_MS {
            self.update(make_lists(seating, matchmaking), now);
        }
    }

    fn update(&mut self, lists: Lobby, now: u64) {
        let old = &self.lists;
        self.changed.live |= !old.live.iter().map(|live| live.id).eq(lists.live.iter().map(|live| live.id));
        self.changed.waiting |= old.waiting != lists.waiting;
        self.changed.online |= old.online != lists.online;
        self.changed.counts |= old.live_count != lists.live_count || old.online_count != lists.online_count;
        self.lists = lists;
        self.made_at = now;
    }

    pub fn add_newcomer(&mut self, peer: PeerId) {
        self.newcomers.insert(peer);
    }

    /// A peer has asked for the lists itself.
    pub fn remove_newcomer(&mut self, peer: PeerId) {
        self.newcomers.remove(&peer);
    }

    /// Keeps those newcomers who are still here, and in no room.
    pub fn keep_newcomers(&mut self, people: &Presence) {
        let place = |peer| people.place(people.by_peer(peer)?);
        self.newcomers.retain(|&peer| place(peer).is_some_and(|place| place.room().is_none()));
    }

    pub fn send(&mut self, out: &mut Outbox) {
        if !self.newcomers.is_empty() {
            let newcomers = std::mem::take(&mut self.newcomers).into_iter().collect();
            out.lobby_to_gateway(LobbyToGateway::Send(Addressees::Many(newcomers), self.message(EVERYTHING)));
        }
        if self.changed != Changed::default() && out.now >= self.send_at {
            out.lobby_to_gateway(LobbyToGateway::Send(Addressees::Lobby, self.message(self.changed)));
            self.changed = Changed::default();
            self.send_at = out.now + u64::from(self.lists.online_count) * 1000 / MESSAGES_A_SECOND;
        }
    }

    fn message(&self, changed: Changed) -> ServerMessage {
        let mut changes = LobbyChanges::default();
        changes.live = changed.live.then(|| self.lists.live.clone());
        changes.waiting = changed.waiting.then(|| self.lists.waiting.clone());
        changes.online = changed.online.then(|| self.lists.online.clone());
        changes.live_count = self.lists.live_count;
        changes.online_count = self.lists.online_count;
        ServerMessage::LobbyChanged(changes)
    }
}

fn make_lists(seating: &Seating, matchmaking: &Matchmaking) -> Lobby {
    let seek = |seeker: &Seeker| {
        let player = seating.people.get(seeker.person)?.identity.player(Some(seeker.game));
        Some(Seek { player, game: seeker.game, mode: seeker.mode })
    };
    let mut online: Vec<_> = seating.people.online().take(LISTED).map(|person| person.identity.player(None)).collect();
    online.sort_by(|a, b| a.name.cmp(&b.name));
    Lobby {
        live: seating.rooms.listed().take(LISTED).map(|(_, entry)| entry.listing()).collect(),
        waiting: matchmaking.seekers().iter().filter_map(seek).take(LISTED).collect(),
        online,
        live_count: seating.rooms.listed_count() as u32,
        online_count: seating.people.online_count() as u32,
    }
}

#[cfg(test)]
mod tests {
    use tileduel_shared::Name;
    use tileduel_shared::protocol::Player;

    use super::*;
    use crate::events::Envelope;

    fn with_online(name: &str, online_count: u32) -> Lobby {
        let online = vec![Player { name: Name::fitting(name), bot: false, rating: None }];
        Lobby { online, online_count, ..Lobby::default() }
    }

    fn sent(feed: &mut Feed, now: u64) -> Vec<(Addressees, LobbyChanges)> {
        let mut out = Outbox { now, ..Outbox::default() };
        feed.send(&mut out);
        let open = |envelope| match envelope {
            Envelope::LobbyToGateway(LobbyToGateway::Send(to, ServerMessage::LobbyChanged(changes))) => (to, changes),
            other => panic!("{other:?}"),
        };
        out.envelopes.into_iter().map(open).collect()
    }

    #[test]
    fn only_a_list_that_changed_is_sent_and_a_newcomer_gets_them_all() {
        let mut feed = Feed::default();
        feed.update(with_online("ana", 1), 0);
        let [(Addressees::Lobby, changes)] = &sent(&mut feed, 0)[..] else { panic!("one message to the lobby") };
        assert!(changes.online.is_some() && changes.live.is_none() && changes.waiting.is_none());
        feed.update(with_online("ana", 1), 500);
        assert_eq!(sent(&mut feed, 500), []);
        feed.add_newcomer(PeerId(3));
        let [(to, changes)] = &sent(&mut feed, 1_000)[..] else { panic!("one message to the newcomer") };
        assert_eq!(*to, Addressees::Many(vec![PeerId(3)]));
        assert!(changes.online.is_some() && changes.live.is_some() && changes.waiting.is_some());
    }

    #[test]
    fn a_change_that_is_undone_is_still_sent_since_someone_may_have_asked_meanwhile() {
        let mut feed = Feed::default();
        feed.update(with_online("ana", 1), 0);
        sent(&mut feed, 0);
        feed.update(with_online("bo", 1), 100);
        feed.update(with_online("ana", 1), 500);
        assert_eq!(sent(&mut feed, 500)[0].1.online, Some(with_online("ana", 1).online));
    }

    #[test]
    fn ten_thousand_people_are_sent_changes_every_five_seconds() {
        let mut feed = Feed::default();
        feed.update(with_online("ana", 10_000), 0);
        sent(&mut feed, 0);
        feed.update(with_online("ana", 10_001), 1_000);
        assert_eq!([4_999, 5_000].map(|now| sent(&mut feed, now).len()), [0, 1]);
    }
}
