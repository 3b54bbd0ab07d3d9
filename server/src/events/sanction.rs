//! Bans and mutes: as they are ordered, and as they are kept.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use tileduel_shared::{Name, Text};

use crate::identity::TokenHash;
use crate::network::Network;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Penalty {
    Ban,
    Mute,
}

impl Penalty {
    pub(crate) fn participle(self) -> &'static str {
        match self {
            Penalty::Ban => "banned",
            Penalty::Mute => "muted",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    Name(Name),
    Network(Network),
}

impl FromStr for Target {
    type Err = String;

    /// What looks like an address is never taken for a name, so that a slip in one is noticed.
    fn from_str(typed: &str) -> Result<Target, String> {
        let typed = typed.trim_start_matches('\u{feff}').trim();
        let is_dotted = typed.matches('.').count() >= 2
            && typed.starts_with(|c: char| c.is_ascii_digit())
            && typed.chars().all(|c| c.is_ascii_digit() || ".:/*".contains(c));
        let has_colons = typed.matches(':').count() >= 2
            && typed.chars().any(|c| c.is_ascii_digit())
            && typed.chars().all(|c| c.is_ascii_hexdigit() || ".:/[]".contains(c));
        match typed.parse() {
            Ok(network) => Ok(Target::Network(network)),
            Err(cause) if is_dotted || has_colons => Err(cause),
            Err(_) => typed.parse().map(Target::Name).map_err(|cause| cause.to_string()),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Target::Name(name) => name.fmt(f),
            Target::Network(network) => network.fmt(f),
        }
    }
}

/// What the host or a moderator asks for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Order {
    pub penalty: Penalty,
    pub target: Target,
    pub reason: Text,
    /// `None` for good.
    pub seconds: Option<u64>,
    /// A name's address is left alone.
    pub spare_address: bool,
}

/// What is known of whoever has a name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LastSeen {
    /// As they write it.
    pub(crate) name: Name,
    pub(crate) token: Option<TokenHash>,
    pub(crate) network: Option<Network>,
}

/// It applies to whichever it has of a name, a token and a network. A guest's name is only its label.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sanction {
    pub(crate) number: i64,
    pub(crate) penalty: Penalty,
    pub(crate) name: Option<Name>,
    pub(crate) token: Option<TokenHash>,
    pub(crate) network: Option<Network>,
    pub(crate) reason: Text,
    /// Seconds since 1970.
    pub(crate) ends_at: Option<u64>,
    /// `None` for the host.
    pub(crate) moderator: Option<Name>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_never_taken_for_a_name_even_with_a_slip_in_it() {
        for (typed, network) in [
            (" 192.0.2.55\r\n", "192.0.2.55"),
            ("192.0.2.55:4711", "192.0.2.55"),
            ("192.0.2.55/24", "192.0.2.0/24"),
            ("::ffff:192.0.2.55", "192.0.2.55"),
            ("[2001:DB8:1:2::7]", "2001:db8:1:2::/64"),
            ("2001:db8:1:2::7/128", "2001:db8:1:2::/64"),
            ("2001:db8::/32", "2001:db8::/32"),
            ("::1/127", "::/64"),
        ] {
            assert!(matches!(typed.parse(), Ok(Target::Network(read)) if read.to_string() == network), "{typed}");
        }
        for slip in ["192.0.2.555", "192.0.2", "192.0.2.*", "192.0.2.0/33", "2001:db8:::1"] {
            assert!(slip.parse::<Target>().is_err_and(|cause| cause.contains("is no address")), "{slip}");
        }
        for name in ["eve", "2048", "3.14", "...", "a.b.c", ":::"] {
            assert_eq!(name.parse(), Ok(Target::Name(Name::fitting(name))));
        }
    }
}
