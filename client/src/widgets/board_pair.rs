//! Two boards side by side, with their names, meters and the attacks that fly between them.

use ratatui::layout::{Rect, Size};
use tileduel_shared::protocol::Player;
use tileduel_shared::versus::rules::FLIGHT;
use tileduel_shared::{Event, Game, Mode, Side, Sides, Update};

use super::{BoardView, Canvas, Marks, centred, meter, row};

const GAP: u16 = 4;
/// The name and the meter above a board, and the callout below it.
const EXTRA_ROWS: u16 = 3;
/// More attacks than this in the air are not drawn.
const MAX_FLIGHTS: usize = 8;

/// What one side shows besides its board.
pub(crate) struct SideInfo {
    pub player: Player,
    pub is_you: bool,
    pub marks: Marks,
    pub overlay: Option<Overlay>,
}

/// What covers the middle of a board.
pub(crate) enum Overlay {
    Countdown(u32),
    Words(String),
}

/// An attack on its way from one board to the other.
struct Flight {
    /// The sender.
    side: Side,
    amount: u32,
    leaves: u64,
}

impl Flight {
    fn has_landed(&self, now: u64) -> bool {
        now >= self.leaves + u64::from(FLIGHT)
    }
}

pub(crate) struct BoardPair {
    mode: Mode,
    pub boards: Sides<BoardView>,
    flights: Vec<Flight>,
}

impl BoardPair {
    pub fn new(game: Game, mode: Mode, views: Sides<Update>) -> BoardPair {
        BoardPair { mode, boards: Sides(views.0.map(|view| BoardView::new(game, view))), flights: Vec::new() }
    }

    pub fn show(&mut self, update: &Update, now: u64, animate: bool) {
        self.boards[update.side].show(update, now, animate);
        self.flights.retain(|flight| !flight.has_landed(now));
        if !animate {
            return;
        }
        for event in &update.events {
            if let Event::Attack { amount, arrives_at } = *event
                && self.flights.len() < MAX_FLIGHTS
            {
                let wait = arrives_at.saturating_sub(update.at).saturating_sub(FLIGHT);
                self.flights.push(Flight { side: update.side, amount, leaves: now + u64::from(wait) });
            }
        }
    }

    pub fn wake_at(&self, now: u64) -> Option<u64> {
        let flying = self.flights.iter().filter(|flight| !flight.has_landed(now));
        let frames = flying.map(|flight| flight.leaves.max(now + 25));
        frames.chain(self.boards.iter().filter_map(|board| board.wake_at(now))).min()
    }

    /// Draws both sides, with the player's own on the left. Gives the row of callouts, across the whole area.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect, sides: &Sides<SideInfo>, time: u32, now: u64) -> Rect {
        let space = Size::new(area.width.saturating_sub(GAP) / 2, area.height.saturating_sub(EXTRA_ROWS));
        let size = self.boards[Side::First].size(space);
        let whole = centred(area, 2 * size.width + GAP, size.height + EXTRA_ROWS);
        let left = if sides[Side::Second].is_you { Side::Second } else { Side::First };
        let column =
            |side| Rect { x: whole.x + if side == left { 0 } else { size.width + GAP }, width: size.width, ..whole };
        for side in Side::BOTH {
            let column = column(side);
            let board = &self.boards[side];
            let info = &sides[side];
            heading(canvas, column, info, board.view.score);
            meter::draw(canvas, row(column, 1), self.mode, &board.view, time);
            let grid = Rect { y: column.y + 2, height: size.height, ..column };
            board.draw(canvas, grid, now, info.marks);
            board.draw_callout(canvas, row(column, size.height + 2), now);
            if let Some(overlay) = &info.overlay {
                cover(canvas, grid, overlay);
            }
        }
        for &Flight { side, amount, leaves } in &self.flights {
            let Some(flown) = now.checked_sub(leaves).filter(|&flown| flown < FLIGHT.into()) else { continue };
            let from = i64::from(column(side).x + size.width / 2);
            let to = i64::from(column(side.other()).right()) - 12;
            let x = (from + (to - from) * flown as i64 / i64::from(FLIGHT)).max(0) as u16;
            let label = if side == left { format!(" {amount} ▸▸ ") } else { format!(" ◂◂ {amount} ") };
            canvas.text(Rect::new(x, whole.y + 1, 9, 1), &label, canvas.theme.bad.reversed());
        }
        Rect { y: whole.bottom().saturating_sub(1), height: 1, ..area }
    }
}

fn heading(canvas: &mut Canvas, column: Rect, info: &SideInfo, score: u32) {
    let theme = canvas.theme;
    let player = &info.player;
    let rest = canvas.right(column, &score.to_string(), theme.accent);
    let rest = canvas.text(rest, &player.label(), theme.text.bold());
    let rating = player.rating.map(|rating| format!(" {rating}")).unwrap_or_default();
    canvas.text(rest, &(rating + if info.is_you { " (you)" } else { "" }), theme.dim);
}

fn cover(canvas: &mut Canvas, board: Rect, overlay: &Overlay) {
    const DIGITS: [[&str; 5]; 3] = [
        ["  ##  ", "####  ", "  ##  ", "  ##  ", "######"],
        ["######", "    ##", "######", "##    ", "######"],
        ["######", "    ##", "  ####", "    ##", "######"],
    ];
    let theme = canvas.theme;
    match overlay {
        Overlay::Countdown(seconds) => {
            let inside = canvas.panel(centred(board, 14, 7), "");
            for (offset, line) in (0..).zip(DIGITS[(*seconds).clamp(1, 3) as usize - 1]) {
                canvas.centre(row(inside, offset), &line.replace('#', "█"), theme.accent);
            }
        }
        Overlay::Words(words) => {
            let inside = canvas.panel(centred(board, words.len() as u16 + 4, 3), "");
            canvas.centre(inside, words, theme.warning);
        }
    }
}
