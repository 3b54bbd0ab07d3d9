//! The line under the boards, when something matters more than the chat.

use ratatui::style::Style;
use tileduel_shared::Side;

use super::drawing::DuelView;
use super::verdict::people;
use super::{Question, has_moved};
use crate::input::Action;
use crate::screens::choosing::goal;
use crate::theme::Theme;
use crate::words::why_jammed;

/// A player who must move within this long is warned.
const WARN_WITHIN_MS: u32 = 10_000;
/// The reason for a lost life stays this long, as there is little time to read it on the board.
const JAM_TOLD_MS: u32 = 8_000;

pub(super) fn most_pressing(view: &DuelView, theme: &Theme) -> Option<(String, Style)> {
    let duel = view.duel;
    let now = view.context.now;
    let key = |action| view.context.keymap.label(action);
    let seconds = duel.timeline.countdown(now).div_ceil(1000);
    if let Some(question) = view.screen.question {
        let give_up = if has_moved(duel) { "Resign" } else { "Abort" };
        let and_quit = if question == Question::Quit { " and quit" } else { "" };
        return Some((
            format!(" {give_up} this match{and_quit}? ({}/{}) ", key(Action::Yes), key(Action::New)),
            theme.bad.reversed(),
        ));
    }
    let hurry = duel.timeline.lane().and_then(|lane| lane.must_move_by()).map(|by| by.saturating_sub(duel.timeline.time()));
    let offer = Side::BOTH.into_iter().find(|&side| duel.rematch[side]);
    let gone =
        Side::BOTH.into_iter().find(|&side| duel.left[side] && duel.start.you != Some(side) && duel.end.is_some());
    let has_built_in_bot = Side::BOTH.into_iter().any(|side| duel.bot_level(side).is_some());
    let text = match (hurry, offer, gone) {
        _ if view.session.is_restarting() && !duel.is_over() => {
            "The server is restarting. Your match is saved; reconnecting…".into()
        }
        _ if !view.session.is_up() => "Connection lost; reconnecting…".into(),
        _ if view.session.is_stalling(now) => {
            "The link is stalling. You can move again once the server answers.".into()
        }
        _ if duel.missed => "The match ended while you were away.".into(),
        _ if duel.end.as_ref().is_some_and(|end| end.unsaved) => {
            "This result is not saved yet: the server's database is down.".into()
        }
        _ if view.screen.hides_boards(view.session) => return None,
        _ if duel.start.paused_ms.is_some() && !duel.is_over() && has_built_in_bot => "The match is paused.".into(),
        _ if duel.start.paused_ms.is_some() && !duel.is_over() => {
            format!("The server is back. Waiting {seconds} s for both players…")
        }
        _ if seconds > 0 && !duel.is_over() && duel.start.clock_ms > 0 => {
            return Some((format!("Starting in {seconds}, from where the match stood."), theme.accent));
        }
        _ if seconds > 0 && !duel.is_over() => {
            let goal = goal(duel.start.game, duel.start.mode);
            return Some((format!("Starting in {seconds}. {goal}."), theme.accent));
        }
        (Some(ms @ ..WARN_WITHIN_MS), ..) => {
            let fate = if has_moved(duel) { "you forfeit" } else { "the match is aborted" };
            return Some((format!(" Move within {} s, or {fate}! ", ms.div_ceil(1000)), theme.bad.reversed()));
        }
        (_, _, Some(gone)) => format!("{} has left, so there is no rematch.", duel.start.sides[gone].name),
        (_, Some(side), _) if duel.start.you == Some(side) => "Rematch offered…".into(),
        (_, Some(side), _) if duel.start.you.is_some() => {
            format!("{} wants a rematch: press {}.", duel.start.sides[side].name, key(Action::Rematch))
        }
        _ => recent_jam(view)?,
    };
    Some((text, theme.warning))
}

fn recent_jam(view: &DuelView) -> Option<String> {
    let you = view.duel.start.you.filter(|_| !view.duel.is_over())?;
    let jam = view.pair.story.sides[you].jams.last()?;
    let is_recent = view.duel.timeline.time() < jam.at.saturating_add(JAM_TOLD_MS);
    is_recent.then(|| format!("Jammed. {}", why_jammed(jam, &people(view.duel)[you.other()])))
}
