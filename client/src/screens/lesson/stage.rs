//! One step of a lesson, played on the real match machine. Its clock waits for the player.

use tileduel_shared::gems::Special;
use tileduel_shared::versus::rules::{CHARGE_EVERY, HIT_DELAY};
use tileduel_shared::versus::{Input, Match, Setup};
use tileduel_shared::{Board, Cell, Direction, Event, Game, Mode, Move, Side, Sides, Update, Waiting, gems};

const YOU: Side = Side::First;
/// The moves that a set stone has left.
const STONE_MOVES: u8 = 4;
/// The match time that a move takes, which keeps any number of them within the pace.
const MOVE_MS: u32 = 100;

pub(super) struct Step {
    pub name: &'static str,
    pub opening: Opening,
    pub task: Task,
    pub ask: &'static str,
    pub told: &'static str,
}

pub(super) struct Opening {
    pub pieces: Pieces,
    pub seed: u64,
    /// The stones or the points that wait for the player.
    pub queue: u32,
    /// Where the player has fewer than all.
    pub charges: Option<u32>,
    pub their_health: Option<u32>,
}

pub(super) enum Pieces {
    Tiles([[i64; 4]; 4]),
    /// As the seed deals them, but for these cells.
    Gems(&'static [(Cell, i64)]),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Task {
    Attack,
    Cancel,
    /// The one task that takes several moves.
    Outlast,
    Jam,
    BreakStone,
    WrongSwap,
    /// Any that is legal.
    Swap,
    Make(Special),
    Blast,
    Combine,
    /// Make no move, while match time runs for `ms`.
    Watch {
        from: u32,
        ms: u32,
    },
}

impl Task {
    fn is_done_by(self, update: &Update) -> bool {
        let does_it = |event: &Event| match (self, event) {
            (Task::BreakStone, Event::Cascade { steps }) => steps.iter().any(|step| !step.broken.is_empty()),
            (Task::Make(wanted), Event::Made { step: 0, gem, .. }) => *gem == wanted,
            (Task::Combine, Event::Blast { kind, .. }) => kind.is_combination(),
            (Task::Attack, Event::Attack { .. })
            | (Task::Swap, Event::Cascade { .. })
            | (Task::Blast, Event::Blast { step: 0, .. })
            | (Task::Cancel, Event::Blocked { .. })
            | (Task::Jam, Event::Jammed)
            | (Task::WrongSwap, Event::WrongSwap) => true,
            _ => false,
        };
        update.events.iter().any(does_it) || (self == Task::Outlast && update.status.stones.is_empty())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Tried {
    /// The move changed nothing, or the task takes more.
    NotYet,
    Done,
    Missed,
}

#[derive(Clone)]
pub(super) struct Stage {
    versus: Match,
    task: Task,
    pub time: u32,
}

impl Stage {
    pub fn new(game: Game, step: &Step) -> Stage {
        let setup = Setup { game, mode: Mode::Battle, seed: step.opening.seed };
        let time = if let Task::Watch { from, .. } = step.task { from } else { 0 };
        let mut views = Match::new(setup).lanes().map(|lane| Update { at: time, ..lane.view() });
        let own = &mut views[YOU];
        let mut rows = own.board.rows();
        match step.opening.pieces {
            Pieces::Tiles(tiles) => rows = tiles.map(Vec::from).into(),
            Pieces::Gems(set) => {
                for &(Cell(row, column), value) in set {
                    rows[usize::from(row)][usize::from(column)] = value;
                }
            }
        }
        own.board = Board::from_rows(game, &rows).unwrap_or(own.board);
        own.status.stones = vec![STONE_MOVES; rows.concat().iter().filter(|&&cell| cell < 0).count()];
        own.status
            .queue
            .extend((step.opening.queue > 0).then_some(Waiting { amount: step.opening.queue, in_ms: HIT_DELAY }));
        own.events.extend(step.opening.charges.map(|ready| Event::Charges { ready, next_in_ms: CHARGE_EVERY }));
        if let Some(health) = step.opening.their_health {
            views[YOU.other()].status.health = health;
            views[YOU.other()].score = 900;
        }
        if step.task == Task::Jam {
            views[YOU].score = 900;
        }
        // The opponent has just moved when the player's idling begins to cost.
        if matches!(step.task, Task::Watch { from: 1.., .. }) {
            views[YOU.other()].at += 2_900;
        }
        Stage { versus: Match::set_up(setup, &views), task: step.task, time }
    }

    pub fn views(&self) -> Sides<Update> {
        self.versus.lanes().map(|lane| lane.view())
    }

    pub fn idle_stone_in(&self) -> Option<u32> {
        Some(self.versus.lanes()[YOU].idle_stone_at()?.saturating_sub(self.time))
    }

    pub fn play(&mut self, played: Move, updates: &mut Vec<Update>) -> Tried {
        let mut trial = self.versus.clone();
        let mut own = Vec::new();
        trial.apply(YOU, self.time + MOVE_MS, Input::Move(played), &mut own);
        let Some(update) = own.last().filter(|update| update.played.is_some()) else { return Tried::NotYet };
        let tried = match self.task {
            task if task.is_done_by(update) => Tried::Done,
            Task::Outlast => Tried::NotYet,
            _ => Tried::Missed,
        };
        self.versus = trial;
        self.time += MOVE_MS;
        updates.append(&mut own);
        tried
    }

    /// For how much longer the clock must run to show what the move has set off.
    pub fn aftermath_ms(&self) -> u32 {
        let mut ahead = self.clone();
        let mut updates = Vec::new();
        let lands = |update: &Update| {
            update.events.iter().any(|event| matches!(event, Event::Stone { .. } | Event::Hit { .. }))
        };
        ahead.advance(self.time + 2 * HIT_DELAY, &mut updates);
        let is_attack = matches!(self.task, Task::Attack | Task::Blast | Task::Combine);
        let landing = updates.iter().find(|update| is_attack && update.side != YOU && lands(update));
        landing.map_or(self.views()[YOU].locked_ms, |update| update.at - self.time)
    }

    pub fn advance(&mut self, to: u32, updates: &mut Vec<Update>) {
        self.time = to;
        self.versus.advance(Sides([to; 2]), updates);
    }

    /// The move that does the task with the least else going on.
    pub fn solution(&self) -> Option<Move> {
        let cells = (0..gems::SIZE * gems::SIZE).map(|index| Cell::at(index, gems::SIZE));
        let swaps = cells.flat_map(|cell| {
            [Direction::Right, Direction::Down].map(|way| Some(Move::Swap(cell, cell.toward(way, gems::SIZE)?)))
        });
        let moves = Direction::ALL.map(Move::Slide).into_iter().chain(swaps.flatten());
        let solutions = moves.filter_map(|played| {
            let mut trial = self.clone();
            (trial.play(played, &mut Vec::new()) == Tried::Done).then(|| (trial.views()[YOU].score, played))
        });
        solutions.min_by_key(|&(score, _)| score).map(|(_, played)| played)
    }
}
