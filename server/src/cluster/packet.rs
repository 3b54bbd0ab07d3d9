//! What one server publishes for another: a header, and a stretch of the stream of envelopes between the two.
//!
//! The header and each envelope are a frame: a length of four bytes, and then the binary encoding.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tileduel_shared::{Invalid, pack, unpack};

use crate::events::{Roster, ServerId};

/// Of a packet, and of every envelope in it. Servers of different formats cannot be in one cluster.
pub(crate) const FORMAT: i64 = 1;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Header {
    pub from: ServerId,
    pub to: ServerId,
    /// By the sender's clock.
    pub sent_at: u64,
    /// The newest that the sender knows, so nobody reads an envelope without the roster that it was written under.
    pub roster: Roster,
    pub has_database: bool,
    /// The `sent_at` of the newest packet that the sender has from the receiver, which so knows that this one is no older.
    pub echo: Option<u64>,
    /// How much of the receiver's stream the sender has.
    pub received: u64,
    /// Where in the sender's stream the rest of the packet belongs.
    pub offset: u64,
}

pub(super) fn push_frame(value: &impl Serialize, bytes: &mut Vec<u8>) {
    let body = pack(value);
    bytes.extend((body.len() as u32).to_le_bytes());
    bytes.extend(body);
}

/// Takes a frame off the front, if it is there whole.
pub(super) fn take_frame<T: DeserializeOwned>(bytes: &mut &[u8]) -> Option<Result<T, Invalid>> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (body, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    *bytes = rest;
    Some(unpack(body))
}
