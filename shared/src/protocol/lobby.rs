//! Who is on a server, who waits and which matches are on: whole, and as changes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ListedParty, ListedTournament, OnlinePlayer};
use crate::{Game, MatchId, Mode, Name, Sides};

/// Who is here. Each list is cut to its first entries, and the counts are whole.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Lobby {
    /// The best matches first.
    pub live: Vec<LiveMatch>,
    pub waiting: Vec<Seek>,
    pub online: Vec<Player>,
    pub live_count: u32,
    pub online_count: u32,
}

impl Lobby {
    /// Brings a copy up to date.
    pub fn apply(&mut self, changes: LobbyChanges) {
        if let Some(live) = changes.live {
            self.live = live;
        }
        if let Some(waiting) = changes.waiting {
            self.waiting = waiting;
        }
        if let Some(online) = changes.online {
            self.online = online;
        }
        self.live_count = changes.live_count;
        self.online_count = changes.online_count;
    }
}

/// Each list that has changed, whole. The others are `null`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct LobbyChanges {
    /// A score, a clock or a count of spectators is no change by itself.
    pub live: Option<Vec<LiveMatch>>,
    pub waiting: Option<Vec<Seek>>,
    pub online: Option<Vec<Player>>,
    pub live_count: u32,
    pub online_count: u32,
    pub royales: Option<Vec<LiveRoyale>>,
    pub parties: Option<Vec<ListedParty>>,
    /// Those of `online`, with their ratings and what they are doing.
    pub people: Option<Vec<OnlinePlayer>>,
    /// Those that are on, then those to come, then those that have just finished.
    pub tournaments: Option<Vec<ListedTournament>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct LiveRoyale {
    pub id: MatchId,
    pub game: Game,
    pub mode: Mode,
    /// The player of the first side.
    pub first: Name,
    pub players: u8,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Player {
    pub name: Name,
    pub bot: bool,
    /// In the game at hand, once the player has a rated match in it.
    pub rating: Option<i32>,
}

impl Player {
    /// The name, with `(bot)` after it unless it says so itself.
    pub fn label(&self) -> String {
        format!("{}{}", self.name, if self.bot && !self.name.contains("(bot") { " (bot)" } else { "" })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct LiveMatch {
    pub id: MatchId,
    pub game: Game,
    pub mode: Mode,
    pub players: Sides<Player>,
    pub scores: Sides<u32>,
    pub clock_ms: u32,
    pub spectators: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Seek {
    pub player: Player,
    pub game: Game,
    pub mode: Mode,
}
