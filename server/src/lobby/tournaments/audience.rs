//! Who is shown which tournament, and sending them its changes at a pace that does not grow with their number.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use tileduel_shared::protocol::ServerMessage;
use tileduel_shared::{Text, TournamentId};

use super::arena::Arena;
use super::view::View;
use crate::events::{IdMap, Outbox, PeerId};
use crate::limits::Bucket;
use crate::lobby::presence::{PersonId, Presence};
use crate::settings::Settings;

/// Nobody hears of others' changes more often than this.
const ROUND_MS: u64 = 1_000;
/// A round goes out to so many at a time, so a crowd of 5,000 hears every 10 s.
const AT_A_TIME: usize = 250;
const BETWEEN_GROUPS_MS: u64 = 500;

#[derive(Default)]
struct Crowd {
    /// With the page of the standings that each has asked for.
    pages: BTreeMap<PersonId, u32>,
    has_changed: bool,
    /// Those whom this round has yet to reach.
    unreached: VecDeque<PersonId>,
    send_at: u64,
    /// Their own entry has changed, so they wait for no round.
    concerned: BTreeSet<PersonId>,
    chat_rate: Bucket,
}

pub(super) struct Audience {
    shown: IdMap<PersonId, TournamentId>,
    crowds: BTreeMap<TournamentId, Crowd>,
    public_url: Option<Text>,
    /// Told only to this machine, whose own address for the server is of no use to anyone else.
    own_address: Option<Text>,
    ssh_port: Option<u16>,
    pub site_for_host: Option<String>,
}

impl Audience {
    pub fn new(settings: &Settings) -> Audience {
        let Settings { public_url, own_address, ssh_port, .. } = settings.clone();
        let site_for_host = settings.site();
        Audience { shown: IdMap::default(), crowds: BTreeMap::new(), public_url, own_address, ssh_port, site_for_host }
    }

    pub fn set_addresses(&mut self, settings: &Settings) {
        self.public_url.clone_from(&settings.public_url);
        self.site_for_host = settings.site();
    }

    pub fn address_for_host(&self) -> &str {
        self.public_url.as_deref().or(self.own_address.as_deref()).unwrap_or("SERVER")
    }

    pub fn is_empty(&self) -> bool {
        self.shown.is_empty() && self.crowds.is_empty()
    }

    pub fn is_watching(&self, tournament: TournamentId) -> bool {
        self.crowds.contains_key(&tournament)
    }

    pub fn shown_to(&self, id: PersonId) -> Option<TournamentId> {
        self.shown.get(&id).copied()
    }

    /// Someone who is shown it already stays on their page.
    pub fn add(&mut self, id: PersonId, tournament: TournamentId) {
        if self.shown_to(id) != Some(tournament) {
            self.turn_to(id, tournament, 0);
            self.note_concerned(id, tournament);
        }
    }

    pub fn turn_to(&mut self, id: PersonId, tournament: TournamentId, page: u32) {
        if self.shown_to(id) != Some(tournament) {
            self.remove(id);
        }
        self.shown.insert(id, tournament);
        self.crowds.entry(tournament).or_default().pages.insert(id, page);
    }

    pub fn remove(&mut self, id: PersonId) {
        if let Some(tournament) = self.shown.remove(&id)
            && let Some(crowd) = self.crowds.get_mut(&tournament)
        {
            crowd.pages.remove(&id);
            if crowd.pages.is_empty() {
                self.crowds.remove(&tournament);
            }
        }
    }

    pub fn forget(&mut self, tournament: TournamentId) {
        for id in self.crowds.remove(&tournament).unwrap_or_default().pages.keys() {
            self.shown.remove(id);
        }
    }

    pub fn note_change(&mut self, tournament: TournamentId) {
        if let Some(crowd) = self.crowds.get_mut(&tournament) {
            crowd.has_changed = true;
        }
    }

    pub fn note_concerned(&mut self, id: PersonId, tournament: TournamentId) {
        if let Some(crowd) = self.crowds.get_mut(&tournament) {
            crowd.concerned.insert(id);
        }
    }

    /// Who hears a tournament's chat, and the rate that they share.
    pub fn chat(&mut self, tournament: TournamentId, people: &Presence) -> Option<(Vec<PeerId>, &mut Bucket)> {
        let crowd = self.crowds.get_mut(&tournament)?;
        Some((crowd.pages.keys().filter_map(|&id| people.peer(id)).collect(), &mut crowd.chat_rate))
    }

    /// Sends what is due.
    pub fn update(&mut self, arena: &mut Arena, people: &Presence, out: &mut Outbox) {
        let Some(crowd) = self.crowds.get_mut(&arena.record.id) else { return };
        let mut due = std::mem::take(&mut crowd.concerned);
        if out.now >= crowd.send_at {
            if crowd.unreached.is_empty() && std::mem::take(&mut crowd.has_changed) {
                crowd.unreached.extend(crowd.pages.keys());
            }
            if !crowd.unreached.is_empty() {
                due.extend(crowd.unreached.drain(..AT_A_TIME.min(crowd.unreached.len())));
                crowd.send_at = out.now + if crowd.unreached.is_empty() { ROUND_MS } else { BETWEEN_GROUPS_MS };
            }
        }
        if !due.is_empty() {
            self.send(&Vec::from_iter(due), arena, people, out);
        }
    }

    /// Sends a tournament at once, to those of these people who are shown it.
    pub fn send(&mut self, ids: &[PersonId], arena: &mut Arena, people: &Presence, out: &mut Outbox) {
        let Some(crowd) = self.crowds.get_mut(&arena.record.id) else { return };
        let view = View::of(arena, people, out.now);
        for id in ids {
            crowd.concerned.remove(id);
            let Some((&page, person)) = crowd.pages.get(id).zip(people.get(*id)) else { continue };
            let Some(link) = &person.link else { continue };
            let own_address = self.own_address.as_ref().filter(|_| link.network.is_loopback());
            let address = self.public_url.as_ref().or(own_address).cloned();
            out.lobby_to_peer(
                link.peer,
                ServerMessage::Tournament(view.message(Some(person), page, address, self.ssh_port)),
            );
        }
    }
}
