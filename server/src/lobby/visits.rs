//! Arrivals and departures: their lines in the log, and the notes of them that go to the database.

use super::presence::Person;
use crate::events::{Job, Keep, Outbox, Visit};
use crate::network::Network;
use crate::settings::Settings;

/// In one job, so that no login waits long behind a crowd's.
const AT_A_TIME: usize = 50;
/// A guest's name costs nothing, so of those who come and go between two saves only so many are noted.
const MOST_GUESTS: usize = 100;

pub(super) struct Visits {
    started_at: u64,
    unsaved: Vec<Visit>,
    unsaved_guests: usize,
    has_storage: bool,
    pub keeps_addresses: bool,
}

impl Visits {
    /// `started_at` is in seconds since 1970.
    pub fn new(settings: &Settings, has_storage: bool, started_at: u64) -> Visits {
        Visits {
            started_at,
            unsaved: Vec::new(),
            unsaved_guests: 0,
            has_storage,
            keeps_addresses: settings.address_days() > 0,
        }
    }

    pub fn on_arrival(&mut self, person: &Person, out: &mut Outbox) {
        let Some(link) = &person.link else { return };
        tracing::info!(name = &*person.identity.name, address = %link.address, way = link.way.label(), "arrived");
        self.note(person, out.now);
    }

    pub fn on_departure(&mut self, person: &Person, out: &mut Outbox) {
        let Some(link) = &person.link else { return };
        let (name, seconds) = (&*person.identity.name, (out.now as i64 - link.connected_at).max(0) / 1000);
        tracing::info!(name, address = %link.address, way = link.way.label(), seconds, "left");
        self.note(person, out.now);
    }

    pub fn note(&mut self, person: &Person, now: u64) {
        let Some(link) = person.link.as_ref().filter(|_| self.has_storage) else { return };
        if person.identity.account.is_none() {
            // An erased player leaves no trace by leaving.
            if !person.identity.is_guest() || !self.keeps_addresses || self.unsaved_guests == MOST_GUESTS {
                return;
            }
            self.unsaved_guests += 1;
        }
        let network = self.keeps_addresses.then(|| Network::of(link.address));
        let (name, account) = (person.identity.name.clone(), person.identity.account);
        self.unsaved.push(Visit { name, account, network, way: link.way, at_ms: self.started_at * 1000 + now });
    }

    pub fn save(&mut self, out: &mut Outbox) {
        self.unsaved_guests = 0;
        for visits in std::mem::take(&mut self.unsaved).chunks(AT_A_TIME) {
            out.store(Job::Keep(Keep::Visits(visits.into())));
        }
    }
}
