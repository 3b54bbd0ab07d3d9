//! What the screen of a Royale shows over and around its boards, or in their place.

use ratatui::layout::Rect;
use tileduel_shared::versus::Reason;

use super::{RoyaleScreen, result, verdict};
use crate::context::Context;
use crate::online::{MatchView, Royale};
use crate::screens::Areas;
use crate::screens::in_match::status::{Status, most_pressing, recent_jam};
use crate::screens::in_match::surround;
use crate::widgets::{Canvas, Featured, Marks, Overlay, SideInfo, draw_countdown};
use crate::words::{Person, ordinal};

/// How long a knock-out is news, in match time.
const NEWS_MS: u32 = 3_000;
/// The same for the player's own.
const OWN_NEWS_MS: u32 = 8_000;

pub(super) struct RoyaleView<'a> {
    pub screen: &'a RoyaleScreen,
    pub context: &'a Context,
    pub view: &'a MatchView,
    pub royale: &'a Royale,
}

impl RoyaleView<'_> {
    pub fn draw(&self, canvas: &mut Canvas, areas: Areas) {
        let RoyaleView { screen, context, view, royale } = *self;
        let time = royale.confirmed.iter().map(|view| view.at).fold(royale.timeline.time(), u32::max);
        surround::draw_clock(canvas, areas.header, view, time);

        let mut chat_from = areas.status.y;
        let has_row_for_link = screen.shows_result(context.now) && result::least_rows(royale) < areas.body.height;
        if has_row_for_link {
            let body = surround::draw_link_under(canvas, areas.body, context);
            result::draw(canvas, body, self);
        } else if screen.shows_result(context.now) {
            result::draw(canvas, areas.body, self);
        } else if screen.controls.hides_boards(context) {
            surround::draw_pause(canvas, areas.body, &screen.controls, context);
        } else {
            let featured =
                screen.featured(royale, context.now).map(|side| Featured { side, info: self.side_info(side) });
            chat_from = screen.crowd.draw(canvas, areas.body, featured.as_ref(), time, context.now);
            let countdown = royale.timeline.countdown(context.now);
            if countdown > 0 && !royale.timeline.is_paused() && royale.is_at_stake() {
                // The player's own board stays clear, to plan the first moves on.
                let half = areas.body.width / 2;
                draw_countdown(canvas, Rect { x: half, width: half, ..areas.body }, countdown.div_ceil(1000));
            }
        }
        let status = most_pressing(&screen.controls, view, context).or_else(|| self.news(time));
        let status = status.or_else(|| surround::link_as_status(context).filter(|_| !has_row_for_link));
        surround::draw_foot(canvas, areas, chat_from, status, context);
    }

    fn side_info(&self, side: usize) -> SideInfo {
        let is_you = self.royale.you() == Some(side);
        SideInfo {
            marks: if is_you { self.screen.controls.marks(self.view) } else { Marks::default() },
            overlay: self.overlay(side, is_you),
            alert: surround::idle_alert(&self.royale.timeline, self.context.now).filter(|_| is_you),
            ..SideInfo::new(self.screen.crowd.players[side].clone(), is_you)
        }
    }

    fn overlay(&self, side: usize, is_you: bool) -> Option<Overlay> {
        let crowd = &self.screen.crowd;
        let Some(exit) = crowd.exits.of(side) else {
            let has_won = crowd.place(side) == Some(1) && self.context.now < self.screen.blow_until;
            let mishap = surround::mishap(&crowd.stories[side], is_you, &Person::rival(), self.context);
            return if has_won { Some(Overlay::Finish(ordinal(1), String::new())) } else { mishap };
        };
        let words = verdict::exit_in_words(crowd, side, self.royale.you());
        match exit.reason {
            _ if self.screen.shows_boards => None,
            Reason::KnockedOut => Some(Overlay::Blow("K.O.", words)),
            Reason::Goal => Some(Overlay::Finish(crowd.place(side).map(ordinal)?, words)),
            _ => Some(Overlay::Blow("OUT", words)),
        }
    }

    /// The latest exit, for a moment. A player hears only of those that they brought about.
    fn news(&self, time: u32) -> Option<Status> {
        let RoyaleView { screen, context, royale, .. } = *self;
        if royale.is_over() || screen.controls.hides_boards(context) {
            return None;
        }
        let (crowd, you) = (&screen.crowd, royale.you());
        if let Some(jam) = you.and_then(|you| recent_jam(&crowd.stories[you], &Person::rival(), context)) {
            return Some(jam);
        }
        let exits = (0..crowd.players.len()).filter_map(|side| Some((side, crowd.exits.of(side)?)));
        let news = exits.filter(|&(side, exit)| {
            let is_for_player = exit.reason == Reason::Goal || exit.by.map(usize::from) == you;
            let lasts = if Some(side) == you { OWN_NEWS_MS } else { NEWS_MS };
            time < exit.at.saturating_add(lasts) && (is_for_player || !royale.is_at_stake())
        });
        let (side, _) = news.max_by_key(|&(side, exit)| (Some(side) == you, exit.at))?;
        Some((verdict::exit_in_words(crowd, side, you), context.theme.accent))
    }
}
