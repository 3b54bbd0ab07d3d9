//! Links to a server's web pages: writing them, and reading one back as a server and a page.

use std::fmt;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::protocol::{ClientMessage, DEFAULT_PORT};
use crate::{Game, InviteCode, MatchId, Name, TournamentId};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

/// These two paths have a second part so that nobody takes them for a server's own path, such as `example.org/play`.
pub const PLAY_PATH: &str = "play/here";
pub const LIVE_PATH: &str = "live/all";

/// A page that is worth sharing. It is shown as its path from the site's root, such as `m/w7dq2m9xkc`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Page {
    Match(MatchId),
    Party(InviteCode),
    Tournament(TournamentId),
    /// Where a visitor enters the tournament.
    Entry(TournamentId),
    Player(Name),
    Tv,
}

impl Page {
    /// What a spectator who follows the link asks for.
    pub fn to_watch(self) -> ClientMessage {
        match self {
            Page::Match(id) => ClientMessage::Watch { id },
            Page::Party(code) => ClientMessage::Join { code },
            Page::Tournament(id) | Page::Entry(id) => ClientMessage::ShowTournament { id, page: 0 },
            Page::Player(name) => ClientMessage::Follow { name },
            Page::Tv => ClientMessage::Tv { step: 0 },
        }
    }

    /// The same for a player, who enters a tournament.
    pub fn to_play(self) -> ClientMessage {
        match self {
            Page::Tournament(id) | Page::Entry(id) => ClientMessage::EnterTournament { id },
            page => page.to_watch(),
        }
    }
}

impl fmt::Display for Page {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Page::Match(id) => write!(f, "m/{id}"),
            Page::Party(code) => write!(f, "j/{code}"),
            Page::Tournament(id) => write!(f, "t/{id}"),
            Page::Entry(id) => write!(f, "t/{id}/enter"),
            Page::Player(name) => write!(f, "p/{}", path_segment(name)),
            Page::Tv => f.write_str("tv"),
        }
    }
}

/// A name as it stands in a path.
pub fn path_segment(name: &Name) -> String {
    // However they are encoded, a browser takes these two for steps between folders. A name is read without its spaces.
    let guard = if matches!(&**name, "." | "..") { "%20" } else { "" };
    format!("{}{guard}", utf8_percent_encode(name, ESCAPED))
}

/// Takes a link apart into its server, as `tileduel play` reads one, and its page.
///
/// `None` for anything else. That includes every `ws://` and `wss://` address, whose path is always the server's own.
pub fn split(typed: &str) -> Option<(String, Page)> {
    let (server, page) = read(typed)?;
    Some((server, page?))
}

/// The server of a link to any page of a site. Whatever else was typed comes back as it is.
pub fn server_of(typed: &str) -> String {
    read(typed).map_or_else(|| typed.into(), |(server, _)| server)
}

/// It gives no page for a link that asks the server for nothing, such as a leaderboard's.
fn read(typed: &str) -> Option<(String, Option<Page>)> {
    let typed = typed.trim_start_matches('\u{feff}').trim().trim_matches(['<', '>']);
    let link = typed.split(['?', '#']).next()?;
    let (scheme, rest) = link.split_once("://").unwrap_or(("", link));
    let scheme = scheme.to_lowercase();
    let segments = Vec::from_iter(rest.trim_end_matches('/').split('/'));
    let (authority, path) = segments.split_first()?;
    let player = |name: &str| percent_decode_str(name).decode_utf8().ok()?.parse().ok();
    let (prefix, page) = match path {
        [prefix @ .., "t", id, "enter"] => (prefix, Some(Page::Entry(id.parse().ok()?))),
        [prefix @ .., "m", id] => (prefix, Some(Page::Match(id.parse().ok()?))),
        [prefix @ .., "j", code] => (prefix, Some(Page::Party(InviteCode::from(code.to_string())))),
        [prefix @ .., "t", id] => (prefix, Some(Page::Tournament(id.parse().ok()?))),
        [prefix @ .., "p", name] => (prefix, Some(Page::Player(player(name)?))),
        [prefix @ .., "tv"] if !rest.ends_with('/') => (prefix, Some(Page::Tv)),
        [prefix @ .., "leaderboard" | "daily", game] if game.parse::<Game>().is_ok() => (prefix, None),
        [prefix @ .., a, b] if [PLAY_PATH, LIVE_PATH].contains(&&*format!("{a}/{b}")) => (prefix, None),
        _ => return None,
    };
    let prefix = String::from_iter(prefix.iter().map(|segment| format!("/{segment}")));
    let server = match scheme.as_str() {
        "" => format!("{authority}{prefix}"),
        "http" if port_of(authority).is_none() => format!("ws://{authority}:80{prefix}"),
        "http" => format!("ws://{authority}{prefix}"),
        "https" => format!("wss://{authority}{prefix}"),
        _ => return None,
    };
    Some((server, page))
}

/// The root of a server's site, with its last slash, from the address that `tileduel play` takes.
///
/// A URL that names no port leads to the web's port if the server `is_behind_proxy`, and else to the game's. Where that
/// is not known, TLS or a path is taken for the sign of a proxy.
pub fn site_of(address: &str, is_behind_proxy: Option<bool>) -> String {
    let (scheme, rest) = address.trim().split_once("://").unwrap_or(("", address.trim()));
    let scheme = scheme.to_lowercase();
    let rest = rest.trim_end_matches('/');
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let is_secure = matches!(scheme.as_str(), "wss" | "https");
    let (web_scheme, web_port) = if is_secure { ("https", ":443") } else { ("http", ":80") };
    let is_at_web_port = match scheme.as_str() {
        "" => false,
        "http" | "https" => true,
        _ => !path.is_empty() || is_behind_proxy.unwrap_or(is_secure),
    };
    let authority = match port_of(authority) {
        None if !is_at_web_port => format!("{authority}:{DEFAULT_PORT}"),
        _ => authority.trim_end_matches(web_port).to_string(),
    };
    format!("{web_scheme}://{authority}{path}/")
}

pub fn port_of(authority: &str) -> Option<u16> {
    authority.rsplit_once(':')?.1.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_page_is_read_back_from_its_link() {
        let id = "w7dq2m9xkc";
        let names = ["ana", "Bo Li", "a/b?c#d%", "..", "玩家"].map(|name| Page::Player(Name::fitting(name)));
        let others = [
            Page::Match(id.parse().unwrap()),
            Page::Party("river-queen-35".to_string().into()),
            Page::Tournament(id.parse().unwrap()),
            Page::Entry(id.parse().unwrap()),
            Page::Tv,
        ];
        for page in names.into_iter().chain(others) {
            for (site, server) in [
                ("https://example.org/tileduel/", "wss://example.org/tileduel"),
                ("HTTP://192.0.2.1:2048/", "ws://192.0.2.1:2048"),
                ("http://[2001:db8::1]/", "ws://[2001:db8::1]:80"),
                ("example.org:99/", "example.org:99"),
            ] {
                assert_eq!(split(&format!(" {site}{page}?from=chat\r\n")), Some((server.into(), page.clone())));
            }
        }
    }

    #[test]
    fn a_page_that_asks_for_nothing_still_names_its_server() {
        for path in [PLAY_PATH, LIVE_PATH, "leaderboard/blast?bots=true", "daily/2048"] {
            let link = format!("https://example.org/play/{path}");
            assert_eq!((split(&link), &*server_of(&link)), (None, "wss://example.org/play"));
        }
    }

    #[test]
    fn a_servers_own_path_is_no_page() {
        let paths = ["wss://example.org/m/game", "https://example.org/tv/", "https://example.org/play", "https://m/x"];
        for typed in paths.into_iter().chain(["example.org", "tv", ""]) {
            assert_eq!((split(typed), &*server_of(typed)), (None, typed));
        }
    }

    #[test]
    fn a_site_is_at_the_port_that_a_client_would_try_first() {
        for (address, is_behind_proxy, site) in [
            ("example.org", None, "http://example.org:2048/"),
            ("[::1]:99", None, "http://[::1]:99/"),
            ("ws://example.org", None, "http://example.org:2048/"),
            ("ws://example.org/", Some(true), "http://example.org/"),
            ("ws://example.org:80/game", None, "http://example.org/game/"),
            ("wss://example.org", None, "https://example.org/"),
            ("wss://example.org", Some(false), "https://example.org:2048/"),
            ("wss://example.org/game/", Some(false), "https://example.org/game/"),
            ("wss://example.org:8443//", None, "https://example.org:8443/"),
        ] {
            assert_eq!(site_of(address, is_behind_proxy), site);
        }
    }
}
