//! A lane as it is sent in a `start`. Each working type converts to and from its namesake here, and is free to change.
//!
//! These types are not: the names of their fields and variants are the JSON, and their order is the binary form.
//! `tests/golden/snapshots.tsv` pins both. A new game adds a variant at the end of [`Field`].

use serde::{Deserialize, Serialize};

use crate::Side;

#[derive(Serialize, Deserialize)]
pub(super) struct Lane {
    pub side: Side,
    pub time_limit: u32,
    pub field: Field,
    pub seq: u32,
    pub score: u32,
    pub clock: u32,
    /// In thousandths of a move.
    pub bucket: u32,
    pub bucket_filled_at: u32,
    pub locked_until: u32,
    pub has_moved: bool,
    pub idle_since: u32,
    pub away_since: Option<u32>,
    pub away_left: u32,
    /// When each attack in flight arrives, and its size.
    pub incoming: Vec<(u32, u32)>,
    /// When the side stopped, and why.
    pub end: Option<(u32, StopReason)>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Field {
    Tiles(TileField),
    Gems(GemField),
    Blast { gems: GemField, charges_full_at: u32 },
    RoyaleTiles(TileField),
    RoyaleGems { gems: GemField, charges_full_at: Option<u32>, clock_hit_at: u32 },
}

#[derive(Serialize, Deserialize)]
pub(super) struct TileField {
    pub merging: Merging,
    pub battle: bool,
    /// In reading order: 0, a tile's power of two, or 128 plus the moves that a stone has left.
    pub grid: [u8; 16],
    pub streams: Streams,
    pub lives: u32,
    pub queue: u32,
    pub drop_at: u32,
    pub clock_stone_at: u32,
    pub idle_stones: u32,
    pub idle_before_jam: u32,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Merging {
    Once,
    Chain,
}

#[derive(Serialize, Deserialize)]
pub(super) struct GemField {
    pub battle: bool,
    /// In reading order: a gem from 1 to 5, or 6 for a stone. Blast has 7 for the plain gem 6, and the values of
    /// its special gems.
    pub grid: Vec<u8>,
    pub streams: Streams,
    pub health: u32,
    pub queue: Vec<Hit>,
    pub cascade_until: u32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Hit {
    pub due: u32,
    pub points: u32,
}

/// The state of each SplitMix64 stream.
#[derive(Serialize, Deserialize)]
pub(super) struct Streams {
    pub pieces: u64,
    pub stones: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) enum StopReason {
    KnockedOut,
    Finished,
    Jammed,
    TimeUp,
    Resigned,
    Forfeited,
    Disconnected,
    Withdrew,
    NeverMoved,
}
