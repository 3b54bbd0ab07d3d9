//! One match as a client knows it, as a player or as a spectator.

use tileduel_shared::protocol::{ClientMessage, End, Start};
use tileduel_shared::replay::Replay;
use tileduel_shared::versus::{Lane, rules};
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
    pub rematch: Sides<bool>,
    pub left: Sides<bool>,
    pub replay: Option<Replay>,
    /// How often the player's own board has changed on screen through what the server said.
    pub corrections: u32,
    /// What to show next, in order.
    pub(super) changes: Vec<Update>,
    prediction: Option<Prediction>,
    /// How far ahead of ours the server's clock is.
    pub(super) offset: i64,
    /// Match time, which never runs backwards.
    time: u32,
}

impl Duel {
    pub(super) fn new(mut start: Start, offset: Option<i64>, now: u64) -> Duel {
        Duel {
            confirmed: Sides::from_fn(|side| start.sides[side].view(side)),
            end: None,
            missed: false,
            rematch: Sides::default(),
            left: Sides::default(),
            replay: None,
            corrections: 0,
            changes: Vec::new(),
            prediction: start.snapshot.take().filter(|_| start.you.is_some()).map(Prediction::new),
            offset: offset.unwrap_or((start.server_ms as i64).wrapping_sub(now as i64)),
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
        self.lane().filter(|_| self.start.you == Some(side)).map_or_else(|| self.confirmed[side].clone(), Lane::view)
    }

    pub(super) fn advance(&mut self, now: u64) {
        if self.is_running(now) {
            let run = self.since_start(now).saturating_sub(self.start.starts_in_ms.into());
            let limit = rules::time_limit(self.start.mode);
            self.time = self.time.max(run.saturating_add(self.start.clock_ms.into()).clamp(0, limit.into()) as u32);
            if let Some(prediction) = &mut self.prediction {
                prediction.shown.advance(self.time, &mut self.changes);
            }
        }
    }

    pub(super) fn play(&mut self, played: Move, now: u64) -> Option<ClientMessage> {
        self.advance(now);
        let allowed = self.is_running(now) && self.start.game.check(played).is_ok();
        self.prediction.as_mut().filter(|_| allowed)?.play(self.time, played, &mut self.changes)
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
            prediction.hear(&update);
            self.changes.push(update);
        } else if !prediction.confirm(&update) {
            self.corrections += 1;
            self.stop_predicting();
            return false;
        }
        let before = prediction.shown.view();
        prediction.rebuild();
        let after = prediction.shown.view();
        self.corrections += u32::from(after.board != before.board);
        self.changes.extend((after != before).then_some(after));
        true
    }

    pub(super) fn finish(&mut self, end: End) {
        self.stop_predicting();
        self.end = Some(end);
    }

    /// Learns the result and the last boards from the replay, after missing the end.
    pub(super) fn finish_from(&mut self, replay: &Replay) {
        let (Replay::Versus(versus), Ok(updates)) = (replay, replay.play()) else { return self.missed = true };
        updates
            .into_iter()
            .for_each(|update| drop(std::mem::replace(&mut self.confirmed[update.side], update.clone())));
        let (winner, reason) = (versus.outcome.winner, versus.outcome.reason);
        let tally = Sides::from_fn(|side| self.start.tally[side].saturating_add((winner == Some(side)).into()));
        self.finish(End { id: versus.id, winner, reason, scores: versus.scores, tally, ratings: None, unsaved: false });
        self.changes.extend(self.confirmed.0.clone());
    }

    /// No move can be made from here until the next `start`.
    pub(super) fn stop_predicting(&mut self) {
        if let Some(you) = self.prediction.take().and(self.start.you) {
            self.changes.push(Update { played: None, events: Vec::new(), ..self.confirmed[you].clone() });
        }
    }
}
