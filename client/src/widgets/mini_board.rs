//! A small live board with a line above it: enough to see at a glance how a side stands.

use ratatui::layout::{Rect, Size};
use ratatui::style::Style;
use tileduel_shared::gems::{self, Piece};
use tileduel_shared::versus::rules::QUEUE_STONES;
use tileduel_shared::{Board, Game, Update, tiles};

use super::{Canvas, Goal, below, centred, gem_face, row};
use crate::story::weight;

/// The boards alone, the largest first.
const TILE_SIZES: &[(u16, u16)] = &[(36, 16), (28, 12), (24, 12), (20, 8), (16, 8), (16, 4), (12, 4), (8, 4)];
const GEM_SIZES: &[(u16, u16)] = &[(32, 16), (24, 12), (16, 8), (8, 4)];
/// A tile board with no more free cells than this is in danger.
const FEW_CELLS: usize = 2;
const GAUGE: [&str; 6] = ["▁", "▂", "▃", "▅", "▆", "▇"];
/// The gems, where they have neither a colour nor the room for a shape.
const LETTERS: [&str; 6] = ["o", "^", "x", "=", "*", "+"];

/// What it may measure in all: a row above the board, and beside it the queue and a gap.
pub(super) fn sizes(game: Game) -> impl Iterator<Item = Size> {
    let boards = if game.merging().is_some() { TILE_SIZES } else { GEM_SIZES };
    boards.iter().map(|&(width, height)| Size::new(width + 2, height + 1))
}

pub(super) struct MiniBoard<'a> {
    pub game: Game,
    pub goal: Goal,
    pub name: &'a str,
    pub view: &'a Update,
    /// Of its top line, if it is singled out.
    pub mark: Option<(&'static str, Style)>,
    /// Two short lines that take the place of the board, once it has stopped.
    pub notice: Option<[String; 2]>,
}

impl MiniBoard<'_> {
    pub fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let theme = canvas.theme;
        let area = Rect { width: area.width.saturating_sub(1), ..area };
        let board = Rect { width: area.width.saturating_sub(1), ..below(area, 1) };
        self.draw_top_line(canvas, row(area, 0));
        if let Some([first, second]) = &self.notice {
            canvas.fill(board, " ", theme.board);
            let lines = centred(board, board.width, 2);
            canvas.centre(row(lines, 0), first, theme.board.bold());
            return canvas.centre(row(lines, 1), second, theme.board);
        }
        match &self.view.board {
            Board::Tiles(grid) => draw_tiles(canvas, board, grid),
            Board::Gems(grid) => draw_gems(canvas, board, grid),
            _ => {}
        }
        let (queued, full) = self.queued();
        let height = (queued.min(full) * u32::from(board.height)).div_ceil(full) as u16;
        canvas.fill(Rect::new(board.right(), board.bottom() - height, 1, height), "█", theme.bad);
    }

    fn draw_top_line(&self, canvas: &mut Canvas, line: Rect) {
        let theme = canvas.theme;
        let has_stopped = self.notice.is_some();
        let (sign, style) = match self.mark {
            Some(mark) => mark,
            None if has_stopped => ("", theme.dim),
            None if self.is_in_danger() => ("!", theme.bad),
            None => ("", theme.text),
        };
        let standing = if has_stopped { String::new() } else { self.standing(line.width >= 13) };
        let own_style = if self.goal == Goal::Lives || self.is_in_danger() { theme.bad } else { theme.good };
        let rest = canvas.right(line, &standing, own_style);
        // A heart parts the name from the figure as well as a space would.
        let rest = Rect { width: (rest.width + u16::from(self.goal.is_battle())).min(line.width), ..rest };
        canvas.fill(rest, " ", style);
        canvas.text(rest, &format!("{sign}{}", self.name), style);
    }

    fn standing(&self, has_room: bool) -> String {
        let (value, full) = self.goal.measure(self.view);
        let heart = if self.goal.is_battle() { "♥" } else { "" };
        if has_room || self.goal == Goal::Lives {
            return format!("{heart}{value}");
        }
        format!("{heart}{}", GAUGE[(value.min(full) * (GAUGE.len() as u32 - 1) / full) as usize])
    }

    /// What is about to land, and how much of that fills the bar.
    fn queued(&self) -> (u32, u32) {
        let weights = self.view.status.queue.iter().map(|waiting| weight(self.game, waiting.amount, self.view.at));
        let full = if let Goal::Health(full) = self.goal { full / 4 } else { QUEUE_STONES };
        (weights.fold(0, u32::saturating_add), full)
    }

    fn is_in_danger(&self) -> bool {
        match (&self.view.board, self.goal) {
            (Board::Tiles(grid), _) => grid.values().iter().filter(|&&value| value == 0).count() <= FEW_CELLS,
            (_, Goal::Health(full)) => self.view.status.health.saturating_sub(self.queued().0) <= full / 5,
            _ => false,
        }
    }
}

fn draw_tiles(canvas: &mut Canvas, board: Rect, grid: &tiles::Grid) {
    let theme = canvas.theme;
    let (width, height) = (board.width / 4, board.height / 4);
    for (index, value) in (0..).zip(grid.values()) {
        let cell = Rect::new(board.x + index % 4 * width, board.y + index / 4 * height, width, height);
        let (fill, label, style) = match value {
            0 => (" ", if theme.shaded { "" } else { "·" }.into(), theme.empty),
            ..0 => (if canvas.ascii { "%" } else { "░" }, String::new(), theme.stone.not_bold()),
            // With no colour to part them, 16 beside 8 would read as 168.
            10.. if !theme.coloured => (" ", number_within(value, width), theme.bright),
            _ => (" ", number_within(value, width), theme.tile(value)),
        };
        canvas.fill(cell, fill, style);
        canvas.centre(row(cell, height.saturating_sub(1) / 2), &label, style);
    }
}

/// In thousands where it is too long: 2048 is `2k`, and 256 is `.2`.
fn number_within(value: i64, width: u16) -> String {
    let forms =
        [value.to_string(), if value < 1024 { format!(".{}", value / 100) } else { format!("{}k", value / 1024) }];
    forms.into_iter().find(|form| form.len() <= width.into()).unwrap_or("++".into())
}

fn draw_gems(canvas: &mut Canvas, board: Rect, grid: &gems::Grid) {
    let theme = canvas.theme;
    let pieces = grid.pieces();
    let style_of = |piece: Piece| match piece.colour() {
        Some(colour) => theme.gem(colour),
        None if piece == Piece::STONE => theme.stone,
        None => theme.bright,
    };
    for at in board.positions() {
        let (x, y) = (at.x - board.x, at.y - board.y);
        let piece_at = |half: u16| pieces[usize::from((2 * y + half) * 4 / board.height * 8 + x * 8 / board.width)];
        let (upper, lower) = (piece_at(0), piece_at(1));
        let has_cells = board.height.is_multiple_of(8);
        let (glyph, style) = if has_cells {
            let (width, height) = (board.width / 8, board.height / 8);
            let is_face = x % width == (width - 1) / 2 && y % height == 0;
            (if is_face || upper == Piece::STONE { gem_face::glyph_of(upper) } else { " " }, style_of(upper).not_bold())
        } else if let Some(ink) = style_of(upper).bg.filter(|_| theme.coloured) {
            ("▀", style_of(lower).not_bold().fg(ink))
        } else {
            let letter = upper.colour().map_or("_", |colour| LETTERS[usize::from(colour - 1)]);
            (if upper == Piece::STONE || lower == Piece::STONE { "░" } else { letter }, theme.text)
        };
        canvas.fill(Rect::new(at.x, at.y, 1, 1), glyph, style);
    }
}
