//! From a result to the next match: saving it, announcing it, and agreeing on a rematch.

use tileduel_shared::protocol::{End, ErrorCode, RatingChange, ServerMessage};
use tileduel_shared::replay::VersusReplay;
use tileduel_shared::versus::{Outcome, Reason};
use tileduel_shared::{Side, Sides};

use super::{Origin, Phase, Room};
use crate::hub::{Effect, Out, Refusal};
use crate::storage::{Job, MatchResult};

/// How long a result waits for the database before it is announced as not saved yet.
const SAVE_WITHIN_MS: u64 = 3_000;

impl Room {
    /// Ends a live match with no winner.
    pub fn cut_short(&mut self, reason: Reason, out: &mut Out) {
        self.conclude(Outcome { winner: None, reason }, out);
    }

    /// Fixes the result. Only the first call for a match counts, so a match has exactly one.
    pub fn conclude(&mut self, outcome: Outcome, out: &mut Out) {
        if !self.is_live() {
            return;
        }
        self.base = self.game.lanes().iter().map(|lane| lane.clock()).max().unwrap_or(0);
        self.phase = Phase::Saving { outcome, until: out.now + SAVE_WITHIN_MS };
        if !out.has_storage || self.card.origin == Origin::Staged {
            return self.announce(None, false, out);
        }
        out.effects.push(Effect::Store(Job::Record(Box::new(MatchResult {
            replay: self.replay(outcome),
            accounts: self.seats.map(|seat| seat.identity.account),
            rated: self.card.rated && !outcome.reason.is_abort(),
        }))));
        if out.metrics.storage_failing() {
            self.announce(None, true, out);
        }
    }

    pub fn replay(&self, outcome: Outcome) -> VersusReplay {
        let names = self.seats.map(|seat| seat.identity.name.clone());
        VersusReplay::new(self.card.id, self.card.played_at, names, &self.game, outcome)
    }

    /// The database has the result.
    pub fn saved(&mut self, ratings: Option<Sides<RatingChange>>, out: &mut Out) {
        for (side, change) in Side::BOTH.into_iter().zip(ratings.iter().flat_map(Sides::iter)) {
            self.seats[side].identity.set_rating(self.game.setup().game, change.after);
        }
        if let Phase::Over { end, .. } = &mut self.phase {
            (end.ratings, end.unsaved) = (ratings, false);
            self.tell_all(ServerMessage::Saved { id: self.card.id, ratings }, out);
        } else {
            self.announce(ratings, false, out);
        }
    }

    pub(super) fn announce(&mut self, ratings: Option<Sides<RatingChange>>, unsaved: bool, out: &mut Out) {
        let Phase::Saving { outcome: Outcome { winner, reason }, .. } = self.phase else { return };
        let tally = Sides::from_fn(|side| self.card.tally[side] + u32::from(winner == Some(side)));
        let scores = self.game.lanes().map(|lane| lane.score());
        let end = End { id: self.card.id, winner, reason, scores, tally, ratings, unsaved };
        self.gallery.catch_up(out);
        self.tell_all(ServerMessage::End(end.clone()), out);
        self.phase = Phase::Over { end, since: out.now };
        for message in self.gallery.release_chat() {
            self.tell_players(message, out);
        }
        for side in Side::BOTH {
            if self.seats[side].peer.is_none() && !self.seats[side].is_built_in() {
                self.leave(side, out);
            }
        }
    }

    /// The result, once there is one.
    pub fn outcome(&self) -> Option<Outcome> {
        match &self.phase {
            Phase::Saving { outcome, .. } => Some(*outcome),
            Phase::Over { end, .. } => Some(end.outcome()),
            _ => None,
        }
    }

    /// The result, once it may be told.
    pub fn announced(&self) -> Option<Outcome> {
        self.over_since().and(self.outcome())
    }

    /// Notes that a side wants a rematch, and gives the tally to start it with if both do.
    pub fn offer_rematch(&mut self, side: Side, out: &mut Out) -> Result<Option<Sides<u32>>, Refusal> {
        let Phase::Over { end, .. } = &self.phase else {
            return Err(Refusal::new(ErrorCode::OutOfPlace, "a rematch can be offered once the match has ended"));
        };
        if self.seats[side.other()].left {
            return Err(Refusal::new(ErrorCode::NotFound, "your opponent has left"));
        }
        let is_new = !std::mem::replace(&mut self.seats[side].wants_rematch, true);
        let agreed = self.seats[side.other()].wants_rematch;
        if is_new && !agreed {
            self.tell_all(ServerMessage::Rematch { side }, out);
        }
        Ok(agreed.then_some(end.tally))
    }
}
