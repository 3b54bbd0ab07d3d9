//! Keeping a link to one server: retries, pings, the server's clock and the protocol version.

use tileduel_shared::protocol::{self, ClientMessage};
use tileduel_shared::versus::rules::LAG_ALLOWANCE;

use super::clock::ServerClock;
use super::{LinkCommand, Target};

const FIRST_RETRY_MS: u64 = 250;
const SLOWEST_RETRY_MS: u64 = 2_000;
/// Pings come quickly until the clock is known, steadily in a match, and seldom otherwise.
const FIRST_PINGS_MS: u64 = 400;
const MATCH_PING_MS: u64 = 1_000;
const IDLE_PING_MS: u64 = 5_000;
/// In a match, the server is asked for an answer at least this often, by a move or else by a ping.
const MATCH_PROBE_MS: u64 = 250;
/// So a stall shows within the sum of these two, however long the round trip.
const LONGEST_SILENCE_MS: u64 = 400;
/// A link that has left a ping unanswered for this long is given up for a new one.
const ANSWER_WITHIN_MS: u64 = 4_000;
const WELCOME_WITHIN_MS: u64 = 15_000;
/// From this version on, a frame that cannot be decoded is skipped.
const SKIPS_FROM_PROTOCOL: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    Connecting,
    Greeting {
        since: u64,
    },
    Up,
    Down {
        retry_at: u64,
    },
    /// It waits for a password, or has failed for good.
    Closed,
}

#[derive(Debug)]
pub(super) struct Connection {
    pub target: Target,
    pub clock: ServerClock,
    commands: Vec<LinkCommand>,
    state: State,
    retry_ms: u64,
    pinged_at: u64,
    /// When the last ping or move went out, and the oldest that no answer has followed.
    asked_at: u64,
    unanswered_since: Option<u64>,
    newest_protocol: u32,
    /// The version of the next `hello`.
    offered_protocol: u32,
    /// The version of the last `welcome`.
    protocol: u32,
}

impl Connection {
    pub fn new(target: Target) -> Connection {
        Connection {
            commands: vec![LinkCommand::Connect(target.clone())],
            target,
            clock: ServerClock::default(),
            state: State::Connecting,
            retry_ms: FIRST_RETRY_MS,
            pinged_at: 0,
            asked_at: 0,
            unanswered_since: None,
            newest_protocol: protocol::VERSION,
            offered_protocol: protocol::VERSION,
            protocol: protocol::VERSION,
        }
    }

    pub fn cap_protocol(&mut self, newest: u32) {
        self.newest_protocol = newest;
        self.offered_protocol = newest;
        self.protocol = newest;
    }

    pub fn protocol(&self) -> u32 {
        self.protocol
    }

    pub fn offered_protocol(&self) -> u32 {
        self.offered_protocol
    }

    pub fn is_up(&self) -> bool {
        self.state == State::Up
    }

    pub fn is_greeting(&self) -> bool {
        matches!(self.state, State::Greeting { .. })
    }

    pub fn is_closed(&self) -> bool {
        self.state == State::Closed
    }

    pub fn skips_unreadable_frames(&self) -> bool {
        self.is_up() && self.protocol >= SKIPS_FROM_PROTOCOL
    }

    pub fn take_commands(&mut self) -> Vec<LinkCommand> {
        std::mem::take(&mut self.commands)
    }

    /// Sends a message if the link is up, and says whether it was.
    pub fn send(&mut self, message: ClientMessage) -> bool {
        if self.is_up() {
            self.commands.push(LinkCommand::Send(message));
        }
        self.is_up()
    }

    pub fn send_hello(&mut self, hello: protocol::Hello) {
        self.commands.push(LinkCommand::Send(ClientMessage::Hello(hello)));
    }

    pub fn connect(&mut self) {
        self.state = State::Connecting;
        self.commands.push(LinkCommand::Connect(self.target.clone()));
    }

    pub fn await_welcome(&mut self, now: u64) {
        self.state = State::Greeting { since: now };
    }

    pub fn can_step_down(&self) -> bool {
        self.is_greeting() && self.offered_protocol > 1
    }

    /// A server closes the link when it refuses a version, so the next one down takes a new link.
    pub fn step_down(&mut self) {
        self.offered_protocol -= 1;
        self.connect();
    }

    pub fn welcomed(&mut self, protocol: u32, now: u64) {
        self.state = State::Up;
        self.protocol = protocol;
        self.unanswered_since = None;
        self.retry_ms = FIRST_RETRY_MS;
        // It may be another run of the server, with another clock.
        self.clock = ServerClock::default();
        self.send_ping(now);
    }

    pub fn note_sign_of_life(&mut self) {
        self.unanswered_since = None;
    }

    pub fn note_asked(&mut self, now: u64) {
        self.asked_at = now;
        self.unanswered_since.get_or_insert(now);
    }

    /// From when on an answer is overdue by more than the server allows a move to be late.
    pub fn stalls_at(&self) -> Option<u64> {
        let allowed = self.clock.quickest_round_trip().map(|round_trip| round_trip + u64::from(LAG_ALLOWANCE));
        Some(self.unanswered_since? + allowed.unwrap_or(u64::MAX).min(LONGEST_SILENCE_MS))
    }

    pub fn retry_later(&mut self, now: u64) {
        self.commands.push(LinkCommand::Close);
        self.state = State::Down { retry_at: now + self.retry_ms };
        self.retry_ms = (self.retry_ms * 2).min(SLOWEST_RETRY_MS);
        // The server that comes back may be a newer one.
        self.offered_protocol = self.newest_protocol;
    }

    pub fn close(&mut self) {
        self.state = State::Closed;
        self.commands.push(LinkCommand::Close);
    }

    pub fn has_timed_out(&self, now: u64) -> bool {
        self.give_up_at().is_some_and(|at| at <= now)
    }

    /// Connects again or pings, if either is due.
    pub fn tick(&mut self, now: u64, playing: bool) {
        match self.state {
            State::Down { retry_at } if retry_at <= now => self.connect(),
            State::Up if self.ping_at(playing) <= now => self.send_ping(now),
            _ => {}
        }
    }

    pub fn wake_at(&self, playing: bool) -> Option<u64> {
        match self.state {
            State::Down { retry_at } => Some(retry_at),
            State::Up => Some(self.ping_at(playing).min(self.give_up_at().unwrap_or(u64::MAX))),
            _ => self.give_up_at(),
        }
    }

    fn give_up_at(&self) -> Option<u64> {
        match self.state {
            State::Greeting { since } => Some(since + WELCOME_WITHIN_MS),
            State::Up => self.unanswered_since.map(|since| since + ANSWER_WITHIN_MS),
            _ => None,
        }
    }

    fn ping_at(&self, playing: bool) -> u64 {
        let pause = if !self.clock.is_settled() {
            FIRST_PINGS_MS
        } else if playing {
            MATCH_PING_MS
        } else {
            IDLE_PING_MS
        };
        let probe_at = self.asked_at + MATCH_PROBE_MS;
        if playing && self.stalls_at().is_none_or(|at| probe_at < at) {
            return probe_at.min(self.pinged_at + pause);
        }
        self.pinged_at + pause
    }

    fn send_ping(&mut self, now: u64) {
        self.pinged_at = now;
        self.note_asked(now);
        self.send(ClientMessage::Ping { sent: now });
    }
}
