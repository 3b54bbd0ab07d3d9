//! The source of tokens, invite codes, match ids and seeds.

use sha2::{Digest, Sha256};
use tileduel_shared::{Rng, Secret};

/// Hashes a secret key with a counter, so that a seed that a player sees tells nothing of the next token or code.
pub(crate) struct SecretRng {
    key: [u8; 32],
    drawn: u64,
}

impl SecretRng {
    pub fn new(key: [u8; 32]) -> SecretRng {
        SecretRng { key, drawn: 0 }
    }

    fn draw(&mut self) -> [u8; 32] {
        self.drawn += 1;
        Sha256::new().chain_update(self.key).chain_update(self.drawn.to_le_bytes()).finalize().into()
    }

    /// Another source, for another owner.
    pub fn fork(&mut self) -> SecretRng {
        SecretRng::new(self.draw())
    }

    /// A stream for one purpose.
    pub fn stream(&mut self) -> Rng {
        let bytes = self.draw();
        Rng::new(u64::from_le_bytes(std::array::from_fn(|index| bytes[index])))
    }

    pub fn token(&mut self) -> Secret {
        Secret::from_bytes(&self.draw()[..24])
    }
}
