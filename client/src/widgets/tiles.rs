//! Drawing a 2048 or Chain board, at rest or in the middle of a slide.

use ratatui::layout::{Margin, Rect, Size};
use ratatui::style::Style;
use tileduel_shared::tiles::{Grid, Path, SIZE};
use tileduel_shared::{Cell, Direction};

use super::{Canvas, row};

const SLIDE_MS: u64 = 80;
const POP_MS: u64 = 80;
/// The first frame already shows this much of a slide, so that a key is seen at once.
const HEAD_START_MS: u64 = 20;

pub(super) struct Slide {
    pub before: Grid,
    /// The moves that each stone had left before.
    pub stones: Vec<u8>,
    pub paths: Vec<Path>,
}

impl Slide {
    pub const MS: u64 = SLIDE_MS + POP_MS;
}

/// The largest board that fits. Tiles are at least 8×3, which holds 131072 inside a border.
pub(super) fn size(space: Size) -> Size {
    let of = |height: u16| Size::new(4 * (2 * height + 2) + 5, 4 * height + 5);
    (4..=11).rev().map(of).find(|size| size.width <= space.width && size.height <= space.height).unwrap_or(of(3))
}

/// Where a tile is when it has come `part` of the way from one cell to another.
fn place(board: Rect, from: Cell, to: Cell, part: f32) -> Rect {
    let width = board.width.saturating_sub(5) / 4;
    let height = board.height.saturating_sub(5) / 4;
    let along = |from: u8, to: u8, pitch: u16| {
        ((f32::from(from) * (1.0 - part) + f32::from(to) * part) * f32::from(pitch)).round() as u16
    };
    Rect::new(
        board.x + 1 + along(from.1, to.1, width + 1),
        board.y + 1 + along(from.0, to.0, height + 1),
        width,
        height,
    )
}

/// `stones` are the moves that each has left. `slide` comes with the time since it began.
pub(super) fn draw(
    canvas: &mut Canvas,
    area: Rect,
    grid: &Grid,
    stones: &[u8],
    slide: Option<(&Slide, u64)>,
    flashing: &[Cell],
) {
    let theme = canvas.theme;
    let at = |cell: Cell| place(area, cell, cell, 0.0);
    canvas.fill(area, " ", theme.board);
    if !theme.shaded {
        canvas.outline(area, theme.board);
    }
    for cell in (0..SIZE * SIZE).map(|index| at(Cell::at(index, SIZE))) {
        canvas.fill(cell, " ", theme.empty);
        canvas.centre(row(cell, cell.height / 2), if theme.shaded { "" } else { "·" }, theme.empty);
    }
    if let Some((slide, elapsed)) = slide.filter(|&(_, elapsed)| elapsed < SLIDE_MS) {
        let part = (elapsed + HEAD_START_MS) as f32 / (SLIDE_MS + HEAD_START_MS) as f32;
        let values = slide.before.values();
        for path in &slide.paths {
            let index = path.from.index(SIZE);
            let moves = slide.stones.get(values[..index].iter().filter(|&&value| value < 0).count()).copied();
            piece(canvas, place(area, path.from, path.to, part * (2.0 - part)), values[index], moves, None);
        }
        return;
    }
    let mut stones = stones.iter().copied();
    for (index, value) in grid.values().into_iter().enumerate().filter(|&(_, value)| value != 0) {
        let cell = Cell::at(index, SIZE);
        let arrival = slide.map(|(slide, _)| slide.paths.iter().find(|path| path.to == cell));
        let swell = Rect::new(at(cell).x - 1, at(cell).y, at(cell).width + 2, at(cell).height);
        let spot = match arrival {
            Some(Some(path)) if path.merges => swell,
            Some(None) if value > 0 && theme.coloured => at(cell).inner(Margin::new(2, 1)),
            _ => at(cell),
        };
        let moves = if value < 0 { stones.next() } else { None };
        piece(canvas, spot, value, moves, flashing.contains(&cell).then_some(theme.bright));
    }
}

fn piece(canvas: &mut Canvas, area: Rect, value: i64, moves: Option<u8>, flash: Option<Style>) {
    let theme = canvas.theme;
    let middle = row(area, area.height.saturating_sub(1) / 2);
    if value < 0 {
        let style = flash.unwrap_or(theme.stone);
        canvas.fill(area, "░", style.not_bold());
        canvas.centre(middle, &moves.map(|moves| format!("{moves} left")).unwrap_or_default(), style);
        return;
    }
    // Without colour, a border makes the tile, and the large ones stand out in reverse.
    let style = if theme.coloured || value < 128 { theme.tile(value) } else { theme.tile(value).reversed() };
    canvas.fill(area, " ", style);
    if !theme.coloured {
        canvas.outline(area, style.not_bold());
    }
    canvas.centre(middle, &value.to_string(), style);
}

/// Marks the wall that a hint slides toward.
pub(super) fn point(canvas: &mut Canvas, area: Rect, direction: Direction) {
    let (glyph, wall) = match direction {
        Direction::Left => ("←", Rect { width: 1, ..area }),
        Direction::Right => ("→", Rect { x: area.right().saturating_sub(1), width: 1, ..area }),
        Direction::Up => ("↑", row(area, 0)),
        Direction::Down => ("↓", row(area, area.height.saturating_sub(1))),
    };
    let style = canvas.theme.accent.reversed();
    canvas.fill(wall, " ", style);
    for spot in wall.positions().skip(2).step_by(if wall.height == 1 { 4 } else { 2 }) {
        canvas.text(Rect::new(spot.x, spot.y, 1, 1), glyph, style);
    }
}
