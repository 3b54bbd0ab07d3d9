//! The numbers that servers, connections and rooms are known by.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use serde::{Deserialize, Serialize};

/// The id of a peer or a room has its server above these bits, so whatever is for it finds its way by the id alone.
const NUMBER_BITS: u32 = 40;

/// One lease in a cluster. A server that joins again gets a new one, higher than any before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ServerId(pub u32);

impl ServerId {
    /// A server that is in no cluster. No cluster has it.
    pub const ALONE: ServerId = ServerId(0);

    /// A number that is this server's alone, and higher than any of an earlier server's.
    pub fn id(self, number: u64) -> u64 {
        u64::from(self.0) << NUMBER_BITS | number
    }

    fn of(id: u64) -> ServerId {
        ServerId((id >> NUMBER_BITS) as u32)
    }
}

/// One connection. A player who reconnects is a new peer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PeerId(pub u64);

impl PeerId {
    pub fn server(self) -> ServerId {
        ServerId::of(self.0)
    }
}

/// A room keeps its id through its rematches, each of which has a `MatchId` of its own. On another server it has another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RoomId(pub u64);

impl RoomId {
    pub fn server(self) -> ServerId {
        ServerId::of(self.0)
    }

    /// Rooms are counted through the whole cluster.
    pub fn number(self) -> u64 {
        self.0 - self.server().id(0)
    }
}

/// For keys that the server counts out itself: quick, and in the same order on every run.
pub(crate) type IdMap<K, V> = HashMap<K, V, BuildHasherDefault<IdHasher>>;

#[derive(Default)]
pub(crate) struct IdHasher(u64);

impl Hasher for IdHasher {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.write_u64(byte.into());
        }
    }

    fn write_u64(&mut self, number: u64) {
        self.0 = (self.0 ^ number).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }
}
