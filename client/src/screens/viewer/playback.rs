//! Where a replay stands and how fast it goes, with its boards.

use tileduel_shared::{Mode, Sides};

use super::pace::Pace;
use super::timeline::Timeline;
use crate::context::Context;
use crate::story::Story;
use crate::widgets::{BoardPair, Goal};

pub(super) struct Playback {
    pub timeline: Timeline,
    pub pair: BoardPair,
    /// How many updates are showing.
    pub shown: usize,
    pub time: u32,
    pub pace: Pace,
}

/// Only a Battle's stones need the story from its start.
fn pair_at(timeline: &Timeline, count: usize) -> BoardPair {
    let mode = timeline.mode.unwrap_or(Mode::Race);
    let from_start = if mode == Mode::Battle { Story::of(timeline.game, &timeline.updates[..count]) } else { None };
    let views = Sides::from_fn(|side| timeline.view(side, count).clone());
    BoardPair::new(from_start.unwrap_or_else(|| Story::new(timeline.game, views)), Goal::of(timeline.game, mode))
}

impl Playback {
    pub fn new(timeline: Timeline, now: u64) -> Playback {
        let shown = timeline.openings;
        Playback { pair: pair_at(&timeline, shown), timeline, shown, time: 0, pace: Pace::playing(now) }
    }

    pub fn is_at_end(&self) -> bool {
        self.shown == self.timeline.updates.len()
    }

    pub fn play(&mut self, now: u64) {
        if self.is_at_end() {
            self.jump(0);
        }
        self.pace.play(now);
    }

    pub fn jump(&mut self, count: usize) {
        self.shown = count.clamp(self.timeline.openings, self.timeline.updates.len());
        self.time = self.timeline.updates[self.shown - 1].at;
        self.pair = pair_at(&self.timeline, self.shown);
    }

    pub fn seek(&mut self, time: u32) {
        self.jump(self.timeline.count_at(time));
        self.time = time.min(self.timeline.length());
    }

    pub fn show_up_to(&mut self, count: usize, context: &Context) {
        for update in &self.timeline.updates[self.shown..count.clamp(self.shown, self.timeline.updates.len())] {
            self.pair.show(update, context.now, context.animation);
            self.shown += 1;
            self.time = self.time.max(update.at);
        }
    }

    pub fn tick(&mut self, context: &Context) {
        let Some(step) = self.pace.step(context.now) else { return };
        self.time = self.time.saturating_add(step).min(self.timeline.length());
        self.show_up_to(self.timeline.count_at(self.time), context);
        if self.is_at_end() {
            self.pace.pause();
        }
    }
}
