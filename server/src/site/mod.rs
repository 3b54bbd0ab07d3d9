//! How the game's port treats a request: whom it is from, and whether its origin may connect.

mod forwarded;
pub(crate) mod tls;

use std::collections::HashSet;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, PoisonError};

use axum::http::HeaderMap;
use ipnet::IpNet;
use tokio::sync::watch;
use tokio_rustls::TlsAcceptor;

pub(crate) use forwarded::is_forwarded;

use crate::Error;
use crate::public_address::PublicAddress;
use crate::settings::Settings;

/// Anyone can send a proxy's headers, so only so many addresses are warned of, each once.
const PROXIES_WARNED_OF: usize = 20;

/// Whom a request is from.
#[derive(Clone, Copy)]
pub(crate) struct Caller {
    /// The other end of the connection.
    pub from: IpAddr,
    /// The same or, behind a trusted proxy, whom that speaks for.
    pub address: IpAddr,
}

pub struct Site {
    pub tls: Option<TlsAcceptor>,
    proxies: Vec<IpNet>,
    untrusted_proxies: Mutex<HashSet<IpAddr>>,
    pub address: PublicAddress,
    pub settings: Settings,
}

/// The site as the latest reload has left it.
#[derive(Clone)]
pub(crate) struct CurrentSite(pub watch::Receiver<Arc<Site>>);

impl CurrentSite {
    pub fn get(&self) -> Arc<Site> {
        self.0.borrow().clone()
    }
}

impl Site {
    pub fn new(settings: &Settings) -> Result<Site, Error> {
        Ok(Site {
            tls: settings.tls.as_ref().map(|(chain, key)| tls::acceptor(chain, key)).transpose()?,
            proxies: settings.trusted_proxies.iter().map(|typed| parse_proxy(typed)).collect::<Result<_, _>>()?,
            untrusted_proxies: Mutex::default(),
            address: PublicAddress::new(settings),
            settings: settings.clone(),
        })
    }

    pub fn is_proxy(&self, address: IpAddr) -> bool {
        self.proxies.iter().any(|network| network.contains(&address))
    }

    pub fn warn_of_untrusted_proxy(&self, from: IpAddr, headers: &HeaderMap) {
        if self.is_proxy(from) || !is_forwarded(headers) {
            return;
        }
        let mut warned_of = self.untrusted_proxies.lock().unwrap_or_else(PoisonError::into_inner);
        if warned_of.len() < PROXIES_WARNED_OF && warned_of.insert(from) {
            tracing::warn!(
            address = %from,
            "a proxy that is not trusted forwards requests, so bans and limits cannot tell its players apart \
                             by address; if it is yours, add it to trusted_proxies"
            );
        }
    }

    pub fn client_address(&self, from: IpAddr, headers: &HeaderMap) -> IpAddr {
        forwarded::client_address(from, headers, |address| self.is_proxy(address))
    }

    pub fn allows_origin(&self, headers: &HeaderMap) -> bool {
        let Some(origin) = first_value(headers, "origin") else { return true };
        let is_own = match (origin.split_once("://"), first_value(headers, "host")) {
            (Some((_, authority)), Some(host)) => authority.eq_ignore_ascii_case(host),
            _ => false,
        };
        is_own || self.settings.allowed_origins.iter().any(|allowed| is_origin_of(allowed, origin))
    }
}

/// Whether a browser sends `origin` for the site that a host has typed: a URL, or a bare name for either scheme.
fn is_origin_of(typed: &str, origin: &str) -> bool {
    let (typed, origin) = (typed.trim().to_ascii_lowercase(), origin.to_ascii_lowercase());
    if typed == "*" || typed == origin {
        return true;
    }
    let Some((scheme, authority)) = origin.split_once("://") else { return false };
    let (typed_scheme, rest) = typed.split_once("://").unwrap_or((scheme, &typed));
    let typed_authority = rest.split('/').next().unwrap_or(rest);
    let usual_port = if scheme == "https" { ":443" } else { ":80" };
    typed_scheme == scheme && typed_authority.trim_end_matches(usual_port) == authority
}

fn parse_proxy(typed: &str) -> Result<IpNet, Error> {
    let parsed = typed.trim().parse().or_else(|_| typed.trim().parse::<IpAddr>().map(IpNet::from));
    parsed
        .map_err(|_| Error(format!("trusted proxy \"{typed}\" is no address; write one like 127.0.0.1 or 10.0.0.0/8")))
}

/// Every value of a header, in order, with comma-separated lists taken apart. One that is not text is empty.
///
/// The bytes are split first, so that nothing a client writes can spoil what a proxy appends to it.
pub(crate) fn values<'a>(headers: &'a HeaderMap, name: &str) -> impl DoubleEndedIterator<Item = &'a str> + use<'a> {
    let items = headers.get_all(name).into_iter().flat_map(|value| value.as_bytes().split(|&byte| byte == b','));
    items.map(|item| str::from_utf8(item).unwrap_or_default().trim())
}

pub(crate) fn first_value<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    values(headers, name).next()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_allowed_origin_may_be_typed_as_a_name_or_as_any_url_of_the_site() {
        for typed in ["stats.example.org", " Stats.Example.org/", "https://stats.example.org:443/page", "*"] {
            assert!(is_origin_of(typed, "https://stats.example.org"), "{typed}");
        }
        for typed in ["example.org", "http://stats.example.org", "stats.example.org:8443", ""] {
            assert!(!is_origin_of(typed, "https://stats.example.org"), "{typed}");
        }
        assert!(!is_origin_of("stats.example.org", "null"));
    }
}
