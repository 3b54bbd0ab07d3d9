//! What the hub asks the world to do.

use std::sync::Arc;

use tileduel_shared::protocol::{ErrorCode, ServerMessage};
use tileduel_shared::{Text, Update};

use super::PeerId;
use crate::metrics::Metrics;
use crate::storage::Job;
use crate::thinker::Thought;

#[derive(Debug)]
pub enum Effect {
    Send(Recipients, ServerMessage),
    /// Send a WebSocket ping.
    Ping(PeerId),
    /// Send what is queued, then close. The hub has already forgotten the peer.
    Close(PeerId),
    Store(Job),
    Think(Thought),
}

#[derive(Debug)]
pub enum Recipients {
    /// At once.
    Few([Option<PeerId>; 2]),
    /// When the players have been served. One who lags may skip an update for a newer one.
    Crowd(Arc<Vec<PeerId>>),
}

/// Why a message was not acted on.
#[derive(Debug)]
pub(crate) struct Refusal {
    code: ErrorCode,
    cause: Text,
    about: Option<&'static str>,
}

impl Refusal {
    pub fn new(code: ErrorCode, cause: impl AsRef<str>) -> Refusal {
        Refusal { code, cause: Text::new(cause), about: None }
    }

    /// Names the message that it answers.
    pub fn about(self, name: &'static str) -> Refusal {
        Refusal { about: Some(name), ..self }
    }
}

impl From<Refusal> for ServerMessage {
    fn from(Refusal { code, cause, about }: Refusal) -> ServerMessage {
        ServerMessage::Error { code, message: cause, about: about.map(Text::new) }
    }
}

/// All that a room may know of the world, and its only way to act on it.
pub(crate) struct Out {
    /// Milliseconds since the server started.
    pub now: u64,
    pub has_storage: bool,
    pub metrics: Arc<Metrics>,
    pub effects: Vec<Effect>,
    /// Scratch space for a match's updates, so that a move allocates none.
    pub updates: Vec<Update>,
}

impl Out {
    pub fn send(&mut self, peer: PeerId, message: impl Into<ServerMessage>) {
        self.effects.push(Effect::Send(Recipients::Few([Some(peer), None]), message.into()));
    }

    pub fn notify(&mut self, peer: PeerId, text: &str) {
        self.send(peer, ServerMessage::Notice { text: Text::new(text) });
    }
}
