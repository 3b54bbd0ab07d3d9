//! What stands above a board: the name, and whatever decides the match.

use ratatui::layout::{Alignment, Rect};
use ratatui::style::Style;
use tileduel_shared::protocol::Player;
use tileduel_shared::versus::rules::{LIVES, RACE_TILE, gem_numbers};
use tileduel_shared::{Board, Family, Game, Mode, Update};

use super::pair_layout::SideLayout;
use super::{Canvas, draw_big, draw_big_start, row};
use crate::words::short_name;

/// What decides a match or a sprint.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Goal {
    Lives,
    Health(u32),
    Tile(u32),
    Points(u32),
}

impl Goal {
    pub fn of(game: Game, mode: Mode) -> Goal {
        match (mode, game.family()) {
            (Mode::Battle, Family::Tiles(_)) => Goal::Lives,
            (Mode::Battle, Family::Gems(clearing)) => Goal::Health(gem_numbers(clearing).health),
            (_, Family::Tiles(_)) => Goal::Tile(RACE_TILE),
            (_, Family::Gems(clearing)) => Goal::Points(gem_numbers(clearing).race_points),
        }
    }

    pub fn is_battle(self) -> bool {
        matches!(self, Goal::Lives | Goal::Health(_))
    }

    /// Where a side stands, and the most that it can have or needs.
    pub fn measure(self, view: &Update) -> (u32, u32) {
        match (self, view.board) {
            (Goal::Lives, _) => (view.status.health, LIVES),
            (Goal::Health(full), _) => (view.status.health, full),
            (Goal::Tile(tile), Board::Tiles(grid)) => (grid.highest(), tile),
            (Goal::Tile(full) | Goal::Points(full), _) => (view.score, full),
        }
    }
}

pub(super) fn draw(canvas: &mut Canvas, layout: &SideLayout, goal: Goal, player: &Player, is_you: bool, view: &Update) {
    let theme = canvas.theme;
    // In a Battle the score only breaks a tie.
    let rest = canvas.right(
        layout.name,
        &format!("score {}", view.score),
        if goal.is_battle() { theme.dim } else { theme.text },
    );
    let rest = canvas.text(rest, &player.label(), theme.text.bold());
    let rating = player.rating.map(|rating| format!(" {rating}")).unwrap_or_default();
    canvas.text(rest, &(rating + if is_you { " (you)" } else { "" }), theme.dim);

    let (value, full) = goal.measure(view);
    let style = if goal == Goal::Lives || (goal.is_battle() && value <= full / 4) { theme.bad } else { theme.good };
    let big = match goal {
        Goal::Lives => (0..full).map(|life| if life < value { '♥' } else { '·' }).collect(),
        Goal::Health(_) => format!("♥{value}"),
        Goal::Tile(_) | Goal::Points(_) => value.to_string(),
    };
    let banner = layout.banner;
    let half = Rect { x: banner.right() - banner.width / 2, width: banner.width / 2, ..banner };
    let taken = draw_big(canvas, half, &big, Alignment::Right, style).unwrap_or(0);
    draw_name(canvas, Rect { width: banner.width.saturating_sub(taken + 2), ..banner }, &player.name, is_you);

    let line = layout.meter;
    match goal {
        Goal::Lives if banner.is_empty() => draw_lives(canvas, line, value),
        Goal::Lives => {}
        Goal::Health(_) => {
            let label = format!("♥ {value:<digits$} ", digits = full.to_string().len());
            let rest = canvas.text(Rect { width: line.width.saturating_sub(12), ..line }, &label, style);
            draw_bar(canvas, rest, value, full, "█", style);
        }
        Goal::Tile(_) | Goal::Points(_) => {
            draw_bar(canvas, Rect { width: line.width.saturating_sub(10), ..line }, value, full, "▆", style);
            canvas.right(line, &format!("{value}/{full}"), style);
        }
    }
}

/// A name too long to be big is cut. One in letters that the font lacks gets a plate instead.
fn draw_name(canvas: &mut Canvas, area: Rect, name: &str, is_you: bool) {
    let style = if is_you { canvas.theme.accent } else { canvas.theme.text };
    let name = short_name(name);
    if draw_big_start(canvas, area, name, style).is_some() {
        return;
    }
    let plate = Rect { height: area.height.min(3), ..area };
    canvas.fill(plate, " ", style.reversed());
    canvas.centre(row(plate, 1), name, style.reversed());
}

fn draw_lives(canvas: &mut Canvas, mut line: Rect, lives: u32) {
    let theme = canvas.theme;
    for life in 0..LIVES {
        let (glyph, style) = if life < lives { ("  ♥  ", theme.bad.reversed()) } else { ("  ·  ", theme.board) };
        line = canvas.text(line, glyph, style);
        line = canvas.text(line, " ", theme.text);
    }
}

fn draw_bar(canvas: &mut Canvas, track: Rect, value: u32, full: u32, glyph: &str, style: Style) {
    let filled = (value.min(full) * u32::from(track.width)).div_ceil(full) as u16;
    canvas.fill(track, "·", canvas.theme.dim);
    canvas.fill(Rect { width: filled, ..track }, glyph, style);
}
