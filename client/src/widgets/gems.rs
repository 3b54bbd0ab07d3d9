//! Drawing a board of gems, at rest or in the middle of a cascade.

use ratatui::layout::{Margin, Rect, Size};
use ratatui::style::{Modifier, Style};
use tileduel_shared::gems::SIZE;
use tileduel_shared::{Cell, Move};

use super::cascade::Frame;
use super::{Canvas, Marks, gem_face, row};
use crate::input::Action;

/// The largest board that fits. Cells are 4×1 where even 4×2 has no room.
pub(super) fn size(space: Size) -> Size {
    let of = |height: u16| Size::new(16 * height + 3, 8 * height + 2);
    let fitting = (3..=6).rev().map(of).find(|size| size.width <= space.width && size.height <= space.height);
    let smallest = if space.height < of(2).height { Size { height: of(1).height, ..of(2) } } else { of(2) };
    fitting.unwrap_or(smallest)
}

pub(super) fn draw(canvas: &mut Canvas, area: Rect, shown: &Frame, marks: Marks) {
    let theme = canvas.theme;
    canvas.fill(area, " ", theme.board);
    canvas.outline(area, theme.board);
    let inside = area.inner(Margin::new(1, 1));
    let width = inside.width / 8;
    let height = inside.height / 8;
    let place = |cell: Cell| {
        Rect::new(inside.x + 1 + u16::from(cell.1) * width, inside.y + u16::from(cell.0) * height, width, height)
    };
    for (index, &piece) in shown.grid.pieces().iter().enumerate() {
        let cell = Cell::at(index, SIZE);
        let Some(y) = place(cell).y.checked_sub(shown.lift(cell, height)).filter(|&y| y >= inside.y) else { continue };
        match shown.struck.iter().rfind(|(struck, _)| *struck == cell) {
            Some(&(_, by)) => gem_face::draw_struck(canvas, place(cell), piece, gem_face::marks_of(by)),
            None => gem_face::draw(canvas, Rect { y, ..place(cell) }, piece, shown.flashing.contains(&cell)),
        }
    }
    if let Some(Move::Swap(a, b)) = marks.hint {
        frame(canvas, place(a).union(place(b)), height, ["(", ")"], theme.good.reversed());
    }
    match marks.cursor {
        Some(cursor) if cursor.selected => {
            frame(canvas, place(cursor.cell), height, ["<", ">"], theme.accent.reversed())
        }
        Some(cursor) => frame(canvas, place(cursor.cell), height, ["[", "]"], theme.bright),
        None => {}
    }
    for cell in (0..SIZE * SIZE).map(|index| Cell::at(index, SIZE)).filter(|_| marks.cursor.is_some()) {
        canvas.hotspot(place(cell), Action::Press(cell));
    }
}

/// Marks cells in the gaps around them, so that their gems keep their colours.
fn frame(canvas: &mut Canvas, cells: Rect, cell_height: u16, [open, close]: [&str; 2], style: Style) {
    for (x, bracket) in [(cells.x - 1, open), (cells.right() - 1, close)] {
        let side = Rect { x, width: 1, ..cells };
        canvas.fill(side, if canvas.theme.coloured { " " } else { bracket }, style);
        for top in (0..side.height).step_by(cell_height.max(1).into()) {
            canvas.text(row(side, top + (cell_height - 1) / 2), bracket, style);
        }
    }
    let ink = if style.add_modifier.contains(Modifier::REVERSED) { style.fg } else { style.bg };
    // The lower half of a cell's last row is clear, and so is that of the row above it.
    if let Some(ink) = ink.filter(|_| canvas.theme.coloured && !canvas.ascii && cell_height > 1) {
        for y in [cells.y - 1, cells.bottom() - 1] {
            canvas.underline(Rect { y, height: 1, width: cells.width - 1, ..cells }, ink);
        }
    }
}

#[cfg(test)]
mod tests {
    use tileduel_shared::Rng;
    use tileduel_shared::gems::Grid;

    use super::*;
    use crate::theme::{Colours, Theme, ThemeName};

    #[test]
    fn a_marked_swap_hides_no_gem_where_cells_are_one_row_high() {
        let theme = Theme::new(ThemeName::Dark, Colours::True);
        let area = Rect::from(((0, 0).into(), size(Size::new(80, 12))));
        let mut canvas = Canvas::new(area.as_size(), &theme, false);
        let marks = Marks { cursor: None, hint: Some(Move::Swap(Cell(3, 3), Cell(4, 3))) };
        draw(&mut canvas, area, &Frame::still(Grid::deal(&mut Rng::new(1)), Vec::new()), marks);
        let buffer = canvas.finish().0;
        let count = |glyphs: &str| buffer.cells.iter().filter(|cell| glyphs.chars().any(|c| cell.shows(c))).count();
        assert_eq!([count("●▲◆■★"), count("()")], [64, 4]);
    }
}
