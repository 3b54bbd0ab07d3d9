//! A tournament on the real gateway, lobby and rooms, with no sockets and a clock that waits for nothing.
//!
//! Entrants move just often enough to stay in a Race, so nearly all that they are sent is the tournament's doing.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::net::Ipv4Addr;
use std::ops::Range;
use std::time::{Duration, Instant};

use tileduel_server::Settings;
use tileduel_server::internals::{Effect, PeerId, Recipients, Router, SocketEvent, WayIn};
use tileduel_shared::protocol::{ClientMessage, Encoding, Hello, ServerMessage, TournamentPlan, encode};
use tileduel_shared::{Direction, Game, MatchId, Mode, Move, Rng, Side, TournamentId};

pub const MATCH_MS: Range<u64> = 80_000..200_000;
const MOVE_EVERY_MS: u64 = 4_000;

/// For each entrant, in bytes of binary frames a second.
pub struct Traffic {
    pub tournament: f64,
    pub all: f64,
    /// The longest that the server's timers held everything else up.
    pub longest_turn: Duration,
}

#[derive(Clone, Copy)]
struct Seat {
    id: MatchId,
    seq: u32,
    resigns_at: Option<u64>,
}

pub struct Crowd {
    router: Router,
    now: u64,
    rng: Rng,
    tournament: Option<TournamentId>,
    seats: Vec<Option<Seat>>,
    turns: BinaryHeap<Reverse<(u64, usize, MatchId)>>,
    tournament_bytes: usize,
    all_bytes: usize,
}

impl Crowd {
    pub fn play(entrants: usize, minutes: u32) -> Traffic {
        let mut crowd = Crowd {
            router: Router::new(&Settings::default(), [1; 32], 0, None),
            now: 0,
            rng: Rng::new(2048),
            tournament: None,
            seats: vec![None; entrants],
            turns: BinaryHeap::new(),
            tournament_bytes: 0,
            all_bytes: 0,
        };
        crowd.enter_all(minutes);
        (crowd.tournament_bytes, crowd.all_bytes) = (0, 0);
        let mut longest_turn = Duration::ZERO;
        while crowd.now < u64::from(minutes) * 60_000 {
            longest_turn = longest_turn.max(crowd.pass_time(10));
        }
        let rate = |bytes: usize| bytes as f64 / entrants as f64 / f64::from(minutes * 60);
        Traffic { tournament: rate(crowd.tournament_bytes), all: rate(crowd.all_bytes), longest_turn }
    }

    fn enter_all(&mut self, minutes: u32) {
        for who in 0..self.seats.len() {
            self.router
                .on_socket(PeerId(who as u64), SocketEvent::Opened(Ipv4Addr::LOCALHOST.into(), WayIn::WebSocket));
            self.send(who, ClientMessage::Hello(Hello::new(format!("entrant {who:04}"))));
        }
        let plan = TournamentPlan::new("Open", Game::Classic, Mode::Race, minutes);
        self.send(0, ClientMessage::OpenTournament(plan));
        let id = self.tournament.expect("it has been opened");
        for who in 0..self.seats.len() {
            self.send(who, ClientMessage::EnterTournament { id });
        }
    }

    /// Gives how long the server's timers took.
    fn pass_time(&mut self, ms: u64) -> Duration {
        self.now += ms;
        self.router.set_clock(self.now);
        let began = Instant::now();
        self.router.advance();
        let took = began.elapsed();
        self.carry_out();
        while let Some(&Reverse((at, who, id))) = self.turns.peek()
            && at <= self.now
        {
            self.turns.pop();
            self.take_turn(who, id);
        }
        took
    }

    fn take_turn(&mut self, who: usize, id: MatchId) {
        let Some(seat) = self.seats[who].as_mut().filter(|seat| seat.id == id) else { return };
        if seat.resigns_at.is_some_and(|at| at <= self.now) {
            return self.send(who, ClientMessage::Resign);
        }
        seat.seq += 1;
        let (seq, played) = (seat.seq, Move::Slide(Direction::ALL[seat.seq as usize % 4]));
        self.turns.push(Reverse((self.now + MOVE_EVERY_MS, who, id)));
        self.send(who, ClientMessage::Play { seq, played, at: None });
    }

    fn send(&mut self, who: usize, message: ClientMessage) {
        self.router.on_socket(PeerId(who as u64), SocketEvent::Message(message));
        self.carry_out();
    }

    fn carry_out(&mut self) {
        let mut effects = Vec::new();
        self.router.take_effects(&mut effects);
        for effect in effects {
            match effect {
                Effect::Send(Recipients::Few(peers), message) => {
                    self.deliver(&Vec::from_iter(peers.into_iter().flatten()), &message)
                }
                Effect::Send(Recipients::Crowd(peers), message) => self.deliver(&peers, &message),
                Effect::Ping(peer) => self.router.on_socket(peer, SocketEvent::Alive),
                _ => {}
            }
        }
    }

    fn deliver(&mut self, peers: &[PeerId], message: &ServerMessage) {
        let bytes = encode(message, Encoding::Binary).len() * peers.len();
        self.all_bytes += bytes;
        match message {
            ServerMessage::Tournament(tournament) => {
                self.tournament = Some(tournament.id);
                self.tournament_bytes += bytes;
            }
            ServerMessage::Paired { .. } => self.tournament_bytes += bytes,
            ServerMessage::Start(start) => {
                let length_ms = MATCH_MS.start + u64::from(self.rng.below((MATCH_MS.end - MATCH_MS.start) as u32));
                let resigns_at = (start.you == Some(Side::First)).then_some(self.now + length_ms);
                for peer in peers {
                    self.seats[peer.0 as usize] = Some(Seat { id: start.id, seq: 0, resigns_at });
                    self.turns.push(Reverse((self.now + MOVE_EVERY_MS, peer.0 as usize, start.id)));
                }
            }
            ServerMessage::End(_) => {
                for peer in peers {
                    self.seats[peer.0 as usize] = None;
                }
            }
            _ => {}
        }
    }
}
