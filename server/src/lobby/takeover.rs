//! The rooms whose servers have gone: asking the database how far their matches have come, and opening them elsewhere.

use tileduel_shared::Side;

use super::missed_results::MissedResults;
use super::placement::Placement;
use super::records;
use super::seating::Seating;
use crate::events::{Ending, Job, Outbox, Query, QueryOutcome, Recall, Remembered, RoomId};

#[derive(Default)]
pub(super) struct Takeover {
    lost: Vec<RoomId>,
    /// Those that the database is being asked about.
    asked: Vec<RoomId>,
}

impl Takeover {
    /// Call it when a server has gone.
    pub fn find_lost_rooms(&mut self, seating: &mut Seating, out: &mut Outbox) {
        self.lost = seating.rooms.ids().filter(|room| !out.members.has(room.server())).collect();
        for &room in &self.lost {
            if let Some(entry) = seating.rooms.get_mut(room) {
                entry.is_open = false;
                entry.is_taken_over = true;
            }
        }
        self.ask(seating, out);
    }

    pub fn ask(&mut self, seating: &Seating, out: &mut Outbox) {
        if !self.asked.is_empty() {
            return;
        }
        self.asked = self.lost.drain(..).filter(|&room| seating.rooms.get(room).is_some()).collect();
        let entries = self.asked.iter().filter_map(|&room| seating.rooms.get(room));
        let matches = Vec::from_iter(entries.map(|entry| entry.opening().info.id));
        if !matches.is_empty() {
            out.store(Job::Recall(Recall { server: out.members.own, matches, is_for_new_lobby: false }));
        }
    }

    /// Without an answer, the database is asked again at the lobby's next tick.
    pub fn on_recalled(
        &mut self,
        remembered: Option<&Remembered>,
        placement: &mut Placement,
        missed_results: &MissedResults,
        out: &mut Outbox,
    ) {
        let Some(remembered) = remembered else { return self.lost.append(&mut self.asked) };
        for room in std::mem::take(&mut self.asked) {
            replace_room(room, remembered, placement, missed_results, out);
        }
        self.ask(&placement.seating, out);
    }
}

pub(super) fn replace_room(
    room: RoomId,
    remembered: &Remembered,
    Placement { seating, newcomers, .. }: &mut Placement,
    missed_results: &MissedResults,
    out: &mut Outbox,
) {
    let Some(entry) = seating.rooms.get(room) else { return };
    let history = remembered.history_of(entry.opening());
    match history.ending {
        // Its result has been announced and is not stored, so the match must not be played on.
        None if entry.has_ended() => {
            for &peer in &entry.replay_askers {
                records::answer(peer, &Query::Replay(entry.opening().info.id), QueryOutcome::Unavailable, out);
            }
            for id in entry.people() {
                if let Some((person, peer)) = seating.people.get(id).zip(seating.people.peer(id)) {
                    missed_results.send(person.token, peer, out);
                    newcomers.insert(peer);
                }
                seating.leave_room(id, out);
            }
            return;
        }
        Some(Ending::Duel(_, Some(ratings))) => {
            let game = entry.game();
            for (side, id) in Side::BOTH.into_iter().zip(entry.seats.clone()) {
                if let Some(person) = id.and_then(|id| seating.people.get_mut(id)) {
                    person.identity.set_rating(game, ratings[side].after);
                }
            }
        }
        _ => {}
    }
    seating.take_over(room, history, out);
}
