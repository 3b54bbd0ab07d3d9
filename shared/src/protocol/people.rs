//! Other players: what they are doing, whom one has starred or blocked, and their challenges.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Game, Mode, Name, Text};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct OnlinePlayer {
    pub name: Name,
    pub bot: bool,
    /// In each game in which they have one.
    pub ratings: Vec<(Game, i32)>,
    pub doing: Doing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Doing {
    Idle,
    Waiting,
    Playing,
    Watching,
    InParty,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct People {
    /// As it was asked.
    pub search: Text,
    /// Up to 100. Those whom the asker has starred come first.
    pub found: Vec<OnlinePlayer>,
    /// How many there are in all.
    pub count: u32,
}

/// What a player has said about the others. Nobody else is shown it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Contacts {
    pub starred: Vec<Name>,
    pub blocked: Vec<Name>,
    pub offers_from: OffersFrom,
}

/// Who may challenge a player.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum OffersFrom {
    #[default]
    Everyone,
    Starred,
    Nobody,
}

/// One player's challenge to another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Offer {
    pub from: Name,
    pub to: Name,
    pub game: Game,
    pub mode: Mode,
    /// The challenger's, in that game.
    pub rating: Option<i32>,
    pub lapses_in_ms: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum OfferEnding {
    Accepted,
    Declined,
    Lapsed,
    /// One of the two has gone, or the challenger has turned to something else.
    Withdrawn,
}
