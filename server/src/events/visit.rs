//! How someone has come in, and the note that is kept of it.

use serde::{Deserialize, Serialize};
use tileduel_shared::Name;

use crate::identity::Account;
use crate::network::Network;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum WayIn {
    /// The terminal client, or a program.
    WebSocket,
    /// A WebSocket whose request has named its page's origin.
    Browser,
    Ssh,
    InProcess,
}

impl WayIn {
    /// For the log, the metrics and the database, in the order of the variants.
    pub(crate) const LABELS: [&str; 4] = ["websocket", "browser", "ssh", "in_process"];

    pub(crate) fn label(self) -> &'static str {
        WayIn::LABELS[self as usize]
    }
}

/// Someone has arrived or left.
#[derive(Clone, Debug)]
pub struct Visit {
    pub(crate) name: Name,
    pub(crate) account: Option<Account>,
    /// `None` on a server that keeps no addresses.
    pub(crate) network: Option<Network>,
    pub(crate) way: WayIn,
    /// Since 1970.
    pub(crate) at_ms: u64,
}
