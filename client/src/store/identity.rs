//! The token for each name on each server, in a file that only its owner can read.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tileduel_shared::{Name, Secret};

use super::files::{Files, Lock, parse_versioned};
use crate::Address;

const VERSION: i64 = 1;

#[derive(Serialize, Deserialize)]
struct IdentityFile {
    version: i64,
    server: String,
    name: Name,
    token: Secret,
}

/// The names that this machine holds on one server.
pub(super) struct Identities<'a> {
    files: &'a mut Files,
    server: &'a Address,
}

impl<'a> Identities<'a> {
    pub fn new(files: &'a mut Files, server: &'a Address) -> Self {
        Identities { files, server }
    }

    /// A hash, because an address or a name may hold anything, and a file's name may not.
    fn file_name(&self, name: &Name) -> String {
        let hash = Sha256::digest(format!("{}\n{}", self.server.identity_key(), name.to_lowercase()));
        format!("identities/{}.toml", Secret::from_bytes(&hash[..16]).reveal())
    }

    /// `None` while another client plays under the name.
    pub fn lock(&self, name: &Name) -> Option<Lock> {
        self.files.lock(&self.file_name(name))
    }

    pub fn token(&mut self, name: &Name) -> Option<Secret> {
        let file: IdentityFile = self.files.load(&self.file_name(name), |bytes| parse_versioned(bytes, VERSION))?;
        Some(file.token)
    }

    pub fn keep(&mut self, name: &Name, token: &Secret) {
        let server = self.server.identity_key();
        let file = IdentityFile { version: VERSION, server, name: name.clone(), token: token.clone() };
        if let Ok(text) = toml::to_string(&file) {
            self.files.save(&self.file_name(name), text.into_bytes(), true);
        }
    }

    pub fn forget(&mut self, name: &Name) {
        self.files.remove(&self.file_name(name));
    }
}
