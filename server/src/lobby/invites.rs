//! Codes, and the private duels that wait for whoever has theirs.

use std::collections::{HashMap, HashSet};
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
    /// The codes of the tournaments that are not over.
    pub reserved: HashSet<InviteCode>,
    guesses: Guesses,
    rng: SecretRng,
}

impl Invites {
    pub fn new(limits: &Limits, rng: SecretRng) -> Invites {
        Invites { by_code: HashMap::new(), reserved: HashSet::new(), guesses: Guesses::new(limits), rng }
    }

    pub fn set_limits(&mut self, limits: &Limits) {
        self.guesses.set_limit(limits);
    }

    /// One that no invite or tournament has, and that is not `taken` otherwise.
    pub fn new_code(&mut self, is_taken: impl Fn(&InviteCode) -> bool) -> InviteCode {
        let mut stream = self.rng.stream();
        let mut code = InviteCode::random(&mut stream);
        while self.by_code.contains_key(&code) || self.reserved.contains(&code) || is_taken(&code) {
            code = InviteCode::random(&mut stream);
        }
        code
    }

    pub fn open(&mut self, code: InviteCode, invite: Invite) {
        self.by_code.insert(code, invite);
    }

    pub fn cancel(&mut self, code: &InviteCode) {
        self.by_code.remove(code);
    }

    pub fn get(&self, code: &InviteCode) -> Option<Invite> {
        self.by_code.get(code).copied()
    }

    pub fn count_guess(&mut self, is_right: bool, network: IpAddr, out: &mut Outbox) -> Result<(), Refusal> {
        self.guesses.note(network, is_right, out)
    }

    /// Refuses a code that leads nowhere, and any code from an address that has guessed too often.
    pub fn check_guess(
        &mut self,
        code: &InviteCode,
        is_right: bool,
        network: IpAddr,
        out: &mut Outbox,
    ) -> Result<(), Refusal> {
        self.count_guess(is_right, network, out)?;
        if is_right {
            return Ok(());
        }
        let cause = format!("no invite has the code \"{code}\"; check it with whoever invited you");
        Err(Refusal::new(ErrorCode::NotFound, cause))
    }

    pub fn is_empty(&self) -> bool {
        self.by_code.is_empty()
    }
}
