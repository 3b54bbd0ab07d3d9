//! Turning a frame into the fewest escape codes that bring a terminal from the last frame to it.

use super::pen::Pen;
use crate::framebuffer::{Attributes, Cell, FrameBuffer, are_equal};

/// The alternate screen, no cursor, no wrapping, and bracketed paste.
pub(super) const ENTER: &str = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h";
/// Clicks and drags, but not every motion, in the encoding that has no limit on columns.
pub(super) const MOUSE: &str = "\x1b[?1000h\x1b[?1002h\x1b[?1006h";
pub(super) const NO_MOUSE: &str = "\x1b[?1006l\x1b[?1002l\x1b[?1000l";
pub(super) const LEAVE: &str =
    "\x1b[?2026l\x1b[?1006l\x1b[?1002l\x1b[?1000l\x1b[?2004l\x1b[?7h\x1b[0m\x1b[?25h\x1b[?1049l";
/// Synchronized output: a terminal that knows it shows the frame whole.
const BEGIN_FRAME: &str = "\x1b[?2026h";
const END_FRAME: &str = "\x1b[0m\x1b[?2026l";
const CLEAR: &str = "\x1b[0m\x1b[2J";
/// Enough for most frames of a match.
const USUAL_BYTES: usize = 1000;

#[derive(Default)]
pub(super) struct Painter {
    shown: Option<FrameBuffer>,
}

impl Painter {
    /// Whatever the terminal shows is unknown from here on.
    pub fn forget(&mut self) {
        self.shown = None;
    }

    /// Empty when nothing has changed.
    pub fn paint(&mut self, frame: FrameBuffer) -> String {
        let mut codes = String::with_capacity(USUAL_BYTES);
        codes.push_str(BEGIN_FRAME);
        let shown = self.shown.take().filter(|shown| shown.size == frame.size).unwrap_or_else(|| {
            codes.push_str(CLEAR);
            FrameBuffer::blank(frame.size, Attributes::default())
        });
        let mut pen = Pen::new(&mut codes);
        let same_clusters = frame.has_same_clusters(&shown);
        for y in 0..frame.size.height {
            if !same_clusters || !are_equal(frame.row(y), shown.row(y)) {
                paint_row(&mut pen, &shown, &frame, y, same_clusters);
            }
        }
        self.shown = Some(frame);
        if codes == BEGIN_FRAME { String::new() } else { codes + END_FRAME }
    }
}

fn paint_row(pen: &mut Pen, shown: &FrameBuffer, frame: &FrameBuffer, y: u16, same_clusters: bool) {
    // A wide glyph covers the cells after it, and leaves them in doubt when it goes.
    let mut covered_until = 0;
    let mut in_doubt_until = 0;
    for (x, (&cell, &old)) in (0..).zip(frame.row(y).iter().zip(shown.row(y))) {
        let is_covered = x < covered_until;
        if !is_covered {
            covered_until = x + cell.width();
        }
        let is_unchanged = cell == old && (same_clusters || cell.character().is_some());
        if is_unchanged && !is_covered && x >= in_doubt_until {
            continue;
        }
        if !is_covered {
            clear_under_cluster(pen, frame, x, y, cell);
            pen.draw(frame, x, y, cell);
        }
        in_doubt_until = in_doubt_until.max(x + old.width());
    }
}

/// Some terminals take a wide emoji for a narrow one, and would leave what is in its other cells.
fn clear_under_cluster(pen: &mut Pen, frame: &FrameBuffer, x: u16, y: u16, cell: Cell) {
    if cell.character().is_none() {
        for covered in x + 1..frame.size.width.min(x + cell.width()) {
            pen.draw(frame, covered, y, Cell::narrow(' ', cell.attributes));
        }
    }
}

#[cfg(test)]
mod tests;
