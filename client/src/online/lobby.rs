//! The client's copy of the lobby, and when to ask for it again.

use tileduel_shared::protocol::{ListedParty, ListedTournament, LiveRoyale, Lobby, LobbyChanges, OnlinePlayer};

/// From this version on the server sends the lobby's changes unasked.
const PUSHED_FROM_PROTOCOL: u32 = 2;
const POLL_MS: u64 = 1_000;
/// The list is asked for less often on a crowded server, where it changes all the time anyway.
const CROWDED_POLL_MS: u64 = 5_000;
const CROWDED: u32 = 200;

/// The lists that came with version 2.
#[derive(Debug, Default)]
pub struct NewerLists {
    pub royales: Vec<LiveRoyale>,
    pub parties: Vec<ListedParty>,
    pub people: Vec<OnlinePlayer>,
    pub tournaments: Vec<ListedTournament>,
}

#[derive(Debug)]
pub(super) struct LobbyCopy {
    pub lobby: Lobby,
    pub newer: NewerLists,
    /// Nothing is asked for while nobody looks.
    pub in_view: bool,
    ask_at: Option<u64>,
}

impl LobbyCopy {
    pub fn new() -> LobbyCopy {
        LobbyCopy { lobby: Lobby::default(), newer: NewerLists::default(), in_view: true, ask_at: None }
    }

    pub fn apply(&mut self, mut changes: LobbyChanges) {
        if let Some(royales) = changes.royales.take() {
            self.newer.royales = royales;
        }
        if let Some(parties) = changes.parties.take() {
            self.newer.parties = parties;
        }
        if let Some(people) = changes.people.take() {
            self.newer.people = people;
        }
        if let Some(tournaments) = changes.tournaments.take() {
            self.newer.tournaments = tournaments;
        }
        self.lobby.apply(changes);
    }

    /// The copy has missed changes, as it does in a match and between links.
    pub fn mark_stale(&mut self) {
        self.ask_at = Some(0);
    }

    pub fn ask_at(&self) -> Option<u64> {
        self.ask_at.filter(|_| self.in_view)
    }

    pub fn note_asked(&mut self, protocol: u32, now: u64) {
        self.ask_at = if protocol >= PUSHED_FROM_PROTOCOL {
            None
        } else if self.lobby.online_count > CROWDED {
            Some(now + CROWDED_POLL_MS)
        } else {
            Some(now + POLL_MS)
        };
    }
}
