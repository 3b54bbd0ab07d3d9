//! Storage in memory, which does its jobs in order and only when the world lets it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use tileduel_server::internals::{
    Account, Answer, EntrantRecord, History, Identity, Job, Journal, Keep, Login, PartyRecord, Query, QueryOutcome,
    Recall, Remembered, Saved, ServerId, StoredTournament, TokenHash, TournamentRecord, TournamentResult,
};
use tileduel_shared::protocol::Contacts;
use tileduel_shared::replay::Replay;
use tileduel_shared::{InviteCode, MatchId, Name, TournamentId};

use crate::leases::Leases;

#[derive(Default)]
pub struct Database {
    players: HashMap<TokenHash, Identity>,
    pub leases: Leases,
    journals: BTreeMap<ServerId, Journal>,
    /// The results that were announced before they were stored, and by whom. Only these may be written under another lease.
    pub announced: BTreeMap<MatchId, BTreeSet<ServerId>>,
    parties: BTreeMap<InviteCode, PartyRecord>,
    pub contacts: BTreeMap<Name, Contacts>,
    /// Each one's replay file.
    pub results: BTreeMap<MatchId, Vec<u8>>,
    tournaments: BTreeMap<TournamentId, TournamentRecord>,
    entrants: Vec<(TournamentId, EntrantRecord)>,
    counted: Vec<TournamentResult>,
}

/// The answer to a result.
pub fn receipt(job: &Job) -> Option<Answer> {
    let Job::Record(result) = job else { return None };
    Some(Answer::Saved(result.room, Saved::unrated(result)))
}

impl Database {
    pub fn is_announced(&self, job: &Job) -> bool {
        matches!(job, Job::Record(result) if self.announced.contains_key(&result.id))
    }

    pub fn run(&mut self, job: Job, server: ServerId, now: u64) -> Result<Option<Answer>, String> {
        let receipt = receipt(&job);
        Ok(match job {
            Job::Login { peer, name, token, bot, .. } => {
                let account = Some(Account(self.players.len() as i64));
                let identity =
                    self.players.entry(token).or_insert(Identity { name, account, bot, ratings: Vec::new() });
                Some(Answer::Login(peer, Login::Known(identity.clone())))
            }
            Job::Record(result) if self.results.contains_key(&result.id) => {
                // An outage of the database, and the loss of a server within it, can come to this.
                let Some(announcers) = self.announced.get(&result.id) else {
                    return Err(format!("{} has two results", result.id));
                };
                // Only a room that still waits for its answer gets one.
                let is_waiting = !announcers.contains(&result.room.server());
                is_waiting.then(|| Answer::Saved(result.room, Saved { tournament: None, ..Saved::unrated(&result) }))
            }
            Job::Record(result) => {
                self.results.insert(result.id, result.replay.to_bytes());
                self.counted.extend(result.tournament);
                receipt
            }
            Job::Journal { entries, replace } => {
                if replace {
                    self.journals.remove(&server);
                }
                for entry in entries {
                    self.journals.entry(server).or_default().add(entry);
                }
                None
            }
            Job::Recall(recall) => Some(recall.answer(self.recall(&recall, now))),
            Job::Lease(_) | Job::WriteAs(_) | Job::Announced(_) => None,
            Job::Query { peer, query } => {
                let outcome = match query {
                    Query::Replay(id) if self.results.contains_key(&id) => {
                        QueryOutcome::Replay(id, self.results[&id].clone())
                    }
                    _ => QueryOutcome::NotFound,
                };
                Some(Answer::Query(peer, query, outcome))
            }
            Job::Keep(keep) => {
                self.keep(keep);
                None
            }
        })
    }

    fn keep(&mut self, keep: Keep) {
        match keep {
            Keep::Party(code, Some(party)) => {
                self.parties.insert(code, *party);
            }
            Keep::Party(code, None) => {
                self.parties.remove(&code);
            }
            Keep::Contacts(_, owner, contacts) => {
                self.contacts.insert(owner, *contacts);
            }
            Keep::Tournament(record, _) => {
                self.tournaments.insert(record.id, *record);
            }
            Keep::Sanction(..) | Keep::Visits(_) => {}
            Keep::Entrant(id, entrant) => {
                self.entrants.retain(|(tournament, known)| (*tournament, known.token) != (id, entrant.token));
                self.entrants.push((id, *entrant));
            }
        }
    }

    pub fn matches_of(&self, tournament: TournamentId) -> impl Iterator<Item = MatchId> {
        self.counted.iter().filter(move |result| result.tournament == tournament).map(|result| result.id)
    }

    fn stored(&self, record: &TournamentRecord) -> StoredTournament {
        let entrants = self.entrants.iter().filter(|(id, _)| *id == record.id).map(|(_, entrant)| entrant.clone());
        let results = self.counted.iter().filter(|result| result.tournament == record.id).cloned();
        StoredTournament { record: record.clone(), entrants: entrants.collect(), results: results.collect() }
    }

    fn recall(&self, recall: &Recall, now: u64) -> Remembered {
        let mut remembered = self.remembered();
        remembered.unix_time = now / 1000;
        for &id in &recall.matches {
            let replay = self.results.get(&id).and_then(|file| Replay::from_bytes(file).ok());
            remembered.finished.extend(replay.and_then(|replay| Some((id, History::of_replay(&replay, None)?))));
        }
        remembered
    }

    pub fn remembered(&self) -> Remembered {
        let mut remembered = Remembered::default();
        for (_, journal) in self.journals.iter().filter(|&(&server, _)| !self.leases.has(server)) {
            remembered.journal.merge(journal.clone());
        }
        remembered.parties = self.parties.values().cloned().collect();
        remembered.contacts = self.contacts.clone().into_iter().collect();
        remembered.tournaments = self.tournaments.values().map(|record| self.stored(record)).collect();
        for &id in self.results.keys() {
            remembered.journal.remove(id);
        }
        remembered
    }
}
