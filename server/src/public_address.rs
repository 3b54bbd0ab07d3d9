//! Where others reach this server's web pages, as far as its settings tell.

use std::net::{IpAddr, SocketAddr};

use tileduel_shared::link;
use tileduel_shared::protocol::DEFAULT_PORT;

use crate::Settings;

pub struct PublicAddress {
    /// From `public_url`.
    pub told: Option<String>,
    /// Where it listens, and the site there.
    own: Option<(IpAddr, String)>,
}

impl PublicAddress {
    pub fn new(settings: &Settings) -> PublicAddress {
        let own = settings.own_address.as_deref();
        let listening = own.and_then(|own| own.trim_start_matches("wss://").parse::<SocketAddr>().ok());
        let is_open = listening.is_some_and(|own| own.port() == DEFAULT_PORT && !own.ip().is_loopback());
        let site_told = |url: &str| {
            let has_other_tls = url.to_lowercase().starts_with("wss:") != settings.tls.is_some();
            link::site_of(url, Some(!is_open || has_other_tls || !settings.trusted_proxies.is_empty()))
        };
        PublicAddress {
            told: settings.public_url.as_deref().map(site_told),
            own: listening.zip(own).map(|(listening, own)| (listening.ip(), link::site_of(own, None))),
        }
    }

    /// An address on a private network is of no use to anyone outside it, and none of their business.
    pub fn site_for(&self, asker: IpAddr) -> Option<&str> {
        let own = self.own.as_ref().filter(|(own, _)| is_private(asker) || !is_private(*own));
        self.told.as_deref().or(own.map(|(_, site)| site.as_str()))
    }
}

fn is_private(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(v4) => v4.is_loopback() || v4.is_private() || v4.is_link_local(),
        IpAddr::V6(v6) => v6.is_loopback() || v6.is_unique_local() || v6.is_unicast_link_local(),
    }
}

#[cfg(test)]
mod tests {
    use tileduel_shared::Text;

    use super::*;

    #[test]
    fn the_public_url_comes_first_and_a_private_address_stays_on_its_network() {
        for (public_url, own, asker, site) in [
            (None, "192.168.1.5:2048", "127.0.0.1", Some("http://192.168.1.5:2048/")),
            (None, "192.168.1.5:2048", "192.0.2.1", None),
            (None, "wss://198.51.100.1:443", "192.0.2.1", Some("https://198.51.100.1/")),
            (Some("ws://example.org"), "192.168.1.5:2048", "192.0.2.1", Some("http://example.org:2048/")),
            (Some("ws://example.org"), "127.0.0.1:2048", "192.0.2.1", Some("http://example.org/")),
            (Some("wss://example.org"), "192.168.1.5:2048", "127.0.0.1", Some("https://example.org/")),
        ] {
            let (public_url, own_address) = (public_url.map(Text::new), Some(Text::new(own)));
            let address = PublicAddress::new(&Settings { public_url, own_address, ..Settings::default() });
            assert_eq!(address.site_for(asker.parse().unwrap()), site);
        }
    }
}
