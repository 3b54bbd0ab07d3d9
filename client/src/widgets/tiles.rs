//! Drawing a 2048 or Chain board, at rest or in the middle of a slide.

use ratatui::layout::{Alignment, Margin, Rect, Size};
use ratatui::style::Style;
use tileduel_shared::tiles::{Grid, Path, SIZE};
use tileduel_shared::{Cell, Direction};

use super::canvas::columns;
use super::{Canvas, below, draw_big, row};
use crate::story::Origin;
use crate::words::Person;

pub(super) const SLIDE_MS: u64 = 80;
const POP_MS: u64 = 80;
/// The first frame already shows this much of a slide, so that a key is seen at once.
const HEAD_START_MS: u64 = 20;

/// Where even the smallest board has no room, its rows touch and it has no edge above or below.
const SQUEEZED_HEIGHT: u16 = 12;

#[derive(Clone, Copy)]
pub(super) struct Stone {
    /// How many it has left.
    pub moves: u8,
    pub origin: Origin,
}

enum Piece {
    Tile(i64),
    Stone(Option<Stone>),
}

impl Piece {
    fn new(value: i64, stone: Option<&Stone>) -> Piece {
        if value < 0 { Piece::Stone(stone.copied()) } else { Piece::Tile(value) }
    }
}

pub(super) struct Slide {
    pub before: Grid,
    /// As they were before.
    pub stones: Vec<Stone>,
    pub paths: Vec<Path>,
}

impl Slide {
    pub const MS: u64 = SLIDE_MS + POP_MS;

    /// For how long the picture stays as it is, once the tiles have arrived.
    pub fn still_for(elapsed: u64) -> Option<u64> {
        (elapsed >= SLIDE_MS).then(|| Slide::MS - elapsed)
    }
}

/// The largest board that fits. Tiles are at least 8×3, which holds 131072 inside a border.
pub(super) fn size(space: Size) -> Size {
    let of = |height: u16| Size::new(4 * (2 * height + 2) + 5, 4 * height + 5);
    let fitting = (4..=11).rev().map(of).find(|size| size.width <= space.width && size.height <= space.height);
    let smallest = if space.height < of(3).height { Size { height: SQUEEZED_HEIGHT, ..of(3) } } else { of(3) };
    fitting.unwrap_or(smallest)
}

pub(super) fn is_squeezed(board: Rect) -> bool {
    board.height <= SQUEEZED_HEIGHT
}

/// Where a board's tiles go.
struct Spots {
    first: Rect,
    /// From one tile to the next.
    pitch: Size,
}

impl Spots {
    fn on(board: Rect) -> Spots {
        let gap = u16::from(!is_squeezed(board));
        let width = board.width.saturating_sub(5) / 4;
        let height = board.height.saturating_sub(5 * gap) / 4;
        Spots { first: Rect::new(board.x + 1, board.y + gap, width, height), pitch: Size::new(width + 1, height + gap) }
    }

    fn at(&self, cell: Cell) -> Rect {
        self.shifted(u16::from(cell.1) * self.pitch.width, u16::from(cell.0) * self.pitch.height)
    }

    /// Where a tile is when it has come `part` of the way from one cell to another.
    fn between(&self, from: Cell, to: Cell, part: f32) -> Rect {
        let along = |from: u8, to: u8, pitch: u16| {
            ((f32::from(from) * (1.0 - part) + f32::from(to) * part) * f32::from(pitch)).round() as u16
        };
        self.shifted(along(from.1, to.1, self.pitch.width), along(from.0, to.0, self.pitch.height))
    }

    fn shifted(&self, columns: u16, rows: u16) -> Rect {
        Rect { x: self.first.x + columns, y: self.first.y + rows, ..self.first }
    }
}

/// `stones` are in reading order. `slide` comes with the time since it began.
pub(super) fn draw(
    canvas: &mut Canvas,
    area: Rect,
    grid: &Grid,
    stones: &[Stone],
    slide: Option<(&Slide, u64)>,
    flashing: &[Cell],
    opponent: Option<&Person>,
) {
    let theme = canvas.theme;
    let spots = Spots::on(area);
    let at = |cell: Cell| spots.at(cell);
    let is_squeezed = is_squeezed(area);
    let draw_piece = |canvas: &mut Canvas, spot: Rect, piece: Piece, flash: Option<Style>| match piece {
        Piece::Tile(value) => draw_tile(canvas, spot, value, is_squeezed),
        Piece::Stone(stone) => draw_stone(canvas, spot, stone, flash, opponent),
    };
    canvas.fill(area, " ", theme.board);
    if !theme.shaded && !is_squeezed {
        canvas.outline(area, theme.board);
    }
    for cell in (0..SIZE * SIZE).map(|index| at(Cell::at(index, SIZE))) {
        fill_cell(canvas, cell, theme.empty, is_squeezed);
        if !theme.shaded {
            canvas.centre(row(cell, cell.height / 2), "·", theme.empty);
        }
    }
    if let Some((slide, elapsed)) = slide.filter(|&(_, elapsed)| elapsed < SLIDE_MS) {
        let part = (elapsed + HEAD_START_MS) as f32 / (SLIDE_MS + HEAD_START_MS) as f32;
        let values = slide.before.values();
        for path in &slide.paths {
            let index = path.from.index(SIZE);
            let stone = slide.stones.get(values[..index].iter().filter(|&&value| value < 0).count());
            let spot = spots.between(path.from, path.to, part * (2.0 - part));
            draw_piece(canvas, spot, Piece::new(values[index], stone), None);
        }
        return;
    }
    let mut stones = stones.iter();
    for (index, value) in grid.values().into_iter().enumerate().filter(|&(_, value)| value != 0) {
        let cell = Cell::at(index, SIZE);
        let arrival = slide.map(|(slide, _)| slide.paths.iter().find(|path| path.to == cell));
        let swell = Rect::new(at(cell).x - 1, at(cell).y, at(cell).width + 2, at(cell).height);
        let spot = match arrival {
            Some(Some(path)) if path.merges => swell,
            Some(None) if value > 0 && theme.coloured && !is_squeezed => at(cell).inner(Margin::new(2, 1)),
            _ => at(cell),
        };
        let stone = if value < 0 { stones.next() } else { None };
        draw_piece(canvas, spot, Piece::new(value, stone), flashing.contains(&cell).then_some(theme.bright));
    }
}

/// Where rows touch, half a row above and below a cell parts them.
fn fill_cell(canvas: &mut Canvas, area: Rect, style: Style, is_squeezed: bool) {
    canvas.fill(area, " ", style);
    if let Some(paper) = style.bg.filter(|_| is_squeezed && canvas.theme.coloured) {
        canvas.fill(row(area, 0), "▄", canvas.theme.board.fg(paper));
        canvas.fill(row(area, area.height - 1), "▀", canvas.theme.board.fg(paper));
    }
}

fn draw_tile(canvas: &mut Canvas, area: Rect, value: i64, is_squeezed: bool) {
    let theme = canvas.theme;
    // Without colour, a border makes the tile, and the large ones stand out in reverse.
    let style = if theme.coloured || value < 128 { theme.tile(value) } else { theme.tile(value).reversed() };
    fill_cell(canvas, area, style, is_squeezed);
    if !theme.coloured {
        canvas.outline(area, style.not_bold());
    }
    let face = area.inner(Margin::new(1, 1));
    let number = value.to_string();
    let to_the_edges = if theme.coloured { area.inner(Margin::new(0, 1)) } else { face };
    if [face, to_the_edges].into_iter().any(|face| draw_big(canvas, face, &number, Alignment::Center, style).is_some())
    {
        return;
    }
    // A number too long to be big must not look smaller than a 2, so it is big in thousands.
    let is_big =
        value >= 1024 && draw_big(canvas, face, &format!("{}K", value / 1024), Alignment::Center, style).is_some();
    let last = area.height.saturating_sub(1);
    canvas.centre(row(area, if is_big { last } else { last / 2 }), &number, style);
}

fn draw_stone(canvas: &mut Canvas, area: Rect, stone: Option<Stone>, flash: Option<Style>, opponent: Option<&Person>) {
    let theme = canvas.theme;
    let style = flash.unwrap_or(theme.stone);
    canvas.fill(area, "░", style.not_bold());
    let Some(Stone { moves, origin }) = stone else { return };
    let (label, band) = match origin {
        Origin::Opponent => (sender(opponent, area.width), theme.bad),
        Origin::Clock => ("clock".into(), theme.dim.bold()),
        Origin::Idle => ("idle".into(), theme.warning),
        Origin::Unknown => ("stone".into(), theme.dim),
    };
    canvas.fill(row(area, 0), " ", band.reversed());
    canvas.centre(area, &label, band.reversed());
    let face = Rect { height: area.height.saturating_sub(2), ..below(area, 1) };
    let big_enough = if canvas.ascii { 5 } else { 3 };
    if face.height >= big_enough {
        canvas.fill(face.inner(Margin::new(1, 0)), " ", style);
        draw_big(canvas, face.inner(Margin::new(1, 0)), &moves.to_string(), Alignment::Center, style);
        canvas.centre(row(area, area.height - 1), "moves left", style);
    } else {
        canvas.centre(row(area, area.height / 2), &format!("{moves} left"), style);
    }
}

/// As much of "from ann" as fits.
fn sender(opponent: Option<&Person>, width: u16) -> String {
    let mut names = opponent.into_iter().flat_map(|person| [format!("from {}", person.who()), person.who().into()]);
    names.find(|name| columns(name) <= width).unwrap_or("opponent".into())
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
