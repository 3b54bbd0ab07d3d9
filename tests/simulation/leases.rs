//! The database's table of a cluster's leases, kept by the server's own rule for when one lapses.

use tileduel_server::internals::{Lease, LeaseAnswer, LeaseJob, Roster, ServerId};

#[derive(Default)]
pub struct Leases {
    version: u32,
    held: Vec<Lease>,
    /// How many have ended without their server's leaving.
    pub lost: u64,
}

impl Leases {
    pub fn has(&self, server: ServerId) -> bool {
        self.held.iter().any(|lease| lease.server == server)
    }

    pub fn lobby(&self) -> Option<ServerId> {
        self.held.first().map(|oldest| oldest.server)
    }

    pub fn run(&mut self, job: LeaseJob, now: u64) -> LeaseAnswer {
        match job {
            LeaseJob::Join { former } => {
                if let Some(former) = former.filter(|&former| self.has(former)) {
                    self.lost += 1;
                    self.end(former);
                }
                self.version += 1;
                self.held.push(Lease::new(ServerId(self.version), now));
                LeaseAnswer::Joined(ServerId(self.version), self.roster())
            }
            LeaseJob::Renew { server, has_nats } => {
                if let Some(own) = self.held.iter_mut().find(|lease| lease.server == server) {
                    own.renew(has_nats, now);
                    let own = *own;
                    if let Some(lapsed) = self.held.iter().find(|other| other.server != server && own.may_end(other)) {
                        self.lost += 1;
                        self.end(lapsed.server);
                    }
                }
                LeaseAnswer::Renewed(self.roster())
            }
        }
    }

    pub fn end(&mut self, server: ServerId) -> Roster {
        self.held.retain(|lease| lease.server != server);
        self.version += 1;
        self.roster()
    }

    fn roster(&self) -> Roster {
        Roster { version: self.version, servers: self.held.iter().map(|lease| lease.server).collect() }
    }
}
