//! A replay laid out in time, and each player's worst moves in it.

use tileduel_shared::bots::{self, Mistake};
use tileduel_shared::{Game, Move, Side, Sides, Update};

/// How many of each player's moves are marked.
const WORST: usize = 3;

pub(super) struct Mark {
    /// The move's place among the updates.
    pub index: usize,
    pub played: Move,
    pub mistake: Mistake,
}

pub(super) struct Timeline {
    game: Game,
    /// Each side's opening position, then every change in order of time.
    pub updates: Vec<Update>,
    pub openings: usize,
    /// The updates before this have been reviewed.
    reviewed: usize,
    pub worst: Sides<Vec<Mark>>,
}

impl Timeline {
    pub fn new(game: Game, updates: Vec<Update>, openings: usize) -> Timeline {
        Timeline { game, updates, openings, reviewed: openings, worst: Sides::default() }
    }

    pub fn length(&self) -> u32 {
        self.updates.last().map_or(0, |update| update.at)
    }

    /// How many updates have happened by a time.
    pub fn count_at(&self, time: u32) -> usize {
        self.updates.partition_point(|update| update.at <= time).max(self.openings)
    }

    /// A side after the first `count` updates.
    pub fn view(&self, side: Side, count: usize) -> Option<&Update> {
        self.updates[..count].iter().rev().find(|update| update.side == side)
    }

    pub fn is_reviewed(&self) -> bool {
        self.reviewed >= self.updates.len()
    }

    /// Reviews a few more moves: few enough that no key waits for it.
    pub fn review_some(&mut self) {
        let few = if self.game.merging().is_some() { 100 } else { 5 };
        let end = self.updates.len().min(self.reviewed + few);
        for index in self.reviewed..end {
            let Some(mark) = self.review(index) else { continue };
            let worst = &mut self.worst[self.updates[index].side];
            worst.push(mark);
            worst.sort_by(|a, b| b.mistake.loss.total_cmp(&a.mistake.loss));
            worst.truncate(WORST);
        }
        self.reviewed = end;
    }

    /// `None` unless the update is of a move, and there was a better one.
    fn review(&self, index: usize) -> Option<Mark> {
        let update = &self.updates[index];
        let played = update.played?;
        let before = self.view(update.side, index)?;
        let mistake = bots::review(self.game, &before.board, played)?;
        Some(Mark { index, played, mistake })
    }

    pub fn marks(&self) -> impl Iterator<Item = &Mark> {
        self.worst.iter().flatten()
    }
}
