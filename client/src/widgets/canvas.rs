//! A frame being drawn: clipped text and blocks, and the places that can be clicked.

use ratatui::layout::{Rect, Size};
use ratatui::style::{Color, Style};
use unicode_segmentation::UnicodeSegmentation;

pub(super) use crate::framebuffer::glyphs::columns;
use crate::framebuffer::{Attributes, Cell, FrameBuffer, PackedColour, glyphs};
use crate::input::Action;
use crate::theme::Theme;

/// What stands for each of our own glyphs on a terminal that has only ASCII.
const ASCII: &[(&str, char)] = &[
    ("─━", '-'),
    ("│║", '|'),
    ("╭╮╰╯✚", '+'),
    ("▀▄", ' '),
    ("█■▆▇", '#'),
    ("░·…▁▂", '.'),
    ("▒", '%'),
    ("▃▅▬═", '='),
    ("●", 'O'),
    ("▲", 'A'),
    ("▼", 'V'),
    ("◆×", 'X'),
    ("★♥", '*'),
    ("◂←", '<'),
    ("▸→", '>'),
    ("↑", '^'),
    ("↓", 'v'),
];

pub(crate) struct Canvas<'a> {
    pub theme: &'a Theme,
    pub ascii: bool,
    buffer: FrameBuffer,
    hotspots: Vec<(Rect, Action)>,
}

/// One row of an area, counted from its top.
pub(crate) fn row(area: Rect, offset: u16) -> Rect {
    Rect { y: area.y.saturating_add(offset), height: (offset < area.height).into(), ..area }
}

/// What is left of an area under its first rows.
pub(crate) fn below(area: Rect, rows: u16) -> Rect {
    let rows = rows.min(area.height);
    Rect { y: area.y + rows, height: area.height - rows, ..area }
}

pub(crate) fn centred(area: Rect, width: u16, height: u16) -> Rect {
    let width = width.min(area.width);
    let height = height.min(area.height);
    Rect::new(area.x + (area.width - width) / 2, area.y + (area.height - height) / 2, width, height)
}

fn in_ascii(c: char) -> char {
    if c.is_ascii() {
        return c;
    }
    ASCII.iter().find(|(glyphs, _)| glyphs.contains(c)).map_or('?', |&(_, plain)| plain)
}

impl<'a> Canvas<'a> {
    pub fn new(size: Size, theme: &'a Theme, ascii: bool) -> Self {
        Canvas { theme, ascii, buffer: FrameBuffer::blank(size, theme.text.into()), hotspots: Vec::new() }
    }

    pub fn finish(mut self) -> (FrameBuffer, Vec<(Rect, Action)>) {
        if self.ascii {
            for cell in &mut self.buffer.cells {
                *cell = Cell::narrow(cell.character().map_or('?', in_ascii), cell.attributes);
            }
        }
        (self.buffer, self.hotspots)
    }

    /// A later hotspot covers an earlier one.
    pub fn hotspot(&mut self, area: Rect, action: Action) {
        self.hotspots.push((area, action));
    }

    fn put(&mut self, x: u16, y: u16, glyph: &str, style: Style) {
        self.fill(Rect::new(x, y, 1, 1), glyph, style);
    }

    pub fn fill(&mut self, area: Rect, glyph: &str, style: Style) {
        let cell = self.buffer.make_cell(glyph, style.into());
        self.fill_with(area, cell);
    }

    fn fill_with(&mut self, area: Rect, cell: Cell) {
        for y in area.top()..area.bottom() {
            self.cells_to_draw_on(area.x, y, area.width).fill(cell);
        }
    }

    /// As many of these cells of a row as are in the frame.
    fn cells_to_draw_on(&mut self, x: u16, y: u16, width: u16) -> &mut [Cell] {
        let size = self.buffer.size;
        if x >= size.width || y >= size.height || width == 0 {
            return &mut [];
        }
        let (before, cells) = self.buffer.row_mut(y).split_at_mut(x.into());
        // Half of a wide glyph cannot stay behind.
        if let Some(last) = before.last_mut().filter(|last| last.width() > 1) {
            *last = Cell::narrow(' ', last.attributes);
        }
        &mut cells[..width.min(size.width - x).into()]
    }

    /// Inks the lower half of each cell. The upper half keeps its colour.
    pub fn underline(&mut self, area: Rect, ink: Color) {
        for at in area.intersection(self.buffer.area()).positions() {
            let cell = self.buffer.cell(at.x, at.y);
            let upper = if cell.shows('▀') { cell.attributes.fg() } else { cell.attributes.bg() };
            self.put(at.x, at.y, "▀", Style::new().fg(upper.into()).bg(ink));
        }
    }

    /// Gives what has been drawn on the page another paper, to set it apart.
    pub fn shade(&mut self, area: Rect) {
        let Some((page, shade)) = self.theme.text.bg.zip(self.theme.band) else { return };
        for at in area.intersection(self.buffer.area()).positions() {
            let attributes = &mut self.buffer.row_mut(at.y)[usize::from(at.x)].attributes;
            if attributes.bg() == PackedColour::from(page) {
                *attributes = attributes.with_bg(shade.into());
            }
        }
    }

    /// Inks pixels, and leaves the other cells as they are. A cell is two pixels high, or in ASCII one.
    pub fn pixels(&mut self, area: Rect, style: Style, is_ink: impl Fn(u16, u16) -> bool) {
        // Some fonts leave a hairline round a full block, which paper of the same colour hides.
        let solid = style.fg.filter(|_| self.theme.coloured).map_or(style, |ink| style.bg(ink));
        for at in area.intersection(self.buffer.area()).positions() {
            let (x, y) = (at.x - area.x, at.y - area.y);
            let halves = if self.ascii { [is_ink(x, y); 2] } else { [is_ink(x, 2 * y), is_ink(x, 2 * y + 1)] };
            match halves {
                [true, true] => self.put(at.x, at.y, "█", solid.not_bold()),
                [true, false] => self.put(at.x, at.y, "▀", style.not_bold()),
                [false, true] => self.put(at.x, at.y, "▄", style.not_bold()),
                [false, false] => {}
            }
        }
    }

    /// Fills the outermost cells of an area.
    pub fn ring(&mut self, area: Rect, style: Style) {
        let right = Rect { x: area.right().saturating_sub(1), width: 1, ..area };
        for edge in [row(area, 0), row(area, area.height.saturating_sub(1)), Rect { width: 1, ..area }, right] {
            self.fill(edge, " ", style);
        }
    }

    /// Writes on the first row of an area, ending in `…` if it does not fit. Gives the rest of that row.
    pub fn text(&mut self, area: Rect, text: &str, style: Style) -> Rect {
        let mut rest = row(area, 0);
        let attributes = Attributes::from(style);
        if let Some(width) = glyphs::simple_columns(text).filter(|&width| width <= rest.width && !rest.is_empty()) {
            for (cell, c) in self.cells_to_draw_on(rest.x, rest.y, width).iter_mut().zip(text.chars()) {
                *cell = Cell::narrow(c, attributes);
            }
            return Rect { x: rest.x + width, width: rest.width - width, ..rest };
        }
        let cut = columns(text) > rest.width;
        for glyph in glyphs::visible(text) {
            let cell = self.buffer.make_cell(glyph, attributes);
            if rest.is_empty() || cell.width() + u16::from(cut) > rest.width {
                self.fill(Rect { width: rest.width.min(1), ..rest }, "…", style);
                return Rect { width: 0, ..rest };
            }
            self.fill_with(Rect { width: cell.width(), ..rest }, Cell::narrow(' ', attributes));
            self.fill_with(Rect { width: 1, ..rest }, cell);
            rest.x += cell.width();
            rest.width -= cell.width();
        }
        rest
    }

    /// Writes at the right end of an area's first row. Gives the part of that row before it.
    pub fn right(&mut self, area: Rect, text: &str, style: Style) -> Rect {
        let before = area.width.saturating_sub(columns(text));
        self.text(Rect { x: area.x + before, width: area.width - before, ..area }, text, style);
        Rect { width: before.saturating_sub(1), ..row(area, 0) }
    }

    pub fn centre(&mut self, area: Rect, text: &str, style: Style) {
        self.spans(area, &[(text, style)]);
    }

    /// Writes pieces in their own styles, centred as a whole on an area's first row.
    pub fn spans(&mut self, area: Rect, pieces: &[(&str, Style)]) {
        let width = pieces.iter().fold(0u16, |width, (text, _)| width.saturating_add(columns(text)));
        let mut rest = centred(row(area, 0), width, 1);
        for (text, style) in pieces {
            rest = self.text(rest, text, *style);
        }
    }

    /// Writes words over as many rows as they need. Gives the area below them.
    pub fn paragraph(&mut self, mut area: Rect, text: &str, style: Style) -> Rect {
        for line in wrap(text, area.width) {
            self.text(area, &line, style);
            area = below(area, 1);
        }
        area
    }

    /// The same, with each row centred.
    pub fn centred_paragraph(&mut self, mut area: Rect, text: &str, style: Style) -> Rect {
        for line in wrap(text, area.width) {
            self.centre(area, &line, style);
            area = below(area, 1);
        }
        area
    }

    pub fn outline(&mut self, area: Rect, style: Style) {
        if area.width >= 2 && area.height >= 2 {
            let right = area.right() - 1;
            let bottom = area.bottom() - 1;
            for y in [area.y, bottom] {
                self.fill(Rect { y, height: 1, ..area }, "─", style);
            }
            for x in [area.x, right] {
                self.fill(Rect { x, width: 1, ..area }, "│", style);
            }
            for (x, y, corner) in
                [(area.x, area.y, "╭"), (right, area.y, "╮"), (area.x, bottom, "╰"), (right, bottom, "╯")]
            {
                self.put(x, y, corner, style);
            }
        }
    }

    /// Clears an area and draws a titled box round it. Gives the inside, with a column spare on each side.
    pub fn panel(&mut self, area: Rect, title: &str) -> Rect {
        self.fill(area, " ", self.theme.text);
        self.outline(area, self.theme.dim);
        let inside = area.inner(ratatui::layout::Margin::new(2, 1));
        if !title.is_empty() {
            self.text(Rect { y: area.y, height: 1, ..inside }, &format!(" {title} "), self.theme.accent);
        }
        inside
    }
}

/// Breaks text into lines at spaces, and within a word that is longer than a line.
pub(crate) fn wrap(text: &str, width: u16) -> Vec<String> {
    let mut lines = Vec::new();
    let mut line = String::new();
    for word in text.split_inclusive(' ') {
        let pieces: Vec<&str> =
            if columns(word.trim_end()) > width { word.graphemes(true).collect() } else { vec![word] };
        for piece in pieces {
            if !line.is_empty() && columns(&line) + columns(piece.trim_end()) > width {
                lines.push(line.trim_end().into());
                line.clear();
            }
            line.push_str(piece);
        }
    }
    lines.push(line.trim_end().into());
    lines
}
