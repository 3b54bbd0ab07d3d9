//! A player's side of one match: its time, its moves and their answers.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use tileduel_shared::protocol::{ClientMessage, RoyaleStart, Start};
use tileduel_shared::tiles::Merging;
use tileduel_shared::{Board, Direction, Move, Side, Update};

use crate::counters::Counters;

pub struct Seat {
    pub side: usize,
    /// When match time is zero.
    origin: Instant,
    latest: Update,
    /// The match time from which moves count.
    unlocked_at: u32,
    seq: u32,
    unanswered: VecDeque<(u32, Instant)>,
    /// A second of match time, and the bytes that have come in it.
    second: (u64, u64),
}

impl Seat {
    pub fn in_duel(start: &Start) -> Option<Seat> {
        let side = start.you?;
        Seat::new(side as usize, start.sides[side].view(side), start.starts_in_ms, start.clock_ms)
    }

    pub fn in_royale(start: &RoyaleStart) -> Option<Seat> {
        let side = usize::from(start.you?);
        Seat::new(side, start.sides[side].view(Side::First), start.starts_in_ms, start.clock_ms)
    }

    fn new(side: usize, latest: Update, starts_in_ms: u32, clock_ms: u32) -> Option<Seat> {
        let resumes = Instant::now() + Duration::from_millis(starts_in_ms.into());
        let origin = resumes.checked_sub(Duration::from_millis(clock_ms.into()))?;
        let (seq, unanswered) = (latest.seq, VecDeque::new());
        Some(Seat { side, origin, unlocked_at: clock_ms, seq, latest, unanswered, second: (0, 0) })
    }

    pub fn note_traffic(&mut self, bytes: u64, arrived: Instant, counters: &mut Counters) {
        let Some(time) = arrived.checked_duration_since(self.origin) else { return };
        if time.as_secs() != self.second.0 {
            self.second = (time.as_secs(), 0);
        }
        self.second.1 += bytes;
        counters.busiest_second = counters.busiest_second.max(self.second.1);
    }

    pub fn on_own_update(&mut self, update: Update, arrived: Instant, counters: &mut Counters) {
        if let Some((_, sent)) = self.unanswered.pop_front_if(|(seq, _)| *seq == update.seq) {
            counters.note_answer(sent, arrived);
            counters.effective += u64::from(update.played.is_some());
        }
        self.unlocked_at = update.at + update.locked_ms;
        self.latest = update;
    }

    /// Like a person, it sits out the countdown and each lock.
    pub fn play(&mut self) -> Option<ClientMessage> {
        let now = Instant::now();
        let at = now.checked_duration_since(self.origin)?.as_millis() as u32;
        if at < self.unlocked_at || self.latest.status.done {
            return None;
        }
        let played = cheap_move(self.latest.board, self.side)?;
        self.seq += 1;
        self.unanswered.push_back((self.seq, now));
        Some(ClientMessage::Play { seq: self.seq, played, at: Some(at) })
    }
}

/// The slide that scores most, which still builds the tiles that send stones, or a legal swap.
fn cheap_move(board: Board, side: usize) -> Option<Move> {
    match board {
        Board::Tiles(grid) => {
            let slides = Direction::ALL.into_iter().filter_map(|direction| {
                let (_, points) = grid.slide(Merging::Once, direction)?;
                Some((direction, points))
            });
            slides.max_by_key(|&(_, points)| points).map(|(best, _)| Move::Slide(best))
        }
        // All sides begin with the same board, and should not stay alike.
        Board::Gems(grid) => grid.legal_swaps().take(side + 1).last().map(|(a, b)| Move::Swap(a, b)),
        _ => None,
    }
}
