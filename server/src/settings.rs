//! What a host decides.

use std::net::Ipv4Addr;
use std::path::PathBuf;

use tileduel_shared::{Name, Secret, Text};

use crate::public_address::PublicAddress;
use crate::{Limits, Repeating};

/// The default is a server that stores nothing and asks for no password.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// Holds the SQLite database, the lock and the admin socket. Without it the server stores nothing.
    pub data: Option<PathBuf>,
    /// A `postgres://` URL to use in place of SQLite.
    pub database: Option<Secret>,
    /// The `nats://` or `tls://` URL of NATS. With it, all servers on the PostgreSQL `database` are one.
    pub nats: Option<Secret>,
    /// The PEM certificate that NATS's must be signed by, in place of those that the system trusts.
    pub nats_ca: Option<PathBuf>,
    /// The PEM files of a certificate chain and its key.
    pub tls: Option<(PathBuf, PathBuf)>,
    pub password: Option<Secret>,
    pub motd: Option<Text>,
    /// The addresses or networks whose `X-Forwarded-For`, `Forwarded` or `X-Real-IP` is believed.
    pub trusted_proxies: Vec<String>,
    /// The origins of other sites whose pages may connect and read the API, or `*`.
    pub allowed_origins: Vec<String>,
    /// Serve `/metrics` to every address.
    pub open_metrics: bool,
    /// The address that the web page tells players to use.
    pub public_url: Option<Text>,
    /// The port that the web page gives for ssh.
    pub ssh_port: Option<u16>,
    /// How other machines reach this one, for the links and the projector that are shown on it. `public_url` comes first.
    pub own_address: Option<Text>,
    pub only_host_opens_tournaments: bool,
    /// The tournaments that repeat.
    pub tournaments: Vec<Repeating>,
    pub guests_are_muted: bool,
    /// No new name may hold one of these.
    pub forbidden_words: Vec<Name>,
    /// Every line of chat goes to the log.
    pub log_chat: bool,
    /// For how long the addresses that players come from are kept. 30 days unless it is set.
    pub address_days: Option<u32>,
    pub limits: Limits,
}

impl Settings {
    pub(crate) fn address_days(&self) -> u32 {
        self.address_days.unwrap_or(30)
    }

    /// The root of the web site, as the host should pass it on.
    #[doc(hidden)]
    pub fn site(&self) -> Option<String> {
        PublicAddress::new(self).site_for(Ipv4Addr::LOCALHOST.into()).map(String::from)
    }
}
