//! What is known of each connection, when it next needs a look, and sending it a message in its own protocol version.

use std::borrow::Cow;
use std::net::IpAddr;

use tileduel_shared::protocol::{self, ErrorCode, ServerMessage};
use tileduel_shared::{Name, Text};

use super::custody::Custody;
use super::liveness::Liveness;
use super::login::PendingLogin;
use super::versions::step_down;
use crate::events::{
    Addressees, Arrival, Effect, GatewayToLobby, IdMap, Outbox, PeerId, Recipients, Refusal, Refused, RoomId, Route,
    SeatState, Vocabulary, WayIn,
};
use crate::timers::Timers;

pub(super) enum Stage {
    /// No `hello` has been accepted yet.
    Greeting,
    LoggingIn(Box<PendingLogin>),
    Welcomed,
}

pub(super) struct Peer {
    pub address: IpAddr,
    pub way: WayIn,
    /// For the log: the one that it has asked for, until it is welcomed.
    pub name: Option<Name>,
    /// 1 until its `hello` says otherwise.
    pub version: u32,
    pub stage: Stage,
    /// A copy of where the lobby has put it.
    pub route: Route,
    /// A copy of how its seat stands. It means nothing without one.
    pub seat: SeatState,
    /// It has been sent its result, and nothing has shown yet that this arrived.
    result_in_doubt: bool,
    /// The number under which the lobby has let it in.
    pub admission: u64,
    /// In a cluster, once it is welcomed.
    pub custody: Option<Box<Custody>>,
    pub connected_at: u64,
    /// The same, but it moves on by each stall of the server.
    pub greeting_since: u64,
    pub liveness: Liveness,
    /// The earliest of the timers that are set for this peer.
    check_at: Option<u64>,
}

impl Peer {
    pub fn new(address: IpAddr, way: WayIn, now: u64) -> Peer {
        Peer {
            address,
            way,
            name: None,
            version: 1,
            stage: Stage::Greeting,
            route: Route::Lobby,
            seat: SeatState::Playing,
            result_in_doubt: false,
            admission: 0,
            custody: None,
            connected_at: now,
            greeting_since: now,
            liveness: Liveness::new(now),
            check_at: None,
        }
    }

    pub fn arrival(&self) -> Arrival {
        let known = Vocabulary::of(self.version);
        Arrival { address: self.address, way: self.way, known, connected_at: self.connected_at as i64 }
    }

    /// The room in which it has a seat.
    pub fn seated_in(&self) -> Option<RoomId> {
        match self.route {
            Route::Seat(room, _) => Some(room),
            Route::Lobby | Route::Spectator(_) => None,
        }
    }

    pub fn is_playing(&self) -> bool {
        self.seated_in().is_some() && self.seat == SeatState::Playing
    }
}

pub(super) struct Peers {
    pub by_id: IdMap<PeerId, Peer>,
    /// One for each version, from 1.
    vocabularies: Vec<Vocabulary>,
    /// One that is not a peer's `check_at` is passed over.
    timers: Timers<PeerId>,
    /// The time in which a `hello` must be accepted.
    pub handshake_ms: u64,
}

impl Peers {
    pub fn new(handshake_ms: u64) -> Peers {
        Peers {
            by_id: IdMap::default(),
            vocabularies: (1..=protocol::VERSION).map(Vocabulary::of).collect(),
            timers: Timers::new(),
            handshake_ms,
        }
    }

    /// Makes sure that a timer comes by the time that a peer next needs a look.
    pub fn set_timer(&mut self, id: PeerId) {
        let Some(peer) = self.by_id.get_mut(&id) else { return };
        let due = match &peer.stage {
            Stage::Greeting => peer.greeting_since + self.handshake_ms,
            Stage::LoggingIn(login) => login.waits_until.unwrap_or(peer.liveness.due(false)),
            Stage::Welcomed => peer.liveness.due(peer.is_playing()),
        };
        if peer.check_at.is_none_or(|at| due < at) {
            peer.check_at = Some(due);
            self.timers.set(due, id);
        }
    }

    pub fn next_deadline(&self) -> Option<u64> {
        self.timers.next_deadline()
    }

    /// Gives a peer that needs a look by now, and has no timer until it is set again.
    pub fn take_due(&mut self, now: u64) -> Option<PeerId> {
        while let Some((at, id)) = self.timers.take_due(now) {
            if let Some(peer) = self.by_id.get_mut(&id)
                && peer.check_at == Some(at)
            {
                peer.check_at = None;
                return Some(id);
            }
        }
        None
    }

    /// A result has been sent. A ping follows it, whose answer will show that it arrived.
    pub fn doubt_result(&mut self, id: PeerId, out: &mut Outbox) {
        let Some(peer) = self.by_id.get_mut(&id) else { return };
        peer.result_in_doubt = true;
        peer.liveness.note_ping(out.now);
        out.effects.push(Effect::Ping(id));
    }

    pub fn confirm_result(&mut self, id: PeerId, out: &mut Outbox) {
        if self.by_id.get_mut(&id).is_some_and(|peer| std::mem::take(&mut peer.result_in_doubt)) {
            out.gateway_to_lobby(id, GatewayToLobby::SawResult);
        }
    }

    /// Sends the lobby a request of a welcomed peer's.
    pub fn ask_lobby(&mut self, id: PeerId, request: GatewayToLobby, out: &mut Outbox) -> Result<(), Refusal> {
        if let Some(custody) = self.by_id.get_mut(&id).and_then(|peer| peer.custody.as_mut()) {
            custody.note_request(&request)?;
            if !out.members.can_reach_lobby() {
                self.tell_of_silent_lobby(id, out);
            }
        }
        out.gateway_to_lobby(id, request);
        Ok(())
    }

    pub fn tell_of_silent_lobby(&self, id: PeerId, out: &mut Outbox) {
        let text = Text::new("The lobby does not answer just now. What you ask of it waits until it does.");
        self.send_one(id, ServerMessage::Notice { text }, out);
    }

    /// The welcomed peers that are `wanted`.
    pub fn welcomed(&self, wanted: impl Fn(&Peer) -> bool) -> Vec<PeerId> {
        let found = self.by_id.iter().filter(|(_, peer)| matches!(peer.stage, Stage::Welcomed) && wanted(peer));
        found.map(|(&id, _)| id).collect()
    }

    pub fn send_from_lobby(&mut self, to: Addressees, message: ServerMessage, out: &mut Outbox) {
        if let Addressees::One(id) = to {
            self.note_sent(id, &message);
        }
        let to = match to {
            Addressees::One(id) => Recipients::Few([Some(id), None]),
            Addressees::Many(ids) => Recipients::Crowd(ids),
            Addressees::Lobby => Recipients::Crowd(self.welcomed(|peer| peer.route == Route::Lobby)),
            Addressees::LobbyExcept(spared) => {
                let mut ids = self.welcomed(|peer| peer.route == Route::Lobby);
                ids.retain(|id| !spared.contains(id));
                Recipients::Crowd(ids)
            }
            Addressees::Everyone => Recipients::Crowd(self.welcomed(|_| true)),
        };
        self.send(to, message, out);
    }

    /// Keeps what a message to this peer alone says of it.
    pub fn note_sent(&mut self, id: PeerId, message: &ServerMessage) {
        let Some(peer) = self.by_id.get_mut(&id) else { return };
        if let ServerMessage::Renamed { name } = message {
            peer.name = Some(name.clone());
        }
        if let Some(custody) = &mut peer.custody {
            custody.note_sent(message);
        }
    }

    pub fn send_one(&self, peer: PeerId, message: ServerMessage, out: &mut Outbox) {
        self.send(Recipients::Few([Some(peer), None]), message, out);
    }

    /// Every message to a client goes through here.
    pub fn send(&self, to: Recipients, message: ServerMessage, out: &mut Outbox) {
        if let (Recipients::Few([Some(id), None]), ServerMessage::Error { code, message, .. }) = (&to, &message)
            && concerns_the_host(*code)
            && let Some(peer) = self.by_id.get(id)
        {
            let refused = Refused { name: peer.name.clone(), address: Some(peer.address), cause: message.clone() };
            out.effects.push(Effect::Log(Box::new(refused)));
        }
        let is_unchanged = |known| matches!(step_down(&message, known), Some(Cow::Borrowed(_)));
        if self.vocabularies.iter().all(is_unchanged) {
            return out.effects.push(Effect::Send(to, message));
        }
        for (version, known) in (1..).zip(&self.vocabularies) {
            if let Some(to) = self.of_version(&to, version)
                && let Some(stepped) = step_down(&message, known)
            {
                out.effects.push(Effect::Send(to, stepped.into_owned()));
            }
        }
    }

    /// Those of the recipients who speak a version, if any do.
    fn of_version(&self, to: &Recipients, version: u32) -> Option<Recipients> {
        let speaks = |id: &PeerId| self.by_id.get(id).is_some_and(|peer| peer.version == version);
        match to {
            Recipients::Few(ids) => {
                let few = ids.map(|id| id.filter(speaks));
                (few != [None; 2]).then_some(Recipients::Few(few))
            }
            Recipients::Crowd(ids) => {
                let crowd: Vec<PeerId> = ids.iter().copied().filter(speaks).collect();
                (!crowd.is_empty()).then_some(Recipients::Crowd(crowd))
            }
        }
    }
}

/// The other errors come up in ordinary play, or have their own line in the log.
fn concerns_the_host(code: ErrorCode) -> bool {
    use ErrorCode::*;
    !matches!(code, OutOfPlace | NotFound | BadMove | SeqGap | Replaced | Kicked | Unavailable)
}
