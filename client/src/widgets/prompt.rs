//! A line being typed: its label, as much of its end as fits, and a cursor.

use ratatui::layout::Rect;
use unicode_segmentation::UnicodeSegmentation;

use super::canvas::{Canvas, columns};

pub(crate) fn draw_prompt(canvas: &mut Canvas, line: Rect, label: &str, typed: &str) {
    let theme = canvas.theme;
    canvas.fill(line, " ", theme.text);
    let rest = canvas.text(line, &format!("{label}: "), theme.accent);
    let mut tails = typed.grapheme_indices(true).map(|(start, _)| &typed[start..]);
    let tail = tails.find(|tail| columns(tail) < rest.width).unwrap_or("");
    let rest = canvas.text(rest, tail, theme.text);
    canvas.text(rest, " ", theme.bright);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::theme::{Colours, Theme, ThemeName};

    #[test]
    fn a_line_that_is_too_long_shows_its_end_and_then_the_cursor() {
        let theme = Theme::new(ThemeName::Mono, Colours::None);
        let line = Rect::new(0, 0, 20, 1);
        // The Arabic pair is one column as a ligature, and is drawn in two.
        for repeated in ["ab", "日", "\u{644}\u{627}"] {
            let mut canvas = Canvas::new(line.as_size(), &theme, false);
            draw_prompt(&mut canvas, line, "Say", &format!("{}!!", repeated.repeat(20)));
            let (buffer, _) = canvas.finish();
            assert_eq!([18, 19].map(|x| buffer.glyph(x, 0)), ["!", " "], "{repeated}");
        }
    }
}
