//! What a gateway in a cluster keeps of each peer's dealings with the lobby, in case that lobby is lost.

use std::collections::VecDeque;

use tileduel_shared::Name;
use tileduel_shared::protocol::{ErrorCode, OfferEnding, ServerMessage};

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
}

impl Custody {
    pub fn note_request(&mut self, request: &GatewayToLobby) -> Result<(), Refusal> {
        if self.unsettled.len() >= MOST_UNSETTLED {
            return Err(Refusal::new(ErrorCode::Unavailable, "the lobby has yet to answer your earlier requests"));
        }
        self.unsettled.push_back(request.clone());
        Ok(())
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
            _ => {}
        }
    }

    pub fn end_offers(&mut self) -> Vec<ServerMessage> {
        let ending = OfferEnding::Withdrawn;
        self.offers.drain(..).map(|[from, to]| ServerMessage::OfferEnded { from, to, ending }).collect()
    }
}
