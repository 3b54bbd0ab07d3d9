//! The binary encoding of messages and replay files. This is the only module that touches bincode.

use bincode::config::Config;
use bincode::error::DecodeError;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Invalid;

/// Without a limit, a few bytes can claim a length that aborts the process. It counts decoded width.
fn config() -> impl Config {
    bincode::config::standard().with_limit::<{ 4 << 20 }>()
}

pub fn pack(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(64);
    bincode::serde::encode_into_std_write(value, &mut bytes, config()).expect("our types have known lengths");
    bytes
}

pub fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Invalid> {
    match bincode::serde::decode_from_slice(bytes, config()) {
        Ok((value, used)) if used == bytes.len() => Ok(value),
        Ok(_) => Err(Invalid::new("bytes follow its end")),
        Err(DecodeError::UnexpectedEnd { .. } | DecodeError::LimitExceeded) => Err(Invalid::new("it ends too soon")),
        Err(DecodeError::OtherString(cause)) => Err(Invalid::new(cause)),
        Err(other) => Err(Invalid::new(other.to_string())),
    }
}

/// Reads a value from the first bytes, whatever follows it.
pub(crate) fn unpack_prefix<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let (value, _used) = bincode::serde::decode_from_slice(bytes, config()).ok()?;
    Some(value)
}
