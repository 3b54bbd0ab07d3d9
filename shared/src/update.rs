//! What a game reports after each change: the whole state of one side, and what happened on the way there.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Board, Cell, Move, Side, gems};

/// One side after a move or a timer. It is complete, so a reader may skip any but the newest.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Update {
    pub side: Side,
    /// The number of this side's latest move. A timer's update repeats it.
    pub seq: u32,
    pub score: u32,
    pub board: Board,
    /// For how long after `at` moves are ignored.
    pub locked_ms: u32,
    /// When it happened, in milliseconds of match time.
    pub at: u32,
    /// The move that caused this update, unless it was ignored.
    pub played: Option<Move>,
    pub status: Status,
    pub events: Vec<Event>,
}

/// What a side has besides its board and score.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Status {
    /// Lives in a 2048 or Chain Battle, health in a match-3 or Blast Battle, and otherwise 0.
    pub health: u32,
    /// The moves that each 2048 or Chain stone has left, in reading order.
    pub stones: Vec<u8>,
    /// What is about to land on this side, oldest first.
    pub queue: Vec<Waiting>,
    /// While this side's link is down: the match time at which it loses.
    pub away_until: Option<u32>,
    /// This side has made its last move, and waits for the result.
    pub done: bool,
}

/// Stones that wait to drop, or one hit of match-3 or Blast.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Waiting {
    pub amount: u32,
    /// How long after the update's `at` the next stone drops or the hit lands.
    pub in_ms: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// Stones or points left for the other side's queue, and join it at `arrives_at`.
    Attack { amount: u32, arrives_at: u32 },
    /// This much of the side's own queue was cancelled.
    Blocked { amount: u32 },
    /// A stone dropped, or a gem turned to stone.
    Stone { cell: Cell },
    /// The board had no move left. In a Battle that costs a life, and the update holds a fresh board.
    Jammed,
    /// The clearing steps of a swap, in order.
    Cascade { steps: Vec<gems::Step> },
    /// The swap made no run.
    WrongSwap,
    /// A hit of match-3 or Blast landed.
    Hit { damage: u32 },
    /// The gems had no legal swap, and were dealt again.
    Redealt,
    /// This side's link went down.
    Away,
    /// This side's link came back.
    Back,
    /// Blast: a group left a special gem, in this step of the cascade, counted from 0. `cell` is before the fall.
    Made { step: u32, cell: Cell, gem: gems::Special },
    /// Blast: a special gem went off, or two together. Several blasts of one step may hit the same cell.
    Blast { step: u32, cell: Cell, kind: gems::BlastKind, hit: Vec<Cell> },
    /// Blast: the swaps that are saved, and how long after `at` the next comes back, which is 0 when all are. It is
    /// the last event of every update of a match.
    Charges { ready: u32, next_in_ms: u32 },
}

impl Update {
    /// A side at the start of a game.
    pub(crate) fn opening(side: Side, board: Board) -> Update {
        let status = Status::default();
        Update { side, seq: 0, score: 0, board, locked_ms: 0, at: 0, played: None, status, events: Vec::new() }
    }
}
