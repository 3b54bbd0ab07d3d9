//! One side of a match on its own timeline. A lane is all that a client needs to predict its own board.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize, Serializer};

use super::field::{Effects, Field, Idle, MoveResult};
use super::rules::*;
use super::stop::{Stop, StopReason};
use super::{Input, Setup, snapshot};
use crate::{Event, Invalid, Mode, Move, Side, Status, Update};

/// A move costs this much, so that the bucket refills by a whole number each millisecond.
const MOVE_COST: u32 = 1000;

#[derive(Clone, Debug, PartialEq, Eq)]
struct Attack {
    arrives_at: u32,
    amount: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "snapshot::Lane")]
pub struct Lane {
    side: Side,
    time_limit: u32,
    field: Field,
    seq: u32,
    score: u32,
    /// Everything up to and including this moment has happened, except for more moves within it.
    clock: u32,
    bucket: u32,
    bucket_filled_at: u32,
    locked_until: u32,
    has_moved: bool,
    /// When the side last made a valid move, shifted later by the time that it could not move.
    idle_since: u32,
    away_since: Option<u32>,
    away_left: u32,
    /// Attacks in flight, the next to arrive first.
    incoming: VecDeque<Attack>,
    stop: Option<Stop>,
}

impl Lane {
    pub(super) fn new(setup: Setup, side: Side) -> Lane {
        Lane {
            side,
            time_limit: time_limit(setup.mode),
            field: Field::new(setup),
            seq: 0,
            score: 0,
            clock: 0,
            bucket: BUCKET_MOVES * MOVE_COST,
            bucket_filled_at: 0,
            locked_until: 0,
            has_moved: false,
            idle_since: 0,
            away_since: None,
            away_left: AWAY_BUDGET,
            incoming: VecDeque::new(),
            stop: None,
        }
    }

    /// One of a Royale's lanes. They all call themselves the first side.
    pub(super) fn in_royale(setup: Setup, time_limit: u32) -> Lane {
        let mut lane = Lane { time_limit, ..Lane::new(setup, Side::First) };
        if setup.mode == Mode::Battle {
            lane.field.rules_mut().put_under_pressure();
        }
        lane
    }

    /// A lane that has just moved, and stands as a view shows it. The setup's seed gives the pieces from there on.
    pub(crate) fn set_up(setup: Setup, view: &Update) -> Lane {
        let mut lane = Lane::new(setup, view.side);
        lane.field.rules_mut().set_up(view);
        Lane { seq: view.seq, score: view.score, clock: view.at, idle_since: view.at, has_moved: true, ..lane }
    }

    pub fn seq(&self) -> u32 {
        self.seq
    }

    pub fn score(&self) -> u32 {
        self.score
    }

    pub fn clock(&self) -> u32 {
        self.clock
    }

    pub fn has_moved(&self) -> bool {
        self.has_moved
    }

    /// Whether this side has made its last move.
    pub fn is_done(&self) -> bool {
        self.stop.is_some()
    }

    pub(super) fn stop(&self) -> Option<Stop> {
        self.stop
    }

    /// When this side runs out of time to move: the match is aborted if it never has, and otherwise forfeited.
    pub fn must_move_by(&self) -> Option<u32> {
        if self.is_done() {
            None
        } else if !self.has_moved {
            Some(FIRST_MOVE_BY)
        } else if self.away_since.is_some() {
            None
        } else {
            Some(self.idle_since.saturating_add(FORFEIT_AFTER))
        }
    }

    /// When a stone drops on this side unless it moves first.
    #[doc(hidden)]
    pub fn idle_stone_at(&self) -> Option<u32> {
        self.field.rules().next_idle_stone(self.idle()).filter(|_| !self.is_done())
    }

    /// The side as it stands.
    pub fn view(&self) -> Update {
        self.update(None, Vec::new())
    }

    /// Notes the attacks in an update of the other side.
    pub fn hear(&mut self, other: &Update) {
        for event in &other.events {
            if let Event::Attack { amount, arrives_at } = *event {
                self.expect_attack(amount, arrives_at);
            }
        }
    }

    /// Notes one attack. Those of several attackers need not be announced in the order that they arrive.
    #[doc(hidden)]
    pub fn expect_attack(&mut self, amount: u32, arrives_at: u32) {
        if !self.is_done() {
            let place = self.incoming.partition_point(|attack| attack.arrives_at <= arrives_at);
            self.incoming.insert(place, Attack { arrives_at, amount });
        }
    }

    #[doc(hidden)]
    pub fn set_time_limit(&mut self, time_limit: u32) {
        self.time_limit = time_limit.max(self.clock);
    }

    /// Does to a copy of a lane what the original reported, and says whether the two still agree.
    pub fn follow(&mut self, update: &Update) -> bool {
        let presence = update.events.iter().find_map(|event| match event {
            Event::Away => Some(Input::Away),
            Event::Back => Some(Input::Back),
            _ => None,
        });
        if let Some(input) = update.played.map(Input::Move).or(presence) {
            self.apply(update.at, input, &mut Vec::new());
        } else {
            self.advance(update.at, &mut Vec::new());
        }
        self.seq = update.seq;
        self.field.rules().board() == update.board && self.score == update.score
    }

    /// When the next timer fires.
    pub fn next_timer(&self) -> Option<u32> {
        let arrival = self.incoming.front().map(|attack| attack.arrives_at);
        let timers = [self.field.rules().next_timer(self.idle()), arrival, self.must_move_by(), self.away_until()];
        let first = timers.into_iter().flatten().fold(self.time_limit, u32::min);
        (!self.is_done()).then_some(first.max(self.clock))
    }

    /// Fires every timer up to and including `to`.
    pub fn advance(&mut self, to: u32, updates: &mut Vec<Update>) {
        // No lane outlives its limit, and this keeps every later sum of times far from overflow.
        let to = to.min(self.time_limit.min(LONGEST_MATCH));
        while let Some(at) = self.next_timer().filter(|&at| at <= to) {
            self.clock = at;
            let events = self.fire_timers();
            updates.push(self.update(None, events));
        }
        if !self.is_done() {
            self.clock = self.clock.max(to);
        }
    }

    /// Takes an input at `at`, or at the lane's clock if that is later. Says whether it changed the game.
    pub fn apply(&mut self, at: u32, input: Input, updates: &mut Vec<Update>) -> bool {
        self.advance(at, updates);
        let (played, events) = match (input, self.away_since) {
            (Input::Move(played), _) => {
                self.seq = self.seq.saturating_add(1);
                let Some(events) = self.play(played) else {
                    updates.push(self.view());
                    return false;
                };
                (Some(played), events)
            }
            _ if self.is_done() => return false,
            (Input::Leave, _) => {
                self.finish(if self.has_moved { StopReason::Resigned } else { StopReason::Withdrew });
                return true;
            }
            (Input::Away, None) => {
                self.away_since = Some(self.clock);
                (None, vec![Event::Away])
            }
            (Input::Back, Some(since)) => {
                let gone = self.clock.saturating_sub(since);
                self.away_since = None;
                self.away_left = self.away_left.saturating_sub(gone.max(AWAY_LEAST));
                self.idle_since = self.idle_since.saturating_add(gone);
                (None, vec![Event::Back])
            }
            (Input::Away | Input::Back, _) => return false,
        };
        updates.push(self.update(played, events));
        true
    }

    /// Answers a move without playing it.
    pub(super) fn skip_move(&mut self) -> Update {
        self.seq += 1;
        self.view()
    }

    fn play(&mut self, played: Move) -> Option<Vec<Event>> {
        let now = self.clock;
        let refill = now.saturating_sub(self.bucket_filled_at).saturating_mul(MOVES_A_SECOND);
        let bucket = self.bucket.saturating_add(refill).min(BUCKET_MOVES * MOVE_COST);
        if self.is_done() || self.away_since.is_some() || now < self.locked_until || bucket < MOVE_COST {
            return None;
        }
        let mut effects = Effects::default();
        match self.field.rules_mut().play(now, played, self.score, &mut effects) {
            MoveResult::Ignored => return None,
            // The lock is the player's own doing, so the forfeit clock runs on through it.
            MoveResult::Wrong => {
                self.locked_until = now + effects.lock;
                effects.lock = 0;
            }
            MoveResult::Valid => {
                self.bucket = bucket - MOVE_COST;
                self.bucket_filled_at = now;
                self.idle_since = now;
            }
        }
        self.has_moved = true;
        let mut events = self.take_effects(effects);
        // A stone that waited for room drops in the same instant.
        if self.next_timer() == Some(now) {
            events.append(&mut self.fire_timers());
        }
        Some(events)
    }

    /// Fires all that is due at the lane's clock, in the order that the rules give.
    fn fire_timers(&mut self) -> Vec<Event> {
        let now = self.clock;
        if let Some(reason) = self.out_of_time() {
            self.finish(reason);
            return Vec::new();
        }
        while let Some(attack) = self.incoming.pop_front_if(|attack| attack.arrives_at <= now) {
            self.field.rules_mut().arrive(now, attack.amount);
        }
        let idle = self.idle();
        let mut effects = Effects::default();
        self.field.rules_mut().tick(now, idle, &mut effects);
        self.take_effects(effects)
    }

    /// Which of the side's time limits has run out, if any.
    fn out_of_time(&self) -> Option<StopReason> {
        let due = |timer: Option<u32>| timer.is_some_and(|at| at <= self.clock);
        if self.clock >= self.time_limit {
            Some(StopReason::TimeUp)
        } else if due(self.must_move_by()) {
            Some(if self.has_moved { StopReason::Forfeited } else { StopReason::NeverMoved })
        } else if due(self.away_until()) {
            Some(StopReason::Disconnected)
        } else {
            None
        }
    }

    fn take_effects(&mut self, effects: Effects) -> Vec<Event> {
        self.score = self.score.saturating_add(effects.points);
        if effects.lock > 0 {
            self.locked_until = self.clock + effects.lock;
            self.idle_since = self.idle_since.saturating_add(effects.lock);
        }
        if let Some(reason) = effects.stop {
            self.finish(reason);
        }
        effects.events
    }

    fn finish(&mut self, reason: StopReason) {
        self.stop = Some(Stop { at: self.clock, reason });
        self.incoming.clear();
    }

    fn idle(&self) -> Idle {
        Idle { since: self.idle_since, stopped_at: self.away_since }
    }

    fn away_until(&self) -> Option<u32> {
        self.away_since.map(|since| since.saturating_add(self.away_left))
    }

    fn update(&self, played: Option<Move>, mut events: Vec<Event>) -> Update {
        let rules = self.field.rules();
        events.extend(rules.standing_event(self.clock));
        Update {
            side: self.side,
            seq: self.seq,
            score: self.score,
            board: rules.board(),
            locked_ms: self.locked_until.saturating_sub(self.clock),
            at: self.clock,
            played,
            status: Status { away_until: self.away_until(), done: self.is_done(), ..rules.status(self.clock) },
            events,
        }
    }
}

impl From<&Lane> for snapshot::Lane {
    fn from(lane: &Lane) -> Self {
        Self {
            side: lane.side,
            time_limit: lane.time_limit,
            field: (&lane.field).into(),
            seq: lane.seq,
            score: lane.score,
            clock: lane.clock,
            bucket: lane.bucket,
            bucket_filled_at: lane.bucket_filled_at,
            locked_until: lane.locked_until,
            has_moved: lane.has_moved,
            idle_since: lane.idle_since,
            away_since: lane.away_since,
            away_left: lane.away_left,
            incoming: lane.incoming.iter().map(|attack| (attack.arrives_at, attack.amount)).collect(),
            end: lane.stop.map(|stop| (stop.at, stop.reason.into())),
        }
    }
}

impl TryFrom<snapshot::Lane> for Lane {
    type Error = Invalid;

    fn try_from(sent: snapshot::Lane) -> Result<Self, Invalid> {
        Ok(Self {
            side: sent.side,
            time_limit: sent.time_limit,
            field: sent.field.try_into()?,
            seq: sent.seq,
            score: sent.score,
            clock: sent.clock,
            bucket: sent.bucket,
            bucket_filled_at: sent.bucket_filled_at,
            locked_until: sent.locked_until,
            has_moved: sent.has_moved,
            idle_since: sent.idle_since,
            away_since: sent.away_since,
            away_left: sent.away_left,
            incoming: sent.incoming.into_iter().map(|(arrives_at, amount)| Attack { arrives_at, amount }).collect(),
            stop: sent.end.map(|(at, reason)| Stop { at, reason: reason.into() }),
        })
    }
}

impl Serialize for Lane {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        snapshot::Lane::from(self).serialize(serializer)
    }
}
