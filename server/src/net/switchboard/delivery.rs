//! Carrying out the hub's effects: players are written to at once, and crowds when there is time.

use tileduel_shared::protocol::{self, Encoding, ServerMessage};

use super::Switchboard;
use crate::hub::{Effect, PeerId, Recipients};
use crate::limits::Limit;
use crate::net::wire::Wire;

/// How many spectators are written to between looks at the players' sockets.
const CROWD_A_TURN: usize = 32;

#[derive(Clone, Copy, PartialEq)]
enum Haste {
    ThisTurn,
    WhenThereIsTime,
}

impl Switchboard {
    /// Does all that the hub has asked for, and all that follows from it.
    pub(super) fn carry_out(&mut self) {
        while self.perform_effects() || !self.flush_now.is_empty() {
            for index in 0..self.flush_now.len() {
                self.flush(self.flush_now[index]);
            }
            self.flush_now.clear();
        }
    }

    /// Says whether there were any.
    pub(super) fn perform_effects(&mut self) -> bool {
        let mut effects = std::mem::take(&mut self.effects);
        self.hub.take_effects(&mut effects);
        let any = !effects.is_empty();
        effects.drain(..).for_each(|effect| self.perform(effect));
        self.effects = effects;
        any
    }

    fn perform(&mut self, effect: Effect) {
        match effect {
            Effect::Send(Recipients::Few(peers), message) => {
                self.send(peers.into_iter().flatten(), &message, Haste::ThisTurn)
            }
            Effect::Send(Recipients::Crowd(peers), message) => {
                self.send(peers.iter().copied(), &message, Haste::WhenThereIsTime)
            }
            Effect::Ping(peer) => self.queue(peer, Haste::WhenThereIsTime, Wire::push_ping),
            Effect::Close(peer) => self.close(peer),
            Effect::Think(thought) => drop(self.thinker.send(thought)),
            Effect::Store(job) => {
                if let Some(answer) = self.storage.as_ref().and_then(|storage| storage.submit(job)) {
                    self.hub.answer(answer);
                }
            }
        }
    }

    /// Encodes a message at most once in each encoding, however many get it.
    fn send(&mut self, peers: impl Iterator<Item = PeerId>, message: &ServerMessage, haste: Haste) {
        let (mut encoded, mut bytes) = ([None, None], 0);
        for peer in peers {
            self.queue(peer, haste, |wire| {
                let encoding = wire.encoding.unwrap_or(Encoding::Json);
                let payload = encoded[encoding as usize].get_or_insert_with(|| protocol::encode(message, encoding));
                bytes += payload.len();
                match (message, haste) {
                    (ServerMessage::Update(update), Haste::WhenThereIsTime) => wire.push_newest(update.side, payload),
                    _ => wire.push(payload),
                }
            });
        }
        self.hub.metrics().sent_bytes.add(bytes);
    }

    fn queue(&mut self, peer: PeerId, haste: Haste, push: impl FnOnce(&mut Wire)) {
        let Some(wire) = self.wires.get_mut(&peer) else { return };
        if wire.backlog() > self.limits.backlog_bytes.get() as usize {
            self.hub.metrics().refuse(Limit::Backlog);
            return self.drop_wire(peer);
        }
        push(wire);
        if haste == Haste::ThisTurn {
            self.flush_now.push(peer);
        } else if !std::mem::replace(&mut wire.flush_later, true) {
            self.flush_later.push_back(peer);
        }
    }

    pub(super) fn flush(&mut self, peer: PeerId) {
        if self.wires.get_mut(&peer).is_some_and(|wire| wire.flush().is_err()) {
            self.drop_wire(peer);
        }
    }

    pub(super) fn serve_crowd(&mut self) {
        for _ in 0..CROWD_A_TURN {
            let Some(peer) = self.flush_later.pop_front() else { break };
            if let Some(wire) = self.wires.get_mut(&peer) {
                wire.flush_later = false;
                self.flush_now.push(peer);
            }
        }
        self.carry_out();
    }

    pub(super) fn close(&mut self, peer: PeerId) {
        if let Some(wire) = self.wires.remove(&peer) {
            self.closing.spawn(wire.close());
        }
    }

    fn drop_wire(&mut self, peer: PeerId) {
        self.wires.remove(&peer);
        self.hub.disconnect(peer);
    }
}
