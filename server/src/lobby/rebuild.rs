//! Filling a new lobby with the people and the rooms that the servers of its cluster have reported.
//!
//! The last lobby may have ended in the middle of anything, so the sources can disagree. A live match has the first
//! claim on a player, the newest first, and a person's memo says the rest.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use tileduel_shared::protocol::{ClientMessage, ServerMessage};

use super::directory::MatchState;
use super::invites::Invite;
use super::matchmaking::Seeker;
use super::placement::Placement;
use super::presence::{Link, PersonId, Place};
use super::request::Request;
use super::sanctions::Suspect;
use super::seating::Seating;
use super::succession::Reports;
use super::{Lobby, replaced, takeover};
use crate::events::{
    Doing, LobbyToGateway, Memo, Outbox, PeerReport, Penalty, Remembered, RoomId, RoomReport, Route, ServerId,
};
use crate::identity::NEWCOMER_RATING;

/// Each with the route that their gateway has.
type People = BTreeMap<PersonId, (Memo, Route)>;

pub(super) fn rebuild(lobby: &mut Lobby, mut remembered: Remembered, reports: Reports, out: &mut Outbox) {
    lobby.restore_lists(&mut remembered);
    let seating = &mut lobby.placement.seating;
    seating.people.changed = Some(BTreeSet::new());
    seating.rooms.last_number = reports.last_rooms.values().copied().max().unwrap_or(0);
    let people = connect(reports.peers, seating, out);
    let mut rooms = reports.rooms;
    add_lost_rooms(&mut rooms, &people, &remembered, seating, out);
    let is_over =
        |report: &RoomReport| report.end.is_some() || remembered.finished.contains_key(&report.opening.info.id);
    rooms.sort_by_key(|report| (is_over(report), Reverse((report.opening.info.played_at, report.room.number()))));
    for report in &rooms {
        add_room(report, is_over(report), &people, seating, out);
    }
    for (&id, (memo, _)) in &people {
        resume(id, memo, &mut lobby.placement, out.now);
    }
    send_routes(&people, &lobby.placement.seating, out);
    for RoomReport { room, left, .. } in &rooms {
        lobby.placement.seating.release_empty_seats(*room, left, out);
        lobby.placement.seating.close_if_deserted(*room, out);
        if !out.members.has(room.server()) {
            takeover::replace_room(*room, &remembered, &mut lobby.placement, &lobby.missed_results, out);
        }
    }

    lobby.restore_gatherings(remembered, out);
    // A stored party may have members who have left since, so it is shown only once the memos have corrected it.
    for RoomReport { opening, end, .. } in rooms.iter().filter(|report| report.end.is_some()) {
        lobby.parties.count_result(opening, end.as_ref());
    }
    for (&id, (memo, _)) in &people {
        lobby.parties.resume(id, memo.party.as_ref(), &lobby.placement, out);
        // One that is not on any more may have finished, or been lost before it was stored. The database says which.
        if let Some(tournament) = memo.tournament
            && !lobby.tournaments.go_on_showing(id, tournament)
        {
            let message = ClientMessage::ShowTournament { id: tournament, page: 0 };
            Request { lobby, id, finished_in: None, out }.answer(message);
        }
    }
    lobby.parties.show_all(&mut lobby.placement, out);
    lobby.feed.send_everything();
    for &id in people.keys() {
        apply_what_is_stored(id, lobby, out);
    }
}

/// Of two connections with one token, the later stays.
fn connect(mut peers: Vec<PeerReport>, seating: &mut Seating, out: &mut Outbox) -> People {
    peers.sort_by_key(|report| Reverse(report.admission));
    let mut people = People::new();
    for PeerReport { peer, arrival, route, memo, .. } in peers {
        if seating.people.by_token(memo.token).is_some() {
            out.lobby_to_gateway(LobbyToGateway::Dismiss(peer, replaced().into()));
            continue;
        }
        let id = seating.people.add(memo.identity.clone(), memo.token);
        seating.people.connect(id, Link::new(peer, arrival));
        people.insert(id, (memo, route));
    }
    people
}

/// Those that a memo or the journal has, and no server. They get ids on no server, until they are taken over.
fn add_lost_rooms(
    rooms: &mut Vec<RoomReport>,
    people: &People,
    remembered: &Remembered,
    seating: &mut Seating,
    out: &Outbox,
) {
    let mut lost = Vec::from_iter(remembered.journal.matches().into_iter().map(|(opening, _)| opening));
    lost.extend(people.values().filter_map(|(memo, _)| memo.lost_match(&out.members).cloned()));
    let mut known = BTreeSet::from_iter(rooms.iter().map(|report| report.opening.info.id));
    for opening in lost.into_iter().filter(|opening| known.insert(opening.info.id)) {
        let left = remembered.history_of(&opening).progress.left;
        rooms.push(RoomReport { room: seating.rooms.new_id(ServerId::ALONE), opening, left: left.to_vec(), end: None });
    }
}

/// A match that is over keeps a seat only for someone who is still there.
fn add_room(report: &RoomReport, is_over: bool, people: &People, seating: &mut Seating, out: &Outbox) {
    let RoomReport { room, opening, left, end } = report;
    seating.rooms.add(*room, opening.clone(), 0);
    if end.is_some() {
        seating.rooms.set_state(*room, MatchState::Ended { at: out.now });
    }
    let mut seats = vec![None; opening.contestants.len()];
    for (seat, contestant) in opening.seats().filter(|(seat, _)| !left[seat.index()]) {
        let Some(token) = contestant.token() else { continue };
        let known = seating.people.by_token(token);
        let memo = known.and_then(|id| people.get(&id)).map(|(memo, _)| memo);
        let is_still_there = memo.and_then(|memo| room_in(memo, seating)) == Some((*room, true));
        let is_seated = known.is_some_and(|id| matches!(seating.people.place(id), Some(Place::Seated(..))));
        if !is_seated && (is_still_there || !is_over) {
            let id = known.unwrap_or_else(|| seating.people.add(contestant.identity.clone(), token));
            seating.set_place(id, Place::Seated(*room, seat));
            seats[seat.index()] = Some(id);
        }
    }
    if let Some(entry) = seating.rooms.get_mut(*room) {
        entry.seats = seats;
        entry.is_stored = end.as_ref().is_some_and(|end| end.is_stored_under(opening.policy));
        entry.is_open = out.members.has(room.server());
    }
}

/// The room that a memo means, if it is still there, and whether the memo has a seat in it.
fn room_in(memo: &Memo, seating: &Seating) -> Option<(RoomId, bool)> {
    let Doing::InRoom { room, opening, is_seated } = &memo.doing else { return None };
    let room = if seating.rooms.get(*room).is_some() { *room } else { seating.rooms.by_match(opening.info.id)? };
    Some((room, *is_seated))
}

/// Someone who has no seat goes on with what they were doing.
fn resume(id: PersonId, memo: &Memo, placement: &mut Placement, now: u64) {
    if let Some(contacts) = memo.contacts.clone() {
        placement.contacts.restore_guest(&memo.identity.name, *contacts);
    }
    if placement.seating.people.place(id) != Some(&Place::Lobby) {
        return;
    }
    placement.tv.viewers.extend(memo.channel.clone().map(|channel| (id, channel)));
    let seating = &mut placement.seating;
    match memo.doing.clone() {
        Doing::Nothing => {}
        Doing::Seeking(game, mode) => {
            let rating = memo.identity.rating(game).unwrap_or(NEWCOMER_RATING);
            placement.matchmaking.add(Seeker { person: id, game, mode, rating, since: now });
            seating.set_place(id, Place::Seeking);
        }
        Doing::Inviting(code, game, mode) => {
            placement.invites.open(code.clone(), Invite { host: id, game, mode });
            seating.set_place(id, Place::Inviting(code));
        }
        Doing::InRoom { .. } => {
            if let Some((room, false)) = room_in(memo, seating)
                && let Some(entry) = seating.rooms.get_mut(room)
            {
                entry.spectators.insert(id);
                seating.set_place(id, Place::Watching(room));
            }
        }
    }
}

/// Whoever is in a room that is lost gets their route once another has opened.
fn send_routes(people: &People, seating: &Seating, out: &mut Outbox) {
    for (&id, (memo, known)) in people {
        let Some((person, peer)) = seating.people.get(id).zip(seating.people.peer(id)) else { continue };
        let (route, room) = (seating.route(id), person.place.room());
        let has_moved = room != room_in(memo, seating).map(|(room, _)| room);
        if has_moved && route != *known && route != Route::Lobby {
            out.lobby_to_gateway(LobbyToGateway::Route(peer, Route::Lobby));
        }
        if route != *known && (has_moved || room.is_none() || route != Route::Lobby) {
            out.lobby_to_gateway(LobbyToGateway::Route(peer, route));
        }
    }
}

/// The last lobby may have stored a ban and not acted on it, or answered a change of contacts and not stored it.
fn apply_what_is_stored(id: PersonId, lobby: &mut Lobby, out: &mut Outbox) {
    let Placement { seating, contacts, .. } = &lobby.placement;
    let Some(person) = seating.people.get(id) else { return };
    match lobby.sanctions.check(Penalty::Ban, &Suspect::of(person), seating.dealer.unix_time(out.now)) {
        Ok(()) => seating.people.tell(id, ServerMessage::Contacts(contacts.of(&person.key)), out),
        Err(refusal) => lobby.dismiss(id, refusal, out),
    }
}
