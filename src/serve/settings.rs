//! The server's settings, from flags, the environment and a file, in that order.

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::BoolishValueParser;
use serde::Deserialize;
use tileduel_client::Address;
use tileduel_server::{Limits, Repeating, Settings};
use tileduel_shared::{Name, Secret, Text};

use super::log::Level;
use crate::{Failure, Result, files, mistakes};

const LIMIT_PREFIX: &str = "TILEDUEL_LIMIT_";

/// Each flag is also a key of the config file, with `_` for `-`.
#[derive(Args, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ServeArgs {
    /// Where to listen; 0.0.0.0:2048 opens it to other machines [default: 127.0.0.1:2048]
    #[arg(long, value_name = "ADDR", env = "TILEDUEL_LISTEN")]
    pub listen: Option<String>,
    /// Also serve the game over SSH, such as on 0.0.0.0:2222
    #[arg(long, value_name = "ADDR", env = "TILEDUEL_SSH")]
    pub ssh: Option<String>,
    /// Where to keep the database and the SSH host key [default: see "tileduel paths"]
    #[arg(long, value_name = "DIR", env = "TILEDUEL_DATA")]
    pub data: Option<PathBuf>,
    /// A postgres:// URL to use in place of SQLite
    #[arg(long, value_name = "URL", env = "TILEDUEL_DATABASE", hide_env_values = true)]
    database: Option<String>,
    /// A nats:// or tls:// URL: all servers on the PostgreSQL database are then one
    #[arg(long, value_name = "URL", env = "TILEDUEL_NATS", hide_env_values = true)]
    nats: Option<String>,
    /// The PEM certificate that NATS's must be signed by [default: those that the system trusts]
    #[arg(long, value_name = "FILE", env = "TILEDUEL_NATS_CA")]
    nats_ca: Option<PathBuf>,
    /// A TOML file of these settings
    #[arg(long, value_name = "FILE", env = "TILEDUEL_CONFIG")]
    #[serde(skip)]
    pub config: Option<PathBuf>,
    /// Test the settings and the certificate, and do not start
    #[arg(long)]
    #[serde(skip)]
    pub check: bool,
    /// Serve TLS with this PEM certificate chain
    #[arg(long, value_name = "FILE", env = "TILEDUEL_TLS_CERT")]
    tls_cert: Option<PathBuf>,
    /// The certificate's PEM key
    #[arg(long, value_name = "FILE", env = "TILEDUEL_TLS_KEY")]
    tls_key: Option<PathBuf>,
    /// Let in only those who know this
    #[arg(long, env = "TILEDUEL_PASSWORD", hide_env_values = true)]
    password: Option<String>,
    /// The message of the day
    #[arg(long, value_name = "TEXT", env = "TILEDUEL_MOTD")]
    motd: Option<String>,
    /// The address to tell players, if it is not the one that the server listens on
    #[arg(long, value_name = "URL", env = "TILEDUEL_PUBLIC_URL")]
    public_url: Option<String>,
    /// The addresses or networks of the proxies that may say whom they speak for
    #[arg(long, value_name = "LIST", env = "TILEDUEL_TRUSTED_PROXIES", value_delimiter = ',')]
    trusted_proxies: Option<Vec<String>>,
    /// The origins of other sites whose pages may connect and read the API, or *
    #[arg(long, value_name = "LIST", env = "TILEDUEL_ALLOWED_ORIGINS", value_delimiter = ',')]
    allowed_origins: Option<Vec<String>>,
    /// Serve /metrics to every address, and not just to loopback
    #[arg(long, value_name = "BOOL", env = "TILEDUEL_OPEN_METRICS", num_args = 0..=1, default_missing_value = "true")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    open_metrics: Option<bool>,
    /// Let players open tournaments [default: true]
    #[arg(long, value_name = "BOOL", env = "TILEDUEL_PLAYER_TOURNAMENTS", num_args = 0..=1, default_missing_value = "true")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    player_tournaments: Option<bool>,
    /// Let guests chat [default: true]
    #[arg(long, value_name = "BOOL", env = "TILEDUEL_GUEST_CHAT", num_args = 0..=1, default_missing_value = "true")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    guest_chat: Option<bool>,
    /// Words that no new name may hold
    #[arg(long, value_name = "LIST", env = "TILEDUEL_FORBIDDEN_WORDS", value_delimiter = ',')]
    forbidden_words: Option<Vec<String>>,
    /// For how many days to keep the addresses that players come from; 0 keeps none [default: 30]
    #[arg(long, value_name = "N", env = "TILEDUEL_ADDRESS_DAYS")]
    address_days: Option<u32>,
    /// error, warn, info or debug [default: info]
    #[arg(long, value_name = "LEVEL", env = "TILEDUEL_LOG_LEVEL")]
    pub log_level: Option<Level>,
    /// Write every line of chat to the log
    #[arg(long, value_name = "BOOL", env = "TILEDUEL_LOG_CHAT", num_args = 0..=1, default_missing_value = "true")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    log_chat: Option<bool>,
    /// Write the log as one JSON object a line
    #[arg(long, value_name = "BOOL", env = "TILEDUEL_LOG_JSON", num_args = 0..=1, default_missing_value = "true")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub log_json: Option<bool>,
    /// Set a limit, such as connections=500; TILEDUEL_LIMIT_CONNECTIONS does the same
    #[arg(long = "limit", value_name = "NAME=N")]
    #[serde(skip)]
    limit_flags: Vec<String>,
    #[arg(skip)]
    limits: Limits,
    #[arg(skip)]
    tournaments: Vec<Repeating>,
}

impl ServeArgs {
    /// Fills what flags and the environment leave open from the config file.
    pub fn with_file(self) -> Result<ServeArgs> {
        let Some(path) = &self.config else { return Ok(self) };
        let file: ServeArgs = files::read_toml(path, true)?;
        let resolve = |named: Option<PathBuf>| named.map(|named| files::relative_to(path, named));
        Ok(ServeArgs {
            listen: self.listen.or(file.listen),
            ssh: self.ssh.or(file.ssh),
            data: self.data.or(resolve(file.data)),
            database: self.database.or(file.database),
            nats: self.nats.or(file.nats),
            nats_ca: self.nats_ca.or(resolve(file.nats_ca)),
            tls_cert: self.tls_cert.or(resolve(file.tls_cert)),
            tls_key: self.tls_key.or(resolve(file.tls_key)),
            password: self.password.or(file.password),
            motd: self.motd.or(file.motd),
            public_url: self.public_url.or(file.public_url),
            trusted_proxies: self.trusted_proxies.or(file.trusted_proxies),
            allowed_origins: self.allowed_origins.or(file.allowed_origins),
            open_metrics: self.open_metrics.or(file.open_metrics),
            log_json: self.log_json.or(file.log_json),
            log_level: self.log_level.or(file.log_level),
            log_chat: self.log_chat.or(file.log_chat),
            guest_chat: self.guest_chat.or(file.guest_chat),
            forbidden_words: self.forbidden_words.or(file.forbidden_words),
            address_days: self.address_days.or(file.address_days),
            limits: file.limits,
            player_tournaments: self.player_tournaments.or(file.player_tournaments),
            tournaments: file.tournaments,
            ..self
        })
    }

    pub fn data_directory(&self) -> Result<PathBuf> {
        match &self.data {
            Some(data) => Ok(data.clone()),
            None => Ok(files::paths()?.server_data),
        }
    }

    pub fn settings(&self, data: &Path) -> Result<Settings> {
        let given = |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty());
        let mut settings = Settings::default();
        settings.data = Some(data.into());
        settings.database = given(&self.database).map(Secret::new);
        settings.nats = given(&self.nats).map(Secret::new);
        settings.nats_ca = self.nats_ca.clone();
        settings.password = given(&self.password).map(Secret::new);
        settings.motd = given(&self.motd).map(Text::new);

        settings.trusted_proxies = self.trusted_proxies.clone().unwrap_or_default();
        settings.allowed_origins = self.allowed_origins.clone().unwrap_or_default();
        settings.open_metrics = self.open_metrics.unwrap_or(false);
        settings.only_host_opens_tournaments = self.player_tournaments == Some(false);
        settings.tournaments = self.tournaments.clone();
        settings.guests_are_muted = self.guest_chat == Some(false);
        settings.forbidden_words = self.forbidden_words()?;
        settings.address_days = self.address_days;
        settings.log_chat = self.log_chat.unwrap_or(false);
        settings.limits = self.limits()?;
        settings.tls = self.tls_cert.clone().zip(self.tls_key.clone());
        if self.tls_cert.is_some() != self.tls_key.is_some() {
            return Err(Failure::Usage("TLS needs both --tls-cert and --tls-key".into()));
        }
        settings.public_url = given(&self.public_url).map(|typed| public_url(typed.trim(), &settings));
        Ok(settings)
    }

    fn forbidden_words(&self) -> Result<Vec<Name>> {
        let typed = self
            .forbidden_words
            .iter()
            .flatten()
            .flat_map(|words| words.split(','))
            .filter(|word| !word.trim().is_empty());
        let wrong = |word, cause| Failure::Usage(format!("no name could hold the forbidden word \"{word}\": {cause}"));
        typed.map(|word| word.parse().map_err(|cause| wrong(word, cause))).collect()
    }

    fn limits(&self) -> Result<Limits> {
        let variables = std::env::vars_os().filter_map(|(name, value)| {
            let name = name.to_str()?.strip_prefix(LIMIT_PREFIX)?;
            Some(format!("{name}={}", value.to_string_lossy()))
        });
        let mut limits = self.limits;
        for setting in variables.chain(self.limit_flags.iter().cloned()) {
            limits = with_limit(limits, &setting)?;
        }
        Ok(limits)
    }
}

/// A client takes an address with no scheme for the game's own port without TLS. So one is added where that cannot be meant.
fn public_url(typed: &str, settings: &Settings) -> Text {
    let is_behind_proxy = !settings.trusted_proxies.is_empty() || typed.trim_end_matches('/').contains('/');
    let is_secure = settings.tls.is_some() || is_behind_proxy || typed.trim_end_matches('/').ends_with(":443");
    let url = if typed.contains("://") || !is_secure { typed.into() } else { format!("wss://{typed}") };
    match url.parse::<Address>() {
        Err(cause) => tracing::warn!("players cannot use public_url: {cause}"),
        Ok(_) if typed.contains("://") => {}
        Ok(_) => tracing::warn!(
            "public_url has no scheme, so players are told {url}; start it with ws:// or wss:// to choose"
        ),
    }
    Text::new(url)
}

/// Applies a `NAME=N`. It goes through serde, so that the names and their checks are those of the config file.
fn with_limit(limits: Limits, setting: &str) -> Result<Limits> {
    let wrong = |cause: &dyn std::fmt::Display| Failure::Usage(format!("cannot set the limit {setting}: {cause}"));
    let (name, value) = setting.split_once('=').ok_or_else(|| wrong(&"write NAME=N"))?;
    let key = name.trim().to_lowercase().replace('-', "_");
    let value: u32 = value.trim().parse().map_err(|_| wrong(&"a limit is a whole number"))?;
    let mut table = serde_json::to_value(limits).map_err(|cause| wrong(&cause))?;
    table[key] = value.into();
    serde_json::from_value(table).map_err(|cause| wrong(&mistakes::in_plain_words(&cause.to_string(), "it")))
}
