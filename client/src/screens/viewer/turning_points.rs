//! One player's turning points: where their chance fell most, and the move of theirs that cost most there.
//!
//! A solo game has no chance of winning, so there they are the worst moves.

use std::collections::VecDeque;

use tileduel_shared::bots::analysis::{solo_mistake, solo_worths, versus_worths};
use tileduel_shared::versus::Setup;
use tileduel_shared::{Event, Mode, Move, Side, Update};

use super::timeline::Timeline;

const MOST: usize = 3;
/// A fall is measured from the highest chance within this long before it.
const FALL_WITHIN_MS: u32 = 10_000;
const LEAST_FALL: f32 = 0.02;
/// Until then the chance only follows who started sooner, so no fall ends there.
const OPENING_MS: u32 = 15_000;
/// A fall in which a life went ranks as if it were this much larger, since that is what a player asks about.
const LOST_LIFE_RANK: f32 = 0.1;
/// Two turning points are an eighth of the game apart, and in a match at least this long.
const LEAST_APART_MS: u32 = 12_000;
/// The costliest move is weighed this often more, with other pieces, or chance alone would inflate its cost.
const RECHECKS: u64 = 6;

/// Counts of updates: the last before the fall, and the last of it.
#[derive(Clone, Copy)]
pub(super) struct Fall {
    pub from: usize,
    pub to: usize,
}

pub(super) struct TurningPoint {
    /// How many updates come before the move.
    pub count: usize,
    /// `None` if the player made no move in the whole fall.
    pub played: Option<Move>,
    /// Each legal move's: a chance of winning, or in a solo game a share of the best slide's outlook, or points.
    pub worths: Vec<(Move, f32)>,
    pub fall: Option<Fall>,
}

impl TurningPoint {
    pub fn worth(&self, wanted: Move) -> Option<f32> {
        let mirrored = if let Move::Swap(a, b) = wanted { Move::Swap(b, a) } else { wanted };
        self.worths.iter().find(|(own, _)| *own == wanted || *own == mirrored).map(|&(_, worth)| worth)
    }

    pub fn best(&self) -> Option<(Move, f32)> {
        self.worths.iter().copied().max_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// A swap that made no line counts as the worst that does.
    pub fn played_worth(&self) -> f32 {
        let worst = self.worths.iter().map(|&(_, worth)| worth).reduce(f32::min).unwrap_or(0.0);
        self.played.and_then(|played| self.worth(played)).unwrap_or(worst)
    }

    pub fn cost(&self) -> f32 {
        self.best().map_or(0.0, |(_, best)| best - self.played_worth())
    }
}

/// A fall whose moves are being weighed.
struct Inquiry {
    fall: Fall,
    unweighed: Vec<usize>,
    costliest: Option<TurningPoint>,
    rechecks: u64,
}

pub(super) struct TurningPoints {
    pub side: Side,
    /// In order of time.
    pub found: Vec<TurningPoint>,
    inquiries: VecDeque<Inquiry>,
    /// In a solo game: how many updates have been judged, and the mistakes among them.
    judged: usize,
    mistakes: Vec<(usize, f32)>,
}

impl TurningPoints {
    pub fn new(timeline: &Timeline, side: Side) -> TurningPoints {
        let (inquiries, judged) = match timeline.mode {
            Some(_) => (
                falls(timeline, side).into_iter().map(|fall| inquiry(timeline, side, fall)).collect(),
                timeline.updates.len(),
            ),
            None => (VecDeque::new(), 1),
        };
        TurningPoints { side, found: Vec::new(), inquiries, judged, mistakes: Vec::new() }
    }

    pub fn is_done(&self, timeline: &Timeline) -> bool {
        self.inquiries.is_empty() && self.judged >= timeline.updates.len()
    }

    /// Does a little more of the work: little enough that no key waits for it.
    pub fn work(&mut self, timeline: &Timeline) {
        if self.judged < timeline.updates.len() {
            return self.judge_solo_moves(timeline);
        }
        let Some(inquiry) = self.inquiries.front_mut() else { return };
        if let Some(count) = inquiry.unweighed.pop() {
            let played =
                Some(&timeline.updates[count]).filter(|next| next.side == self.side).and_then(|next| next.played);
            let point =
                TurningPoint { count, played, worths: weigh(timeline, self.side, count, 0), fall: Some(inquiry.fall) };
            if inquiry.costliest.as_ref().is_none_or(|costliest| point.cost() > costliest.cost()) {
                inquiry.costliest = Some(point);
            }
        } else if let Some(point) = inquiry.costliest.as_mut().filter(|_| inquiry.rechecks < RECHECKS) {
            inquiry.rechecks += 1;
            for ((_, mean), (_, worth)) in
                point.worths.iter_mut().zip(weigh(timeline, self.side, point.count, inquiry.rechecks))
            {
                *mean += (worth - *mean) / inquiry.rechecks as f32;
            }
        } else {
            self.found.extend(self.inquiries.pop_front().and_then(|inquiry| inquiry.costliest));
        }
    }

    fn judge_solo_moves(&mut self, timeline: &Timeline) {
        let updates = &timeline.updates;
        let is_tiles = timeline.game.merging().is_some();
        let end = updates.len().min(self.judged + if is_tiles { 100 } else { 2 });
        for count in self.judged..end {
            let mistake = updates[count].played.and_then(|played| {
                solo_mistake(timeline.game, &updates[count - 1].board, timeline.swaps_left(count), played)
            });
            self.mistakes.extend(mistake.map(|mistake| (count, mistake.loss)));
        }
        self.judged = end;
        if end < updates.len() {
            return;
        }
        let apart = updates.len() / 8;
        for count in spread_out(std::mem::take(&mut self.mistakes), |a, b| a.abs_diff(b) > apart) {
            let mut worths = solo_worths(timeline.game, &updates[count - 1].board, timeline.swaps_left(count));
            let scale = if is_tiles { worths.iter().map(|&(_, worth)| worth).fold(1.0, f32::max) } else { 1.0 };
            for (_, worth) in &mut worths {
                *worth /= scale;
            }
            self.found.push(TurningPoint { count, played: updates[count].played, worths, fall: None });
        }
    }
}

/// The heaviest few that are apart from each other, in their own order.
fn spread_out(mut weighed: Vec<(usize, f32)>, are_apart: impl Fn(usize, usize) -> bool) -> Vec<usize> {
    weighed.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut chosen: Vec<usize> = Vec::new();
    for (count, _) in weighed {
        if chosen.len() < MOST && chosen.iter().all(|&other| are_apart(count, other)) {
            chosen.push(count);
        }
    }
    chosen.sort_unstable();
    chosen
}

fn falls(timeline: &Timeline, side: Side) -> Vec<Fall> {
    let time = |count: usize| timeline.updates[count - 1].at;
    let chance = |count| timeline.chance(side, count);
    let fall_to = |to: usize| {
        let earliest = timeline.count_at(time(to).saturating_sub(FALL_WITHIN_MS)).min(to);
        Fall { from: (earliest..=to).max_by(|&a, &b| chance(a).total_cmp(&chance(b))).unwrap_or(to), to }
    };
    let rank = |fall: Fall| {
        let size = chance(fall.from) - chance(fall.to);
        let jam = first_jam(timeline, side, fall);
        let is_turn = match jam {
            // A move on the fresh board after a jam is not what caused it.
            Some(jam) => jam + 1 == fall.to,
            // The last update carries the result, which a resignation brings with no turn of play.
            None => fall.to < timeline.updates.len(),
        };
        let costs_a_life = timeline.mode == Some(Mode::Battle) && jam.is_some();
        (is_turn && size >= LEAST_FALL).then_some((fall.to, if costs_a_life { size + LOST_LIFE_RANK } else { size }))
    };
    let ends = timeline.count_at(OPENING_MS.min(timeline.length() / 2))..=timeline.updates.len();
    let ranks = ends.map(fall_to).filter_map(rank);
    let apart = LEAST_APART_MS.max(timeline.length() / 8);
    let chosen = spread_out(ranks.collect(), |a, b| time(a).abs_diff(time(b)) >= apart);
    chosen.into_iter().map(fall_to).collect()
}

/// How many updates come before it.
fn first_jam(timeline: &Timeline, side: Side, fall: Fall) -> Option<usize> {
    let is_own_jam = |update: &Update| update.side == side && update.events.contains(&Event::Jammed);
    (fall.from..fall.to).find(|&count| is_own_jam(&timeline.updates[count]))
}

/// The player's last moves in a fall are the suspects. With none, it is the position in which they stood still, or
/// the swap before it if that kept their board locked.
fn inquiry(timeline: &Timeline, side: Side, fall: Fall) -> Inquiry {
    let is_own_move = |&count: &usize| timeline.updates[count].side == side && timeline.updates[count].played.is_some();
    let most = if timeline.game.merging().is_some() { 14 } else { 4 };
    let mut unweighed: Vec<usize> = (fall.from..fall.to).rev().filter(is_own_move).take(most).collect();
    if unweighed.is_empty() {
        let own = timeline.view(side, fall.from);
        let was_locked = timeline.game.merging().is_none() && own.at + own.locked_ms > timeline.updates[fall.to - 1].at;
        let last_move = (0..fall.from).rfind(is_own_move).filter(|_| was_locked);
        unweighed.push(last_move.unwrap_or(fall.from));
    }
    Inquiry { fall, unweighed, costliest: None, rechecks: 0 }
}

fn weigh(timeline: &Timeline, side: Side, count: usize, round: u64) -> Vec<(Move, f32)> {
    let Some(mode) = timeline.mode else { return Vec::new() };
    let trials = if timeline.game.merging().is_some() { 24 } else { 10 };
    let setup = Setup { game: timeline.game, mode, seed: (count as u64) << 8 | round };
    versus_worths(setup, timeline.view(side, count), timeline.view(side.other(), count), trials)
}
