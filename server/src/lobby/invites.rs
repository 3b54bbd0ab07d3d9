//! Private matches that wait for whoever has their code.

use std::collections::HashMap;
use std::net::IpAddr;

use tileduel_shared::protocol::ErrorCode;
use tileduel_shared::{Game, InviteCode, Mode};

use super::presence::PersonId;
use crate::events::{Outbox, Refusal};
use crate::guesses::Guesses;
use crate::limits::Limits;
use crate::secret_rng::SecretRng;

#[derive(Clone, Copy)]
pub(super) struct Invite {
    pub host: PersonId,
    pub game: Game,
    pub mode: Mode,
}

pub(super) struct Invites {
    by_code: HashMap<InviteCode, Invite>,
    guesses: Guesses,
    rng: SecretRng,
}

impl Invites {
    pub fn new(limits: &Limits, rng: SecretRng) -> Invites {
        Invites { by_code: HashMap::new(), guesses: Guesses::new(limits), rng }
    }

    pub fn open(&mut self, invite: Invite) -> InviteCode {
        let mut stream = self.rng.stream();
        let mut code = InviteCode::random(&mut stream);
        while self.by_code.contains_key(&code) {
            code = InviteCode::random(&mut stream);
        }
        self.by_code.insert(code.clone(), invite);
        code
    }

    pub fn cancel(&mut self, code: &InviteCode) {
        self.by_code.remove(code);
    }

    /// Looks up the code that a guest has typed, within the limit on wrong guesses.
    pub fn find(
        &mut self,
        code: &InviteCode,
        guest: PersonId,
        network: IpAddr,
        out: &mut Outbox,
    ) -> Result<Invite, Refusal> {
        let found = self.by_code.get(code).copied();
        self.guesses.note(network, found.is_some(), out)?;
        match found {
            Some(invite) if invite.host != guest => Ok(invite),
            Some(_) => Err(Refusal::new(ErrorCode::OutOfPlace, "that is your own invite; give the code to a friend")),
            None => {
                let cause = format!("no invite has the code \"{code}\"; check it with whoever invited you");
                Err(Refusal::new(ErrorCode::NotFound, cause))
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.by_code.is_empty()
    }
}
