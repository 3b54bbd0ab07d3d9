//! Players whom an outage of the database has made guests. It is asked again until each has their own name.

use std::net::IpAddr;

use super::login::{Logins, PendingLogin};
use crate::events::{Claim, IdMap, Login, Outbox, PeerId, Refusal};
use crate::identity::Identity;

const ASK_EVERY_MS: u64 = 1_000;

#[derive(Default)]
pub(super) struct Unnamed {
    logins: IdMap<PeerId, (Box<PendingLogin>, IpAddr)>,
    ask_at: u64,
}

impl Unnamed {
    pub fn add(&mut self, peer: PeerId, login: Box<PendingLogin>, network: IpAddr) {
        self.logins.insert(peer, (login, network));
    }

    pub fn remove(&mut self, peer: PeerId) {
        self.logins.remove(&peer);
    }

    pub fn next_deadline(&self) -> Option<u64> {
        (!self.logins.is_empty()).then_some(self.ask_at)
    }

    /// Asks for all who await no answer, if that is due. Gives those whose name cannot be had.
    pub fn ask(&mut self, logins: &mut Logins, out: &mut Outbox) -> Vec<(PeerId, Refusal)> {
        let mut refused = Vec::new();
        if out.now < self.ask_at {
            return refused;
        }
        self.ask_at = out.now + ASK_EVERY_MS;
        for (&peer, (login, network)) in &mut self.logins {
            if !login.asked
                && let Err(refusal) = logins.claim_name(peer, login, *network, out)
            {
                refused.push((peer, refusal));
            }
        }
        for (peer, _) in &refused {
            self.remove(*peer);
        }
        refused
    }

    /// Takes the database's answer. Gives nothing while the peer must go on waiting.
    pub fn finish(
        &mut self,
        peer: PeerId,
        answer: Login,
        logins: &mut Logins,
        out: &mut Outbox,
    ) -> Option<Result<Identity, Refusal>> {
        let (login, network) = self.logins.get_mut(&peer)?;
        let outcome = match logins.finish(login, answer, *network, out) {
            Ok(Claim::Stored(identity)) => Ok(identity),
            Ok(_) => return None,
            Err(refusal) => Err(refusal),
        };
        self.remove(peer);
        Some(outcome)
    }
}
