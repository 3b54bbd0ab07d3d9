//! Choosing a server: a recent one, or a new address.

use tileduel_shared::link;

use tileduel_shared::daily::Day;

use super::daily::DailyTable;
use super::{Areas, Hints, Lobby, Next, Screen, menu_hints};
use crate::Address;
use crate::context::Context;
use crate::input::Action;
use crate::online::Target;
use crate::widgets::{Canvas, Item, Menu, Outcome, centred};

pub(super) struct Servers {
    menu: Menu,
    items: Vec<Item<Option<Address>>>,
    /// It leads to this day's table, in place of the lobby.
    for_daily: Option<Day>,
}

fn enter(address: Address, for_daily: Option<Day>, context: &mut Context) -> Next {
    if let Some(day) = for_daily {
        Next::push(DailyTable::connect(Target::Remote(address), day, context))
    } else {
        Lobby::enter(Target::Remote(address), context)
    }
}

/// The item for an address, unless it is listed already.
fn new_item(listed: &[Item<Option<Address>>], address: &Address, why: &str) -> Option<Item<Option<Address>>> {
    let is_new = listed.iter().all(|item| item.id.as_ref() != Some(address));
    is_new.then(|| Item::new(Some(address.clone()), address.to_string()).detail(why))
}

impl Servers {
    pub fn new(context: &mut Context) -> Servers {
        let usual = context.usual_server.clone().map(|address| (address, "from your config"));
        let recent = context.store.state().recent_servers.into_iter().map(|address| (address, "recent"));
        let mut items: Vec<Item<Option<Address>>> = Vec::new();
        for (address, why) in usual.into_iter().chain(recent).chain([(Address::default(), "this machine")]) {
            items.extend(new_item(&items, &address, why));
        }
        items.push(Item::new(None, "Another address…"));
        Servers { menu: Menu::default(), items, for_daily: None }
    }

    pub fn for_daily(day: Day, context: &mut Context) -> Servers {
        Servers { for_daily: Some(day), ..Servers::new(context) }
    }
}

/// A friend hands out the whole command, often with the words before it, and that is what gets pasted.
fn server_in(line: &str) -> &str {
    let command = ["tileduel play ", "tileduel watch "].iter().find_map(|command| line.split_once(command));
    let server = match command {
        Some((_, arguments)) => arguments.split_whitespace().next(),
        None => line.split("--join").next(),
    };
    server.unwrap_or(line).trim().trim_matches(['"', '\'', '`', '.', ',', '!'])
}

impl Screen for Servers {
    fn title(&self, _: &Context) -> String {
        if self.for_daily.is_some() { "Whose daily table?" } else { "Play online" }.into()
    }

    fn draw(&self, _: &Context, canvas: &mut Canvas, areas: Areas) {
        let inside = canvas.panel(centred(areas.body, 60, self.items.len() as u16 + 2), "Servers");
        self.menu.draw(canvas, inside, &self.items);
    }

    fn hints(&self, _: &Context) -> Hints {
        menu_hints()
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Next {
        match self.menu.act(action, &self.items) {
            Some(Outcome::Chosen(Some(address))) => return enter(address, self.for_daily, context),
            Some(_) => context.ask("Server"),
            None => {}
        }
        Next::unless_back(action)
    }

    fn paste_label(&self) -> Option<&'static str> {
        Some("Server")
    }

    fn typed(&mut self, line: &str, context: &mut Context) -> Next {
        let server = server_in(line);
        let code = line.split_once("--join").map(|(_, code)| code).or(link::split(server).map(|_| server));
        match link::server_of(server).parse::<Address>() {
            Ok(address) => {
                if let Some(item) = new_item(&self.items, &address, "recent") {
                    self.items.insert(0, item);
                    self.menu = Menu::default();
                }
                let next = enter(address, self.for_daily, context);
                if let Some(code) = code.filter(|_| self.for_daily.is_none()) {
                    Lobby::join(code, context);
                }
                next
            }
            Err(cause) => {
                context.toast(cause.to_string());
                Next::Stay
            }
        }
    }
}
