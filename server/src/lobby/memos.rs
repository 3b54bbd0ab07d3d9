//! The memos that the lobby of a cluster leaves with each person's gateway, for the lobby that may follow it.

use super::Lobby;
use super::presence::{Person, PersonId, Place};
use crate::events::{Doing, LobbyToGateway, Memo, Outbox};

/// A memo waits for the answers to someone's requests, so that a new lobby is asked again, but not for more than these.
const MOST_UNSETTLED: u32 = 32;

/// Sends those that are out of date.
pub(super) fn send(lobby: &mut Lobby, out: &mut Outbox) {
    let Some(changed) = lobby.placement.seating.people.changed.take() else { return };
    for id in changed {
        let memo = memo_of(id, lobby);
        if let Some((memo, link)) = memo.zip(lobby.placement.seating.people.link_mut(id)) {
            let settled = std::mem::take(&mut link.unsettled);
            out.lobby_to_gateway(LobbyToGateway::Keep { peer: link.peer, memo: Box::new(memo), settled });
        }
    }
    lobby.placement.seating.people.changed = Some(Default::default());
}

/// `None` while something is under way that would be lost with this lobby.
fn memo_of(id: PersonId, lobby: &Lobby) -> Option<Memo> {
    let person = lobby.placement.seating.people.get(id)?;
    let link = person.link.as_ref()?;
    if link.open_queries > 0 && link.unsettled < MOST_UNSETTLED {
        return None;
    }
    let is_guest = person.identity.account.is_none();
    Some(Memo {
        token: person.token,
        identity: person.identity.clone(),
        doing: doing_of(id, person, lobby)?,
        channel: lobby.placement.tv.viewers.get(&id).cloned(),
        party: lobby.parties.place_of(person.token),
        tournament: lobby.tournaments.shown_to(id),
        contacts: is_guest.then(|| lobby.placement.contacts.of(&person.key)),
    })
}

/// `None` until their room has opened.
fn doing_of(id: PersonId, person: &Person, Lobby { placement, .. }: &Lobby) -> Option<Doing> {
    Some(match &person.place {
        Place::Lobby => Doing::Nothing,
        Place::Seeking => placement.matchmaking.seek_of(id).map(|seek| Doing::Seeking(seek.game, seek.mode))?,
        Place::Inviting(code) => {
            placement.invites.get(code).map(|own| Doing::Inviting(code.clone(), own.game, own.mode))?
        }
        &(Place::Seated(room, _) | Place::Watching(room)) => {
            let entry = placement.seating.rooms.get(room).filter(|entry| entry.is_open || entry.is_taken_over)?;
            let is_seated = matches!(person.place, Place::Seated(..));
            Doing::InRoom { room, opening: Box::new(entry.opening().clone()), is_seated }
        }
    })
}
