//! The player's stars and blocks, and the challenges that stand.

use tileduel_shared::protocol::{Contacts, Offer, OfferEnding, ServerMessage};
use tileduel_shared::{Name, Text};

use super::SessionEvent;

/// More than a server lets wait.
const MAX_OFFERS: usize = 16;

#[derive(Debug)]
pub struct StandingOffer {
    pub offer: Offer,
    pub lapses_at: u64,
}

/// A server forgets all of it with a link, or sends it again.
#[derive(Debug, Default)]
pub struct Social {
    pub contacts: Contacts,
    /// The oldest first.
    pub received: Vec<StandingOffer>,
    pub sent: Option<StandingOffer>,
    pub is_moderator: bool,
}

impl Social {
    pub fn offer_from(&self, name: &Name) -> Option<&StandingOffer> {
        self.received.iter().find(|standing| standing.offer.from == *name)
    }

    pub(super) fn hear(&mut self, message: ServerMessage, now: u64) -> Option<SessionEvent> {
        let standing = |offer: Offer| StandingOffer { lapses_at: now + u64::from(offer.lapses_in_ms), offer };
        match message {
            ServerMessage::Contacts(contacts) => self.contacts = *contacts,
            ServerMessage::Role { moderator } => self.is_moderator = moderator,
            ServerMessage::People(people) => return Some(SessionEvent::People(people)),
            ServerMessage::Offering(offer) => self.sent = Some(standing(*offer)),
            ServerMessage::Offered(offer) if self.received.len() < MAX_OFFERS => {
                self.received.push(standing(Offer::clone(&offer)));
                return Some(SessionEvent::Offered(*offer));
            }
            ServerMessage::OfferEnded { from, to, ending } => {
                self.received.retain(|standing| standing.offer.from != from);
                self.sent.take_if(|standing| standing.offer.from == from)?;
                let what = match ending {
                    OfferEnding::Declined => "has declined",
                    OfferEnding::Lapsed => "did not answer",
                    _ => return None,
                };
                return Some(SessionEvent::Notice(Text::new(format!("{to} {what} your challenge."))));
            }
            _ => {}
        }
        None
    }
}
