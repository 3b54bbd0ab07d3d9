//! The gateway: it logs each connection in, checks that it is alive, and passes its messages to the lobby or its room.
//!
//! It knows no rule of any game.

mod liveness;
mod login;
mod peers;
mod spectators;
#[cfg(test)]
mod tests;
mod versions;

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use tileduel_shared::protocol::{self, ClientMessage, ErrorCode, Hello, ServerMessage, Welcome};
use tileduel_shared::{Name, Text};

pub use versions::{Vocabulary, step_down};

use crate::events::{
    Addressees, Claim, Counted, Effect, GatewayToLobby, GatewayToRoom, LobbyToGateway, Login, Outbox, PeerId,
    Recipients, Refusal, RoomId, RoomToGateway, Route, SeatState, SocketEvent,
};
use crate::identity::TokenHash;
use crate::limits::{EARLY_MESSAGES, Limit, network_of};
use crate::secret_rng::SecretRng;
use crate::settings::Settings;
use login::{Logins, PendingLogin};
use peers::{Peer, Peers, Stage};
use spectators::Spectators;

pub(crate) struct Gateway {
    peers: Peers,
    spectators: Spectators,
    logins: Logins,
    /// Messages that came before their sender's `hello` was answered, and whose turn it is now.
    released: VecDeque<(PeerId, ClientMessage)>,
    /// A timer is never removed. One that is not a peer's `check_at` is passed over.
    timers: BinaryHeap<Reverse<(u64, PeerId)>>,
    handshake_ms: u64,
    motd: Option<Text>,
}

impl Gateway {
    pub fn new(settings: &Settings, has_storage: bool, rng: SecretRng) -> Gateway {
        Gateway {
            peers: Peers::new(),
            spectators: Spectators::default(),
            logins: Logins::new(settings, has_storage, rng),
            released: VecDeque::new(),
            timers: BinaryHeap::new(),
            handshake_ms: u64::from(settings.limits.handshake_seconds.get()) * 1000,
            motd: settings.motd.clone(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.peers.by_id.is_empty() && self.spectators.is_empty()
    }

    pub fn is_playing(&self, id: PeerId) -> bool {
        self.peers.by_id.get(&id).is_some_and(Peer::is_playing)
    }

    // From the sockets.

    pub fn on_socket(&mut self, id: PeerId, event: SocketEvent, out: &mut Outbox) {
        match event {
            SocketEvent::Opened(address) => {
                self.peers.by_id.insert(id, Peer::new(network_of(address), out.now));
                self.set_timer(id);
            }
            SocketEvent::Message(message) => {
                self.hear(id, out);
                self.receive(id, message, out);
            }
            SocketEvent::Alive => self.hear(id, out),
            SocketEvent::Refused(refusal) => {
                self.hear(id, out);
                self.peers.send_one(id, refusal.into(), out);
            }
            SocketEvent::WrongVersion(theirs) => self.dismiss(id, login::wrong_version(theirs).about("hello"), out),
            SocketEvent::Broken(refusal) => self.dismiss(id, refusal.into(), out),
            SocketEvent::Closed => self.forget(id, out),
        }
    }

    fn receive(&mut self, id: PeerId, message: ClientMessage, out: &mut Outbox) {
        let Some(peer) = self.peers.by_id.get_mut(&id) else { return };
        let name = message.name();
        let outcome = match (&mut peer.stage, message) {
            (Stage::Welcomed, message) => self.pass_on(id, message, out),
            (Stage::Greeting, ClientMessage::Hello(hello)) => self.hello(id, hello, out),
            (Stage::Greeting, _) => Err(Refusal::new(ErrorCode::OutOfPlace, "the first message must be hello")),
            (Stage::LoggingIn(login), message) if login.early.len() < EARLY_MESSAGES => {
                login.early.push(message);
                Ok(())
            }
            (Stage::LoggingIn(_), _) => Err(Refusal::new(ErrorCode::TooFast, "wait for welcome before sending more")),
        };
        if let Err(refusal) = outcome {
            self.peers.send_one(id, refusal.about(name), out);
        }
    }

    /// Sends a welcomed peer's message to its room or, unless it is named here, to the lobby.
    fn pass_on(&self, id: PeerId, message: ClientMessage, out: &mut Outbox) -> Result<(), Refusal> {
        let Some(peer) = self.peers.by_id.get(&id) else { return Ok(()) };
        let seat =
            || peer.seated_in().ok_or_else(|| Refusal::new(ErrorCode::OutOfPlace, "you are not playing a match"));
        match message {
            ClientMessage::Play { seq, played, at } => {
                out.count(Counted::Move);
                out.gateway_to_room(seat()?, GatewayToRoom::Play { peer: id, seq, played, at });
            }
            ClientMessage::Resign => out.gateway_to_room(seat()?, GatewayToRoom::Resign(id)),
            ClientMessage::Abort => out.gateway_to_room(seat()?, GatewayToRoom::Abort(id)),
            ClientMessage::Rematch => out.gateway_to_room(seat()?, GatewayToRoom::OfferRematch(id)),
            ClientMessage::Resync => match peer.route {
                Route::Seat(room, _) | Route::Spectator(room) => {
                    out.gateway_to_room(room, GatewayToRoom::Introduce(id))
                }
                Route::Lobby => {
                    return Err(Refusal::new(ErrorCode::OutOfPlace, "you are not playing or watching a match"));
                }
            },
            ClientMessage::Ping { sent } => {
                self.peers.send_one(id, ServerMessage::Pong { sent, server_ms: out.now }, out)
            }
            ClientMessage::Hello(_) => return Err(Refusal::new(ErrorCode::OutOfPlace, "hello was already answered")),
            message => {
                let finished_in = if peer.is_playing() { None } else { peer.seated_in() };
                out.gateway_to_lobby(id, GatewayToLobby::Request { message, finished_in });
            }
        }
        Ok(())
    }

    /// Closes a connection with a last word. A seat waits for its player, as after any drop.
    fn dismiss(&mut self, id: PeerId, last_word: ServerMessage, out: &mut Outbox) {
        self.peers.send_one(id, last_word, out);
        out.effects.push(Effect::Close(id));
        self.forget(id, out);
    }

    fn forget(&mut self, id: PeerId, out: &mut Outbox) {
        let Some(peer) = self.peers.by_id.remove(&id) else { return };
        match peer.route {
            Route::Lobby => {}
            Route::Seat(room, _) => out.gateway_to_room(room, GatewayToRoom::Disconnect(id)),
            Route::Spectator(room) => self.remove_spectator(room, id, out),
        }
        out.gateway_to_lobby(id, GatewayToLobby::Disconnected);
    }

    /// Tells everyone that the server stops, and closes every connection.
    pub fn stop(&mut self, out: &mut Outbox) {
        self.peers.send(Recipients::Crowd(self.peers.welcomed(|_| true)), ServerMessage::Restarting, out);
        for (id, _) in self.peers.by_id.drain() {
            out.effects.push(Effect::Close(id));
        }
    }

    // Logging in.

    fn hello(&mut self, id: PeerId, hello: Hello, out: &mut Outbox) -> Result<(), Refusal> {
        if !(1..=protocol::VERSION).contains(&hello.protocol) {
            self.dismiss(id, login::wrong_version(hello.protocol.into()).about("hello"), out);
            return Ok(());
        }
        let Some(peer) = self.peers.by_id.get_mut(&id) else { return Ok(()) };
        peer.version = hello.protocol;
        let (login, claim) = self.logins.begin(hello, peer.network, out)?;
        peer.stage = Stage::LoggingIn(Box::new(login));
        self.continue_login(id, Ok(Some(claim)), out);
        Ok(())
    }

    fn claim_name(&mut self, id: PeerId, out: &mut Outbox) {
        if let Some(Peer { stage: Stage::LoggingIn(login), network, .. }) = self.peers.by_id.get_mut(&id) {
            let step = self.logins.claim_name(id, login, *network, out);
            self.continue_login(id, step, out);
        }
    }

    /// The database has answered a login.
    pub fn on_login(&mut self, id: PeerId, answer: Login, out: &mut Outbox) {
        if let Some(Peer { stage: Stage::LoggingIn(login), network, .. }) = self.peers.by_id.get_mut(&id) {
            let step = self.logins.finish(login, answer, *network, out);
            self.continue_login(id, step.map(Some), out);
        }
    }

    /// Takes a claim to the lobby, waits on without one, or refuses the `hello`.
    fn continue_login(&mut self, id: PeerId, step: Result<Option<Claim>, Refusal>, out: &mut Outbox) {
        let Some(Peer { stage: Stage::LoggingIn(login), network, version, .. }) = self.peers.by_id.get(&id) else {
            return;
        };
        match step {
            Ok(Some(claim)) => {
                let token = TokenHash::of(&login.token);
                let games = Vocabulary::of(*version).games().to_vec();
                out.gateway_to_lobby(id, GatewayToLobby::Enter { token, claim, network: *network, games });
            }
            Ok(None) => {}
            Err(refusal) => {
                self.end_login(id, Stage::Greeting);
                self.peers.send_one(id, refusal.about("hello"), out);
            }
        }
    }

    fn end_login(&mut self, id: PeerId, next: Stage) -> Option<Box<PendingLogin>> {
        let peer = self.peers.by_id.get_mut(&id)?;
        let Stage::LoggingIn(mut login) = std::mem::replace(&mut peer.stage, next) else { return None };
        self.released.extend(login.early.drain(..).map(|message| (id, message)));
        self.set_timer(id);
        Some(login)
    }

    fn welcome(&mut self, id: PeerId, name: Name, in_match: bool, out: &mut Outbox) {
        let Some(protocol) = self.peers.by_id.get(&id).map(|peer| peer.version) else { return };
        let Some(login) = self.end_login(id, Stage::Welcomed) else { return };
        tracing::debug!(%name, "welcomed");
        let welcome = Welcome { protocol, name, token: login.token, motd: self.motd.clone(), in_match };
        self.peers.send_one(id, ServerMessage::Welcome(welcome), out);
        if login.demoted {
            let text = Text::new("The server cannot reach its database, so you play as a guest for now.");
            self.peers.send_one(id, ServerMessage::Notice { text }, out);
        }
    }

    /// Takes one message that had to wait, and says whether there was one. What follows from it is done before the next.
    pub fn take_released(&mut self, out: &mut Outbox) -> bool {
        let Some((id, message)) = self.released.pop_front() else { return false };
        self.receive(id, message, out);
        true
    }

    // From the other parts.

    pub fn on_lobby(&mut self, command: LobbyToGateway, out: &mut Outbox) {
        match command {
            LobbyToGateway::Admit { peer, name, in_match, route } => {
                self.welcome(peer, name, in_match, out);
                self.reroute(peer, route, out);
            }
            LobbyToGateway::Unknown(id) => self.claim_name(id, out),
            LobbyToGateway::NameTaken(id) => self.on_login(id, Login::Taken, out),
            LobbyToGateway::Route(id, route) => self.reroute(id, route, out),
            LobbyToGateway::Dismiss(id, last_word) => self.dismiss(id, last_word, out),
            LobbyToGateway::Send(to, message) => {
                let to = match to {
                    Addressees::One(id) => Recipients::Few([Some(id), None]),
                    Addressees::Many(ids) => Recipients::Crowd(ids),
                    Addressees::Lobby => Recipients::Crowd(self.peers.welcomed(|peer| peer.route == Route::Lobby)),
                    Addressees::Everyone => Recipients::Crowd(self.peers.welcomed(|_| true)),
                };
                self.peers.send(to, message, out);
            }
        }
    }

    fn reroute(&mut self, id: PeerId, route: Route, out: &mut Outbox) {
        let Some(peer) = self.peers.by_id.get_mut(&id) else { return };
        let old_route = std::mem::replace(&mut peer.route, route);
        let old_seat = std::mem::replace(&mut peer.seat, SeatState::Playing);
        match old_route {
            // A `leave` can cross the `start` of a match, so the player is told that it took them out again.
            Route::Seat(_, side) if old_seat != SeatState::Told => {
                self.peers.send_one(id, ServerMessage::Left { side }, out)
            }
            Route::Spectator(room) if route == old_route => {
                return out.gateway_to_room(room, GatewayToRoom::Introduce(id));
            }
            Route::Spectator(room) => self.remove_spectator(room, id, out),
            Route::Seat(..) | Route::Lobby => {}
        }
        match route {
            Route::Lobby => {}
            Route::Seat(room, side) => out.gateway_to_room(room, GatewayToRoom::Connect(id, side)),
            Route::Spectator(room) => {
                out.gateway_to_room(room, GatewayToRoom::Spectators(self.spectators.add(room, id)));
                out.gateway_to_room(room, GatewayToRoom::Introduce(id));
            }
        }
    }

    fn remove_spectator(&mut self, room: RoomId, id: PeerId, out: &mut Outbox) {
        out.gateway_to_room(room, GatewayToRoom::Spectators(self.spectators.remove(room, id)));
    }

    pub fn on_room(&mut self, room: RoomId, event: RoomToGateway, out: &mut Outbox) {
        let is_seated = |id: &PeerId| self.peers.by_id.get(id).is_some_and(|peer| peer.seated_in() == Some(room));
        match event {
            RoomToGateway::Show { players, spectators, message } => {
                if spectators {
                    self.peers.send(Recipients::Crowd(self.spectators.watching(room)), message.clone(), out);
                }
                self.peers.send(Recipients::Few(players.map(|id| id.filter(is_seated))), message, out);
            }
            RoomToGateway::Introduction(id, message) => {
                if self.spectators.introduce(room, id) {
                    self.peers.send_one(id, message, out);
                }
            }
            RoomToGateway::Reply(id, message) => self.peers.send_one(id, message, out),
            RoomToGateway::SeatChanged(id, state) if is_seated(&id) => self.change_seat(id, state, out.now),
            RoomToGateway::SeatChanged(..) => {}
        }
    }

    fn change_seat(&mut self, id: PeerId, state: SeatState, now: u64) {
        let Some(peer) = self.peers.by_id.get_mut(&id) else { return };
        peer.seat = state;
        if state == SeatState::Playing {
            // Silence from before the match does not count in it.
            peer.liveness.hear(now);
            self.set_timer(id);
        }
    }

    // Timers.

    fn hear(&mut self, id: PeerId, out: &mut Outbox) {
        let Some(peer) = self.peers.by_id.get_mut(&id) else { return };
        let was_away = peer.liveness.hear(out.now);
        if was_away && let Some(room) = peer.seated_in() {
            out.gateway_to_room(room, GatewayToRoom::Back(id));
        }
    }

    pub fn next_deadline(&self) -> Option<u64> {
        self.timers.peek().map(|&Reverse((at, _))| at)
    }

    /// Does all that is due.
    pub fn advance(&mut self, out: &mut Outbox) {
        while let Some(&Reverse((at, id))) = self.timers.peek()
            && at <= out.now
        {
            self.timers.pop();
            if let Some(peer) = self.peers.by_id.get_mut(&id)
                && peer.check_at == Some(at)
            {
                peer.check_at = None;
                self.check(id, out);
            }
        }
    }

    fn check(&mut self, id: PeerId, out: &mut Outbox) {
        let Some(peer) = self.peers.by_id.get_mut(&id) else { return };
        if matches!(peer.stage, Stage::Greeting) && out.now >= peer.connected_at + self.handshake_ms {
            out.count_refusal(Limit::Handshake);
            let cause = format!("no hello was accepted within {} s", self.handshake_ms / 1000);
            return self.dismiss(id, Refusal::new(ErrorCode::Timeout, cause).into(), out);
        }
        let checked = peer.liveness.check(peer.is_playing(), out.now);
        if checked.dead {
            let cause = format!("no ping was answered for {} s", liveness::DROP_AFTER_MS / 1000);
            return self.dismiss(id, Refusal::new(ErrorCode::Timeout, cause).into(), out);
        }
        if checked.ping {
            out.effects.push(Effect::Ping(id));
        }
        if checked.away
            && let Some(room) = peer.seated_in()
        {
            out.gateway_to_room(room, GatewayToRoom::Away(id));
        }
        self.set_timer(id);
    }

    /// Makes sure that a timer comes by the time that a peer next needs a look.
    fn set_timer(&mut self, id: PeerId) {
        let Some(peer) = self.peers.by_id.get_mut(&id) else { return };
        let due = match peer.stage {
            Stage::Greeting => peer.connected_at + self.handshake_ms,
            _ => peer.liveness.due(peer.is_playing()),
        };
        if peer.check_at.is_none_or(|at| due < at) {
            peer.check_at = Some(due);
            self.timers.push(Reverse((due, id)));
        }
    }
}
