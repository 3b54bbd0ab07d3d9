//! The versus rules of match-3: locks, hits, blocking and the race to a score.

use std::collections::VecDeque;

use super::field::{Effects, Idle, MoveResult, Rules, Streams};
use super::rules::*;
use super::snapshot;
use super::stop::StopReason;
use crate::gems::{Grid, Step};
use crate::{Board, Event, Invalid, Move, Status, Update, Waiting};

#[derive(Clone, Debug, PartialEq, Eq)]
struct Hit {
    due: u32,
    points: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct GemField {
    battle: bool,
    grid: Grid,
    streams: Streams,
    health: u32,
    /// Bounded by the opponent's locks: at most one hit arrives for each clearing step's time.
    queue: VecDeque<Hit>,
    /// Hits wait for a cascade to end, but not for a wrong swap's lock.
    cascade_until: u32,
}

impl GemField {
    pub fn new(battle: bool, mut streams: Streams) -> Self {
        let grid = Grid::deal(&mut streams.pieces);
        let health = if battle { HEALTH } else { 0 };
        Self { battle, grid, streams, health, queue: VecDeque::new(), cascade_until: 0 }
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
            amount += step.points - spent.max(harmless);
        }
        if blocked > 0 {
            events.push(Event::Blocked { amount: blocked });
        }
        if amount > 0 {
            events.push(Event::Attack { amount, arrives_at: self.cascade_until + FLIGHT });
        }
    }

    fn land(&mut self, now: u32, points: u32, effects: &mut Effects) {
        let damage = points.saturating_mul(damage_factor(now));
        self.health = self.health.saturating_sub(damage);
        effects.events.push(Event::Hit { damage });
        if self.health == 0 {
            effects.stop = Some(StopReason::KnockedOut);
            return;
        }
        let room = STONES_ON_BOARD.saturating_sub(self.grid.stones());
        for _ in 0..(points / POINTS_A_STONE).min(STONES_A_HIT).min(room) {
            if let Some(cell) = self.grid.turn_gem_to_stone(&mut self.streams.stones) {
                effects.events.push(Event::Stone { cell });
            }
        }
        self.redeal_if_stuck(effects);
    }

    fn redeal_if_stuck(&mut self, effects: &mut Effects) {
        if self.grid.redeal_if_stuck(&mut self.streams.pieces) {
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
        let Some(steps) = self.grid.play(a, b, &mut self.streams.pieces) else {
            effects.lock = WRONG_SWAP_LOCK;
            effects.events.push(Event::WrongSwap);
            return MoveResult::Wrong;
        };
        effects.points = steps.iter().map(|step| step.points).sum();
        effects.lock = STEP_LOCK * steps.len() as u32;
        self.cascade_until = now + effects.lock;
        if self.battle {
            self.attack(&steps, &mut effects.events);
        }
        // The cascade is told before the block and the attack that it causes.
        effects.events.insert(0, Event::Cascade { steps });
        self.redeal_if_stuck(effects);
        if !self.battle && score.saturating_add(effects.points) >= RACE_POINTS {
            effects.stop = Some(StopReason::Finished);
        }
        MoveResult::Valid
    }

    fn arrive(&mut self, now: u32, points: u32) {
        self.queue.push_back(Hit { due: now + HIT_DELAY, points });
    }

    fn next_timer(&self, _: Idle) -> Option<u32> {
        self.queue.front().map(|hit| hit.due.max(self.cascade_until))
    }

    fn set_up(&mut self, view: &Update) {
        if let Board::Gems(grid) = view.board {
            self.grid = grid;
        }
        self.health = view.status.health;
        let hit = |waiting: &Waiting| Hit { due: view.at + waiting.in_ms, points: waiting.amount };
        self.queue = view.status.queue.iter().map(hit).collect();
    }

    fn tick(&mut self, now: u32, _: Idle, effects: &mut Effects) {
        while effects.stop.is_none()
            && self.cascade_until <= now
            && let Some(hit) = self.queue.pop_front_if(|hit| hit.due <= now)
        {
            self.land(now, hit.points, effects);
        }
    }
}

impl From<&GemField> for snapshot::GemField {
    fn from(field: &GemField) -> Self {
        Self {
            battle: field.battle,
            grid: field.grid.into(),
            streams: (&field.streams).into(),
            health: field.health,
            queue: field.queue.iter().map(|hit| snapshot::Hit { due: hit.due, points: hit.points }).collect(),
            cascade_until: field.cascade_until,
        }
    }
}

impl TryFrom<snapshot::GemField> for GemField {
    type Error = Invalid;

    fn try_from(sent: snapshot::GemField) -> Result<Self, Invalid> {
        Ok(Self {
            battle: sent.battle,
            grid: sent.grid.try_into()?,
            streams: sent.streams.into(),
            health: sent.health,
            queue: sent.queue.iter().map(|hit| Hit { due: hit.due, points: hit.points }).collect(),
            cascade_until: sent.cascade_until,
        })
    }
}
