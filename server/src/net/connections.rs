//! Every open WebSocket: frames in, within each peer's rate, and messages out, to players first and then to crowds.

use std::collections::VecDeque;
use std::sync::Arc;
use std::task::{Context, Poll};

use tileduel_shared::Text;
use tileduel_shared::protocol::{self, ClientMessage, Encoding, ErrorCode, ServerMessage};
use tokio::task::JoinSet;
use tokio_tungstenite::tungstenite::error::ProtocolError;
use tokio_tungstenite::tungstenite::{Error, Message};
use tokio_util::either::Either;

use super::NewSocket;
use super::connection::Connection;
use super::poller::Poller;
use super::readers::Readers;
use super::waker::ReadyList;
use crate::events::{CloseCode, Counted, IdMap, PeerId, Recipients, Refusal, ServerId, SocketEvent};
use crate::limits::{Limit, Limits};
use crate::metrics::Metrics;
use crate::prefetch::{Footprint, prefetch};
use crate::timers::Timers;

/// Anything but a move or a ping is more work, and counts as this many messages.
const REQUEST_COST: u32 = 4;
/// How many frames one peer gets read before the others have their turn.
const FRAMES_A_TURN: usize = 16;
/// A peer that has asked for something is not read on while this much waits for it, so asking piles nothing up.
const UNREAD_ANSWER_BYTES: usize = 4 * 1024;
/// It is looked at again this often, and dropped after this many looks.
const UNREAD_CHECK_MS: u64 = 100;
const UNREAD_CHECKS: u8 = 100;
/// How many spectators are written to between looks at the players' sockets.
const CROWD_A_TURN: usize = 32;

pub(crate) fn is_light(message: &ClientMessage) -> bool {
    matches!(message, ClientMessage::Play { .. } | ClientMessage::Ping { .. })
}

#[derive(Clone, Copy, PartialEq)]
enum Urgency {
    ThisTurn,
    WhenThereIsTime,
}

pub(crate) struct Connections {
    open: IdMap<PeerId, Box<Connection>>,
    last_id: u64,
    limits: Limits,
    readers: Readers,
    poller: Poller,
    metrics: Arc<Metrics>,
    ready: Arc<ReadyList>,
    flush_now: Vec<PeerId>,
    flush_later: VecDeque<PeerId>,
    /// When each connection that is over its rate is read again.
    slowed: Timers<PeerId>,
    /// Those that failed in writing, of which the gateway has not been told.
    dropped: Vec<PeerId>,
    closing: JoinSet<()>,
}

impl Connections {
    pub fn new(limits: Limits, metrics: Arc<Metrics>) -> std::io::Result<Connections> {
        Ok(Connections {
            open: IdMap::default(),
            last_id: 0,
            limits,
            readers: Readers::new(&limits),
            poller: Poller::new()?,
            metrics,
            ready: Arc::default(),
            flush_now: Vec::new(),
            flush_later: VecDeque::new(),
            slowed: Timers::new(),
            dropped: Vec::new(),
            closing: JoinSet::new(),
        })
    }

    /// Peers have this server's id in theirs from here on.
    pub fn number_for(&mut self, server: ServerId) {
        self.last_id = server.id(0);
    }

    /// `None` if the system can watch no more sockets.
    pub fn add(&mut self, NewSocket { transport, already_read, pass, .. }: NewSocket) -> Option<PeerId> {
        self.last_id += 1;
        let peer = PeerId(self.last_id);
        let refuse = |_: &_| self.metrics.refuse(Limit::Descriptors, Some(pass.address()));
        let transport = match transport {
            Either::Left(socket) => Either::Left(self.poller.watch(socket, peer).inspect_err(refuse).ok()?),
            Either::Right(other) => Either::Right(other),
        };
        let connection = Connection::new(transport, already_read, pass, &self.readers, self.ready.waker(peer));
        self.open.insert(peer, Box::new(connection));
        Some(peer)
    }

    /// Puts the peers that have something to do into `peers`, which must be empty. With none, `context` is woken for one.
    pub fn poll_ready(&mut self, context: &mut Context, peers: &mut Vec<PeerId>) {
        self.ready.event_loop.register(context.waker());
        std::mem::swap(peers, &mut *self.ready.peers());
        peers.sort_unstable();
        let woken = peers.len();
        for peer in peers.iter() {
            if let Some(connection) = self.open.get(peer) {
                connection.peer_waker.reset();
            }
        }
        self.poller.poll(context, |peer, has_hung_up| {
            if has_hung_up && let Some(connection) = self.open.get_mut(&peer) {
                connection.expect_more(true);
            }
            if peers[..woken].binary_search(&peer).is_err() {
                peers.push(peer);
            }
        });
    }

    /// The event loop is awake. If it woke itself, tokio would run it again and again with no look at any socket.
    pub fn begin_turn(&self) {
        self.ready.event_loop.take();
    }

    pub fn prefetch(&self, peers: &[PeerId]) {
        for connection in peers.iter().filter_map(|peer| self.open.get(peer)) {
            prefetch(&**connection);
        }
    }

    /// Keeps what a move has used, with the opponent's connection, to prefetch it when the peer is next read.
    pub fn remember(&mut self, peer: PeerId, mut footprint: Footprint, opponent: Option<PeerId>) {
        if let Some(boxed) = opponent.and_then(|opponent| self.open.get(&opponent)) {
            footprint.add(boxed);
            footprint.add(&**boxed);
        }
        if let Some(connection) = self.open.get_mut(&peer) {
            connection.footprint = footprint;
        }
    }

    pub fn has_backlog(&self) -> bool {
        !self.flush_later.is_empty() || !self.ready.peers().is_empty()
    }

    pub fn next_deadline(&self) -> Option<u64> {
        self.slowed.next_deadline()
    }

    /// The work that can wait for the end of a turn: some of the crowd, and reading on from those who were too fast.
    pub fn tend(&mut self, now: u64) {
        for _ in 0..CROWD_A_TURN {
            let Some(peer) = self.flush_later.pop_front() else { break };
            if let Some(connection) = self.open.get_mut(&peer) {
                connection.flush_later = false;
                self.flush(peer);
            }
        }
        while let Some((_, peer)) = self.slowed.take_due(now) {
            if let Some(connection) = self.open.get_mut(&peer) {
                connection.slowed = false;
                connection.peer_waker.mark_ready();
            }
        }
        while !self.closing.is_empty() && self.closing.try_join_next().is_some() {}
    }

    // Reading.

    /// Reads no more from a peer until [`Connections::release`].
    pub fn hold(&mut self, peer: PeerId) {
        if let Some(connection) = self.open.get_mut(&peer) {
            connection.held = true;
        }
    }

    pub fn release(&mut self, peer: PeerId) {
        if let Some(connection) = self.open.get_mut(&peer) {
            connection.held = false;
            connection.peer_waker.mark_ready();
        }
    }

    /// Reads a peer's moves and pings, and at most one thing more. So a request is answered before the next is read, and
    /// a peer who takes no answers is found out.
    pub fn read(&mut self, peer: PeerId, now: u64, heard: &mut Vec<(PeerId, SocketEvent)>) {
        let Some(connection) = self.open.get_mut(&peer) else { return };
        connection.expect_more(false);
        connection.footprint.prefetch();
        for _ in 0..FRAMES_A_TURN {
            let Some(event) = self.read_frame(peer, now, heard) else { return };
            let is_last = is_costly(&event);
            heard.push((peer, event));
            if is_last {
                break;
            }
        }
        if let Some(connection) = self.open.get(&peer) {
            connection.peer_waker.mark_ready();
        }
    }

    /// A peer's next message, if it has one and may be read. A warning of its rate is `heard` before it.
    fn read_frame(&mut self, peer: PeerId, now: u64, heard: &mut Vec<(PeerId, SocketEvent)>) -> Option<SocketEvent> {
        let connection = self.open.get_mut(&peer).filter(|connection| !connection.slowed && !connection.held)?;
        if let Some(checks) = connection.unread_checks.take()
            && connection.backlog() > UNREAD_ANSWER_BYTES
        {
            self.wait_for_reading(peer, checks, now);
            return None;
        }
        let event = match connection.read(&mut self.readers) {
            Poll::Pending => None,
            Poll::Ready(Ok(Message::Text(text))) => Some(decode(text.as_bytes(), Encoding::Json, connection)),
            Poll::Ready(Ok(Message::Binary(bytes))) => Some(decode(&bytes, Encoding::Binary, connection)),
            Poll::Ready(Ok(frame)) if !frame.is_close() => Some(SocketEvent::Alive),
            Poll::Ready(ending) => return Some(self.end(peer, ending)),
        };
        let mut intake = connection.take_intake();
        if event.as_ref().is_some_and(is_costly) {
            intake.frames += REQUEST_COST - 1;
            connection.unread_checks = Some(0);
        }

        if intake.frames + intake.bytes > 0
            && let Some(excess) = connection.meter.count(intake, &self.limits, now)
        {
            self.slow_down(peer, now + excess.wait_ms);
            heard.extend(excess.news.map(|limit| (peer, SocketEvent::Refused(self.warn(limit)))));
        }
        event
    }

    fn slow_down(&mut self, peer: PeerId, until: u64) {
        if let Some(connection) = self.open.get_mut(&peer) {
            connection.slowed = true;
            self.slowed.set(until, peer);
        }
    }

    fn warn(&self, limit: Limit) -> Refusal {
        self.metrics.count(Counted::Refusal(limit));
        let rate = match limit {
            Limit::ByteRate => format!("{} bytes", self.limits.bytes_per_second),
            _ => format!("{} messages", self.limits.messages_per_second),
        };
        Refusal::new(ErrorCode::TooFast, format!("over {rate} a second; the rest are delayed, and none is lost"))
    }

    /// Reads on as soon as the socket takes the answers that wait.
    fn wait_for_reading(&mut self, peer: PeerId, checks: u8, now: u64) {
        self.flush(peer);
        let Some(connection) = self.open.get_mut(&peer) else { return };
        if connection.backlog() <= UNREAD_ANSWER_BYTES {
            connection.peer_waker.mark_ready();
        } else if checks < UNREAD_CHECKS {
            connection.unread_checks = Some(checks + 1);
            self.slow_down(peer, now + UNREAD_CHECK_MS);
        } else {
            self.drop_for_backlog(peer);
        }
    }

    fn drop_for_backlog(&mut self, peer: PeerId) {
        self.metrics.refuse(Limit::Backlog, self.open.get(&peer).map(|connection| connection.address()));
        self.drop_connection(peer);
    }

    fn end(&mut self, peer: PeerId, ending: Result<Message, Error>) -> SocketEvent {
        let malformed =
            |error: Error, code| SocketEvent::Broken(Refusal::new(ErrorCode::Malformed, error.to_string()), code);
        let event = match ending {
            Err(Error::Capacity(_)) => {
                self.metrics.count(Counted::Refusal(Limit::MessageBytes));
                let cause = format!("that message is too large: the limit is {} bytes", self.limits.message_bytes);
                return SocketEvent::Broken(Refusal::new(ErrorCode::TooLarge, cause), CloseCode::TooLarge);
            }
            Err(Error::Protocol(ProtocolError::ResetWithoutClosingHandshake)) => SocketEvent::Closed,
            Err(error @ Error::Protocol(_)) => return malformed(error, CloseCode::ProtocolError),
            Err(error @ Error::Utf8(_)) => return malformed(error, CloseCode::NotUtf8),
            Ok(_) => SocketEvent::SaidGoodbye,
            Err(_) => SocketEvent::Closed,
        };
        self.close(peer, None);
        event
    }

    // Writing.

    pub fn send(&mut self, to: &Recipients, message: &ServerMessage) {
        match to {
            Recipients::Few(peers) => self.send_each(peers.iter().flatten(), message, Urgency::ThisTurn),
            Recipients::Crowd(peers) => self.send_each(peers.iter(), message, Urgency::WhenThereIsTime),
        }
    }

    /// Encodes a message at most once in each encoding, however many get it.
    fn send_each<'a>(&mut self, peers: impl Iterator<Item = &'a PeerId>, message: &ServerMessage, urgency: Urgency) {
        let mut encoded = [None, None];
        let mut bytes = 0;
        for &peer in peers {
            let Some(connection) = self.writable(peer, urgency) else { continue };
            let encoding = connection.encoding.unwrap_or(Encoding::Json);
            let payload = encoded[encoding as usize].get_or_insert_with(|| protocol::encode(message, encoding));
            bytes += payload.len() as u64;
            match (message, urgency) {
                (ServerMessage::Update(update), Urgency::WhenThereIsTime) => {
                    connection.push_newest(update.side, payload)
                }
                _ => connection.push(payload),
            }
        }
        self.metrics.sent_bytes.inc_by(bytes);
    }

    pub fn ping(&mut self, peer: PeerId) {
        if let Some(connection) = self.writable(peer, Urgency::WhenThereIsTime) {
            connection.push_ping();
        }
    }

    /// Gives a connection to write to, and lists it for flushing. One that has left too much unread is dropped.
    fn writable(&mut self, peer: PeerId, urgency: Urgency) -> Option<&mut Connection> {
        if self.open.get(&peer)?.backlog() > self.limits.backlog_bytes.get() as usize {
            self.drop_for_backlog(peer);
        }
        let connection = self.open.get_mut(&peer)?;
        if urgency == Urgency::ThisTurn {
            self.flush_now.push(peer);
        } else if !connection.flush_later {
            connection.flush_later = true;
            self.flush_later.push_back(peer);
        }
        Some(connection)
    }

    pub fn flush(&mut self, peer: PeerId) {
        if self.open.get_mut(&peer).is_some_and(|connection| connection.flush().is_err()) {
            self.drop_connection(peer);
        }
    }

    pub fn flush_urgent(&mut self) {
        for index in 0..self.flush_now.len() {
            self.flush(self.flush_now[index]);
        }
        self.flush_now.clear();
    }

    fn drop_connection(&mut self, peer: PeerId) {
        self.open.remove(&peer);
        self.dropped.push(peer);
    }

    pub fn take_dropped(&mut self) -> Vec<PeerId> {
        std::mem::take(&mut self.dropped)
    }

    /// Sends what is queued, then closes.
    pub fn close(&mut self, peer: PeerId, cause: Option<(CloseCode, Text)>) {
        if let Some(connection) = self.open.remove(&peer) {
            self.closing.spawn(connection.close(cause, self.readers.lend()));
        }
    }

    /// The tasks that are saying goodbye.
    pub fn into_closing(self) -> JoinSet<()> {
        self.closing
    }
}

fn is_costly(event: &SocketEvent) -> bool {
    match event {
        SocketEvent::Message(message) => !is_light(message),
        SocketEvent::Alive => false,
        _ => true,
    }
}

/// Gives what a frame holds. The first frame picks the connection's encoding.
fn decode(bytes: &[u8], encoding: Encoding, connection: &mut Connection) -> SocketEvent {
    connection.encoding.get_or_insert(encoding);
    match protocol::decode(bytes, encoding) {
        Ok(message) => SocketEvent::Message(message),
        Err(cause) => match protocol::hello_version(bytes, encoding) {
            Some(version) if !(1..=protocol::VERSION.into()).contains(&version) => SocketEvent::WrongVersion(version),
            _ => SocketEvent::Refused(Refusal::new(ErrorCode::Malformed, format!("that is no message: {cause}"))),
        },
    }
}
