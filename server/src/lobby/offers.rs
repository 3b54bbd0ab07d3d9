//! Challenges from one player to another. Each player has one out at a time.

use std::collections::BTreeMap;

use tileduel_shared::protocol::{self, ErrorCode, OfferEnding, ServerMessage};
use tileduel_shared::{Game, MatchId, Mode, Name};

use super::placement::Placement;
use super::presence::{PersonId, Presence};
use crate::events::{Outbox, PeerId, Refusal};
use crate::limits::{Limit, Rate};

const LAPSES_MS: u32 = 30_000;
/// That wait for one player's answer.
const MOST_WAITING: usize = 8;
const OFFERS: Rate = Rate { burst: 10, per: 10, period_ms: 60_000 };

pub(super) struct Offer {
    pub from: PersonId,
    pub to: PersonId,
    pub game: Game,
    pub mode: Mode,
    names: [Name; 2],
    /// It ends with either connection, since the next may be another client's.
    peers: [Option<PeerId>; 2],
    lapses_at: u64,
    /// An offer to someone who has blocked its sender is never shown to them, and lapses like any other.
    is_shown: bool,
    /// The match that its sender was out of, but still had a seat in.
    finished: Option<MatchId>,
}

#[derive(Default)]
pub(super) struct Offers {
    by_sender: BTreeMap<PersonId, Offer>,
}

impl Offers {
    pub fn is_empty(&self) -> bool {
        self.by_sender.is_empty()
    }

    pub fn make(
        &mut self,
        from: PersonId,
        name: &Name,
        (game, mode): (Game, Mode),
        placement: &mut Placement,
        out: &mut Outbox,
    ) -> Result<(), Refusal> {
        let to = self.find_opponent(from, name, game, placement, out)?;
        if placement.seating.people.link_mut(from).is_some_and(|link| !link.offer_rate.take(OFFERS, out.now)) {
            out.count_refusal(Limit::Offers);
            let cause = format!("you can send {} challenges a minute; wait a moment", OFFERS.per);
            return Err(Refusal::new(ErrorCode::TooFast, cause));
        }
        let people = &placement.seating.people;
        self.end(from, OfferEnding::Withdrawn, people, out);
        let Some((sender, receiver)) = people.get(from).zip(people.get(to)) else { return Ok(()) };
        let names = [sender, receiver].map(|person| person.identity.name.clone());
        let sent = Box::new(protocol::Offer {
            from: names[0].clone(),
            to: names[1].clone(),
            game,
            mode,
            rating: sender.identity.rating(game),
            lapses_in_ms: LAPSES_MS,
        });
        let is_shown = !placement.contacts.has_blocked(receiver, sender);
        if is_shown {
            people.tell(to, ServerMessage::Offered(sent.clone()), out);
        }
        people.tell(from, ServerMessage::Offering(sent), out);
        let finished = placement.seating.live_match(from).map(|opening| opening.info.id);
        let lapses_at = out.now + u64::from(LAPSES_MS);
        let peers = [from, to].map(|id| people.peer(id));
        self.by_sender.insert(from, Offer { from, to, game, mode, names, peers, lapses_at, is_shown, finished });
        Ok(())
    }

    fn find_opponent(
        &self,
        from: PersonId,
        name: &Name,
        game: Game,
        placement: &Placement,
        out: &mut Outbox,
    ) -> Result<PersonId, Refusal> {
        let people = &placement.seating.people;
        let offline = || Refusal::new(ErrorCode::NotFound, format!("{name} is not online"));
        let to = people.online_by_name(name).ok_or_else(offline)?;
        let (sender, receiver) = people.get(from).zip(people.get(to)).ok_or_else(offline)?;
        placement.check_game(from, game)?;
        placement.contacts.check_not_blocked(sender, receiver)?;
        placement.check_may_play(from, out.now)?;
        let waiting = self.by_sender.values().filter(|offer| offer.to == to && offer.from != from && offer.is_shown);
        let (code, cause) = if to == from {
            (ErrorCode::OutOfPlace, "you cannot challenge yourself".into())
        } else if placement.has_first_version(to) || placement.check_game(to, game).is_err() {
            (ErrorCode::OutOfPlace, format!("{name}'s tileduel is too old for that challenge"))
        } else if !placement.contacts.takes_offers(receiver, sender) {
            (ErrorCode::OutOfPlace, format!("{name} is not taking challenges"))
        } else if waiting.count() >= MOST_WAITING {
            out.count_refusal(Limit::Offers);
            (ErrorCode::Full, format!("{name} has {MOST_WAITING} challenges to answer; try again soon"))
        } else {
            return Ok(to);
        };
        Err(Refusal::new(code, cause))
    }

    /// Ends an offer with its receiver's answer, and gives it.
    pub fn answer(
        &mut self,
        to: PersonId,
        from: &Name,
        ending: OfferEnding,
        placement: &Placement,
        out: &mut Outbox,
    ) -> Result<Offer, Refusal> {
        self.end_the_stale(placement, out);
        let people = &placement.seating.people;
        let offer = people.by_name(from).and_then(|sender| self.by_sender.get(&sender));
        let sender = offer.filter(|offer| offer.to == to && offer.is_shown).map(|offer| offer.from);
        let ended = sender.and_then(|sender| self.end(sender, ending, people, out));
        ended.ok_or_else(|| Refusal::new(ErrorCode::NotFound, format!("no challenge from {from} stands")))
    }

    /// Ends someone's own offer, if they have one out.
    pub fn end(&mut self, from: PersonId, ending: OfferEnding, people: &Presence, out: &mut Outbox) -> Option<Offer> {
        let offer = self.by_sender.remove(&from)?;
        people.tell(from, offer.ended(ending), out);
        if offer.is_shown {
            people.tell(offer.to, offer.ended(ending), out);
        }
        Some(offer)
    }

    pub fn end_all_of(&mut self, id: PersonId, people: &Presence, out: &mut Outbox) {
        let own = self.by_sender.values().filter(|offer| offer.from == id || offer.to == id);
        for from in Vec::from_iter(own.map(|offer| offer.from)) {
            self.end(from, OfferEnding::Withdrawn, people, out);
        }
    }

    /// Ends those that have lapsed, or that can no longer lead to a match.
    pub fn end_the_stale(&mut self, placement: &Placement, out: &mut Outbox) {
        let Placement { seating, contacts, .. } = placement;
        let people = &seating.people;
        let mut stale = Vec::new();
        for offer in self.by_sender.values_mut() {
            let is_busy = seating.live_match(offer.from).is_some_and(|live| Some(live.info.id) != offer.finished);
            if out.now >= offer.lapses_at {
                stale.push((offer.from, OfferEnding::Lapsed));
            } else if is_busy || [offer.from, offer.to].map(|id| people.peer(id)) != offer.peers {
                stale.push((offer.from, OfferEnding::Withdrawn));
            } else if offer.is_shown && contacts.are_apart(offer.from, offer.to, people) {
                offer.is_shown = false;
                people.tell(offer.to, offer.ended(OfferEnding::Withdrawn), out);
            }
        }
        for (from, ending) in stale {
            self.end(from, ending, people, out);
        }
    }
}

impl Offer {
    fn ended(&self, ending: OfferEnding) -> ServerMessage {
        let [from, to] = self.names.clone();
        ServerMessage::OfferEnded { from, to, ending }
    }
}
