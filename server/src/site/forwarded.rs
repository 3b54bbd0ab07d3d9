//! Whom a trusted proxy speaks for, by any of the three headers that proxies use.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use axum::http::HeaderMap;

use super::values;

/// In the order that they are believed.
const HEADERS: [&str; 3] = ["x-forwarded-for", "forwarded", "x-real-ip"];
/// All whom a proxy does not name share this address, and with it one set of limits and bans.
const UNKNOWN: IpAddr = IpAddr::V4(Ipv4Addr::UNSPECIFIED);

pub(crate) fn is_forwarded(headers: &HeaderMap) -> bool {
    HEADERS.iter().any(|&name| headers.contains_key(name))
}

/// A proxy may pass on the headers that it does not set itself. So a request is loopback's only if all agree.
pub(super) fn client_address(from: IpAddr, headers: &HeaderMap, is_proxy: impl Fn(IpAddr) -> bool) -> IpAddr {
    let present = HEADERS.into_iter().filter(|&name| headers.contains_key(name));
    let named = present.map(|name| follow(from, name, headers, &is_proxy));
    named.min_by_key(IpAddr::is_loopback).unwrap_or(from)
}

/// Each trusted proxy vouches for the hop before it. Whatever an untrusted hop wrote is ignored.
fn follow(from: IpAddr, name: &str, headers: &HeaderMap, is_proxy: impl Fn(IpAddr) -> bool) -> IpAddr {
    let mut address = from;
    for hop in values(headers, name).rev() {
        if !is_proxy(address) {
            break;
        }
        let Some(earlier) = parse_node(if name == "forwarded" { for_parameter(hop) } else { hop }) else {
            return UNKNOWN;
        };
        address = earlier.to_canonical();
    }
    address
}

/// Of an element such as `for="[2001:db8::1]:4711";proto=https`.
fn for_parameter(element: &str) -> &str {
    let mut pairs = element.split(';').filter_map(|pair| pair.split_once('='));
    pairs
        .find(|(key, _)| key.trim().eq_ignore_ascii_case("for"))
        .map_or("", |(_, value)| value.trim().trim_matches('"'))
}

fn parse_node(node: &str) -> Option<IpAddr> {
    let with_port = node.parse::<SocketAddr>().map(|socket| socket.ip());
    with_port.or_else(|_| node.trim_matches(['[', ']']).parse()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_that_a_proxy_forwards_passes_for_loopback_unless_it_says_so() {
        for (lines, expected) in [
            ("", "127.0.0.1"),
            ("x-forwarded-for: 127.0.0.1", "127.0.0.1"),
            ("x-forwarded-for: 127.0.0.1, 192.0.2.1:80", "192.0.2.1"),
            ("x-forwarded-for: unknown", "0.0.0.0"),
            ("x-forwarded-for: ", "0.0.0.0"),
            ("x-real-ip: 192.0.2.2", "192.0.2.2"),
            ("forwarded: for=127.0.0.1, proto=https;For=\"[2001:db8::1]:4711\"", "2001:db8::1"),
            ("forwarded: for=_hidden", "0.0.0.0"),
            ("x-forwarded-for: 127.0.0.1\nx-real-ip: 192.0.2.2", "192.0.2.2"),
            ("x-forwarded-for: 192.0.2.1\nx-real-ip: 192.0.2.2", "192.0.2.1"),
        ] {
            let pairs = lines.lines().filter_map(|line| line.split_once(": "));
            let headers = pairs.map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
            let from_proxy = client_address(Ipv4Addr::LOCALHOST.into(), &headers, |address| address.is_loopback());
            assert_eq!(from_proxy.to_string(), expected, "{lines}");
            let stranger = IpAddr::from([198, 51, 100, 1]);
            assert_eq!(client_address(stranger, &headers, |address| address.is_loopback()), stranger);
        }
    }
}
