//! The lists that the host asks for: a line for each entry, with tabs between its columns.

use tileduel_shared::{Name, Side};

use super::directory::{Directory, MatchState};
use super::parties::Parties;
use super::presence::{Person, Place};
use super::sanctions::{Sanctions, Suspect};
use super::seating::Seating;
use crate::events::{LastSeen, Penalty, Sanction};
use crate::words::{moment, sorted_lines};

pub(super) fn players(seating: &Seating, parties: &Parties) -> String {
    let row = |person: &Person| {
        let place = place(person, &seating.rooms, parties)?;
        Some(format!("{}\t{}\t{place}", person.identity.name, person.link.as_ref()?.network))
    };
    sorted_lines(seating.people.online().filter_map(row), "nobody is connected")
}

fn place(person: &Person, rooms: &Directory, parties: &Parties) -> Option<String> {
    Some(match person.place {
        Place::Lobby if parties.has(person.token) => "in a party".into(),
        Place::Lobby => "in the lobby".into(),
        Place::Seeking | Place::Inviting(_) => "waiting for an opponent".into(),
        Place::Seated(room, _) => {
            let entry = rooms.get(room)?;
            let doing = if entry.state() == MatchState::Live { "playing" } else { "done with" };
            format!("{doing} {}", entry.opening().info.id)
        }
        Place::Watching(room) => format!("watching {}", rooms.get(room)?.opening().info.id),
    })
}

pub(super) fn matches(rooms: &Directory) -> String {
    let rows = rooms.live().map(|entry| {
        let info = entry.opening().info;
        let players = match entry.duel_listing() {
            Some(live) => Side::BOTH.map(|side| format!("{} {}", live.players[side].name, live.scores[side])).into(),
            None => Vec::from_iter(entry.opening().contestants.iter().map(|player| player.identity.name.to_string())),
        };
        let (game, mode, watching) = (info.setup.game, info.setup.mode, entry.spectators.len());
        format!("{}\t{game} {mode}\t{}\t{watching} watching", info.id, players.join("\t"))
    });
    sorted_lines(rows, "no match is on")
}

pub(super) fn sanctions(penalty: Penalty, sanctions: &Sanctions) -> String {
    let rows = sanctions.all().filter(|sanction| sanction.penalty == penalty).map(columns);
    sorted_lines(rows, &format!("nobody is {}", penalty.participle()))
}

/// Only those that it has.
fn columns(sanction: &Sanction) -> String {
    let columns = [
        sanction.name.as_ref().map(Name::to_string),
        sanction.network.map(String::from),
        sanction.ends_at.map(|at| format!("until {}", moment(at))),
        sanction.moderator.as_ref().map(|name| format!("by {name}")),
        (!sanction.reason.is_empty()).then(|| format!("reason: {}", sanction.reason)),
    ];
    Vec::from_iter(columns.into_iter().flatten()).join("\t")
}

pub(super) fn moderators(sanctions: &Sanctions) -> String {
    sorted_lines(sanctions.moderators.values().map(Name::to_string), "there is no moderator")
}

/// The lines of `whois` that the database does not have.
pub(super) fn whereabouts(
    seen: &LastSeen,
    seating: &Seating,
    parties: &Parties,
    sanctions: &Sanctions,
    now: u64,
) -> String {
    let online = seating.people.online_by_name(&seen.name).and_then(|id| seating.people.get(id));
    let place = online.and_then(|person| place(person, &seating.rooms, parties));
    let mut lines = vec![format!("now\t{}", place.as_deref().unwrap_or("not connected"))];
    if seen.token.is_some_and(|token| sanctions.is_moderator(token)) {
        lines.push("role\tmoderator".into());
    }
    let suspect = Suspect { token: seen.token, name: Some(&seen.name), network: seen.network };
    for (sanction, _) in sanctions.applying(&suspect, seating.dealer.unix_time(now)) {
        lines.push(format!("{}\t{}", sanction.penalty.participle(), columns(sanction)));
    }
    lines.join("\n")
}
