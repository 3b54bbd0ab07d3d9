//! A line being typed: its label, as much of its end as fits, and a cursor.

use ratatui::layout::Rect;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::Canvas;

pub(crate) fn draw_prompt(canvas: &mut Canvas, line: Rect, label: &str, typed: &str) {
    let theme = canvas.theme;
    canvas.fill(line, " ", theme.text);
    let rest = canvas.text(line, &format!("{label}: "), theme.accent);
    let mut tails = typed.grapheme_indices(true).map(|(start, _)| &typed[start..]);
    let tail = tails.find(|tail| tail.width() < usize::from(rest.width)).unwrap_or("");
    let rest = canvas.text(rest, tail, theme.text);
    canvas.text(rest, " ", theme.bright);
}
