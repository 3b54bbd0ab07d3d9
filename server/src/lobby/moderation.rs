//! What each of the host's commands comes to.

use tileduel_shared::protocol::{ErrorCode, ServerMessage};
use tileduel_shared::{Name, Side, Text};

use super::directory::{Directory, MatchState};
use super::presence::{Person, PersonId, Place, Presence};
use super::sanctions::Sanctions;
use super::tournaments::Requests;
use crate::events::{Addressees, AdminJob, AdminReport, Ban, Command, LobbyToGateway, Refusal};

/// Someone whom the lobby must remove, and what they are told.
pub(super) type Expulsion = (PersonId, Refusal);

pub(super) fn run(command: Command, mut requests: Requests) -> Result<(AdminReport, Option<Expulsion>), String> {
    let (seating, sanctions, out) = (&requests.placement.seating, &mut *requests.sanctions, &mut *requests.out);
    let people = &seating.people;
    let in_words = |refusal: Refusal| refusal.cause().to_string();
    let mut job = None;
    let mut expulsion = None;
    let text = match command {
        Command::Players => {
            let rows = people.online().filter_map(|person| describe_person(person, &seating.rooms));
            sorted_lines(rows, "nobody is connected")
        }
        Command::Matches => describe_matches(&seating.rooms),
        Command::Bans => sorted_lines(sanctions.bans().iter().map(describe_ban), "nobody is banned"),
        Command::Kick(name) => {
            let Some(id) = people.online_by_name(&name) else {
                return Err(format!("{name} is not connected; \"tileduel admin players\" lists who is"));
            };
            expulsion = Some((id, Refusal::new(ErrorCode::Kicked, "the host has removed you from the server")));
            format!("kicked {name}")
        }
        Command::Ban(name) => {
            expulsion = people.online_by_name(&name).map(|id| (id, banned()));
            let text = ban(name.clone(), people, sanctions);
            job = Some(AdminJob::KeepBans(sanctions.bans()));
            if requests.remove_everywhere(&name) > 0 {
                format!("{text}\nremoved {name} from every tournament")
            } else {
                text
            }
        }
        Command::Unban(name) => {
            if !sanctions.unban(&name) {
                return Err(format!("{name} is not banned; \"tileduel admin bans\" lists who is"));
            }
            job = Some(AdminJob::KeepBans(sanctions.bans()));
            format!("unbanned {name}")
        }
        Command::Mute(name) => {
            sanctions.mute(&name);
            format!("muted {name} until the server restarts")
        }
        Command::Unmute(name) => {
            sanctions.unmute(&name);
            format!("unmuted {name}")
        }
        Command::Announce(text) => {
            let notice = ServerMessage::Notice { text: Text::new(format!("Host: {text}")) };
            out.lobby_to_gateway(LobbyToGateway::Send(Addressees::Everyone, notice));
            format!("told {} connected", people.online_count())
        }
        Command::Free(name) => {
            let freed = Refusal::new(ErrorCode::Kicked, "the host has freed your name");
            expulsion = people.online_by_name(&name).map(|id| (id, freed));
            job = Some(AdminJob::Free(name.clone()));
            format!("freed {name}: the next to use it gets it, with its history")
        }
        Command::Backup(path) => {
            job = Some(AdminJob::Backup(path.clone()));
            format!("wrote {}", path.display())
        }
        Command::Tournaments => requests.list_for_host(),
        Command::OpenTournament(plan) => requests.open_for_host(plan).map_err(in_words)?,
        Command::CancelTournament(id) => requests.cancel_for_host(id).map_err(in_words)?,
        Command::RemoveEntrant(id, name) => requests.remove_for_host(id, &name).map_err(in_words)?,
    };
    Ok((AdminReport { text, job }, expulsion))
}

pub(super) fn banned() -> Refusal {
    Refusal::new(ErrorCode::Banned, "you are banned from this server")
}

fn ban(name: Name, people: &Presence, sanctions: &mut Sanctions) -> String {
    let link = people.by_name(&name).and_then(|id| people.link(id));
    // Loopback is the host, or everyone behind a proxy that is not trusted.
    let network = link.map(|link| link.network).filter(|network| !network.is_loopback());
    sanctions.ban(Ban { name: name.clone(), network });
    match (network, link) {
        (Some(network), _) => format!("banned {name} and {network}"),
        (None, Some(_)) => format!("banned {name}"),
        (None, None) => format!("banned the name {name}; nobody of that name is connected, so check its spelling"),
    }
}

fn describe_ban(ban: &Ban) -> String {
    match ban.network {
        Some(network) => format!("{}\t{network}", ban.name),
        None => ban.name.to_string(),
    }
}

fn describe_person(person: &Person, rooms: &Directory) -> Option<String> {
    let place = match person.place {
        Place::Lobby => "in the lobby".into(),
        Place::Seeking | Place::Inviting(_) => "waiting for an opponent".into(),
        Place::Seated(room, _) => {
            let entry = rooms.get(room)?;
            let doing = if entry.state() == MatchState::Live { "playing" } else { "done with" };
            format!("{doing} {}", entry.opening().info.id)
        }
        Place::Watching(room) => format!("watching {}", rooms.get(room)?.opening().info.id),
    };
    Some(format!("{}\t{}\t{place}", person.identity.name, person.link.as_ref()?.network))
}

fn describe_matches(rooms: &Directory) -> String {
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

fn sorted_lines(rows: impl Iterator<Item = String>, none: &str) -> String {
    let mut rows: Vec<String> = rows.collect();
    rows.sort();
    if rows.is_empty() { none.into() } else { rows.join("\n") }
}
