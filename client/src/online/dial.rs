//! Opening a TCP connection to a server: through the proxy that the environment names, or to whichever address answers.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::http::Uri;
use tower_service::Service;

use super::Address;
use crate::Error;

/// How long one of a host's addresses has to itself, as RFC 8305 advises.
const HEAD_START: Duration = Duration::from_millis(250);

pub(super) async fn dial(address: &Address) -> Result<TcpStream, Error> {
    if let Some(proxy) = proxy_for(address, &Matcher::from_env()) {
        return tunnel(address, &proxy).await;
    }
    let unknown = |_| Error::new(format!("no machine is called {}; check the spelling and your network", address.host));
    let places = tokio::net::lookup_host((&*address.host, address.port)).await.map_err(unknown)?;
    let fix = if address.is_this_machine() {
        "start a server with \"tileduel serve\""
    } else {
        "check the address, and that its server is running"
    };
    let reached = first_to_answer(alternating(places.collect()), TcpStream::connect).await;
    reached.ok_or_else(|| Error::new(format!("nothing answers at {}; {fix}", address.authority())))
}

fn uri(scheme: &str, address: &Address) -> Option<Uri> {
    format!("{scheme}://{}", address.authority()).parse().ok()
}

/// RFC 6455 prefers the proxy for HTTPS even without TLS. A friend's game on the same network needs none.
fn proxy_for(address: &Address, proxies: &Matcher) -> Option<Intercept> {
    let is_nearby = match address.host.parse() {
        Ok(IpAddr::V4(ip)) => ip.is_loopback() || ip.is_private() || ip.is_link_local(),
        Ok(IpAddr::V6(ip)) => ip.is_loopback() || ip.is_unique_local() || ip.is_unicast_link_local(),
        Err(_) => address.is_this_machine(),
    };
    let schemes: &[&str] = match (address.secure, is_nearby) {
        (true, _) => &["https"],
        (false, false) => &["https", "http"],
        (false, true) => &[],
    };
    let mut named = schemes.iter().filter_map(|scheme| proxies.intercept(&uri(scheme, address)?));
    named.find(|proxy| proxy.uri().scheme_str() == Some("http"))
}

async fn tunnel(address: &Address, proxy: &Intercept) -> Result<TcpStream, Error> {
    let failed = |cause: &dyn std::fmt::Display| {
        let (proxy, server) = (proxy.uri(), address.authority());
        Error::new(format!(
            "the proxy {proxy} gave no way to {server} ({cause}); check HTTPS_PROXY, or add the host to NO_PROXY"
        ))
    };
    let mut tunnel = Tunnel::new(proxy.uri().clone(), HttpConnector::new());
    if let Some(credentials) = proxy.basic_auth() {
        tunnel = tunnel.with_auth(credentials.clone());
    }
    let target = uri("https", address).ok_or_else(|| failed(&"that is no URL"))?;
    Ok(tunnel.call(target).await.map_err(|cause| failed(&cause))?.into_inner())
}

/// Puts the two families in turn, so that a network with a dead IPv6 costs one head start.
fn alternating(places: Vec<SocketAddr>) -> Vec<SocketAddr> {
    let first_is_v6 = places.first().is_some_and(SocketAddr::is_ipv6);
    let (preferred, other): (Vec<_>, Vec<_>) = places.iter().partition(|place| place.is_ipv6() == first_is_v6);
    let turns = (0..places.len()).flat_map(|turn| [preferred.get(turn), other.get(turn)]);
    turns.flatten().copied().collect()
}

/// Starts on the next place whenever an attempt fails or has had its head start.
async fn first_to_answer<T, E, F: Future<Output = Result<T, E>>>(
    places: Vec<SocketAddr>,
    connect: impl Fn(SocketAddr) -> F,
) -> Option<T> {
    let mut places = places.into_iter();
    let mut attempts = FuturesUnordered::new();
    loop {
        attempts.extend(places.next().map(&connect));
        match tokio::time::timeout(HEAD_START, attempts.next()).await {
            Ok(Some(Ok(reached))) => return Some(reached),
            Ok(None) => return None,
            Ok(Some(Err(_))) | Err(_) => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn ipv4_is_tried_soon_however_many_ipv6_addresses_are_dead() {
        let places = ["[2001:db8::1]:1", "[2001:db8::2]:1", "[2001:db8::3]:1", "192.0.2.1:1"]
            .map(|place| place.parse().unwrap());
        let started = tokio::time::Instant::now();
        let connect =
            async |place: SocketAddr| if place.is_ipv4() { Ok::<_, ()>(place) } else { std::future::pending().await };
        assert_eq!(first_to_answer(alternating(places.into()), connect).await, Some(places[3]));
        assert_eq!(started.elapsed(), HEAD_START);
        assert_eq!(first_to_answer(places.into(), async |_| Err::<(), ()>(())).await, None);
    }

    #[test]
    fn the_proxy_is_used_unless_the_host_is_excepted_or_a_plain_one_nearby() {
        let proxies = Matcher::builder().https("proxy.example:3128").no(".home.example").build();
        for (typed, is_used) in [
            ("wss://example.org/game", true),
            ("example.org", true),
            ("wss://[2001:db8::1]", true),
            ("wss://a.home.example", false),
            ("192.168.1.7", false),
            ("localhost", false),
        ] {
            assert_eq!(proxy_for(&typed.parse().unwrap(), &proxies).is_some(), is_used, "{typed}");
        }
    }
}
