//! A simulated person at a real client session, and a record of what their screen was told.

use std::collections::{BTreeMap, BTreeSet};

use tileduel_client::internals::{Credentials, Keyring, Request, Session, SessionEvent, Target};
use tileduel_client::{Address, Store};
use tileduel_shared::bots::Level;
use tileduel_shared::protocol::End;
use tileduel_shared::{Board, Cell, Direction, Game, InviteCode, MatchId, Mode, Move, Name, Rng, Sides, Text};

#[derive(Clone, Copy)]
pub struct Habits {
    pub game: Game,
    pub mode: Mode,
    /// One in so many steps in a match is a whim, such as resigning. 0 for never.
    pub whims: u32,
    pub pace_ms: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Player,
    Spectator,
    /// Sits in the lobby, and only talks.
    Idler,
}

pub struct Visitor {
    pub role: Role,
    pub session: Session,
    /// The link that they listen to.
    pub link: Option<usize>,
    /// The newest protocol version that their client speaks.
    version: u32,
    store: Store,
    keyring: Keyring,
    credentials: Credentials,
    /// Each match that came into view, and whether it is between built-in bots, which is not recorded.
    pub seen: BTreeMap<MatchId, bool>,
    pub told: Vec<(End, Sides<Board>)>,
    /// The matches that the server knew nothing of when the link came back.
    pub missed: BTreeSet<MatchId>,
    pub moves: u64,
    pub corrections: u64,
    pub resumed: u64,
    asked_at: Option<u64>,
    dozes_until: u64,
}

fn session(credentials: &Credentials, version: u32) -> Session {
    Session::new(Target::Remote(Address::default()), credentials.clone()).with_newest_protocol(version)
}

impl Visitor {
    pub fn new(number: usize, role: Role, version: u32) -> Visitor {
        let name = Name::fitting(&format!("p{number}"));
        let credentials = Credentials { guest: role == Role::Spectator, ..Credentials::new(name) };
        Visitor {
            role,
            session: session(&credentials, version),
            link: None,
            version,
            store: Store::in_memory(),
            keyring: Keyring::default(),
            credentials,
            seen: BTreeMap::new(),
            told: Vec::new(),
            missed: BTreeSet::new(),
            moves: 0,
            corrections: 0,
            resumed: 0,
            asked_at: None,
            dozes_until: 0,
        }
    }

    /// The program is started again, with the files that it had.
    pub fn restart(&mut self) {
        self.session = session(&self.credentials, self.version);
        self.asked_at = None;
    }

    pub fn observe(&mut self) {
        if let Some(duel) = self.session.duel().filter(|duel| duel.missed) {
            self.missed.insert(duel.start.id);
        }
        while let Some(event) = self.session.next_event() {
            self.keyring.serve(&event, &mut self.session, &mut self.store);
            match (event, self.session.duel()) {
                (SessionEvent::Started { is_new }, Some(duel)) => {
                    self.seen.entry(duel.start.id).or_insert(duel.start.sides.iter().all(|seat| seat.bot));
                    self.resumed += u64::from(!is_new && duel.start.starts_in_ms == 3_000);
                }
                (SessionEvent::Ended, Some(duel)) => {
                    self.corrections += u64::from(duel.timeline.corrections);
                    if let Some(end) = &duel.end {
                        self.told.push((end.clone(), Sides::from_fn(|side| duel.view(side).board)));
                    }
                }
                (SessionEvent::Failed(_), _) => self.restart(),
                _ => {}
            }
        }
    }

    /// Does one thing. Unless `eager`, the visitor starts nothing new. `codes` are the others' open invites.
    pub fn act(&mut self, habits: Habits, eager: bool, codes: &[InviteCode], now: u64, rng: &mut Rng) {
        if self.session.name().is_some() && eager && rng.chance(4) {
            self.session.chat(Text::new(format!("{} says {now}", self.credentials.name)));
        }
        if self.role == Role::Idler {
            return;
        }
        let whim = habits.whims > 0 && rng.below(habits.whims) == 0;
        match self.session.duel().map(|duel| (duel.is_over(), duel.start.you.map(|you| duel.view(you).board))) {
            _ if now < self.dozes_until => {}
            Some((false, Some(_))) if whim && rng.chance(40) => self.dozes_until = now + u64::from(rng.below(35_000)),
            Some((false, Some(_))) if whim && rng.chance(30) => self.session.leave(),
            Some((false, Some(_))) if whim => {
                self.session.resign();
            }
            Some((false, Some(board))) => self.moves += u64::from(self.session.play(some_move(&board, rng), now)),
            Some((false, None)) if !whim && eager => {}
            Some((true, Some(_))) if eager && rng.chance(60) => {
                self.session.offer_rematch();
            }
            Some((true, _)) if rng.chance(70) => {}
            Some(_) => {
                self.session.leave();
                self.asked_at = None;
            }
            None if self.asked_at.is_some_and(|at| now < at + 4_000) => {}
            None if !eager => self.session.leave(),
            None => {
                self.asked_at = Some(now);
                self.session.request(self.request(habits, codes, rng));
            }
        }
    }

    fn request(&self, habits: Habits, codes: &[InviteCode], rng: &mut Rng) -> Request {
        let Habits { game, mode, whims, .. } = habits;
        let follow = Request::Follow { name: Name::fitting(&format!("p{}", rng.below(3))) };
        match (self.role, codes.first()) {
            (Role::Spectator, _) if rng.chance(30) => Request::Tv { step: 1 },
            (Role::Spectator, _) => follow,
            _ if whims == 0 => Request::Seek { game, mode },
            (_, Some(code)) if rng.chance(80) => Request::Join { code: code.clone() },
            _ if rng.chance(15) => Request::Invite { game, mode },
            _ if rng.chance(10) => Request::Challenge { game, mode, level: Level::ALL[1] },
            _ if rng.chance(5) => follow,
            _ => Request::Seek { game, mode },
        }
    }
}

fn some_move(board: &Board, rng: &mut Rng) -> Move {
    match board {
        Board::Gems(grid) => grid
            .legal_swaps()
            .nth(rng.below(6) as usize)
            .map_or(Move::Swap(Cell(0, 0), Cell(0, 1)), |(a, b)| Move::Swap(a, b)),
        _ => Move::Slide(Direction::ALL[[0, 0, 3, 3, 3, 1, 1, 2][rng.below(8) as usize]]),
    }
}
