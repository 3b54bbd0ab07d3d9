//! The authoritative game server of tileduel.
//!
//! Three parts make every decision, with no socket and no clock: the gateway, the lobby and the rooms. They talk only
//! by the plain data in `events`, which the router carries. One task, the event loop, feeds the router from the
//! sockets, and hands its work to the sockets, the database and the bots' thread. The web site has a thread of its own.
//! In a cluster, the router hands what is for another server's parts to `cluster`, and the event loop that to NATS.

#![cfg_attr(not(unix), expect(dead_code, reason = "only the admin channel, which needs Unix, leads to its jobs"))]

pub mod admin;
mod bot_thread;
mod clock;
mod cluster;
mod data_directory;
mod errands;
mod event_loop;
mod events;
mod gateway;
mod guesses;
mod identity;
mod limits;
mod listings;
mod lobby;
mod mail;
mod metrics;
mod name_rules;
mod nats;
mod net;
mod network;
mod prefetch;
mod priority;
mod public_address;
mod rating;
mod readiness;
mod refusal_log;
mod reloader;
mod rooms;
mod router;
mod schedule;
mod secret_rng;
mod server;
mod settings;
mod site;
mod storage;
#[cfg(test)]
mod testing;
mod timers;
mod web;
mod words;
mod workers;

pub use events::Stop;
pub use limits::Limits;
pub use net::{Door, Pass};
pub use schedule::Repeating;
pub use server::Server;
pub use settings::Settings;

/// For this project's SSH server, simulation, benchmarks and fuzzing. It is not promised, and changes in any release.
#[doc(hidden)]
pub mod internals {
    pub use crate::cluster::Cluster;
    pub use crate::events::{
        Answer, Arrival, BotJob, Claim, Effect, EntrantRecord, Envelope, GatewayToLobby, History, Job, Journal, Keep,
        LEASE_MS, Lease, LeaseAnswer, LeaseJob, LobbyToRoom, Login, MatchEnd, MatchResult, NameStanding, Opening,
        Order, Outbox, PartyRecord, PeerId, Penalty, Query, QueryOutcome, Recall, Recipients, Remembered, RoomId,
        RoomToLobby, Roster, Saved, ServerId, SocketEvent, Standing, StorageHealth, StoredTournament, Target,
        TournamentRecord, TournamentResult, Vocabulary, WayIn,
    };
    pub use crate::gateway::step_down;
    pub use crate::identity::{Account, Identity, TokenHash};
    pub use crate::limits::{Bucket, Limit, Rate};
    pub use crate::lobby::TournamentTrial;
    pub use crate::net::{FrameCounter, SideDoor};
    pub use crate::reloader::{ReloadRequest, Reloader};
    pub use crate::router::Router;
    pub use crate::site::Site;
    pub use crate::storage::{
        GuestFiles, HOST_KEY_FILE, Moved, Progress, Restored, decode_journal_row, decode_party_row, migrate, restore,
    };
    pub use crate::web::{Visit, given_password};
}

/// Why the server cannot start or do what it was asked, in one line that says what to do.
#[derive(Debug)]
pub struct Error(String);

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
