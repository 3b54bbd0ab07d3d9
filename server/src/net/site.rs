//! How the game's port treats a request: whom it is from, whether its origin may connect, and the plain HTTP routes.

use std::net::{IpAddr, SocketAddr};

use ipnet::IpNet;
use tokio::sync::oneshot;
use tokio_rustls::TlsAcceptor;

use super::http::{Request, Response};
use super::{Door, Mail, page, tls};
use crate::limits::Limit;
use crate::{Error, Settings};

pub(crate) struct Site {
    pub(super) tls: Option<TlsAcceptor>,
    proxies: Vec<IpNet>,
    settings: Settings,
}

impl Site {
    pub fn new(settings: &Settings) -> Result<Site, Error> {
        let network = |typed: &String| {
            let parsed = typed.trim().parse().or_else(|_| typed.trim().parse::<IpAddr>().map(IpNet::from));
            parsed.map_err(|_| {
                Error(format!("trusted proxy {typed:?} is no address; write one like 127.0.0.1 or 10.0.0.0/8"))
            })
        };
        Ok(Site {
            tls: settings.tls.as_ref().map(|(chain, key)| tls::acceptor(chain, key)).transpose()?,
            proxies: settings.trusted_proxies.iter().map(network).collect::<Result<_, _>>()?,
            settings: settings.clone(),
        })
    }

    pub(super) fn is_proxy(&self, address: IpAddr) -> bool {
        self.proxies.iter().any(|network| network.contains(&address))
    }

    /// Each trusted proxy vouches for the hop before it. Whatever an untrusted hop wrote is ignored.
    pub(super) fn client_address(&self, from: IpAddr, request: &Request) -> IpAddr {
        let parse = |hop: &str| hop.parse().or_else(|_| hop.parse::<SocketAddr>().map(|socket| socket.ip())).ok();
        let hops = request.values("x-forwarded-for").rev().map_while(parse);
        hops.fold(from, |address, hop: IpAddr| if self.is_proxy(address) { hop.to_canonical() } else { address })
    }

    pub(super) fn check_origin(&self, request: &Request, door: &Door) -> Result<(), Response> {
        let Some(origin) = request.header("origin") else { return Ok(()) };
        let own =
            origin.split_once("://").zip(request.header("host")).is_some_and(|((_, a), b)| a.eq_ignore_ascii_case(b));
        let listed =
            |allowed: &String| allowed == "*" || allowed.trim().trim_end_matches('/').eq_ignore_ascii_case(origin);
        if own || self.settings.allowed_origins.iter().any(listed) {
            return Ok(());
        }
        door.metrics.refuse(Limit::Origin);
        Err(Response::text(403, "pages from that origin may not connect; the host can add it to allowed_origins"))
    }

    pub(super) async fn answer(&self, request: &Request, from: IpAddr, address: IpAddr, door: &Door) -> Response {
        // A proxy on this machine that is not trusted would make the whole internet look like loopback.
        let forwarded = ["x-forwarded-for", "forwarded", "x-real-ip"].iter().any(|name| request.header(name).is_some());
        let local = address.is_loopback() && (!forwarded || self.is_proxy(from));
        match request.path.as_str() {
            _ if !matches!(request.method.as_str(), "GET" | "HEAD") => {
                Response::text(405, "only GET and HEAD are served")
            }
            "/healthz" if door.metrics.storage_failing() => {
                let waiting = door.metrics.unsaved_results.get();
                Response::text(
                    503,
                    &format!("degraded: the database is failing; play goes on; unsaved results: {waiting}"),
                )
            }
            "/healthz" => Response::text(200, "ok"),
            "/metrics" if local || self.settings.open_metrics => {
                Response::new(200, "text/plain; version=0.0.4; charset=utf-8", door.metrics.render())
            }
            "/metrics" => Response::text(403, "metrics are served to loopback only; the host can set open_metrics"),
            "/" => self.front_page(request, from, door).await,
            _ => Response::text(404, "nothing is here; the pages are /, /healthz and /metrics"),
        }
    }

    async fn front_page(&self, request: &Request, from: IpAddr, door: &Door) -> Response {
        let (ask, answer) = oneshot::channel();
        let _ = door.mail.send(Mail::Lobby(ask)).await;
        let Ok(lobby) = answer.await else { return Response::text(503, "the server is stopping") };
        // Visitors paste these commands into a shell, so only what belongs in an address is kept.
        let plain = |text: &str| {
            text.chars().filter(|&c| c.is_ascii_alphanumeric() || ".:-_/[]".contains(c)).collect::<String>()
        };
        let proxied = |name| request.header(name).filter(|_| self.is_proxy(from));
        let host = plain(request.header("host").unwrap_or("localhost"));
        let secure = self.tls.is_some() || proxied("x-forwarded-proto") == Some("https");
        let prefix = plain(proxied("x-forwarded-prefix").unwrap_or_default());
        let guessed = format!("{}://{host}{prefix}", if secure { "wss" } else { "ws" });
        let page = page::Page {
            server: self.settings.public_url.as_deref().unwrap_or(&guessed),
            ssh: self.settings.ssh_port.map(|port| (page::without_port(&host), port)),
            motd: self.settings.motd.as_deref(),
            lobby: self.settings.password.is_none().then_some(&lobby),
        };
        Response::new(200, "text/html; charset=utf-8", page.render())
    }
}
