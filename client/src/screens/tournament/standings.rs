//! The standings for a projector: as many in big letters as leaves a line for each of the others.

use ratatui::layout::{Alignment, Margin, Rect};
use ratatui::style::Style;
use tileduel_shared::protocol::{Entrant, Phase, Tournament};

use super::words::mark;
use crate::widgets::{Canvas, below, draw_big, draw_big_start, row};

/// In big letters, for a place of two digits and for points of three.
const PLACE_WIDTH: u16 = 9;
const POINTS_WIDTH: u16 = 13;
const LEAST_BIG_WIDTH: u16 = 56;

pub(super) fn draw(tournament: &Tournament, canvas: &mut Canvas, area: Rect) {
    let count = (tournament.standings.len() as u16).clamp(1, area.height);
    let is_cut = tournament.entrants > count.into();
    let rows = area.height - u16::from(is_cut);
    let shown = count.min(rows);
    let letter_rows = if canvas.ascii { 5 } else { 3 };
    let big = if area.width >= LEAST_BIG_WIDTH { ((rows - shown) / letter_rows).min(shown) } else { 0 };
    let spare = ((rows - shown - big * letter_rows) / shown).min(2);
    let mut rest = area;
    for (number, entrant) in (0..shown).zip(&tournament.standings) {
        let height = if number < big { letter_rows + 1 } else { 1 };
        let own = Rect { height, ..below(rest, if number < big { spare.min(1) } else { spare / 2 }) };
        if number < big {
            draw_big_row(entrant, tournament.phase, canvas, own.inner(Margin::new(1, 0)));
        } else {
            draw_line(entrant, tournament.phase, canvas, own);
        }
        if number % 2 == 0 {
            canvas.shade(Rect { height: height + spare, ..rest });
        }
        rest = below(rest, height + spare);
    }
    if is_cut {
        canvas.centre(
            row(area, rows),
            &format!("and {} more", tournament.entrants - u32::from(shown)),
            canvas.theme.dim,
        );
    }
}

fn style_of(entrant: &Entrant, canvas: &Canvas) -> Style {
    if entrant.place <= 3 && entrant.points > 0 { canvas.theme.accent } else { canvas.theme.text.bold() }
}

pub(super) fn draw_line(entrant: &Entrant, phase: Phase, canvas: &mut Canvas, line: Rect) {
    let style = style_of(entrant, canvas);
    let rest = canvas.text(line, &format!("{:>2} ", entrant.place), canvas.theme.dim);
    let rest = canvas.right(rest, &format!("{:>3}", entrant.points), style);
    let name_width = (rest.width / 2).min(21);
    canvas.text(Rect { width: name_width.saturating_sub(1), ..rest }, &entrant.name, style);
    draw_sheet(entrant, phase, canvas, Rect { x: rest.x + name_width, width: rest.width - name_width, ..rest });
}

fn draw_big_row(entrant: &Entrant, phase: Phase, canvas: &mut Canvas, area: Rect) {
    let style = style_of(entrant, canvas);
    let letters = Rect { height: area.height - 1, ..area };
    draw_big(
        canvas,
        Rect { width: PLACE_WIDTH - 2, ..letters },
        &entrant.place.to_string(),
        Alignment::Right,
        canvas.theme.dim,
    );
    let points = Rect { x: letters.right() - POINTS_WIDTH, width: POINTS_WIDTH, ..letters };
    let points_width = draw_big(canvas, points, &entrant.points.to_string(), Alignment::Right, style).unwrap_or(0);
    let name = Rect { x: letters.x + PLACE_WIDTH, width: letters.width - PLACE_WIDTH - points_width - 2, ..letters };
    let mut sheet = Rect { y: letters.bottom(), height: 1, ..name };
    match draw_big_start(canvas, name, &entrant.name, style) {
        Some(length) if length == entrant.name.len() => {}
        Some(_) => sheet = canvas.text(sheet, &format!("{}  ", entrant.name), style),
        None => {
            canvas.text(row(name, name.height / 2), &entrant.name, style);
        }
    }
    draw_sheet(entrant, phase, canvas, sheet);
}

/// The latest results that fit, with doubled ones picked out, and then the entrant's mark.
fn draw_sheet(entrant: &Entrant, phase: Phase, canvas: &mut Canvas, mut line: Rect) {
    let theme = canvas.theme;
    let (scores, mark) = (Vec::from_iter(entrant.results.scores()), mark(entrant, phase));
    let room = usize::from(line.width).saturating_sub(mark.chars().count() + 1);
    let gap = if 2 * scores.len() <= room { " " } else { "" };
    for score in &scores[scores.len().saturating_sub(room)..] {
        let style = match score.points {
            0 => theme.dim,
            _ if score.is_doubled => theme.warning,
            1 => theme.text,
            _ => theme.good,
        };
        line = canvas.text(line, &format!("{}{gap}", score.points), style);
    }
    if !mark.is_empty() {
        canvas.text(line, &format!(" {mark}"), if mark == "×2" { theme.warning } else { theme.dim });
    }
}
