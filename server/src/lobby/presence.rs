//! Who is here and where, with an index for each way that a person is looked for.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::net::IpAddr;

use tileduel_shared::protocol::ServerMessage;
use tileduel_shared::{InviteCode, Name, Text};

use crate::events::{Arrival, IdMap, Outbox, PeerId, RoomId, Seat, Vocabulary, WayIn};
use crate::identity::{Account, Identity, NameKey, NameSkeleton, TokenHash};
use crate::limits::Bucket;
use crate::network::{Network, network_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct PersonId(pub u64);

/// Someone who is online, or whose seat waits for them.
pub(super) struct Person {
    pub identity: Identity,
    pub key: NameKey,
    pub token: TokenHash,
    /// The one record of where they are. The other types' lists of people follow it.
    pub place: Place,
    pub link: Option<Link>,
    /// Of their link, or of the last that they had in this run.
    pub last_network: Option<IpAddr>,
}

impl Person {
    pub fn network(&self) -> Option<Network> {
        self.last_network.map(Network::of)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Place {
    Lobby,
    Seeking,
    Inviting(InviteCode),
    Seated(RoomId, Seat),
    Watching(RoomId),
}

impl Place {
    pub fn room(&self) -> Option<RoomId> {
        match *self {
            Place::Seated(room, _) | Place::Watching(room) => Some(room),
            Place::Lobby | Place::Seeking | Place::Inviting(_) => None,
        }
    }
}

/// What belongs to a person's connection, and goes with it.
pub(super) struct Link {
    pub peer: PeerId,
    pub address: IpAddr,
    /// What limits and bans apply to.
    pub network: IpAddr,
    pub way: WayIn,
    /// By the lobby's clock, so it is negative for someone who was here before the lobby's server.
    pub connected_at: i64,
    pub known: Vocabulary,
    pub chat_rate: Bucket,
    pub change_rate: Bucket,
    pub offer_rate: Bucket,
    pub open_queries: u8,
    /// How many of its requests have been handled since its last memo.
    pub unsettled: u32,
}

impl Link {
    pub fn new(peer: PeerId, Arrival { address, way, known, connected_at }: Arrival) -> Link {
        let unused = Bucket::default();
        Link {
            peer,
            address,
            network: network_of(address),
            way,
            connected_at,
            known,
            chat_rate: unused,
            change_rate: unused,
            offer_rate: unused,
            open_queries: 0,
            unsettled: 0,
        }
    }
}

#[derive(Default)]
pub(super) struct Presence {
    people: IdMap<PersonId, Box<Person>>,
    last_id: u64,
    /// By server, and on each the longest connected first.
    by_peer: BTreeMap<PeerId, PersonId>,
    by_token: HashMap<TokenHash, PersonId>,
    by_account: HashMap<Account, PersonId>,
    /// One for each form of a [`NameSkeleton`].
    by_name: [HashMap<String, PersonId>; 2],
    /// Those whose memo may be out of date. `None` where no lobby could follow this one.
    pub changed: Option<BTreeSet<PersonId>>,
}

impl Presence {
    /// Adds someone who is not online yet, or brings the identity of a token that is here up to date.
    pub fn add(&mut self, identity: Identity, token: TokenHash) -> PersonId {
        let id = self.by_token(token).unwrap_or_else(|| {
            self.last_id += 1;
            PersonId(self.last_id)
        });
        let (place, link, last_network) = match self.remove(id) {
            Some(known) => (known.place, known.link, known.last_network),
            None => (Place::Lobby, None, None),
        };
        self.by_token.insert(token, id);
        if let Some(account) = identity.account {
            self.by_account.insert(account, id);
        }
        let forms = NameSkeleton::of(&identity.name).0;
        let key = NameKey(forms[0].clone());
        for (index, form) in self.by_name.iter_mut().zip(forms) {
            index.insert(form, id);
        }
        self.people.insert(id, Box::new(Person { identity, key, token, place, link: None, last_network }));
        if let Some(link) = link {
            self.connect(id, link);
        }
        id
    }

    pub fn remove(&mut self, id: PersonId) -> Option<Box<Person>> {
        let person = self.people.remove(&id)?;
        self.by_token.remove(&person.token);
        if let Some(link) = &person.link {
            self.by_peer.remove(&link.peer);
        }
        // A name that the host has freed can have a new owner while the old one still has a seat.
        if let Some(account) = person.identity.account
            && self.by_account.get(&account) == Some(&id)
        {
            self.by_account.remove(&account);
        }
        for (index, form) in self.by_name.iter_mut().zip(NameSkeleton::of(&person.identity.name).0) {
            if index.get(&form) == Some(&id) {
                index.remove(&form);
            }
        }
        Some(person)
    }

    pub fn note_change(&mut self, id: PersonId) {
        if let Some(changed) = &mut self.changed {
            changed.insert(id);
        }
    }

    pub fn connect(&mut self, id: PersonId, link: Link) {
        self.note_change(id);
        if let Some(person) = self.people.get_mut(&id) {
            self.by_peer.insert(link.peer, id);
            person.last_network = Some(link.network);
            person.link = Some(link);
        }
    }

    pub fn disconnect(&mut self, id: PersonId) {
        if let Some(link) = self.people.get_mut(&id).and_then(|person| person.link.take()) {
            self.by_peer.remove(&link.peer);
        }
    }

    pub fn get(&self, id: PersonId) -> Option<&Person> {
        self.people.get(&id).map(Box::as_ref)
    }

    /// A name, an account and a token are indexed, so they change only through [`Presence::add`].
    pub fn get_mut(&mut self, id: PersonId) -> Option<&mut Person> {
        self.note_change(id);
        self.people.get_mut(&id).map(Box::as_mut)
    }

    pub fn place(&self, id: PersonId) -> Option<&Place> {
        Some(&self.get(id)?.place)
    }

    pub fn link(&self, id: PersonId) -> Option<&Link> {
        self.get(id)?.link.as_ref()
    }

    pub fn peer(&self, id: PersonId) -> Option<PeerId> {
        Some(self.link(id)?.peer)
    }

    pub fn link_mut(&mut self, id: PersonId) -> Option<&mut Link> {
        self.get_mut(id)?.link.as_mut()
    }

    /// What someone's client can decode.
    pub fn known(&self, id: PersonId) -> Option<&Vocabulary> {
        Some(&self.link(id)?.known)
    }

    pub fn tell(&self, id: PersonId, message: ServerMessage, out: &mut Outbox) {
        if let Some(peer) = self.peer(id) {
            out.lobby_to_peer(peer, message);
        }
    }

    pub fn notify(&self, id: PersonId, text: impl AsRef<str>, out: &mut Outbox) {
        self.tell(id, ServerMessage::Notice { text: Text::new(text) }, out);
    }

    pub fn by_key(&self, key: &NameKey) -> Option<PersonId> {
        self.by_name[0].get(&key.0).copied()
    }

    pub fn by_peer(&self, peer: PeerId) -> Option<PersonId> {
        self.by_peer.get(&peer).copied()
    }

    pub fn by_token(&self, token: TokenHash) -> Option<PersonId> {
        self.by_token.get(&token).copied()
    }

    pub fn online_by_token(&self, token: TokenHash) -> Option<PersonId> {
        self.by_token(token).filter(|&id| self.link(id).is_some())
    }

    pub fn by_account(&self, account: Account) -> Option<PersonId> {
        self.by_account.get(&account).copied()
    }

    /// Whoever has this name, or one that looks like it.
    pub fn by_name(&self, name: &Name) -> Option<PersonId> {
        let forms = NameSkeleton::of(name).0;
        self.by_name.iter().zip(&forms).find_map(|(index, form)| index.get(form).copied())
    }

    pub fn online_by_name(&self, name: &Name) -> Option<PersonId> {
        self.by_name(name).filter(|&id| self.link(id).is_some())
    }

    /// In the order of `by_peer`.
    pub fn online(&self) -> impl Iterator<Item = &Person> {
        self.by_peer.values().filter_map(|&id| self.get(id))
    }

    pub fn online_count(&self) -> usize {
        self.by_peer.len()
    }

    pub fn is_empty(&self) -> bool {
        let indexed = self.by_peer.len() + self.by_token.len() + self.by_account.len();
        self.people.is_empty() && indexed == 0 && self.by_name.iter().all(HashMap::is_empty)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(presence: &mut Presence, name: &str, token: u8) -> PersonId {
        let identity = Identity { account: Some(Account(7)), ..Identity::unrecorded(Name::fitting(name), false) };
        presence.add(identity, TokenHash::from_array([token; 32]))
    }

    #[test]
    fn a_person_is_found_by_any_name_that_looks_like_theirs_until_they_go() {
        let mut presence = Presence::default();
        let ana = add(&mut presence, "ana", 1);
        for (name, found) in [("ANA", Some(ana)), ("ΑΝΑ", Some(ana)), ("аnа", Some(ana)), ("ann", None)] {
            assert_eq!(presence.by_name(&Name::fitting(name)), found, "{name}");
        }
        presence.remove(ana);
        assert!(presence.is_empty());
    }

    #[test]
    fn a_token_that_gets_another_name_keeps_its_place_and_its_link() {
        let mut presence = Presence::default();
        let id = add(&mut presence, "guest-1234", 1);
        let arrival =
            Arrival { address: [127, 0, 0, 1].into(), way: WayIn::Ssh, known: Vocabulary::of(1), connected_at: 0 };
        presence.connect(id, Link::new(PeerId(5), arrival));
        presence.get_mut(id).unwrap().place = Place::Seeking;
        assert_eq!(add(&mut presence, "ana", 1), id);
        assert_eq!((presence.place(id), presence.by_peer(PeerId(5))), (Some(&Place::Seeking), Some(id)));
        assert_eq!(presence.by_name(&Name::fitting("guest-1234")), None);
    }

    #[test]
    fn the_new_owner_of_a_freed_name_is_still_found_when_the_old_one_goes() {
        let mut presence = Presence::default();
        let [old, new] = [1, 2].map(|token| add(&mut presence, "ana", token));
        presence.remove(old);
        assert_eq!((presence.by_name(&Name::fitting("ana")), presence.by_account(Account(7))), (Some(new), Some(new)));
    }
}
