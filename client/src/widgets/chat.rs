//! The latest lines of chat.

use ratatui::layout::Rect;
use tileduel_shared::protocol::Audience;

use super::canvas::wrap;
use super::{Canvas, row};
use crate::online::ChatLine;

/// Fills an area from the bottom. In a single row, a long message is cut; in more, it wraps.
pub(crate) fn draw_chat<'a>(canvas: &mut Canvas, area: Rect, lines: impl DoubleEndedIterator<Item = &'a ChatLine>) {
    let theme = canvas.theme;
    let mut free = area.height;
    for line in lines.rev() {
        let role = if line.audience == Audience::Spectators { " (watching)" } else { "" };
        let speaker = line.from.as_ref().map_or("* ".into(), |name| format!("{name}{role}: "));
        let whole = format!("{speaker}{}", line.text);
        let mut rows = if area.height == 1 { vec![whole] } else { wrap(&whole, area.width) };
        // Of a line that is taller than the whole area, the start says more than the end.
        rows.truncate(area.height.into());
        for (number, text) in rows.iter().enumerate().rev() {
            let Some(above) = free.checked_sub(1) else { return };
            free = above;
            canvas.text(row(area, free), text, if line.from.is_some() { theme.text } else { theme.warning });
            if number == 0 {
                canvas.text(row(area, free), &speaker, theme.accent);
            }
        }
    }
}
