//! Turning messages into frames and back.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Invalid;
use crate::binary::{pack, unpack, unpack_prefix};

/// How a connection's messages are written. The client's first frame picks one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// bincode, in binary frames.
    Binary,
    /// One JSON message a text frame.
    Json,
}

pub fn encode(message: &impl Serialize, encoding: Encoding) -> Vec<u8> {
    match encoding {
        Encoding::Binary => pack(message),
        Encoding::Json => serde_json::to_vec(message).expect("our types have only string keys"),
    }
}

pub fn decode<T: DeserializeOwned>(frame: &[u8], encoding: Encoding) -> Result<T, Invalid> {
    match encoding {
        Encoding::Binary => unpack(frame),
        Encoding::Json => serde_json::from_slice(frame).map_err(|error| {
            // serde_json calls a number in the place of a name a syntax error, and `"game":2048` is an easy slip.
            let misplaced = error.is_syntax() && serde_json::from_slice::<serde::de::IgnoredAny>(frame).is_ok();
            Invalid::new(format!("{error}{}", if misplaced { "; a name goes in quotes, even \"2048\"" } else { "" }))
        }),
    }
}

/// The version in a `hello`, which can be read even when the rest of it, from another version, cannot.
pub fn hello_version(frame: &[u8], encoding: Encoding) -> Option<u64> {
    match encoding {
        Encoding::Binary => {
            let (variant, version): (u32, u64) = unpack_prefix(frame)?;
            (variant == 0).then_some(version)
        }
        Encoding::Json => serde_json::from_slice::<serde_json::Value>(frame).ok()?["hello"]["protocol"].as_u64(),
    }
}
