//! People's dealings with the database: their queries, and their saved results.

use tileduel_shared::protocol::{ClientMessage, ErrorCode, ServerMessage};
use tileduel_shared::versus::royale::MOST_PLAYERS;
use tileduel_shared::{MatchId, Name, Side};

use super::daily;
use super::placement::Placement;
use super::presence::{PersonId, Presence};
use super::seating::Seating;
use crate::events::{Job, LobbyToRoom, Outbox, PeerId, Query, QueryOutcome, Refusal, Saved};
use crate::limits::QUERIES_PER_PEER;

/// `None` for a message that asks nothing of the database.
pub(super) fn query_of(
    message: &ClientMessage,
    id: PersonId,
    placement: &Placement,
    now: u64,
) -> Result<Option<Query>, Refusal> {
    let seating = &placement.seating;
    Ok(Some(match message {
        &ClientMessage::Leaderboard { game, bots } => Query::Leaderboard { game, bots },
        ClientMessage::Profile { name } => profile_query(name.clone(), id, &seating.people),
        &ClientMessage::Replay { id } => Query::Replay(id),
        &ClientMessage::Daily { game, date } => {
            placement.check_game(id, game)?;
            daily::table_query(game, date, id, seating, now)?
        }
        ClientMessage::EnterDaily { file } => daily::entry_query(file.clone(), id, seating, now)?,
        ClientMessage::DailyReplay { game, date, name } => {
            daily::replay_query(*game, *date, name.clone(), id, seating)?
        }
        _ => return Ok(None),
    }))
}

fn profile_query(name: Name, reader: PersonId, people: &Presence) -> Query {
    let reader = people.get(reader).map(|person| &person.identity).filter(|identity| identity.account.is_some());
    Query::Profile { name, reader: reader.map(|identity| identity.name.clone()) }
}

pub(super) fn ask(
    id: PersonId,
    query: Query,
    has_storage: bool,
    seating: &mut Seating,
    out: &mut Outbox,
) -> Result<(), Refusal> {
    let Some(link) = seating.people.link_mut(id) else { return Ok(()) };
    // A room has its own match even while the database has not. But one on another server may be lost before it answers.
    if let Query::Replay(wanted) = query
        && let Some(room) = seating.rooms.by_match(wanted)
        && let Some(entry) = seating.rooms.get_mut(room)
        && (!entry.is_stored || room.server() == out.members.own)
    {
        if !entry.has_ended() || room.server() != out.members.own {
            entry.replay_askers.insert(0, link.peer);
            entry.replay_askers.truncate(MOST_PLAYERS);
        }
        out.lobby_to_room(room, LobbyToRoom::SendReplay(link.peer, wanted));
        return Ok(());
    }
    if !has_storage {
        return Err(Refusal::new(ErrorCode::Unavailable, "this server keeps no records"));
    }
    if link.open_queries == QUERIES_PER_PEER {
        return Err(Refusal::new(ErrorCode::TooFast, "wait for the answers that you have asked for"));
    }
    link.open_queries += 1;
    out.store(Job::Query { peer: link.peer, query });
    Ok(())
}

/// Gives whoever asked, if they are still here.
pub(super) fn note_answered(peer: PeerId, people: &mut Presence) -> Option<PersonId> {
    let id = people.by_peer(peer)?;
    people.link_mut(id)?.open_queries -= 1;
    Some(id)
}

pub(super) fn answer(peer: PeerId, query: &Query, outcome: QueryOutcome, out: &mut Outbox) {
    let (name, missing) = match query {
        Query::Leaderboard { game, .. } => ("leaderboard", format!("{game} has no leaderboard")),
        Query::Profile { name, .. } => ("profile", format!("{name} has no profile on this server")),
        Query::Replay(MatchId::PRIVATE) => ("replay", "that match is private; only its players can see it".into()),
        Query::Replay(id) => ("replay", format!("no finished match has the id {id}")),
        Query::Daily { day, .. } => ("daily", format!("there is no table for {day}")),
        Query::EnterDaily { today, .. } => ("enter_daily", format!("there is no table for {today}")),
        Query::DailyReplay { name, day, .. } => ("daily_replay", format!("{name} has no entry for {day}")),
        Query::Tournament { id, .. } => ("show_tournament", format!("no tournament has the id {id}")),
        Query::LastSeen(order) => ("moderate", format!("nobody is called {}", order.target)),
    };
    let message = match outcome {
        QueryOutcome::Leaderboard(table) => ServerMessage::Leaderboard(table),
        QueryOutcome::Profile(profile, podiums) if podiums.is_empty() => ServerMessage::Profile(profile),
        QueryOutcome::Profile(profile, podiums) => {
            let name = profile.name.clone();
            out.lobby_to_peer(peer, ServerMessage::Profile(profile));
            ServerMessage::Podiums { name, podiums }
        }
        QueryOutcome::Replay(id, file) => ServerMessage::Replay { id, file },
        QueryOutcome::Daily(table) => ServerMessage::Daily(table),
        QueryOutcome::DailyReplay(name, file) => ServerMessage::DailyReplay { name, file },
        QueryOutcome::Refused(refusal) => refusal.about(name),
        QueryOutcome::NotFound | QueryOutcome::Tournament(_) | QueryOutcome::LastSeen(_) => {
            Refusal::new(ErrorCode::NotFound, missing).about(name)
        }
        QueryOutcome::Unavailable => {
            Refusal::new(ErrorCode::Unavailable, "the server cannot reach its database; try again soon").about(name)
        }
    };
    out.lobby_to_peer(peer, message);
}

/// Gives both players their new ratings, and tells one who has left the room what the room has `told` the others.
pub(super) fn note_saved(saved: &Saved, told: [Option<PeerId>; 2], seating: &mut Seating, out: &mut Outbox) {
    if let Some(entry) = seating.rooms.by_match(saved.id).and_then(|room| seating.rooms.get_mut(room)) {
        entry.is_stored = true;
    }
    if saved.last_rated_today {
        seating.dealer.note_spent(saved.accounts);
    }
    for side in Side::BOTH {
        let id = saved.accounts[side].and_then(|account| seating.people.by_account(account));
        let Some(person) = id.and_then(|id| seating.people.get_mut(id)) else { continue };
        if let Some(changes) = saved.ratings {
            person.identity.set_rating(saved.game, changes[side].after);
        }
        if let Some(link) = &person.link
            && !told.contains(&Some(link.peer))
        {
            out.lobby_to_peer(link.peer, ServerMessage::Saved { id: saved.id, ratings: saved.ratings });
        }
    }
}
