//! The hub's dealings with storage: the journal of live matches, saved results, and players' queries.

use std::collections::HashSet;

use tileduel_shared::protocol::{ClientMessage, ErrorCode, ServerMessage};
use tileduel_shared::replay::Replay;
use tileduel_shared::versus::Match;
use tileduel_shared::{Side, Sides};

use super::{Effect, Hub, PeerId, Refusal};
use crate::identity::Account;
use crate::limits::QUERIES_PER_PEER;
use crate::room::{Origin, Room, Seat};
use crate::storage::{Answer, Entry, Job, Opening, Progress, Query, Remembered, SECONDS_A_DAY, Saved};

/// How often the journal is replaced by the live matches as they stand, which bounds its size.
const CHECKPOINT_EVERY_MS: u64 = 60_000;

#[derive(Default)]
pub(super) struct Journaling {
    next_checkpoint: u64,
    /// The journal may hold something, so a checkpoint is worth writing even with no match on.
    in_use: bool,
    /// The pairs that have had their rated matches on `day`. The database has the last word; this lets `start` say so.
    spent_pairs: HashSet<[Account; 2]>,
    day: u64,
}

fn pair(accounts: Sides<Option<Account>>) -> Option<[Account; 2]> {
    let [first, second] = [accounts[Side::First]?, accounts[Side::Second]?];
    Some([first.min(second), first.max(second)])
}

impl Journaling {
    pub fn may_be_rated(&mut self, accounts: Sides<Option<Account>>, unix_time: u64) -> bool {
        if std::mem::replace(&mut self.day, unix_time / SECONDS_A_DAY) != self.day {
            self.spent_pairs.clear();
        }
        pair(accounts).is_some_and(|pair| !self.spent_pairs.contains(&pair))
    }
}

impl Hub {
    pub(super) fn restore(&mut self, remembered: Remembered) {
        self.journaling.in_use = true;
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

    pub(super) fn query(&mut self, id: PeerId, message: ClientMessage) -> Result<(), Refusal> {
        let query = match message {
            ClientMessage::Leaderboard { game, bots } => Query::Leaderboard { game, bots },
            ClientMessage::Profile { name } => Query::Profile(name),
            ClientMessage::Replay { id: wanted } => {
                let room = self.room_of_match.get(&wanted).and_then(|room| self.rooms.get(room));
                let Some(replay) = room.and_then(|room| Some(room.replay(room.announced()?))) else {
                    return self.ask_storage(id, Query::Replay(wanted));
                };
                self.out.send(id, ServerMessage::Replay { id: wanted, file: Replay::Versus(replay).to_bytes() });
                return Ok(());
            }
            _ => return Err(Refusal::new(ErrorCode::Malformed, "this server does not know that message")),
        };
        self.ask_storage(id, query)
    }

    fn ask_storage(&mut self, id: PeerId, query: Query) -> Result<(), Refusal> {
        if !self.out.has_storage {
            return Err(Refusal::new(ErrorCode::Unavailable, "this server keeps no records"));
        }
        let Some(member) = self.peers.get_mut(&id).and_then(|peer| peer.member.as_mut()) else { return Ok(()) };
        if member.open_queries == QUERIES_PER_PEER {
            return Err(Refusal::new(ErrorCode::TooFast, "wait for the answers that you have asked for"));
        }
        member.open_queries += 1;
        self.out.effects.push(Effect::Store(Job::Query { peer: id, query }));
        Ok(())
    }

    /// Storage has done a job, or failed to.
    pub fn answer(&mut self, answer: Answer) {
        match answer {
            Answer::Login(peer, login) => self.finish_login(peer, login),
            Answer::Saved(saved) => self.saved(saved),
            Answer::JournalLost => (self.journaling.next_checkpoint, self.journaling.in_use) = (0, true),
            Answer::Query(peer, message) => {
                if let Some(member) = self.peers.get_mut(&peer).and_then(|peer| peer.member.as_mut()) {
                    member.open_queries -= 1;
                    self.out.send(peer, *message);
                }
            }
        }
    }

    fn saved(&mut self, Saved { id, game, accounts, ratings, last_rated_today }: Saved) {
        self.journaling.spent_pairs.extend(pair(accounts).filter(|_| last_rated_today));
        let room = self.room_of_match.get(&id).copied();
        let seated = room.and_then(|room| self.rooms.get(&room)).map(|room| room.seats.map(|seat| seat.peer));
        for side in Side::BOTH.into_iter().filter(|_| accounts != Sides::default()) {
            // A player who is still in the room hears it from there. One who has moved on must be looked for.
            let in_room = seated.and_then(|peers| peers[side]);
            let holds_account =
                |member: &super::Member| member.identity.account.is_some_and(|own| Some(own) == accounts[side]);
            let elsewhere = || self.peers.iter().find(|(_, peer)| peer.member.as_deref().is_some_and(holds_account));
            let Some(peer) = in_room.or_else(|| elsewhere().map(|(&peer, _)| peer)) else { continue };
            if let (Some(member), Some(changes)) =
                (self.peers.get_mut(&peer).and_then(|peer| peer.member.as_mut()), ratings)
            {
                member.identity.set_rating(game, changes[side].after);
            }
            if in_room.is_none() {
                self.out.send(peer, ServerMessage::Saved { id, ratings });
            }
        }
        if let Some(room) = room {
            self.with_room(room, |room, out| room.saved(ratings, out));
        }
    }
}
