//! Who hears a room: its players at once, and its spectators after them or, in a crowd, at a slower pace.

use std::collections::VecDeque;

use tileduel_shared::protocol::ServerMessage;
use tileduel_shared::{Side, Sides, Update};

use crate::events::{Outbox, PeerId, RoomId, RoomToGateway};
use crate::rooms::room::REPLAY_REQUESTS;
use crate::rooms::spectator_count::{SpectatorCount, next_crowd_time};

/// Up to this many spectators see every update. More see only the newest, at intervals.
const SMALL_CROWD: u32 = 50;
/// The latest chat messages of the spectators, which the players get at the end.
const HELD_CHAT: usize = 50;

pub(super) struct Audience {
    room: RoomId,
    pub players: Sides<Option<PeerId>>,
    pub spectators: SpectatorCount,
    /// The updates that wait for the crowd, and when they are sent.
    newest: Sides<Option<Box<Update>>>,
    newest_at: Option<u64>,
    /// Each with the sides that must not hear it.
    held_chat: VecDeque<(ServerMessage, Sides<bool>)>,
    replay_requests: Vec<PeerId>,
}

impl Audience {
    pub fn new(room: RoomId) -> Audience {
        Audience {
            room,
            players: Sides::default(),
            spectators: SpectatorCount::default(),
            newest: Sides::default(),
            newest_at: None,
            held_chat: VecDeque::new(),
            replay_requests: Vec::new(),
        }
    }

    pub fn side_of(&self, peer: PeerId) -> Option<Side> {
        Side::BOTH.into_iter().find(|&side| self.players[side] == Some(peer))
    }

    pub fn tell_player(&self, side: Side, message: ServerMessage, out: &mut Outbox) {
        self.tell([self.players[side], None], false, message, out);
    }

    pub fn tell_players(&self, message: ServerMessage, out: &mut Outbox) {
        self.tell(self.players.0, false, message, out);
    }

    pub fn tell_spectators(&self, message: ServerMessage, out: &mut Outbox) {
        self.tell([None; 2], true, message, out);
    }

    pub fn tell_all(&self, message: ServerMessage, out: &mut Outbox) {
        self.tell(self.players.0, true, message, out);
    }

    fn tell(&self, players: [Option<PeerId>; 2], spectators: bool, message: ServerMessage, out: &mut Outbox) {
        let spectators = spectators && self.spectators.get() > 0;
        if spectators || players != [None; 2] {
            out.room_to_gateway(self.room, RoomToGateway::Show { players, spectators, message });
        }
    }

    pub fn show(&mut self, update: Update, out: &mut Outbox) {
        if self.spectators.get() <= SMALL_CROWD && self.newest_at.is_none() {
            return self.tell_all(ServerMessage::Update(update), out);
        }
        self.newest[update.side] = Some(Box::new(update.clone()));
        self.newest_at.get_or_insert(next_crowd_time(out.now));
        self.tell_players(ServerMessage::Update(update), out);
    }

    /// Sends the updates that wait for the crowd.
    pub fn catch_up(&mut self, out: &mut Outbox) {
        self.newest_at = None;
        for side in Side::BOTH {
            if let Some(update) = self.newest[side].take() {
                self.tell_spectators(ServerMessage::Update(*update), out);
            }
        }
    }

    pub fn chat(&self, message: ServerMessage, spared: Vec<PeerId>, out: &mut Outbox) {
        self.tell_except(self.players, true, spared, message, out);
    }

    /// Passes on what a spectator says, and keeps it from the players until [`Audience::release_chat`].
    pub fn hold_chat(
        &mut self,
        message: ServerMessage,
        spared: Vec<PeerId>,
        spared_sides: Sides<bool>,
        out: &mut Outbox,
    ) {
        self.tell_except(Sides::default(), true, spared, message.clone(), out);
        if self.held_chat.len() == HELD_CHAT {
            self.held_chat.pop_front();
        }
        self.held_chat.push_back((message, spared_sides));
    }

    pub fn release_chat(&mut self, out: &mut Outbox) {
        for (message, spared_sides) in std::mem::take(&mut self.held_chat) {
            let hearers = Side::BOTH.map(|side| self.players[side].filter(|_| !spared_sides[side]));
            self.tell(hearers, false, message, out);
        }
    }

    fn tell_except(
        &self,
        players: Sides<Option<PeerId>>,
        spectators: bool,
        spared: Vec<PeerId>,
        message: ServerMessage,
        out: &mut Outbox,
    ) {
        let players = players.iter().flatten().copied().collect();
        out.room_to_gateway(self.room, RoomToGateway::ShowMany { players, spectators, spared, message });
    }

    /// Says whether there was room for it.
    pub fn hold_replay_request(&mut self, peer: PeerId) -> bool {
        let has_room = self.replay_requests.len() < REPLAY_REQUESTS;
        if has_room {
            self.replay_requests.push(peer);
        }
        has_room
    }

    pub fn take_replay_requests(&mut self) -> Vec<PeerId> {
        std::mem::take(&mut self.replay_requests)
    }

    pub fn deadline(&self) -> Option<u64> {
        [self.newest_at, self.spectators.deadline()].into_iter().flatten().min()
    }

    pub fn tick(&mut self, out: &mut Outbox) {
        if self.newest_at.is_some_and(|at| at <= out.now) {
            self.catch_up(out);
        }
        if let Some(count) = self.spectators.take_due(out.now) {
            self.tell_all(count, out);
        }
    }
}
