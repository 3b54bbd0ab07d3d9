//! A server's address, read from any of the ways that people write one.

use std::fmt;
use std::net::Ipv6Addr;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use tileduel_shared::protocol::DEFAULT_PORT;

use crate::Error;

/// `host`, `host:port`, `[v6]:port`, or a `ws`, `wss`, `http` or `https` URL. The default is this machine.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Address {
    pub(super) secure: bool,
    /// An IPv6 address has no brackets here.
    pub(super) host: String,
    pub(super) port: u16,
    /// A plain URL without a port may mean the game's port or a proxy's, so the web's is tried after it.
    pub(super) or_web_port: bool,
    /// It starts with a slash.
    path: String,
}

impl Default for Address {
    fn default() -> Address {
        Address { secure: false, host: "127.0.0.1".into(), port: DEFAULT_PORT, or_web_port: false, path: "/".into() }
    }
}

impl Address {
    fn bracketed(&self) -> String {
        if self.host.contains(':') { format!("[{}]", self.host) } else { self.host.clone() }
    }

    pub(super) fn authority(&self) -> String {
        format!("{}:{}", self.bracketed(), self.port)
    }

    pub(super) fn url(&self) -> String {
        format!("{}://{}{}", if self.secure { "wss" } else { "ws" }, self.authority(), self.path)
    }

    pub(crate) fn is_this_machine(&self) -> bool {
        matches!(self.host.as_str(), "localhost" | "127.0.0.1" | "::1")
    }

    pub(crate) fn host(&self) -> &str {
        &self.host
    }

    pub(super) fn web_port(&self) -> u16 {
        if self.secure { 443 } else { 80 }
    }

    /// A URL with no port reaches the web's port too, so the two spellings are one server. The first has no port.
    pub(crate) fn identity_twins(&self) -> Option<[Address; 2]> {
        let at = |port| Address { port, ..self.clone() };
        (self.or_web_port || self.port == self.web_port()).then(|| [at(DEFAULT_PORT), at(self.web_port())])
    }

    /// What a token is filed under. The scheme is part of it, so a token given over TLS never travels without.
    pub(crate) fn identity_key(&self) -> String {
        let host = if self.is_this_machine() { Address::default().host } else { self.host.clone() };
        Address { host, ..self.clone() }.url().trim_end_matches('/').into()
    }
}

impl FromStr for Address {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Address, Error> {
        let wrong = |cause: &str| {
            Error::new(format!("\"{typed}\" is no server address: {cause}; write host, host:port or wss://host/path"))
        };
        // A path may have "://" in it too.
        let with_scheme = typed.trim().split_once("://").filter(|(scheme, _)| !scheme.contains('/'));
        let (scheme, rest) = with_scheme.unwrap_or(("", typed.trim()));
        let secure = match scheme.to_lowercase().as_str() {
            "" | "ws" | "http" => false,
            "wss" | "https" => true,
            _ => return Err(wrong("its scheme is not ws, wss, http or https")),
        };
        let rest = rest.split('#').next().unwrap_or(rest);
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let (host, port) = match authority.rsplit_once(':') {
            Some((host, port)) if !authority.ends_with(']') && authority.parse::<Ipv6Addr>().is_err() => {
                (host, Some(port.parse().ok().filter(|&port| port > 0).ok_or_else(|| wrong("a port is 1 to 65535"))?))
            }
            _ => (authority, None),
        };
        let host = host.strip_prefix('[').and_then(|host| host.strip_suffix(']')).unwrap_or(host).to_lowercase();
        let is_name = !host.is_empty() && host.chars().all(|c| c.is_ascii_alphanumeric() || ".-_".contains(c));
        if !is_name && host.parse::<Ipv6Addr>().is_err() {
            return Err(wrong("that is not a host's name or number"));
        }
        if !path.chars().all(|c| c.is_ascii_graphic() && !"<>`\"".contains(c)) {
            return Err(wrong("its path has a character that must be percent-encoded"));
        }
        let path = if path.is_empty() { "/" } else { path }.into();
        Ok(Address {
            secure,
            host,
            port: port.unwrap_or(DEFAULT_PORT),
            or_web_port: port.is_none() && !scheme.is_empty(),
            path,
        })
    }
}

/// The shortest form that reads back as the same address.
impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scheme = if self.secure {
            "wss://"
        } else if self.or_web_port {
            "ws://"
        } else {
            ""
        };
        let implied = self.or_web_port || (self.port == DEFAULT_PORT && !self.secure);
        let path = if self.path == "/" { "" } else { &self.path };
        f.pad(&format!("{scheme}{}{path}", if implied { self.bracketed() } else { self.authority() }))
    }
}

impl TryFrom<String> for Address {
    type Error = Error;

    fn try_from(typed: String) -> Result<Address, Error> {
        typed.parse()
    }
}

impl From<Address> for String {
    fn from(address: Address) -> String {
        address.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_writing_an_address_is_read() {
        for (typed, url) in [
            (" Example.org ", "ws://example.org:2048/"),
            ("example.org:99", "ws://example.org:99/"),
            ("[::1]:99", "ws://[::1]:99/"),
            ("::1", "ws://[::1]:2048/"),
            ("[2001:db8::1]", "ws://[2001:db8::1]:2048/"),
            ("HTTP://example.org:80/", "ws://example.org:80/"),
            ("https://example.org:8443/Game/", "wss://example.org:8443/Game/"),
            ("wss://example.org/game", "wss://example.org:2048/game"),
            ("ws://example.org:99/to/ws://example.net", "ws://example.org:99/to/ws://example.net"),
        ] {
            let address: Address = typed.parse().unwrap();
            assert_eq!(address.url(), url);
            assert_eq!(address.to_string().parse(), Ok(address));
        }
    }

    #[test]
    fn a_mistyped_address_says_what_is_wrong() {
        for (typed, cause) in
            [("host:99999", "port"), ("ftp://host", "scheme"), ("a b", "host's name"), ("", "host's name")]
        {
            assert!(typed.parse::<Address>().unwrap_err().to_string().contains(cause), "{typed}");
        }
    }

    #[test]
    fn a_token_is_filed_by_scheme_host_port_and_path() {
        let key = |typed: &str| typed.parse::<Address>().unwrap().identity_key();
        assert_eq!(key("localhost"), key("ws://127.0.0.1:2048/"));
        for other in ["wss://a:1/x", "ws://b:1/x", "ws://a:2/x", "ws://a:1/y"] {
            assert_ne!(key("ws://a:1/x"), key(other));
        }
    }
}
