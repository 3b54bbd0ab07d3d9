//! The versus rules of match-3 and Blast: locks, hits, blocking and the race to a score.

use std::collections::VecDeque;

use super::charges::Charges;
use super::field::{Effects, Idle, MoveResult, Rules, Streams};
use super::rules::*;
use super::snapshot;
use super::stop::StopReason;
use crate::gems::{Clearing, Grid, Step};
use crate::{Board, Event, Invalid, Move, Status, Update, Waiting};

#[derive(Clone, Debug, PartialEq, Eq)]
struct Hit {
    due: u32,
    points: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct GemField {
    clearing: Clearing,
    battle: bool,
    grid: Grid,
    streams: Streams,
    health: u32,
    /// Bounded by the attackers' locks: each sends at most one hit for a clearing step's time.
    queue: VecDeque<Hit>,
    /// Hits wait for a cascade to end, but not for a wrong swap's lock or for a charge.
    cascade_until: u32,
    /// Only Blast has them.
    charges: Option<Charges>,
    /// When the clock next sends a hit. It does only in a Royale.
    clock_hit_at: Option<u32>,
}

impl GemField {
    pub fn new(clearing: Clearing, battle: bool, mut streams: Streams) -> Self {
        let grid = clearing.deal(&mut streams.pieces);
        let health = if battle { gem_numbers(clearing).health } else { 0 };
        let charges = (clearing == Clearing::Blast).then(Charges::default);
        Self {
            clearing,
            battle,
            grid,
            streams,
            health,
            queue: VecDeque::new(),
            cascade_until: 0,
            charges,
            clock_hit_at: None,
        }
    }

    pub fn from_snapshot(
        sent: snapshot::GemField,
        charges_full_at: Option<u32>,
        clock_hit_at: Option<u32>,
    ) -> Result<Self, Invalid> {
        Ok(Self {
            clearing: if charges_full_at.is_some() { Clearing::Blast } else { Clearing::Plain },
            battle: sent.battle,
            grid: sent.grid.try_into()?,
            streams: sent.streams.into(),
            health: sent.health,
            queue: sent.queue.iter().map(|hit| Hit { due: hit.due, points: hit.points }).collect(),
            cascade_until: sent.cascade_until,
            charges: charges_full_at.map(|full_at| Charges { full_at }),
            clock_hit_at,
        })
    }

    /// Spends points on the queue, oldest hit first, and gives how many that took.
    fn block(&mut self, points: u32) -> u32 {
        let mut left = points;
        self.queue.retain_mut(|hit| {
            let spent = left.min(hit.points);
            left -= spent;
            hit.points -= spent;
            hit.points > 0
        });
        points - left
    }

    /// Blocks with the points of a cascade, and sends what is left.
    fn attack(&mut self, steps: &[Step], events: &mut Vec<Event>) {
        let mut blocked = 0;
        let mut amount = 0;
        for (number, step) in steps.iter().enumerate() {
            let spent = self.block(step.points);
            let harmless = if number == 0 { BLOCK_ONLY_POINTS } else { 0 };
            blocked += spent;
            amount += step.points.saturating_sub(spent.max(harmless));
        }
        if blocked > 0 {
            events.push(Event::Blocked { amount: blocked });
        }
        if amount > 0 {
            events.push(Event::Attack { amount, arrives_at: self.cascade_until + FLIGHT });
        }
    }

    fn land(&mut self, now: u32, points: u32, effects: &mut Effects) {
        let damage = gem_numbers(self.clearing).damage(points, now);
        self.health = self.health.saturating_sub(damage);
        effects.events.push(Event::Hit { damage });
        if self.health == 0 {
            effects.stop = Some(StopReason::KnockedOut);
            return;
        }
        let room = STONES_ON_BOARD.saturating_sub(self.grid.stones());
        for _ in 0..(points / gem_numbers(self.clearing).points_a_stone).min(STONES_A_HIT).min(room) {
            if let Some(cell) = self.grid.turn_gem_to_stone(&mut self.streams.stones) {
                effects.events.push(Event::Stone { cell });
            }
        }
        self.redeal_if_stuck(effects);
    }

    fn redeal_if_stuck(&mut self, effects: &mut Effects) {
        if self.clearing.redeal_if_stuck(&mut self.grid, &mut self.streams.pieces) {
            effects.events.push(Event::Redealt);
        }
    }
}

impl Rules for GemField {
    fn board(&self) -> Board {
        Board::Gems(self.grid)
    }

    fn status(&self, now: u32) -> Status {
        let waiting =
            |hit: &Hit| Waiting { amount: hit.points, in_ms: hit.due.max(self.cascade_until).saturating_sub(now) };
        Status { health: self.health, queue: self.queue.iter().map(waiting).collect(), ..Status::default() }
    }

    fn play(&mut self, now: u32, played: Move, score: u32, effects: &mut Effects) -> MoveResult {
        let Move::Swap(a, b) = played else { return MoveResult::Ignored };
        let Some((steps, specials)) = self.clearing.play(&mut self.grid, a, b, &mut self.streams.pieces) else {
            effects.lock = WRONG_SWAP_LOCK;
            effects.events.push(Event::WrongSwap);
            return MoveResult::Wrong;
        };
        effects.points = steps.iter().map(|step| step.points).sum();
        let cascade: u32 = (0..steps.len() as u32).map(|number| step_lock(&specials, number)).sum();
        self.cascade_until = now + cascade;
        let next_charge = self.charges.as_mut().map_or(0, |charges| charges.spend(now));
        effects.lock = cascade.max(next_charge);
        effects.events = specials;
        if self.battle {
            self.attack(&steps, &mut effects.events);
        }
        // The cascade is told before all that it causes.
        effects.events.insert(0, Event::Cascade { steps });
        self.redeal_if_stuck(effects);
        if !self.battle && score.saturating_add(effects.points) >= gem_numbers(self.clearing).race_points {
            effects.stop = Some(StopReason::Finished);
        }
        MoveResult::Valid
    }

    fn arrive(&mut self, now: u32, points: u32) {
        self.queue.push_back(Hit { due: now + HIT_DELAY, points });
    }

    fn next_timer(&self, _: Idle) -> Option<u32> {
        let landing = self.queue.front().map(|hit| hit.due.max(self.cascade_until));
        [landing, self.clock_hit_at].into_iter().flatten().min()
    }

    fn set_up(&mut self, view: &Update) {
        if let Board::Gems(grid) = view.board {
            self.grid = grid;
        }
        self.health = view.status.health;
        let hit = |waiting: &Waiting| Hit { due: view.at + waiting.in_ms, points: waiting.amount };
        self.queue = view.status.queue.iter().map(hit).collect();
        if let Some(charges) = &mut self.charges {
            *charges = Charges::of(view).unwrap_or_default();
        }
    }

    fn put_under_pressure(&mut self) {
        self.clock_hit_at = Some(PRESSURE_FROM);
    }

    fn standing_event(&self, now: u32) -> Option<Event> {
        self.charges.map(|charges| charges.to_event(now))
    }

    fn tick(&mut self, now: u32, _: Idle, effects: &mut Effects) {
        if self.clock_hit_at.is_some_and(|at| at <= now) {
            self.clock_hit_at = Some(now + CLOCK_STONE_EVERY);
            self.arrive(now, pressure(now).saturating_sub(1) * gem_numbers(self.clearing).clock_points);
        }
        while effects.stop.is_none()
            && self.cascade_until <= now
            && let Some(hit) = self.queue.pop_front_if(|hit| hit.due <= now)
        {
            self.land(now, hit.points, effects);
        }
    }
}

impl From<&GemField> for snapshot::Field {
    fn from(field: &GemField) -> Self {
        let gems = snapshot::GemField {
            battle: field.battle,
            grid: field.grid.into(),
            streams: (&field.streams).into(),
            health: field.health,
            queue: field.queue.iter().map(|hit| snapshot::Hit { due: hit.due, points: hit.points }).collect(),
            cascade_until: field.cascade_until,
        };
        match (field.charges.map(|charges| charges.full_at), field.clock_hit_at) {
            (charges_full_at, Some(clock_hit_at)) => Self::RoyaleGems { gems, charges_full_at, clock_hit_at },
            (Some(charges_full_at), None) => Self::Blast { gems, charges_full_at },
            (None, None) => Self::Gems(gems),
        }
    }
}
