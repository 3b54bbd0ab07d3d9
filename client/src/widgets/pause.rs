//! What takes the place of the boards while the clock stands still.

use ratatui::layout::Rect;

use super::{Canvas, centred, headline, row};

pub(crate) fn draw_pause(canvas: &mut Canvas, body: Rect, note: &str) {
    let area = centred(body, body.width, 9);
    headline(canvas, Rect { height: 5, ..area }, "Paused", canvas.theme.accent);
    canvas.centre(row(area, 6), "Paused, with the boards hidden.", canvas.theme.text);
    canvas.centre(row(area, 8), note, canvas.theme.dim);
}
