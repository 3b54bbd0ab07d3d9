//! Giving an action another key, by pressing it.

use crate::context::Context;
use crate::input::{Action, Key};
use crate::screens::{Areas, Hints, Next, Screen, menu_hints};
use crate::widgets::{Canvas, Item, Menu, Outcome, centred};

/// These always work the menus, so that no choice here locks anyone out.
const FIXED: [Key; 6] = [Key::Up, Key::Down, Key::Left, Key::Right, Key::Enter, Key::Esc];

#[derive(Default)]
pub(super) struct KeySettings {
    menu: Menu,
    /// The action that the next key goes to.
    waiting: Option<Action>,
}

/// The last one has no action, and undoes every change.
fn items(context: &Context) -> Vec<Item<Option<Action>>> {
    let actions = context.keymap.reference().map(|binding| {
        let keys = if binding.keys.is_empty() { "no key".into() } else { binding.keys };
        Item::new(Some(binding.action), binding.meaning).detail(keys)
    });
    actions.chain([Item::new(None, "Back to the usual keys")]).collect()
}

/// Gives what to tell the player.
fn bind(key: Key, action: Action, context: &mut Context) -> String {
    let key = if let Key::Char(c) = key { Key::Char(Key::latin(c)) } else { key };
    if FIXED.contains(&key) || matches!(key, Key::Ctrl(_)) {
        return "Not changed: the arrows, enter and Ctrl keys keep their jobs.".into();
    }
    if context.config_keys.sets(action, key) {
        return "Not changed: your config file sets that, and it comes first.".into();
    }
    let binding = |action| context.keymap.reference().find(|binding| binding.action == action);
    let Some(taker) = binding(action) else { return String::new() };
    let giver = context.keymap.action(key).filter(|&other| other != action).and_then(binding);
    if let Some(giver) = giver.as_ref().filter(|giver| giver.keys == key.to_string()) {
        return format!("Not changed: {key} is the only key for \"{}\". Give that another first.", giver.meaning);
    }
    context.change_preferences(|preferences| {
        preferences.keys.insert(key.to_string(), taker.name.into());
    });
    match giver {
        Some(giver) => format!("{key} is now \"{}\", and no longer \"{}\".", taker.meaning, giver.meaning),
        None => format!("{key} is now \"{}\".", taker.meaning),
    }
}

impl Screen for KeySettings {
    fn title(&self, _: &Context) -> String {
        "Settings: keys".into()
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, areas: Areas) {
        let items = items(context);
        let inside = canvas.panel(centred(areas.body, 56, items.len() as u16 + 2), "");
        self.menu.draw(canvas, inside, &items);
        match self.waiting {
            Some(_) => canvas.centre(areas.status, " Press the key for it, or esc. ", canvas.theme.accent.reversed()),
            None => canvas.centre(
                areas.status,
                "Choose an action to give it another key. The list scrolls.",
                canvas.theme.dim,
            ),
        }
    }

    fn hints(&self, _: &Context) -> Hints {
        if self.waiting.is_some() { Vec::new() } else { menu_hints() }
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Next {
        self.waiting = None;
        match self.menu.act(action, &items(context)) {
            Some(Outcome::Chosen(Some(chosen))) => self.waiting = Some(chosen),
            Some(_) => {
                context.change_preferences(|preferences| preferences.keys.clear());
                context.toast("The keys are as usual again.");
            }
            None => {}
        }
        Next::unless_back(action)
    }

    fn wants_any_key(&self) -> bool {
        self.waiting.is_some()
    }

    fn on_any_key(&mut self, key: Key, context: &mut Context) {
        if let Some(action) = self.waiting.take().filter(|_| key != Key::Esc) {
            let outcome = bind(key, action, context);
            context.toast(outcome);
        }
    }
}
