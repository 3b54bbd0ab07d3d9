//! The small things that are remembered between runs: settings, recent servers and best scores.

use std::collections::{BTreeMap, BTreeSet};
use std::net::SocketAddr;

use serde::{Deserialize, Serialize};
use tileduel_shared::Name;

use super::files::{Files, parse_versioned};
use crate::{Address, ThemeName};

const FILE: &str = "state.toml";
const VERSION: i64 = 1;
const RECENT_SERVERS: usize = 8;

/// What the player has chosen, on the settings screen and elsewhere.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Preferences {
    pub name: Option<Name>,
    pub theme: Option<ThemeName>,
    pub ascii: Option<bool>,
    pub animation: Option<bool>,
    pub bell: Option<bool>,
    pub mouse: Option<bool>,
    /// Where "Host a game" listens.
    pub host_at: Option<SocketAddr>,
    /// The lessons that have been taken or declined.
    pub lessons_seen: BTreeSet<String>,
    /// Each key that was given to an action, both by name.
    pub keys: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct State {
    version: i64,
    /// The latest first.
    pub recent_servers: Vec<Address>,
    pub preferences: Preferences,
    /// By the game and its settings.
    pub best: BTreeMap<String, u32>,
}

impl State {
    pub fn remember_server(&mut self, address: &Address) {
        self.recent_servers.retain(|known| known != address);
        self.recent_servers.insert(0, address.clone());
        self.recent_servers.truncate(RECENT_SERVERS);
    }

    pub(super) fn load(files: &mut Files) -> State {
        files.load(FILE, |bytes| parse_versioned(bytes, VERSION)).unwrap_or_default()
    }

    pub(super) fn save(mut self, files: &mut Files) {
        self.version = VERSION;
        if let Ok(text) = toml::to_string(&self) {
            files.save(FILE, text.into_bytes(), true);
        }
    }
}
