//! What a server remembers, as it is sent: ratings, leaderboards, profiles and the daily table.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::versus::Reason;
use crate::{Game, MatchId, Mode, Name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RatingChange {
    pub before: i32,
    pub after: i32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Leaderboard {
    pub game: Game,
    pub bots: bool,
    /// Established players by rating, then provisional ones.
    pub standings: Vec<Standing>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Standing {
    pub name: Name,
    pub rating: i32,
    /// Rated matches played.
    pub matches: u32,
    /// The rating's deviation is 110 or more.
    pub provisional: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Profile {
    pub name: Name,
    pub bot: bool,
    pub ratings: Vec<Rating>,
    /// The most frequent opponents first.
    pub head_to_head: Vec<HeadToHead>,
    /// The latest matches first.
    pub history: Vec<PastMatch>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Rating {
    pub game: Game,
    pub rating: i32,
    pub matches: u32,
    pub provisional: bool,
    /// The rating after each of the latest rated matches, oldest first.
    pub chart: Vec<i32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct HeadToHead {
    pub opponent: Name,
    pub wins: u32,
    pub draws: u32,
    pub losses: u32,
}

/// How a match ended for one player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Won,
    Drew,
    Lost,
    Aborted,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PastMatch {
    /// `private` for a match by invite, unless one of its players asks.
    pub id: MatchId,
    pub game: Game,
    pub mode: Mode,
    pub opponent: Name,
    pub verdict: Verdict,
    pub reason: Reason,
    /// Seconds since 1970, UTC.
    pub played_at: u64,
    pub rating: Option<RatingChange>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct DailyTable {
    pub game: Game,
    /// Such as 20240229.
    pub date: u64,
    /// The best hundred. Of equal scores, the one that came first.
    pub entries: Vec<DailyEntry>,
    /// How many there are in all.
    pub count: u32,
    /// The entry of whoever asked, wherever it stands.
    pub own: Option<DailyEntry>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct DailyEntry {
    /// From 1. Equal scores share one.
    pub place: u32,
    pub name: Name,
    pub bot: bool,
    pub score: u32,
}
