//! One frame's cells. They are small and plain, since a server draws many frames a second for each SSH guest.

mod attributes;
pub(crate) mod glyphs;

use ratatui::layout::{Rect, Size};
use unicode_width::UnicodeWidthStr;

pub(crate) use attributes::{Attributes, PackedColour};

/// Glyphs from this number on are places in a frame's list of clusters. Those below it are characters.
const FIRST_CLUSTER: u32 = char::MAX as u32 + 1;

/// Two numbers of one size, which the processor fills and compares several at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cell {
    /// The glyph's number in the lower half, and its width in the upper.
    glyph: u64,
    pub attributes: Attributes,
}

impl Cell {
    fn new(number: u32, width: u16, attributes: Attributes) -> Cell {
        Cell { glyph: u64::from(number) | u64::from(width) << 32, attributes }
    }

    /// For a character that is one column wide.
    pub fn narrow(c: char, attributes: Attributes) -> Cell {
        Cell::new(c.into(), 1, attributes)
    }

    fn number(self) -> u32 {
        self.glyph as u32
    }

    /// In columns. A wide glyph covers the cells after it.
    pub fn width(self) -> u16 {
        (self.glyph >> 32) as u16
    }

    /// `None` for a cluster of several.
    pub fn character(self) -> Option<char> {
        char::from_u32(self.number())
    }

    pub fn shows(self, c: char) -> bool {
        self.number() == u32::from(c)
    }
}

/// Unlike `==` it has no branch for each cell, and so is several times as fast.
pub(crate) fn are_equal(cells: &[Cell], others: &[Cell]) -> bool {
    let differing_bits = |(a, b): (&Cell, &Cell)| (a.glyph ^ b.glyph) | a.attributes.differing_bits(b.attributes);
    cells.iter().zip(others).map(differing_bits).fold(0, |all, bits| all | bits) == 0
}

pub(crate) struct FrameBuffer {
    pub size: Size,
    /// Row after row.
    pub cells: Vec<Cell>,
    /// The glyphs that take more than one character.
    clusters: Vec<String>,
}

impl FrameBuffer {
    pub fn blank(size: Size, attributes: Attributes) -> FrameBuffer {
        let cells = [Cell::narrow(' ', attributes)].repeat(usize::from(size.width) * usize::from(size.height));
        FrameBuffer { size, cells, clusters: Vec::new() }
    }

    pub fn area(&self) -> Rect {
        Rect::from(self.size)
    }

    pub fn row(&self, y: u16) -> &[Cell] {
        let width = usize::from(self.size.width);
        &self.cells[usize::from(y) * width..][..width]
    }

    pub fn row_mut(&mut self, y: u16) -> &mut [Cell] {
        let width = usize::from(self.size.width);
        &mut self.cells[usize::from(y) * width..][..width]
    }

    pub fn cell(&self, x: u16, y: u16) -> Cell {
        self.row(y)[usize::from(x)]
    }

    /// A cell for this frame alone.
    pub fn make_cell(&mut self, glyph: &str, attributes: Attributes) -> Cell {
        let mut characters = glyph.chars();
        let number = match (characters.next(), characters.next()) {
            (Some(c), None) if glyphs::is_simple(c) => return Cell::narrow(c, attributes),
            (Some(c), None) => c.into(),
            _ => {
                self.clusters.push(glyph.into());
                FIRST_CLUSTER + self.clusters.len() as u32 - 1
            }
        };
        Cell::new(number, glyph.width().max(1) as u16, attributes)
    }

    /// Appends the glyph of one of this frame's cells.
    pub fn write_glyph(&self, cell: Cell, text: &mut String) {
        match cell.character() {
            Some(c) => text.push(c),
            None => text.push_str(&self.clusters[(cell.number() - FIRST_CLUSTER) as usize]),
        }
    }

    /// If not, two cells that hold clusters may be equal and yet look different.
    pub fn has_same_clusters(&self, other: &FrameBuffer) -> bool {
        self.clusters == other.clusters
    }

    #[cfg(test)]
    pub fn glyph(&self, x: u16, y: u16) -> String {
        let mut text = String::new();
        self.write_glyph(self.cell(x, y), &mut text);
        text
    }
}
