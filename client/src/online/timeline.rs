//! A match's time as a client knows it, and the player's own board on it, ahead of the server.

use tileduel_shared::protocol::ClientMessage;
use tileduel_shared::versus::Lane;
use tileduel_shared::{Game, Move, Update};

use super::prediction::Prediction;

/// What a `start` or a `royale` says of the time.
#[derive(Clone, Copy, Debug)]
pub(super) struct Timing {
    pub server_ms: u64,
    pub starts_in_ms: u32,
    pub clock_ms: u32,
    pub paused_ms: Option<u32>,
    pub limit: u32,
}

#[derive(Debug)]
pub struct Timeline {
    game: Game,
    timing: Timing,
    /// How far ahead of ours the server's clock is.
    pub(super) offset: i64,
    /// Match time, which never runs backwards.
    time: u32,
    pub(super) is_over: bool,
    prediction: Option<Prediction>,
    /// The player had, when the prediction stopped.
    had_moved: bool,
    /// A swap that waits for the lock to end.
    held_swap: Option<Move>,
    /// What to show next, in order.
    pub(super) changes: Vec<Update>,
    /// How often the player's own board has changed on screen through what the server said.
    pub corrections: u32,
    /// `pause` or `resume` has been sent, and the `start` that answers it has not come yet.
    asked_about_pause: bool,
    pub(super) is_pause_refused: bool,
    /// It stands still until the servers of a cluster reach each other again.
    pub is_held: bool,
    /// `resign` has been sent.
    pub has_resigned: bool,
}

impl Timeline {
    pub(super) fn new(game: Game, timing: Timing, own: Option<Lane>, offset: Option<i64>, now: u64) -> Timeline {
        Timeline {
            game,
            timing,
            offset: offset.unwrap_or((timing.server_ms as i64).wrapping_sub(now as i64)),
            time: timing.clock_ms,
            is_over: false,
            prediction: own.map(Prediction::new),
            had_moved: false,
            held_swap: None,
            changes: Vec::new(),
            corrections: 0,
            asked_about_pause: false,
            is_pause_refused: false,
            is_held: false,
            has_resigned: false,
        }
    }

    /// What brings the server in line with the player's wish for a pause, if anything has to.
    pub(super) fn ask_about_pause(&mut self, is_wanted: bool) -> Option<ClientMessage> {
        if self.asked_about_pause || is_wanted == self.is_paused() {
            return None;
        }
        self.asked_about_pause = true;
        self.held_swap = None;
        Some(if is_wanted { ClientMessage::Pause } else { ClientMessage::Resume })
    }

    /// The milliseconds since `start` was sent, by the server's clock.
    fn since_start(&self, now: u64) -> i64 {
        (now as i64).wrapping_add(self.offset).wrapping_sub(self.timing.server_ms as i64)
    }

    /// How long until moves count, or until a paused match is given up.
    pub fn countdown(&self, now: u64) -> u32 {
        let total = self.timing.paused_ms.unwrap_or(self.timing.starts_in_ms);
        i64::from(total).saturating_sub(self.since_start(now)).clamp(0, total.into()) as u32
    }

    pub fn is_paused(&self) -> bool {
        self.timing.paused_ms.is_some()
    }

    pub fn is_running(&self, now: u64) -> bool {
        !self.is_over && !self.is_paused() && !self.is_held && self.countdown(now) == 0
    }

    pub fn time(&self) -> u32 {
        self.time
    }

    /// The match time at which it ends, whatever happens.
    pub fn limit(&self) -> u32 {
        self.timing.limit
    }

    /// Whether it goes on from where it stood, after a pause or a restart.
    pub fn is_resumed(&self) -> bool {
        self.timing.clock_ms > 0
    }

    /// The player's own side, ahead of the server.
    pub fn lane(&self) -> Option<&Lane> {
        self.prediction.as_ref().map(|prediction| &prediction.shown)
    }

    pub fn has_moved(&self) -> bool {
        self.lane().map_or(self.had_moved, Lane::has_moved)
    }

    /// For how long the player's own board stays locked.
    pub fn locked_ms(&self) -> u32 {
        self.lane().map_or(0, |lane| lane.view().locked_ms)
    }

    /// How long until the player's next idle stone.
    pub fn idle_stone_in(&self) -> Option<u32> {
        Some(self.lane()?.idle_stone_at()?.saturating_sub(self.time))
    }

    pub fn held_swap(&self) -> Option<Move> {
        self.held_swap
    }

    pub(super) fn has_unanswered_moves(&self) -> bool {
        self.prediction.as_ref().is_some_and(Prediction::has_unanswered_moves)
    }

    /// Lets time pass. Gives the message for the held swap, once that is played.
    pub(super) fn tick(&mut self, now: u64, may_move: bool) -> Option<ClientMessage> {
        self.advance(now);
        let swap = self.held_swap?;
        if self.locked_ms() > 0 {
            return None;
        }
        self.held_swap = None;
        if may_move { self.play(swap, now) } else { None }
    }

    /// When [`Timeline::tick`] next has work.
    pub(super) fn wake_at(&self, now: u64) -> Option<u64> {
        if self.is_over || self.is_paused() || self.is_held {
            return None;
        }
        let mut wait = self.lane()?.next_timer()?.saturating_sub(self.time);
        if self.held_swap.is_some() {
            wait = wait.min(self.locked_ms());
        }
        Some(now + u64::from(wait.saturating_add(self.countdown(now)).max(1)))
    }

    fn advance(&mut self, now: u64) {
        if self.is_running(now) {
            let Timing { starts_in_ms, clock_ms, limit, .. } = self.timing;
            let run = self.since_start(now).saturating_sub(starts_in_ms.into());
            self.time = self.time.max(run.saturating_add(clock_ms.into()).clamp(0, limit.into()) as u32);
            if let Some(prediction) = &mut self.prediction {
                prediction.shown.advance(self.time, &mut self.changes);
            }
        }
    }

    pub(super) fn play(&mut self, played: Move, now: u64) -> Option<ClientMessage> {
        self.advance(now);
        if !self.is_running(now) || self.game.check(played).is_err() {
            return None;
        }
        self.prediction.as_mut()?.play(self.time, played, &mut self.changes)
    }

    pub(super) fn play_or_hold(&mut self, played: Move, now: u64) -> Option<ClientMessage> {
        self.advance(now);
        if matches!(played, Move::Swap(..)) && self.locked_ms() > 0 {
            self.held_swap = Some(played);
            return None;
        }
        self.held_swap = None;
        self.play(played, now)
    }

    /// Takes the server's word on the player's own side. Gives `false` when our copy has come apart from it.
    pub(super) fn confirm(&mut self, update: &Update) -> bool {
        let Some(prediction) = &mut self.prediction else {
            // With no prediction, a player's updates are answers to moves that the end overtook.
            self.changes.push(update.clone());
            return true;
        };
        let agrees = prediction.confirm(update);
        if agrees {
            self.learn(|_| ());
        } else {
            self.corrections += 1;
            self.stop_predicting(update);
        }
        agrees
    }

    /// Tells the confirmed lane of something, such as an attack, and plays the unanswered moves on it again.
    pub(super) fn learn(&mut self, tell: impl FnOnce(&mut Lane)) {
        let Some(prediction) = &mut self.prediction else { return };
        let before = prediction.shown.view();
        prediction.rebuild(tell);
        let after = prediction.shown.view();
        if after.board != before.board {
            self.corrections += 1;
        }
        if after != before {
            self.changes.push(after);
        }
    }

    pub(super) fn set_limit(&mut self, limit: u32) {
        self.timing.limit = limit;
        self.learn(|lane| lane.set_time_limit(limit));
    }

    /// No move can be made from here until the next `start`. The board goes back to what the server has `confirmed`.
    pub(super) fn stop_predicting(&mut self, confirmed: &Update) {
        self.held_swap = None;
        self.had_moved = self.has_moved();
        if self.prediction.take().is_some() {
            self.changes.push(Update { played: None, events: Vec::new(), ..confirmed.clone() });
        }
    }
}

#[cfg(test)]
mod tests {
    use tileduel_shared::versus::{Match, Setup};
    use tileduel_shared::{Direction, Mode, Side};

    use super::*;

    #[test]
    fn a_player_who_has_moved_still_has_while_nothing_is_predicted() {
        let game = Match::new(Setup { game: Game::Classic, mode: Mode::Race, seed: 1 });
        let lane = &game.lanes()[Side::First];
        for moves in [&[][..], &Direction::ALL] {
            let timing = Timing { server_ms: 0, starts_in_ms: 0, clock_ms: 0, paused_ms: None, limit: 60_000 };
            let mut timeline = Timeline::new(Game::Classic, timing, Some(lane.clone()), None, 0);
            for &direction in moves {
                timeline.play(Move::Slide(direction), 100);
            }
            timeline.stop_predicting(&lane.view());
            assert_eq!(timeline.has_moved(), !moves.is_empty());
        }
    }
}
