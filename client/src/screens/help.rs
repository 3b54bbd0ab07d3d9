//! Help: each game and mode in a few lines, and every key.

use ratatui::layout::Rect;
use tileduel_shared::{Direction, Game, Mode};

use super::choosing::{explain_game, explain_mode};
use super::{Areas, Hints, Next, Role, Screen};
use crate::context::Context;
use crate::input::Action;
use crate::widgets::{Canvas, centred, row};

#[derive(Default)]
pub(crate) struct Help {
    shows_keys: bool,
}

impl Screen for Help {
    fn title(&self, _: &Context) -> String {
        if self.shows_keys { "Help: keys" } else { "Help: how to play" }.into()
    }

    fn role(&self) -> Role {
        Role::Help
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, areas: Areas) {
        let theme = canvas.theme;
        let mut area = centred(areas.body, 78, 17);
        if context.duel().is_some_and(|duel| duel.is_at_stake()) {
            canvas.centre(areas.status, "Your match goes on while you read.", theme.bad);
        }
        if self.shows_keys {
            let fixed = [("ctrl-c".into(), "quit at once"), ("ctrl-z".into(), "suspend"), ("ctrl-l".into(), "repaint")];
            for (place, (keys, meaning)) in (0..).zip(context.keymap.reference().chain(fixed)) {
                let line = Rect { x: area.x + place / 13 * 39, width: 39, ..row(area, 1 + place % 13) };
                canvas.right(Rect { width: 12, ..line }, &keys, theme.accent);
                canvas.text(Rect { x: line.x + 14, width: 25, ..line }, meaning, theme.text);
            }
            return;
        }
        let sections = [
            ("2048", explain_game(Game::Classic)),
            ("Chain", explain_game(Game::Chain)),
            ("Battle", explain_mode(Game::Classic, Mode::Battle)),
            ("Race", explain_mode(Game::Classic, Mode::Race)),
            ("", ""),
            ("Match-3", explain_game(Game::Match3)),
            ("Battle", explain_mode(Game::Match3, Mode::Battle)),
            ("Race", explain_mode(Game::Match3, Mode::Race)),
        ];
        for (heading, text) in sections {
            let is_mode = matches!(heading, "Battle" | "Race");
            canvas.right(Rect { width: 7, ..area }, heading, if is_mode { theme.good } else { theme.accent });
            let below = canvas.paragraph(Rect { x: area.x + 9, width: area.width - 9, ..area }, text, theme.text);
            area.y = below.y;
            area.height = below.height;
        }
    }

    fn hints(&self, _: &Context) -> Hints {
        vec![(Action::Next, if self.shows_keys { "how to play" } else { "keys" }), (Action::Back, "back")]
    }

    fn act(&mut self, action: Action, _: &mut Context) -> Next {
        match action {
            Action::Next | Action::Previous | Action::Go(Direction::Left | Direction::Right) => {
                self.shows_keys = !self.shows_keys
            }
            Action::Back | Action::Help | Action::Select => return Next::Back,
            _ => {}
        }
        Next::Stay
    }
}
