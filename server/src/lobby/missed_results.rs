//! Results that are not known to have reached their players, who get them when they next connect.

use std::collections::HashMap;

use tileduel_shared::Text;
use tileduel_shared::protocol::ServerMessage;

use super::directory::RoomEntry;
use crate::events::{LobbyToGateway, MatchEnd, Opening, Outbox, PeerId, Saved};
use crate::identity::TokenHash;

/// Beyond this the oldest is forgotten.
const KEPT: usize = 10_000;
/// A program that connects later than this has been started anew, and would take the `end` for that of its next match.
const END_WITHIN_MS: u64 = 600_000;

struct Missed {
    end: MatchEnd,
    in_words: Text,
    ended_at: u64,
}

#[derive(Default)]
pub(super) struct MissedResults(HashMap<TokenHash, Missed>);

impl MissedResults {
    /// Keeps a result for each player who still has a seat, until the gateway says that they have seen it.
    pub fn add(&mut self, room: &RoomEntry, end: &MatchEnd, now: u64) {
        for (side, contestant) in room.opening().contestants.iter().enumerate() {
            let Some(token) = room.seats[side].and(contestant.token()) else { continue };
            if self.0.len() == KEPT
                && let Some((&oldest, _)) = self.0.iter().min_by_key(|(_, missed)| missed.ended_at)
            {
                self.remove(oldest);
            }
            let in_words = in_words(room.opening(), end, side);
            self.0.insert(token, Missed { end: end.clone(), in_words, ended_at: now });
        }
    }

    pub fn remove(&mut self, token: TokenHash) {
        self.0.remove(&token);
    }

    pub fn note_saved(&mut self, saved: &Saved) {
        for missed in self.0.values_mut() {
            match &mut missed.end {
                MatchEnd::Duel(end) if end.id == saved.id => {
                    end.ratings = saved.ratings;
                    end.unsaved = false;
                }
                MatchEnd::Royale(end) if end.id == saved.id => end.unsaved = false,
                _ => {}
            }
        }
    }

    /// Sends the `end`, and the same in words for a client that knows nothing of the match.
    pub fn send(&self, token: TokenHash, peer: PeerId, out: &mut Outbox) {
        let Some(Missed { end, in_words, ended_at }) = self.0.get(&token) else { return };
        if out.now < ended_at + END_WITHIN_MS {
            out.lobby_to_peer(peer, end.message());
        }
        out.lobby_to_peer(peer, ServerMessage::Notice { text: in_words.clone() });
        out.lobby_to_gateway(LobbyToGateway::ConfirmResult(peer));
    }
}

fn in_words(opening: &Opening, end: &MatchEnd, side: usize) -> Text {
    let verdict = match end.places() {
        None => "it was aborted".into(),
        Some(places) if opening.is_royale() => format!("you took place {} of {}", places[side], places.len()),
        Some(places) if places == [1, 1] => "a draw".into(),
        Some(places) => if places[side] == 1 { "you won" } else { "you lost" }.into(),
    };
    let what = match &opening.contestants[..] {
        pair @ [_, _] => format!("match with {}", pair[1 - side].identity.name),
        _ => "Royale".into(),
    };
    Text::new(format!("Your {what} ended while you were away: {verdict}."))
}
