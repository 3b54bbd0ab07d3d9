//! A player's new name, or their erasure, as every part that holds a name must apply it.

use serde::{Deserialize, Serialize};
use tileduel_shared::Name;

use super::{Contestant, Occupant};
use crate::identity::{Account, TokenHash, erased_name};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NameChange {
    pub(crate) account: Account,
    /// `None` if the name had been freed.
    pub(crate) token: Option<TokenHash>,
    pub(crate) old: Name,
    pub(crate) new: Name,
}

impl NameChange {
    pub(crate) fn is_erasure(&self) -> bool {
        self.new == erased_name()
    }

    /// What takes the place of one of the player's tokens in others' records.
    pub(crate) fn stand_in(&self, token: TokenHash) -> TokenHash {
        if self.is_erasure() { token.scrambled(self.account) } else { token }
    }

    pub(crate) fn apply(&self, name: &mut Name) -> bool {
        let is_theirs = *name == self.old;
        if is_theirs {
            name.clone_from(&self.new);
        }
        is_theirs
    }

    /// Says whether the player is among them.
    pub(crate) fn apply_to_contestants(&self, contestants: &mut [Contestant]) -> bool {
        let Some(own) = contestants.iter_mut().find(|own| own.identity.account == Some(self.account)) else {
            return false;
        };
        own.identity.name = self.new.clone();
        own.identity.account.take_if(|_| self.is_erasure());
        if let Occupant::Remote(token) = &mut own.occupant {
            *token = self.stand_in(*token);
        }
        true
    }
}
