//! Blast's charges, on the top edge of a board.

use ratatui::layout::Rect;
use tileduel_shared::Update;
use tileduel_shared::versus::Charges;
use tileduel_shared::versus::rules::CHARGES;

use super::{Canvas, row};

const COUNTDOWN_STEP_MS: u32 = 500;

/// How many are saved at a match time, and how long until the next is back, if one is missing.
fn standing(view: &Update, time: u32) -> Option<(u32, Option<u32>)> {
    let charges = Charges::of(view).filter(|_| !view.status.done)?;
    let time = time.max(view.at);
    Some((charges.ready(time), charges.next_in(time)))
}

/// For how much of match time they look as they do now.
pub(super) fn change_in(view: &Update, time: u32) -> Option<u32> {
    let (ready, next_in) = standing(view, time)?;
    next_in.map(|ms| if ready == 0 { (ms - 1) % COUNTDOWN_STEP_MS + 1 } else { ms })
}

pub(super) fn draw(canvas: &mut Canvas, board: Rect, view: &Update, time: u32) {
    let theme = canvas.theme;
    let edge = row(board, 0);
    match standing(view, time) {
        Some((0, Some(ms))) => {
            let seconds = f64::from(ms.next_multiple_of(COUNTDOWN_STEP_MS)) / 1000.0;
            canvas.centre(edge, &format!(" no charge: next in {seconds:.1}s "), theme.warning.reversed());
        }
        Some((ready, _)) => {
            let pips = (0..CHARGES).map(|pip| if pip < ready { ("▬▬ ", theme.accent) } else { ("·· ", theme.dim) });
            canvas.spans(edge, &Vec::from_iter([(" charges ", theme.text)].into_iter().chain(pips)));
        }
        None => {}
    }
}
