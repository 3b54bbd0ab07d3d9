//! Who is banned, who is muted, and who is a moderator.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use tileduel_shared::Name;
use tileduel_shared::protocol::ErrorCode;

use super::presence::Person;
use crate::events::{Job, Keep, NameChange, Outbox, Penalty, Refusal, Sanction, Target};
use crate::identity::{NameSkeleton, TokenHash, is_guests};
use crate::network::Network;
use crate::words;

const MOST_SANCTIONS: usize = 10_000;

/// Whom the sanctions are held against.
pub(super) struct Suspect<'a> {
    pub token: Option<TokenHash>,
    pub name: Option<&'a Name>,
    pub network: Option<Network>,
}

impl Suspect<'_> {
    pub fn of(person: &Person) -> Suspect<'_> {
        Suspect { token: Some(person.token), name: Some(&person.identity.name), network: person.network() }
    }
}

struct Entry {
    sanction: Sanction,
    skeleton: Option<NameSkeleton>,
}

#[derive(Default)]
pub(super) struct Sanctions {
    by_number: BTreeMap<i64, Entry>,
    last_number: i64,
    unsaved: BTreeSet<i64>,
    pub moderators: HashMap<TokenHash, Name>,
}

impl Sanctions {
    pub fn restore(&mut self, sanction: Sanction) {
        self.last_number = self.last_number.max(sanction.number);
        let skeleton = sanction.name.as_ref().map(NameSkeleton::of);
        self.by_number.insert(sanction.number, Entry { sanction, skeleton });
    }

    pub fn all(&self) -> impl Iterator<Item = &Sanction> {
        self.by_number.values().map(|entry| &entry.sanction)
    }

    /// Those that were ordered against this very name or network.
    pub fn against(&self, penalty: Penalty, target: &Target) -> Vec<Sanction> {
        // The first release took an address for a name.
        let skeleton = NameSkeleton::of(&Name::fitting(&target.to_string()));
        let is_against = |entry: &&Entry| match (&entry.skeleton, target) {
            (Some(own), _) => own.is_like(&skeleton),
            (None, Target::Network(network)) => entry.sanction.network == Some(*network),
            (None, Target::Name(_)) => false,
        };
        let found = self.by_number.values().filter(is_against).map(|entry| &entry.sanction);
        found.filter(|sanction| sanction.penalty == penalty).cloned().collect()
    }

    pub fn check_for_room(&self) -> Result<(), Refusal> {
        if self.by_number.len() < MOST_SANCTIONS {
            return Ok(());
        }
        let cause = format!("there are {MOST_SANCTIONS} bans and mutes; lift some, or put networks in their place");
        Err(Refusal::new(ErrorCode::Full, cause))
    }

    pub fn next_number(&self) -> i64 {
        self.last_number + 1
    }

    /// In place of any that has its number.
    pub fn put(&mut self, sanction: Sanction) {
        self.unsaved.insert(sanction.number);
        self.restore(sanction);
    }

    pub fn remove(&mut self, number: i64) {
        self.unsaved.insert(number);
        self.by_number.remove(&number);
    }

    /// Removes and gives those whose time is up.
    pub fn take_ended(&mut self, unix_time: u64) -> Vec<Sanction> {
        let ended = Vec::from_iter(self.all().filter(|sanction| has_ended(sanction, unix_time)).cloned());
        for sanction in &ended {
            self.remove(sanction.number);
        }
        ended
    }

    /// Those that apply, each with whether it does so by address alone. That never holds against a moderator.
    pub fn applying(&self, suspect: &Suspect, unix_time: u64) -> Vec<(&Sanction, bool)> {
        if self.by_number.is_empty() {
            return Vec::new();
        }
        let skeleton = suspect.name.filter(|name| !is_guests(name)).map(NameSkeleton::of);
        let network = suspect.network.filter(|_| suspect.token.is_none_or(|token| !self.is_moderator(token)));
        let mut applying = Vec::new();
        for Entry { sanction, skeleton: own } in self.by_number.values() {
            let has_token = sanction.token.is_some() && sanction.token == suspect.token;
            let is_personal = has_token || own.as_ref().zip(skeleton.as_ref()).is_some_and(|(a, b)| a.is_like(b));
            let is_there = sanction.network.zip(network).is_some_and(|(wide, own)| wide.contains(own));
            if (is_personal || is_there) && !has_ended(sanction, unix_time) {
                applying.push((sanction, !is_personal));
            }
        }
        applying
    }

    /// Refuses with the sanction that lasts longest.
    pub fn check(&self, penalty: Penalty, suspect: &Suspect, unix_time: u64) -> Result<(), Refusal> {
        let applying =
            self.applying(suspect, unix_time).into_iter().filter(|(sanction, _)| sanction.penalty == penalty);
        match applying.max_by_key(|&(sanction, by_address)| (sanction.ends_at.unwrap_or(u64::MAX), !by_address)) {
            Some((sanction, by_address)) => Err(refusal(sanction, by_address, unix_time)),
            None => Ok(()),
        }
    }

    pub fn is_moderator(&self, token: TokenHash) -> bool {
        self.moderators.contains_key(&token)
    }

    /// An erased player's address stays banned or muted, or erasure would be a way out. Gives a line for each.
    pub fn rename(&mut self, change: &NameChange) -> String {
        let mut remarks = String::new();
        self.moderators.retain(|_, name| !(change.apply(name) && change.is_erasure()));
        let old = NameSkeleton::of(&change.old);
        let is_own = |entry: &Entry| entry.skeleton.as_ref().is_some_and(|own| own.is_like(&old));
        for (is_own, mut sanction) in
            Vec::from_iter(self.by_number.values().map(|entry| (is_own(entry), entry.sanction.clone())))
        {
            let was_theirs_to_order = sanction.moderator.as_mut().is_some_and(|name| change.apply(name));
            match (is_own, change.is_erasure()) {
                (true, true) if let Some(network) = sanction.network => {
                    remarks += &format!("\nthe address {network} stays {}", sanction.penalty.participle());
                    self.put(Sanction { name: None, token: None, reason: Default::default(), ..sanction });
                }
                (true, true) => self.remove(sanction.number),
                (true, false) => self.put(Sanction { name: Some(change.new.clone()), ..sanction }),
                (false, _) if was_theirs_to_order => self.put(sanction),
                (false, _) => {}
            }
        }
        remarks
    }

    pub fn note_unsaved(&mut self, number: i64) {
        self.unsaved.insert(number);
    }

    pub fn save(&mut self, out: &mut Outbox) {
        for number in std::mem::take(&mut self.unsaved) {
            let sanction = self.by_number.get(&number).map(|entry| Box::new(entry.sanction.clone()));
            out.store(Job::Keep(Keep::Sanction(number, sanction)));
        }
    }
}

fn has_ended(sanction: &Sanction, unix_time: u64) -> bool {
    sanction.ends_at.is_some_and(|at| at <= unix_time)
}

fn refusal(sanction: &Sanction, by_address: bool, unix_time: u64) -> Refusal {
    let who = if by_address { "your address is" } else { "you are" };
    let (code, what) = match sanction.penalty {
        Penalty::Ban => (ErrorCode::Banned, "banned from this server"),
        Penalty::Mute => (ErrorCode::Muted, "muted"),
    };
    let length = words::for_length(sanction.ends_at.map(|at| at - unix_time));
    Refusal::new(code, words::with_reason(format!("{who} {what}{length}"), &sanction.reason))
}
