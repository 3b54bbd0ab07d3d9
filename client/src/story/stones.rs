//! Where each stone of a 2048 or Chain Battle came from. No message says so, but the rules leave one answer.

use std::collections::VecDeque;

use tileduel_shared::tiles::{Merging, SIZE};
use tileduel_shared::versus::rules::{CLOCK_STONE_EVERY, QUEUE_STONES, pressure};
use tileduel_shared::{Board, Cell, Event, Move, Update};

use super::Jam;

/// No more attacks than this are in the air at once, at the fastest pace that the rules allow.
const MAX_IN_FLIGHT: usize = 32;
/// More than the clock sends in a match that anyone lasts through.
const MAX_CLOCK_STONES: usize = 2_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Origin {
    Opponent,
    Clock,
    Idle,
    /// It came before this client looked, or in an update that was skipped.
    Unknown,
}

#[derive(Clone)]
pub(crate) struct Stones {
    /// The next to drop first.
    pub queue: VecDeque<Origin>,
    /// In reading order.
    on_board: Vec<(Cell, Origin)>,
    /// Those that the latest update dropped.
    pub landed: Vec<Origin>,
    /// When each of the opponent's attacks arrives, and its size.
    in_flight: VecDeque<(u32, u32)>,
    /// The clock quickens, as it does in a Royale.
    pub is_under_pressure: bool,
}

fn queued(view: &Update) -> usize {
    view.status.queue.first().map_or(0, |waiting| waiting.amount.min(QUEUE_STONES)) as usize
}

fn stone_cells(view: &Update) -> Vec<Cell> {
    let Board::Tiles(grid) = view.board else { return Vec::new() };
    let values = grid.values();
    (0..values.len()).filter(|&index| values[index] < 0).map(|index| Cell::at(index, SIZE)).collect()
}

impl Stones {
    pub(super) fn new(view: &Update) -> Stones {
        Stones {
            queue: vec![Origin::Unknown; queued(view)].into(),
            on_board: stone_cells(view).into_iter().map(|cell| (cell, Origin::Unknown)).collect(),
            landed: Vec::new(),
            in_flight: VecDeque::new(),
            is_under_pressure: false,
        }
    }

    /// In reading order.
    pub fn on_board(&self) -> Vec<Origin> {
        self.on_board.iter().map(|&(_, origin)| origin).collect()
    }

    /// An attack is on its way. Those of different opponents may be heard of out of order.
    pub fn expect(&mut self, amount: u32, arrives_at: u32) {
        if self.in_flight.len() < MAX_IN_FLIGHT {
            let place = self.in_flight.partition_point(|&(earlier, _)| earlier <= arrives_at);
            self.in_flight.insert(place, (arrives_at, amount));
        }
    }

    /// Gives the jam, if that is what `after` tells of.
    pub(super) fn follow(&mut self, merging: Merging, before: &Update, after: &Update) -> Option<Jam> {
        self.slide(merging, before, after);
        self.fill_queue(before, after);
        // The queue's stone falls before the idle one, and only the queue's can fall with a move.
        let is_due = |in_ms| before.at.saturating_add(in_ms) <= after.at;
        let mut from_queue = before.status.queue.first().is_some_and(|waiting| is_due(waiting.in_ms));
        self.landed.clear();
        for event in &after.events {
            match *event {
                Event::Blocked { amount } => {
                    self.queue.drain(..self.queue.len().min(amount as usize));
                }
                Event::Stone { cell } => {
                    let origin =
                        if from_queue { self.queue.pop_front().unwrap_or(Origin::Unknown) } else { Origin::Idle };
                    from_queue = false;
                    self.on_board.push((cell, origin));
                    self.landed.push(origin);
                }
                _ => {}
            }
        }
        let jam = after.events.contains(&Event::Jammed).then(|| Jam {
            at: after.at,
            // With no move and no stone, it was an idle stone that found no room.
            last_stone: self.landed.last().copied().or(after.played.is_none().then_some(Origin::Idle)),
            in_the_way: self.on_board(),
        });
        self.agree_with(after);
        jam
    }

    /// Moves the stones along with a slide, and drops those that it wears away.
    fn slide(&mut self, merging: Merging, before: &Update, after: &Update) {
        let (Board::Tiles(grid), Some(Move::Slide(direction))) = (before.board, after.played) else { return };
        if self.on_board.is_empty() {
            return;
        }
        let paths = grid.paths(merging, direction);
        let lasting = self.on_board.iter().zip(&before.status.stones).filter(|&(_, &moves)| moves > 1);
        let moved =
            lasting.filter_map(|(&(cell, origin), _)| Some((paths.iter().find(|path| path.from == cell)?.to, origin)));
        self.on_board = moved.collect();
    }

    /// Attacks join before the clock's stone does. What a full queue has no room for is lost.
    fn fill_queue(&mut self, before: &Update, after: &Update) {
        while let Some((_, amount)) = self.in_flight.pop_front_if(|(arrives_at, _)| *arrives_at <= after.at) {
            self.queue.extend(std::iter::repeat_n(Origin::Opponent, amount.min(QUEUE_STONES) as usize));
        }
        let every = |at| CLOCK_STONE_EVERY / if self.is_under_pressure { pressure(at) } else { 1 };
        let times = std::iter::successors(Some(CLOCK_STONE_EVERY), |&at| at.checked_add(every(at)));
        let ticks = times.take(MAX_CLOCK_STONES).take_while(|&at| at <= after.at).filter(|&at| at > before.at).count();
        self.queue.extend(std::iter::repeat_n(Origin::Clock, ticks));
        self.queue.truncate(QUEUE_STONES as usize);
    }

    /// The update has the last word on which stones there are.
    fn agree_with(&mut self, view: &Update) {
        // Stones that went unseen were the oldest.
        self.queue.drain(..self.queue.len().saturating_sub(queued(view)));
        self.queue.resize(queued(view), Origin::Unknown);
        let origin_at =
            |cell| self.on_board.iter().rfind(|&&(own, _)| own == cell).map_or(Origin::Unknown, |known| known.1);
        self.on_board = stone_cells(view).into_iter().map(|cell| (cell, origin_at(cell))).collect();
    }

    /// For a lesson, whose stones are set and have no past.
    pub fn declare(&mut self, origin: Origin) {
        for known in self.queue.iter_mut().chain(self.on_board.iter_mut().map(|(_, known)| known)) {
            *known = origin;
        }
    }
}
