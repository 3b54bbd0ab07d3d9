//! One match as a client knows it, as a player or as a spectator.

use tileduel_shared::bots::Level;
use tileduel_shared::protocol::{ClientMessage, End, RatingChange, ServerMessage, Start};
use tileduel_shared::replay::Replay;
use tileduel_shared::versus::{Lane, Match, Outcome, Setup, rules};
use tileduel_shared::{Move, Side, Sides, Update};

use super::prediction::Prediction;

#[derive(Debug)]
pub struct Duel {
    pub start: Start,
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
    /// How often the player's own board has changed on screen through what the server said.
    pub corrections: u32,
    /// What to show next, in order.
    changes: Vec<Update>,
    prediction: Option<Prediction>,
    /// A swap that waits for the lock to end.
    held: Option<Move>,
    /// `pause` or `resume` has been sent, and the `start` that answers it has not come yet.
    asked_about_pause: bool,
    pub(super) is_pause_refused: bool,
    /// How far ahead of ours the server's clock is.
    pub(super) offset: i64,
    /// Match time, which never runs backwards.
    time: u32,
}

impl Duel {
    pub(super) fn new(mut start: Start, offset: Option<i64>, now: u64) -> Duel {
        Duel {
            confirmed: first_views(&start),
            end: None,
            missed: false,
            late_end: None,
            rematch: Sides::default(),
            left: Sides::default(),
            replay: None,
            corrections: 0,
            changes: Vec::new(),
            prediction: start.snapshot.take().filter(|_| start.you.is_some()).map(Prediction::new),
            held: None,
            offset: offset.unwrap_or((start.server_ms as i64).wrapping_sub(now as i64)),
            asked_about_pause: false,
            is_pause_refused: false,
            time: start.clock_ms,
            start,
        }
    }

    pub fn is_over(&self) -> bool {
        self.end.is_some() || self.missed
    }

    /// Whether leaving now would give up a match.
    pub fn is_at_stake(&self) -> bool {
        !self.is_over() && self.start.you.is_some_and(|you| !self.confirmed[you].status.done)
    }

    /// The level of a side's built-in bot. Nobody else can have one of their names.
    pub fn bot_level(&self, side: Side) -> Option<Level> {
        let seat = &self.start.sides[side];
        Level::ALL.into_iter().find(|level| seat.bot && seat.name == level.name())
    }

    /// The level of the built-in bot that the player is up against.
    pub fn opponent_level(&self) -> Option<Level> {
        self.bot_level(self.start.you?.other())
    }

    /// What brings the server in line with the player's wish for a pause, if anything has to.
    pub(super) fn ask_about_pause(&mut self, is_wanted: bool) -> Option<ClientMessage> {
        if self.asked_about_pause || is_wanted == self.start.paused_ms.is_some() {
            return None;
        }
        self.asked_about_pause = true;
        self.held = None;
        Some(if is_wanted { ClientMessage::Pause } else { ClientMessage::Resume })
    }

    /// The milliseconds since `start` was sent, by the server's clock.
    fn since_start(&self, now: u64) -> i64 {
        (now as i64).wrapping_add(self.offset).wrapping_sub(self.start.server_ms as i64)
    }

    /// How long until moves count, or until a paused match is given up.
    pub fn countdown(&self, now: u64) -> u32 {
        let total = self.start.paused_ms.unwrap_or(self.start.starts_in_ms);
        i64::from(total).saturating_sub(self.since_start(now)).clamp(0, total.into()) as u32
    }

    pub fn is_running(&self, now: u64) -> bool {
        !self.is_over() && self.start.paused_ms.is_none() && self.countdown(now) == 0
    }

    pub fn time(&self) -> u32 {
        self.time
    }

    /// The player's own side, ahead of the server.
    pub fn lane(&self) -> Option<&Lane> {
        self.prediction.as_ref().map(|prediction| &prediction.shown)
    }

    /// A side as the screen should show it.
    pub fn view(&self, side: Side) -> Update {
        match self.lane() {
            Some(lane) if self.start.you == Some(side) => lane.view(),
            _ => self.confirmed[side].clone(),
        }
    }

    /// For how long the player's own board stays locked.
    pub fn locked_ms(&self) -> u32 {
        self.lane().map_or(0, |lane| lane.view().locked_ms)
    }

    pub fn held_swap(&self) -> Option<Move> {
        self.held
    }

    pub(super) fn has_unanswered_moves(&self) -> bool {
        self.prediction.as_ref().is_some_and(Prediction::has_unanswered_moves)
    }

    /// Whether a message shows that our own messages are getting through. The opponent's moves and timers do not.
    pub(super) fn is_answered_by(&self, message: &ServerMessage) -> bool {
        match message {
            ServerMessage::Update(update) => {
                self.start.you == Some(update.side) && update.seq > self.confirmed[update.side].seq
            }
            ServerMessage::Chat { .. } | ServerMessage::Spectators { .. } | ServerMessage::Notice { .. } => false,
            _ => true,
        }
    }

    pub(super) fn take_changes(&mut self) -> impl Iterator<Item = Update> {
        self.changes.drain(..)
    }

    /// Lets time pass. Gives the message for the held swap, once that is played.
    pub(super) fn tick(&mut self, now: u64, may_move: bool) -> Option<ClientMessage> {
        self.advance(now);
        let swap = self.held?;
        if self.locked_ms() > 0 {
            return None;
        }
        self.held = None;
        if may_move { self.play(swap, now) } else { None }
    }

    /// When [`Duel::tick`] next has work.
    pub(super) fn wake_at(&self, now: u64) -> Option<u64> {
        if self.is_over() || self.start.paused_ms.is_some() {
            return None;
        }
        let mut wait = self.lane()?.next_timer()?.saturating_sub(self.time);
        if self.held.is_some() {
            wait = wait.min(self.locked_ms());
        }
        Some(now + u64::from(wait.saturating_add(self.countdown(now)).max(1)))
    }

    fn advance(&mut self, now: u64) {
        if self.is_running(now) {
            let run = self.since_start(now).saturating_sub(self.start.starts_in_ms.into());
            let limit = rules::time_limit(self.start.mode);
            let time = run.saturating_add(self.start.clock_ms.into()).clamp(0, limit.into());
            self.time = self.time.max(time as u32);
            if let Some(prediction) = &mut self.prediction {
                prediction.shown.advance(self.time, &mut self.changes);
            }
        }
    }

    pub(super) fn play(&mut self, played: Move, now: u64) -> Option<ClientMessage> {
        self.advance(now);
        if !self.is_running(now) || self.start.game.check(played).is_err() {
            return None;
        }
        self.prediction.as_mut()?.play(self.time, played, &mut self.changes)
    }

    pub(super) fn play_or_hold(&mut self, played: Move, now: u64) -> Option<ClientMessage> {
        self.advance(now);
        if matches!(played, Move::Swap(..)) && self.locked_ms() > 0 {
            self.held = Some(played);
            return None;
        }
        self.held = None;
        self.play(played, now)
    }

    /// Takes an update. Gives `false` when our copy has come apart from the server's, and needs a snapshot.
    pub(super) fn update(&mut self, update: Update) -> bool {
        self.confirmed[update.side] = update.clone();
        let Some((prediction, you)) = self.prediction.as_mut().zip(self.start.you) else {
            // With no prediction, a player's updates are answers to moves that the end overtook.
            self.changes.push(update);
            return true;
        };
        if update.side != you {
            prediction.note_attacks(&update);
            self.changes.push(update);
        } else if !prediction.confirm(&update) {
            self.corrections += 1;
            self.stop_predicting();
            return false;
        }
        let before = prediction.shown.view();
        prediction.rebuild();
        let after = prediction.shown.view();
        if after.board != before.board {
            self.corrections += 1;
        }
        if after != before {
            self.changes.push(after);
        }
        true
    }

    pub(super) fn finish(&mut self, end: End) {
        self.stop_predicting();
        self.end = Some(end);
    }

    pub(super) fn keep_late_end(&mut self, end: End) {
        self.late_end = Some(end);
    }

    /// No replay is to be had of a match whose end was missed.
    pub(super) fn finish_without_replay(&mut self) {
        match self.late_end.take() {
            Some(end) => self.finish(end),
            None => self.missed = self.end.is_none(),
        }
    }

    pub(super) fn note_saved(&mut self, ratings: Option<Sides<RatingChange>>) {
        if let Some(end) = self.end.as_mut().or(self.late_end.as_mut()) {
            end.ratings = ratings;
            end.unsaved = false;
        }
    }

    /// Learns the result and the last boards from the replay, after missing the end.
    pub(super) fn finish_from(&mut self, replay: &Replay) {
        let (Replay::Versus(versus), Ok(updates)) = (replay, replay.play()) else {
            return self.finish_without_replay();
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
        self.changes.extend(self.confirmed.0.clone());
    }

    /// No move can be made from here until the next `start`.
    pub(super) fn stop_predicting(&mut self) {
        self.held = None;
        let was_predicting = self.prediction.take().is_some();
        if was_predicting && let Some(you) = self.start.you {
            self.changes.push(Update { played: None, events: Vec::new(), ..self.confirmed[you].clone() });
        }
    }
}

/// A `start` has no events, so Blast's charges are known only of a side that has not moved, until its next update.
fn first_views(start: &Start) -> Sides<Update> {
    let unplayed = Match::new(Setup { game: start.game, mode: start.mode, seed: 0 });
    Sides::from_fn(|side| {
        let mut view = start.sides[side].view(side);
        if view.seq == 0 {
            view.events = unplayed.lanes()[side].view().events;
        }
        view
    })
}
