//! The numbers that the hub gives to peers and rooms, and the chance that it deals out.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use sha2::{Digest, Sha256};
use tileduel_shared::{Rng, Secret};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PeerId(pub u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RoomId(pub u64);

/// For keys that the server counts out itself: quick, and in the same order on every run.
pub(crate) type IdMap<K, V> = HashMap<K, V, BuildHasherDefault<IdHasher>>;

#[derive(Default)]
pub(crate) struct IdHasher(u64);

impl Hasher for IdHasher {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_u64(&mut self, number: u64) {
        self.0 = (self.0 ^ number).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }
}

/// Hashes a secret key with a counter, so that a seed that a player sees tells nothing of the next token or code.
pub(super) struct Chance {
    key: [u8; 32],
    drawn: u64,
}

impl Chance {
    pub fn new(key: [u8; 32]) -> Chance {
        Chance { key, drawn: 0 }
    }

    fn draw(&mut self) -> [u8; 32] {
        self.drawn += 1;
        Sha256::new().chain_update(self.key).chain_update(self.drawn.to_le_bytes()).finalize().into()
    }

    /// A stream for one purpose.
    pub fn rng(&mut self) -> Rng {
        let bytes = self.draw();
        Rng::new(u64::from_le_bytes(std::array::from_fn(|index| bytes[index])))
    }

    pub fn token(&mut self) -> Secret {
        Secret::from_bytes(&self.draw()[..24])
    }
}
