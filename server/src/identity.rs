//! Who a player is.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tileduel_shared::protocol::Player;
use tileduel_shared::{Game, Name, Secret};

/// What a player with no rated match counts as, in pairing and on TV.
pub(crate) const NEWCOMER_RATING: i32 = 1500;
/// Guests are numbered from here, so a smaller number is free for anyone to take.
pub(crate) const FIRST_GUEST: u32 = 1000;

/// All that the server keeps of a token. Tokens are long and random, so a fast hash is enough.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TokenHash([u8; 32]);

impl TokenHash {
    pub(crate) fn from_array(bytes: [u8; 32]) -> TokenHash {
        TokenHash(bytes)
    }

    pub(crate) fn to_array(self) -> [u8; 32] {
        self.0
    }

    pub fn of(token: &Secret) -> TokenHash {
        TokenHash(Sha256::digest(token.reveal()).into())
    }

    pub(crate) fn from_bytes(bytes: Vec<u8>) -> Option<TokenHash> {
        bytes.try_into().ok().map(TokenHash)
    }

    /// Another, which is no token's.
    pub(crate) fn scrambled(self, salt: Account) -> TokenHash {
        TokenHash(
            Sha256::new()
                .chain_update(self.0)
                .chain_update([0xff])
                .chain_update(salt.0.to_le_bytes())
                .finalize()
                .into(),
        )
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        self.0.to_vec()
    }
}

/// A player's row in the database.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Account(pub i64);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    pub name: Name,
    /// `None` for a guest, a built-in bot, or on a server that stores nothing.
    pub account: Option<Account>,
    pub bot: bool,
    pub ratings: Vec<(Game, i32)>,
}

impl Identity {
    pub(crate) fn unrecorded(name: Name, bot: bool) -> Identity {
        Identity { name, account: None, bot, ratings: Vec::new() }
    }

    /// On a server that stores nothing nobody has an account, so it goes by the name, which only a guest can have.
    pub(crate) fn is_guest(&self) -> bool {
        is_guests(&self.name)
    }

    pub(crate) fn rating(&self, game: Game) -> Option<i32> {
        self.ratings.iter().find(|(rated, _)| *rated == game).map(|&(_, rating)| rating)
    }

    pub(crate) fn set_rating(&mut self, game: Game, rating: i32) {
        self.ratings.retain(|(rated, _)| *rated != game);
        self.ratings.push((game, rating));
    }

    /// As others see this player, with the rating in `game`.
    pub(crate) fn player(&self, game: Option<Game>) -> Player {
        Player { name: self.name.clone(), bot: self.bot, rating: game.and_then(|game| self.rating(game)) }
    }
}

/// What an erased player is called in others' records.
pub(crate) fn erased_name() -> Name {
    Name::fitting("(erased)")
}

pub(crate) fn guest_name(number: u32) -> Name {
    Name::fitting("guest").numbered(number)
}

/// Whether a name is a guest's, or looks like one.
pub(crate) fn is_guests(name: &Name) -> bool {
    let number = name.rsplit_once('-').and_then(|(_, number)| number.parse().ok());
    number.is_some_and(|n| n >= FIRST_GUEST && NameSkeleton::of(&guest_name(n)).is_like(&NameSkeleton::of(name)))
}

/// A name as it looks in small letters. Whoever is starred, blocked or followed is known by it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct NameKey(pub String);

impl NameKey {
    pub fn of(name: &Name) -> NameKey {
        let [small, _] = name.looks();
        NameKey(small)
    }
}

/// A name without its case and its look-alike letters, in the two forms that names are compared by.
#[derive(Clone, Debug)]
pub(crate) struct NameSkeleton(pub [String; 2]);

impl NameSkeleton {
    pub fn of(name: &Name) -> NameSkeleton {
        NameSkeleton(name.looks())
    }

    pub fn is_like(&self, other: &NameSkeleton) -> bool {
        self.0[0] == other.0[0] || self.0[1] == other.0[1]
    }
}
