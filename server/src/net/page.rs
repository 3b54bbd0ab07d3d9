//! The web page that tells a visitor how to join.

use tileduel_shared::Side;
use tileduel_shared::protocol::{LiveMatch, Lobby};

const HEAD: &str = "<!doctype html><html lang=en><meta charset=utf-8><title>tileduel</title>\
    <meta name=viewport content='width=device-width'><meta http-equiv=refresh content=15>\
    <style>:root{color-scheme:light dark}body{font:1rem/1.5 system-ui;max-width:44rem;margin:3rem auto;padding:0 1rem}\
    pre{background:#8882;padding:.8rem;overflow:auto}td{padding:.2rem 1rem .2rem 0}</style>\
    <h1>tileduel</h1><p>Head-to-head 2048 and match-3, in your terminal.</p>";

pub(super) struct Page<'a> {
    pub server: &'a str,
    pub ssh: Option<(&'a str, u16)>,
    pub motd: Option<&'a str>,
    /// `None` when a password keeps the matches private.
    pub lobby: Option<&'a Lobby>,
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;").replace('\'', "&#39;")
}

pub(super) fn without_port(host: &str) -> &str {
    let bare = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(bare, _)| bare);
    bare.trim_matches(['[', ']'])
}

fn row(live: &LiveMatch) -> String {
    let [first, second] =
        Side::BOTH.map(|side| format!("<bdi>{}</bdi> {}", escape(&live.players[side].label()), live.scores[side]));
    format!("<tr><td>{} {}<td>{first}<td>{second}<td><code>--match {}</code>", live.game, live.mode, live.id)
}

impl Page<'_> {
    pub fn render(&self) -> String {
        let server = escape(self.server);
        let motd = self.motd.map(|motd| format!("<blockquote>{}</blockquote>", escape(motd))).unwrap_or_default();
        let ssh = self
            .ssh
            .map(|(host, port)| format!("<p>With nothing to install:<pre>ssh -p {port} {}</pre>", escape(host)));
        let matches = match self.lobby {
            None => "<p>This server needs a password.".into(),
            Some(lobby) if lobby.live.is_empty() => format!("<p>{} online. No match is on.", lobby.online_count),
            Some(lobby) => format!(
                "<p>{} online.<table>{}</table>",
                lobby.online_count,
                lobby.live.iter().map(row).collect::<String>()
            ),
        };
        let (ssh, commands) =
            (ssh.unwrap_or_default(), format!("tileduel play {server}\ntileduel watch {server} --tv"));
        format!("{HEAD}{motd}<h2>Join</h2><pre>{commands}</pre>{ssh}<h2>Live matches</h2>{matches}\n")
    }
}
