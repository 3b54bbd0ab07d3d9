//! A bar chart of a series, in eighths of a row.

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::Canvas;

const BARS: [&str; 9] = [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];
const ASCII_BARS: [&str; 9] = [" ", "_", "_", ".", "-", "-", "=", "=", "#"];

/// `height` gives each column's share of the full height, from 0 to 1, and its style.
pub(crate) fn draw_chart(canvas: &mut Canvas, area: Rect, height: impl Fn(u16) -> (f32, Style)) {
    let bars = if canvas.ascii { ASCII_BARS } else { BARS };
    for column in 0..area.width {
        let (share, style) = height(column);
        let eighths = ((share.clamp(0.0, 1.0) * f32::from(area.height * 8)).round() as u16).max(1);
        for level in 0..area.height {
            let bar = bars[usize::from(eighths.saturating_sub(level * 8).min(8))];
            canvas.fill(Rect::new(area.x + column, area.bottom() - 1 - level, 1, 1), bar, style);
        }
    }
}
