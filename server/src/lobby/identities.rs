//! Who a peer is taken to be, from its token and its claim.

use super::presence::{Place, Presence};
use crate::events::Claim;
use crate::identity::{FIRST_GUEST, Identity, TokenHash, guest_name};
use crate::secret_rng::SecretRng;

pub(super) enum Identified {
    As(Identity),
    Unknown,
    NameTaken,
}

pub(super) struct Identities {
    last_guest: u32,
    has_storage: bool,
}

impl Identities {
    /// Guests of the last run may resume their matches, so numbers start somewhere else each time.
    pub fn new(has_storage: bool, rng: &mut SecretRng) -> Identities {
        Identities { last_guest: FIRST_GUEST + rng.stream().below(8000), has_storage }
    }

    pub fn identify(&mut self, token: TokenHash, claim: Claim, people: &Presence) -> Identified {
        let present = people.by_token(token).and_then(|id| people.get(id));
        let is_seated = present.is_some_and(|person| matches!(person.place, Place::Seated(..)));
        match (claim, present.map(|person| &person.identity)) {
            // A guest may have a name in the database. One who has a match to get back to cannot wait for that.
            (Claim::Returning { .. }, Some(known)) if self.has_storage && known.account.is_none() && !is_seated => {
                Identified::Unknown
            }
            // Someone who declares to be a bot only now must be recorded as one first.
            (Claim::Returning { bot } | Claim::Guest { bot }, Some(known)) if known.bot || !bot => {
                Identified::As(known.clone())
            }
            (Claim::Returning { .. }, _) => Identified::Unknown,
            (Claim::Guest { bot }, _) => {
                self.last_guest += 1;
                while people.by_name(&guest_name(self.last_guest)).is_some() {
                    self.last_guest += 1;
                }
                Identified::As(Identity::unrecorded(guest_name(self.last_guest), bot))
            }
            // Without a database, a name is held while its player is connected or has a seat.
            (Claim::Unstored(identity), _) if people.by_name(&identity.name).is_some() => Identified::NameTaken,
            (Claim::Stored(identity) | Claim::Unstored(identity), _) => Identified::As(identity),
        }
    }
}
