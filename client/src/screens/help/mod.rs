//! Help: every word and mark that the screens use, and every key.

mod terms;

use ratatui::layout::Rect;
use tileduel_shared::gems::Clearing;
use tileduel_shared::{Direction, Family, Game};

use super::{Areas, Hints, Next, Role, Screen};
use crate::context::Context;
use crate::input::Action;
use crate::online::Session;
use crate::widgets::{Canvas, centred, cycle, row};

#[derive(Clone, Copy, PartialEq)]
enum Page {
    Tiles,
    Gems,
    Blast,
    Friends,
    Tournaments,
    Rest,
    Keys,
}

const PAGES: [Page; 7] =
    [Page::Tiles, Page::Gems, Page::Blast, Page::Friends, Page::Tournaments, Page::Rest, Page::Keys];
const KEY_ROWS: u16 = 16;

impl Page {
    fn name(self) -> &'static str {
        match self {
            Page::Tiles => "2048 and Chain",
            Page::Gems => "match-3",
            Page::Blast => "Blast",
            Page::Friends => "parties and Royale",
            Page::Tournaments => "tournaments",
            Page::Rest => "other words",
            Page::Keys => "keys",
        }
    }
}

pub(crate) struct Help {
    page: Page,
}

impl Help {
    pub fn about(game: Game) -> Help {
        let page = match game.family() {
            Family::Tiles(_) => Page::Tiles,
            Family::Gems(Clearing::Plain) => Page::Gems,
            Family::Gems(Clearing::Blast) => Page::Blast,
        };
        Help { page }
    }

    pub fn about_friends() -> Help {
        Help { page: Page::Friends }
    }

    pub fn about_tournaments() -> Help {
        Help { page: Page::Tournaments }
    }
}

fn draw_keys(context: &Context, canvas: &mut Canvas, area: Rect) {
    let theme = canvas.theme;
    let fixed = [("ctrl-c".into(), "quit at once"), ("ctrl-z".into(), "suspend"), ("ctrl-l".into(), "repaint")];
    let bound = context.keymap.reference().map(|binding| (binding.keys, binding.meaning));
    for (place, (keys, meaning)) in (0..).zip(bound.chain(fixed)) {
        let line = Rect { x: area.x + place / KEY_ROWS * 39, width: 39, ..row(area, 2 + place % KEY_ROWS) };
        canvas.right(Rect { width: 12, ..line }, &keys, theme.accent);
        canvas.text(Rect { x: line.x + 14, width: 25, ..line }, meaning, theme.text);
    }
}

fn draw_terms(canvas: &mut Canvas, mut area: Rect, terms: &[(&str, &str)]) {
    let theme = canvas.theme;
    for (term, meaning) in terms {
        canvas.right(Rect { width: 8, ..area }, term, theme.accent);
        let rest = canvas.paragraph(Rect { x: area.x + 10, width: area.width - 10, ..area }, meaning, theme.text);
        area = Rect { y: rest.y, height: rest.height, ..area };
    }
}

impl Screen for Help {
    fn title(&self, _: &Context) -> String {
        format!("Help: {}", self.page.name())
    }

    fn role(&self) -> Role {
        Role::Help
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, areas: Areas) {
        let area = centred(areas.body, 78, 21);
        if context.session.as_ref().is_some_and(Session::can_pause) {
            canvas.centre(areas.status, "Your match is paused while you read.", canvas.theme.good);
        } else if context.is_at_stake() {
            canvas.centre(areas.status, "Your match goes on while you read.", canvas.theme.bad);
        }
        match self.page {
            Page::Tiles => draw_terms(canvas, area, terms::TILES),
            Page::Gems => draw_terms(canvas, area, terms::GEMS),
            Page::Blast => draw_terms(canvas, area, terms::BLAST),
            Page::Friends => draw_terms(canvas, area, terms::FRIENDS),
            Page::Tournaments => draw_terms(canvas, area, terms::TOURNAMENTS),
            Page::Rest => draw_terms(canvas, area, terms::REST),
            Page::Keys => draw_keys(context, canvas, area),
        }
    }

    fn hints(&self, _: &Context) -> Hints {
        vec![(Action::Next, cycle(&PAGES, self.page, true).name()), (Action::Back, "back")]
    }

    fn act(&mut self, action: Action, _: &mut Context) -> Next {
        match action {
            Action::Next | Action::Go(Direction::Right) => self.page = cycle(&PAGES, self.page, true),
            Action::Previous | Action::Go(Direction::Left) => self.page = cycle(&PAGES, self.page, false),
            Action::Back | Action::Help | Action::Select => return Next::Back,
            _ => {}
        }
        Next::Stay
    }
}
