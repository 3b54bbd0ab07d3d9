//! The lists that people in the lobby see, and sending them each change so that nobody has to ask.

use std::collections::BTreeSet;

use tileduel_shared::protocol::{
    ListedParty, ListedTournament, LiveRoyale, Lobby, LobbyChanges, OnlinePlayer, Seek, ServerMessage,
};

use super::matchmaking::Seeker;
use super::parties::Parties;
use super::placement::Placement;
use super::roster;
use super::tournaments::Tournaments;
use crate::events::{Addressees, LobbyToGateway, Outbox, PeerId, ServerId};

/// Each list is cut to this, so that its size does not grow with the people.
const LISTED: usize = 50;
/// With more people online than this, one set of lists serves everyone for a second.
const REUSE_FROM_PEOPLE: u32 = 200;
const REUSE_MS: u64 = 1_000;
/// Changes go out less often the more people get them, so that they cost at most this many messages a second.
const MESSAGES_A_SECOND: u64 = 2_000;

#[derive(Default)]
struct Lists {
    /// What version 1 knows.
    first: Lobby,
    royales: Vec<LiveRoyale>,
    parties: Vec<ListedParty>,
    people: Vec<OnlinePlayer>,
    tournaments: Vec<ListedTournament>,
}

/// Which parts of the lists differ from what the lobby was last sent.
#[derive(Clone, Copy, Default, PartialEq)]
struct Changed {
    live: bool,
    waiting: bool,
    online: bool,
    counts: bool,
    royales: bool,
    parties: bool,
    people: bool,
    tournaments: bool,
}

const EVERYTHING: Changed = Changed {
    live: true,
    waiting: true,
    online: true,
    counts: true,
    royales: true,
    parties: true,
    people: true,
    tournaments: true,
};

#[derive(Default)]
pub(super) struct Feed {
    lists: Lists,
    made_at: u64,
    /// The servers whose gateways have these lists.
    known_to: BTreeSet<ServerId>,
    changed: Changed,
    send_at: u64,
}

impl Feed {
    pub fn lists(&self) -> &Lobby {
        &self.lists.first
    }

    /// Answers a `list`: with `matches`, and then the lists that it has no place for.
    pub fn show(&mut self, peer: PeerId, out: &mut Outbox) {
        let rest = Changed { royales: true, parties: true, people: true, tournaments: true, ..Changed::default() };
        let is_news = self.known_to.insert(peer.server());
        let lists = is_news.then(|| vec![ServerMessage::Matches(self.lists().clone()), self.message(rest)]);
        out.lobby_to_gateway(LobbyToGateway::ShowLists(peer, lists));
    }

    pub fn refresh(&mut self, placement: &Placement, parties: &Parties, tournaments: &Tournaments, now: u64) {
        if self.lists().online_count <= REUSE_FROM_PEOPLE || now >= self.made_at + REUSE_MS {
            self.update(make_lists(placement, parties, tournaments, now), now);
        }
    }

    fn update(&mut self, lists: Lists, now: u64) {
        let (old, new) = (&self.lists.first, &lists.first);
        self.changed.live |= !old.live.iter().map(|live| live.id).eq(new.live.iter().map(|live| live.id));
        self.changed.waiting |= old.waiting != new.waiting;
        self.changed.online |= old.online != new.online;
        self.changed.counts |= old.live_count != new.live_count || old.online_count != new.online_count;
        self.changed.royales |= self.lists.royales != lists.royales;
        self.changed.parties |= self.lists.parties != lists.parties;
        self.changed.people |= self.lists.people != lists.people;
        self.changed.tournaments |= self.lists.tournaments != lists.tournaments;
        self.lists = lists;
        self.made_at = now;
        self.known_to.clear();
    }

    /// Nobody's lists are known to be these.
    pub fn send_everything(&mut self) {
        self.changed = EVERYTHING;
    }

    /// `newcomers` have no lists yet.
    pub fn send(&mut self, newcomers: Vec<PeerId>, out: &mut Outbox) {
        if !newcomers.is_empty() {
            out.lobby_to_gateway(LobbyToGateway::Send(Addressees::Many(newcomers), self.message(EVERYTHING)));
        }
        if self.changed != Changed::default() && out.now >= self.send_at {
            out.lobby_to_gateway(LobbyToGateway::Send(Addressees::Lobby, self.message(self.changed)));
            self.changed = Changed::default();
            self.send_at = out.now + u64::from(self.lists().online_count) * 1000 / MESSAGES_A_SECOND;
        }
    }

    fn message(&self, changed: Changed) -> ServerMessage {
        let Lists { first, royales, parties, people, tournaments } = &self.lists;
        let mut changes = LobbyChanges::default();
        changes.live = changed.live.then(|| first.live.clone());
        changes.waiting = changed.waiting.then(|| first.waiting.clone());
        changes.online = changed.online.then(|| first.online.clone());
        changes.live_count = first.live_count;
        changes.online_count = first.online_count;
        changes.royales = changed.royales.then(|| royales.clone());
        changes.parties = changed.parties.then(|| parties.clone());
        changes.people = changed.people.then(|| people.clone());
        changes.tournaments = changed.tournaments.then(|| tournaments.clone());
        ServerMessage::LobbyChanged(changes)
    }
}

fn make_lists(placement: &Placement, parties: &Parties, tournaments: &Tournaments, now: u64) -> Lists {
    let Placement { seating, matchmaking, .. } = placement;
    let seek = |seeker: &Seeker| {
        let player = seating.people.get(seeker.person)?.identity.player(Some(seeker.game));
        Some(Seek { player, game: seeker.game, mode: seeker.mode })
    };
    let mut online: Vec<_> = seating.people.online().take(LISTED).collect();
    online.sort_by_key(|person| &person.identity.name);
    let best = || seating.rooms.listed().take(LISTED).map(|(_, entry)| entry);
    Lists {
        first: Lobby {
            live: best().filter_map(|entry| entry.duel_listing()).collect(),
            waiting: matchmaking.seekers().iter().filter_map(seek).take(LISTED).collect(),
            online: online.iter().map(|person| person.identity.player(None)).collect(),
            live_count: seating.rooms.listed_count() as u32,
            online_count: seating.people.online_count() as u32,
        },
        royales: best().filter_map(|entry| entry.royale_listing()).collect(),
        parties: parties.listed().take(LISTED).collect(),
        people: online.iter().map(|person| roster::describe(person, seating, parties)).collect(),
        tournaments: tournaments.listed(seating.dealer.unix_time(now)).into_iter().take(LISTED).collect(),
    }
}

#[cfg(test)]
mod tests {
    use tileduel_shared::Name;
    use tileduel_shared::protocol::Player;

    use super::*;
    use crate::events::Envelope;

    fn with_online(name: &str, online_count: u32) -> Lists {
        let online = vec![Player { name: Name::fitting(name), bot: false, rating: None }];
        Lists { first: Lobby { online, online_count, ..Lobby::default() }, ..Lists::default() }
    }

    fn sent(feed: &mut Feed, now: u64) -> Vec<(Addressees, LobbyChanges)> {
        sent_with(feed, Vec::new(), now)
    }

    fn sent_with(feed: &mut Feed, newcomers: Vec<PeerId>, now: u64) -> Vec<(Addressees, LobbyChanges)> {
        let mut out = Outbox { now, ..Outbox::default() };
        feed.send(newcomers, &mut out);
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
        let [(to, changes)] = &sent_with(&mut feed, vec![PeerId(3)], 1_000)[..] else {
            panic!("one message to the newcomer")
        };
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
        assert_eq!(sent(&mut feed, 500)[0].1.online, Some(with_online("ana", 1).first.online));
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
