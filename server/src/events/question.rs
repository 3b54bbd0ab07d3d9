//! What the web site and the host ask of the lobby, or of one server, and what they get back.

use serde::{Deserialize, Serialize};

use super::{HostRequest, ServerId};
use crate::listings::{Glance, Snapshot};

/// Leads a reply back to whoever has asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ticket {
    pub(crate) server: ServerId,
    pub(crate) number: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Question {
    Glance(Glance),
    Host(HostRequest),
    /// Which servers there are, the lobby's first.
    Servers,
    Errand(ServerId, Errand),
}

/// What the host has one server do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Errand {
    /// Reply once the database has all that has happened so far. It goes by way of the lobby, so that it follows
    /// whatever the lobby has told that server.
    Flush,
    Reload,
    /// Give its address and its load.
    Describe,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    Snapshot(Snapshot),
    Servers(Vec<ServerId>),
    Report(Result<String, String>),
    Unreachable,
}
