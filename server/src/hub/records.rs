//! The hub's dealings with the database: saved results, and players' queries.

use std::collections::HashSet;

use tileduel_shared::protocol::{ClientMessage, ErrorCode, ServerMessage};
use tileduel_shared::replay::Replay;
use tileduel_shared::{Side, Sides};

use super::{Effect, Hub, PeerId, Refusal};
use crate::identity::Account;
use crate::limits::QUERIES_PER_PEER;
use crate::storage::{Answer, Job, Query, SECONDS_A_DAY, Saved};

/// The pairs that have had their rated matches on a day. The database has the last word; this lets `start` say so.
#[derive(Default)]
pub(super) struct SpentPairs {
    pairs: HashSet<[Account; 2]>,
    day: u64,
}

fn pair(accounts: Sides<Option<Account>>) -> Option<[Account; 2]> {
    let [first, second] = [accounts[Side::First]?, accounts[Side::Second]?];
    Some([first.min(second), first.max(second)])
}

impl SpentPairs {
    pub fn may_be_rated(&mut self, accounts: Sides<Option<Account>>, unix_time: u64) -> bool {
        if std::mem::replace(&mut self.day, unix_time / SECONDS_A_DAY) != self.day {
            self.pairs.clear();
        }
        pair(accounts).is_some_and(|pair| !self.pairs.contains(&pair))
    }
}

impl Hub {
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
            Answer::JournalLost => self.journaling.start_afresh(),
            Answer::Query(peer, message) => {
                if let Some(member) = self.peers.get_mut(&peer).and_then(|peer| peer.member.as_mut()) {
                    member.open_queries -= 1;
                    self.out.send(peer, *message);
                }
            }
        }
    }

    fn saved(&mut self, Saved { id, game, accounts, ratings, last_rated_today }: Saved) {
        self.spent_pairs.pairs.extend(pair(accounts).filter(|_| last_rated_today));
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
