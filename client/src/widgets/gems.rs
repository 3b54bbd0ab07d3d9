//! Drawing a match-3 board, at rest or in the middle of a cascade.

use ratatui::layout::{Margin, Rect, Size};
use ratatui::style::Style;
use tileduel_shared::gems::{Grid, SIZE, Step};
use tileduel_shared::versus::rules::STEP_LOCK;
use tileduel_shared::{Board, Cell, Move};

use super::{Canvas, Marks, row};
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

/// The largest board that fits. Cells are at least 4×2.
pub(super) fn size(space: Size) -> Size {
    let of = |height: u16| Size::new(16 * height + 3, 8 * height + 2);
    (3..=6).rev().map(of).find(|size| size.width <= space.width && size.height <= space.height).unwrap_or(of(2))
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
        let hinted = matches!(marks.hint, Some(Move::Swap(a, b)) if cell == a || cell == b);
        let (style, brackets) = match marks.cursor.filter(|cursor| cursor.cell == cell) {
            Some(cursor) if cursor.selected => (Some(theme.bright), Some(["<", ">"])),
            Some(_) => (Some(theme.bright), Some(["[", "]"])),
            None if hinted => (Some(theme.bright), Some(["(", ")"])),
            None => (flashing.contains(&cell).then_some(theme.bright), None),
        };
        gem(canvas, Rect { y, ..place(cell) }, value, style, brackets);
    }
    // A gem that is picked up swells into the gaps beside it.
    if let Some(held) = marks.cursor.filter(|cursor| cursor.selected).map(|cursor| place(cursor.cell)) {
        let y = held.y + height.saturating_sub(1) / 2;
        canvas.text(Rect::new(held.x - 1, y, 1, 1), "<", theme.bright);
        canvas.text(Rect::new(held.right() - 1, y, 1, 1), ">", theme.bright);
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

fn gem(canvas: &mut Canvas, cell: Rect, value: i64, highlight: Option<Style>, brackets: Option<[&str; 2]>) {
    let theme = canvas.theme;
    let own = if value < 0 { theme.stone } else { theme.gem(value) };
    let style = highlight.unwrap_or(own);
    // A column and half a row stay clear between gems. An odd height loses half a row above too, to centre the shape.
    let area = Rect { width: cell.width.saturating_sub(1), ..cell };
    let fill = if value < 0 { "░" } else { " " };
    canvas.fill(Rect { height: area.height.saturating_sub(1), ..area }, fill, style.not_bold());
    if let Some(paper) = style.bg.filter(|_| theme.coloured) {
        canvas.fill(row(area, area.height.saturating_sub(1)), "▀", theme.board.fg(paper));
        canvas.fill(Rect { height: area.height % 2, ..area }, "▄", theme.board.fg(paper));
    }
    let shape = usize::try_from(value - 1).ok().and_then(|kind| SHAPES.get(kind)).copied().unwrap_or(fill);
    let [open, close] = brackets.unwrap_or([fill; 2]);
    // Under the cursor the shape keeps its gem's colours, so that it can still be matched by eye.
    let face = if brackets.is_some() && theme.coloured { own } else { style };
    canvas.spans(row(area, area.height.saturating_sub(1) / 2), &[(open, style), (shape, face), (close, style)]);
}
