//! Turning messages into frames and back. This is the only module that touches bincode.

use bincode::config::Config;
use bincode::error::DecodeError;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Invalid;

/// How a connection's messages are written. The client's first frame picks one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// bincode, in binary frames.
    Binary,
    /// One JSON message a text frame.
    Json,
}

/// Without a limit, a few bytes can claim a length that aborts the process. It counts decoded width.
fn config() -> impl Config {
    bincode::config::standard().with_limit::<{ 4 << 20 }>()
}

pub(crate) fn pack(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(64);
    bincode::serde::encode_into_std_write(value, &mut bytes, config()).expect("our types have known lengths");
    bytes
}

pub(crate) fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Invalid> {
    match bincode::serde::decode_from_slice(bytes, config()) {
        Ok((value, used)) if used == bytes.len() => Ok(value),
        Ok(_) => Err(Invalid::new("bytes follow its end")),
        Err(DecodeError::UnexpectedEnd { .. } | DecodeError::LimitExceeded) => Err(Invalid::new("it ends too soon")),
        Err(DecodeError::OtherString(cause)) => Err(Invalid::new(cause)),
        Err(other) => Err(Invalid::new(other.to_string())),
    }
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
            let ((variant, version), _): ((u32, u64), _) = bincode::serde::decode_from_slice(frame, config()).ok()?;
            (variant == 0).then_some(version)
        }
        Encoding::Json => serde_json::from_slice::<serde_json::Value>(frame).ok()?["hello"]["protocol"].as_u64(),
    }
}
