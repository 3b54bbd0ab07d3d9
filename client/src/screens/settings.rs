//! The settings that can be changed without a config file.

use ratatui::layout::Rect;
use tileduel_shared::Name;

use super::{Areas, Hints, Next, Screen, menu_hints};
use crate::ThemeName;
use crate::context::Context;
use crate::input::Action;
use crate::widgets::{Canvas, Item, Menu, Outcome, centred, cycle, row};

#[derive(Clone, Copy, PartialEq)]
enum Field {
    Name,
    Theme,
    Animation,
    Ascii,
    Bell,
}

#[derive(Default)]
pub(super) struct Settings {
    menu: Menu,
}

fn items(context: &Context) -> [Item<Field>; 5] {
    let switch = |on| if on { "on" } else { "off" };
    [
        Item::new(Field::Name, "Name").detail(&*context.credentials.name),
        Item::value(Field::Theme, "Theme", context.theme_name),
        Item::value(Field::Animation, "Animation", switch(context.animation)),
        Item::value(Field::Ascii, "ASCII only", switch(context.ascii)),
        Item::value(Field::Bell, "Bell when a match is found", switch(context.bell)),
    ]
}

impl Screen for Settings {
    fn title(&self, _: &Context) -> String {
        "Settings".into()
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, areas: Areas) {
        let theme = canvas.theme;
        let area = centred(areas.body, 66, 12);
        let inside = canvas.panel(centred(Rect { height: 7, ..area }, 46, 7), "");
        self.menu.draw(canvas, inside, &items(context));
        let labels: Vec<_> = (1..=11).map(|power| (format!(" {} ", 1 << power), theme.tile(1 << power))).collect();
        canvas.spans(row(area, 8), &Vec::from_iter(labels.iter().map(|(label, style)| (label.as_str(), *style))));
        let note = match context.confined {
            true => "A key keeps the first name that it plays under.",
            false => "\"tileduel paths\" shows the config file, which also sets keys.",
        };
        canvas.centre(row(area, 10), note, theme.dim);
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
            Field::Theme => context.set_theme(cycle(ThemeName::ALL, context.theme_name, forward)),
            Field::Animation => context.animation = !context.animation,
            Field::Ascii => context.ascii = !context.ascii,
            Field::Bell => context.bell = !context.bell,
        }
        context.store.change_state(|state| match field {
            Field::Name => {}
            Field::Theme => state.preferences.theme = Some(context.theme_name),
            Field::Animation => state.preferences.animation = Some(context.animation),
            Field::Ascii => state.preferences.ascii = Some(context.ascii),
            Field::Bell => state.preferences.bell = Some(context.bell),
        });
        Next::Stay
    }

    fn typed(&mut self, line: &str, context: &mut Context) -> Next {
        match line.parse::<Name>() {
            Ok(name) => {
                context.credentials.name = name.clone();
                context.credentials.chosen = true;
                context.store.change_state(|state| state.preferences.name = Some(name));
            }
            Err(cause) => context.toast(format!("Not changed: {cause}.")),
        }
        Next::Stay
    }
}
