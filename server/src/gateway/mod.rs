//! The gateway: it logs each connection in, checks that it is alive, and passes its messages to the lobby or its room.
//!
//! It knows no rule of any game.

mod custody;
mod liveness;
mod login;
mod outages;
mod peers;
mod reception;
mod spectators;
#[cfg(test)]
mod tests;
mod unnamed;
mod versions;

use tileduel_shared::Text;
use tileduel_shared::protocol::{self, ClientMessage, ErrorCode, ServerMessage};

pub use versions::step_down;

use crate::events::{
    Addressees, CloseCode, Counted, Effect, GatewayToLobby, GatewayToRoom, LobbyToGateway, Login, Members, Outbox,
    PeerId, Recipients, Refusal, RoomId, RoomToGateway, Route, Seat, SeatState, SocketEvent, Stop,
};

use crate::limits::{EARLY_MESSAGES, Limit};
use crate::prefetch::Footprint;
use crate::secret_rng::SecretRng;
use crate::settings::Settings;

use peers::{Peer, Peers, Stage};
use reception::Reception;
use spectators::Spectators;

pub(crate) struct Gateway {
    peers: Peers,
    spectators: Spectators,
    reception: Reception,
    /// The answer to `list`, which is too large for the lobby to copy for each who asks.
    lists: Vec<ServerMessage>,
}

impl Gateway {
    pub fn new(settings: &Settings, has_storage: bool, rng: SecretRng) -> Gateway {
        let handshake_ms = u64::from(settings.limits.handshake_seconds.get()) * 1000;
        Gateway {
            peers: Peers::new(handshake_ms),
            spectators: Spectators::default(),
            reception: Reception::new(settings, has_storage, rng),
            lists: Vec::new(),
        }
    }

    pub fn reload(&mut self, settings: &Settings) {
        self.reception.reload(settings);
    }

    pub fn is_empty(&self) -> bool {
        self.peers.by_id.is_empty() && self.spectators.is_empty()
    }

    pub fn is_playing(&self, id: PeerId) -> bool {
        self.peers.by_id.get(&id).is_some_and(Peer::is_playing)
    }

    fn seated_in(&self, id: PeerId) -> Option<RoomId> {
        self.peers.by_id.get(&id)?.seated_in()
    }

    /// Notes a peer's record, and gives the room in which it has a seat.
    pub fn trace(&self, id: PeerId, footprint: &mut Footprint) -> Option<RoomId> {
        footprint.add_entry(self.peers.by_id.get_key_value(&id)?);
        self.seated_in(id)
    }

    // From the sockets.

    pub fn on_socket(&mut self, id: PeerId, event: SocketEvent, out: &mut Outbox) {
        match event {
            SocketEvent::Opened(address, way) => {
                self.peers.by_id.insert(id, Peer::new(address, way, out.now));
                self.peers.set_timer(id);
            }
            SocketEvent::Message(message) => {
                self.hear(id, out);
                // A move or a ping may have crossed the result.
                if !matches!(message, ClientMessage::Play { .. } | ClientMessage::Ping { .. }) {
                    self.peers.confirm_result(id, out);
                }
                self.receive(id, message, out);
            }
            SocketEvent::Alive => {
                self.hear(id, out);
                self.peers.confirm_result(id, out);
            }
            SocketEvent::Refused(refusal) => {
                self.hear(id, out);
                self.peers.send_one(id, refusal.into(), out);
            }
            SocketEvent::WrongVersion(theirs) => self.dismiss(id, login::wrong_version(theirs).about("hello"), out),
            SocketEvent::Broken(refusal, code) => self.close(id, refusal.into(), code, out),
            SocketEvent::SaidGoodbye => {
                self.peers.confirm_result(id, out);
                self.forget(id, out);
            }
            SocketEvent::Closed => {
                // A program may exit the moment that it has its result.
                if self.peers.by_id.get(&id).is_some_and(|peer| peer.liveness.closes_promptly(out.now)) {
                    self.peers.confirm_result(id, out);
                }
                self.forget(id, out);
            }
        }
    }

    fn receive(&mut self, id: PeerId, message: ClientMessage, out: &mut Outbox) {
        let Some(peer) = self.peers.by_id.get_mut(&id) else { return };
        let name = message.name();
        let outcome = match (&mut peer.stage, message) {
            (Stage::Welcomed, message) => self.pass_on(id, message, out),
            (Stage::Greeting, ClientMessage::Hello(hello)) if !(1..=protocol::VERSION).contains(&hello.protocol) => {
                return self.dismiss(id, login::wrong_version(hello.protocol.into()).about(name), out);
            }
            (Stage::Greeting, ClientMessage::Hello(hello)) => self.reception.hello(id, hello, &mut self.peers, out),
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
    fn pass_on(&mut self, id: PeerId, message: ClientMessage, out: &mut Outbox) -> Result<(), Refusal> {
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
            ClientMessage::Pause => out.gateway_to_room(seat()?, GatewayToRoom::Pause(id)),
            ClientMessage::Resume => out.gateway_to_room(seat()?, GatewayToRoom::Resume(id)),
            ClientMessage::Resync => match peer.route {
                Route::Seat(room, _) => out.gateway_to_room(room, GatewayToRoom::IntroducePlayer(id)),
                Route::Spectator(room) => out.gateway_to_room(room, GatewayToRoom::IntroduceSpectator(id)),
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
                self.peers.ask_lobby(id, GatewayToLobby::Request { message, finished_in }, out)?;
            }
        }
        Ok(())
    }

    fn dismiss(&mut self, id: PeerId, last_word: ServerMessage, out: &mut Outbox) {
        let is_our_fault = matches!(last_word, ServerMessage::Error { code: ErrorCode::Unavailable, .. });
        self.close(id, last_word, if is_our_fault { CloseCode::ServerError } else { CloseCode::Policy }, out);
    }

    /// Closes a connection with a last word. A seat waits for its player, as after any drop.
    fn close(&mut self, id: PeerId, last_word: ServerMessage, code: CloseCode, out: &mut Outbox) {
        let reason = match &last_word {
            ServerMessage::Error { message, .. } => message.clone(),
            _ => Text::new(""),
        };
        self.peers.send_one(id, last_word, out);
        out.effects.push(Effect::Close(id, code, reason));
        self.forget(id, out);
    }

    fn forget(&mut self, id: PeerId, out: &mut Outbox) {
        let Some(peer) = self.peers.by_id.remove(&id) else { return };
        self.reception.forget(id);
        if matches!(peer.stage, Stage::Welcomed) {
            out.count(Counted::Left(peer.way));
        }
        match peer.route {
            Route::Lobby => {}
            Route::Seat(room, _) => out.gateway_to_room(room, GatewayToRoom::Disconnect(id)),
            Route::Spectator(room) => self.remove_spectator(room, id, out),
        }
        out.gateway_to_lobby(id, GatewayToLobby::Disconnected);
    }

    /// Tells everyone that the server stops, and closes every connection. `restarting` promises that matches are saved.
    pub fn stop(&mut self, stop: Stop, saved: bool, out: &mut Outbox) {
        let (last_word, code, reason) = match stop {
            Stop::Restart if saved => (ServerMessage::Restarting, CloseCode::Restart, "the server is restarting"),
            Stop::Restart => {
                let text = Text::new("The server is stopping, and could not save its latest matches and results.");
                (ServerMessage::Notice { text }, CloseCode::GoingAway, "the server is stopping")
            }
            Stop::Close => {
                let reason = "the host has closed this server";
                (Refusal::new(ErrorCode::Kicked, reason).into(), CloseCode::GoingAway, reason)
            }
        };
        self.peers.send(Recipients::Crowd(self.peers.welcomed(|_| true)), last_word, out);
        for (id, peer) in self.peers.by_id.drain() {
            if matches!(peer.stage, Stage::Welcomed) {
                out.count(Counted::Left(peer.way));
            }
            out.effects.push(Effect::Close(id, code, Text::new(reason)));
        }
    }

    /// The database has answered a login.
    pub fn on_login(&mut self, id: PeerId, answer: Login, out: &mut Outbox) {
        self.reception.on_login(id, answer, &mut self.peers, out);
    }

    /// Takes one message that had to wait, and says whether there was one. What follows from it is done before the next.
    pub fn take_released(&mut self, out: &mut Outbox) -> bool {
        let Some((id, message)) = self.reception.released.pop_front() else { return false };
        self.receive(id, message, out);
        true
    }

    // From the other parts.

    pub fn on_lobby(&mut self, command: LobbyToGateway, out: &mut Outbox) {
        match command {
            LobbyToGateway::Admit { peer, name, has_account, in_match, route, admission } => {
                if let Some(peer) = self.peers.by_id.get_mut(&peer) {
                    peer.admission = admission;
                }
                self.reception.welcome(peer, name, has_account, in_match, &mut self.peers, out);
                self.reroute(peer, route, out);
            }
            LobbyToGateway::Unknown(id) => self.reception.claim_name(id, &mut self.peers, out),
            LobbyToGateway::NameTaken(id) => self.on_login(id, Login::Taken, out),
            LobbyToGateway::Route(id, route) => self.reroute(id, route, out),
            LobbyToGateway::ShowLists(id, newer) => {
                if let Some(lists) = newer {
                    self.lists = lists;
                }
                for message in &self.lists {
                    self.peers.send_from_lobby(Addressees::One(id), message.clone(), out);
                }
            }
            LobbyToGateway::ConfirmResult(id) => self.peers.doubt_result(id, out),
            LobbyToGateway::Dismiss(id, last_word) => self.dismiss(id, last_word, out),
            LobbyToGateway::Keep { peer, memo, settled } => {
                if let Some(custody) = self.peers.by_id.get_mut(&peer).and_then(|peer| peer.custody.as_mut()) {
                    custody.keep(memo, settled);
                }
            }
            LobbyToGateway::Send(to, message) => self.peers.send_from_lobby(to, message, out),
        }
    }

    /// A server may have fallen silent, or gone.
    pub fn on_members(&mut self, before: &Members, out: &mut Outbox) {
        outages::tell_of_silent_rooms(before, &self.peers, out);
        outages::tell_of_silent_lobby(before, &self.peers, out);
        outages::ask_again_for_replays(before, &mut self.peers, out);
    }

    /// Tells a new lobby who is here.
    pub fn report(&mut self, out: &mut Outbox) {
        for id in outages::report_peers(&self.peers, out) {
            self.close(id, ServerMessage::Restarting, CloseCode::Restart, out);
        }
        outages::repeat_requests(&mut self.peers, out);
    }

    fn reroute(&mut self, id: PeerId, route: Route, out: &mut Outbox) {
        let Some(peer) = self.peers.by_id.get_mut(&id) else { return };
        let old_route = std::mem::replace(&mut peer.route, route);
        let old_seat = std::mem::replace(&mut peer.seat, SeatState::Playing);
        let admission = peer.admission;
        // Anyone else who goes from one seat to another goes by way of the lobby.
        let follows_match =
            matches!((old_route, route), (Route::Seat(lost, _), Route::Seat(..)) if !out.members.has(lost.server()));
        match old_route {
            // A `leave` can cross the `start` of a match, so the player is told that it took them out again.
            Route::Seat(_, seat) if old_seat != SeatState::Told && !follows_match => {
                let left = match seat {
                    Seat::Duel(side) => ServerMessage::Left { side },
                    Seat::Royale(_) => ServerMessage::RoyaleLeft,
                };
                self.peers.send_one(id, left, out)
            }
            Route::Spectator(room) if route == old_route => {
                return out.gateway_to_room(room, GatewayToRoom::IntroduceSpectator(id));
            }
            Route::Spectator(room) => self.remove_spectator(room, id, out),
            Route::Seat(..) | Route::Lobby => {}
        }
        match route {
            Route::Lobby => {}
            Route::Seat(room, seat) => {
                let knows_result = follows_match && old_seat == SeatState::Told;
                out.gateway_to_room(room, GatewayToRoom::Connect { peer: id, seat, admission, knows_result });
            }
            Route::Spectator(room) => {
                out.gateway_to_room(room, GatewayToRoom::Spectators(id.server(), self.spectators.add(room, id)));
                out.gateway_to_room(room, GatewayToRoom::IntroduceSpectator(id));
            }
        }
    }

    fn remove_spectator(&mut self, room: RoomId, id: PeerId, out: &mut Outbox) {
        out.gateway_to_room(room, GatewayToRoom::Spectators(id.server(), self.spectators.remove(room, id)));
    }

    pub fn on_room(&mut self, room: RoomId, event: RoomToGateway, out: &mut Outbox) {
        let is_seated = |&id: &PeerId| self.seated_in(id) == Some(room);
        match event {
            RoomToGateway::Show { players, spectators, message } => {
                if spectators {
                    self.peers.send(Recipients::Crowd(self.spectators.watching(room)), message.clone(), out);
                }
                self.peers.send(Recipients::Few(players.map(|id| id.filter(is_seated))), message, out);
            }
            RoomToGateway::ShowMany { players: mut ids, spectators, spared, message } => {
                ids.retain(is_seated);
                if spectators {
                    ids.extend(self.spectators.watching(room));
                }
                ids.retain(|id| !spared.contains(id));
                self.peers.send(Recipients::Crowd(ids), message, out);
            }
            RoomToGateway::Introduction(id, message) => {
                if self.spectators.introduce(room, id) {
                    self.peers.send_one(id, message, out);
                }
            }
            RoomToGateway::Reply(id, message) => {
                self.peers.note_sent(id, &message);
                self.peers.send_one(id, message, out);
            }
            RoomToGateway::SeatChanged(id, state) if is_seated(&id) => self.change_seat(id, state, out),
            RoomToGateway::SeatChanged(..) => {}
            RoomToGateway::RollCall(id) => {
                if let Some(peer) = self.peers.by_id.get_mut(&id) {
                    peer.liveness.doubt(out.now);
                }
            }
        }
    }

    fn change_seat(&mut self, id: PeerId, state: SeatState, out: &mut Outbox) {
        let Some(peer) = self.peers.by_id.get_mut(&id) else { return };
        peer.seat = state;
        match state {
            SeatState::Playing => {
                // Silence from before the match does not count in it.
                peer.liveness.hear(out.now);
                self.peers.set_timer(id);
            }
            SeatState::Finished => {}
            SeatState::Told => self.peers.doubt_result(id, out),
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

    /// The server has stood still for this long, which counts against nobody.
    pub fn on_stall(&mut self, stalled_ms: u64, now: u64) {
        for peer in self.peers.by_id.values_mut() {
            peer.greeting_since += stalled_ms;
            peer.liveness.excuse(now);
            if let Stage::LoggingIn(login) = &mut peer.stage
                && let Some(until) = &mut login.waits_until
            {
                *until += stalled_ms;
            }
        }
    }

    pub fn next_deadline(&self) -> Option<u64> {
        [self.peers.next_deadline(), self.reception.next_deadline()].into_iter().flatten().min()
    }

    /// Does all that is due.
    pub fn advance(&mut self, out: &mut Outbox) {
        self.reception.advance(&self.peers, out);
        while let Some(id) = self.peers.take_due(out.now) {
            self.check(id, out);
        }
    }

    fn check(&mut self, id: PeerId, out: &mut Outbox) {
        let handshake_ms = self.peers.handshake_ms;
        let Some(peer) = self.peers.by_id.get_mut(&id) else { return };
        if matches!(peer.stage, Stage::Greeting) && out.now >= peer.greeting_since + handshake_ms {
            out.count_refusal(Limit::Handshake);
            let cause = format!("no hello was accepted within {} s", handshake_ms / 1000);
            return self.dismiss(id, Refusal::new(ErrorCode::Timeout, cause).into(), out);
        }
        if matches!(&peer.stage, Stage::LoggingIn(login) if login.waits_until.is_some_and(|until| until <= out.now)) {
            return self.reception.demote(id, &mut self.peers, out);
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
        self.peers.set_timer(id);
    }
}
