//! Keeping the live matches in the journal, and opening their rooms again after a restart.

use tileduel_shared::versus::Match;
use tileduel_shared::{Side, Sides};

use super::{Effect, Hub};
use crate::room::{Origin, Room, Seat};
use crate::storage::{Entry, Job, Opening, Progress, Remembered};

/// How often the journal is replaced by the live matches as they stand, which bounds its size.
const CHECKPOINT_EVERY_MS: u64 = 60_000;

#[derive(Default)]
pub(super) struct Journaling {
    next_checkpoint: u64,
    /// The journal may hold something, so a checkpoint is worth writing even with no match on.
    in_use: bool,
}

impl Journaling {
    /// What the journal holds is unknown, so the next write replaces it.
    pub fn start_afresh(&mut self) {
        *self = Journaling { next_checkpoint: 0, in_use: true };
    }
}

impl Hub {
    pub(super) fn restore(&mut self, remembered: Remembered) {
        self.journaling.start_afresh();
        remembered.bans.into_iter().for_each(|ban| self.sanctions.add_ban(ban));
        for (Opening { card, setup, seats }, log, Progress { reached, left }) in remembered.journal.into_matches() {
            let game = Match::replay(setup, &log, reached, &mut Vec::new());
            let seats = Sides(seats.0.map(|(identity, occupant)| Seat::new(identity, occupant, None)));
            let mut room = Room::new(card, game, seats, self.out.now);
            for side in Side::BOTH {
                // A match whose result the database never took comes back too, and must yield to a newer one.
                let has_newer = room.seats[side].token().is_some_and(|token| self.seated.contains_key(&token));
                room.seats[side].left = left[side] || has_newer;
            }
            let id = self.add_room(room);
            self.with_room(id, |room, out| match room.game.outcome() {
                Some(outcome) => room.conclude(outcome, out),
                None => drop(room.start_when_ready(out)),
            });
        }
    }

    pub(super) fn write_journal(&mut self) {
        if self.out.now >= self.journaling.next_checkpoint {
            return self.checkpoint();
        }
        let entries = self.journal_entries();
        if !entries.is_empty() {
            self.journaling.in_use = true;
            self.out.effects.push(Effect::Store(Job::Journal { entries, replace: false }));
        }
    }

    pub(super) fn checkpoint(&mut self) {
        self.journaling.next_checkpoint = self.out.now + CHECKPOINT_EVERY_MS;
        self.rooms.values_mut().for_each(|room| room.journaled = None);
        let entries = self.journal_entries();
        let was_in_use = std::mem::replace(&mut self.journaling.in_use, !entries.is_empty());
        if self.out.has_storage && (was_in_use || !entries.is_empty()) {
            self.out.effects.push(Effect::Store(Job::Journal { entries, replace: true }));
        }
    }

    /// What has happened in each live match since the journal last heard of it.
    fn journal_entries(&mut self) -> Vec<Entry> {
        let kept = self.rooms.values_mut().filter(|room| room.is_live() && room.card.origin != Origin::Staged);
        let entries = kept.filter(|_| self.out.has_storage).map(|room| {
            let log = room.game.log().bytes();
            let known = room.journaled.replace(log.len());
            let seats = || room.seats.map(|seat| (seat.identity.clone(), seat.occupant));
            Entry {
                id: room.card.id,
                opening: known
                    .is_none()
                    .then(|| Box::new(Opening { card: room.card, setup: room.game.setup(), seats: seats() })),
                offset: known.unwrap_or(0) as u32,
                inputs: log[known.unwrap_or(0)..].to_vec(),
                progress: Progress {
                    reached: room.game.lanes().map(|lane| lane.clock()),
                    left: room.seats.map(|seat| seat.left),
                },
            }
        });
        entries.collect()
    }
}
