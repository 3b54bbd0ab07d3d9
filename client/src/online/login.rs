//! Which name and token to say `hello` with.

use tileduel_shared::protocol::Hello;
use tileduel_shared::{Name, Secret};

use super::Target;
use crate::store::{Lock, Store};

/// How many numbered names are tried after the one that was wanted.
const LAST_NUMBER: u32 = 99;

#[derive(Clone, Debug)]
pub struct Credentials {
    pub name: Name,
    /// The player asked for this name, so it is not swapped for another when someone else has it.
    pub chosen: bool,
    /// Used in place of a stored token.
    pub token: Option<Secret>,
    pub password: Option<Secret>,
    pub bot: bool,
    pub guest: bool,
}

impl Credentials {
    pub fn new(name: Name) -> Credentials {
        Credentials { name, chosen: false, token: None, password: None, bot: false, guest: false }
    }
}

#[derive(Debug)]
pub(super) struct Login {
    pub credentials: Credentials,
    /// 1 for the name itself, then 2 for `name-2`, and so on.
    number: u32,
    token: Option<Secret>,
    /// The token was made for this attempt, so nothing is lost by dropping it.
    token_is_new: bool,
    lock: Option<Lock>,
}

impl Login {
    pub fn new(credentials: Credentials) -> Login {
        Login { token: credentials.token.clone(), credentials, number: 1, token_is_new: false, lock: None }
    }

    fn name(&self) -> Name {
        if self.number == 1 { self.credentials.name.clone() } else { self.credentials.name.numbered(self.number) }
    }

    pub fn hello(&mut self, target: &Target, store: &mut Store) -> Hello {
        if let (Target::Remote(server), None, false) = (target, &self.token, self.credentials.guest) {
            self.lock = store.lock_identity(server, &self.name());
            while self.lock.is_none() && self.number < LAST_NUMBER {
                self.number += 1;
                self.lock = store.lock_identity(server, &self.name());
            }
            self.token = store.token(server, &self.name());
            // The token is on disk before the server hears it, so no crash can lose a name.
            let mut random = [0; 24];
            self.token_is_new = self.token.is_none() && getrandom::fill(&mut random).is_ok();
            if self.token_is_new {
                store.keep_token(server, &self.name(), self.token.insert(Secret::from_bytes(&random)));
            }
        }
        let Credentials { bot, guest, .. } = self.credentials;
        Hello {
            token: self.token.clone(),
            password: self.credentials.password.clone(),
            bot,
            guest,
            ..Hello::new(&*self.name())
        }
    }

    pub fn welcomed(&mut self, token: Secret) {
        (self.token, self.token_is_new) = (Some(token), false);
    }

    /// The name is someone else's. Says whether there is another to try.
    pub fn try_next_name(&mut self, target: &Target, store: &mut Store) -> bool {
        if let (Target::Remote(server), true) = (target, self.token_is_new) {
            store.forget_token(server, &self.name());
        }
        let insisted = self.credentials.chosen && self.number == 1;
        (self.token, self.lock, self.number) = (self.credentials.token.clone(), None, self.number + 1);
        !insisted && self.number <= LAST_NUMBER
    }
}
