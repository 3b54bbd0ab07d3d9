//! Feeding a room's match: moves, links that drop and return, bots, and the passing of time.

use tileduel_shared::protocol::{ErrorCode, ServerMessage};
use tileduel_shared::versus::{Input, Reason, rules};
use tileduel_shared::{Move, Side, Sides, Update};

use super::{Phase, Room};
use crate::hub::{Effect, Out, PeerId, Refusal};
use crate::thinker::Thought;

impl Room {
    pub fn play(&mut self, side: Side, seq: u32, played: Move, at: Option<u32>, out: &mut Out) -> Result<(), Refusal> {
        self.game.setup().game.check(played).map_err(|cause| Refusal::new(ErrorCode::BadMove, cause.to_string()))?;
        let lane = &self.game.lanes()[side];
        let next = lane.seq() + 1;
        if seq > next || seq == 0 {
            return Err(Refusal::new(ErrorCode::SeqGap, format!("the next seq is {next}, not {seq}")));
        }
        if seq < next {
            let again = ServerMessage::Update(Update { seq, ..lane.view() });
            self.seats[side].peer.into_iter().for_each(|peer| out.send(peer, again.clone()));
        } else if matches!(self.phase, Phase::Running { from } if from <= out.now) {
            let now = self.time(out.now);
            self.seats[side].allowance = if at.is_some() { rules::LAG_ALLOWANCE } else { 0 };
            let at = at.map_or(now, |at| at.clamp(now.saturating_sub(rules::LAG_ALLOWANCE), now));
            self.apply(side, at, Input::Move(played), out);
        } else {
            let answer = self.game.skip_move(side);
            self.tell_players(ServerMessage::Update(answer), out);
        }
        Ok(())
    }

    pub fn resign(&mut self, side: Side, out: &mut Out) {
        match self.phase {
            // Nobody loses by a restart.
            Phase::Paused { .. } => self.cut_short(Reason::Interrupted, out),
            _ => self.apply_now(side, Input::Leave, out),
        }
    }

    /// A player goes elsewhere. If their match is still on, they resign it.
    pub fn leave(&mut self, side: Side, out: &mut Out) {
        // A `leave` can cross the `start` of a match, so the player is told that it took them out again.
        if let Some(peer) = self.seats[side].peer.take().filter(|_| self.over_since().is_none()) {
            out.send(peer, ServerMessage::Left { side });
        }
        if !self.is_free(side) {
            self.resign(side, out);
        }
        self.seats[side].left = true;
        if self.over_since().is_some() {
            self.tell_all(ServerMessage::Left { side }, out);
        }
    }

    /// A player's connection closes. While the match is on, the seat waits for them.
    pub fn disconnect(&mut self, side: Side, out: &mut Out) {
        self.seats[side].peer = None;
        match self.over_since() {
            Some(_) => self.leave(side, out),
            None => self.set_away(side, true, out),
        }
    }

    pub fn reconnect(&mut self, side: Side, peer: PeerId, out: &mut Out) {
        // The seat is empty while the timers catch up, so the player hears nothing before `start`.
        self.seats[side].peer = None;
        self.set_away(side, false, out);
        self.seats[side].peer = Some(peer);
        if !self.start_when_ready(out) {
            self.greet(side, out);
        }
    }

    pub fn set_away(&mut self, side: Side, away: bool, out: &mut Out) {
        self.apply_now(side, if away { Input::Away } else { Input::Back }, out);
    }

    pub fn bot_returns(&mut self, thought: Thought, out: &mut Out) {
        let Thought { mut bot, view, choice, .. } = thought;
        let next = self.time(out.now) + bot.pause_ms();
        self.seats[view.side].bot = Some((bot, next));
        if let Some(played) = choice {
            self.apply_now(view.side, Input::Move(played), out);
        }
    }

    /// When [`Room::tick`] next has work.
    pub fn deadline(&self) -> Option<u64> {
        let own = match self.phase {
            Phase::Paused { until } | Phase::Saving { until, .. } => Some(until),
            Phase::Over { .. } => None,
            Phase::Running { from } => {
                let due = |side| {
                    let (timer, seat) = (self.game.next_deadline(side)?, &self.seats[side]);
                    Some((timer + seat.allowance).min(seat.bot.as_ref().map_or(u32::MAX, |&(_, at)| at)))
                };
                Side::BOTH.into_iter().filter_map(due).min().map(|at| from + u64::from(at.saturating_sub(self.base)))
            }
        };
        own.into_iter().chain(self.gallery.deadline()).min()
    }

    pub fn tick(&mut self, out: &mut Out) {
        match self.phase {
            Phase::Paused { until } if until <= out.now => self.cut_short(Reason::Interrupted, out),
            Phase::Saving { until, .. } if until <= out.now => self.announce(None, true, out),
            Phase::Running { from } if from <= out.now => {
                let now = self.time(out.now);
                let overdue = Sides::from_fn(|side| now.saturating_sub(self.seats[side].allowance));
                self.game.advance(overdue, &mut out.updates);
                self.publish(out);
                Side::BOTH.into_iter().for_each(|side| self.prompt_bot(side, now, out));
            }
            _ => {}
        }
        if let Some(count) = self.gallery.tick(out) {
            self.tell_all(ServerMessage::Spectators { count }, out);
        }
    }

    fn prompt_bot(&mut self, side: Side, now: u32, out: &mut Out) {
        let playing = !self.is_free(side);
        let Some((bot, _)) = self.seats[side].bot.take_if(|(_, at)| playing && *at <= now) else { return };
        let view = self.game.lanes()[side].view();
        if view.locked_ms > 0 {
            self.seats[side].bot = Some((bot, now + view.locked_ms));
        } else {
            out.effects.push(Effect::Think(Thought { id: self.card.id, bot, view, choice: None }));
        }
    }

    fn apply_now(&mut self, side: Side, input: Input, out: &mut Out) {
        if matches!(self.phase, Phase::Running { .. }) {
            self.apply(side, self.time(out.now), input, out);
        }
    }

    fn apply(&mut self, side: Side, at: u32, input: Input, out: &mut Out) {
        self.game.apply(side, at, input, &mut out.updates);
        self.publish(out);
    }

    /// Sends what the match has just reported, and concludes it if it has a result.
    fn publish(&mut self, out: &mut Out) {
        let mut updates = std::mem::take(&mut out.updates);
        for update in updates.drain(..) {
            self.gallery.show(&update, out);
            self.tell_players(ServerMessage::Update(update), out);
        }
        out.updates = updates;
        if let Some(outcome) = self.game.outcome() {
            self.conclude(outcome, out);
        }
    }
}
