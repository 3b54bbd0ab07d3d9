//! Which of this gateway's peers watch each room, so that a room sends an update once however many watch.

use std::collections::BTreeSet;

use crate::events::{IdMap, PeerId, RoomId};

#[derive(Default)]
struct Crowd {
    /// They have no `start` yet, so an update would mean nothing to them.
    arriving: BTreeSet<PeerId>,
    watching: BTreeSet<PeerId>,
}

impl Crowd {
    fn count(&self) -> u32 {
        (self.arriving.len() + self.watching.len()) as u32
    }
}

#[derive(Default)]
pub(super) struct Spectators(IdMap<RoomId, Crowd>);

impl Spectators {
    /// Gives the room's new count.
    pub fn add(&mut self, room: RoomId, peer: PeerId) -> u32 {
        let crowd = self.0.entry(room).or_default();
        crowd.arriving.insert(peer);
        crowd.count()
    }

    /// Gives the room's new count.
    pub fn remove(&mut self, room: RoomId, peer: PeerId) -> u32 {
        let Some(crowd) = self.0.get_mut(&room) else { return 0 };
        crowd.arriving.remove(&peer);
        crowd.watching.remove(&peer);
        let count = crowd.count();
        if count == 0 {
            self.0.remove(&room);
        }
        count
    }

    /// The room has sent a peer its `start`. Says whether the peer still watches that room.
    pub fn introduce(&mut self, room: RoomId, peer: PeerId) -> bool {
        let Some(crowd) = self.0.get_mut(&room) else { return false };
        if crowd.arriving.remove(&peer) {
            crowd.watching.insert(peer);
        }
        crowd.watching.contains(&peer)
    }

    pub fn watching(&self, room: RoomId) -> Vec<PeerId> {
        self.0.get(&room).map(|crowd| crowd.watching.iter().copied().collect()).unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
