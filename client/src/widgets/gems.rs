//! Drawing a match-3 board, at rest or in the middle of a cascade.

use ratatui::layout::{Margin, Rect, Size};
use ratatui::style::{Modifier, Style};
use tileduel_shared::gems::{Grid, SIZE, Step};
use tileduel_shared::versus::rules::STEP_LOCK;
use tileduel_shared::{Board, Cell, Move};

use super::{Canvas, Marks, gem_shapes, row};
use crate::input::Action;

/// Each has a spare column after it, since terminals disagree on their width.
const SHAPES: [&str; 5] = ["●", "▲", "◆", "■", "★"];
/// A step lasts as long as it locks the board: the gems flash for this long, and fall for the rest.
const FLASH_MS: u64 = 120;
const STEP_MS: u64 = STEP_LOCK as u64;

pub(super) struct Cascade {
    /// The board after the swap, before anything clears.
    pub swapped: Grid,
    pub steps: Vec<Step>,
}

impl Cascade {
    pub fn ms(&self) -> u64 {
        STEP_MS * self.steps.len() as u64
    }

    /// The step that is showing, and the board that it starts from.
    fn at(&self, elapsed: u64) -> Option<(&Step, Grid)> {
        let number = (elapsed / STEP_MS) as usize;
        match number.checked_sub(1).map(|last| self.steps.get(last).map(|step| step.board)) {
            None => Some((self.steps.first()?, self.swapped)),
            Some(Some(Board::Gems(before))) => Some((self.steps.get(number)?, before)),
            Some(_) => None,
        }
    }
}

/// The largest board that fits. Cells are 4×1 where even 4×2 has no room.
pub(super) fn size(space: Size) -> Size {
    let of = |height: u16| Size::new(16 * height + 3, 8 * height + 2);
    let fitting = (3..=6).rev().map(of).find(|size| size.width <= space.width && size.height <= space.height);
    let smallest = if space.height < of(2).height { Size { height: of(1).height, ..of(2) } } else { of(2) };
    fitting.unwrap_or(smallest)
}

pub(super) fn draw(
    canvas: &mut Canvas,
    area: Rect,
    grid: &Grid,
    cascade: Option<(&Cascade, u64)>,
    flashing: &[Cell],
    marks: Marks,
) {
    let theme = canvas.theme;
    canvas.fill(area, " ", theme.board);
    canvas.outline(area, theme.board);
    let inside = area.inner(Margin::new(1, 1));
    let width = inside.width / 8;
    let height = inside.height / 8;
    let place = |cell: Cell| {
        Rect::new(inside.x + 1 + u16::from(cell.1) * width, inside.y + u16::from(cell.0) * height, width, height)
    };
    let step = cascade.and_then(|(cascade, elapsed)| Some((cascade.at(elapsed)?, elapsed % STEP_MS)));
    let gone: Vec<Cell> =
        step.iter().flat_map(|((step, _), _)| step.groups.iter().flatten().chain(&step.broken)).copied().collect();
    let (shown, flashing, still_to_fall) = match step {
        Some(((_, before), ms)) if ms < FLASH_MS => (before, gone.as_slice(), 0.0),
        Some(((Step { board: Board::Gems(after), .. }, _), ms)) => {
            (*after, &[][..], (STEP_MS - ms) as f32 / (STEP_MS - FLASH_MS) as f32)
        }
        _ => (*grid, flashing, 0.0),
    };
    for (index, value) in shown.values().into_iter().enumerate() {
        let cell = Cell::at(index, SIZE);
        let lift = (f32::from(fall_of(cell, &gone) * height) * still_to_fall).round() as u16;
        let Some(y) = place(cell).y.checked_sub(lift).filter(|&y| y >= inside.y) else { continue };
        gem(canvas, Rect { y, ..place(cell) }, value, flashing.contains(&cell));
    }
    if let Some(Move::Swap(a, b)) = marks.hint {
        frame(canvas, place(a).union(place(b)), ["(", ")"], theme.good.reversed());
    }
    match marks.cursor {
        Some(cursor) if cursor.selected => frame(canvas, place(cursor.cell), ["<", ">"], theme.accent.reversed()),
        Some(cursor) => frame(canvas, place(cursor.cell), ["[", "]"], theme.bright),
        None => {}
    }
    for cell in (0..SIZE * SIZE).map(|index| Cell::at(index, SIZE)).filter(|_| marks.cursor.is_some()) {
        canvas.hotspot(place(cell), Action::Press(cell));
    }
}

/// How many cells the gem that ends in `cell` has fallen, when those in `gone` cleared.
fn fall_of(cell: Cell, gone: &[Cell]) -> u16 {
    let mut kept = (0..SIZE as u8).rev().filter(|&row| !gone.contains(&Cell(row, cell.1)));
    let gaps = gone.iter().filter(|gone| gone.1 == cell.1).count().min(SIZE) as u16;
    kept.nth(SIZE - 1 - usize::from(cell.0)).map_or(gaps, |from| cell.0.saturating_sub(from).into())
}

/// Marks cells in the gaps around them, so that their gems keep their colours.
fn frame(canvas: &mut Canvas, cells: Rect, [open, close]: [&str; 2], style: Style) {
    for (x, bracket) in [(cells.x - 1, open), (cells.right() - 1, close)] {
        let side = Rect { x, width: 1, ..cells };
        canvas.fill(side, if canvas.theme.coloured { " " } else { bracket }, style);
        canvas.text(row(side, (side.height - 1) / 2), bracket, style);
    }
    let ink = if style.add_modifier.contains(Modifier::REVERSED) { style.fg } else { style.bg };
    // The lower half of a cell's last row is clear, and so is that of the row above it.
    if let Some(ink) = ink.filter(|_| canvas.theme.coloured && !canvas.ascii && cells.height > 1) {
        for y in [cells.y - 1, cells.bottom() - 1] {
            canvas.underline(Rect { y, height: 1, width: cells.width - 1, ..cells }, ink);
        }
    }
}

fn gem(canvas: &mut Canvas, cell: Rect, value: i64, is_flashing: bool) {
    let theme = canvas.theme;
    let own = if value < 0 { theme.stone } else { theme.gem(value) };
    let style = if is_flashing { theme.bright } else { own };
    // A column and half a row stay clear between gems.
    let area = Rect { width: cell.width.saturating_sub(1), ..cell };
    let fill = if value < 0 { "░" } else { " " };
    let glyph = usize::try_from(value - 1).ok().and_then(|kind| SHAPES.get(kind)).copied().unwrap_or(fill);
    if value > 0 && area.height > 2 {
        return shape(canvas, area, value, glyph, style);
    }
    canvas.fill(Rect { height: area.height.saturating_sub(1).max(1), ..area }, fill, style.not_bold());
    if let Some(paper) = style.bg.filter(|_| theme.coloured && area.height > 1) {
        canvas.fill(row(area, area.height - 1), "▀", theme.board.fg(paper));
    }
    canvas.centre(area, glyph, style);
}

/// In ASCII a shape has half as many rows, and is filled with its gem's letter.
fn shape(canvas: &mut Canvas, area: Rect, value: i64, glyph: &str, style: Style) {
    let is_ink = |x, y| gem_shapes::is_ink(value, area.width, x, y);
    if !canvas.ascii {
        let theme = canvas.theme;
        return canvas.pixels(
            area,
            style.bg.filter(|_| theme.coloured).map_or(theme.text, |ink| theme.board.fg(ink)),
            is_ink,
        );
    }
    for at in area.positions().filter(|at| is_ink(at.x - area.x, 2 * (at.y - area.y) + 1)) {
        canvas.fill(Rect::new(at.x, at.y, 1, 1), glyph, style);
    }
}
