//! The messages of a Royale. Each is shaped like its namesake in a duel, with sides numbered from 0 to 15.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Seat;
use crate::versus::royale::Exits;
use crate::versus::{Lane, Reason};
use crate::{Board, Event, Game, MatchId, Mode, Move, Side, Status, Update};

/// The fields that `start` has too mean the same.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RoyaleStart {
    pub id: MatchId,
    pub game: Game,
    pub mode: Mode,
    pub you: Option<u8>,
    pub starts_in_ms: u32,
    pub sides: Vec<Seat>,
    pub exits: Exits,
    pub clock_ms: u32,
    pub server_ms: u64,
    pub paused_ms: Option<u32>,
    pub spectators: u32,
    pub seed: Option<u64>,
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    pub snapshot: Option<Lane>,
}

/// The fields that `update` has too mean the same.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RoyaleUpdate {
    pub side: u8,
    pub seq: u32,
    pub score: u32,
    pub board: Board,
    pub locked_ms: u32,
    pub at: u32,
    pub played: Option<Move>,
    pub status: Status,
    pub events: Vec<Event>,
    /// In a Battle, the side that this one aims at, as of `at`.
    pub target: Option<u8>,
}

#[doc(hidden)]
impl RoyaleUpdate {
    pub fn new(side: usize, update: Update, target: Option<usize>) -> RoyaleUpdate {
        let Update { seq, score, board, locked_ms, at, played, status, events, .. } = update;
        let target = target.map(|target| target as u8);
        RoyaleUpdate { side: side as u8, seq, score, board, locked_ms, at, played, status, events, target }
    }

    /// As its lane gave it.
    pub fn into_update(self) -> Update {
        let RoyaleUpdate { seq, score, board, locked_ms, at, played, status, events, .. } = self;
        Update { side: Side::First, seq, score, board, locked_ms, at, played, status, events }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RoyaleEnd {
    pub id: MatchId,
    /// Each side's place, from 1. Equals share one.
    pub places: Vec<u8>,
    /// `aborted`, `interrupted` and `fault` count for nobody. `resigned`: only bots were left, and nobody waited.
    pub reason: Reason,
    pub scores: Vec<u32>,
    pub exits: Exits,
    /// As in `end`.
    pub unsaved: bool,
}
