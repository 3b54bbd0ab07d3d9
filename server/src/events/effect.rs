//! What the sockets report to the parts, and what the parts ask the world to do.

use std::net::IpAddr;
use std::panic::{AssertUnwindSafe, catch_unwind};

use tileduel_shared::bots::Bot;
use tileduel_shared::protocol::{ClientMessage, ServerMessage};
use tileduel_shared::{MatchId, Move, Update};

use super::{Envelope, Job, PeerId, Refusal, RoomId};
use crate::limits::Limit;

#[derive(Debug)]
pub enum SocketEvent {
    Opened(IpAddr),
    Message(ClientMessage),
    /// A frame that only shows that the link works, such as a pong.
    Alive,
    /// A `hello` of a version that this server does not speak.
    WrongVersion(u64),
    /// A frame that held no message, or came too fast. The connection stays open.
    Refused(Refusal),
    /// Nothing more can be read, and the peer should be told why.
    Broken(Refusal),
    Closed,
}

#[derive(Debug)]
pub enum Effect {
    /// The message is one that each recipient's version knows.
    Send(Recipients, ServerMessage),
    /// Send a WebSocket ping.
    Ping(PeerId),
    /// Send what is queued, then close. The gateway has already forgotten the peer.
    Close(PeerId),
    Store(Job),
    Think(Box<BotJob>),
    Count(Counted),
    /// Hand this back to the router, in order with the others of its [`Envelope::channel`].
    Carry(Box<Envelope>),
}

#[derive(Debug)]
pub enum Recipients {
    /// At once.
    Few([Option<PeerId>; 2]),
    /// When the players have been served. One who lags may skip an update for a newer one.
    Crowd(Vec<PeerId>),
}

/// Something for the metrics.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counted {
    Move,
    MatchEnded,
    RoomFault,
    Refusal(Limit),
}

/// A bot on its way to choose a move, or back. A seat has at most one, which bounds their queue.
#[derive(Debug)]
pub struct BotJob {
    pub(crate) room: RoomId,
    pub(crate) id: MatchId,
    pub(crate) bot: Box<Bot>,
    pub(crate) view: Update,
    pub(crate) choice: Option<Move>,
}

impl BotJob {
    /// A bot that panics makes no move, and the other bots think on.
    pub fn think(&mut self) {
        self.choice = catch_unwind(AssertUnwindSafe(|| self.bot.choose(&self.view))).ok().flatten();
    }
}
