//! Every bound on what a peer can cost, and the bucket that meters rates.

use std::collections::HashMap;
use std::net::IpAddr;
use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

/// The limits that a host can set.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Limits {
    /// SSH connections count too.
    pub connections: NonZeroU32,
    /// Loopback is exempt, and an IPv6 /64 counts as one address.
    pub connections_per_address: NonZeroU32,
    /// The time to finish the TLS and HTTP handshake, and then the time to be welcomed. It also bounds the wait for an
    /// SSH client's first line.
    pub handshake_seconds: NonZeroU32,
    pub message_bytes: NonZeroU32,
    /// A faster peer is read more slowly, and loses nothing. Each frame counts as a message.
    pub messages_per_second: NonZeroU32,
    /// The same for bytes, over SSH too.
    pub bytes_per_second: NonZeroU32,
    /// What may wait for a peer that does not read.
    pub backlog_bytes: NonZeroU32,
    /// A quarter of them may come at once.
    pub chats_per_minute: NonZeroU32,
    /// For each address. Loopback is exempt.
    pub new_names_per_hour: NonZeroU32,
    /// For each address. Wrong codes, wrong passwords in `hello`, and wrong passwords on the web are counted apart.
    pub guesses_per_minute: NonZeroU32,
    /// Built-in bots at play. A Royale takes up to 15.
    pub bot_matches: NonZeroU32,
    /// For how long in all a player may pause one match against a built-in bot.
    pub pause_seconds: NonZeroU32,
    /// SSH connections that have not reached the game yet.
    pub ssh_logins: NonZeroU32,
    /// The time for whatever an SSH login asks of its user.
    pub ssh_login_seconds: NonZeroU32,
    /// For pages and the API, from each address. Loopback is exempt, and scripts and styles do not count.
    pub requests_per_minute: NonZeroU32,
}

impl Default for Limits {
    fn default() -> Self {
        let limit = |value| NonZeroU32::new(value).unwrap_or(NonZeroU32::MIN);
        Self {
            connections: limit(16_000),
            connections_per_address: limit(64),
            handshake_seconds: limit(10),
            message_bytes: limit(4_096),
            messages_per_second: limit(250),
            bytes_per_second: limit(64 * 1024),
            backlog_bytes: limit(256 * 1024),
            chats_per_minute: limit(40),
            new_names_per_hour: limit(60),
            guesses_per_minute: limit(10),
            bot_matches: limit(200),
            pause_seconds: limit(900),
            ssh_logins: limit(256),
            ssh_login_seconds: limit(120),
            requests_per_minute: limit(1_200),
        }
    }
}

/// Results that wait for the database.
pub(crate) const UNSAVED_RESULTS: usize = 10_000;
/// Jobs that wait for the database's writer, and for its reader.
pub(crate) const STORAGE_JOBS: usize = 32_768;
/// Leaderboards, profiles, daily tables and replays that one peer may wait for.
pub(crate) const QUERIES_PER_PEER: u8 = 8;
/// Messages that may follow `hello` before `welcome` is sent.
pub(crate) const EARLY_MESSAGES: usize = 32;
/// Chat in the lobby, or among one match's spectators, from everyone together. This keeps its traffic linear.
pub(crate) const CROWD_CHAT: Rate = Rate { burst: 40, per: 10, period_ms: 1_000 };
/// What one person changes in a party or in their contacts, and how often they search.
pub(crate) const OWN_CHANGES: Rate = Rate { burst: 40, per: 10, period_ms: 1_000 };
/// Connections over a limit that are being told so. Any more get no time to make their request.
pub(crate) const REFUSALS_IN_PROGRESS: u32 = 256;

/// Something that the server refused, for the counters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Connections,
    ConnectionsPerAddress,
    Handshake,
    MessageBytes,
    MessageRate,
    Backlog,
    Chat,
    NewNames,
    Guesses,
    BotMatches,
    /// `allowed_origins`: a page of another site tried to connect.
    Origin,
    /// `file_descriptors`: only the reserve is left, for the database, `tileduel admin` and answering 503.
    Descriptors,
    /// `unsaved_results`: too many results wait for the database.
    UnsavedResults,
    ByteRate,
    SshLogins,
    SshLoginTime,
    PauseTime,
    /// `parties`: too many parties, members of one, or new ones from an address. See `lobby/parties/mod.rs`.
    Parties,
    /// `challenges`: too many from one connection, or waiting for one player. See `lobby/offers.rs`.
    Offers,
    /// `changes`: one connection joins, changes a party, asks about a tournament, stars, blocks or searches too often.
    OwnChanges,
    /// `tournaments`: too many that are not over, entrants in one, or new ones from an address.
    /// See `lobby/tournaments/`.
    Tournaments,
    Requests,
    /// `web_busy`: too many requests are being answered, or large answers wait to be read. See `web/mod.rs`.
    WebBusy,
}

impl Limit {
    /// The counters' labels, in the order of the variants.
    pub const LABELS: [&str; 23] = [
        "connections",
        "connections_per_address",
        "handshake_seconds",
        "message_bytes",
        "messages_per_second",
        "backlog_bytes",
        "chats_per_minute",
        "new_names_per_hour",
        "guesses_per_minute",
        "bot_matches",
        "allowed_origins",
        "file_descriptors",
        "unsaved_results",
        "bytes_per_second",
        "ssh_logins",
        "ssh_login_seconds",
        "pause_seconds",
        "parties",
        "challenges",
        "changes",
        "tournaments",
        "requests_per_minute",
        "web_busy",
    ];
}

/// `per` actions in each period, and `burst` of them at once.
#[derive(Clone, Copy, PartialEq)]
pub struct Rate {
    pub burst: u32,
    pub per: u32,
    pub period_ms: u64,
}

impl Rate {
    /// A rate whose whole allowance may be spent at once.
    pub fn of(per: NonZeroU32, period_ms: u64) -> Rate {
        Rate { burst: per.get(), per: per.get(), period_ms }
    }

    /// A rate of which two seconds' worth may be spent at once.
    pub fn each_second(per: NonZeroU32) -> Rate {
        Rate { burst: per.get().saturating_mul(2), per: per.get(), period_ms: 1000 }
    }

    fn micros_each(self) -> u64 {
        self.period_ms * 1000 / u64::from(self.per)
    }
}

/// A token bucket, kept as the time in microseconds at which it is full again.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bucket(u64);

impl Bucket {
    /// How many milliseconds until one more action is within the rate.
    pub fn wait_ms(self, rate: Rate, now: u64) -> u64 {
        self.0.saturating_sub(now * 1000 + rate.micros_each() * u64::from(rate.burst - 1)).div_ceil(1000)
    }

    pub fn spend(&mut self, rate: Rate, now: u64, actions: u64) {
        self.0 = self.0.max(now * 1000) + rate.micros_each() * actions;
    }

    /// Spends actions that have happened already, and gives the milliseconds to wait before the next.
    pub fn charge(&mut self, rate: Rate, now: u64, actions: u64) -> u64 {
        self.spend(rate, now, actions);
        self.wait_ms(rate, now)
    }

    /// Spends one action if it is within the rate.
    pub fn take(&mut self, rate: Rate, now: u64) -> bool {
        let allowed = self.wait_ms(rate, now) == 0;
        self.spend(rate, now, allowed.into());
        allowed
    }

    pub fn refund(&mut self, rate: Rate) {
        self.0 = self.0.saturating_sub(rate.micros_each());
    }

    pub fn is_full(self, now: u64) -> bool {
        self.0 <= now * 1000
    }
}

/// A bucket for each address.
pub(crate) struct AddressBuckets {
    rate: Rate,
    buckets: HashMap<IpAddr, Bucket>,
    /// When the buckets that are full again are next forgotten.
    sweep_at: u64,
}

impl AddressBuckets {
    pub fn new(rate: Rate) -> AddressBuckets {
        AddressBuckets { rate, buckets: HashMap::new(), sweep_at: 0 }
    }

    pub fn set_rate(&mut self, rate: Rate) {
        // A debt at the old rate would mean something else at the new.
        if std::mem::replace(&mut self.rate, rate) != rate {
            self.buckets.clear();
        }
    }

    /// Spends one action if it is within the rate. Otherwise gives the milliseconds until it is.
    pub fn take(&mut self, network: IpAddr, now: u64) -> Result<(), u64> {
        self.take_many(network, now, 1)
    }

    /// The same, but it spends all these actions if the first is within the rate.
    pub fn take_many(&mut self, network: IpAddr, now: u64, actions: u64) -> Result<(), u64> {
        if now >= self.sweep_at {
            self.sweep_at = now + 1_000;
            self.buckets.retain(|_, bucket| !bucket.is_full(now));
        }
        let bucket = self.buckets.entry(network).or_default();
        match bucket.wait_ms(self.rate, now) {
            0 => {
                bucket.spend(self.rate, now, actions);
                Ok(())
            }
            wait_ms => Err(wait_ms),
        }
    }

    pub fn refund(&mut self, network: IpAddr) {
        if let Some(bucket) = self.buckets.get_mut(&network) {
            bucket.refund(self.rate);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bucket_gives_its_burst_and_then_its_rate() {
        let (rate, mut bucket) = (Rate { burst: 3, per: 2, period_ms: 1000 }, Bucket::default());
        assert_eq!(
            [0, 0, 0, 0, 499, 500, 500].map(|now| bucket.take(rate, now)),
            [true, true, true, false, false, true, false]
        );
    }
}
