//! What stands around the boards of a live match, or over one: the clock, the chat, a pause, a lost life.

use ratatui::layout::Rect;
use tileduel_shared::link::Page;
use tileduel_shared::versus::rules;
use tileduel_shared::{Mode, Update};

use super::Controls;
use super::status::Status;
use crate::calendar::clock;
use crate::context::Context;
use crate::input::Action;
use crate::online::{Activity, Channel, MatchView, Timeline};
use crate::screens::{Areas, link_lead};
use crate::story::SideStory;
use crate::widgets::{self, Canvas, Goal, Overlay, draw_chat};
use crate::words::{Person, idle_warning, why_jammed};

const CHAT_HISTORY_ROWS: u16 = 8;

/// How the player comes to see the match, for its title.
pub(in crate::screens) fn seen_as(context: &Context) -> &'static str {
    match context.session.as_ref().map(|session| session.activity()) {
        Some(Activity::Watching(_, Channel::Tv)) => " · TV",
        Some(Activity::Watching(_, Channel::Player(_))) => " · following",
        _ if context.view().is_some_and(MatchView::is_own) => "",
        _ => " · watching",
    }
}

pub(in crate::screens) fn draw_clock(canvas: &mut Canvas, header: Rect, view: &MatchView, time: u32) {
    let theme = canvas.theme;
    let (game, mode) = view.game_and_mode();
    let limit = view.timeline().limit();
    let style = if time.saturating_add(30_000) >= limit { theme.bad } else { theme.text.bold() };
    let (limit, factor) = match (view, Goal::of(game, mode), rules::damage_factor(time)) {
        // Its pressure ends a Royale Battle long before its limit.
        (MatchView::Royale(_), ..) if mode == Mode::Battle => match rules::pressure(time) {
            1 => (None, String::new()),
            pressure => (None, format!(" pressure {pressure}")),
        },
        (_, Goal::Health(_), factor @ 2..) => (Some(limit), format!(" ×{factor}")),
        _ => (Some(limit), String::new()),
    };
    let of_limit = limit.map(|limit| format!(" / {}", clock(limit.into()))).unwrap_or_default();
    canvas.spans(header, &[(&clock(time.into()), style), (&of_limit, theme.dim), (&factor, theme.bad)]);
}

pub(in crate::screens) fn draw_pause(canvas: &mut Canvas, body: Rect, controls: &Controls, context: &Context) {
    let note = format!("{} plays on, after a countdown.", context.keymap.label(Action::Pause));
    widgets::draw_pause(canvas, body, if controls.question.is_some() { "" } else { &note });
}

/// Of the match in view, unless it is being played or is TV's own, which is not kept.
pub(in crate::screens) fn link(context: &Context) -> Option<String> {
    let view = context.view().filter(|view| !view.is_at_stake() && view.people().count() > 0)?;
    context.link_to(Page::Match(view.id()))
}

/// Draws the match's link in the last row of a result's area, and gives the other rows.
pub(in crate::screens) fn draw_link_under(canvas: &mut Canvas, body: Rect, context: &Context) -> Rect {
    widgets::draw_link_under(canvas, body, &link_lead(context), link(context))
}

/// For a match that is over, where there is no row to spare.
pub(in crate::screens) fn link_as_status(context: &Context) -> Option<Status> {
    let is_over = context.view().is_some_and(MatchView::is_over);
    let link = link(context).filter(|_| is_over && context.chat(false).next().is_none())?;
    Some((link_lead(context) + &link, context.theme.dim))
}

/// The status line if there is one, and otherwise the chat, from the row `chat_from` down.
pub(in crate::screens) fn draw_foot(
    canvas: &mut Canvas,
    areas: Areas,
    chat_from: u16,
    status: Option<Status>,
    context: &Context,
) {
    let rows = Rect { y: chat_from, height: areas.status.bottom().saturating_sub(chat_from), ..areas.status };
    match status {
        Some((warning, style)) => canvas.centre(areas.status, &warning, style),
        None => draw_chat(canvas, rows, context.chat(false)),
    }
    if context.is_chatting() && context.chat(false).next().is_some() {
        let half = areas.body.width / 2;
        let y = areas.body.bottom() - 1 - CHAT_HISTORY_ROWS;
        let inside = canvas.panel(Rect::new(half, y, half, CHAT_HISTORY_ROWS), "Chat");
        draw_chat(canvas, inside, context.chat(false));
    }
}

/// The warning under the player's own board.
pub(in crate::screens) fn idle_alert(timeline: &Timeline, now: u64) -> Option<String> {
    idle_warning(timeline.idle_stone_in().filter(|_| timeline.is_running(now))?)
}

pub(in crate::screens) fn last_jam(story: &SideStory, opponent: &Person) -> String {
    story.jams.last().map(|jam| why_jammed(jam, opponent)).unwrap_or_default()
}

/// What covers a board that is still in play: a bad link, or a lost life.
pub(in crate::screens) fn mishap(
    story: &SideStory,
    is_you: bool,
    opponent: &Person,
    context: &Context,
) -> Option<Overlay> {
    let view = context.view().filter(|view| view.timeline().is_running(context.now))?;
    let time = view.timeline().time();
    let Update { at, locked_ms, ref status, .. } = story.view;
    if is_you && context.session.as_ref()?.is_stalling(context.now) {
        return Some(Overlay::Words("The link is stalling".into()));
    }
    if let Some(until) = status.away_until.filter(|_| !status.done) {
        return Some(Overlay::Words(format!("Disconnected: loses in {} s", until.saturating_sub(time).div_ceil(1000))));
    }
    let is_dealing = view.game_and_mode().0.merging().is_some() && at.saturating_add(locked_ms) > time;
    is_dealing.then(|| Overlay::Blow("JAM", format!("One life lost. {}", last_jam(story, opponent))))
}

/// When the clock or a warning next changes, or else the boards' `counters`, which are in match time from now.
pub(in crate::screens) fn next_change(timeline: &Timeline, counters: Option<u32>, now: u64) -> Option<u64> {
    if timeline.is_held {
        return None;
    }
    if !timeline.is_running(now) {
        return Some(now + u64::from(timeline.countdown(now).saturating_sub(1) % 1000 + 1));
    }
    let idle = timeline.idle_stone_in().map(|ms| ms.saturating_sub(1) % 1000 + 1);
    let waits = [Some(1000 - timeline.time() % 1000), Some(timeline.locked_ms()), counters, idle];
    waits.into_iter().flatten().filter(|&ms| ms > 0).map(|ms| now + u64::from(ms)).min()
}
