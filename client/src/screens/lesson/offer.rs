//! Offering the lessons to someone new, and the menu where they are always to be found.

use ratatui::layout::Rect;
use tileduel_shared::{Game, Mode};

use super::Lesson;
use super::steps::name_of;
use crate::context::Context;
use crate::input::Action;
use crate::screens::setup::draw_form;
use crate::screens::{Areas, Help, Hints, Next, Screen, menu_hints};
use crate::widgets::{Canvas, Item, Menu, Outcome, centred};

pub(in crate::screens) fn is_new_here(context: &Context) -> bool {
    context.preferences.lessons_seen.is_empty()
}

pub(in crate::screens) fn is_worth_offering(game: Game, mode: Mode, context: &Context) -> bool {
    mode == Mode::Battle && !context.preferences.lessons_seen.contains(name_of(game))
}

pub(super) fn note_seen(game: Game, context: &mut Context) {
    context.change_preferences(|preferences| {
        preferences.lessons_seen.insert(name_of(game).into());
    });
}

pub(in crate::screens) fn decline(context: &mut Context) {
    context.change_preferences(|preferences| {
        preferences.lessons_seen.extend(Game::ALL.iter().map(|&game| name_of(game).into()));
    });
    context.toast("The lessons stay on the home screen, under \"Learn to play\".");
}

/// It takes this row and the next.
pub(in crate::screens) fn draw_offer(context: &Context, canvas: &mut Canvas, line: Rect, question: &str) {
    let theme = canvas.theme;
    canvas.centre(line, question, theme.good);
    let mut rest = centred(Rect { y: line.y + 1, ..line }, 36, 1);
    for (action, answer) in [(Action::Yes, "take a lesson"), (Action::New, "no, thanks")] {
        let before = rest;
        rest = canvas.text(rest, &format!(" {} ", context.keymap.label(action)), theme.good.reversed());
        rest = canvas.text(rest, &format!(" {answer}  "), theme.text);
        canvas.hotspot(Rect { width: before.width - rest.width, ..before }, action);
    }
}

#[derive(Default)]
pub(in crate::screens) struct Learn {
    menu: Menu,
}

/// Each lesson by its game, and then help.
fn items() -> [Item<Option<Game>>; 4] {
    [
        Item::new(Some(Game::Classic), "Battle with tiles").detail("2048 and Chain"),
        Item::new(Some(Game::Match3), "Battle with gems").detail("match-3"),
        Item::new(Some(Game::Blast), "Special gems").detail("Blast"),
        Item::new(None, "Rules, words and keys"),
    ]
}

impl Screen for Learn {
    fn title(&self, _: &Context) -> String {
        "Learn to play".into()
    }

    fn draw(&self, _: &Context, canvas: &mut Canvas, areas: Areas) {
        let note =
            "A lesson takes about a minute. Each step is a set board with one thing to do, and nothing is at stake.";
        draw_form(canvas, areas.body, &self.menu, &items(), &[note]);
    }

    fn hints(&self, _: &Context) -> Hints {
        menu_hints()
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Next {
        match self.menu.act(action, &items()) {
            Some(Outcome::Chosen(Some(game))) => Next::replace(Lesson::new(game, context)),
            Some(_) => Next::push(Help::about(context.choice.game)),
            None => Next::unless_back(action),
        }
    }
}
