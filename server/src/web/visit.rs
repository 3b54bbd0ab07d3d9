//! What a request says of itself: where the site is as its visitor sees it, and which part of a list it wants.

use std::collections::HashMap;
use std::fmt::Display;
use std::net::{IpAddr, Ipv4Addr};
use std::str::FromStr;

use axum::extract::{FromRequestParts, Path, Query, Request};
use axum::http::request::Parts;
use tileduel_shared::daily::Day;
use tileduel_shared::protocol::ErrorCode;
use tileduel_shared::{Invalid, Text, link};

use super::failure::Failure;
use crate::Settings;
use crate::public_address::PublicAddress;
use crate::site::first_value;

#[derive(Clone)]
pub struct Visit {
    /// Leads from this page to the site's root, under whatever path a proxy has put that.
    root: String,
    pub is_at_front: bool,
    /// The root as other people reach it.
    pub site: String,
    /// What `tileduel play` takes.
    pub server: String,
    pub ssh: Option<(String, u16)>,
    pub motd: Option<Text>,
    /// The name of the password's cookie. Browsers keep cookies by host alone, so it has the port in it.
    pub cookie: String,
    query: HashMap<String, String>,
}

impl Visit {
    /// The forwarded scheme and path are believed from anyone, as `Host` is: they shape only the sender's own page.
    pub fn new(request: &Request, settings: &Settings, address: &PublicAddress) -> Visit {
        let header = |name| first_value(request.headers(), name);
        let host = address_safe(header("host").unwrap_or("localhost"));
        let is_secure = settings.tls.is_some() || header("x-forwarded-proto") == Some("https");
        let prefix = header("x-forwarded-prefix").map(|prefix| {
            let prefix = address_safe(prefix);
            prefix.split('/').filter(|part| !part.is_empty()).fold("/".to_string(), |path, part| path + part + "/")
        });
        let (web_scheme, scheme) = if is_secure { ("https", "wss") } else { ("http", "ws") };
        let path = prefix.as_deref().unwrap_or_default();
        let as_visited = format!("{web_scheme}://{host}{}", prefix.as_deref().unwrap_or("/"));

        let bare_host = without_port(&host);
        let is_this_machine = bare_host == "localhost" || bare_host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        let for_others = match is_this_machine && prefix.is_none() {
            true => address.site_for(Ipv4Addr::LOCALHOST.into()),
            false => address.told.as_deref(),
        };
        let depth = request.uri().path().matches('/').count().saturating_sub(1);
        Visit {
            is_at_front: request.uri().path() == "/",
            site: for_others.map_or(as_visited, String::from),
            server: settings.public_url.as_deref().map_or_else(|| format!("{scheme}://{host}{path}"), String::from),
            ssh: settings.ssh_port.map(|port| (bare_host.into(), port)),
            motd: settings.motd.clone(),
            cookie: format!("tileduel{}", link::port_of(&host).map(|port| port.to_string()).unwrap_or_default()),
            query: Query::try_from_uri(request.uri()).map(|Query(query)| query).unwrap_or_default(),
            root: prefix.unwrap_or_else(|| if depth == 0 { "./".into() } else { "../".repeat(depth) }),
        }
    }

    /// A link from this page to a path of the site.
    pub fn to(&self, path: impl Display) -> String {
        format!("{}{path}", self.root)
    }

    /// It is asked for from 1, and given from 0.
    pub fn page(&self) -> Result<u32, Failure> {
        Ok(self.counting_number("page")?.map_or(0, |page| page - 1))
    }

    pub fn counting_number(&self, name: &str) -> Result<Option<u32>, Failure> {
        self.parameter(name, "a whole number from 1", |typed| typed.parse().ok().filter(|&number| number > 0))
    }

    pub fn wants_bots(&self) -> Result<bool, Failure> {
        Ok(self.parameter("bots", "true or false", |typed| typed.to_lowercase().parse().ok())?.unwrap_or(false))
    }

    pub fn day(&self) -> Result<Option<Day>, Failure> {
        self.parameter("date", "a date like 20240229", |typed| Day::from_date(typed.replace('-', "").parse().ok()?))
    }

    fn parameter<T>(&self, name: &str, kind: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>, Failure> {
        let Some(typed) = self.query.get(name) else { return Ok(None) };
        let wrong = || Failure::new(ErrorCode::Malformed, format!("{name} is {kind}, not \"{typed}\""));
        parse(typed.trim()).map(Some).ok_or_else(wrong)
    }
}

impl<S: Sync> FromRequestParts<S> for Visit {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Visit, Failure> {
        parts.extensions.remove().ok_or_else(|| Failure::unavailable("the request has not passed the gate"))
    }
}

/// The one part of a path that varies: an id, a name or a game, read as it is from the command line.
pub(super) struct Named<T>(pub T);

impl<S: Send + Sync, T: FromStr<Err = Invalid>> FromRequestParts<S> for Named<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Named<T>, Failure> {
        let path = Path::<String>::from_request_parts(parts, state).await;
        let Path(typed) = path.map_err(|_| Failure::new(ErrorCode::Malformed, "that path is not UTF-8"))?;
        typed.parse().map(Named).map_err(|cause: Invalid| Failure::not_found(cause.to_string()))
    }
}

/// Visitors paste the page's commands into a shell, so only what belongs in an address is kept.
fn address_safe(text: &str) -> String {
    text.chars().filter(|&c| c.is_ascii_alphanumeric() || ".:-_/[]".contains(c)).collect()
}

fn without_port(host: &str) -> &str {
    let bare = host.rsplit_once(':').filter(|_| link::port_of(host).is_some()).map_or(host, |(bare, _)| bare);
    bare.trim_matches(['[', ']'])
}
