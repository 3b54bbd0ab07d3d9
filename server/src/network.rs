//! An address or a network, as bans and the record of visits hold them.

use std::fmt;
use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};

/// One IPv6 customer holds a whole /64, so no network is narrower than that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Network(IpNet);

impl Network {
    pub(crate) fn of(address: IpAddr) -> Network {
        Network::around(address.to_canonical().into())
    }

    fn around(network: IpNet) -> Network {
        let is_too_narrow = network.prefix_len() > 64 && !network.network().is_loopback();
        Network(if is_too_narrow { IpNet::new_assert(network.addr(), 64) } else { network }.trunc())
    }

    pub(crate) fn contains(self, other: Network) -> bool {
        self.0.contains(&other.0)
    }

    /// Whether it is so wide that it must be a slip.
    pub(crate) fn is_vast(self) -> bool {
        self.0.prefix_len() < if self.0.addr().is_ipv4() { 8 } else { 16 }
    }

    pub(crate) fn is_loopback(self) -> bool {
        self.0.addr().is_loopback()
    }
}

/// The address that stands for all of its [`Network`], as limits count by.
pub(crate) fn network_of(address: IpAddr) -> IpAddr {
    Network::of(address).0.addr()
}

impl FromStr for Network {
    type Err = String;

    fn from_str(typed: &str) -> Result<Network, String> {
        let typed = typed.trim();
        let with_port = typed.parse::<SocketAddr>().map(|socket| socket.ip());
        let address = with_port.or_else(|_| typed.trim_matches(['[', ']']).parse());
        let network = address.map(Network::of).or_else(|_| typed.parse().map(Network::around));
        network.map_err(|_| format!("{typed} is no address; write one like 192.0.2.55, 192.0.2.0/24 or 2001:db8::/48"))
    }
}

impl fmt::Display for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.prefix_len() == self.0.max_prefix_len() { self.0.addr().fmt(f) } else { self.0.fmt(f) }
    }
}

impl From<Network> for String {
    fn from(network: Network) -> String {
        network.to_string()
    }
}

impl TryFrom<String> for Network {
    type Error = String;

    fn try_from(typed: String) -> Result<Network, String> {
        typed.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ipv6_network_is_one_address_and_a_mapped_address_is_ipv4() {
        let network = |address: &str| network_of(address.parse().unwrap()).to_string();
        assert_eq!(network("2001:db8:1:2:aaaa::1"), "2001:db8:1:2::");
        assert_eq!(network("::ffff:192.0.2.7"), "192.0.2.7");
        assert_eq!(network("::1"), "::1");
    }
}
