//! One table of who is in a party, and of how the evening has gone for everyone who has played.

use tileduel_shared::Name;
use tileduel_shared::protocol::{Party, TableRow};

use crate::widgets::Item;

fn columns(state: &str, won: &str, points: &str) -> String {
    format!("{state:<8}{won:>6}{points:>7}")
}

pub(super) fn heading() -> String {
    columns("", "Won", "Points") + " "
}

/// The best first, and then the members who have not played yet.
pub(super) fn items(party: &Party, blocked: &[Name]) -> Vec<Item<Name>> {
    let is_new = |name: &&Name| party.table.iter().all(|row| row.name != **name);
    let newcomers = party.members.iter().map(|member| &member.name).filter(is_new);
    let played = party.table.iter().map(|row| item(party, &row.name, Some(row), blocked));
    played.chain(newcomers.map(|name| item(party, name, None, blocked))).collect()
}

fn item(party: &Party, name: &Name, row: Option<&TableRow>, blocked: &[Name]) -> Item<Name> {
    let state = match party.member(name) {
        None if party.settings.level.names().take(party.settings.bots.into()).any(|bot| bot == *name) => "",
        None => "gone",
        Some(member) if member.away => "away",
        Some(member) if member.watches => "watches",
        Some(member) if !member.plays => "no seat",
        Some(member) if member.ready => "ready",
        Some(_) => "",
    };
    let (won, points) =
        row.map(|row| (format!("{}/{}", row.wins, row.played), row.points.to_string())).unwrap_or_default();
    let host = if party.host == *name { " (host)" } else { "" };
    let blocked = if blocked.contains(name) { " (blocked)" } else { "" };
    Item::new(name.clone(), format!("{name}{host}{blocked}")).detail(columns(state, &won, &points))
}
