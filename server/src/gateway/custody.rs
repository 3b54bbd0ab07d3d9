//! What a gateway in a cluster keeps of each peer's dealings with the lobby, in case that lobby is lost.

use std::collections::VecDeque;

use tileduel_shared::Name;
use tileduel_shared::protocol::{ClientMessage, ErrorCode, OfferEnding, ServerMessage};

use crate::events::{GatewayToLobby, Memo, Refusal};

/// Of one peer's requests.
const MOST_UNSETTLED: usize = 256;

#[derive(Default)]
pub(super) struct Custody {
    pub memo: Option<Box<Memo>>,
    /// The oldest first. A new lobby is sent them again.
    pub unsettled: VecDeque<GatewayToLobby>,
    /// The challenges that the peer has been told of, each from one name to another. They end with their lobby.
    offers: Vec<[Name; 2]>,
    /// The latest request for a replay, until it is answered. A room may keep it for the rest of its match.
    replay_request: Option<Box<GatewayToLobby>>,
}

impl Custody {
    pub fn note_request(&mut self, request: &GatewayToLobby) -> Result<(), Refusal> {
        if self.unsettled.len() >= MOST_UNSETTLED {
            return Err(Refusal::new(ErrorCode::Unavailable, "the lobby has yet to answer your earlier requests"));
        }
        if matches!(request, GatewayToLobby::Request { message: ClientMessage::Replay { .. }, .. }) {
            self.replay_request = Some(Box::new(request.clone()));
        }
        self.unsettled.push_back(request.clone());
        Ok(())
    }

    /// All that a new lobby must be asked again.
    pub fn open_requests(&mut self) -> &VecDeque<GatewayToLobby> {
        if let Some(request) = self.replay_request_with_a_room() {
            self.unsettled.push_front(request);
        }
        &self.unsettled
    }

    /// One that the lobby is done with, and that has had no answer.
    pub fn replay_request_with_a_room(&self) -> Option<GatewayToLobby> {
        self.replay_request.as_deref().filter(|request| !self.unsettled.contains(request)).cloned()
    }

    pub fn keep(&mut self, memo: Box<Memo>, settled: u32) {
        self.memo = Some(memo);
        self.unsettled.drain(..self.unsettled.len().min(settled as usize));
        self.unsettled.shrink_to_fit();
    }

    pub fn note_sent(&mut self, message: &ServerMessage) {
        match message {
            ServerMessage::Offering(offer) | ServerMessage::Offered(offer) => {
                self.offers.push([offer.from.clone(), offer.to.clone()]);
            }
            ServerMessage::OfferEnded { from, .. } => self.offers.retain(|[sender, _]| sender != from),
            ServerMessage::Replay { .. } => self.replay_request = None,
            ServerMessage::Error { about: Some(about), .. } if &**about == "replay" => self.replay_request = None,
            _ => {}
        }
    }

    pub fn end_offers(&mut self) -> Vec<ServerMessage> {
        let ending = OfferEnding::Withdrawn;
        self.offers.drain(..).map(|[from, to]| ServerMessage::OfferEnded { from, to, ending }).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_lobby_is_asked_once_for_a_replay_that_the_last_has_passed_to_a_room_until_it_comes() {
        let id = "m1".parse().unwrap();
        let request = GatewayToLobby::Request { message: ClientMessage::Replay { id }, finished_in: None };
        let mut custody = Custody::default();
        custody.note_request(&request).unwrap();
        assert_eq!(custody.open_requests().len(), 1);
        custody.unsettled.clear();
        assert_eq!(*custody.open_requests(), [request]);
        custody.unsettled.clear();
        custody.note_sent(&ServerMessage::Replay { id, file: Vec::new() });
        assert!(custody.open_requests().is_empty());
    }
}
