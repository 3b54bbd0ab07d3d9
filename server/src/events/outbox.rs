//! What a part is handed with each command: the time, the servers that there are, and the one place to put what follows.

use std::collections::VecDeque;

use tileduel_shared::protocol::ServerMessage;

use super::{
    Addressees, Counted, Effect, Envelope, GatewayToLobby, GatewayToRoom, Job, LobbyToGateway, LobbyToRoom, Members,
    PeerId, RoomId, RoomToGateway, RoomToLobby,
};
use crate::limits::Limit;

#[derive(Default)]
pub struct Outbox {
    /// Milliseconds since the server started.
    pub now: u64,
    pub(crate) members: Members,
    pub envelopes: VecDeque<Envelope>,
    pub effects: Vec<Effect>,
}

impl Outbox {
    pub fn gateway_to_lobby(&mut self, peer: PeerId, event: GatewayToLobby) {
        self.envelopes.push_back(Envelope::GatewayToLobby(peer, event));
    }

    pub fn lobby_to_gateway(&mut self, command: LobbyToGateway) {
        self.envelopes.push_back(Envelope::LobbyToGateway(command));
    }

    /// A message from the lobby, by way of the gateway.
    pub fn lobby_to_peer(&mut self, peer: PeerId, message: ServerMessage) {
        self.lobby_to_gateway(LobbyToGateway::Send(Addressees::One(peer), message));
    }

    pub fn gateway_to_room(&mut self, room: RoomId, command: GatewayToRoom) {
        self.envelopes.push_back(Envelope::GatewayToRoom(room, command));
    }

    pub fn room_to_gateway(&mut self, room: RoomId, event: RoomToGateway) {
        self.envelopes.push_back(Envelope::RoomToGateway(room, event));
    }

    pub fn lobby_to_room(&mut self, room: RoomId, command: LobbyToRoom) {
        self.envelopes.push_back(Envelope::LobbyToRoom(room, command));
    }

    pub fn room_to_lobby(&mut self, room: RoomId, event: RoomToLobby) {
        self.envelopes.push_back(Envelope::RoomToLobby(room, event));
    }

    pub fn store(&mut self, job: Job) {
        self.effects.push(Effect::Store(job));
    }

    pub fn count(&mut self, counted: Counted) {
        self.effects.push(Effect::Count(counted));
    }

    pub fn count_refusal(&mut self, limit: Limit) {
        self.count(Counted::Refusal(limit));
    }
}
