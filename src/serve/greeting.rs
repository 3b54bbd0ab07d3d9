//! The words with which a starting server says how to join it.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, UdpSocket};

use tileduel_server::Settings;

/// Connecting a UDP socket sends nothing; it only asks the system which of our addresses has the route out.
fn routed_address() -> std::io::Result<IpAddr> {
    let socket = UdpSocket::bind("0.0.0.0:0")?;
    socket.connect("192.0.2.1:9")?;
    Ok(socket.local_addr()?.ip())
}

/// The address by which others reach one that we listen on.
fn outward(listening: IpAddr) -> IpAddr {
    if listening.is_unspecified() { routed_address().unwrap_or(Ipv4Addr::LOCALHOST.into()) } else { listening }
}

/// What a friend types as SERVER.
pub fn reachable_at(listening: SocketAddr, tls: bool) -> String {
    let scheme = if tls { "wss://" } else { "" };
    let address = SocketAddr::new(outward(listening.ip()), listening.port());
    format!("{scheme}{address}")
}

pub fn greeting(address: SocketAddr, ssh: Option<SocketAddr>, settings: &Settings) -> String {
    let server = match settings.public_url.as_deref() {
        Some(url) => url.to_owned(),
        None => reachable_at(address, settings.tls.is_some()),
    };
    let mut lines = vec![format!("tileduel is listening on {address}")];
    if let Some(ssh) = ssh {
        lines.push(format!("SSH is listening on {ssh}"));
    }
    if let Some(site) = settings.site() {
        lines.push(format!("  Browser:   {site}"));
    }
    lines.push(format!("  To play:   tileduel play {server}"));
    lines.push(format!("  To watch:  tileduel watch {server} --tv"));
    if let Some(ssh) = ssh {
        lines.push(format!("  Over SSH:  ssh -p {} {}", ssh.port(), outward(ssh.ip())));
    }
    let port = address.port();
    let advice = if settings.public_url.is_some() {
        "Ctrl-C stops it; live matches resume when it starts again.".into()
    } else if address.ip().is_loopback() && !settings.trusted_proxies.is_empty() {
        "Others connect through your proxy, at its address.".into()
    } else if address.ip().is_loopback() {
        format!("Only this machine can connect. To open it to others: tileduel serve --listen 0.0.0.0:{port}")
    } else {
        format!("It is open to other machines. From the internet, TCP port {port} must reach this one.")
    };
    lines.push(advice);
    lines.join("\n") + "\n"
}
