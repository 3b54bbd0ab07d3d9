//! What each of the host's requests comes to in the lobby.

use tileduel_shared::protocol::{ErrorCode, ServerMessage};
use tileduel_shared::{Game, Name, Text};

use super::moderation::{Done, Moderation};
use super::presence::Presence;
use super::tournaments::Requests;
use super::{moderators, reports};
use crate::events::{Addressees, Command, HostRequest, LobbyToGateway, Outbox, Penalty, Refusal};
use crate::identity::Account;

pub(super) fn run(request: HostRequest, mut requests: Requests) -> Result<Done, Refusal> {
    let Requests { placement, parties, sanctions, out, .. } = &mut requests;
    let seating = &mut placement.seating;
    let report = match request {
        HostRequest::Command(command) => return run_command(command, requests),
        HostRequest::Impose(order, stored) => return as_host(&mut requests).impose(order, stored),
        HostRequest::Whereabouts(seen) => reports::whereabouts(&seen, seating, parties, sanctions, out.now),
        HostRequest::Moderator(token, name) => {
            if let Some(id) = seating.people.by_token(token) {
                let news = if name.is_some() { moderators::POINTER } else { "You are no longer a moderator." };
                seating.people.tell(id, ServerMessage::Role { moderator: name.is_some() }, out);
                seating.people.notify(id, news, out);
            }
            sanctions.moderators.remove(&token);
            sanctions.moderators.extend(name.map(|name| (token, name)));
            String::new()
        }
        HostRequest::Freed(name) => {
            sanctions.moderators.retain(|_, moderator| *moderator != name);
            let freed = |id| (id, Refusal::new(ErrorCode::Kicked, "the host has freed your name"));
            let expelled = Vec::from_iter(seating.people.online_by_name(&name).map(freed));
            return Ok(Done { expelled, ..Done::default() });
        }
        HostRequest::Voided(name, ratings) => {
            for (account, ratings) in ratings {
                set_ratings(account, ratings, &name, &mut seating.people, out);
            }
            String::new()
        }
        HostRequest::NameChanged(_) => unreachable!("the lobby applies it itself"),
    };
    Ok(report.into())
}

fn run_command(command: Command, mut requests: Requests) -> Result<Done, Refusal> {
    let seating = &requests.placement.seating;
    let done = match command {
        Command::Players => return Ok(reports::players(seating, requests.parties).into()),
        Command::Matches => return Ok(reports::matches(&seating.rooms).into()),
        Command::Bans => return Ok(reports::sanctions(Penalty::Ban, requests.sanctions).into()),
        Command::Mutes => return Ok(reports::sanctions(Penalty::Mute, requests.sanctions).into()),
        Command::Moderators => return Ok(reports::moderators(requests.sanctions).into()),
        Command::Tournaments => return Ok(requests.list_for_host().into()),
        Command::KickFor(name, reason) => return as_host(&mut requests).kick(&name, &reason),
        Command::Lift(penalty, target) => return as_host(&mut requests).lift(penalty, &target),
        Command::Announce(text) => {
            tracing::info!(done = format!("announced: {text}"), "host");
            let notice = ServerMessage::Notice { text: Text::new(format!("Host: {text}")) };
            requests.out.lobby_to_gateway(LobbyToGateway::Send(Addressees::Everyone, notice));
            return Ok(format!("told {} connected", seating.people.online_count()).into());
        }
        Command::OpenTournament(plan) => requests.open_for_host(plan)?,
        Command::CancelTournament(id) => requests.cancel_for_host(id)?,
        Command::RemoveEntrant(id, name) => requests.remove_for_host(id, &name)?,
        _ => return Err(Refusal::new(ErrorCode::Malformed, "that command is not the lobby's")),
    };
    tracing::info!(done = done.lines().next(), "host");
    Ok(done.into())
}

fn as_host<'a>(requests: &'a mut Requests) -> Moderation<'a> {
    Moderation {
        moderator: None,
        sanctions: requests.sanctions,
        seating: &requests.placement.seating,
        out: requests.out,
    }
}

fn set_ratings(account: Account, ratings: Vec<(Game, i32)>, voided: &Name, people: &mut Presence, out: &mut Outbox) {
    let Some(id) = people.by_account(account) else { return };
    let Some(person) = people.get_mut(id) else { return };
    person.identity.ratings = ratings;
    let whose = if person.identity.name == *voided { String::new() } else { format!(" with {voided}") };
    people.notify(id, format!("The host has voided your matches{whose}, so they no longer count in your rating."), out);
}
