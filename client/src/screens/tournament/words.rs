//! What both of a tournament's screens say of it.

use tileduel_shared::link::Page;
use tileduel_shared::protocol::{Entrant, EntrantState, Phase, Tournament};

use crate::Address;
use crate::calendar::{self, countdown};
use crate::context::Context;
use crate::online::Target;

pub(super) fn ms_left(context: &Context) -> u64 {
    context.session.as_ref().map_or(0, |session| session.tournament().ms_left(context.now))
}

/// When the clock, which shows whole seconds, next changes.
pub(super) fn next_second(context: &Context) -> Option<u64> {
    calendar::next_second(ms_left(context), context.now)
}

/// Such as `12:30 left`.
pub(super) fn clock_in_words(tournament: &Tournament, context: &Context) -> String {
    match (tournament.phase, ms_left(context)) {
        (Phase::Upcoming, ms) => format!("Starts in {}", countdown(ms)),
        (Phase::Finished, _) => "Finished".into(),
        (Phase::Cancelled, _) => "Called off".into(),
        (_, 0) => "Last matches".into(),
        (_, ms) => format!("{} left", countdown(ms)),
    }
}

/// Such as `2048 Battle, 45 minutes, rated`.
pub(super) fn terms(tournament: &Tournament) -> String {
    let Tournament { game, mode, minutes, .. } = tournament;
    format!("{game} {mode}, {minutes} minutes, {}", if tournament.rated { "rated" } else { "unrated" })
}

/// The server as others reach it. This machine's own address for it would lead them nowhere.
pub(super) fn server(tournament: &Tournament, context: &Context) -> Option<String> {
    let own = match context.session.as_ref()?.target() {
        Target::Remote(address) => Some(address),
        _ => None,
    };
    let told = tournament.address.as_ref().filter(|_| own.is_none_or(|own| own.is_this_machine()));
    told.map(|told| told.to_string()).or(own.map(|own| own.to_string()))
}

pub(super) fn link(tournament: &Tournament, context: &Context) -> Option<String> {
    context.link_to(Page::Tournament(tournament.id))
}

/// The command that enters it, or the way through the lobby.
pub(super) fn how_to_enter(tournament: &Tournament, context: &Context) -> String {
    match server(tournament, context) {
        Some(server) => format!("tileduel play {server} --join {}", tournament.code),
        None => format!("\"Join with a code\" in the lobby, and {}", tournament.code),
    }
}

/// The command that enters it with nothing installed, if there is one.
pub(super) fn how_to_enter_by_ssh(tournament: &Tournament, context: &Context) -> Option<String> {
    let address: Address = server(tournament, context)?.parse().ok()?;
    Some(format!("ssh -tp {} {} join {}", tournament.ssh_port?, address.host(), tournament.code))
}

/// A word for someone who is not being paired, or else the mark of a streak.
pub(super) fn mark(entrant: &Entrant, phase: Phase) -> &'static str {
    match entrant.state {
        _ if phase.is_over() => "",
        EntrantState::Away => "away",
        EntrantState::Paused => "paused",
        EntrantState::Left => "left",
        _ if entrant.results.is_on_streak() => "×2",
        _ => "",
    }
}

/// The points of each result, as far back as there is room.
pub(super) fn sheet(entrant: &Entrant, width: usize) -> String {
    let digits = Vec::from_iter(entrant.results.scores().map(|score| score.points.to_string()));
    match digits.len() {
        count if 2 * count <= width + 1 => digits.join(" "),
        count if count <= width => digits.concat(),
        count => format!("…{}", digits[count + 1 - width.max(1)..].concat()),
    }
}
