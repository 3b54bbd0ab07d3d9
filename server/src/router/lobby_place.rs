//! Whether the lobby is on this server, is about to be, or is on another, and handing it what is meant for it.

use crate::events::{Envelope, Members, Outbox, Question, Remembered, Reply};
use crate::lobby::{Lobby, Succession};
use crate::secret_rng::SecretRng;
use crate::settings::Settings;

pub(super) enum LobbyPlace {
    Here(Box<Lobby>),
    Coming(Box<Succession>),
    Elsewhere,
}

impl LobbyPlace {
    /// Another server has become the oldest.
    pub fn after_change(members: &Members) -> LobbyPlace {
        if members.lobby() == Some(members.own) { LobbyPlace::Coming(Box::default()) } else { LobbyPlace::Elsewhere }
    }

    pub fn get(&mut self) -> Option<&mut Lobby> {
        match self {
            LobbyPlace::Here(lobby) => Some(lobby),
            LobbyPlace::Coming(_) | LobbyPlace::Elsewhere => None,
        }
    }

    pub fn is_empty(&self) -> bool {
        match self {
            LobbyPlace::Here(lobby) => lobby.is_empty(),
            LobbyPlace::Coming(_) => false,
            LobbyPlace::Elsewhere => true,
        }
    }

    pub fn is_overflowing(&self) -> bool {
        matches!(self, LobbyPlace::Coming(succession) if succession.is_overflowing())
    }

    pub fn hear(&mut self, envelope: Envelope, out: &mut Outbox) {
        let lobby = match self {
            LobbyPlace::Here(lobby) => lobby,
            LobbyPlace::Coming(succession) => return succession.hear(envelope, out),
            LobbyPlace::Elsewhere => return,
        };
        match envelope {
            Envelope::GatewayToLobby(peer, event) => lobby.on_gateway(peer, event, out),
            Envelope::RoomToLobby(room, event) => lobby.on_room(room, event, out),
            Envelope::Standings(standings) => lobby.on_standings(&standings),
            Envelope::Question(ticket, question) => {
                let reply = match *question {
                    Question::Errand(server, errand) => {
                        return out.envelopes.push_back(Envelope::Errand(server, ticket, errand));
                    }
                    Question::Servers => Reply::Servers(out.members.all.clone()),
                    Question::Glance(glance) => Reply::Snapshot(lobby.snapshot(glance, out.now)),
                    Question::Host(request) => {
                        Reply::Report(lobby.on_host(request, out).map_err(|refusal| refusal.cause().to_string()))
                    }
                };
                out.envelopes.push_back(Envelope::Reply(ticket, Box::new(reply)));
            }
            // A server that joins a lobby which is already there has nothing to report.
            _ => {}
        }
        lobby.send_memos(out);
    }

    pub fn send_memos(&mut self, out: &mut Outbox) {
        if let Some(lobby) = self.get() {
            lobby.send_memos(out);
        }
    }

    pub fn on_server_gone(&mut self, out: &mut Outbox) {
        match self {
            LobbyPlace::Here(lobby) => lobby.on_server_gone(out),
            LobbyPlace::Coming(succession) => succession.advance(out),
            LobbyPlace::Elsewhere => {}
        }
        self.send_memos(out);
    }

    pub fn on_recalled(
        &mut self,
        remembered: Option<Remembered>,
        settings: &Settings,
        rng: &mut SecretRng,
        out: &mut Outbox,
    ) {
        let succession = match self {
            LobbyPlace::Here(lobby) => return lobby.on_recalled(remembered.as_ref(), out),
            LobbyPlace::Coming(succession) => succession,
            LobbyPlace::Elsewhere => return,
        };
        let Some((remembered, reports, waiting)) = succession.on_recalled(remembered, out) else { return };
        tracing::info!(people = reports.peers.len(), rooms = reports.rooms.len(), "this server has the lobby");
        let started_at = remembered.unix_time.saturating_sub(out.now / 1000);
        let mut lobby = Lobby::new(settings, true, started_at, rng.fork());
        lobby.rebuild(remembered, reports, out);
        *self = LobbyPlace::Here(Box::new(lobby));
        for envelope in waiting {
            self.hear(envelope, out);
        }
    }

    /// One that is still to come is looked at whenever anything else is due.
    pub fn next_deadline(&self) -> Option<u64> {
        match self {
            LobbyPlace::Here(lobby) => Some(lobby.next_deadline()),
            LobbyPlace::Coming(_) | LobbyPlace::Elsewhere => None,
        }
    }

    pub fn advance(&mut self, out: &mut Outbox) {
        match self {
            LobbyPlace::Here(lobby) => lobby.advance(out),
            LobbyPlace::Coming(succession) => succession.advance(out),
            LobbyPlace::Elsewhere => {}
        }
        self.send_memos(out);
    }
}
