//! One transaction of the writer's: as much of the waiting work as fits in a moment, however far away the database is.

use std::collections::VecDeque;
use std::time::Duration;

use sqlx::AnyConnection;
use tokio::time::Instant;

use super::backlog::Backlog;
use super::{
    Backend, contacts, daily, journal, leases, parties, players, postgres, results, sanctions, tournaments, visits,
};
use crate::events::{Answer, Job, JournalEntry, Keep, Query, QueryOutcome, Saved, ServerId, Target};

/// After this a transaction takes one request and one result at most.
const LONG_ENOUGH: Duration = Duration::from_millis(250);

/// All that waits to be written.
pub(super) struct Work {
    /// Logins and entries for the daily table, for which a peer waits, and what the lobby keeps.
    pub requests: VecDeque<Job>,
    pub results: Backlog,
    /// Rows for the journal, each with whether it replaces all before it.
    pub journal: Vec<(Vec<JournalEntry>, bool)>,
    /// In a cluster, the lease that all this is written under.
    pub lease: Option<ServerId>,
}

impl Work {
    pub fn is_empty(&self) -> bool {
        self.requests.is_empty() && self.results.ready.is_empty() && self.journal.is_empty()
    }
}

#[derive(Clone, Copy)]
pub(super) enum Item {
    Request(usize),
    Result(usize),
    Journal,
}

/// How far a transaction has come. It all counts only once that has committed.
#[derive(Default)]
pub(super) struct Batch {
    pub requests: usize,
    pub results: usize,
    pub answers: Vec<Answer>,
    /// What is being written, and so what a failure is about.
    pub in_hand: Option<Item>,
}

impl Batch {
    /// After a failure it writes even with nothing to say, and takes no result, so that bad ones cannot stop all else.
    pub async fn write(
        &mut self,
        db: &mut AnyConnection,
        backend: Backend,
        work: &Work,
        follows_failure: bool,
    ) -> sqlx::Result<()> {
        let mut transaction = backend.begin(db).await?;
        if let Some(server) = work.lease.filter(|_| !work.is_empty()) {
            // A journal is its server's alone, and needs no turn.
            if !work.requests.is_empty() || !work.results.ready.is_empty() {
                postgres::take_turn(&mut transaction).await?;
            }
            leases::check(&mut transaction, server).await?;
        }
        let (server, until) = (work.lease.unwrap_or(ServerId::ALONE), Instant::now() + LONG_ENOUGH);
        if follows_failure {
            journal::prove_writable(&mut transaction, server).await?;
        }
        for job in &work.requests {
            self.in_hand = Some(Item::Request(self.requests));
            self.answers.extend(write_request(&mut transaction, job).await?);
            self.requests += 1;
            if Instant::now() >= until {
                break;
            }
        }
        for unsaved in work.results.ready.iter().take_while(|_| !follows_failure) {
            self.in_hand = Some(Item::Result(self.results));
            let result = &unsaved.result;
            let mut saved = results::record(&mut transaction, result).await?;
            if saved.is_none() {
                tracing::error!(id = %result.id, "another server has stored another result, which stands");
                // A room that has not announced its result would otherwise wait for ever.
                saved = (!unsaved.is_final).then(|| Saved { tournament: None, ..Saved::unrated(result) });
            }
            self.answers.extend(saved.map(|saved| Answer::Saved(result.room, saved)));
            self.results += 1;
            if Instant::now() >= until {
                break;
            }
        }
        self.in_hand = Some(Item::Journal);
        for (entries, replace) in &work.journal {
            // A checkpoint drops ended matches from the journal, which must wait until their results are safe.
            let replace = *replace && !work.results.has_unspooled_after(self.results);
            journal::write(&mut transaction, server, entries, replace).await?;
        }
        self.in_hand = None;
        transaction.commit().await
    }
}

async fn write_request(db: &mut AnyConnection, job: &Job) -> sqlx::Result<Option<Answer>> {
    Ok(match job {
        Job::Login { peer, name, token, bot, new_name } => {
            Some(Answer::Login(*peer, players::claim(db, name, *token, *bot, *new_name).await?))
        }
        Job::Query { peer, query: query @ Query::EnterDaily { player, file, today } } => {
            Some(Answer::Query(*peer, query.clone(), daily::enter(db, *player, file, *today).await?))
        }
        Job::Query { peer, query: query @ Query::LastSeen(order) } => {
            let Target::Name(name) = &order.target else { return Ok(job.unavailable()) };
            let found = visits::last_seen(db, name).await?.map(|seen| QueryOutcome::LastSeen(Box::new(seen)));
            Some(Answer::Query(*peer, query.clone(), found.unwrap_or(QueryOutcome::NotFound)))
        }
        Job::Keep(Keep::Sanction(number, sanction)) => {
            sanctions::write(db, *number, sanction.as_deref()).await?;
            None
        }
        Job::Keep(Keep::Visits(noted)) => {
            visits::write(db, noted).await?;
            None
        }
        Job::Keep(Keep::Party(code, party)) => {
            parties::write(db, code, party.as_deref()).await?;
            None
        }
        Job::Keep(Keep::Contacts(player, _, lists)) => {
            contacts::write(db, *player, lists).await?;
            None
        }
        Job::Keep(Keep::Tournament(record, podium)) => {
            tournaments::write(db, record, podium).await?;
            None
        }
        Job::Keep(Keep::Entrant(id, entrant)) => {
            tournaments::write_entrant(db, *id, entrant).await?;
            None
        }
        _ => None,
    })
}
