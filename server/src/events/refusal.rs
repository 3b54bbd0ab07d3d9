//! Why a client's message was not acted on.

use std::net::IpAddr;

use tileduel_shared::protocol::{ErrorCode, ServerMessage};
use tileduel_shared::{Name, Text};

/// A refusal as the log tells it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refused {
    pub(crate) name: Option<Name>,
    pub(crate) address: Option<IpAddr>,
    pub(crate) cause: Text,
}

#[derive(Debug)]
pub struct Refusal {
    code: ErrorCode,
    cause: Text,
}

impl Refusal {
    pub(crate) fn new(code: ErrorCode, cause: impl AsRef<str>) -> Refusal {
        Refusal { code, cause: Text::new(cause) }
    }

    pub(crate) fn unknown_game() -> Refusal {
        Refusal::new(ErrorCode::NotFound, "that game is newer than your client; update tileduel")
    }

    /// For a client of version 1.
    pub(crate) fn too_old_for(what: &str) -> Refusal {
        Refusal::new(ErrorCode::NotFound, format!("your client is too old for {what}; update tileduel"))
    }

    pub(crate) fn cause(&self) -> &Text {
        &self.cause
    }

    /// The error that answers the message of this name.
    pub(crate) fn about(self, name: &str) -> ServerMessage {
        ServerMessage::Error { code: self.code, message: self.cause, about: Some(Text::new(name)) }
    }
}

impl From<Refusal> for ServerMessage {
    fn from(refusal: Refusal) -> ServerMessage {
        ServerMessage::Error { code: refusal.code, message: refusal.cause, about: None }
    }
}
