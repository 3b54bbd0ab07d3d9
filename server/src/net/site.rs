//! How the game's port treats a request: whom it is from, and whether its origin may connect.

use std::net::{IpAddr, SocketAddr};

use axum::http::HeaderMap;
use ipnet::IpNet;
use tokio_rustls::TlsAcceptor;

use super::tls;
use crate::Error;
use crate::settings::Settings;

pub(crate) struct Site {
    pub(super) tls: Option<TlsAcceptor>,
    proxies: Vec<IpNet>,
    pub(super) settings: Settings,
}

impl Site {
    pub fn new(settings: &Settings) -> Result<Site, Error> {
        Ok(Site {
            tls: settings.tls.as_ref().map(|(chain, key)| tls::acceptor(chain, key)).transpose()?,
            proxies: settings.trusted_proxies.iter().map(|typed| parse_proxy(typed)).collect::<Result<_, _>>()?,
            settings: settings.clone(),
        })
    }

    pub(super) fn is_proxy(&self, address: IpAddr) -> bool {
        self.proxies.iter().any(|network| network.contains(&address))
    }

    /// Each trusted proxy vouches for the hop before it. Whatever an untrusted hop wrote is ignored.
    pub(super) fn client_address(&self, from: IpAddr, headers: &HeaderMap) -> IpAddr {
        let mut address = from;
        for hop in values(headers, "x-forwarded-for").rev() {
            let parsed = hop.parse().or_else(|_| hop.parse::<SocketAddr>().map(|socket| socket.ip()));
            match parsed {
                Ok(earlier) if self.is_proxy(address) => address = earlier.to_canonical(),
                _ => break,
            }
        }
        address
    }

    pub(super) fn allows_origin(&self, headers: &HeaderMap) -> bool {
        let Some(origin) = first_value(headers, "origin") else { return true };
        let is_own = match (origin.split_once("://"), first_value(headers, "host")) {
            (Some((_, authority)), Some(host)) => authority.eq_ignore_ascii_case(host),
            _ => false,
        };
        let matches =
            |allowed: &String| allowed == "*" || allowed.trim().trim_end_matches('/').eq_ignore_ascii_case(origin);
        is_own || self.settings.allowed_origins.iter().any(matches)
    }
}

fn parse_proxy(typed: &str) -> Result<IpNet, Error> {
    let parsed = typed.trim().parse().or_else(|_| typed.trim().parse::<IpAddr>().map(IpNet::from));
    parsed.map_err(|_| Error(format!("trusted proxy {typed:?} is no address; write one like 127.0.0.1 or 10.0.0.0/8")))
}

/// Every value of a header, in order, with comma-separated lists taken apart. One that is not text is empty.
///
/// The bytes are split first, so that nothing a client writes can spoil what a proxy appends to it.
pub(super) fn values<'a>(headers: &'a HeaderMap, name: &str) -> impl DoubleEndedIterator<Item = &'a str> + use<'a> {
    let items = headers.get_all(name).into_iter().flat_map(|value| value.as_bytes().split(|&byte| byte == b','));
    items.map(|item| str::from_utf8(item).unwrap_or_default().trim())
}

pub(super) fn first_value<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    values(headers, name).next()
}
