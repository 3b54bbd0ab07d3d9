//! The token for each name on each server, in a file that only its owner can read.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tileduel_shared::{Name, Secret};

use super::files::{Files, Lock, parse_versioned};
use crate::{Address, Error};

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

    /// `None` while another client plays under the name.
    pub fn lock(&self, name: &Name) -> Option<Lock> {
        let twins = self.server.identity_twins();
        self.files.lock(&file_name(twins.as_ref().map_or(self.server, |[first, _]| first), name))
    }

    /// A token that is kept under this very address comes before one under its twin.
    pub fn token(&mut self, name: &Name) -> Result<Option<Secret>, Error> {
        let twins = self.server.identity_twins();
        for server in [self.server].into_iter().chain(twins.iter().flatten()) {
            let file =
                self.files.try_load::<IdentityFile>(&file_name(server, name), |bytes| parse_versioned(bytes, VERSION));
            let fix = "it holds your name, so mend that and try again";
            if let Some(file) = file.map_err(|cause| Error::new(format!("{cause}; {fix}")))? {
                return Ok(Some(file.token));
            }
        }
        Ok(None)
    }

    pub fn keep(&mut self, name: &Name, token: &Secret) {
        let server = self.server.identity_key();
        let file = IdentityFile { version: VERSION, server, name: name.clone(), token: token.clone() };
        if let Ok(text) = toml::to_string(&file) {
            self.files.save(&file_name(self.server, name), text.into_bytes(), true);
        }
    }

    pub fn forget(&mut self, name: &Name) {
        self.files.remove(&file_name(self.server, name));
    }
}

/// A hash, because an address or a name may hold anything, and a file's name may not.
fn file_name(server: &Address, name: &Name) -> String {
    let hash = Sha256::digest(format!("{}\n{}", server.identity_key(), name.to_lowercase()));
    format!("identities/{}.toml", Secret::from_bytes(&hash[..16]).reveal())
}
