//! Whether a load balancer should send players to this server, as `/healthz` and a refused connection tell it.

use crate::events::{LEASE_MS, Members};

/// A server that is not ready still takes players for this long, in which a new lobby comes. One that has lost its lease does not.
const WORTH_WAITING_MS: u64 = LEASE_MS + 2_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Readiness {
    /// Only its database can make it unhealthy.
    #[default]
    Alone,
    Ready,
    /// No server has the database, so players are no better off on another.
    SharedOutage,
    CutOffFromDatabase {
        takes_players: bool,
    },
    NoLease {
        takes_players: bool,
    },
    NoLobby {
        takes_players: bool,
    },
    /// No lobby will come while it lasts, unless it is here.
    NoNats,
    Stopping,
}

pub(crate) struct Health {
    pub is_good: bool,
    pub line: String,
}

impl Readiness {
    pub fn takes_players(self) -> bool {
        use Readiness::*;
        match self {
            Alone | Ready | SharedOutage => true,
            CutOffFromDatabase { takes_players } | NoLease { takes_players } | NoLobby { takes_players } => {
                takes_players
            }
            NoNats | Stopping => false,
        }
    }

    pub fn health(self, is_storage_up: bool, unsaved_results: i64) -> Health {
        let degraded =
            || format!("degraded: the database is failing; play goes on; unsaved results: {unsaved_results}");
        let (is_good, line) = match self {
            Readiness::Alone | Readiness::Ready if is_storage_up => (true, "ok".into()),
            Readiness::Alone | Readiness::Ready => (false, degraded()),
            Readiness::SharedOutage => (true, degraded()),
            Readiness::CutOffFromDatabase { .. } => (false, "this server cannot reach the database".into()),
            Readiness::NoLease { .. } => (false, "this server has yet to join its cluster".into()),
            Readiness::NoLobby { .. } => (false, "this server cannot reach the lobby".into()),
            Readiness::NoNats => (false, "this server cannot reach NATS, and so not the lobby".into()),
            Readiness::Stopping => (false, "this server is stopping".into()),
        };
        Health { is_good, line }
    }
}

/// Works out the readiness of a server of a cluster, from how that has lately stood.
#[derive(Default)]
pub(crate) struct ReadinessWatch {
    has_had_lease: bool,
    ready_at: u64,
}

impl ReadinessWatch {
    pub fn look(&mut self, members: &Members, is_connected_to_nats: bool, now: u64) -> Readiness {
        if members.can_reach_lobby() && (members.has_database || members.is_irreplaceable) {
            self.ready_at = now;
        }
        let is_recent = now < self.ready_at + WORTH_WAITING_MS;
        self.has_had_lease |= members.lobby().is_some();
        match members {
            _ if members.lobby().is_none() => Readiness::NoLease { takes_players: is_recent && !self.has_had_lease },
            _ if !is_connected_to_nats && members.lobby() != Some(members.own) => Readiness::NoNats,
            _ if !members.can_reach_lobby() => Readiness::NoLobby { takes_players: is_recent },
            Members { has_database: true, .. } => Readiness::Ready,
            Members { is_irreplaceable: true, .. } => Readiness::SharedOutage,
            _ => Readiness::CutOffFromDatabase { takes_players: is_recent },
        }
    }
}
