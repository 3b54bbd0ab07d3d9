//! The authoritative game server of tileduel.
//!
//! Every decision is made by the hub, a state machine with no socket and no clock. One task, the switchboard, feeds
//! it from the sockets, and hands its work to the sockets, the database and the bots' thread.

#![cfg_attr(not(unix), expect(dead_code, reason = "only the admin channel, which needs Unix, leads to the chores"))]

pub mod admin;
mod gateway;
mod hub;
mod identity;
mod limits;
mod metrics;
mod net;
mod room;
mod server;
mod settings;
mod storage;
mod thinker;

pub use limits::Limits;
pub use net::{Door, Pass};
pub use server::Server;
pub use settings::Settings;

/// For this project's simulation and benchmarks. It is not promised, and changes in any release.
#[doc(hidden)]
pub mod internals {
    pub use crate::gateway::{Vocabulary, step_down};
    pub use crate::hub::{Effect, Hub, PeerId, Recipients};
    pub use crate::identity::{Account, Identity, TokenHash};
    pub use crate::storage::{Answer, Job, Journal, Login, MatchResult, Query, Remembered, Saved};
    pub use crate::thinker::Thought;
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
