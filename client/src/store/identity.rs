//! The token for each name on each server, in a file that only its owner can read.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tileduel_shared::{Name, Secret};

use super::{Lock, Store, parse_versioned};
use crate::{Address, Error};

const VERSION: i64 = 1;

#[derive(Serialize, Deserialize)]
struct IdentityFile {
    version: i64,
    server: String,
    name: Name,
    token: Secret,
}

/// A hash, because an address or a name may hold anything, and a file's name may not.
fn file_name(server: &Address, name: &Name) -> String {
    let hash = Sha256::digest(format!("{}\n{}", server.identity_key(), name.to_lowercase()));
    format!("identities/{}.toml", Secret::from_bytes(&hash[..16]).reveal())
}

impl Store {
    pub(crate) fn lock_identity(&self, server: &Address, name: &Name) -> Option<Lock> {
        self.lock(&file_name(server, name))
    }

    pub(crate) fn token(&mut self, server: &Address, name: &Name) -> Option<Secret> {
        let file: IdentityFile = self.load(&file_name(server, name), |bytes| parse_versioned(bytes, VERSION))?;
        Some(file.token)
    }

    pub(crate) fn keep_token(&mut self, server: &Address, name: &Name, token: &Secret) {
        let file =
            IdentityFile { version: VERSION, server: server.identity_key(), name: name.clone(), token: token.clone() };
        if let Ok(text) = toml::to_string(&file) {
            self.save(&file_name(server, name), text.into_bytes(), true);
        }
    }

    pub(crate) fn forget_token(&mut self, server: &Address, name: &Name) {
        self.remove(&file_name(server, name));
    }
}

/// One line, the token and then the name, for [`import_identity`] on another machine.
pub fn export_identity(store: &mut Store, server: &Address, name: &Name) -> Result<String, Error> {
    let missing = || Error::new(format!("{name} has never played on {server} from here; check the server and --name"));
    Ok(format!("{} {name}", store.token(server, name).ok_or_else(missing)?.reveal()))
}

/// Keeps an exported identity, and gives its name. It replaces another token for that name only when told to.
pub fn import_identity(store: &mut Store, server: &Address, line: &str, replace: bool) -> Result<Name, Error> {
    let parts = line.trim_start_matches('\u{feff}').trim().split_once(char::is_whitespace);
    let parts = parts.filter(|(token, _)| token.len() >= 32 && token.bytes().all(|byte| byte.is_ascii_graphic()));
    let Some((token, Ok(name))) = parts.map(|(token, name)| (Secret::new(token), name.parse::<Name>())) else {
        return Err(Error::new("that is no identity; give the whole line that \"tileduel identity export\" printed"));
    };
    if store.token(server, &name).is_some_and(|held| held != token) && !replace {
        return Err(Error::new(format!(
            "this machine has another token for {name} on {server}; add --replace to drop it"
        )));
    }
    store.keep_token(server, &name, &token);
    store.complaints.pop().map_or(Ok(name), |complaint| Err(Error::new(complaint)))
}
