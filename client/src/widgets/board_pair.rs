//! Two boards side by side, with their headings, their queues and the attacks that fly between them.

use ratatui::layout::{Alignment, Margin, Rect};
use ratatui::style::Style;
use tileduel_shared::protocol::Player;
use tileduel_shared::versus::rules::{FLIGHT, HIT_DELAY};
use tileduel_shared::{Event, Side, Sides, Update};

use super::callout::draw_loud;
use super::canvas::wrap;
use super::pair_layout::{PairLayout, SideLayout};
use super::{BoardView, Canvas, Goal, Marks, below, centred, charges, draw_big, heading, headline, queue_bar};
use crate::calendar::clock;
use crate::story::{Story, weight};
use crate::words::Person;

/// More attacks than this in the air are not drawn.
const MAX_FLIGHTS: usize = 8;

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
    goal: Goal,
    pub story: Story,
    pub boards: Sides<BoardView>,
    flights: Vec<Flight>,
}

impl BoardPair {
    /// The boards as the story leaves them.
    pub fn new(story: Story, goal: Goal) -> BoardPair {
        let boards = story.sides.map(|side| {
            let mut board = BoardView::new(story.game, side.view.clone());
            board.label_stones(&side.stones);
            board
        });
        BoardPair { goal, story, boards, flights: Vec::new() }
    }

    pub fn show(&mut self, update: &Update, now: u64, animate: bool) {
        self.story.follow(update);
        self.boards[update.side].show(update, Some(&self.story.sides[update.side].stones), now, animate);
        self.flights.retain(|flight| !flight.has_landed(now));
        if !animate {
            return;
        }
        for event in &update.events {
            if let Event::Attack { amount, arrives_at } = *event
                && self.flights.len() < MAX_FLIGHTS
            {
                let wait = arrives_at.saturating_sub(update.at).saturating_sub(FLIGHT);
                let amount = weight(self.story.game, amount, arrives_at.saturating_add(HIT_DELAY));
                self.flights.push(Flight { side: update.side, amount, leaves: now + u64::from(wait) });
            }
        }
    }

    pub fn wake_at(&self, now: u64) -> Option<u64> {
        let flying = self.flights.iter().filter(|flight| !flight.has_landed(now));
        let frames = flying.map(|flight| flight.leaves.max(now + 25));
        frames.chain(self.boards.iter().filter_map(|board| board.wake_at(now))).min()
    }

    /// For how much of match time the queues' countdowns and the charges stay as they are.
    pub fn counters_change_in(&self, time: u32) -> Option<u32> {
        let waits = self.boards.iter().filter_map(|board| queue_bar::due_in(&board.view, time));
        let charges = self.boards.iter().filter_map(|board| charges::change_in(&board.view, time));
        waits.filter(|&ms| ms > 0).map(|ms| (ms - 1) % 1000 + 1).chain(charges).min()
    }

    /// Draws both sides, with the player's own on the left. Gives the rows of the callouts, across the whole area.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect, sides: &Sides<SideInfo>, time: u32, now: u64) -> Rect {
        let layout = PairLayout::new(area, &self.boards[Side::First], self.goal.is_battle(), canvas.ascii);
        let left = if sides[Side::Second].is_you { Side::Second } else { Side::First };
        let layout_of = |side| if side == left { &layout.left } else { &layout.right };
        draw_big(canvas, layout.clock, &clock(time.into()), Alignment::Center, canvas.theme.dim);
        for side in Side::BOTH {
            self.draw_side(canvas, layout_of(side), side, sides, time, now);
        }
        for flight in &self.flights {
            draw_flight(canvas, flight, layout_of(flight.side), layout_of(flight.side.other()), now);
        }
        Rect { x: area.x, width: area.width, ..layout.left.callout }
    }

    fn draw_side(
        &self,
        canvas: &mut Canvas,
        layout: &SideLayout,
        side: Side,
        sides: &Sides<SideInfo>,
        time: u32,
        now: u64,
    ) {
        let board = &self.boards[side];
        let info = &sides[side];
        let opponent = Person::of(&sides[side.other()].player, sides[side.other()].is_you);
        heading::draw(canvas, layout, self.goal, &info.player, info.is_you, &board.view);
        if self.goal.is_battle() {
            queue_bar::draw(canvas, layout, self.story.game, &board.view, &self.story.sides[side].stones, time);
        }
        board.draw(canvas, layout.board, now, info.marks, Some(&opponent));
        charges::draw(canvas, layout.board, &board.view, time);
        match &info.alert {
            Some(alert) => {
                canvas.ring(layout.board, canvas.theme.warning.reversed());
                draw_loud(canvas, layout.callout, alert, canvas.theme.warning);
            }
            None => board.draw_callout(canvas, layout.callout, now, Some(&opponent)),
        }
        if let Some(overlay) = &info.overlay {
            cover(canvas, layout.board, overlay);
        }
    }
}

/// It flies along the foot of the boards, where it hides no piece, into the other queue.
fn draw_flight(canvas: &mut Canvas, flight: &Flight, from: &SideLayout, to: &SideLayout, now: u64) {
    let Some(flown) = now.checked_sub(flight.leaves).filter(|&flown| flown < FLIGHT.into()) else { return };
    let amount = flight.amount;
    let label = if from.board.x < to.board.x {
        format!(" ▸▸ {amount} ▸▸ ")
    } else {
        format!(" ◂◂ {amount} ◂◂ ")
    };
    let width = label.chars().count() as u16;
    let [start, end] = [from.board, to.queue].map(|area| i64::from(area.x + area.width / 2) - i64::from(width / 2));
    let x = (start + (end - start) * flown as i64 / i64::from(FLIGHT)).max(0) as u16;
    canvas.text(Rect::new(x, from.board.bottom() - 1, width, 1), &label, canvas.theme.bad.reversed());
}

fn cover(canvas: &mut Canvas, board: Rect, overlay: &Overlay) {
    let theme = canvas.theme;
    let big_rows = (board.height / 4).clamp(5, 8);
    match overlay {
        Overlay::Countdown(seconds) => {
            let inside = canvas.panel(centred(board, 2 * big_rows + 4, big_rows + 2), "");
            headline(canvas, inside, &seconds.to_string(), theme.accent);
        }
        Overlay::Blow(word, why) => announce(canvas, board, big_rows, [word, why], theme.bad),
        Overlay::Finish(word, why) => announce(canvas, board, big_rows, [word, why], theme.good),
        Overlay::Words(words) => {
            let inside = canvas.panel(centred(board, words.len() as u16 + 4, 3), "");
            canvas.centre(inside, words, theme.warning);
        }
    }
}

fn announce(canvas: &mut Canvas, board: Rect, big_rows: u16, [word, why]: [&str; 2], style: Style) {
    let width = board.width.saturating_sub(2);
    let lines = wrap(why, width.saturating_sub(4)).len() as u16;
    let area = centred(board, width, big_rows + lines + 3);
    let inside = canvas.panel(area, "");
    canvas.outline(area, style);
    headline(canvas, Rect { height: big_rows, ..area.inner(Margin::new(1, 1)) }, word, style);
    canvas.centred_paragraph(below(inside, big_rows + 1), why, canvas.theme.text.bold());
}
