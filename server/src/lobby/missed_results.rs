//! Results that are not known to have reached their players, who get them when they next connect.

use std::collections::HashMap;

use tileduel_shared::protocol::{End, ServerMessage};
use tileduel_shared::{Name, Side, Text};

use super::directory::RoomEntry;
use crate::events::{LobbyToGateway, Outbox, PeerId, Saved};
use crate::identity::TokenHash;

/// Beyond this the oldest is forgotten.
const KEPT: usize = 10_000;
/// A program that connects later than this has been started anew, and would take the `end` for that of its next match.
const END_WITHIN_MS: u64 = 600_000;

struct Missed {
    end: End,
    side: Side,
    opponent: Name,
    ended_at: u64,
}

#[derive(Default)]
pub(super) struct MissedResults(HashMap<TokenHash, Missed>);

impl MissedResults {
    /// Keeps a result for each player who still has a seat, until the gateway says that they have seen it.
    pub fn add(&mut self, room: &RoomEntry, end: &End, now: u64) {
        let contestants = &room.opening().contestants;
        for side in Side::BOTH {
            let Some(token) = room.seats[side].and(contestants[side].token()) else { continue };
            if self.0.len() == KEPT
                && let Some((&oldest, _)) = self.0.iter().min_by_key(|(_, missed)| missed.ended_at)
            {
                self.remove(oldest);
            }
            let opponent = contestants[side.other()].identity.name.clone();
            self.0.insert(token, Missed { end: end.clone(), side, opponent, ended_at: now });
        }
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

    /// Sends the `end`, and the same in words for a client that knows nothing of the match.
    pub fn send(&self, token: TokenHash, peer: PeerId, out: &mut Outbox) {
        let Some(Missed { end, side, opponent, ended_at }) = self.0.get(&token) else { return };
        if out.now < ended_at + END_WITHIN_MS {
            out.lobby_to_peer(peer, ServerMessage::End(end.clone()));
        }
        let verdict = match end.winner {
            None if end.reason.is_abort() => "it was aborted",
            None => "a draw",
            Some(winner) if winner == *side => "you won",
            Some(_) => "you lost",
        };
        let text = Text::new(format!("Your match with {opponent} ended while you were away: {verdict}."));
        out.lobby_to_peer(peer, ServerMessage::Notice { text });
        out.lobby_to_gateway(LobbyToGateway::ConfirmResult(peer));
    }
}
