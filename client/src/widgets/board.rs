//! One side's board on screen: the newest state, and the animation and words that lead up to it.

use ratatui::layout::{Rect, Size};
use tileduel_shared::{Board, Cell, Event, Family, Game, Move, Update};

use super::callout::{Callout, Kind};
use super::cascade::{Cascade, Frame};
use super::tiles::{self, Slide, Stone};
use super::{Canvas, Cursor, gems};
use crate::story::{Origin, Stones, chain_of, is_next_slide};
use crate::words::Person;

const FRAME_MS: u64 = 16;
const FLASH_MS: u64 = 300;
const GLOW_MS: u64 = 450;

/// What is drawn on a board besides its pieces.
#[derive(Clone, Copy, Default)]
pub(crate) struct Marks {
    pub cursor: Option<Cursor>,
    pub hint: Option<Move>,
}

enum Motion {
    Slide(Slide),
    Cascade(Cascade),
}

/// New stones, or the gems of a wrong swap.
#[derive(Default)]
struct Flash {
    cells: Vec<Cell>,
    until: u64,
}

pub(crate) struct BoardView {
    pub(super) game: Game,
    pub view: Update,
    /// Of a 2048 or Chain board, in reading order.
    stones: Vec<Stone>,
    /// With the time at which it began.
    motion: Option<(Motion, u64)>,
    /// How much of a slide's animation is played.
    pub(super) slide_ms: u64,
    flash: Flash,
    callout: Callout,
    /// The board's edge takes the colour of loud news, until this time.
    glow: (Kind, u64),
}

impl BoardView {
    pub fn new(game: Game, view: Update) -> BoardView {
        BoardView {
            game,
            view,
            stones: Vec::new(),
            motion: None,
            slide_ms: Slide::MS,
            flash: Flash::default(),
            callout: Callout::default(),
            glow: Default::default(),
        }
    }

    /// Shows an update from `now` on. A new move ends the running animation, so none ever holds up play.
    pub fn show(&mut self, update: &Update, stones: Option<&Stones>, now: u64, animate: bool) {
        let points = update.score.saturating_sub(self.view.score);
        let chain = chain_of(self.game, &self.view, update);
        let landed = stones.and_then(|stones| stones.landed.last().copied());
        if let Some(callout) = Callout::of(self.game, update, points, chain, landed, now) {
            if callout.kind.is_loud() && animate {
                self.glow = (callout.kind, now + GLOW_MS);
            }
            if self.callout.gives_way_to(&callout, now) {
                self.callout = callout;
            }
        }
        if update.played.is_some() || update.board != self.view.board {
            self.motion = self.motion_to(update).filter(|_| animate).map(|motion| (motion, now));
            let cells = update.events.iter().flat_map(|event| match (event, update.played) {
                (Event::Stone { cell }, _) => vec![*cell],
                (Event::WrongSwap, Some(Move::Swap(a, b))) => vec![a, b],
                _ => Vec::new(),
            });
            let cells = Vec::from_iter(cells);
            let until = if animate && !cells.is_empty() { now + FLASH_MS } else { 0 };
            self.flash = Flash { cells, until };
        }
        self.view = update.clone();
        if let Some(stones) = stones {
            self.label_stones(stones);
        }
    }

    pub(super) fn label_stones(&mut self, stones: &Stones) {
        let origins = stones.on_board().into_iter().chain(std::iter::repeat(Origin::Unknown));
        self.stones =
            self.view.status.stones.iter().zip(origins).map(|(&moves, origin)| Stone { moves, origin }).collect();
    }

    pub fn call_out(&mut self, bad_news: &str, now: u64) {
        self.callout = Callout::setback(bad_news, now);
    }

    /// How the board on screen becomes the update's. `None` also when updates between the two were skipped.
    fn motion_to(&self, update: &Update) -> Option<Motion> {
        match (self.view.board, update.played?, self.game.family()) {
            (Board::Tiles(before), Move::Slide(direction), Family::Tiles(merging)) => {
                let paths = before.paths(merging, direction);
                let slide = Slide { before, stones: self.stones.clone(), paths };
                is_next_slide(self.game, &self.view, update).then_some(Motion::Slide(slide))
            }
            (Board::Gems(before), Move::Swap(a, b), Family::Gems(clearing)) => {
                Cascade::of(clearing, before, (a, b), &update.events).map(Motion::Cascade)
            }
            _ => None,
        }
    }

    /// When the last move's animation ends.
    pub fn still_at(&self) -> u64 {
        match &self.motion {
            Some((Motion::Cascade(cascade), began)) => began + cascade.ms(),
            Some((Motion::Slide(_), began)) => began + self.slide_ms,
            None => 0,
        }
    }

    fn running(&self, now: u64) -> Option<(&Motion, u64)> {
        let (motion, began) = self.motion.as_ref().filter(|_| now < self.still_at())?;
        Some((motion, now.saturating_sub(*began)))
    }

    pub fn wake_at(&self, now: u64) -> Option<u64> {
        let frame = self.running(now).map(|(motion, elapsed)| match motion {
            Motion::Slide(_) => now + Slide::still_for(elapsed).unwrap_or(FRAME_MS),
            Motion::Cascade(_) => now + FRAME_MS,
        });
        frame.into_iter().chain([self.flash.until, self.callout.until, self.glow.1]).filter(|&at| at > now).min()
    }

    /// The largest board that fits in `space`, or the smallest there is.
    pub fn size(&self, space: Size) -> Size {
        if self.game.merging().is_some() { tiles::size(space) } else { gems::size(space) }
    }

    /// `opponent` is named on the stones that they sent.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect, now: u64, marks: Marks, opponent: Option<&Person>) {
        let flashing = if now < self.flash.until { self.flash.cells.as_slice() } else { &[] };
        let (slide, cascade) = match self.running(now) {
            Some((Motion::Slide(slide), elapsed)) => (Some((slide, elapsed)), None),
            Some((Motion::Cascade(cascade), elapsed)) => (None, cascade.frame(elapsed)),
            None => (None, None),
        };
        match &self.view.board {
            Board::Tiles(grid) => tiles::draw(canvas, area, grid, &self.stones, slide, flashing, opponent),
            Board::Gems(grid) => {
                gems::draw(canvas, area, &cascade.unwrap_or_else(|| Frame::still(*grid, flashing.into())), marks)
            }
            _ => {}
        }
        let (kind, until) = self.glow;
        if now < until && !self.is_squeezed(area) {
            canvas.ring(area, kind.style(canvas.theme).reversed());
        }
        if let Some(Move::Slide(direction)) = marks.hint {
            tiles::point(canvas, area, direction);
        }
    }

    /// Whether the board is drawn with no edge above and below it.
    fn is_squeezed(&self, area: Rect) -> bool {
        self.game.merging().is_some() && tiles::is_squeezed(area)
    }

    pub fn draw_callout(&self, canvas: &mut Canvas, area: Rect, now: u64, opponent: Option<&Person>) {
        if now < self.callout.until {
            self.callout.draw(canvas, area, opponent);
        }
    }
}

#[cfg(test)]
mod tests {
    use tileduel_shared::versus::{Input, Match, Setup};
    use tileduel_shared::{Direction, Mode, Side};

    use super::*;

    #[test]
    fn a_plain_slide_asks_for_no_frame_once_it_has_ended() {
        let mut game = Match::new(Setup { game: Game::Classic, mode: Mode::Race, seed: 5 });
        let mut board = BoardView::new(Game::Classic, game.lanes()[Side::First].view());
        let mut updates = Vec::new();
        game.apply(Side::First, 0, Input::Move(Move::Slide(Direction::Up)), &mut updates);
        board.show(&updates[0], None, 0, true);
        assert_eq!(board.wake_at(0), Some(FRAME_MS));
        assert_eq!(board.wake_at(Slide::MS), None);
    }
}
