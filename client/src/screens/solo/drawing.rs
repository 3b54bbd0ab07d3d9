//! The solo screen's board, its panel of figures, and its banners.

use ratatui::layout::{Rect, Size};
use tileduel_shared::Move;

use super::{Banner, SoloScreen};
use crate::context::Context;
use crate::input::Action;
use crate::screens::Areas;
use crate::widgets::{Canvas, Marks, centred, row};

const PANEL_WIDTH: u16 = 22;

impl SoloScreen {
    pub(super) fn draw_game(&self, context: &Context, canvas: &mut Canvas, areas: Areas) {
        let theme = canvas.theme;
        let score = self.solo().latest().score;
        let size = self.board.size(Size::new(areas.body.width - PANEL_WIDTH - 4, areas.body.height - 1));
        let whole = centred(areas.body, size.width + 3 + PANEL_WIDTH, size.height + 1);
        let board = Rect { width: size.width, height: size.height, ..whole };
        let cursor = (!self.solo().is_over()).then_some(self.cursor);
        self.board.draw(canvas, board, context.now, Marks { cursor, hint: self.hint });
        self.board.draw_callout(canvas, Rect { y: board.bottom(), height: 1, ..board }, context.now);
        self.draw_panel(canvas, Rect { x: board.right() + 3, width: PANEL_WIDTH, ..board });
        let key = |action| context.keymap.label(action);
        let (text, style) = match self.banner {
            Some(Banner::Restart) => {
                (format!("Give this game up for a new one? ({}/{})", key(Action::Yes), key(Action::New)), theme.warning)
            }
            Some(Banner::Assist(help)) => {
                let question = match help {
                    Action::Undo => "Undo?",
                    Action::Hint => "Take a hint?",
                    _ => "Let the bot play?",
                };
                (
                    format!("{question} This game then sets no record. ({}/{})", key(Action::Yes), key(Action::New)),
                    theme.warning,
                )
            }
            Some(Banner::Won) => {
                let inside = canvas.panel(centred(board, 29, 5), "");
                canvas.centre(
                    inside,
                    &format!("You win! You made {}.", self.solo().settings().winning_tile),
                    theme.good,
                );
                canvas.hotspot(inside, Action::Select);
                canvas.centre(row(inside, 2), &format!("{}: keep going", key(Action::Select)), theme.text);
                return;
            }
            None if !self.solo().is_over() => return,
            None if score > self.game.best_before() && !self.game.is_assisted() => {
                (format!("Game over. {score} is a new best!"), theme.good)
            }
            None => (format!("Game over, with {score} points."), theme.warning),
        };
        canvas.centre(areas.status, &format!(" {text} "), style.reversed());
    }

    fn draw_panel(&self, canvas: &mut Canvas, panel: Rect) {
        let theme = canvas.theme;
        let latest = self.solo().latest();
        let best =
            if self.game.is_assisted() { self.game.best_before() } else { self.game.best_before().max(latest.score) };
        let progress = match self.solo().swaps_left() {
            Some(left) => ("Swaps left", left.into()),
            None => ("Moves", latest.seq.into()),
        };
        let figures = [("Score", latest.score.into()), ("Best", best.into()), progress, ("Seed", self.solo().seed())];
        for (place, (label, figure)) in (0..).zip(figures) {
            let rest = canvas.right(
                row(panel, 1 + 2 * place),
                &figure.to_string(),
                if place == 0 { theme.accent } else { theme.text },
            );
            canvas.text(rest, label, theme.dim);
        }
        let notes = Rect { y: panel.y + 10, height: panel.height.saturating_sub(10), ..panel };
        let notes = match self.hint {
            Some(Move::Slide(direction)) => canvas.paragraph(notes, &format!("Hint: {direction}"), theme.good),
            Some(_) => canvas.paragraph(notes, "Hint: the marked pair", theme.good),
            None if self.autoplay => canvas.paragraph(notes, "The bot is playing.", theme.good),
            None => notes,
        };
        if self.game.is_assisted() {
            canvas.paragraph(notes, "With undo or help, this game sets no record.", theme.dim);
        }
    }
}
