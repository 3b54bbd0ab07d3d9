//! A simulated person at a real client session, and a record of what their screen was told.

use std::collections::{BTreeMap, BTreeSet};

use tileduel_client::internals::{Credentials, Keyring, MatchView, Request, Session, SessionEvent, Target};
use tileduel_client::{Address, Store};
use tileduel_shared::bots::Level;
use tileduel_shared::{Board, Cell, Direction, Game, InviteCode, MatchId, Mode, Move, Name, Rng, Text};

use crate::ending::Ending;
use crate::entrant;
use crate::friend::Friend;
use crate::tally::{Count, Tally};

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
    /// Goes to parties, and challenges, stars, blocks and follows the other friends.
    Friend,
    /// A friend who never makes a move.
    Sleeper,
    /// Enters a tournament, and pauses, leaves and does other things in between.
    Entrant,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mood {
    Eager,
    /// Plays on, and stays where they are.
    Still,
    /// Plays on, and leaves all else.
    Leaving,
}

pub struct Told {
    pub id: MatchId,
    pub ending: Ending,
}

pub struct Visitor {
    number: usize,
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
    pub told: Vec<Told>,
    /// The matches that the server knew nothing of when the link came back.
    pub missed: BTreeSet<MatchId>,
    pub was_replaced: bool,
    pub tally: Tally,
    pub last_party: Option<InviteCode>,
    asked_at: Option<u64>,
    dozes_until: u64,
}

pub fn name_of(number: usize) -> Name {
    Name::fitting(&format!("p{number}"))
}

fn session(credentials: &Credentials, version: u32) -> Session {
    Session::new(Target::Remote(Address::default()), credentials.clone()).with_newest_protocol(version)
}

impl Visitor {
    pub fn new(number: usize, role: Role, version: u32) -> Visitor {
        let credentials = Credentials { guest: role == Role::Spectator, ..Credentials::new(name_of(number)) };
        Visitor {
            number,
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
            was_replaced: false,
            tally: Tally::default(),
            last_party: None,
            asked_at: None,
            dozes_until: 0,
        }
    }

    /// The one that they ask for.
    pub fn name(&self) -> &Name {
        &self.credentials.name
    }

    /// The program is started again, with the files that it had.
    pub fn restart(&mut self) {
        self.session = session(&self.credentials, self.version);
        self.asked_at = None;
    }

    pub fn observe(&mut self) {
        if let Some(view) = self.session.view().filter(|view| view.is_over() && view.ending().is_none()) {
            self.missed.insert(view.id());
        }
        if let Some(party) = self.session.party() {
            self.last_party = Some(party.code.clone());
        }
        while let Some(event) = self.session.next_event() {
            self.keyring.serve(&event, &mut self.session, &mut self.store);
            match event {
                SessionEvent::Started { is_new } => self.note_start(is_new),
                SessionEvent::Ended => self.note_end(),
                SessionEvent::Failed(cause) => {
                    self.was_replaced |= cause.to_string().contains("from somewhere else");
                    self.restart();
                }
                _ => {}
            }
        }
    }

    fn note_start(&mut self, is_new: bool) {
        let activity = self.session.activity();
        self.tally.note(Count::FollowedMatches, is_new && activity.followed().is_some());
        self.tally.note(Count::TopMatches, activity.is_beside_standings());
        match activity.view() {
            Some(MatchView::Duel(duel)) => {
                self.seen.entry(duel.start.id).or_insert(duel.start.sides.iter().all(|seat| seat.bot));
                self.tally.note(Count::Resumed, !is_new && duel.start.starts_in_ms == 3_000);
            }
            Some(MatchView::Royale(royale)) => {
                self.seen.insert(royale.start.id, false);
                self.tally.note(Count::RoyalesResumed, !is_new && royale.start.starts_in_ms == 3_000);
                self.tally.note(Count::RoyalesOnTv, is_new && activity.is_tv());
            }
            None => {}
        }
    }

    fn note_end(&mut self) {
        let Some(view) = self.session.view() else { return };
        self.tally.note(Count::Corrections, view.timeline().corrections);
        self.tally.note(Count::RoyalesEndedUnseen, view.royale().is_some_and(|royale| royale.replay.is_some()));
        if let Some(ending) = Ending::of_view(view) {
            self.told.push(Told { id: view.id(), ending });
        }
    }

    /// Does one thing. `codes` are those of the invites and parties that the visitor knows of.
    pub fn act(&mut self, habits: Habits, mood: Mood, codes: &[InviteCode], now: u64, rng: &mut Rng) {
        let eager = mood == Mood::Eager;
        if self.session.name().is_some() && eager && rng.chance(4) {
            self.session.chat(Text::new(format!("{} says {now}", self.name())), habits.game, habits.mode);
        }
        if self.role == Role::Idler || now < self.dozes_until {
            return;
        }
        let whim = habits.whims > 0 && rng.below(habits.whims) == 0;
        let is_friend = matches!(self.role, Role::Friend | Role::Sleeper);
        if let Some(board) = self.session.view().filter(|view| view.is_at_stake()).and_then(own_board) {
            return self.play(&board, whim, now, rng);
        }
        match self.session.view().map(|view| (view.is_over(), view.is_own())) {
            _ if mood == Mood::Still => {}
            _ if is_friend && eager => {
                Friend { number: self.number, session: &mut self.session, habits, codes, rng }.act()
            }
            _ if self.role == Role::Entrant && eager => {
                entrant::act(self.number, &mut self.session, habits, codes, rng)
            }
            Some((false, true)) if !whim => {}
            Some((false, false)) if !whim && eager => {}
            Some((true, true)) if eager && rng.chance(60) => {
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

    fn play(&mut self, board: &Board, whim: bool, now: u64, rng: &mut Rng) {
        if self.role == Role::Sleeper {
            return;
        }
        if !whim {
            self.tally.note(Count::Moves, self.session.play(some_move(board, rng), now));
        } else if rng.chance(40) {
            self.dozes_until = now + u64::from(rng.below(35_000));
        } else if rng.chance(30) {
            self.session.leave();
        } else {
            self.session.resign();
        }
    }

    fn request(&self, habits: Habits, codes: &[InviteCode], rng: &mut Rng) -> Request {
        let Habits { game, mode, whims, .. } = habits;
        let follow = Request::Follow { name: name_of(rng.below(3) as usize) };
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

fn own_board(view: &MatchView) -> Option<Board> {
    match view {
        MatchView::Duel(duel) => Some(duel.view(duel.start.you?).board),
        MatchView::Royale(royale) => Some(royale.view(royale.you()?).board),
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
