//! Starting a party's matches: its players are seated, and its other members watch.

use tileduel_shared::protocol::{ErrorCode, PartySettings};
use tileduel_shared::versus::royale::MOST_PLAYERS;

use super::party::Party;
use crate::events::{Contestant, LobbyToRoom, Outbox, PartyMember, Policy, Refusal, RoomId};
use crate::lobby::placement::Placement;
use crate::lobby::presence::{PersonId, Presence};

/// Those of these members who are connected.
pub(super) fn present<'a>(members: impl IntoIterator<Item = &'a PartyMember>, people: &Presence) -> Vec<PersonId> {
    members.into_iter().filter_map(|member| people.online_by_token(member.token)).collect()
}

pub(super) fn start(party: &mut Party, placement: &mut Placement, out: &mut Outbox) -> Result<(), Refusal> {
    let PartySettings { game, mode, bots, level, public, .. } = party.0.settings;
    let players = present(party.players(), &placement.seating.people);
    let bots = usize::from(bots).min(MOST_PLAYERS - players.len());
    if players.is_empty() {
        return Err(Refusal::new(ErrorCode::OutOfPlace, "everyone here has chosen to watch, so nobody would play"));
    }
    if players.len() + bots < 2 {
        return Err(Refusal::new(ErrorCode::OutOfPlace, "a match needs two; wait for a friend, or add a bot"));
    }
    placement.check_for_free_bots(bots, out)?;

    let mut contestants = placement.gather(&players, out);
    contestants.extend(Contestant::built_ins(level).take(bots));
    let tally = party.begin_match(&contestants);
    let room = placement.seating.open_room((game, mode), Policy::in_party(public), contestants, tally, out);
    party.0.live = placement.seating.rooms.get(room).map(|entry| entry.opening().info.id);
    for id in present(&party.0.members, &placement.seating.people) {
        show_live_match(party, id, placement, out);
    }
    Ok(())
}

/// Starts the next match if all who play are ready, or first ends one in which only bots are left.
pub(super) fn start_if_ready(party: &mut Party, placement: &mut Placement, out: &mut Outbox) {
    if !party.is_ready() {
        return;
    }
    if let Some(room) = party.0.live.and_then(|id| placement.seating.rooms.by_match(id)) {
        out.lobby_to_room(room, LobbyToRoom::CallOff);
    } else if party.players().count() + usize::from(party.0.settings.bots) >= 2
        && let Err(refusal) = start(party, placement, out)
    {
        party.clear_ready();
        for id in present(&party.0.members, &placement.seating.people) {
            placement.seating.people.notify(id, format!("The match cannot start: {}.", refusal.cause()), out);
        }
    }
}

/// Has a Royale with bots in it end once only they are left. Says whether such a match is on.
pub(super) fn call_off_bots(party: &Party, placement: &Placement, out: &mut Outbox) -> bool {
    let rooms = &placement.seating.rooms;
    let has_bots =
        |room: &RoomId| rooms.get(*room).is_some_and(|entry| entry.opening().is_royale() && entry.opposing_bots() > 0);
    let Some(room) = party.0.live.and_then(|id| rooms.by_match(id)).filter(has_bots) else { return false };
    out.lobby_to_room(room, LobbyToRoom::CallOff);
    true
}

/// A member who has no seat in the match that is on watches it.
pub(super) fn show_live_match(party: &Party, id: PersonId, placement: &mut Placement, out: &mut Outbox) {
    if let Some(room) = party.0.live.and_then(|id| placement.seating.rooms.by_match(id))
        && placement.seating.people.place(id).is_some_and(|place| place.room() != Some(room))
    {
        placement.move_to_watch(id, room, out);
    }
}
