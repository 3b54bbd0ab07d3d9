//! One side of a match on its own timeline. A lane is all that a client needs to predict its own board.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::field::{Effects, Field, Idle, Verdict};
use super::rules::*;
use super::{Fate, Input, Setup};
use crate::{Event, Move, Side, Status, Update};

/// A move costs this much, so that the bucket refills by a whole number each millisecond.
const MOVE_COST: u32 = 1000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    /// Attacks in flight: when each arrives, and its size.
    incoming: VecDeque<(u32, u32)>,
    end: Option<(u32, Fate)>,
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
            end: None,
        }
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
        self.end.is_some()
    }

    pub(super) fn end(&self) -> Option<(u32, Fate)> {
        self.end
    }

    /// When this side runs out of time to move: the match is aborted if it never has, and otherwise forfeited.
    pub fn must_move_by(&self) -> Option<u32> {
        match self.has_moved {
            _ if self.is_done() => None,
            false => Some(FIRST_MOVE_BY),
            true => self.away_since.is_none().then(|| self.idle_since.saturating_add(FORFEIT_AFTER)),
        }
    }

    /// The side as it stands.
    pub fn view(&self) -> Update {
        self.update(None, Vec::new())
    }

    /// Notes the attacks in an update of the other side.
    pub fn hear(&mut self, other: &Update) {
        for event in &other.events {
            if let Event::Attack { amount, arrives_at } = *event
                && !self.is_done()
            {
                self.incoming.push_back((arrives_at, amount));
            }
        }
    }

    /// Does to a copy of a lane what the original reported, and says whether the two still agree.
    pub fn follow(&mut self, update: &Update) -> bool {
        let presence = update.events.iter().find_map(|event| match event {
            Event::Away => Some(Input::Away),
            Event::Back => Some(Input::Back),
            _ => None,
        });
        match update.played.map(Input::Move).or(presence) {
            Some(input) => drop(self.apply(update.at, input, &mut Vec::new())),
            None => self.advance(update.at, &mut Vec::new()),
        }
        self.seq = update.seq;
        self.field.rules().board() == update.board && self.score == update.score
    }

    /// When the next timer fires.
    pub fn next_timer(&self) -> Option<u32> {
        let arrival = self.incoming.front().map(|&(at, _)| at);
        let timers = [self.field.rules().next_timer(self.idle()), arrival, self.must_move_by(), self.away_until()];
        let first = timers.into_iter().flatten().fold(self.time_limit, u32::min);
        (!self.is_done()).then_some(first.max(self.clock))
    }

    /// Fires every timer up to and including `to`.
    pub fn advance(&mut self, to: u32, updates: &mut Vec<Update>) {
        // No lane outlives its limit, and this keeps every later sum of times far from overflow.
        let to = to.min(self.time_limit.min(time_limit(crate::Mode::Battle)));
        while let Some(at) = self.next_timer().filter(|&at| at <= to) {
            self.clock = at;
            let events = self.fire();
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
                self.finish(if self.has_moved { Fate::Resigned } else { Fate::Withdrew });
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
            Verdict::Ignored => return None,
            // The lock is the player's own doing, so the forfeit clock runs on through it.
            Verdict::Wrong => self.locked_until = now + std::mem::take(&mut effects.lock),
            Verdict::Valid => (self.bucket, self.bucket_filled_at, self.idle_since) = (bucket - MOVE_COST, now, now),
        }
        self.has_moved = true;
        let mut events = self.absorb(effects);
        // A stone that waited for room drops in the same instant.
        if self.next_timer() == Some(now) {
            events.append(&mut self.fire());
        }
        Some(events)
    }

    /// Fires all that is due at the lane's clock, in the order that the rules give.
    fn fire(&mut self) -> Vec<Event> {
        let now = self.clock;
        let due = |timer: Option<u32>| timer.is_some_and(|at| at <= now);
        let fate = if now >= self.time_limit {
            Fate::TimeUp
        } else if due(self.must_move_by()) {
            if self.has_moved { Fate::Forfeited } else { Fate::NeverMoved }
        } else if due(self.away_until()) {
            Fate::Disconnected
        } else {
            while let Some((_, amount)) = self.incoming.pop_front_if(|(at, _)| *at <= now) {
                self.field.rules_mut().arrive(now, amount);
            }
            let (idle, mut effects) = (self.idle(), Effects::default());
            self.field.rules_mut().tick(now, idle, &mut effects);
            return self.absorb(effects);
        };
        self.finish(fate);
        Vec::new()
    }

    fn absorb(&mut self, effects: Effects) -> Vec<Event> {
        self.score = self.score.saturating_add(effects.points);
        if effects.lock > 0 {
            self.locked_until = self.clock + effects.lock;
            self.idle_since = self.idle_since.saturating_add(effects.lock);
        }
        if let Some(fate) = effects.fate {
            self.finish(fate);
        }
        effects.events
    }

    fn finish(&mut self, fate: Fate) {
        self.end = Some((self.clock, fate));
        self.incoming.clear();
    }

    fn idle(&self) -> Idle {
        Idle { since: self.idle_since, stopped_at: self.away_since }
    }

    fn away_until(&self) -> Option<u32> {
        self.away_since.map(|since| since.saturating_add(self.away_left))
    }

    fn update(&self, played: Option<Move>, events: Vec<Event>) -> Update {
        let rules = self.field.rules();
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
