//! Who is in a cluster. Each server holds a lease in the database, and the oldest has the lobby too.
//!
//! All times here are the database's, in milliseconds, so the servers' own clocks do not matter.

use serde::{Deserialize, Serialize};

use super::ServerId;

pub(crate) const RENEW_EVERY_MS: u64 = 500;
/// A server that has been without the database, or without NATS, for this long may be put out.
pub const LEASE_MS: u64 = 5_000;
/// A longer gap in a server's contact with either is a break in it.
pub(crate) const BREAK_MS: u64 = 1_500;

/// The servers that hold a lease.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Roster {
    /// It rises at each change. A server's id is the version that its joining has made.
    pub version: u32,
    /// The oldest first.
    pub servers: Vec<ServerId>,
}

#[derive(Clone, Copy, Debug)]
pub enum LeaseJob {
    /// Takes a lease, and gives up the one that this process has had.
    Join { former: Option<ServerId> },
    /// Also puts out those whose lease has lapsed.
    Renew { server: ServerId, has_nats: bool },
}

#[derive(Clone, Debug)]
pub enum LeaseAnswer {
    Joined(ServerId, Roster),
    /// The roster lacks the server if it has been put out.
    Renewed(Roster),
    Failed,
}

/// A server's contact with the database, or with NATS.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contact {
    pub(crate) last_at: u64,
    /// It has had no break since then.
    pub(crate) since: u64,
}

impl Contact {
    fn note(&mut self, now: u64) {
        if now > self.last_at + BREAK_MS {
            self.since = now;
        }
        self.last_at = now;
    }

    /// Whether this contact has held for a whole lease in which the other has had none. After an outage that both
    /// have shared, the other so gets a whole lease to come back in.
    fn outlasts(self, other: Contact) -> bool {
        self.last_at > other.last_at.max(self.since) + LEASE_MS
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lease {
    pub server: ServerId,
    pub(crate) database: Contact,
    pub(crate) nats: Contact,
}

impl Lease {
    pub fn new(server: ServerId, now: u64) -> Lease {
        let contact = Contact { last_at: now, since: now };
        Lease { server, database: contact, nats: contact }
    }

    pub fn renew(&mut self, has_nats: bool, now: u64) {
        self.database.note(now);
        if has_nats {
            self.nats.note(now);
        }
    }

    /// Whether the holder of this lease, who has just renewed it, may put another server out.
    pub fn may_end(&self, other: &Lease) -> bool {
        // What a server says of NATS is known only while it has the database.
        let is_steady = self.database.last_at > self.database.since + LEASE_MS;
        self.database.outlasts(other.database) || (is_steady && self.nats.outlasts(other.nats))
    }
}

/// The cluster as one server sees it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Members {
    pub own: ServerId,
    /// The oldest first. Empty while this server has no lease.
    pub all: Vec<ServerId>,
    /// Those that nothing passes to or from just now.
    pub unreachable: Vec<ServerId>,
    /// No other server has the database, so none can take this one's matches over.
    pub is_irreplaceable: bool,
    /// It has lately renewed its lease.
    pub has_database: bool,
}

impl Default for Members {
    /// A server that is in no cluster.
    fn default() -> Members {
        Members {
            own: ServerId::ALONE,
            all: vec![ServerId::ALONE],
            unreachable: Vec::new(),
            is_irreplaceable: true,
            has_database: true,
        }
    }
}

impl Members {
    pub fn without_lease() -> Members {
        Members { all: Vec::new(), is_irreplaceable: false, ..Members::default() }
    }

    pub fn is_cluster(&self) -> bool {
        self.all != [ServerId::ALONE]
    }

    pub fn lobby(&self) -> Option<ServerId> {
        self.all.first().copied()
    }

    pub fn has(&self, server: ServerId) -> bool {
        self.all.contains(&server)
    }

    pub fn can_reach(&self, server: ServerId) -> bool {
        self.has(server) && !self.unreachable.contains(&server)
    }

    /// There are other servers, and it has neither any of them nor the database.
    pub fn is_isolated(&self) -> bool {
        !self.has_database && self.all.len() > 1 && self.unreachable.len() + 1 == self.all.len()
    }

    pub fn can_reach_lobby(&self) -> bool {
        self.lobby().is_some_and(|lobby| self.can_reach(lobby))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// When the first of two servers may first put the second out, if each has the database and NATS at these times.
    fn put_out_at(first: fn(u64) -> (bool, bool), second: fn(u64) -> (bool, bool)) -> Option<u64> {
        let [mut own, mut other] = [1, 2].map(|id| Lease::new(ServerId(id), 0));
        (0..100_000).step_by(RENEW_EVERY_MS as usize).find(|&now| {
            for (lease, (has_database, has_nats)) in [(&mut other, second(now)), (&mut own, first(now))] {
                if has_database {
                    lease.renew(has_nats, now);
                }
            }
            first(now).0 && own.may_end(&other)
        })
    }

    #[test]
    fn a_server_that_loses_the_database_or_nats_alone_is_put_out_after_one_lease() {
        assert_eq!(put_out_at(|_| (true, true), |now| (now <= 10_000, true)), Some(15_500));
        assert_eq!(put_out_at(|_| (true, true), |now| (true, now <= 10_000)), Some(15_500));
    }

    #[test]
    fn an_outage_that_both_share_costs_no_lease_though_one_is_back_later() {
        fn early(now: u64) -> bool {
            !(10_000..70_000).contains(&now)
        }
        fn late(now: u64) -> bool {
            !(10_000..74_500).contains(&now)
        }
        assert_eq!(put_out_at(|now| (early(now), true), |now| (late(now), true)), None);
        assert_eq!(put_out_at(|now| (true, early(now)), |now| (true, late(now))), None);
        assert_eq!(put_out_at(|now| (early(now), true), |now| (now < 10_000, true)), Some(75_500));
    }
}
