//! What the sockets report to the parts, and what the parts ask the world to do.

use std::net::IpAddr;
use std::panic::{AssertUnwindSafe, catch_unwind};

use tileduel_shared::bots::Bot;
use tileduel_shared::protocol::{ClientMessage, ServerMessage};
use tileduel_shared::{Game, MatchId, Move, Text, Update};

use super::{Envelope, Errand, Job, PeerId, Refusal, Refused, Reply, RoomId, Seat, ServerId, Ticket, WayIn};
use crate::limits::Limit;

#[derive(Debug)]
pub enum SocketEvent {
    Opened(IpAddr, WayIn),
    Message(ClientMessage),
    /// A frame that only shows that the link works, such as a pong.
    Alive,
    /// A `hello` of a version that this server does not speak.
    WrongVersion(u64),
    /// A frame that held no message, or came too fast. The connection stays open.
    Refused(Refusal),
    /// Nothing more can be read, and the peer should be told why.
    Broken(Refusal, CloseCode),
    /// The peer has closed with a close frame.
    SaidGoodbye,
    Closed,
}

#[derive(Debug)]
pub enum Effect {
    /// The message is one that each recipient's version knows.
    Send(Recipients, ServerMessage),
    /// Send a WebSocket ping.
    Ping(PeerId),
    /// Send what is queued, then close with this code and reason. The gateway has already forgotten the peer.
    Close(PeerId, CloseCode, Text),
    Store(Job),
    Think(Box<BotJob>),
    Count(Counted),
    /// Log it, unless there are too many like it.
    Log(Box<Refused>),
    /// Hand this back to the router, in order with the others of its [`Envelope::channel`].
    Carry(Box<Envelope>),
    /// Send a packet to a server by way of NATS, which may lose it.
    Publish(ServerId, Vec<u8>),
    /// This is the server's id from here on: its peers' ids have it, and packets come to it.
    Joined(ServerId),
    /// Do it, and tell the router how it went.
    Errand(Ticket, Errand),
    /// For whoever has asked under this number.
    Reply(u64, Box<Reply>),
}

/// Why the server closes a WebSocket, as RFC 6455 and its registry number it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CloseCode {
    GoingAway = 1001,
    ProtocolError = 1002,
    NotUtf8 = 1007,
    Policy = 1008,
    TooLarge = 1009,
    ServerError = 1011,
    Restart = 1012,
}

/// Why a server stops, which decides what its players are told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// It is expected back, so clients keep trying.
    Restart,
    /// Its host has finished, so clients give up.
    Close,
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
    Arrived(WayIn),
    Left(WayIn),
    MatchStarted(Game),
    MatchEnded(Game),
    RoomFault,
    Refusal(Limit),
}

/// A bot on its way to choose a move, or back. A seat has at most one, which bounds their queue.
#[derive(Debug)]
pub struct BotJob {
    pub(crate) room: RoomId,
    pub(crate) id: MatchId,
    pub(crate) seat: Seat,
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
