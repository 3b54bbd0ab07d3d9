//! A Royale: 3 to 16 of a duel's lanes, as a pure state machine beside [`super::Match`]. Its sides are numbered from 0.

mod exits;
mod log;
mod places;
#[cfg(test)]
mod tests;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use exits::{Exit, Exits, TARGET_EVERY};
pub use log::RoyaleLog;
pub use places::RoyaleOutcome;

use super::rules::{FLIGHT, LAG_ALLOWANCE};
use super::{Input, Lane, Reason, Setup};
use crate::{Event, Update};

pub const FEWEST_PLAYERS: usize = 3;
pub const MOST_PLAYERS: usize = 16;

/// An attack in a Royale, as it is announced to its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Attack {
    pub from: u8,
    pub to: u8,
    pub amount: u32,
    pub arrives_at: u32,
}

/// What a Royale has to tell. An update's own `side` means nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Report {
    Update(usize, Update),
    Attack(Attack),
    Exit(usize, Exit),
}

impl Report {
    /// In match time. An attack happens as it takes flight.
    pub fn at(&self) -> u32 {
        match self {
            Report::Update(_, update) => update.at,
            Report::Attack(attack) => attack.arrives_at.saturating_sub(FLIGHT),
            Report::Exit(_, exit) => exit.at,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Royale {
    setup: Setup,
    lanes: Vec<Lane>,
    exits: Exits,
    /// All that have been sent, from which knock-outs are credited.
    attacks: Vec<Attack>,
    /// The inputs that changed the game, in the order that they were applied.
    log: RoyaleLog,
    outcome: Option<RoyaleOutcome>,
}

impl Royale {
    pub fn new(setup: Setup, players: usize) -> Royale {
        let players = players.clamp(FEWEST_PLAYERS, MOST_PLAYERS);
        let exits = Exits(vec![None; players]);
        let lanes = vec![Lane::in_royale(setup, exits.time_limit(setup.mode)); players];
        Royale { setup, lanes, exits, attacks: Vec::new(), log: RoyaleLog::default(), outcome: None }
    }

    /// Plays a log from the start, and runs each side's timers up to where its clock had `reached`.
    pub fn replay(setup: Setup, log: &RoyaleLog, reached: &[u32], reports: &mut Vec<Report>) -> Royale {
        let mut replayed = Royale::new(setup, reached.len());
        for (side, at, input) in log.inputs().filter(|&(side, ..)| side < reached.len()) {
            replayed.apply(side, at, input, reports);
        }
        // The last input may settle the result while other sides' timers had already run further.
        replayed.outcome = None;
        replayed.advance(reached, reports);
        replayed
    }

    pub fn setup(&self) -> Setup {
        self.setup
    }

    pub fn lanes(&self) -> &[Lane] {
        &self.lanes
    }

    pub fn exits(&self) -> &Exits {
        &self.exits
    }

    pub fn log(&self) -> &RoyaleLog {
        &self.log
    }

    pub fn outcome(&self) -> Option<&RoyaleOutcome> {
        self.outcome.as_ref()
    }

    /// The result if it were to end now, for a reason from outside the game.
    pub fn cut_short(&self, reason: Reason) -> RoyaleOutcome {
        RoyaleOutcome { places: places::places(&self.lanes, &self.exits), reason }
    }

    /// Takes an input at `at`, or at the side's clock if that is later. A move always gets an update.
    pub fn apply(&mut self, side: usize, at: u32, input: Input, reports: &mut Vec<Report>) {
        if let Input::Move(played) = input
            && (self.outcome.is_some() || self.setup.game.check(played).is_err())
        {
            reports.push(Report::Update(side, self.skip_move(side)));
            return;
        }
        if self.outcome.is_some() {
            return;
        }
        self.pull_all(at, reports);
        let mut updates = Vec::new();
        if self.lanes[side].apply(at, input, &mut updates) {
            self.log.push(side, self.lanes[side].clock(), input);
        }
        self.report(side, updates, reports);
        self.outcome = places::decide(self.setup.mode, &self.lanes, &self.exits);
    }

    /// Answers a move that came while nobody may move, such as in the countdown.
    pub fn skip_move(&mut self, side: usize) -> Update {
        self.lanes[side].skip_move()
    }

    /// Fires each side's timers up to and including its time in `to`.
    pub fn advance(&mut self, to: &[u32], reports: &mut Vec<Report>) {
        if self.outcome.is_some() {
            return;
        }
        self.pull_all(to.iter().copied().max().unwrap_or(0), reports);
        for (side, &to) in to.iter().enumerate().take(self.lanes.len()) {
            self.advance_side(side, to, reports);
        }
        self.outcome = places::decide(self.setup.mode, &self.lanes, &self.exits);
    }

    /// The time on a side's own timeline at which [`Royale::advance`] next has work for it.
    pub fn next_deadline(&self, side: usize) -> Option<u32> {
        let lane = &self.lanes[side];
        let timer = lane.next_timer().filter(|_| self.outcome.is_none())?;
        if self.exits.still_in() > 1 {
            return Some(timer);
        }
        match self.exits.0.iter().flatten().map(|exit| exit.at).max() {
            // The result waits for the last side's timeline to pass the moment at which it became the last.
            Some(moment) if moment >= lane.clock() => Some(timer.min(moment + 1)),
            _ => Some(timer),
        }
    }

    /// Keeps every timeline within the lag allowance, so that no attack or exit can bear on a side's past.
    fn pull_all(&mut self, at: u32, reports: &mut Vec<Report>) {
        let earliest = at.saturating_sub(LAG_ALLOWANCE);
        for side in 0..self.lanes.len() {
            if self.lanes[side].clock() < earliest {
                self.advance_side(side, earliest, reports);
            }
        }
    }

    fn advance_side(&mut self, side: usize, to: u32, reports: &mut Vec<Report>) {
        let mut updates = Vec::new();
        self.lanes[side].advance(to, &mut updates);
        self.report(side, updates, reports);
    }

    /// Passes on what a lane has done, with the attacks that it sent and its exit.
    fn report(&mut self, side: usize, updates: Vec<Update>, reports: &mut Vec<Report>) {
        for update in updates {
            for event in &update.events {
                if let Event::Attack { amount, arrives_at } = *event
                    && let Some(target) = self.exits.target(side, update.at)
                {
                    let attack = Attack { from: side as u8, to: target as u8, amount, arrives_at };
                    self.lanes[target].expect_attack(amount, arrives_at);
                    self.attacks.push(attack);
                    reports.push(Report::Attack(attack));
                }
            }
            reports.push(Report::Update(side, update));
        }
        if let (None, Some(stop)) = (self.exits.0[side], self.lanes[side].stop()) {
            let reason = Reason::from(stop.reason);
            let by = if reason == Reason::KnockedOut { self.last_attacker(side, stop.at) } else { None };
            let exit = Exit { at: stop.at, reason, by };
            self.exits.0[side] = Some(exit);
            let time_limit = self.exits.time_limit(self.setup.mode);
            for lane in &mut self.lanes {
                lane.set_time_limit(time_limit);
            }
            reports.push(Report::Exit(side, exit));
        }
    }

    fn last_attacker(&self, side: usize, at: u32) -> Option<u8> {
        let arrived = self.attacks.iter().filter(|attack| usize::from(attack.to) == side && attack.arrives_at <= at);
        arrived.max_by_key(|attack| attack.arrives_at).map(|attack| attack.from)
    }
}
