//! A visit to one server, across however many links it takes. It does no I/O and reads no clock.

mod hearing;

use std::collections::VecDeque;

use tileduel_shared::protocol::{self, Audience, ClientMessage, Hello, Lobby, ServerMessage};
use tileduel_shared::replay::Replay;
use tileduel_shared::{Game, InviteCode, Mode, Move, Name, Secret, Text, Update};

use super::clock::ServerClock;
use super::login::Login;
use super::{Credentials, Duel, LinkCommand, LinkEvent, Target};
use crate::{Error, Store};

const FIRST_RETRY_MS: u64 = 250;
const SLOWEST_RETRY_MS: u64 = 2_000;
/// Pings come quickly until the clock is known, steadily in a match, and seldom otherwise.
const PING_EVERY_MS: [u64; 3] = [400, 1_000, 5_000];
/// A link that has left a ping unanswered for this long is given up for a new one.
const ANSWER_WITHIN_MS: u64 = 4_000;
const WELCOME_WITHIN_MS: u64 = 15_000;

/// What the session has to tell its owner.
#[derive(Debug)]
pub enum Happening {
    Welcomed,
    /// A match came into view, or the same one came again with a fresh snapshot.
    Started {
        is_new: bool,
    },
    /// A side changed on screen.
    Shown(Update),
    Ended,
    /// There is no match in view any more.
    Left,
    Notice(Text),
    /// The server refused what was last wished for.
    Refused(Error),
    NeedsPassword(Text),
    Replay(Box<Replay>),
    /// A leaderboard or a profile.
    Record(Box<ServerMessage>),
    /// The session is over.
    Failed(Error),
}

#[derive(Clone, Debug)]
pub(crate) struct Waiting {
    pub game: Game,
    pub mode: Mode,
    pub invite: Option<InviteCode>,
    pub since: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct ChatLine {
    /// `None` for the server's own words.
    pub from: Option<Name>,
    pub text: Text,
    pub audience: Audience,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Link {
    Connecting,
    Greeting {
        since: u64,
    },
    Up,
    Down {
        retry_at: u64,
    },
    /// It waits for a password, or has failed for good.
    Parked,
}

#[derive(Debug)]
pub struct Session {
    pub(crate) target: Target,
    /// As the server has it, once welcomed.
    pub(crate) name: Option<Name>,
    pub(crate) lobby: Lobby,
    pub(crate) chat: VecDeque<ChatLine>,
    pub(crate) waiting: Option<Waiting>,
    /// The server said that it is restarting, and is not back yet.
    pub(crate) restarting: bool,
    pub duel: Option<Duel>,
    pub commands: Vec<LinkCommand>,
    pub happenings: VecDeque<Happening>,
    login: Login,
    link: Link,
    /// The version of the next `hello`, and once welcomed the version in use.
    protocol: u32,
    retry_ms: u64,
    clock: ServerClock,
    pinged_at: u64,
    /// When the oldest ping went out that nothing has followed.
    unanswered_since: Option<u64>,
    /// What to ask for again on a new link: a seek, an invite, or something to watch.
    wish: Option<ClientMessage>,
    /// The match in view ended while the link was down, and its replay will say how.
    catching_up: bool,
}

impl Session {
    pub fn new(target: Target, credentials: Credentials) -> Session {
        Session {
            commands: vec![LinkCommand::Connect(target.clone())],
            target,
            name: None,
            lobby: Lobby::default(),
            chat: VecDeque::new(),
            waiting: None,
            restarting: false,
            duel: None,
            happenings: VecDeque::new(),
            login: Login::new(credentials),
            link: Link::Connecting,
            protocol: protocol::VERSION,
            retry_ms: FIRST_RETRY_MS,
            clock: ServerClock::default(),
            pinged_at: 0,
            unanswered_since: None,
            wish: None,
            catching_up: false,
        }
    }

    pub fn is_up(&self) -> bool {
        self.link == Link::Up
    }

    /// The games that this server can be asked for.
    pub fn games(&self) -> Vec<Game> {
        Game::ALL.iter().copied().filter(|game| game.first_protocol() <= self.protocol).collect()
    }

    pub(crate) fn ping(&self) -> Option<u64> {
        self.clock.ping().filter(|_| self.is_up())
    }

    pub(crate) fn is_tv(&self) -> bool {
        matches!(self.wish, Some(ClientMessage::Tv { .. }))
    }

    /// Sends a message if the link is up, and says whether it was.
    pub fn send(&mut self, message: ClientMessage) -> bool {
        self.commands.extend(self.is_up().then_some(LinkCommand::Send(message)));
        self.is_up()
    }

    /// Asks to play or to watch, now or as soon as the link is up.
    pub fn wish(&mut self, wish: ClientMessage) {
        self.send(wish.clone());
        self.wish = Some(wish);
    }

    /// Goes back to the lobby. That resigns a match which is at stake.
    pub fn leave(&mut self) {
        self.send(ClientMessage::Leave);
        (self.wish, self.waiting, self.catching_up) = (None, None, false);
        self.happenings.extend(self.duel.take().map(|_| Happening::Left));
    }

    /// Makes a move, which shows at once. Says whether it took effect.
    pub fn play(&mut self, played: Move, now: u64) -> bool {
        let message = self.duel.as_mut().filter(|_| self.link == Link::Up).and_then(|duel| duel.play(played, now));
        self.show_changes();
        message.is_some_and(|message| self.send(message))
    }

    pub(crate) fn give_password(&mut self, password: Secret) {
        self.login.credentials.password = Some(password);
        self.connect();
    }

    pub fn on_link(&mut self, event: LinkEvent, now: u64, store: &mut Store) {
        match event {
            _ if self.link == Link::Parked => {}
            LinkEvent::Opened => self.say_hello(now, store),
            LinkEvent::Closed(cause) => self.lose_link(cause, now),
            LinkEvent::Unreadable(_) if self.is_up() && self.protocol >= 2 => self.unanswered_since = None,
            LinkEvent::Unreadable(cause) => self.lose_link(cause, now),
            LinkEvent::Message(message) => {
                self.unanswered_since = None;
                self.hear(*message, now, store);
            }
        }
        self.tick(now);
    }

    pub fn tick(&mut self, now: u64) {
        match self.link {
            _ if self.link_deadline().is_none_or(|at| now < at) => {}
            Link::Down { .. } => self.connect(),
            Link::Up if self.unanswered_since.is_none_or(|since| now < since + ANSWER_WITHIN_MS) => self.send_ping(now),
            _ => self.lose_link(Error::new("the server does not answer; check the address"), now),
        }
        if let Some(duel) = self.duel.as_mut().filter(|_| self.link == Link::Up) {
            duel.advance(now);
        }
        self.show_changes();
    }

    /// When [`Session::tick`] next has work.
    pub fn wake_at(&self, now: u64) -> Option<u64> {
        let duel = self.duel.as_ref().filter(|duel| self.is_up() && !duel.is_over() && duel.start.paused_ms.is_none());
        let timer =
            duel.and_then(|duel| Some(duel.lane()?.next_timer()?.saturating_sub(duel.time()) + duel.countdown(now)));
        timer.map(|ms| now + u64::from(ms.max(1))).into_iter().chain(self.link_deadline()).min()
    }

    fn link_deadline(&self) -> Option<u64> {
        match self.link {
            Link::Down { retry_at } => Some(retry_at),
            Link::Greeting { since } => Some(since + WELCOME_WITHIN_MS),
            Link::Connecting | Link::Parked => None,
            Link::Up => {
                let playing = self.duel.as_ref().is_some_and(Duel::is_at_stake);
                let pace = if !self.clock.is_settled() {
                    0
                } else if playing {
                    1
                } else {
                    2
                };
                let give_up = self.unanswered_since.map_or(u64::MAX, |since| since + ANSWER_WITHIN_MS);
                Some(give_up.min(self.pinged_at + PING_EVERY_MS[pace]))
            }
        }
    }

    fn send_ping(&mut self, now: u64) {
        self.pinged_at = now;
        self.unanswered_since.get_or_insert(now);
        self.send(ClientMessage::Ping { sent: now });
    }

    fn connect(&mut self) {
        self.link = Link::Connecting;
        self.commands.push(LinkCommand::Connect(self.target.clone()));
    }

    fn say_hello(&mut self, now: u64, store: &mut Store) {
        self.link = Link::Greeting { since: now };
        let hello = Hello { protocol: self.protocol, ..self.login.hello(&self.target, store) };
        self.commands.push(LinkCommand::Send(ClientMessage::Hello(hello)));
    }

    /// A server that has welcomed us once is tried again and again. Any other is given up at once.
    fn lose_link(&mut self, cause: Error, now: u64) {
        if self.name.is_none() {
            return self.park(Happening::Failed(cause));
        }
        self.commands.push(LinkCommand::Close);
        // The server that comes back may be a newer one.
        self.protocol = protocol::VERSION;
        self.link = Link::Down { retry_at: now + self.retry_ms };
        self.retry_ms = (self.retry_ms * 2).min(SLOWEST_RETRY_MS);
    }

    fn park(&mut self, why: Happening) {
        self.link = Link::Parked;
        self.commands.push(LinkCommand::Close);
        self.happenings.push_back(why);
    }

    fn show_changes(&mut self) {
        if let Some(duel) = &mut self.duel {
            self.happenings.extend(duel.changes.drain(..).map(Happening::Shown));
        }
    }
}
