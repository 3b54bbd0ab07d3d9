//! What a party's next match will be, and what it waits for.

use ratatui::layout::Rect;
use tileduel_shared::Name;
use tileduel_shared::protocol::{Member, Party, PartySettings};
use tileduel_shared::versus::royale::MOST_PLAYERS;

use crate::widgets::Canvas;
use crate::words::{counted, series_standing};

/// More than this are counted, and not named.
const NAMED: usize = 3;

pub(super) fn draw(canvas: &mut Canvas, area: Rect, party: &Party, own: &Name) {
    let theme = canvas.theme;
    let PartySettings { game, mode, wins, bots, .. } = party.settings;
    let players: Vec<&Member> = party.members.iter().filter(|member| member.plays).collect();
    let seats = (players.len() + usize::from(bots)).min(MOST_PLAYERS);
    let kind = match seats {
        _ if party.live.is_some() => "A match is on.".into(),
        _ if players.is_empty() => "Nobody has chosen to play.".into(),
        1 if party.host == *own => "It takes two. Send a friend the code, or add a bot.".into(),
        1 => "It takes two to play.".into(),
        2 => format!("A duel, first to {}.", counted(wins, "win", "wins")),
        _ => format!("A Royale of {seats}."),
    };
    let mut rest = canvas.paragraph(area, &format!("{game} {mode}"), theme.text.bold());
    rest = canvas.paragraph(rest, &kind, theme.text);
    if let Some(standing) = series_standing(party) {
        rest = canvas.paragraph(rest, &standing, theme.accent);
    }
    if seats > 1 && (party.live.is_none() || players.iter().any(|member| member.ready)) {
        canvas.paragraph(rest, &awaited(&players, own), theme.dim);
    }
}

fn awaited(players: &[&Member], own: &Name) -> String {
    let unready = players.iter().filter(|member| !member.ready);
    let names: Vec<&str> = unready.map(|member| if member.name == *own { "you" } else { &*member.name }).collect();
    match names.len() {
        0 => String::new(),
        1..=NAMED => format!("Not ready: {}.", names.join(", ")),
        count => format!("{count} are not ready."),
    }
}
