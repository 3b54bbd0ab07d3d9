//! The line under the boards, when something matters more than the chat.

use ratatui::style::Style;

use super::controls::{Controls, Question, is_abort};
use crate::context::Context;
use crate::online::MatchView;
use crate::screens::choosing::goal;
use crate::story::SideStory;
use crate::words::{Person, why_jammed};

/// A player who must move within this long is warned.
const WARN_WITHIN_MS: u32 = 10_000;
/// The reason for a lost life stays this long, as there is little time to read it on the board.
const JAM_TOLD_MS: u32 = 8_000;

pub(in crate::screens) type Status = (String, Style);

pub(in crate::screens) fn most_pressing(controls: &Controls, view: &MatchView, context: &Context) -> Option<Status> {
    let theme = &context.theme;
    let session = context.session.as_ref()?;
    let timeline = view.timeline();
    if let Some(question) = controls.question {
        let give_up = if is_abort(view, context) { "Abort" } else { "Resign" };
        let and_quit = if question == Question::Quit { " and quit" } else { "" };
        let question = context.keymap.question(&format!("{give_up} this match{and_quit}?"));
        return Some((format!(" {question} "), theme.bad.reversed()));
    }
    let warning = match () {
        _ if session.is_restarting() && !view.is_over() => {
            "The server is restarting. Your match is saved; reconnecting…"
        }
        _ if !session.is_up() => "Connection lost; reconnecting…",
        _ if timeline.is_held && timeline.has_resigned && view.is_at_stake() => {
            "You have given up, which counts once a server answers."
        }
        _ if timeline.is_held && !view.is_over() => "The match is paused until a server answers. Nobody loses by that.",
        _ if session.is_stalling(context.now) => "The link is stalling. You can move again once the server answers.",
        _ if view.is_missed() => "The match ended while you were away.",
        _ if view.ending().is_some_and(|ending| ending.unsaved) => {
            "This result is not saved yet: the server's database is down."
        }
        _ if view.is_over() || controls.hides_boards(context) => return None,
        _ if timeline.is_paused() && view.people().count() < 2 => "The match is paused.",
        _ => return about_the_clock(view, context),
    };
    Some((warning.into(), theme.warning))
}

fn about_the_clock(view: &MatchView, context: &Context) -> Option<Status> {
    let theme = &context.theme;
    let timeline = view.timeline();
    let seconds = timeline.countdown(context.now).div_ceil(1000);
    let is_duel = view.duel().is_some();
    if timeline.is_paused() {
        let whom = if is_duel { "both players" } else { "the others" };
        return Some((format!("The match stands still. Waiting {seconds} s for {whom}…"), theme.warning));
    }
    if seconds > 0 && timeline.is_resumed() {
        return Some((format!("Starting in {seconds}, from where the match stood."), theme.accent));
    }
    if seconds > 0 {
        let (game, mode) = view.game_and_mode();
        return Some((format!("Starting in {seconds}. {}.", goal(game, mode)), theme.accent));
    }
    let ms = timeline.lane()?.must_move_by()?.saturating_sub(timeline.time());
    let fate = match is_abort(view, context) {
        true => "the match is aborted",
        false if is_duel => "you forfeit",
        false => "you are out",
    };
    (ms < WARN_WITHIN_MS).then(|| (format!(" Move within {} s, or {fate}! ", ms.div_ceil(1000)), theme.bad.reversed()))
}

/// Why the player has just lost a life.
pub(in crate::screens) fn recent_jam(own: &SideStory, opponent: &Person, context: &Context) -> Option<Status> {
    let time = context.view().filter(|view| view.is_at_stake())?.timeline().time();
    let jam = own.jams.last().filter(|jam| time < jam.at.saturating_add(JAM_TOLD_MS))?;
    Some((format!("Jammed. {}", why_jammed(jam, opponent)), context.theme.warning))
}
