//! What the match screen shows over and around the two boards, or in their place.

use ratatui::layout::Rect;
use tileduel_shared::protocol::End;
use tileduel_shared::versus::{Reason, rules};
use tileduel_shared::{Board, Mode, Side, Sides, Update};

use super::verdict::{self, people};
use super::{DuelScreen, result, status};
use crate::calendar::clock;
use crate::context::Context;
use crate::input::Action;
use crate::online::{Duel, Session};
use crate::screens::Areas;
use crate::widgets::{BoardPair, Canvas, Goal, Marks, Overlay, SideInfo, draw_chat, draw_pause, row};
use crate::words::{idle_warning, why_jammed};

const CHAT_HISTORY_ROWS: u16 = 8;

pub(super) struct DuelView<'a> {
    pub screen: &'a DuelScreen,
    pub context: &'a Context,
    pub session: &'a Session,
    pub duel: &'a Duel,
    pub pair: &'a BoardPair,
}

impl DuelView<'_> {
    pub fn draw(&self, canvas: &mut Canvas, areas: Areas) {
        let theme = canvas.theme;
        let DuelView { screen, context, duel, pair, .. } = *self;
        let limit = rules::time_limit(duel.start.mode);
        let time = duel.confirmed.iter().map(|view| view.at).fold(duel.timeline.time(), u32::max);
        let style = if time.saturating_add(30_000) >= limit { theme.bad } else { theme.text.bold() };
        let factor = match (Goal::of(duel.start.game, duel.start.mode), rules::damage_factor(time)) {
            (Goal::Health(_), factor @ 2..) => format!(" ×{factor}"),
            _ => String::new(),
        };
        let of_limit = format!(" / {}", clock(limit.into()));
        canvas.spans(areas.header, &[(&clock(time.into()), style), (&of_limit, theme.dim), (&factor, theme.bad)]);

        let mut chat_from = areas.status.y;
        if let Some((ending, end)) = screen.shown_result(context.now).zip(duel.end.as_ref()) {
            result::draw(canvas, areas.body, self, end, ending);
        } else if screen.hides_boards(self.session) {
            let note = format!("{} plays on, after a countdown.", context.keymap.label(Action::Pause));
            draw_pause(canvas, areas.body, if screen.question.is_some() { "" } else { &note });
        } else {
            let sides = Sides::from_fn(|side| self.side_info(side, &pair.boards[side].view));
            let callouts = pair.draw(canvas, areas.body, &sides, time, context.now);
            chat_from = callouts.bottom();
            if let Some(end) = &duel.end {
                self.draw_short_result(end, canvas, callouts);
            }
        }
        match status::most_pressing(self, theme) {
            Some((warning, style)) => canvas.centre(areas.status, &warning, style),
            None => {
                let rows =
                    Rect { y: chat_from, height: areas.status.bottom().saturating_sub(chat_from), ..areas.status };
                draw_chat(canvas, rows, context.chat(false));
            }
        }
        if context.is_chatting() && context.chat(false).next().is_some() {
            let half = areas.body.width / 2;
            let y = areas.body.bottom() - 1 - CHAT_HISTORY_ROWS;
            let inside = canvas.panel(Rect::new(half, y, half, CHAT_HISTORY_ROWS), "Chat");
            draw_chat(canvas, inside, context.chat(false));
        }
    }

    fn side_info(&self, side: Side, view: &Update) -> SideInfo {
        let duel = self.duel;
        let is_you = duel.start.you == Some(side);
        let marks = Marks {
            cursor: (is_you && duel.is_at_stake()).then_some(self.screen.cursor),
            hint: duel.timeline.held_swap().filter(|_| is_you),
        };
        let idle_in = idle_stone_in(duel).filter(|_| is_you && duel.timeline.is_running(self.context.now));
        SideInfo {
            marks,
            overlay: self.overlay(side, view),
            alert: idle_in.and_then(idle_warning),
            ..SideInfo::new(duel.start.sides[side].player(), is_you)
        }
    }

    fn overlay(&self, side: Side, view: &Update) -> Option<Overlay> {
        let duel = self.duel;
        let now = self.context.now;
        let is_you = duel.start.you == Some(side);
        let last_jam = || {
            let jam = self.pair.story.sides[side].jams.last();
            jam.map(|jam| why_jammed(jam, &people(duel)[side.other()])).unwrap_or_default()
        };
        if let Some(end) = &duel.end {
            self.screen.ending.as_ref().filter(|ending| now < ending.blow_until)?;
            return match end.reason {
                Reason::KnockedOut if end.winner != Some(side) => Some(Overlay::Blow("K.O.", last_jam())),
                Reason::Goal if end.winner != Some(side.other()) => Some(Overlay::Words("At the goal!".into())),
                _ => None,
            };
        }
        if duel.start.paused_ms.is_none() && duel.timeline.countdown(now) > 0 && !duel.is_over() {
            // The player's own board stays clear, to plan the first moves on.
            return (!is_you).then(|| Overlay::Countdown(duel.timeline.countdown(now).div_ceil(1000)));
        }
        let is_dealing = duel.start.game.merging().is_some() && view.at.saturating_add(view.locked_ms) > duel.timeline.time();
        let words = match view.status.away_until {
            _ if !duel.timeline.is_running(now) => return None,
            _ if is_you && self.session.is_stalling(now) => "The link is stalling".into(),
            Some(until) if !view.status.done => {
                format!("Disconnected: loses in {} s", until.saturating_sub(duel.timeline.time()).div_ceil(1000))
            }
            _ if view.status.done && duel.start.mode == Mode::Race && is_jammed(view) => {
                "Jammed: the score stands".into()
            }
            _ if is_dealing => return Some(Overlay::Blow("JAM", format!("One life lost. {}", last_jam()))),
            _ => return None,
        };
        Some(Overlay::Words(words))
    }

    fn draw_short_result(&self, end: &End, canvas: &mut Canvas, area: Rect) {
        let theme = canvas.theme;
        let (banner, style) = verdict::banner(self.duel, end, theme);
        let reason = verdict::in_brief(self.duel, end);
        canvas.fill(area, " ", theme.text);
        canvas.spans(row(area, 0), &[(&format!(" {banner} "), style.reversed()), (&format!(" {reason}"), theme.text)]);
    }
}

/// How long until the player's next idle stone.
pub(super) fn idle_stone_in(duel: &Duel) -> Option<u32> {
    Some(duel.timeline.lane()?.idle_stone_at()?.saturating_sub(duel.timeline.time()))
}

fn is_jammed(view: &Update) -> bool {
    matches!(view.board, Board::Tiles(grid) if !grid.can_move())
}
