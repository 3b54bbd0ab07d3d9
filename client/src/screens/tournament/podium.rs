//! The first three on their steps, as large as there is room for.

use ratatui::layout::Rect;
use tileduel_shared::protocol::{Phase, Tournament};

use crate::widgets::{Canvas, below, headline, row};
use crate::words::counted;

/// The column of each place: the winner stands in the middle.
const COLUMNS: [u16; 3] = [1, 0, 2];
/// The columns of a letter that is five rows high. All three names are that size, or none is.
const WIDE_LETTER: u16 = 10;

pub(super) fn draw(tournament: &Tournament, canvas: &mut Canvas, area: Rect) {
    let theme = canvas.theme;
    let Some(winner) = tournament.podium.first() else {
        let why = if tournament.phase == Phase::Cancelled { "It was called off." } else { "Nobody won a point." };
        return headline(canvas, area, why, theme.warning);
    };
    let banner = Rect { height: (area.height / 4).clamp(3, 9), ..area };
    headline(canvas, banner, &format!("{} wins!", winner.name), theme.accent);

    let stage = below(area, banner.height + area.height / 16);
    let width = stage.width / 3;
    let longest = tournament.podium.iter().map(|entrant| entrant.name.len() as u16).max().unwrap_or(0);
    let name_rows = match stage.height {
        24.. if canvas.ascii || longest * WIDE_LETTER <= width => 5,
        13.. => 3,
        _ => 1,
    };
    let tallest = stage.height.saturating_sub(name_rows + 1);
    for ((place, entrant), column) in (0..).zip(&tournament.podium).zip(COLUMNS) {
        let column = Rect { x: stage.x + column * width, width, ..stage };
        let top = below(column, place * (tallest / 4));
        headline(canvas, Rect { height: name_rows, ..top }, &entrant.name, theme.text.bold());
        canvas.centre(row(top, name_rows), &counted(entrant.points, "point", "points"), theme.dim);
        // Gold, silver and bronze, from the tiles' own colours.
        let metal = if theme.coloured { theme.tile([128, 2, 16][usize::from(place)]) } else { theme.bright };
        let step = Rect { x: top.x + 1, width: width.saturating_sub(2), ..below(top, name_rows + 1) };
        canvas.fill(step, " ", metal);
        headline(canvas, step, &entrant.place.to_string(), metal);
    }
}
