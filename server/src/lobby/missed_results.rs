//! Results that are not known to have reached their players, who get them when they next connect.

use std::collections::HashMap;

use tileduel_shared::protocol::ServerMessage;
use tileduel_shared::{Name, Text};

use super::directory::RoomEntry;
use crate::events::{LobbyToGateway, MatchEnd, NameChange, Outbox, PeerId, Saved};
use crate::identity::TokenHash;

/// Beyond this the oldest is forgotten.
const KEPT: usize = 10_000;
/// A program that connects later than this has been started anew, and would take the `end` for that of its next match.
const END_WITHIN_MS: u64 = 600_000;

struct Missed {
    end: MatchEnd,
    side: usize,
    /// `None` in a Royale.
    opponent: Option<Name>,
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
            let opponent = match &room.opening().contestants[..] {
                pair @ [_, _] => Some(pair[1 - side].identity.name.clone()),
                _ => None,
            };
            self.0.insert(token, Missed { end: end.clone(), side, opponent, ended_at: now });
        }
    }

    pub fn remove(&mut self, token: TokenHash) {
        self.0.remove(&token);
    }

    pub fn rename(&mut self, change: &NameChange) {
        self.0.retain(|&token, _| !(change.is_erasure() && Some(token) == change.token));
        for opponent in self.0.values_mut().filter_map(|missed| missed.opponent.as_mut()) {
            change.apply(opponent);
        }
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
        let Some(missed @ Missed { end, ended_at, .. }) = self.0.get(&token) else { return };
        if out.now < ended_at + END_WITHIN_MS {
            out.lobby_to_peer(peer, end.message());
        }
        out.lobby_to_peer(peer, ServerMessage::Notice { text: in_words(missed) });
        out.lobby_to_gateway(LobbyToGateway::ConfirmResult(peer));
    }
}

fn in_words(&Missed { ref end, side, ref opponent, .. }: &Missed) -> Text {
    let verdict = match end.places() {
        None => "it was aborted".into(),
        Some(places) if opponent.is_none() => format!("you took place {} of {}", places[side], places.len()),
        Some(places) if places == [1, 1] => "a draw".into(),
        Some(places) => if places[side] == 1 { "you won" } else { "you lost" }.into(),
    };
    let what = opponent.as_ref().map_or("Royale".into(), |name| format!("match with {name}"));
    Text::new(format!("Your {what} ended while you were away: {verdict}."))
}
