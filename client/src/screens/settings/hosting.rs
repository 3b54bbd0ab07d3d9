//! Choosing where "Host a game" listens.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use tileduel_shared::protocol::DEFAULT_PORT;

use crate::context::Context;
use crate::input::Action;
use crate::screens::setup::draw_form;
use crate::screens::{Areas, Hints, Next, Screen, menu_hints};
use crate::widgets::{Canvas, Item, Menu, Outcome};

const EVERYWHERE: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::UNSPECIFIED), DEFAULT_PORT);
const HERE: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), DEFAULT_PORT);

pub(super) fn describe(address: Option<SocketAddr>) -> String {
    match address.unwrap_or(EVERYWHERE) {
        EVERYWHERE => "any machine".into(),
        HERE => "this machine only".into(),
        other => other.to_string(),
    }
}

/// An address, a port for every address, or both.
fn parse(typed: &str) -> Option<SocketAddr> {
    let typed = typed.trim().to_lowercase().replace("localhost", "127.0.0.1");
    let port_alone = typed.trim_start_matches(':').parse().ok().map(|port| SocketAddr::new(EVERYWHERE.ip(), port));
    let address_alone = typed.trim_matches(['[', ']']).parse().ok().map(|ip| SocketAddr::new(ip, DEFAULT_PORT));
    typed.parse().ok().or(address_alone).or(port_alone).filter(|address| address.port() > 0)
}

fn items() -> [Item<Option<SocketAddr>>; 3] {
    [
        Item::new(Some(EVERYWHERE), "Any machine").detail(EVERYWHERE.to_string()),
        Item::new(Some(HERE), "This machine only").detail(HERE.to_string()),
        Item::new(None, "Another address or port…"),
    ]
}

fn choose(address: SocketAddr, context: &mut Context) -> Next {
    context.change_preferences(|preferences| preferences.host_at = Some(address));
    if context.hosted.is_some() {
        context.toast("You are hosting already, so this holds from the next start.");
    }
    Next::Back
}

#[derive(Default)]
pub(super) struct HostingSettings {
    menu: Menu,
}

impl Screen for HostingSettings {
    fn title(&self, _: &Context) -> String {
        "Settings: host a game".into()
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, areas: Areas) {
        let now = format!("\"Host a game\" listens for {}.", describe(context.preferences.host_at));
        let note = "Whoever can reach that address can join. Choose this machine only to play through a tunnel.";
        draw_form(canvas, areas.body, &self.menu, &items(), &[&now, note]);
    }

    fn hints(&self, _: &Context) -> Hints {
        menu_hints()
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Next {
        match self.menu.act(action, &items()) {
            Some(Outcome::Chosen(Some(address))) => return choose(address, context),
            Some(_) => context.ask("Address, port or both"),
            None => {}
        }
        Next::unless_back(action)
    }

    fn typed(&mut self, line: &str, context: &mut Context) -> Next {
        let Some(address) = parse(line) else {
            context.toast("Not changed: write an address of this machine or a port, such as 192.168.1.5:2048.");
            return Next::Stay;
        };
        choose(address, context)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_a_port_or_both_can_be_typed() {
        for (typed, meant) in [
            (" 3000 ", "0.0.0.0:3000"),
            (":3000", "0.0.0.0:3000"),
            ("192.0.2.5", "192.0.2.5:2048"),
            ("LocalHost:99", "127.0.0.1:99"),
            ("::1", "[::1]:2048"),
            ("[::]:7", "[::]:7"),
        ] {
            assert_eq!(parse(typed), meant.parse().ok(), "{typed}");
        }
        assert_eq!(["example.org", "0", "70000"].map(parse), [None; 3]);
    }
}
