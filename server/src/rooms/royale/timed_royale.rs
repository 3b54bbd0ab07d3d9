//! A Royale on the server's clock, with its players, in each form that others take it in.

use tileduel_shared::protocol::{self, RoyaleEnd, RoyaleStart, RoyaleUpdate};
use tileduel_shared::replay::{Replay, RoyaleReplay};
use tileduel_shared::versus::royale::{Report, Royale, RoyaleLog, RoyaleOutcome};
use tileduel_shared::versus::{Input, Lane};
use tileduel_shared::{Mode, Move, Update};

use crate::events::{BotJob, History, JournalEntry, Opening, Progress, Refusal, RoomId, Seat};
use crate::rooms::journaling::Journaled;
use crate::rooms::match_clock::MatchClock;
use crate::rooms::mover::{Mover, check_move};

pub(super) struct TimedRoyale {
    pub opening: Opening,
    game: Royale,
    pub clock: MatchClock,
    movers: Vec<Mover>,
    /// What the match has reported, and nobody has been sent yet.
    pub reports: Vec<Report>,
    journaled: Journaled,
}

impl TimedRoyale {
    /// Its clock stands still until [`TimedRoyale::start`].
    pub fn new(opening: Opening, history: Option<&History>) -> TimedRoyale {
        let game = match history {
            Some(History { log, progress, .. }) => {
                let log = RoyaleLog::try_from(log.clone()).expect("the journal gives only whole logs");
                Royale::replay(opening.info.setup, &log, &progress.reached, &mut Vec::new())
            }
            None => Royale::new(opening.info.setup, opening.contestants.len()),
        };
        TimedRoyale {
            clock: stopped_clock(&game),
            movers: opening.contestants.iter().map(|_| Mover::default()).collect(),
            opening,
            game,
            reports: Vec::new(),
            journaled: Journaled::default(),
        }
    }

    pub fn game(&self) -> &Royale {
        &self.game
    }

    pub fn sides(&self) -> std::ops::Range<usize> {
        0..self.movers.len()
    }

    /// The sides that are no built-in bots.
    pub fn people(&self) -> impl Iterator<Item = usize> {
        self.sides().filter(|&side| !self.opening.contestants[side].is_built_in())
    }

    pub fn is_in(&self, side: usize) -> bool {
        !self.game.lanes()[side].is_done()
    }

    /// Begins the countdown.
    pub fn start(&mut self, now: u64) {
        self.clock.start(now);
        for (side, contestant) in self.opening.contestants.iter().enumerate() {
            self.movers[side].start(contestant.occupant, self.game.setup(), side);
        }
    }

    pub fn stop(&mut self) {
        self.clock = stopped_clock(&self.game);
    }

    /// Gives the answer to a move that the match has not taken, which is for its sender alone.
    pub fn play(
        &mut self,
        side: usize,
        seq: u32,
        played: Move,
        claimed_at: Option<u32>,
        now: u64,
    ) -> Result<Option<Update>, Refusal> {
        if let Some(answer) = check_move(self.game.setup().game, &self.game.lanes()[side], seq, played)? {
            return Ok(Some(answer));
        }
        if !self.clock.is_running(now) || !self.is_in(side) {
            return Ok(Some(self.game.skip_move(side)));
        }
        let at = self.movers[side].time_of_move(claimed_at, self.clock.time(now));
        self.game.apply(side, at, Input::Move(played), &mut self.reports);
        Ok(None)
    }

    /// Takes an input at the present time, even if the clock stands still.
    pub fn apply(&mut self, side: usize, input: Input, now: u64) {
        self.game.apply(side, self.clock.time(now), input, &mut self.reports);
    }

    /// The server's time at which a timer or a bot is next due.
    pub fn deadline(&self) -> Option<u64> {
        let due = |side: usize| Some(self.movers[side].due(self.game.next_deadline(side)?));
        self.clock.reaches(self.sides().filter_map(due).min()?)
    }

    /// Fires the timers that no late move can still come before, and gives the bots whose turn it is to think.
    pub fn advance(&mut self, room: RoomId, now: u64) -> Vec<BotJob> {
        let mut jobs = Vec::new();
        if !self.clock.is_running(now) {
            return jobs;
        }
        let time = self.clock.time(now);
        let settled: Vec<u32> = self.movers.iter().map(|mover| mover.settled_by(time)).collect();
        self.game.advance(&settled, &mut self.reports);
        for (side, mover) in (0..).zip(&mut self.movers) {
            if let Some((bot, view)) = mover.take_due_bot(&self.game.lanes()[usize::from(side)], time) {
                jobs.push(BotJob { room, id: self.opening.info.id, seat: Seat::Royale(side), bot, view, choice: None });
            }
        }
        jobs
    }

    pub fn on_bot(&mut self, job: BotJob, now: u64) {
        let side = job.seat.index();
        self.movers[side].return_bot(job.bot, self.clock.time(now));
        if let Some(played) = job.choice.filter(|_| self.clock.is_running(now)) {
            self.apply(side, Input::Move(played), now);
        }
    }

    pub fn update(&self, side: usize, update: Update) -> RoyaleUpdate {
        let aims = self.game.setup().mode == Mode::Battle && !update.status.done;
        let target = if aims { self.game.exits().target(side, update.at) } else { None };
        RoyaleUpdate::new(side, update, target)
    }

    /// The match as it stands, for one of its players or else for a spectator.
    pub fn start_message(&self, you: Option<usize>, paused_ms: Option<u32>, spectators: u32, now: u64) -> RoyaleStart {
        let setup = self.game.setup();
        let lanes = self.game.lanes();
        let seat = |side: usize| {
            let player = self.opening.contestants[side].identity.player(Some(setup.game));
            protocol::Seat::new(player, lanes[side].view())
        };
        RoyaleStart {
            id: self.opening.info.id,
            game: setup.game,
            mode: setup.mode,
            you: you.map(|side| side as u8),
            starts_in_ms: self.clock.countdown_ms(now),
            sides: self.sides().map(seat).collect(),
            exits: self.game.exits().clone(),
            clock_ms: self.clock.time(now),
            server_ms: now,
            paused_ms,
            spectators,
            seed: you.map(|_| setup.seed),
            snapshot: you.map(|side| lanes[side].clone()),
        }
    }

    pub fn end(&self, outcome: &RoyaleOutcome, unsaved: bool) -> Box<RoyaleEnd> {
        Box::new(RoyaleEnd {
            id: self.opening.info.id,
            places: outcome.places.clone(),
            reason: outcome.reason,
            scores: self.game.lanes().iter().map(Lane::score).collect(),
            exits: self.game.exits().clone(),
            unsaved,
        })
    }

    pub fn replay(&self, outcome: &RoyaleOutcome) -> Replay {
        let info = self.opening.info;
        let names = self.opening.contestants.iter().map(|contestant| contestant.identity.name.clone()).collect();
        Replay::Royale(RoyaleReplay::new(info.id, info.played_at, names, &self.game, outcome))
    }

    pub fn journal_entry(&mut self, whole: bool, left: &[bool]) -> JournalEntry {
        let progress = Progress { reached: self.game.lanes().iter().map(Lane::clock).collect(), left: left.into() };
        self.journaled.entry(self.opening.info.id, whole, || self.opening.clone(), self.game.log().bytes(), progress)
    }
}

fn stopped_clock(game: &Royale) -> MatchClock {
    MatchClock::standing_at(game.lanes().iter().map(Lane::clock).max().unwrap_or(0))
}
