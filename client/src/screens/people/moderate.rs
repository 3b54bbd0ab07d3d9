//! What a moderator does about one player: what, for how long, and why.

use tileduel_shared::protocol::{ClientMessage, Moderation, ModeratorAction};
use tileduel_shared::{Name, Text};

use crate::calendar::hours_and_minutes;
use crate::context::Context;
use crate::input::Action;
use crate::screens::setup::draw_form;
use crate::screens::{Areas, Hints, Next, Role, Screen, menu_hints};
use crate::widgets::{Canvas, Item, Menu, Outcome, cycle};

const DAY: u32 = 24 * 60;
const MINUTES: [Option<u32>; 5] = [Some(10), Some(60), Some(DAY), Some(7 * DAY), None];
const ACTIONS: [ModeratorAction; 5] = {
    use ModeratorAction::*;
    [Mute, Kick, Ban, Unmute, Unban]
};

#[derive(Clone, Copy)]
enum Field {
    Action,
    Length,
    Address,
    Reason,
    Confirm,
}

pub(super) struct ModerateForm {
    request: Moderation,
    menu: Menu,
}

impl ModerateForm {
    pub fn new(name: Name) -> ModerateForm {
        let (action, reason) = (ModeratorAction::Mute, Text::default());
        let request = Moderation { name, action, reason, minutes: MINUTES[1], spare_address: false };
        ModerateForm { request, menu: Menu::default() }
    }

    fn is_sanction(&self) -> bool {
        matches!(self.request.action, ModeratorAction::Mute | ModeratorAction::Ban)
    }

    /// The item that acts comes last, so that an Enter too many does no harm.
    fn items(&self) -> Vec<Item<Field>> {
        let Moderation { name, action, reason, minutes, spare_address } = &self.request;
        let mut items = vec![Item::value(Field::Action, "Action", verb(*action))];
        if self.is_sanction() {
            items.push(Item::value(Field::Length, "For", length(*minutes)));
            items.push(Item::value(Field::Address, "Their address too", if *spare_address { "no" } else { "yes" }));
        }
        if self.is_sanction() || *action == ModeratorAction::Kick {
            items.push(Item::new(Field::Reason, "Reason").detail(if reason.is_empty() { "none" } else { "as below" }));
        }
        items.push(Item::new(Field::Confirm, format!("{} {name}", verb(*action))));
        items
    }

    fn explanation(&self) -> String {
        let what = match self.request.action {
            ModeratorAction::Mute => "They can play, but not chat.",
            ModeratorAction::Kick => "They resign any match and are disconnected, but can come back.",
            ModeratorAction::Ban => "They resign any match, and are kept off the server.",
            _ => "This takes back what a moderator has done, but not what the host has.",
        };
        let reach = match self.request.spare_address {
            _ if !self.is_sanction() => "",
            true => " A new name gets round it.",
            false => " That holds under a new name too, and for anyone who shares their address.",
        };
        format!("{what}{reach}")
    }
}

fn verb(action: ModeratorAction) -> &'static str {
    match action {
        ModeratorAction::Mute => "Mute",
        ModeratorAction::Kick => "Kick",
        ModeratorAction::Ban => "Ban",
        ModeratorAction::Unmute => "Unmute",
        _ => "Unban",
    }
}

fn length(minutes: Option<u32>) -> String {
    match minutes {
        None => "good".into(),
        Some(minutes) if minutes > DAY => format!("{} days", minutes / DAY),
        Some(minutes) => hours_and_minutes(minutes.into()),
    }
}

impl Screen for ModerateForm {
    fn title(&self, _: &Context) -> String {
        format!("Moderate {}", self.request.name)
    }

    fn role(&self) -> Role {
        Role::Player
    }

    fn draw(&self, _: &Context, canvas: &mut Canvas, areas: Areas) {
        let (items, reason) = (self.items(), &self.request.reason);
        let is_told = !reason.is_empty() && items.iter().any(|item| matches!(item.id, Field::Reason));
        let told = if is_told { format!("They are told: {reason}") } else { String::new() };
        draw_form(canvas, areas.body, &self.menu, &items, &[&self.explanation(), &told]);
    }

    fn hints(&self, _: &Context) -> Hints {
        menu_hints()
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Next {
        let outcome = self.menu.act(action, &self.items());
        let request = &mut self.request;
        match outcome {
            Some(Outcome::Adjusted(Field::Action, forward)) => {
                request.action = cycle(&ACTIONS, request.action, forward)
            }
            Some(Outcome::Adjusted(Field::Length, forward)) => {
                request.minutes = cycle(&MINUTES, request.minutes, forward)
            }
            Some(Outcome::Adjusted(Field::Address, _)) => request.spare_address = !request.spare_address,
            Some(Outcome::Chosen(Field::Reason)) => context.ask("Reason"),
            Some(Outcome::Chosen(Field::Confirm)) => {
                context.tell(ClientMessage::Moderate(request.clone()));
                return Next::Back;
            }
            _ => {}
        }
        Next::unless_back(action)
    }

    fn typed(&mut self, line: &str, _: &mut Context) -> Next {
        self.request.reason = Text::new(line);
        Next::Stay
    }
}
