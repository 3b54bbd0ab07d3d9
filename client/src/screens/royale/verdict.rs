//! How a Royale went, in words: for one side, and as a whole.

use ratatui::style::Style;
use tileduel_shared::protocol::{Exit, RoyaleEnd};
use tileduel_shared::versus::Reason;

use crate::calendar::clock;
use crate::theme::Theme;
use crate::widgets::Crowd;
use crate::words::{Person, ordinal, short_name};

fn person(crowd: &Crowd, side: usize, you: Option<usize>) -> Person {
    Person::of(&crowd.players[side], Some(side) == you)
}

/// A sentence on how a side stopped, with its place if that is settled.
pub(super) fn exit_in_words(crowd: &Crowd, side: usize, you: Option<usize>) -> String {
    let who = person(crowd, side, you);
    let Some(exit) = crowd.exits.of(side) else { return format!("{} lasted to the end.", who.subject()) };
    let by = exit.by.map(usize::from).filter(|&by| by < crowd.players.len());
    let time = clock(exit.at.into());
    let what = match (exit.reason, by.map(|by| person(crowd, by, you))) {
        (Reason::KnockedOut, Some(by)) => format!("{} knocked {} out at {time}", by.subject(), who.who()),
        (Reason::KnockedOut, None) => format!("{} {} knocked out at {time}", who.subject(), who.was()),
        (Reason::Goal, _) => format!("{} finished in {time}", who.subject()),
        (Reason::Jammed, _) => format!("{} jammed, and the score stands", who.subject()),
        (Reason::Time, _) => format!("Time ran out for {}", who.who()),
        (Reason::Forfeited, _) => format!("{} made no valid move for 30 s", who.subject()),
        (Reason::Disconnected, _) => format!("{} {} disconnected for 30 s", who.subject(), who.was()),
        (Reason::Aborted, _) => format!("{} went out without a move", who.subject()),
        _ => format!("{} resigned at {time}", who.subject()),
    };
    match crowd.place(side) {
        Some(place) => format!("{what}: {} of {}.", ordinal(place), crowd.players.len()),
        None => format!("{what}."),
    }
}

/// The same in a table's column.
pub(super) fn exit_in_brief(exit: Option<Exit>) -> String {
    let Some(exit) = exit else { return "lasted".into() };
    let word = match exit.reason {
        Reason::KnockedOut => "out",
        Reason::Goal => "finished",
        Reason::Jammed => "jammed",
        Reason::Time => return "lasted".into(),
        Reason::Aborted => return "never moved".into(),
        Reason::Forfeited => "idle",
        Reason::Disconnected => "dropped",
        _ => "resigned",
    };
    format!("{word} {}", clock(exit.at.into()))
}

fn winners(end: &RoyaleEnd) -> Vec<usize> {
    (0..end.places.len()).filter(|&side| end.places[side] == 1).collect()
}

pub(super) fn banner(crowd: &Crowd, end: &RoyaleEnd, you: Option<usize>, theme: &Theme) -> (String, Style) {
    match (you.map(|you| end.places[you]), &winners(end)[..]) {
        _ if end.reason.is_abort() => ("Aborted".into(), theme.warning),
        (Some(1), [_]) => ("You win!".into(), theme.good),
        (Some(place), _) => (format!("{} of {}", ordinal(place.into()), end.places.len()), theme.accent),
        (None, &[winner]) => (format!("{} wins", short_name(&crowd.players[winner].name)), theme.good),
        (None, _) => ("Draw".into(), theme.warning),
    }
}

pub(super) fn sentence(crowd: &Crowd, end: &RoyaleEnd, you: Option<usize>) -> String {
    let winner = match (end.reason, &winners(end)[..]) {
        (Reason::Aborted, _) => return "Nobody moved, so this match counts for nobody.".into(),
        (Reason::Interrupted, _) => {
            return "The server restarted and nobody came back, so it counts for nobody.".into();
        }
        (Reason::Fault, _) => return "The server failed in this match, so it counts for nobody.".into(),
        (Reason::Resigned, _) => "Only bots were left, so it was cut short.".into(),
        (Reason::KnockedOut, &[winner]) => {
            format!("{} had the last board standing.", person(crowd, winner, you).subject())
        }
        (Reason::Goal, &[winner]) => format!("{} finished first.", person(crowd, winner, you).subject()),
        (_, &[winner]) => {
            format!("{} {} ahead at the end.", person(crowd, winner, you).subject(), person(crowd, winner, you).was())
        }
        _ => "First place is shared.".into(),
    };
    match you.filter(|&you| end.places[you] > 1) {
        Some(you) => format!("{winner} {}", exit_in_words(crowd, you, Some(you))),
        None => winner,
    }
}
