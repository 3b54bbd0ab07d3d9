//! The versus rules of 2048 and Chain: stones, their queue, jams and the race to a tile.

use super::field::{Effects, Idle, MoveResult, Rules, Streams};
use super::rules::*;
use super::snapshot;
use super::stop::StopReason;
use crate::tiles::{Grid, Merging};
use crate::{Board, Event, Invalid, Move, Status, Update, Waiting};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct TileField {
    merging: Merging,
    battle: bool,
    pub is_under_pressure: bool,
    grid: Grid,
    streams: Streams,
    lives: u32,
    queue: u32,
    /// When the next stone leaves the queue. It means nothing while the queue is empty.
    drop_at: u32,
    clock_stone_at: u32,
    /// How many idle stones have dropped since the last valid move or jam.
    idle_stones: u32,
    /// How long the side had been idle at its last jam, from where the wait for an idle stone starts again.
    idle_before_jam: u32,
}

impl TileField {
    pub fn new(merging: Merging, battle: bool, mut streams: Streams) -> Self {
        Self {
            merging,
            battle,
            is_under_pressure: false,
            grid: Grid::deal(2, merging.fours(), &mut streams.pieces),
            streams,
            lives: if battle { LIVES } else { 0 },
            queue: 0,
            drop_at: 0,
            clock_stone_at: CLOCK_STONE_EVERY,
            idle_stones: 0,
            idle_before_jam: 0,
        }
    }

    fn clock_stone_every(&self, now: u32) -> u32 {
        if self.is_under_pressure { CLOCK_STONE_EVERY / pressure(now) } else { CLOCK_STONE_EVERY }
    }

    /// The queue keeps up with the clock.
    fn drop_every(&self, now: u32) -> u32 {
        DROP_EVERY.min(self.clock_stone_every(now))
    }

    /// A full board has no drop to wait for: the stone lands as soon as a move makes room.
    fn next_drop(&self) -> Option<u32> {
        (self.queue > 0 && self.grid.empty_cells() != 0).then_some(self.drop_at)
    }

    /// Drops a stone, and says whether it found room and left the board a move.
    fn drop_stone(&mut self, now: u32, effects: &mut Effects) -> bool {
        let moves = if now < LATE_FROM || self.is_under_pressure { STONE_MOVES } else { LATE_STONE_MOVES };
        let Some(cell) = self.grid.drop_stone(moves, &mut self.streams.stones) else { return false };
        effects.events.push(Event::Stone { cell });
        self.grid.can_move()
    }

    fn attack(&mut self, now: u32, stones: u32, effects: &mut Effects) {
        let blocked = stones.min(self.queue);
        self.queue -= blocked;
        if blocked > 0 {
            effects.events.push(Event::Blocked { amount: blocked });
        }
        if stones > blocked {
            effects.events.push(Event::Attack { amount: stones - blocked, arrives_at: now + FLIGHT });
        }
    }

    fn jam(&mut self, now: u32, idle_for: u32, effects: &mut Effects) {
        effects.events.push(Event::Jammed);
        self.lives = self.lives.saturating_sub(1);
        self.queue = 0;
        if self.lives == 0 {
            effects.stop = Some(if self.battle { StopReason::KnockedOut } else { StopReason::Jammed });
            return;
        }
        self.grid = Grid::deal(2, self.merging.fours(), &mut self.streams.pieces);
        self.idle_stones = 0;
        self.idle_before_jam = idle_for;
        effects.lock = JAM_PAUSE;
        // Nothing drops on a paused side, however quick the drops have become.
        if self.is_under_pressure {
            self.drop_at = now + DROP_EVERY;
        }
    }
}

impl Rules for TileField {
    fn board(&self) -> Board {
        Board::Tiles(self.grid.without_counts())
    }

    fn status(&self, now: u32) -> Status {
        let waiting = (self.queue > 0).then(|| Waiting { amount: self.queue, in_ms: self.drop_at.saturating_sub(now) });
        Status {
            health: self.lives,
            stones: self.grid.stone_moves(),
            queue: Vec::from_iter(waiting),
            ..Status::default()
        }
    }

    fn play(&mut self, now: u32, played: Move, _score: u32, effects: &mut Effects) -> MoveResult {
        let Move::Slide(direction) = played else { return MoveResult::Ignored };
        let Some((slid, points)) = self.grid.slide(self.merging, direction) else { return MoveResult::Ignored };
        if self.battle && points >= 1 << FIRST_ATTACK_POWER {
            self.attack(now, stones_for(self.grid.merged_powers(self.merging, direction)), effects);
        }
        effects.points = points;
        self.idle_stones = 0;
        self.idle_before_jam = 0;
        self.grid = slid;
        self.grid.wear_stones();
        self.grid.spawn(self.merging.fours(), &mut self.streams.pieces);
        if !self.battle && self.grid.highest() >= RACE_TILE {
            effects.stop = Some(StopReason::Finished);
        } else if !self.grid.can_move() {
            self.jam(now, 0, effects);
        }
        MoveResult::Valid
    }

    fn arrive(&mut self, now: u32, amount: u32) {
        if self.queue == 0 {
            self.drop_at = self.drop_at.max(now + self.drop_every(now));
        }
        self.queue = self.queue.saturating_add(amount).min(QUEUE_STONES);
    }

    fn next_timer(&self, idle: Idle) -> Option<u32> {
        if !self.battle {
            return None;
        }
        let timers = [Some(self.clock_stone_at), self.next_drop(), self.next_idle_stone(idle)];
        timers.into_iter().flatten().min()
    }

    fn next_idle_stone(&self, idle: Idle) -> Option<u32> {
        let wait = self.idle_stones.saturating_mul(IDLE_STONE_EVERY).saturating_add(IDLE_AFTER);
        let is_counting = self.battle && idle.stopped_at.is_none();
        is_counting.then(|| idle.since.saturating_add(self.idle_before_jam).saturating_add(wait))
    }

    fn set_up(&mut self, view: &Update) {
        if let Board::Tiles(grid) = view.board {
            self.grid = grid.with_counts(&view.status.stones);
        }
        self.lives = view.status.health;
        if let Some(waiting) = view.status.queue.first() {
            self.queue = waiting.amount;
            self.drop_at = view.at + waiting.in_ms;
        }
        self.clock_stone_at = (view.at + 1).next_multiple_of(CLOCK_STONE_EVERY);
    }

    fn put_under_pressure(&mut self) {
        self.is_under_pressure = true;
    }

    fn tick(&mut self, now: u32, idle: Idle, effects: &mut Effects) {
        if !self.battle {
            return;
        }
        let due = |timer: Option<u32>| timer.is_some_and(|at| at <= now);
        if self.clock_stone_at <= now {
            self.clock_stone_at = now + self.clock_stone_every(now);
            self.arrive(now, 1);
        }
        let mut alive = true;
        if due(self.next_drop()) {
            self.queue -= 1;
            self.drop_at = now + self.drop_every(now);
            alive = self.drop_stone(now, effects);
        }
        if alive && due(self.next_idle_stone(idle)) {
            self.idle_stones += 1;
            alive = self.drop_stone(now, effects);
        }
        if !alive {
            self.jam(now, idle.stopped_at.unwrap_or(now).saturating_sub(idle.since), effects);
        }
    }
}

impl From<&TileField> for snapshot::TileField {
    fn from(field: &TileField) -> Self {
        Self {
            merging: match field.merging {
                Merging::Once => snapshot::Merging::Once,
                Merging::Chain => snapshot::Merging::Chain,
            },
            battle: field.battle,
            grid: field.grid.cells(),
            streams: (&field.streams).into(),
            lives: field.lives,
            queue: field.queue,
            drop_at: field.drop_at,
            clock_stone_at: field.clock_stone_at,
            idle_stones: field.idle_stones,
            idle_before_jam: field.idle_before_jam,
        }
    }
}

impl TryFrom<snapshot::TileField> for TileField {
    type Error = Invalid;

    fn try_from(sent: snapshot::TileField) -> Result<Self, Invalid> {
        Ok(Self {
            merging: match sent.merging {
                snapshot::Merging::Once => Merging::Once,
                snapshot::Merging::Chain => Merging::Chain,
            },
            battle: sent.battle,
            is_under_pressure: false,
            grid: sent.grid.try_into()?,
            streams: sent.streams.into(),
            lives: sent.lives,
            queue: sent.queue,
            drop_at: sent.drop_at,
            clock_stone_at: sent.clock_stone_at,
            idle_stones: sent.idle_stones,
            idle_before_jam: sent.idle_before_jam,
        })
    }
}
