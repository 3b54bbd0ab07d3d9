//! The boards of a Royale: all of them small, or one at a duel's size beside the others.

use ratatui::layout::{Rect, Size};
use tileduel_shared::protocol::Player;
use tileduel_shared::versus::Reason;
use tileduel_shared::versus::royale::{Exits, Report, TARGET_EVERY};
use tileduel_shared::{Game, Mode, Update};

use super::mini_board::{self, MiniBoard};
use super::pair_layout::PairLayout;
use super::side::{self, FullSide};
use super::{BoardView, Canvas, Goal, SideInfo, centred, row};
use crate::calendar::clock;
use crate::input::Action;
use crate::story::SideStory;
use crate::words::{Person, ordinal, short_name};

/// The side that is drawn at full size.
pub(crate) struct Featured {
    pub side: usize,
    pub info: SideInfo,
}

pub(crate) struct Crowd {
    game: Game,
    goal: Goal,
    pub players: Vec<Player>,
    pub stories: Vec<SideStory>,
    boards: Vec<BoardView>,
    pub exits: Exits,
    /// Each side's, once the match has ended.
    pub places: Option<Vec<u8>>,
}

impl Crowd {
    pub fn new((game, mode): (Game, Mode), players: Vec<Player>, views: Vec<Update>, exits: Exits) -> Crowd {
        let mut stories: Vec<SideStory> = views.into_iter().map(SideStory::new).collect();
        let mut boards = Vec::new();
        for story in &mut stories {
            story.stones.is_under_pressure = true;
            boards.push_mut(BoardView::new(game, story.view.clone())).label_stones(&story.stones);
        }
        Crowd { game, goal: Goal::of(game, mode), players, stories, boards, exits, places: None }
    }

    pub fn show(&mut self, report: &Report, now: u64, animate: bool) {
        match *report {
            Report::Update(side, ref update) => {
                self.stories[side].follow(self.game, update);
                self.boards[side].show(update, Some(&self.stories[side].stones), now, animate);
            }
            Report::Attack(attack) => {
                self.stories[usize::from(attack.to)].stones.expect(attack.amount, attack.arrives_at)
            }
            Report::Exit(side, exit) => self.exits.0[side] = Some(exit),
        }
    }

    /// A side's place, as soon as nothing can change it.
    pub fn place(&self, side: usize) -> Option<usize> {
        if let Some(places) = &self.places {
            return Some(places[side].into());
        }
        let own = self.exits.of(side).filter(|exit| exit.reason != Reason::Aborted)?;
        let exits = self.exits.0.iter();
        let ahead = match own.reason {
            Reason::Goal => exits.flatten().filter(|exit| exit.reason == Reason::Goal && exit.at < own.at).count(),
            _ if self.goal.is_battle() => exits.filter(|exit| exit.is_none_or(|exit| exit.at > own.at)).count(),
            _ => return None,
        };
        Some(ahead + 1)
    }

    /// The side after or before one, among those that still play. All boards together, `None`, is one stop of the round.
    pub fn step(&self, from: Option<usize>, forward: bool) -> Option<usize> {
        let mut sides = (0..self.players.len()).filter(|&side| self.places.is_some() || self.exits.of(side).is_none());
        match from {
            _ if forward => sides.find(|&side| Some(side) > from),
            Some(from) => sides.rfind(|&side| side < from),
            None => sides.next_back(),
        }
    }

    pub fn wake_at(&self, featured: usize, now: u64) -> Option<u64> {
        self.boards[featured].wake_at(now)
    }

    /// For how much of match time the featured side's countdown and charges stay as they are.
    pub fn counters_change_in(&self, featured: usize, time: u32) -> Option<u32> {
        side::counters_change_in(&self.boards[featured], time)
    }

    /// Gives the first row that is free under the boards.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect, featured: Option<&Featured>, time: u32, now: u64) -> u16 {
        let Some(&Featured { side, ref info }) = featured else {
            return self.draw_small(canvas, area, featured, time).bottom();
        };
        let layout = PairLayout::new(area, &self.boards[side], self.goal.is_battle(), canvas.ascii).left;
        let opponent = Person::rival();
        let full =
            FullSide { goal: self.goal, board: &self.boards[side], stones: &self.stories[side].stones, info, opponent };
        full.draw(canvas, &layout, time, now);
        let x = (layout.queue.right() + 1).min(area.right());
        let beside = Rect { x, width: area.right() - x, height: area.height - 1, ..area };
        let used = self.draw_small(canvas, beside, featured, time);
        let aim = Rect { y: used.bottom(), height: 1, ..beside };
        self.draw_aim(canvas, aim, side, info.is_you, time);
        aim.bottom().max(layout.callout.bottom())
    }

    /// Every side but the player's own, as large as there is room for. Gives the area that they take.
    fn draw_small(&self, canvas: &mut Canvas, area: Rect, featured: Option<&Featured>, time: u32) -> Rect {
        let theme = canvas.theme;
        let is_own = |side: &usize| featured.is_some_and(|featured| featured.side == *side && featured.info.is_you);
        let sides: Vec<usize> = (0..self.players.len()).filter(|side| !is_own(side)).collect();
        let (size, columns, rows) = arrange(self.game, area, sides.len() as u16);
        // A blank row parts the rows of boards, where there is room for that.
        let pitch = size.height + u16::from((size.height + 1) * rows <= area.height + 1);
        let whole = centred(area, columns * size.width, (rows - 1) * pitch + size.height);
        let enlarged = featured.map(|featured| featured.side);
        let target = enlarged.and_then(|side| self.target(side, time));
        for (slot, side) in (0..).zip(sides) {
            let spot = Rect::new(
                whole.x + slot % columns * size.width,
                whole.y + slot / columns * pitch,
                size.width,
                size.height,
            );
            let mark = match Some(side) {
                side if side == target => Some(("▸", theme.accent.reversed())),
                side if side == enlarged => Some(("", theme.bright)),
                _ => None,
            };
            let (name, view) = (short_name(&self.players[side].name), &self.boards[side].view);
            MiniBoard { game: self.game, goal: self.goal, name, view, mark, notice: self.notice(side) }
                .draw(canvas, spot);
            canvas.hotspot(spot, Action::Pick(side));
        }
        whole
    }

    fn target(&self, side: usize, time: u32) -> Option<usize> {
        self.exits.target(side, time).filter(|_| self.goal.is_battle() && self.places.is_none())
    }

    fn notice(&self, side: usize) -> Option<[String; 2]> {
        let Some(exit) = self.exits.of(side) else {
            let is_away = self.boards[side].view.status.away_until.is_some() && self.places.is_none();
            return is_away.then(|| ["link".into(), "lost".into()]);
        };
        let how = match exit.reason {
            Reason::KnockedOut => "K.O.".into(),
            Reason::Goal => clock(exit.at.into()),
            Reason::Jammed => "jammed".into(),
            Reason::Time => "time".into(),
            _ => "out".into(),
        };
        Some([self.place(side).map(ordinal).unwrap_or_default(), how])
    }

    /// Whom a side attacks, and who is next.
    fn draw_aim(&self, canvas: &mut Canvas, line: Rect, side: usize, is_you: bool, time: u32) {
        let theme = canvas.theme;
        let Some(target) = self.target(side, time) else { return };
        let name = |side: usize| short_name(&self.players[side].name);
        let turns_in = TARGET_EVERY - time % TARGET_EVERY;
        let next = self.target(side, time.saturating_add(turns_in)).filter(|&next| next != target);
        let then = next.map(|next| format!(" ({} in {} s)", name(next), turns_in.div_ceil(1000))).unwrap_or_default();
        let lead = if is_you { "You attack " } else { "Attacks " };
        canvas.spans(row(line, 0), &[(lead, theme.dim), (name(target), theme.accent), (&then, theme.dim)]);
    }
}

/// The size of each small board, and the columns and rows of them.
fn arrange(game: Game, area: Rect, count: u16) -> (Size, u16, u16) {
    let grid = |size: Size| {
        let rows = count.div_ceil((area.width / size.width).max(1));
        (size, count.div_ceil(rows), rows)
    };
    let fits = |&(size, columns, rows): &(Size, u16, u16)| {
        columns * size.width <= area.width && rows * size.height <= area.height
    };
    let grids: Vec<_> = mini_board::sizes(game).map(grid).collect();
    grids.iter().copied().find(fits).unwrap_or(grids[grids.len() - 1])
}
