//! Looks up, makes and forgets tokens for a session, which touches no file itself.

use tileduel_shared::{Name, Secret};

use super::Store;
use super::files::Lock;
use crate::Address;
use crate::online::{Session, SessionEvent, TokenAnswer};

/// Serves one session. Until it is dropped, no other client on this machine can take that session's name.
#[derive(Debug, Default)]
pub struct Keyring {
    lock: Option<Lock>,
}

impl Keyring {
    /// Does what the event asks for, if it is about a token.
    pub fn serve(&mut self, event: &SessionEvent, session: &mut Session, store: &mut Store) {
        match event {
            SessionEvent::NeedsToken { server, name } => session.give_token(self.claim(server, name, store)),
            SessionEvent::ForgetToken { server, name } => store.identities(server).forget(name),
            _ => {}
        }
    }

    fn claim(&mut self, server: &Address, name: &Name, store: &mut Store) -> TokenAnswer {
        let mut identities = store.identities(server);
        self.lock = identities.lock(name);
        if self.lock.is_none() {
            return TokenAnswer::NameInUse;
        }
        if let Some(token) = identities.token(name) {
            return TokenAnswer::Stored(token);
        }
        let mut random = [0; 24];
        if getrandom::fill(&mut random).is_err() {
            return TokenAnswer::Unavailable;
        }
        let token = Secret::from_bytes(&random);
        identities.keep(name, &token);
        TokenAnswer::Created(token)
    }
}
