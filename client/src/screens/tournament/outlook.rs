//! What a tournament's screen says in words: what is to come, what the player waits for, and how it ended.

use ratatui::layout::Rect;
use tileduel_shared::protocol::{Entrant, EntrantState, Phase, Tournament};

use super::podium;
use super::words::{how_to_enter, server, sheet, terms};
use crate::context::Context;

use crate::widgets::{Canvas, below, draw_link};

/// Before its start, or after its end.
pub(super) fn draw_panel(tournament: &Tournament, context: &Context, canvas: &mut Canvas, area: Rect) {
    let theme = canvas.theme;
    if tournament.phase.is_over() {
        let inside = canvas.panel(area, "Podium");
        return podium::draw(tournament, canvas, inside);
    }
    let opener = tournament.opener.as_deref().unwrap_or("the host");
    let inside = canvas
        .panel(area, &format!("{} by {opener}", if tournament.private { "Hidden, and opened" } else { "Opened" }));
    let admitted = match (tournament.guests, tournament.bots) {
        (false, false) => "No guests or bots.",
        (true, false) => "Guests may enter.",
        (false, true) => "Bots may enter.",
        (true, true) => "Guests and bots may enter.",
    };
    let mut rest = canvas.paragraph(inside, &format!("{}. {admitted}", terms(tournament)), theme.text.bold());
    let rules = "A win is 2 points and a draw 1. Two wins in a row double what follows.";
    rest = canvas.paragraph(below(rest, 1), rules, theme.text);
    let server = server(tournament, context).unwrap_or("SERVER".into());
    rest = canvas.paragraph(below(rest, 1), "For a projector:", theme.dim);
    let style = if context.has_opened(tournament) { theme.good } else { theme.dim };
    canvas.paragraph(rest, &format!("tileduel watch {server} --tournament {}", tournament.id), style);
}

pub(super) fn draw_status(tournament: &Tournament, context: &Context, canvas: &mut Canvas, line: Rect) {
    let theme = canvas.theme;
    let is_down = context.session.as_ref().is_none_or(|session| !session.is_up());
    let (words, style) = match (tournament.phase, tournament.you.as_ref().map(|own| own.state)) {
        (Phase::Finished | Phase::Cancelled, _) => return,
        _ if is_down => ("Connection lost; reconnecting. Your points are kept.", theme.warning),
        (Phase::Closing, _) => ("Pairing has closed. The matches that are on still count.", theme.accent),
        (Phase::Running, _) if context.next_match_in().is_some() => ("You have an opponent.", theme.good),
        (Phase::Running, Some(EntrantState::Active)) => {
            ("Waiting for an opponent. You are paired on any screen.", theme.accent)
        }
        (_, Some(EntrantState::Paused)) => ("You are paused, and are not paired until you play on.", theme.warning),
        _ => {
            return draw_link(canvas, line, "Friends enter by: ", &how_to_enter(tournament, context));
        }
    };
    canvas.text(line, words, style);
}

/// Whoever is selected: more of their results than their row has room for, and what breaks their ties.
pub(super) fn draw_entrant(entrant: &Entrant, canvas: &mut Canvas, line: Rect) {
    let theme = canvas.theme;
    let rest =
        canvas.right(line, &format!("opponents' mean points {:.2}", f64::from(entrant.opposition) / 100.0), theme.dim);
    let rest =
        canvas.text(rest, &format!("{}{} ", entrant.name, if entrant.bot { " (bot)" } else { "" }), theme.accent);
    canvas.text(rest, &sheet(entrant, rest.width.into()), theme.text);
}
