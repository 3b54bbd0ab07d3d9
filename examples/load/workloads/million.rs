//! The lobby of a cluster by itself, fed what 1,000,000 online players and their rooms would send. There is no socket.
//!
//! Of each hundred, 80 play, 5 watch TV and 15 sit in the lobby. A match takes 60 to 240 s, and each player says one line
//! in it. Then they ask for the lists and seek again, or one in twelve makes way for a newcomer. Time is simulated.
//! What counts is the lobby's own work, with decoding all that it gets and encoding all that it sends. What goes to
//! every server is encoded once.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::time::{Duration, Instant};

use tileduel_server::Settings;
use tileduel_server::internals::{
    Account, Answer, Arrival, Claim, Effect, Envelope, GatewayToLobby, Identity, Job, LeaseAnswer, LobbyToRoom,
    MatchEnd, Opening, PeerId, Remembered, RoomId, RoomToLobby, Roster, Router, Saved, ServerId, Standing, TokenHash,
    Vocabulary, WayIn,
};
use tileduel_shared::protocol::{ClientMessage, Encoding, End, RatingChange, VERSION, decode, encode};
use tileduel_shared::versus::Reason;
use tileduel_shared::{Game, MatchId, Mode, Name, Rng, Secret, Side, Sides, Text};

use crate::figure::Figure;
use crate::harness::{Harness, ROUNDS};
use crate::options::Options;
use crate::rounds::percentile;
use crate::{Result, kernel};

const PLAYERS: usize = 1_000_000;
const SERVER: ServerId = ServerId(1);
const STEP_MS: u64 = 10;
/// A server with 4,000 rooms sends the standings of 1,000 of them twice a second.
const STEPS_A_REPORT: usize = 200;
const ROOMS_A_REPORT: usize = 1_000;

pub fn seconds(options: &Options) -> u64 {
    options.seconds_a_server(options.seconds)
}

pub async fn run(harness: &Harness) -> Result<Vec<Figure>> {
    harness.bar.set_prefix("the lobby alone");
    harness.bar.set_message("filling it");
    let (options, empty_kib) = (&harness.options, kernel::resident_kib(std::process::id())?);
    let mut world = World::new()?;
    let players = options.scaled(PLAYERS);
    for number in 0..players {
        world.arrive(number % 20);
        if number % 1_000 == 999 {
            world.deliver()?;
        }
    }
    world.run_for(options.warm_up, harness).await?;
    let (mut shares, matches_before) = (Vec::new(), world.matches_ended);
    world.longest_step = Duration::ZERO;
    for _ in 0..ROUNDS {
        shares.push(100.0 * world.run_for(options.seconds, harness).await?.as_secs_f64() / options.seconds as f64);
    }
    let lists = world.router.lists().ok_or("there is no lobby")?;
    let grown_kib = kernel::resident_kib(std::process::id())? - empty_kib;
    Ok(vec![
        Figure::new("Share of a core", percentile(shares.into_iter(), 50), "%").target(100.0, 25.0),
        Figure::new("Longest step", world.longest_step.as_secs_f64() * 1e3, "ms"),
        Figure::new("Online", lists.online_count.into(), ""),
        Figure::new("Live matches", lists.live_count.into(), ""),
        Figure::new(
            "Results a second",
            ((world.matches_ended - matches_before) / (ROUNDS * options.seconds)) as f64,
            "",
        ),
        Figure::new("Memory a player, with the generator's", grown_kib / players as f64, "KiB"),
    ])
}

struct Room {
    id: RoomId,
    opening: Box<Opening>,
}

struct World {
    router: Router,
    now: u64,
    rng: Rng,
    arrivals: u64,
    /// Encoded, as they come from other servers.
    inbox: Vec<Vec<u8>>,
    /// By when they end.
    rooms: BTreeMap<(u64, RoomId), Room>,
    /// The live matches, in as many groups as take turns to report.
    reporting: Vec<BTreeMap<RoomId, MatchId>>,
    matches_ended: u64,
    longest_step: Duration,
}

impl World {
    fn new() -> Result<World> {
        let mut router = Router::for_cluster(&Settings::default(), [1; 32]);
        router.let_caller_carry();
        router.on_storage(Answer::Lease(LeaseAnswer::Joined(SERVER, Roster { version: 1, servers: vec![SERVER] })));
        let (inbox, rooms, longest_step) = Default::default();
        let reporting = vec![BTreeMap::new(); STEPS_A_REPORT];
        let mut world = World {
            router,
            now: 0,
            rng: Rng::new(1),
            arrivals: 0,
            inbox,
            rooms,
            reporting,
            matches_ended: 0,
            longest_step,
        };
        for _ in 0..3 {
            world.deliver()?;
        }
        Ok(world)
    }

    /// Gives the time that the lobby has taken.
    async fn run_for(&mut self, seconds: u64, harness: &Harness) -> Result<Duration> {
        let mut taken = Duration::ZERO;
        for _ in 0..seconds {
            for _ in 0..1_000 / STEP_MS {
                self.now += STEP_MS;
                self.end_matches();
                self.report_standings();
                taken += self.deliver()?;
            }
            harness.bar.inc(1);
            tokio::task::yield_now().await;
        }
        Ok(taken)
    }

    fn deliver(&mut self) -> Result<Duration> {
        let mut effects = Vec::new();
        let began = Instant::now();
        self.router.set_clock(self.now);
        for bytes in self.inbox.drain(..) {
            self.router.on_carried(decode(&bytes, Encoding::Binary)?);
        }
        self.router.advance();
        self.router.take_effects(&mut effects);
        for effect in &effects {
            if let Effect::Carry(envelope) = effect {
                std::hint::black_box(encode(envelope, Encoding::Binary));
            }
        }
        let taken = began.elapsed();
        self.longest_step = self.longest_step.max(taken);
        for effect in effects {
            self.answer(effect);
        }
        Ok(taken)
    }

    fn answer(&mut self, effect: Effect) {
        match effect {
            Effect::Store(Job::Recall(recall)) => self.router.on_storage(recall.answer(Remembered::default())),
            Effect::Carry(envelope) => match *envelope {
                Envelope::LobbyToRoom(id, LobbyToRoom::Open(opening, _)) => self.open(Room { id, opening }),
                report @ Envelope::Report(..) => self.send(report),
                _ => {}
            },
            _ => {}
        }
    }

    fn send(&mut self, envelope: Envelope) {
        self.inbox.push(encode(&envelope, Encoding::Binary));
    }

    fn request(&mut self, peer: PeerId, message: ClientMessage, finished_in: Option<RoomId>) {
        self.send(Envelope::GatewayToLobby(peer, GatewayToLobby::Request { message, finished_in }));
    }

    /// `habit` is one of 20.
    fn arrive(&mut self, habit: usize) {
        self.arrivals += 1;
        let (peer, name) = (PeerId(SERVER.id(self.arrivals)), format!("player-{}", self.arrivals));
        let ratings = Vec::from_iter(Game::ALL.iter().map(|&game| (game, 1_100 + self.rng.below(800) as i32)));
        let identity =
            Identity { name: Name::fitting(&name), account: Some(Account(self.arrivals as i64)), bot: false, ratings };
        let (address, known) = (Ipv4Addr::from_bits(self.arrivals as u32).into(), Vocabulary::of(VERSION));
        let arrival = Arrival { address, way: WayIn::WebSocket, known, connected_at: self.now as i64 };
        let token = TokenHash::of(&Secret::new(name));
        for claim in [Claim::Returning { bot: false }, Claim::Stored(identity)] {
            self.send(Envelope::GatewayToLobby(peer, GatewayToLobby::Enter { token, claim, arrival: arrival.clone() }));
        }
        match habit {
            0..16 => self.seek(peer),
            16 => self.request(peer, ClientMessage::Tv { step: 0 }, None),
            _ => {}
        }
    }

    fn seek(&mut self, peer: PeerId) {
        let (game, mode) = (Game::ALL[self.rng.below(4) as usize], Mode::ALL[self.rng.below(2) as usize]);
        self.request(peer, ClientMessage::Seek { game, mode }, None);
    }

    fn open(&mut self, room: Room) {
        self.send(Envelope::RoomToLobby(room.id, RoomToLobby::Opened));
        // The first matches are taken to be under way, so that results come at their steady rate from the start.
        let length_ms = if self.now == 0 { self.rng.below(150_000) } else { 60_000 + self.rng.below(180_000) };
        self.reporting[room.id.0 as usize % STEPS_A_REPORT].insert(room.id, room.opening.info.id);
        self.rooms.insert((self.now + u64::from(length_ms), room.id), room);
    }

    fn report_standings(&mut self) {
        let due = &self.reporting[(self.now / STEP_MS) as usize % STEPS_A_REPORT];
        let clock_ms = self.now as u32;
        let standings = Vec::from_iter(due.values().map(|&id| Standing {
            id,
            scores: Sides([clock_ms; 2]),
            clock_ms,
            is_paused: false,
        }));
        for of_one_server in standings.chunks(ROOMS_A_REPORT) {
            self.send(Envelope::Standings(of_one_server.into()));
        }
    }

    fn end_matches(&mut self) {
        while let Some(first) = self.rooms.first_entry().filter(|first| first.key().0 <= self.now) {
            let room = first.remove();
            self.reporting[room.id.0 as usize % STEPS_A_REPORT].remove(&room.id);
            self.end(&room);
        }
    }

    fn end(&mut self, Room { id: room, opening }: &Room) {
        self.matches_ended += 1;
        let accounts = Sides::from_fn(|side| opening.contestants[side as usize].identity.account);
        let peers = accounts.0.map(|account| account.map(|Account(number)| PeerId(SERVER.id(number as u64))));
        for peer in peers.into_iter().flatten() {
            self.request(peer, ClientMessage::Chat { text: Text::new("good game") }, None);
        }
        let (id, game) = (opening.info.id, opening.info.setup.game);
        let rating = 1_100 + self.rng.below(800) as i32;
        let ratings = Some(Sides([RatingChange { before: rating, after: rating }; 2]));
        let (scores, tally) = (Sides([900, 800]), Sides([1, 0]));
        let end =
            End { id, winner: Some(Side::First), reason: Reason::KnockedOut, scores, tally, ratings, unsaved: false };
        for event in [
            RoomToLobby::Decided { aborted_by: None },
            RoomToLobby::Saved(Saved { id, game, accounts, ratings, last_rated_today: false, tournament: None }, peers),
            RoomToLobby::Ended(MatchEnd::Duel(end)),
        ] {
            self.send(Envelope::RoomToLobby(*room, event));
        }
        for peer in peers.into_iter().flatten() {
            self.send(Envelope::GatewayToLobby(peer, GatewayToLobby::SawResult));
            if self.rng.below(12) == 0 {
                self.send(Envelope::GatewayToLobby(peer, GatewayToLobby::Disconnected));
                self.arrive(0);
            } else {
                self.request(peer, ClientMessage::Leave, Some(*room));
                self.request(peer, ClientMessage::List, None);
                self.seek(peer);
            }
        }
    }
}
