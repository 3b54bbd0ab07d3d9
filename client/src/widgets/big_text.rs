//! Text that can be read across a room, as large as its area allows.

use ratatui::layout::{Alignment, Rect};
use ratatui::style::Style;

use super::font::{self, HEIGHT};
use super::{Canvas, row};

/// A size of the font, in pixels. A digit's middle column and its second and fourth rows can stretch by themselves.
#[derive(Clone, Copy)]
struct Pen {
    /// Of the outer columns, of the middle one, and between two glyphs.
    widths: [u16; 3],
    /// Of the first, third and fifth rows, and of the other two.
    heights: [u16; 2],
}

const fn pen(widths: [u16; 3], heights: [u16; 2]) -> Pen {
    Pen { widths, heights }
}

/// The largest first.
const PENS: &[Pen] = &[
    pen([3, 3, 3], [3, 3]),
    pen([2, 2, 2], [2, 2]),
    pen([2, 1, 2], [2, 2]),
    pen([1, 3, 1], [1, 3]),
    pen([1, 2, 1], [1, 3]),
    pen([1, 2, 1], [1, 2]),
    pen([1, 1, 1], [1, 2]),
    pen([1, 1, 1], [1, 1]),
];
/// Without half blocks a pixel is a whole cell, which is twice as high.
const ASCII_PENS: &[Pen] =
    &[pen([2, 2, 2], [1, 1]), pen([1, 3, 1], [1, 1]), pen([1, 2, 1], [1, 1]), pen([1, 1, 1], [1, 1])];

impl Pen {
    /// Only digits keep their shape when stretched.
    fn suits(self, text: &str) -> bool {
        let is_even = self.widths[0] == self.widths[1] && self.heights[0] == self.heights[1];
        is_even || text.chars().all(|c| c.is_ascii_digit())
    }

    /// For each row of pixels, the font's row that it shows.
    fn rows(self) -> Vec<usize> {
        (0..HEIGHT).flat_map(|row| std::iter::repeat_n(row, self.heights[row % 2].into())).collect()
    }

    /// For each column of pixels, the ink in each of the font's rows.
    fn columns(self, glyphs: &[Vec<&str>]) -> Vec<[bool; HEIGHT]> {
        let [outer, middle, gap] = self.widths.map(usize::from);
        let mut columns = Vec::new();
        for glyph in glyphs {
            if !columns.is_empty() {
                columns.extend(std::iter::repeat_n([false; HEIGHT], gap));
            }
            for x in 0..glyph[0].len() {
                let ink = std::array::from_fn(|y| glyph[y].as_bytes()[x] == b'#');
                columns.extend(std::iter::repeat_n(ink, if x == 1 { middle } else { outer }));
            }
        }
        columns
    }
}

/// Gives the columns that it took. With too little room, or a letter that the font lacks, it draws nothing.
pub(crate) fn draw_big(canvas: &mut Canvas, area: Rect, text: &str, align: Alignment, style: Style) -> Option<u16> {
    let (pens, room) = if canvas.ascii { (ASCII_PENS, area.height) } else { (PENS, area.height * 2) };
    if usize::from(room) < HEIGHT {
        return None;
    }
    let glyphs: Vec<_> = text.chars().map(font::glyph).collect::<Option<_>>()?;
    let sizes = pens.iter().filter(|pen| pen.suits(text)).map(|pen| (pen.rows(), pen));
    let mut sizes = sizes.filter(|(rows, _)| rows.len() <= room.into()).map(|(rows, pen)| (rows, pen.columns(&glyphs)));
    let (rows, columns) = sizes.find(|(_, columns)| columns.len() <= area.width.into())?;
    let width = columns.len() as u16;
    let left = match align {
        Alignment::Left => 0,
        Alignment::Center => (area.width - width) / 2,
        Alignment::Right => area.width - width,
    };
    let top = (room - rows.len() as u16) / 2;
    let is_ink = |x: u16, y: u16| {
        let row = y.checked_sub(top).and_then(|y| rows.get(usize::from(y)));
        row.is_some_and(|&row| columns[usize::from(x)][row])
    };
    canvas.pixels(Rect { x: area.x + left, width, ..area }, style, is_ink);
    Some(width)
}

/// As much of a text's start as fits, at the left. Gives how many letters that is.
pub(crate) fn draw_big_start(canvas: &mut Canvas, area: Rect, text: &str, style: Style) -> Option<usize> {
    let mut lengths = (1..=text.len()).rev().filter(|_| text.is_ascii());
    lengths.find(|&length| draw_big(canvas, area, &text[..length], Alignment::Left, style).is_some())
}

/// Centred, and in ordinary letters where big ones do not fit.
pub(crate) fn headline(canvas: &mut Canvas, area: Rect, text: &str, style: Style) {
    if draw_big(canvas, area, text, Alignment::Center, style).is_none() {
        canvas.centre(row(area, area.height.saturating_sub(1) / 2), text, style);
    }
}
