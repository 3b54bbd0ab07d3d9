//! One side's board on screen: the newest state, and the animation and words that lead up to it.

use ratatui::layout::{Rect, Size};
use tileduel_shared::{Board, Cell, Event, Game, Move, Update};

use super::gems::{self, Cascade};
use super::tiles::{self, Slide};
use super::{Canvas, Cursor};

const FRAME_MS: u64 = 16;
const FLASH_MS: u64 = 300;
const CALLOUT_MS: u64 = 1_400;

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

/// A few words under the board on what just happened.
#[derive(Default)]
struct Callout {
    words: String,
    is_bad_news: bool,
    until: u64,
}

pub(crate) struct BoardView {
    game: Game,
    pub view: Update,
    /// With the time at which it began.
    motion: Option<(Motion, u64)>,
    flash: Flash,
    callout: Callout,
}

impl BoardView {
    pub fn new(game: Game, view: Update) -> BoardView {
        BoardView { game, view, motion: None, flash: Flash::default(), callout: Callout::default() }
    }

    /// Shows an update from `now` on. A new move ends the running animation, so none ever holds up play.
    pub fn show(&mut self, update: &Update, now: u64, animate: bool) {
        let motion = self.motion_to(update);
        let (words, is_bad_news) = describe(update, update.score.saturating_sub(self.view.score), motion.as_ref());
        // Bare points do not push aside news that has had no time to be read.
        let is_news = |words: &str| words.contains(' ');
        let unread = is_news(&self.callout.words) && now + CALLOUT_MS / 2 < self.callout.until;
        if is_news(&words) || !(words.is_empty() || unread) {
            self.callout = Callout { words, is_bad_news, until: now + CALLOUT_MS };
        }
        if update.played.is_some() || update.board != self.view.board {
            self.motion = motion.filter(|_| animate).map(|motion| (motion, now));
            let cells = update.events.iter().flat_map(|event| match (event, update.played) {
                (Event::Stone { cell }, _) => vec![*cell],
                (Event::WrongSwap, Some(Move::Swap(a, b))) => vec![a, b],
                _ => Vec::new(),
            });
            self.flash = Flash { cells: cells.collect(), until: if animate { now + FLASH_MS } else { 0 } };
        }
        self.view = update.clone();
    }

    pub fn call_out(&mut self, bad_news: &str, now: u64) {
        self.callout = Callout { words: bad_news.into(), is_bad_news: true, until: now + CALLOUT_MS };
    }

    /// How the board on screen becomes the update's. `None` also when updates between the two were skipped.
    fn motion_to(&self, update: &Update) -> Option<Motion> {
        match (self.view.board, update.played?, update.events.first()) {
            (Board::Tiles(before), Move::Slide(direction), _) => {
                let merging = self.game.merging()?;
                let follows = self.view.score.checked_add(before.slide(merging, direction)?.1) == Some(update.score);
                follows.then(|| {
                    Motion::Slide(Slide {
                        before,
                        stones: self.view.status.stones.clone(),
                        paths: before.paths(merging, direction),
                    })
                })
            }
            (Board::Gems(before), Move::Swap(a, b), Some(Event::Cascade { steps })) => {
                let swapped = before.swapped(a, b)?;
                let mut cleared = swapped;
                let follows = cleared.clear().groups == steps.first()?.groups;
                follows.then(|| Motion::Cascade(Cascade { swapped, steps: steps.clone() }))
            }
            _ => None,
        }
    }

    fn running(&self, now: u64) -> Option<(&Motion, u64)> {
        let (motion, began) = self.motion.as_ref()?;
        let length = if let Motion::Cascade(cascade) = motion { cascade.ms() } else { Slide::MS };
        let elapsed = now.saturating_sub(*began);
        (elapsed < length).then_some((motion, elapsed))
    }

    pub fn wake_at(&self, now: u64) -> Option<u64> {
        let frame = self.running(now).map(|_| now + FRAME_MS);
        frame.into_iter().chain([self.flash.until, self.callout.until]).filter(|&at| at > now).min()
    }

    /// The largest board that fits in `space`, or the smallest there is.
    pub fn size(&self, space: Size) -> Size {
        if self.game.merging().is_some() { tiles::size(space) } else { gems::size(space) }
    }

    pub fn draw(&self, canvas: &mut Canvas, area: Rect, now: u64, marks: Marks) {
        let flashing = if now < self.flash.until { self.flash.cells.as_slice() } else { &[] };
        let (slide, cascade) = match self.running(now) {
            Some((Motion::Slide(slide), elapsed)) => (Some((slide, elapsed)), None),
            Some((Motion::Cascade(cascade), elapsed)) => (None, Some((cascade, elapsed))),
            None => (None, None),
        };
        match &self.view.board {
            Board::Tiles(grid) => tiles::draw(canvas, area, grid, &self.view.status.stones, slide, flashing),
            Board::Gems(grid) => gems::draw(canvas, area, grid, cascade, flashing, marks),
            _ => {}
        }
        if let Some(Move::Slide(direction)) = marks.hint {
            tiles::point(canvas, area, direction);
        }
    }

    pub fn draw_callout(&self, canvas: &mut Canvas, line: Rect, now: u64) {
        let Callout { words, is_bad_news, until } = &self.callout;
        if now < *until {
            canvas.centre(line, words, if *is_bad_news { canvas.theme.bad } else { canvas.theme.good });
        }
    }
}

/// What an update did in a few words, and whether that is bad news for its side.
fn describe(update: &Update, points: u32, motion: Option<&Motion>) -> (String, bool) {
    let chain = match motion {
        Some(Motion::Cascade(cascade)) => cascade.steps.len(),
        Some(Motion::Slide(Slide { paths, .. })) => {
            paths.iter().map(|path| paths.iter().filter(|other| other.to == path.to).count() - 1).max().unwrap_or(0)
        }
        None => 0,
    };
    let mut words = Vec::new();
    if points > 0 {
        words.push(format!("+{points}"));
    }
    if chain > 1 {
        words.push(format!("Chain ×{chain}!"));
    }
    words.extend(update.events.iter().filter_map(|event| match event {
        Event::Attack { amount, .. } => Some(format!("Attack {amount}!")),
        Event::Blocked { amount } => Some(format!("Blocked {amount}")),
        Event::Hit { damage } => Some(format!("Hit for {damage}!")),
        Event::Jammed => Some("Board jammed!".into()),
        Event::WrongSwap => Some("No run: frozen".into()),
        Event::Redealt => Some("No swaps: new deal".into()),
        _ => None,
    }));
    let is_bad = |event: &Event| matches!(event, Event::Hit { .. } | Event::Jammed | Event::WrongSwap);
    (words.join("  "), update.events.iter().any(is_bad))
}
