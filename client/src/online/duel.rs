//! One duel as a client knows it, as a player or as a spectator.

use tileduel_shared::bots::Level;
use tileduel_shared::protocol::{End, Seat, ServerMessage, Start};
use tileduel_shared::replay::Replay;
use tileduel_shared::versus::{Match, Outcome, Setup, rules};
use tileduel_shared::{Game, Mode, Side, Sides, Update};

use super::event::Heard;
use super::timeline::{Timeline, Timing};

#[derive(Debug)]
pub struct Duel {
    pub start: Start,
    pub timeline: Timeline,
    /// The server's latest word on each side.
    pub confirmed: Sides<Update>,
    pub end: Option<End>,
    /// The match ended out of our sight, and the server cannot say how.
    pub missed: bool,
    /// A result that came on a new link, and waits for the replay to give the last boards.
    late_end: Option<End>,
    pub rematch: Sides<bool>,
    pub left: Sides<bool>,
    pub replay: Option<Replay>,
}

impl Duel {
    pub(super) fn new(mut start: Start, offset: Option<i64>, now: u64) -> Duel {
        let Start { game, mode, server_ms, starts_in_ms, clock_ms, paused_ms, .. } = start;
        let timing = Timing { server_ms, starts_in_ms, clock_ms, paused_ms, limit: rules::time_limit(mode) };
        let own = start.snapshot.take().filter(|_| start.you.is_some());
        Duel {
            timeline: Timeline::new(game, timing, own, offset, now),
            confirmed: Sides::from_fn(|side| first_view(&start.sides[side], side, game, mode)),
            end: None,
            missed: false,
            late_end: None,
            rematch: Sides::default(),
            left: Sides::default(),
            replay: None,
            start,
        }
    }

    pub fn is_over(&self) -> bool {
        self.timeline.is_over
    }

    /// Whether leaving now would give up a match.
    pub fn is_at_stake(&self) -> bool {
        !self.is_over() && self.start.you.is_some_and(|you| !self.confirmed[you].status.done)
    }

    /// The level of the built-in bot that the player is up against.
    pub fn opponent_level(&self) -> Option<Level> {
        Level::of_bot(&self.start.sides[self.start.you?.other()].name)
    }

    /// A side as the screen should show it.
    pub fn view(&self, side: Side) -> Update {
        match self.timeline.lane() {
            Some(lane) if self.start.you == Some(side) => lane.view(),
            _ => self.confirmed[side].clone(),
        }
    }

    /// The match's time as the screen should show it, which is never behind a board.
    pub fn shown_time(&self) -> u32 {
        self.confirmed.iter().map(|view| view.at).fold(self.timeline.time(), u32::max)
    }

    /// `awaits_replay`: the match has ended out of sight, and its replay has been asked for.
    pub(super) fn hear(&mut self, message: ServerMessage, awaits_replay: bool) -> Heard {
        match message {
            ServerMessage::Update(update) => return self.update(update),
            ServerMessage::End(end) if end.id == self.start.id && awaits_replay => self.late_end = Some(end),
            ServerMessage::End(end) if end.id == self.start.id => {
                self.finish(end);
                return Heard::End;
            }
            ServerMessage::Saved { id, ratings } if id == self.start.id => {
                if let Some(end) = self.end.as_mut().or(self.late_end.as_mut()) {
                    end.ratings = ratings;
                    end.unsaved = false;
                }
            }
            ServerMessage::Left { side } if self.start.you == Some(side) => return Heard::Unseated,
            ServerMessage::Left { side } => self.left[side] = true,
            ServerMessage::Rematch { side } => self.rematch[side] = true,
            ServerMessage::Spectators { count } => self.start.spectators = count,
            _ => {}
        }
        Heard::Nothing
    }

    fn update(&mut self, update: Update) -> Heard {
        self.confirmed[update.side] = update.clone();
        if self.start.you == Some(update.side) {
            return if self.timeline.confirm(&update) { Heard::Nothing } else { Heard::Disagreement };
        }
        self.timeline.changes.push(update.clone());
        self.timeline.learn(|lane| lane.hear(&update));
        Heard::Nothing
    }

    fn finish(&mut self, end: End) {
        self.stop_predicting();
        self.timeline.is_over = true;
        self.end = Some(end);
    }

    /// Learns the result and the last boards from the replay, if there is one, after missing the end.
    pub(super) fn finish_unseen(&mut self) {
        let (Some(Replay::Versus(versus)), Some(Ok(updates))) = (&self.replay, self.replay.as_ref().map(Replay::play))
        else {
            match self.late_end.take() {
                Some(end) => self.finish(end),
                None => self.missed = self.end.is_none(),
            }
            self.timeline.is_over = true;
            return;
        };
        for update in updates {
            let side = update.side;
            self.confirmed[side] = update;
        }
        let Outcome { winner, reason } = versus.outcome;
        let tally = Sides::from_fn(|side| self.start.tally[side].saturating_add((winner == Some(side)).into()));
        let end = End { id: versus.id, winner, reason, scores: versus.scores, tally, ratings: None, unsaved: false };
        let end = self.late_end.take().unwrap_or(end);
        self.finish(end);
        self.timeline.changes.extend(self.confirmed.0.clone());
    }

    pub(super) fn stop_predicting(&mut self) {
        if let Some(you) = self.start.you {
            self.timeline.stop_predicting(&self.confirmed[you]);
        }
    }
}

/// A seat has no events, so Blast's charges are known only of a side that has not moved, until its next update.
pub(super) fn first_view(seat: &Seat, side: Side, game: Game, mode: Mode) -> Update {
    let mut view = seat.view(side);
    if view.seq == 0 {
        view.events = Match::new(Setup { game, mode, seed: 0 }).lanes()[side].view().events;
    }
    view
}
