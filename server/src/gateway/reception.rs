//! Taking each peer through the steps of its login, from `hello` to `welcome`, as the lobby and the database answer.

use std::collections::VecDeque;

use tileduel_shared::protocol::{ClientMessage, ErrorCode, Hello, ServerMessage, Welcome};
use tileduel_shared::{Name, Text};

use super::login::{Logins, PendingLogin};
use super::peers::{Peer, Peers, Stage};
use super::unnamed::Unnamed;
use crate::events::{Claim, Counted, GatewayToLobby, Login, Outbox, PeerId, Refusal};
use crate::network::network_of;
use crate::secret_rng::SecretRng;
use crate::settings::Settings;

pub(super) struct Reception {
    logins: Logins,
    unnamed: Unnamed,
    /// Messages that came before their sender's `hello` was answered, and whose turn it is now.
    pub released: VecDeque<(PeerId, ClientMessage)>,
    motd: Option<Text>,
}

impl Reception {
    pub fn new(settings: &Settings, has_storage: bool, rng: SecretRng) -> Reception {
        Reception {
            logins: Logins::new(settings, has_storage, rng),
            unnamed: Unnamed::default(),
            released: VecDeque::new(),
            motd: settings.motd.clone(),
        }
    }

    pub fn reload(&mut self, settings: &Settings) {
        self.logins.reload(settings);
        self.motd.clone_from(&settings.motd);
    }

    pub fn hello(&mut self, id: PeerId, hello: Hello, peers: &mut Peers, out: &mut Outbox) -> Result<(), Refusal> {
        let Some(peer) = peers.by_id.get_mut(&id) else { return Ok(()) };
        peer.version = hello.protocol;
        peer.name = hello.name.parse().ok().filter(|_| !hello.guest);
        let (login, claim) = self.logins.begin(hello, network_of(peer.address), out)?;
        peer.stage = Stage::LoggingIn(Box::new(login));
        self.go_on(id, Ok(Some(claim)), peers, out);
        Ok(())
    }

    /// The lobby does not know the token.
    pub fn claim_name(&mut self, id: PeerId, peers: &mut Peers, out: &mut Outbox) {
        if let Some(Peer { stage: Stage::LoggingIn(login), address, .. }) = peers.by_id.get_mut(&id) {
            login.claimed = None;
            let step = self.logins.claim_name(id, login, network_of(*address), out);
            self.go_on(id, step, peers, out);
        }
    }

    /// The database is taking too long.
    pub fn demote(&mut self, id: PeerId, peers: &mut Peers, out: &mut Outbox) {
        if let Some(Peer { stage: Stage::LoggingIn(login), .. }) = peers.by_id.get_mut(&id) {
            let claim = login.demote();
            self.go_on(id, Ok(Some(claim)), peers, out);
            peers.set_timer(id);
        }
    }

    /// The database has answered.
    pub fn on_login(&mut self, id: PeerId, answer: Login, peers: &mut Peers, out: &mut Outbox) {
        if let Some(Peer { stage: Stage::LoggingIn(login), address, .. }) = peers.by_id.get_mut(&id) {
            let is_late = login.demoted;
            let step = self.logins.finish(login, answer, network_of(*address), out);
            if !is_late {
                self.go_on(id, step.map(Some), peers, out);
            }
            return;
        }
        let Some(outcome) = self.unnamed.finish(id, answer, &mut self.logins, out) else { return };
        if let Err(refusal) = outcome.and_then(|identity| peers.ask_lobby(id, GatewayToLobby::Rename(identity), out)) {
            peers.send_one(id, stay_a_guest(&refusal), out);
        }
    }

    /// Takes a claim to the lobby, waits on without one, or refuses the `hello`.
    fn go_on(&mut self, id: PeerId, step: Result<Option<Claim>, Refusal>, peers: &mut Peers, out: &mut Outbox) {
        let Some(peer) = peers.by_id.get_mut(&id) else { return };
        let arrival = peer.arrival();
        let Stage::LoggingIn(login) = &mut peer.stage else { return };
        // The others may have put this server out, and have the player's name and match.
        let isolated = || Refusal::new(ErrorCode::Unavailable, "this server is cut off from its cluster; try again");
        match if out.members.is_isolated() { Err(isolated()) } else { step } {
            Ok(Some(claim)) => {
                login.claimed = Some(claim.clone());
                out.gateway_to_lobby(id, login.entry(claim, arrival));
            }
            Ok(None) => peers.set_timer(id),
            Err(refusal) => {
                self.end_login(id, Stage::Greeting, peers);
                peers.send_one(id, refusal.about("hello"), out);
            }
        }
    }

    fn end_login(&mut self, id: PeerId, next: Stage, peers: &mut Peers) -> Option<Box<PendingLogin>> {
        let peer = peers.by_id.get_mut(&id)?;
        let Stage::LoggingIn(mut login) = std::mem::replace(&mut peer.stage, next) else { return None };
        self.released.extend(login.early.drain(..).map(|message| (id, message)));
        peers.set_timer(id);
        Some(login)
    }

    pub fn welcome(
        &mut self,
        id: PeerId,
        name: Name,
        has_account: bool,
        in_match: bool,
        peers: &mut Peers,
        out: &mut Outbox,
    ) {
        let Some(peer) = peers.by_id.get_mut(&id) else { return };
        peer.name = Some(name.clone());
        peer.custody = out.members.is_cluster().then(Box::default);
        let (protocol, network, way) = (peer.version, network_of(peer.address), peer.way);
        let Some(login) = self.end_login(id, Stage::Welcomed, peers) else { return };

        out.count(Counted::Arrived(way));
        let welcome = Welcome { protocol, name, token: login.token.clone(), motd: self.motd.clone(), in_match };
        peers.send_one(id, ServerMessage::Welcome(welcome), out);
        if login.demoted {
            let text = Text::new("The server cannot reach its database, so you play as a guest for now.");
            peers.send_one(id, ServerMessage::Notice { text }, out);
        }
        if login.wants_account && !has_account {
            self.unnamed.add(id, login, network);
        }
    }

    pub fn forget(&mut self, id: PeerId) {
        self.unnamed.remove(id);
    }

    pub fn next_deadline(&self) -> Option<u64> {
        self.unnamed.next_deadline()
    }

    pub fn advance(&mut self, peers: &Peers, out: &mut Outbox) {
        for (id, refusal) in self.unnamed.ask(&mut self.logins, out) {
            peers.send_one(id, stay_a_guest(&refusal), out);
        }
    }
}

fn stay_a_guest(refusal: &Refusal) -> ServerMessage {
    ServerMessage::Notice { text: Text::new(format!("You stay a guest until you connect again: {}.", refusal.cause())) }
}
