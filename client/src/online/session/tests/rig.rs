//! A session that is fed link events and time by hand.

use serde_json::{Value, json};
use tileduel_shared::protocol::{ClientMessage, Hello, Player, Seat, ServerMessage, Start, VERSION};
use tileduel_shared::versus::{Match, Setup};
use tileduel_shared::{Game, MatchId, Mode, Name, Secret, Side, Sides};

use crate::online::{Credentials, LinkCommand, LinkEvent, Request, Session, SessionEvent, Target, TokenAnswer};
use crate::{Address, Error};

pub const SEEK: Request = Request::Seek { game: Game::Chain, mode: Mode::Race };

pub fn match_id() -> MatchId {
    "k3x9q2".parse().unwrap()
}

pub fn other_match_id() -> MatchId {
    "w7dq2m".parse().unwrap()
}

pub fn new_match(game: Game) -> Match {
    Match::new(Setup { game, mode: Mode::Race, seed: 5 })
}

pub fn new_session(credentials: Credentials) -> Session {
    Session::new(Target::Remote(Address::default()), credentials)
}

pub fn ana() -> Credentials {
    Credentials::new(Name::fitting("ana"))
}

pub struct Rig {
    pub session: Session,
    pub now: u64,
}

impl Rig {
    pub fn new(session: Session) -> Rig {
        Rig { session, now: 0 }
    }

    /// Its link is open, and it has said `hello` with a stored token.
    pub fn greeting() -> Rig {
        let mut rig = Rig::new(new_session(ana()));
        rig.link(LinkEvent::Opened);
        rig.session.give_token(TokenAnswer::Stored(Secret::new("token")));
        rig.events();
        rig
    }

    /// In the lobby, with nothing left to take from it.
    pub fn welcomed(protocol: u32) -> Rig {
        let mut rig = Rig::greeting();
        rig.welcome(protocol, false);
        rig.clear();
        rig
    }

    pub fn seeking() -> Rig {
        let mut rig = Rig::welcomed(VERSION);
        rig.session.request(SEEK);
        rig.receive_seeking();
        rig.clear();
        rig
    }

    pub fn playing(game: &Match) -> Rig {
        let mut rig = Rig::seeking();
        rig.start(match_id(), game, Some(Side::First));
        rig.clear();
        rig
    }

    pub fn watching(request: Request) -> Rig {
        let mut rig = Rig::welcomed(VERSION);
        rig.session.request(request);
        rig.start(match_id(), &new_match(Game::Chain), None);
        rig.clear();
        rig
    }

    pub fn link(&mut self, event: LinkEvent) {
        self.session.on_link(event, self.now);
    }

    pub fn receive(&mut self, message: Value) {
        self.link(LinkEvent::Message(serde_json::from_value(message).unwrap()));
    }

    pub fn welcome(&mut self, protocol: u32, in_match: bool) {
        let welcome =
            json!({"protocol": protocol, "name": "ana", "token": "token", "motd": null, "in_match": in_match});
        self.receive(json!({ "welcome": welcome }));
    }

    pub fn receive_seeking(&mut self) {
        self.receive(json!({"seeking": {"game": "chain", "mode": "race"}}));
    }

    pub fn refuse(&mut self, code: &str, about: &str) {
        self.receive(json!({"error": {"code": code, "message": "no", "about": about}}));
    }

    pub fn start(&mut self, id: MatchId, game: &Match, you: Option<Side>) {
        let player = Player { name: Name::fitting("ana"), bot: false, rating: None };
        let start = Start {
            id,
            game: game.setup().game,
            mode: game.setup().mode,
            you,
            starts_in_ms: 0,
            sides: Sides::from_fn(|side| Seat::new(player.clone(), game.lanes()[side].view())),
            clock_ms: 0,
            server_ms: self.now,
            paused_ms: None,
            rated: false,
            tally: Sides::default(),
            spectators: 0,
            seed: None,
            snapshot: you.map(|side| game.lanes()[side].clone()),
        };
        self.link(LinkEvent::Message(Box::new(ServerMessage::Start(Box::new(start)))));
    }

    /// Lets time pass, with a server that answers pings.
    pub fn wait(&mut self, ms: u64) {
        self.now += ms;
        self.receive(json!({"pong": {"sent": self.now, "server_ms": self.now}}));
    }

    pub fn wait_in_silence(&mut self, ms: u64) {
        self.now += ms;
        self.session.tick(self.now);
    }

    pub fn lose_link(&mut self) {
        self.link(LinkEvent::Closed(Error::new("lost")));
    }

    /// Waits for the retry, and opens the link that it asks for.
    pub fn reopen(&mut self) {
        self.clear();
        self.now = self.session.wake_at(self.now).unwrap();
        self.session.tick(self.now);
        assert!(self.asks_to_connect());
        self.link(LinkEvent::Opened);
    }

    /// Goes through a lost link to a server that has no seat for the player.
    pub fn reconnect(&mut self) {
        self.lose_link();
        self.reopen();
        self.clear();
        self.welcome(VERSION, false);
    }

    pub fn clear(&mut self) {
        self.events();
        self.session.take_commands();
    }

    pub fn events(&mut self) -> Vec<SessionEvent> {
        std::iter::from_fn(|| self.session.next_event()).collect()
    }

    pub fn asks_to_connect(&mut self) -> bool {
        matches!(self.session.take_commands().last(), Some(LinkCommand::Connect(_)))
    }

    /// All but pings.
    pub fn sent(&mut self) -> Vec<ClientMessage> {
        let message = |command| match command {
            LinkCommand::Send(ClientMessage::Ping { .. }) => None,
            LinkCommand::Send(message) => Some(message),
            _ => None,
        };
        self.session.take_commands().into_iter().filter_map(message).collect()
    }

    /// All but pings and `list`.
    pub fn asked(&mut self) -> Vec<ClientMessage> {
        let mut sent = self.sent();
        sent.retain(|message| *message != ClientMessage::List);
        sent
    }

    pub fn hello(&mut self) -> Hello {
        match self.sent().as_slice() {
            [ClientMessage::Hello(hello)] => hello.clone(),
            other => panic!("{other:?} is not one hello"),
        }
    }
}
