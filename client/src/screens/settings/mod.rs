//! The settings that can be changed without a config file.

mod hosting;
mod keys;

use ratatui::layout::Rect;
use tileduel_shared::Name;

use super::{Areas, Hints, Next, Screen, menu_hints};
use crate::ThemeName;
use crate::context::{Command, Context};
use crate::input::Action;
use crate::widgets::{Canvas, Item, Menu, Outcome, centred, cycle, row};

#[derive(Clone, Copy, PartialEq)]
enum Field {
    Name,
    Theme,
    Animation,
    Ascii,
    Bell,
    Mouse,
    Keys,
    Hosting,
}

#[derive(Default)]
pub(super) struct Settings {
    menu: Menu,
}

fn items(context: &Context) -> Vec<Item<Field>> {
    let switch = |on| if on { "on" } else { "off" };
    let mut items = vec![
        Item::new(Field::Name, "Name").detail(&*context.credentials.name),
        Item::value(Field::Theme, "Theme", context.theme_name),
        Item::value(Field::Animation, "Animation", switch(context.animation)),
        Item::value(Field::Ascii, "ASCII only", switch(context.ascii)),
        Item::value(Field::Bell, "Bell when a match is found", switch(context.bell)),
        Item::value(Field::Mouse, "Mouse", switch(context.mouse)),
        Item::new(Field::Keys, "Keys"),
    ];
    if context.can_host {
        items.push(Item::new(Field::Hosting, "Host a game for").detail(hosting::describe(context.preferences.host_at)));
    }
    items
}

fn flip(switch: &mut bool) -> bool {
    *switch = !*switch;
    *switch
}

impl Screen for Settings {
    fn title(&self, _: &Context) -> String {
        "Settings".into()
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, areas: Areas) {
        let theme = canvas.theme;
        let items = items(context);
        let rows = items.len() as u16 + 2;
        let area = centred(areas.body, 76, rows + 5);
        let inside = canvas.panel(centred(Rect { height: rows, ..area }, 50, rows), "");
        self.menu.draw(canvas, inside, &items);
        let labels: Vec<_> = (1..=11).map(|power| (format!(" {} ", 1 << power), theme.tile(1 << power))).collect();
        canvas
            .spans(row(area, rows + 1), &Vec::from_iter(labels.iter().map(|(label, style)| (label.as_str(), *style))));
        let note = match context.confined {
            true if context.is_forgetful => "These last only for this visit. With an SSH key they are remembered.",
            true => "The server remembers these for your SSH key, which keeps its name.",
            false => "A config file overrides these. \"tileduel paths\" shows where it goes.",
        };
        canvas.centre(row(area, rows + 3), note, theme.dim);
    }

    fn hints(&self, _: &Context) -> Hints {
        menu_hints()
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Next {
        let (field, forward) = match self.menu.act(action, &items(context)) {
            Some(Outcome::Adjusted(field, forward)) => (field, forward),
            Some(Outcome::Chosen(field)) => (field, true),
            None => return Next::unless_back(action),
        };
        match field {
            Field::Name => context.ask("Name"),
            Field::Theme => {
                let theme = cycle(ThemeName::ALL, context.theme_name, forward);
                context.set_theme(theme);
                context.change_preferences(|preferences| preferences.theme = Some(theme));
            }
            Field::Animation => {
                let is_on = flip(&mut context.animation);
                context.change_preferences(|preferences| preferences.animation = Some(is_on));
            }
            Field::Ascii => {
                let is_on = flip(&mut context.ascii);
                context.change_preferences(|preferences| preferences.ascii = Some(is_on));
            }
            Field::Bell => {
                let is_on = flip(&mut context.bell);
                context.change_preferences(|preferences| preferences.bell = Some(is_on));
            }
            Field::Mouse => {
                let is_on = flip(&mut context.mouse);
                context.commands.push(Command::Mouse(is_on));
                context.change_preferences(|preferences| preferences.mouse = Some(is_on));
            }
            Field::Keys => return Next::push(keys::KeySettings::default()),
            Field::Hosting => return Next::push(hosting::HostingSettings::default()),
        }
        Next::Stay
    }

    fn typed(&mut self, line: &str, context: &mut Context) -> Next {
        match line.parse::<Name>() {
            Ok(name) => {
                context.credentials.name = name.clone();
                context.credentials.chosen = true;
                context.change_preferences(|preferences| preferences.name = Some(name.clone()));
            }
            Err(cause) => context.toast(format!("Not changed: {cause}.")),
        }
        Next::Stay
    }
}
