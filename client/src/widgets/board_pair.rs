//! Two boards side by side, with their headings, their queues and the attacks that fly between them.

use ratatui::layout::{Alignment, Rect, Size};
use tileduel_shared::versus::rules::{FLIGHT, HIT_DELAY};
use tileduel_shared::{Event, Side, Sides, Update};

use super::mini_board::{self, MiniBoard};
use super::pair_layout::{PairLayout, SideLayout};
use super::side::{self, FullSide};
use super::tiles::SLIDE_MS;
use super::{BoardView, Canvas, Goal, SideInfo, centred, draw_big};
use crate::calendar::clock;
use crate::story::{Story, weight};
use crate::words::Person;

/// More attacks than this in the air are not drawn.
const MAX_FLIGHTS: usize = 8;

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

    /// Tiles do not swell after a slide, and those of the player's opponent do not slide. That saves a third of the frames.
    pub fn spare_frames(&mut self, you: Option<Side>) {
        for side in Side::BOTH {
            self.boards[side].slide_ms = if you == Some(side.other()) { 0 } else { SLIDE_MS };
        }
    }

    /// Nothing lands once the match is over, so no countdown stays on screen.
    pub fn clear_queues(&mut self) {
        for board in &mut self.boards.0 {
            board.view.status.queue.clear();
        }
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
        self.boards.iter().filter_map(|board| side::counters_change_in(board, time)).min()
    }

    /// Draws both sides, with the player's own on the left. Gives the rows of the callouts, across the whole area.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect, sides: &Sides<SideInfo>, time: u32, now: u64) -> Rect {
        let layout = PairLayout::new(area, &self.boards[Side::First], self.goal.is_battle(), canvas.ascii);
        let left = if sides[Side::Second].is_you { Side::Second } else { Side::First };
        let layout_of = |side| if side == left { &layout.left } else { &layout.right };
        draw_big(canvas, layout.clock, &clock(time.into()), Alignment::Center, canvas.theme.dim);
        for side in Side::BOTH {
            let other = &sides[side.other()];
            let full = FullSide {
                goal: self.goal,
                board: &self.boards[side],
                stones: &self.story.sides[side].stones,
                info: &sides[side],
                opponent: Person::of(&other.player, other.is_you),
            };
            full.draw(canvas, layout_of(side), time, now);
        }
        for flight in &self.flights {
            draw_flight(canvas, flight, layout_of(flight.side), layout_of(flight.side.other()), now);
        }
        Rect { x: area.x, width: area.width, ..layout.left.callout }
    }

    /// Draws both sides as small boards, as large as fit.
    pub fn draw_small(&self, canvas: &mut Canvas, area: Rect, names: Sides<&str>) {
        let game = self.story.game;
        let fits = |size: &Size| 2 * size.width <= area.width && size.height <= area.height;
        let Some(size) = mini_board::sizes(game).find(fits) else { return };
        let whole = centred(area, 2 * size.width, size.height);
        for side in Side::BOTH {
            let board = MiniBoard {
                game,
                goal: self.goal,
                name: names[side],
                view: &self.boards[side].view,
                mark: None,
                notice: None,
            };
            board.draw(canvas, Rect { x: whole.x + side as u16 * size.width, width: size.width, ..whole });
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

#[cfg(test)]
mod tests {
    use tileduel_shared::versus::{Input, Match, Setup};
    use tileduel_shared::{Direction, Game, Mode, Move};

    use super::*;

    #[test]
    fn with_frames_to_spare_only_the_players_own_tiles_slide() {
        let mut game = Match::new(Setup { game: Game::Classic, mode: Mode::Race, seed: 5 });
        let story = Story::new(Game::Classic, Sides::from_fn(|side| game.lanes()[side].view()));
        let mut pair = BoardPair::new(story, Goal::of(Game::Classic, Mode::Race));
        pair.spare_frames(Some(Side::Second));
        let mut updates = Vec::new();
        for side in Side::BOTH {
            game.apply(side, 0, Input::Move(Move::Slide(Direction::Up)), &mut updates);
        }
        pair.show(&updates[0], 0, true);
        assert_eq!(pair.wake_at(0), None);
        pair.show(&updates[1], 0, true);
        assert!(pair.wake_at(0).is_some());
        assert_eq!(pair.wake_at(SLIDE_MS), None);
    }
}
