//! What the match screen shows over and around the two boards, or in their place.

use ratatui::layout::Rect;
use tileduel_shared::protocol::End;
use tileduel_shared::versus::Reason;
use tileduel_shared::{Board, Mode, Side, Sides, Update};

use super::verdict::{self, people};
use super::{DuelScreen, result, status};
use crate::context::Context;
use crate::online::{Duel, MatchView};
use crate::screens::Areas;
use crate::screens::in_match::status::most_pressing;
use crate::screens::in_match::surround;
use crate::widgets::{Canvas, Marks, Overlay, SideInfo, row};
use crate::words::series_standing;

pub(super) struct DuelView<'a> {
    pub screen: &'a DuelScreen,
    pub context: &'a Context,
    pub view: &'a MatchView,
    pub duel: &'a Duel,
}

impl DuelView<'_> {
    pub fn draw(&self, canvas: &mut Canvas, areas: Areas) {
        let DuelView { screen, context, view, duel } = *self;
        let time = duel.shown_time();
        surround::draw_clock(canvas, areas.header, view, time);

        let mut chat_from = areas.status.y;
        let result = screen.shown_result(context.now).zip(duel.end.as_ref());
        if let Some((ending, end)) = result {
            let body = surround::draw_link_under(canvas, areas.body, context);
            result::draw(canvas, body, self, end, ending);
        } else if screen.controls.hides_boards(context) {
            surround::draw_pause(canvas, areas.body, &screen.controls, context);
        } else {
            let sides = Sides::from_fn(|side| self.side_info(side));
            let callouts = screen.pair.draw(canvas, areas.body, &sides, time, context.now);
            chat_from = callouts.bottom();
            if let Some(end) = &duel.end {
                self.draw_short_result(end, canvas, callouts);
            }
        }
        let status = most_pressing(&screen.controls, view, context).or_else(|| status::news(self));
        let status = status.or_else(|| surround::link_as_status(context).filter(|_| result.is_none()));
        surround::draw_foot(canvas, areas, chat_from, status, context);
    }

    fn side_info(&self, side: Side) -> SideInfo {
        let duel = self.duel;
        let is_you = duel.start.you == Some(side);
        SideInfo {
            marks: if is_you { self.screen.controls.marks(self.view) } else { Marks::default() },
            overlay: self.overlay(side),
            alert: surround::idle_alert(&duel.timeline, self.context.now).filter(|_| is_you),
            ..SideInfo::new(duel.start.sides[side].player(), is_you)
        }
    }

    fn overlay(&self, side: Side) -> Option<Overlay> {
        let duel = self.duel;
        let now = self.context.now;
        let is_you = duel.start.you == Some(side);
        let (story, opponent) = (&self.screen.pair.story.sides[side], &people(duel)[side.other()]);
        if let Some(end) = &duel.end {
            self.screen.ending.as_ref().filter(|ending| now < ending.blow_until)?;
            return match end.reason {
                Reason::KnockedOut if end.winner != Some(side) => {
                    Some(Overlay::Blow("K.O.", surround::last_jam(story, opponent)))
                }
                Reason::Goal if end.winner != Some(side.other()) => Some(Overlay::Words("At the goal!".into())),
                _ => None,
            };
        }
        if duel.start.paused_ms.is_none() && duel.timeline.countdown(now) > 0 && !duel.is_over() {
            // The player's own board stays clear, to plan the first moves on.
            return (!is_you).then(|| Overlay::Countdown(duel.timeline.countdown(now).div_ceil(1000)));
        }
        if duel.timeline.is_running(now)
            && story.view.status.done
            && duel.start.mode == Mode::Race
            && is_jammed(&story.view)
        {
            return Some(Overlay::Words("Jammed: the score stands".into()));
        }
        surround::mishap(story, is_you, opponent, self.context)
    }

    fn draw_short_result(&self, end: &End, canvas: &mut Canvas, area: Rect) {
        let theme = canvas.theme;
        let (banner, style) = verdict::banner(self.duel, end, self.context);
        let series = self.context.party().and_then(series_standing).unwrap_or_default();
        let reason = format!("{} {series}", verdict::in_brief(self.duel, end));
        canvas.fill(area, " ", theme.text);
        canvas.spans(
            row(area, 0),
            &[(&format!(" {banner} "), style.reversed()), (&format!(" {}", reason.trim_end()), theme.text)],
        );
    }
}

fn is_jammed(view: &Update) -> bool {
    matches!(view.board, Board::Tiles(grid) if !grid.can_move())
}
