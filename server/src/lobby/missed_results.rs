//! Results that are not known to have reached their players, who get them when they next connect.

use std::collections::HashMap;

use tileduel_shared::protocol::{End, ServerMessage};
use tileduel_shared::{Name, Side, Text};

use crate::events::Saved;
use crate::identity::TokenHash;

/// Beyond this the oldest is forgotten.
const KEPT: usize = 10_000;

struct Missed {
    end: End,
    side: Side,
    opponent: Name,
    ended_at: u64,
}

#[derive(Default)]
pub(super) struct MissedResults(HashMap<TokenHash, Missed>);

impl MissedResults {
    pub fn add(&mut self, token: TokenHash, end: End, side: Side, opponent: Name, now: u64) {
        if self.0.len() == KEPT
            && let Some((&oldest, _)) = self.0.iter().min_by_key(|(_, missed)| missed.ended_at)
        {
            self.remove(oldest);
        }
        self.0.insert(token, Missed { end, side, opponent, ended_at: now });
    }

    pub fn remove(&mut self, token: TokenHash) {
        self.0.remove(&token);
    }

    pub fn note_saved(&mut self, saved: &Saved) {
        for missed in self.0.values_mut().filter(|missed| missed.end.id == saved.id) {
            missed.end.ratings = saved.ratings;
            missed.end.unsaved = false;
        }
    }

    /// Gives the `end`, and the same in words for a client that has been started anew and knows nothing of the match.
    pub fn take(&mut self, token: TokenHash) -> Option<[ServerMessage; 2]> {
        let Missed { end, side, opponent, .. } = self.0.remove(&token)?;
        let verdict = match end.winner {
            None if end.reason.is_abort() => "it was aborted",
            None => "a draw",
            Some(winner) if winner == side => "you won",
            Some(_) => "you lost",
        };
        let text = Text::new(format!("Your match with {opponent} ended while you were away: {verdict}."));
        Some([ServerMessage::End(end), ServerMessage::Notice { text }])
    }
}
