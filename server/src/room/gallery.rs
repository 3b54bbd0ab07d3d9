//! A room's spectators, who are served after the players and, in a crowd, on a slower beat.

use std::sync::Arc;

use tileduel_shared::protocol::ServerMessage;
use tileduel_shared::{Sides, Update};

use crate::hub::{Effect, Out, PeerId, Recipients};
use crate::limits::Bucket;

/// Up to this many spectators see every update. More see the newest on each beat.
const SMALL_CROWD: usize = 50;
const BEAT_MS: u64 = 250;
/// The count is sent at most this often, so that a crowd's arrival costs linear traffic.
const COUNT_EVERY_MS: u64 = 1_000;
/// The latest chat messages of the spectators, which the players get at the end.
const HELD_CHAT: usize = 50;

#[derive(Debug, Default)]
pub(crate) struct Gallery {
    peers: Arc<Vec<PeerId>>,
    newest: Sides<Option<Box<Update>>>,
    beat_at: Option<u64>,
    count_at: Option<u64>,
    counted_at: u64,
    held_chat: Vec<ServerMessage>,
    pub chat_rate: Bucket,
}

impl Gallery {
    pub fn peers(&self) -> &[PeerId] {
        &self.peers
    }

    pub fn count(&self) -> u32 {
        self.peers.len() as u32
    }

    pub fn add(&mut self, peer: PeerId) {
        Arc::make_mut(&mut self.peers).push(peer);
        self.count_at = Some(self.counted_at + COUNT_EVERY_MS);
    }

    pub fn remove(&mut self, peer: PeerId) {
        Arc::make_mut(&mut self.peers).retain(|&other| other != peer);
        self.count_at = Some(self.counted_at + COUNT_EVERY_MS);
    }

    pub(super) fn show(&mut self, update: &Update, out: &mut Out) {
        if self.peers.len() > SMALL_CROWD || self.beat_at.is_some() {
            self.newest[update.side] = Some(Box::new(update.clone()));
            self.beat_at.get_or_insert((out.now + 1).next_multiple_of(BEAT_MS));
        } else if !self.peers.is_empty() {
            self.tell(ServerMessage::Update(update.clone()), out);
        }
    }

    pub fn tell(&self, message: ServerMessage, out: &mut Out) {
        if !self.peers.is_empty() {
            out.effects.push(Effect::Send(Recipients::Crowd(self.peers.clone()), message));
        }
    }

    /// Sends the updates that wait for the beat.
    pub(super) fn catch_up(&mut self, out: &mut Out) {
        self.beat_at = None;
        for update in std::mem::take(&mut self.newest).0.into_iter().flatten() {
            self.tell(ServerMessage::Update(*update), out);
        }
    }

    pub(super) fn hold_chat(&mut self, message: ServerMessage) {
        if self.held_chat.len() == HELD_CHAT {
            self.held_chat.remove(0);
        }
        self.held_chat.push(message);
    }

    pub(super) fn release_chat(&mut self) -> Vec<ServerMessage> {
        std::mem::take(&mut self.held_chat)
    }

    pub(super) fn deadline(&self) -> Option<u64> {
        self.beat_at.into_iter().chain(self.count_at).min()
    }

    /// Does what is due, and gives the count if everyone should hear it now.
    pub(super) fn tick(&mut self, out: &mut Out) -> Option<u32> {
        if self.beat_at.is_some_and(|at| at <= out.now) {
            self.catch_up(out);
        }
        self.count_at.take_if(|at| *at <= out.now)?;
        self.counted_at = out.now;
        Some(self.count())
    }
}
