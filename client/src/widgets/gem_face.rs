//! How one gem or stone looks, at each size of cell.

use ratatui::layout::Rect;
use ratatui::style::Style;
use tileduel_shared::gems::{Piece, Special};

use super::{Canvas, centred, gem_shapes, row};

/// Each has a spare column after it, since terminals disagree on their width.
const SHAPES: [&str; 6] = ["●", "▲", "◆", "■", "★", "✚"];
/// The colours of a prism, from left to right.
const RAINBOW: [u8; 5] = [1, 5, 2, 3, 4];

/// What stands to the left and to the right of a special gem's shape, and of each gem that its blast hits.
pub(super) fn marks_of(gem: Special) -> [&'static str; 2] {
    match gem {
        Special::Row => ["═", "═"],
        Special::Column => ["║", "║"],
        Special::Bomb => ["@", "@"],
        _ => ["/", "\\"],
    }
}

pub(super) fn glyph_of(piece: Piece) -> &'static str {
    match piece.colour() {
        Some(colour) => SHAPES[usize::from(colour - 1)],
        None if piece == Piece::STONE => "░",
        None if piece == Piece::EMPTY => " ",
        None => "_",
    }
}

pub(super) fn draw(canvas: &mut Canvas, cell: Rect, piece: Piece, is_flashing: bool) {
    let theme = canvas.theme;
    let own = piece.colour().map_or(theme.stone, |colour| theme.gem(colour));
    let style = if is_flashing { theme.bright } else { own };
    // A column and half a row stay clear between gems.
    let area = Rect { width: cell.width.saturating_sub(1), ..cell };
    match (piece.special(), piece.colour()) {
        (Some(gem), _) => special(canvas, area, piece, gem, is_flashing),
        (None, Some(colour)) if area.height > 2 => shape(canvas, area, colour, glyph_of(piece), style),
        _ => {
            block(canvas, area, if piece == Piece::STONE { "░" } else { " " }, style.not_bold());
            canvas.centre(area, glyph_of(piece), style);
        }
    }
}

/// A piece that a blast has reached. It fills its cell, so that a blast is one bright area.
pub(super) fn draw_struck(canvas: &mut Canvas, cell: Rect, piece: Piece, [left, right]: [&str; 2]) {
    let style = canvas.theme.bright;
    let middle = (cell.width - 1) / 2;
    canvas.fill(cell, right, style);
    canvas.fill(Rect { width: middle, ..cell }, left, style);
    label(canvas, Rect { width: cell.width - 1, ..cell }, glyph_of(piece), style);
}

/// A block of marks, which stands out among the shapes of a large board.
fn special(canvas: &mut Canvas, area: Rect, piece: Piece, gem: Special, is_flashing: bool) {
    let theme = canvas.theme;
    let middle = area.width / 2;
    let style_at = |column: u16| {
        let band = usize::from(column) * (RAINBOW.len() - 1) / usize::from(area.width - 1).max(1);
        let is_centre_of_prism = gem == Special::Prism && column.abs_diff(middle) <= u16::from(area.width > 3);
        if is_flashing || is_centre_of_prism {
            theme.bright
        } else {
            theme.special(piece.colour().unwrap_or(RAINBOW[band]))
        }
    };
    for column in 0..area.width {
        let mark = marks_of(gem)[usize::from(column > middle)];
        block(canvas, Rect { x: area.x + column, width: 1, ..area }, mark, style_at(column));
    }
    label(canvas, area, glyph_of(piece), style_at(middle));
    // Where plain gems are blocks as well, the marks alone would be overlooked.
    if theme.coloured && area.width == 3 && gem != Special::Prism {
        for (x, mark) in [area.x, area.x + 2].into_iter().zip(marks_of(gem)) {
            canvas.fill(Rect::new(x, area.y, 1, 1), mark, theme.bright);
        }
    }
}

fn label(canvas: &mut Canvas, area: Rect, glyph: &str, style: Style) {
    let line = row(area, (area.height - 1) / 2);
    if area.width > 3 {
        canvas.fill(centred(line, 3, 1), " ", style);
    }
    canvas.centre(line, glyph, style);
}

fn block(canvas: &mut Canvas, area: Rect, fill: &str, style: Style) {
    let theme = canvas.theme;
    canvas.fill(Rect { height: area.height.saturating_sub(1).max(1), ..area }, fill, style);
    if let Some(paper) = style.bg.filter(|_| theme.coloured && area.height > 1) {
        canvas.fill(row(area, area.height - 1), "▀", theme.board.fg(paper));
    }
}

/// In ASCII a shape has half as many rows, and is filled with its gem's letter.
fn shape(canvas: &mut Canvas, area: Rect, colour: u8, glyph: &str, style: Style) {
    let is_ink = |x, y| gem_shapes::is_ink(colour, area.width, x, y);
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
