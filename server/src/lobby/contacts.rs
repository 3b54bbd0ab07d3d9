//! Whom each player has starred or blocked, and who may challenge them.
//!
//! Every name's lists are in memory, so a block holds from a player's first message, and while the database is down.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use tileduel_shared::Name;
use tileduel_shared::protocol::{Contacts, ErrorCode, OffersFrom, ServerMessage};

use super::presence::{Person, PersonId, Presence};
use crate::events::{Job, Keep, NameChange, Outbox, PeerId, Refusal};
use crate::identity::{Account, NameKey};

/// In each of a player's two lists.
const MOST_NAMES: usize = 200;
/// Someone whose link comes and goes is announced no more often than this.
const ANNOUNCE_EVERY_MS: u64 = 300_000;

pub(super) enum Change {
    Star(Name),
    Unstar(Name),
    Block(Name),
    Unblock(Name),
    AllowOffers(OffersFrom),
}

/// Each player's list of names, which can be read from either end.
#[derive(Default)]
struct Lists {
    by_owner: HashMap<NameKey, BTreeMap<NameKey, Name>>,
    owners: HashMap<NameKey, BTreeSet<NameKey>>,
}

impl Lists {
    fn of(&self, owner: &NameKey) -> impl Iterator<Item = (&NameKey, &Name)> {
        self.by_owner.get(owner).into_iter().flatten()
    }

    fn owners_listing(&self, listed: &NameKey) -> impl Iterator<Item = &NameKey> {
        self.owners.get(listed).into_iter().flatten()
    }

    fn has(&self, owner: &NameKey, listed: &NameKey) -> bool {
        self.by_owner.get(owner).is_some_and(|list| list.contains_key(listed))
    }

    /// Says whether there was room.
    fn add(&mut self, owner: &NameKey, name: &Name) -> bool {
        let listed = NameKey::of(name);
        if self.of(owner).count() >= MOST_NAMES && !self.has(owner, &listed) {
            return false;
        }
        self.owners.entry(listed.clone()).or_default().insert(owner.clone());
        self.by_owner.entry(owner.clone()).or_default().insert(listed, name.clone());
        true
    }

    /// Says whether it was there.
    fn remove(&mut self, owner: &NameKey, listed: &NameKey) -> bool {
        let (Some(list), Some(owners)) = (self.by_owner.get_mut(owner), self.owners.get_mut(listed)) else {
            return false;
        };
        let was_there = list.remove(listed).is_some() && owners.remove(owner);
        if list.is_empty() {
            self.by_owner.remove(owner);
        }
        if owners.is_empty() {
            self.owners.remove(listed);
        }
        was_there
    }

    fn clear(&mut self, owner: &NameKey) {
        for listed in Vec::from_iter(self.of(owner).map(|(listed, _)| listed.clone())) {
            self.remove(owner, &listed);
        }
    }

    /// With no new name, the old one and its own list just go. Gives those whose lists had it.
    fn rename(&mut self, old: &NameKey, new: Option<&Name>) -> Vec<NameKey> {
        let own = Vec::from_iter(self.of(old).map(|(_, name)| name.clone()));
        let owners = Vec::from_iter(self.owners_listing(old).cloned());
        self.clear(old);
        for owner in &owners {
            self.remove(owner, old);
        }
        if let Some(new) = new {
            for name in &own {
                self.add(&NameKey::of(new), name);
            }
            for owner in &owners {
                self.add(owner, new);
            }
        }
        owners
    }
}

#[derive(Default)]
pub(super) struct ContactBook {
    stars: Lists,
    blocks: Lists,
    offers_from: HashMap<NameKey, OffersFrom>,
    /// Those with no account, whose lists go when they do.
    guests: BTreeSet<NameKey>,
    unsaved: BTreeMap<Account, Name>,
    announced_at: HashMap<NameKey, u64>,
}

impl ContactBook {
    pub fn restore(&mut self, owner: &Name, contacts: Contacts) {
        let owner = NameKey::of(owner);
        for name in &contacts.starred {
            self.stars.add(&owner, name);
        }
        for name in &contacts.blocked {
            self.blocks.add(&owner, name);
        }
        self.offers_from.insert(owner, contacts.offers_from);
    }

    pub fn of(&self, owner: &NameKey) -> Box<Contacts> {
        let names = |lists: &Lists| lists.of(owner).map(|(_, name)| name.clone()).collect();
        let offers_from = self.offers_from.get(owner).copied().unwrap_or_default();
        Box::new(Contacts { starred: names(&self.stars), blocked: names(&self.blocks), offers_from })
    }

    /// Those of a guest's, from their memo.
    pub fn restore_guest(&mut self, owner: &Name, contacts: Contacts) {
        self.restore(owner, contacts);
        self.guests.insert(NameKey::of(owner));
    }

    pub fn has_blocked(&self, owner: &Person, other: &Person) -> bool {
        self.blocks.has(&owner.key, &other.key)
    }

    /// Refuses what someone asks of a player whom they have blocked themselves.
    pub fn check_not_blocked(&self, owner: &Person, other: &Person) -> Result<(), Refusal> {
        if !self.has_blocked(owner, other) {
            return Ok(());
        }
        let cause = format!("you have blocked {}; unblock them first", other.identity.name);
        Err(Refusal::new(ErrorCode::OutOfPlace, cause))
    }

    /// Whether either has blocked the other.
    pub fn are_apart(&self, first: PersonId, second: PersonId, people: &Presence) -> bool {
        let pair = people.get(first).zip(people.get(second));
        pair.is_some_and(|(first, second)| self.has_blocked(first, second) || self.has_blocked(second, first))
    }

    /// The peers who must not hear what someone says.
    pub fn apart_from(&self, speaker: &Person, people: &Presence) -> Vec<PeerId> {
        let keys = self.blocks.of(&speaker.key).map(|(key, _)| key).chain(self.blocks.owners_listing(&speaker.key));
        keys.filter_map(|key| people.peer(people.by_key(key)?)).collect()
    }

    pub fn takes_offers(&self, to: &Person, from: &Person) -> bool {
        match self.offers_from.get(&to.key).copied().unwrap_or_default() {
            OffersFrom::Everyone => true,
            OffersFrom::Starred => self.has_starred(to, from),
            _ => false,
        }
    }

    pub fn has_starred(&self, owner: &Person, other: &Person) -> bool {
        self.stars.has(&owner.key, &other.key)
    }

    pub fn change(&mut self, id: PersonId, change: Change, people: &Presence, out: &mut Outbox) -> Result<(), Refusal> {
        let Some(person) = people.get(id) else { return Ok(()) };
        let owner = &person.key;
        let as_it_is_written = |typed: Name| {
            let found = people.by_name(&typed).and_then(|other| people.get(other));
            found.map_or(typed, |other| other.identity.name.clone())
        };
        let done = match change {
            Change::Star(name) => {
                let name = as_it_is_written(name);
                move_name(&name, owner, &mut self.blocks, &mut self.stars, "star")?;
                format!("You have starred {name}.")
            }
            Change::Block(name) => {
                let name = as_it_is_written(name);
                move_name(&name, owner, &mut self.stars, &mut self.blocks, "block")?;
                format!("You have blocked {name}, who is not told.")
            }
            Change::Unstar(name) => take_off(&as_it_is_written(name), owner, &mut self.stars, "starred")?,
            Change::Unblock(name) => take_off(&as_it_is_written(name), owner, &mut self.blocks, "blocked")?,
            Change::AllowOffers(from) => {
                self.offers_from.insert(owner.clone(), from);
                String::new()
            }
        };
        if let Some(account) = person.identity.account {
            self.unsaved.insert(account, person.identity.name.clone());
        } else {
            self.guests.insert(owner.clone());
        }
        people.tell(id, ServerMessage::Contacts(self.of(owner)), out);
        if !done.is_empty() {
            people.notify(id, done, out);
        }
        Ok(())
    }

    /// Sends someone who has come in their lists, and tells those who have starred them.
    pub fn on_arrival(&mut self, id: PersonId, people: &Presence, out: &mut Outbox) {
        let Some(person) = people.get(id) else { return };
        let contacts = self.of(&person.key);
        if *contacts != Contacts::default() {
            people.tell(id, ServerMessage::Contacts(contacts), out);
        }
        let admirers = Vec::from_iter(self.stars.owners_listing(&person.key).filter_map(|key| people.by_key(key)));
        if admirers.is_empty() || self.announced_at.contains_key(&person.key) {
            return;
        }
        self.announced_at.insert(person.key.clone(), out.now);
        for admirer in admirers.into_iter().filter(|&admirer| !self.are_apart(id, admirer, people)) {
            people.notify(admirer, format!("★ {} is here.", person.identity.name), out);
        }
    }

    /// Storage changes its own rows.
    pub fn rename(&mut self, change: &NameChange, people: &Presence, out: &mut Outbox) {
        let (old, new) = (NameKey::of(&change.old), (!change.is_erasure()).then_some(&change.new));
        let owners = [self.stars.rename(&old, new), self.blocks.rename(&old, new)].concat();
        let offers_from = self.offers_from.remove(&old);
        self.offers_from.extend(new.map(NameKey::of).zip(offers_from));
        let was_unsaved = self.unsaved.remove(&change.account).is_some();
        self.unsaved.extend(new.filter(|_| was_unsaved).map(|new| (change.account, new.clone())));
        for owner in owners.into_iter().chain(new.map(NameKey::of)) {
            if let Some(id) = people.by_key(&owner) {
                people.tell(id, ServerMessage::Contacts(self.of(&owner)), out);
            }
        }
    }

    pub fn note_unsaved(&mut self, account: Account, name: Name) {
        self.unsaved.insert(account, name);
    }

    pub fn save(&mut self, out: &mut Outbox) {
        for (account, name) in std::mem::take(&mut self.unsaved) {
            let contacts = self.of(&NameKey::of(&name));
            out.store(Job::Keep(Keep::Contacts(account, name, contacts)));
        }
    }

    pub fn forget_old(&mut self, people: &Presence, now: u64) {
        self.announced_at.retain(|_, at| now < *at + ANNOUNCE_EVERY_MS);
        for guest in Vec::from_iter(self.guests.extract_if(.., |guest| people.by_key(guest).is_none())) {
            self.stars.clear(&guest);
            self.blocks.clear(&guest);
            self.offers_from.remove(&guest);
        }
    }
}

/// A name is on one of the two lists at most.
fn move_name(name: &Name, owner: &NameKey, from: &mut Lists, to: &mut Lists, verb: &str) -> Result<(), Refusal> {
    let key = NameKey::of(name);
    if key == *owner {
        return Err(Refusal::new(ErrorCode::OutOfPlace, format!("you cannot {verb} yourself")));
    }
    if !to.add(owner, name) {
        return Err(Refusal::new(ErrorCode::Full, format!("you can {verb} {MOST_NAMES} players; un{verb} one first")));
    }
    from.remove(owner, &key);
    Ok(())
}

fn take_off(name: &Name, owner: &NameKey, lists: &mut Lists, state: &str) -> Result<String, Refusal> {
    if lists.remove(owner, &NameKey::of(name)) {
        Ok(format!("{name} is no longer {state}."))
    } else {
        Err(Refusal::new(ErrorCode::NotFound, format!("you have not {state} {name}")))
    }
}
