//! Storage in memory, which does its jobs in order and only when the world lets it.

use std::collections::{BTreeMap, HashMap};

use tileduel_server::internals::{
    Account, Answer, Identity, Job, Journal, Login, Query, QueryOutcome, Remembered, Saved, TokenHash,
};
use tileduel_shared::MatchId;
use tileduel_shared::replay::{Replay, VersusReplay};

#[derive(Default)]
pub struct Database {
    players: HashMap<TokenHash, Identity>,
    journal: Journal,
    pub results: BTreeMap<MatchId, VersusReplay>,
}

/// The answer to a result.
pub fn receipt(job: &Job) -> Option<Answer> {
    let Job::Record(result) = job else { return None };
    let (id, game) = (result.replay.id, result.replay.setup.game);
    let saved = Saved { id, game, accounts: result.accounts, ratings: None, last_rated_today: false };
    Some(Answer::Saved(result.room, saved))
}

impl Database {
    pub fn run(&mut self, job: Job) -> Result<Option<Answer>, String> {
        let receipt = receipt(&job);
        Ok(match job {
            Job::Login { peer, name, token, bot, .. } => {
                let account = Some(Account(self.players.len() as i64));
                let identity =
                    self.players.entry(token).or_insert(Identity { name, account, bot, ratings: Vec::new() });
                Some(Answer::Login(peer, Login::Known(identity.clone())))
            }
            Job::Record(result) => match self.results.insert(result.replay.id, result.replay) {
                Some(first) => return Err(format!("{} has two results", first.id)),
                None => receipt,
            },
            Job::Journal { entries, replace } => {
                if replace {
                    self.journal = Journal::default();
                }
                for entry in entries {
                    self.journal.add(entry);
                }
                None
            }
            Job::Query { peer, query } => {
                let found = if let Query::Replay(id) = query { self.results.get(&id) } else { None };
                let outcome = match found {
                    Some(replay) => QueryOutcome::Replay(replay.id, Replay::Versus(replay.clone()).to_bytes()),
                    None => QueryOutcome::NotFound,
                };
                Some(Answer::Query(peer, query, outcome))
            }
        })
    }

    pub fn remembered(&self) -> Remembered {
        let mut remembered = Remembered::default();
        remembered.journal = self.journal.clone();
        for &id in self.results.keys() {
            remembered.journal.remove(id);
        }
        remembered
    }
}
