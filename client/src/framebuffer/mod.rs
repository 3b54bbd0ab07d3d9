//! One frame's cells. They are small and plain, since a server draws many frames a second for each SSH guest.

mod attributes;
pub(crate) mod glyphs;

use ratatui::layout::{Rect, Size};
use unicode_width::UnicodeWidthStr;

pub(crate) use attributes::{Attributes, PackedColour};

/// Glyphs from this number on are places in a frame's list of clusters. Those below it are characters.
const FIRST_CLUSTER: u32 = char::MAX as u32 + 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cell {
    glyph: u32,
    /// In columns. A wide glyph covers the cells after it.
    pub width: u16,
    pub attributes: Attributes,
}

impl Cell {
    /// For a character that is one column wide.
    pub fn narrow(c: char, attributes: Attributes) -> Cell {
        Cell { glyph: c.into(), width: 1, attributes }
    }

    /// `None` for a cluster of several.
    pub fn character(self) -> Option<char> {
        char::from_u32(self.glyph)
    }

    pub fn shows(self, c: char) -> bool {
        self.glyph == u32::from(c)
    }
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
        let cells = vec![Cell::narrow(' ', attributes); usize::from(size.width) * usize::from(size.height)];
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
        Cell { glyph: number, width: glyph.width().max(1) as u16, attributes }
    }

    /// Appends the glyph of one of this frame's cells.
    pub fn write_glyph(&self, cell: Cell, text: &mut String) {
        match cell.character() {
            Some(c) => text.push(c),
            None => text.push_str(&self.clusters[(cell.glyph - FIRST_CLUSTER) as usize]),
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
