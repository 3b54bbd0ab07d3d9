//! A server's place in a cluster: its lease, the roster, and a link to each server on it. It has no socket and no clock.
//!
//! Envelopes reach another server once and in order for as long as both hold their leases. A server that is off the
//! roster is not listened to, so one that wakes from a freeze can do no harm.

mod addressing;
mod link;
mod packet;
mod stream;

use std::collections::BTreeMap;

pub(crate) use addressing::find_servers;
use link::Link;
pub(crate) use packet::FORMAT;
use packet::{Header, push_frame, take_frame};

use crate::events::{
    BREAK_MS, Effect, Envelope, Job, LEASE_MS, LeaseAnswer, LeaseJob, Members, Outbox, RENEW_EVERY_MS, Roster, ServerId,
};

/// What may wait for one server. Beyond it this one gives up its lease, since it can neither keep nor drop more.
const BACKLOG_BYTES: usize = 64 << 20;
/// After a stall this long the lease may have lapsed, so it is given up before anything is said under it.
const LONGEST_STALL_MS: u64 = LEASE_MS - 2 * RENEW_EVERY_MS;

pub struct Cluster {
    own: Option<ServerId>,
    /// The lease that was given up, and that the database may still have.
    former: Option<ServerId>,
    roster: Roster,
    /// This server's link to itself shows whether NATS works.
    links: BTreeMap<ServerId, Link>,
    /// `None` while the database has yet to answer.
    ask_at: Option<u64>,
    renewed_at: u64,
    /// As its client reports. A server that is not connected would only be put out again, and so does not join.
    pub is_connected_to_nats: bool,
}

impl Default for Cluster {
    fn default() -> Cluster {
        Cluster {
            own: None,
            former: None,
            roster: Roster::default(),
            links: BTreeMap::new(),
            ask_at: Some(0),
            renewed_at: 0,
            is_connected_to_nats: true,
        }
    }
}

impl Cluster {
    fn has_database(&self, now: u64) -> bool {
        now < self.renewed_at + BREAK_MS
    }

    /// How things stand, unless that is as `known`.
    pub(crate) fn news(&self, known: &Members, now: u64) -> Option<Members> {
        let Some(own) = self.own else { return (!known.all.is_empty()).then(Members::without_lease) };
        let others = || self.links.iter().filter(|&(&server, _)| server != own);
        let unreachable = Vec::from_iter(others().filter(|(_, link)| !link.is_reachable(now)).map(|(&id, _)| id));
        let is_irreplaceable = unreachable.is_empty() && others().all(|(_, link)| !link.has_database);
        let has_database = self.has_database(now);
        let is_known = known.all == self.roster.servers
            && known.unreachable == unreachable
            && known.is_irreplaceable == is_irreplaceable
            && known.has_database == has_database;
        (!is_known).then(|| Members {
            own,
            all: self.roster.servers.clone(),
            unreachable,
            is_irreplaceable,
            has_database,
        })
    }

    // The lease.

    pub fn on_lease(&mut self, answer: LeaseAnswer, out: &mut Outbox) {
        self.ask_at = Some(out.now + RENEW_EVERY_MS);
        let roster = match answer {
            LeaseAnswer::Joined(server, roster) => {
                tracing::info!(server = server.0, "joined the cluster");
                self.own = Some(server);
                out.store(Job::WriteAs(server));
                out.effects.push(Effect::Joined(server));
                roster
            }
            LeaseAnswer::Renewed(roster) => roster,
            LeaseAnswer::Failed => return,
        };
        self.renewed_at = out.now;
        self.take_roster(roster, out.now);
    }

    fn take_roster(&mut self, roster: Roster, now: u64) {
        let Some(own) = self.own.filter(|_| roster.version > self.roster.version) else { return };
        if !roster.servers.contains(&own) {
            return self.give_up("the others have put it out");
        }
        self.links.retain(|server, _| roster.servers.contains(server));
        for &server in &roster.servers {
            self.links.entry(server).or_insert_with(|| Link::new(now));
        }
        self.roster = roster;
    }

    pub fn give_up(&mut self, cause: &str) {
        let Some(own) = self.own.take() else { return };
        tracing::warn!(server = own.0, cause, "this server has lost its lease; it drops its players and joins anew");
        self.former = Some(own);
        self.roster = Roster::default();
        self.links.clear();
        self.ask_at = self.ask_at.and(Some(0));
    }

    /// The server has stood still since `since`.
    pub fn on_stall(&mut self, since: u64, now: u64) {
        if now - since >= LONGEST_STALL_MS {
            self.give_up("it stood still");
        }
        for link in self.links.values_mut() {
            link.excuse(since, now);
        }
    }

    /// Sends what is left to say, and then the roster that lacks this server, if the database has given one.
    pub fn leave(&mut self, roster: Option<Roster>, out: &mut Outbox) {
        self.send_packets(out);
        let Some((own, roster)) = self.own.zip(roster) else { return };
        for (&server, link) in &mut self.links {
            out.effects.push(Effect::Publish(server, link.next_packet([own, server], &roster, true, out.now)));
        }
    }

    // Envelopes.

    /// What is for a server that has gone is dropped.
    pub fn send(&mut self, server: ServerId, envelope: &Envelope) {
        if let Some(link) = self.links.get_mut(&server) {
            push_frame(envelope, &mut link.outgoing.bytes);
        }
    }

    /// Gives the envelopes that have come. The caller takes the [`Cluster::news`] before any of them.
    pub fn on_packet(&mut self, mut packet: &[u8], out: &mut Outbox) -> Vec<Envelope> {
        let header = take_frame::<Header>(&mut packet).and_then(Result::ok);
        let Some(mut header) = header.filter(|header| Some(header.to) == self.own) else { return Vec::new() };
        let is_behind = header.roster.version < self.roster.version;
        self.take_roster(std::mem::take(&mut header.roster), out.now);
        if let Some(link) = self.links.get_mut(&header.from) {
            return link.receive(&header, packet, out.now);
        }
        // One that has been put out for want of the database has no other way to learn that.
        if is_behind {
            let answer = Link::new(out.now).next_packet([header.to, header.from], &self.roster, true, out.now);
            out.effects.push(Effect::Publish(header.from, answer));
        }
        Vec::new()
    }

    pub fn next_deadline(&self, now: u64) -> u64 {
        self.links.values().map(|link| link.deadline(now)).chain(self.ask_at).min().unwrap_or(u64::MAX)
    }

    /// Does all that is due.
    pub fn advance(&mut self, out: &mut Outbox) {
        if self.links.values().any(|link| link.outgoing.bytes.len() > BACKLOG_BYTES) {
            self.give_up("too much waits for a server that does not answer");
        }
        if self.ask_at.is_some_and(|at| at <= out.now) {
            self.ask_for_lease(out);
        }
        self.send_packets(out);
    }

    fn ask_for_lease(&mut self, out: &mut Outbox) {
        let job = match self.own {
            Some(server) => LeaseJob::Renew {
                server,
                has_nats: self.links.get(&server).is_some_and(|own| own.is_reachable(out.now)),
            },
            None if self.is_connected_to_nats => LeaseJob::Join { former: self.former },
            None => {
                self.ask_at = Some(out.now + RENEW_EVERY_MS);
                return;
            }
        };
        self.ask_at = None;
        out.store(Job::Lease(job));
    }

    fn send_packets(&mut self, out: &mut Outbox) {
        let Some(own) = self.own else { return };
        let has_database = self.has_database(out.now);
        for (&server, link) in &mut self.links {
            while link.deadline(out.now) <= out.now {
                let packet = link.next_packet([own, server], &self.roster, has_database, out.now);
                out.effects.push(Effect::Publish(server, packet));
            }
        }
    }
}
