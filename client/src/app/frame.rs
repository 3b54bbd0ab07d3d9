//! What surrounds every screen: the header, messages, the prompt and the footer of keys.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect, Size};
use tileduel_shared::Direction;

use super::{App, Context};
use crate::input::Action;
use crate::screens::{Areas, Screen};
use crate::widgets::{Canvas, centred, row};

const SMALLEST: Size = Size::new(80, 24);

impl App {
    pub fn draw(&mut self) -> Buffer {
        let (context, whole) = (&self.context, Rect::from(self.size));
        let mut canvas = Canvas::new(whole, &context.theme, context.ascii);
        if self.size.width < SMALLEST.width || self.size.height < SMALLEST.height {
            let needs = format!("Too small: tileduel needs 80x24, and this is {}x{}.", whole.width, whole.height);
            canvas.paragraph(whole, &needs, context.theme.warning);
        } else if let Some(screen) = self.screens.last() {
            draw_screen(screen.as_ref(), context, &mut canvas, whole);
        }
        let buffer;
        (buffer, self.hotspots) = canvas.finish();
        buffer
    }
}

fn draw_screen(screen: &dyn Screen, context: &Context, canvas: &mut Canvas, whole: Rect) {
    let (theme, lines) = (canvas.theme, whole.inner(Margin::new(1, 0)));
    let (header, status, footer) = (row(lines, 0), row(lines, whole.height - 2), row(lines, whole.height - 1));
    let rest = canvas.right(header, &link_summary(context), theme.dim);
    canvas.text(rest, &screen.title(context), theme.accent);
    screen.draw(context, canvas, Areas { header, body: Rect { y: 1, height: whole.height - 3, ..whole }, status });
    if let Some(prompt) = &context.prompt {
        prompt.draw(canvas, status);
        match &context.toast {
            Some((text, _)) => canvas.text(footer, text, theme.warning),
            None => canvas.text(footer, "enter sends   esc cancels", theme.dim),
        };
        return;
    }
    draw_hints(&screen.hints(context), context, canvas, footer);
    match &context.toast {
        // Over a game, a box would hide the board.
        Some((text, _)) if text.chars().count() > usize::from(status.width) && !screen.is_game() => {
            let inside = canvas.panel(centred(Rect { y: status.y - 4, height: 5, ..lines }, 78, 5), "");
            canvas.paragraph(inside, text, theme.warning);
        }
        Some((text, _)) => {
            let both = Rect { height: if text.chars().count() > usize::from(status.width) { 2 } else { 1 }, ..status };
            canvas.fill(both, " ", theme.text);
            canvas.paragraph(both, text, theme.warning);
        }
        None => {}
    }
}

fn link_summary(context: &Context) -> String {
    let Some(session) = context.session.as_ref().filter(|_| !context.is_offline()) else { return String::new() };
    let watching =
        session.duel.as_ref().map(|duel| format!("{} watching · ", duel.start.spectators)).unwrap_or_default();
    match session.ping() {
        Some(ping) => format!("{watching}ping {ping} ms"),
        None if session.name.is_some() && !session.is_up() => "reconnecting…".into(),
        None => format!("{watching}ping …"),
    }
}

/// A hint for left stands for left and right, one for up for all four, and one for down for up and down.
fn draw_hints(hints: &[(Action, &str)], context: &Context, canvas: &mut Canvas, footer: Rect) {
    let (theme, mut rest) = (canvas.theme, footer);
    let label =
        |directions: &[Direction]| directions.iter().map(|&way| context.keymap.label(Action::Go(way))).collect();
    for &(action, meaning) in hints {
        let key: String = match action {
            Action::Go(Direction::Up) => label(&[Direction::Left, Direction::Up, Direction::Down, Direction::Right]),
            Action::Go(Direction::Down) => label(&[Direction::Up, Direction::Down]),
            Action::Go(_) => label(&[Direction::Left, Direction::Right]),
            _ => context.keymap.label(action),
        };
        let width = (key.chars().count() + 1 + meaning.len()) as u16;
        if !key.is_empty() && width <= rest.width {
            if !matches!(action, Action::Go(_)) {
                canvas.hotspot(Rect { width, ..rest }, action);
            }
            rest = canvas.text(rest, &key, theme.text.bold());
            rest = canvas.text(rest, &format!(" {meaning}"), theme.dim);
            (rest.x, rest.width) = (rest.x + 2, rest.width.saturating_sub(2));
        }
    }
}
