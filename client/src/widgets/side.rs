//! One side of a match at full size: its heading, board, queue and callout, and whatever covers it.

use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use tileduel_shared::protocol::Player;

use super::callout::draw_loud;
use super::canvas::wrap;
use super::pair_layout::SideLayout;
use super::{BoardView, Canvas, Goal, Marks, below, centred, charges, heading, headline, queue_bar};
use crate::story::Stones;
use crate::words::Person;

/// What one side shows besides its board.
pub(crate) struct SideInfo {
    pub player: Player,
    pub is_you: bool,
    pub marks: Marks,
    pub overlay: Option<Overlay>,
    /// A warning under the board, in place of its callout.
    pub alert: Option<String>,
}

impl SideInfo {
    pub fn new(player: Player, is_you: bool) -> SideInfo {
        SideInfo { player, is_you, marks: Marks::default(), overlay: None, alert: None }
    }
}

/// What covers the middle of a board.
pub(crate) enum Overlay {
    Countdown(u32),
    /// One short word in big letters, and why.
    Blow(&'static str, String),
    /// The same for good news.
    Finish(String, String),
    Words(String),
}

pub(super) struct FullSide<'a> {
    pub goal: Goal,
    pub board: &'a BoardView,
    pub stones: &'a Stones,
    pub info: &'a SideInfo,
    /// Named on the stones that were sent.
    pub opponent: Person,
}

impl FullSide<'_> {
    pub fn draw(&self, canvas: &mut Canvas, layout: &SideLayout, time: u32, now: u64) {
        let FullSide { goal, board, stones, info, ref opponent } = *self;
        heading::draw(canvas, layout, goal, &info.player, info.is_you, &board.view);
        if goal.is_battle() {
            queue_bar::draw(canvas, layout, board.game, &board.view, stones, time);
        }
        board.draw(canvas, layout.board, now, info.marks, Some(opponent));
        charges::draw(canvas, layout.board, &board.view, time);
        match &info.alert {
            Some(alert) => {
                canvas.ring(layout.board, canvas.theme.warning.reversed());
                draw_loud(canvas, layout.callout, alert, canvas.theme.warning);
            }
            None => board.draw_callout(canvas, layout.callout, now, Some(opponent)),
        }
        if let Some(overlay) = &info.overlay {
            cover(canvas, layout.board, overlay);
        }
    }
}

/// For how much of match time a side's countdown and its charges stay as they are.
pub(super) fn counters_change_in(board: &BoardView, time: u32) -> Option<u32> {
    let due = queue_bar::due_in(&board.view, time).filter(|&ms| ms > 0).map(|ms| (ms - 1) % 1000 + 1);
    due.into_iter().chain(charges::change_in(&board.view, time)).min()
}

fn cover(canvas: &mut Canvas, board: Rect, overlay: &Overlay) {
    let theme = canvas.theme;
    match overlay {
        Overlay::Countdown(seconds) => draw_countdown(canvas, board, *seconds),
        Overlay::Blow(word, why) => announce(canvas, board, [word, why], theme.bad),
        Overlay::Finish(word, why) => announce(canvas, board, [word, why], theme.good),
        Overlay::Words(words) => {
            let inside = canvas.panel(centred(board, words.len() as u16 + 4, 3), "");
            canvas.centre(inside, words, theme.warning);
        }
    }
}

fn big_rows(area: Rect) -> u16 {
    (area.height / 4).clamp(5, 8)
}

pub(crate) fn draw_countdown(canvas: &mut Canvas, area: Rect, seconds: u32) {
    let inside = canvas.panel(centred(area, 2 * big_rows(area) + 4, big_rows(area) + 2), "");
    headline(canvas, inside, &seconds.to_string(), canvas.theme.accent);
}

fn announce(canvas: &mut Canvas, board: Rect, [word, why]: [&str; 2], style: Style) {
    let big_rows = big_rows(board);
    let width = board.width.saturating_sub(2);
    let lines = wrap(why, width.saturating_sub(4)).len() as u16;
    let area = centred(board, width, big_rows + lines + 3);
    let inside = canvas.panel(area, "");
    canvas.outline(area, style);
    headline(canvas, Rect { height: big_rows, ..area.inner(Margin::new(1, 1)) }, word, style);
    canvas.centred_paragraph(below(inside, big_rows + 1), why, canvas.theme.text.bold());
}
