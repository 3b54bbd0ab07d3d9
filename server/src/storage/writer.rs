//! The task that writes: it takes jobs in batches, and holds on to results while the database is down.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use sqlx::{AnyConnection, Connection};
use tileduel_shared::Text;
use tokio::sync::mpsc;
use tokio::time::Instant;

use super::database::Database;
use super::{journal, players, results};
use crate::events::{Answer, Job, Login, MatchResult, StorageHealth};
use crate::limits::{Limit, UNSAVED_RESULTS};
use crate::mail::Mail;
use crate::metrics::Metrics;

const JOBS_A_BATCH: usize = 256;
const RETRY_AFTER: Duration = Duration::from_millis(500);
/// With nothing to write, the database is still tried this often, so that the health check knows.
const PROBE_EVERY: Duration = Duration::from_secs(2);

pub(super) struct Writer {
    database: Database,
    mail: mpsc::Sender<Mail>,
    metrics: Arc<Metrics>,
    unsaved: VecDeque<MatchResult>,
    /// After a failure, nothing is written before this.
    retry_at: Option<Instant>,
    failing: bool,
}

impl Writer {
    pub fn new(database: Database, mail: mpsc::Sender<Mail>, metrics: Arc<Metrics>) -> Writer {
        Writer { database, mail, metrics, unsaved: VecDeque::new(), retry_at: None, failing: false }
    }

    /// Runs until the jobs end, and then writes what it still can.
    pub async fn run(mut self, mut jobs: mpsc::Receiver<Job>) {
        let mut batch = Vec::new();
        loop {
            let backlog = if self.unsaved.is_empty() { PROBE_EVERY } else { Duration::ZERO };
            let wake_at = self.retry_at.unwrap_or_else(|| Instant::now() + backlog);
            let ended = tokio::time::timeout_at(wake_at, jobs.recv_many(&mut batch, JOBS_A_BATCH)).await == Ok(0);
            if jobs.is_closed() {
                self.retry_at = None;
            }
            self.take(std::mem::take(&mut batch)).await;
            if ended && (self.unsaved.is_empty() || self.retry_at.is_some()) {
                break;
            }
        }
        if !self.unsaved.is_empty() {
            tracing::error!(results = self.unsaved.len(), "stopping with results that the database never took");
        }
        self.database.close().await;
    }

    async fn take(&mut self, batch: Vec<Job>) {
        let mut writes = Vec::new();
        for job in batch {
            match job {
                Job::Record(_) if self.unsaved.len() >= UNSAVED_RESULTS => self.metrics.refuse(Limit::UnsavedResults),
                Job::Record(result) => self.unsaved.push_back(*result),
                other => writes.push(other),
            }
        }
        self.metrics.unsaved_results.set(self.unsaved.len() as i64);
        let waiting = self.retry_at.is_some_and(|at| Instant::now() < at);
        let answers = if waiting { None } else { self.write(&writes).await };
        let answers = match answers {
            Some(answers) => answers,
            None => self.without_writing(&writes).await,
        };
        for answer in answers {
            let _ = self.mail.send(Mail::Storage(Box::new(answer))).await;
        }
    }

    async fn write(&mut self, jobs: &[Job]) -> Option<Vec<Answer>> {
        let taken = self.unsaved.len().min(JOBS_A_BATCH);
        // A checkpoint drops ended matches from the journal, which must wait until their results are in.
        let hold_journal = taken < self.unsaved.len();
        let results = &self.unsaved.make_contiguous()[..taken];
        let must_prove = self.failing;
        self.database.freshen().await;
        let written =
            self.database.run(async |db| write_batch(db, results, jobs, hold_journal, must_prove).await).await;
        self.note_health(written.as_ref().err()).await;
        let answers = written.ok()?;
        self.unsaved.drain(..taken);
        self.metrics.unsaved_results.set(self.unsaved.len() as i64);
        Some(answers)
    }

    /// A full disk can still be read, so a known player is still recognised.
    async fn without_writing(&mut self, jobs: &[Job]) -> Vec<Answer> {
        let (mut answers, mut readable) = (Vec::new(), true);
        for job in jobs {
            let mut answer = job.unavailable();
            if readable && let &Job::Login { peer, token, .. } = job {
                match self.database.run_within(RETRY_AFTER, async |db| players::by_token(db, token).await).await {
                    Ok(Some(known)) => answer = Some(Answer::Login(peer, Login::Known(known))),
                    Ok(None) => {}
                    Err(_) => readable = false,
                }
            }
            answers.extend(answer);
        }
        answers
    }

    async fn note_health(&mut self, failure: Option<&Text>) {
        self.retry_at = failure.map(|_| Instant::now() + RETRY_AFTER);
        if self.failing == failure.is_some() {
            return;
        }
        self.failing = failure.is_some();
        self.metrics.storage_up.set((!self.failing).into());
        match failure {
            Some(cause) => tracing::error!(%cause, "the database is failing; play goes on, and results wait"),
            None => tracing::info!("the database is back"),
        }
        let health = if self.failing { StorageHealth::Failing } else { StorageHealth::Working };
        let _ = self.mail.send(Mail::Storage(Box::new(Answer::Health(health)))).await;
    }
}

/// Writes everything in one transaction. With `must_prove` it writes even with nothing to say: only that shows room on the disk.
async fn write_batch(
    db: &mut AnyConnection,
    results: &[MatchResult],
    jobs: &[Job],
    hold_journal: bool,
    must_prove: bool,
) -> sqlx::Result<Vec<Answer>> {
    let mut transaction = db.begin().await?;
    let mut answers = Vec::new();
    if must_prove {
        journal::append(&mut transaction, &[]).await?;
    }
    for result in results {
        answers.push(Answer::Saved(result.room, results::record(&mut transaction, result).await?));
    }
    for job in jobs {
        match job {
            Job::Login { peer, name, token, bot, may_create } => {
                answers.push(Answer::Login(
                    *peer,
                    players::claim(&mut transaction, name, *token, *bot, *may_create).await?,
                ));
            }
            Job::Journal { entries, replace } => {
                journal::write(&mut transaction, entries, *replace && !hold_journal).await?
            }
            Job::Record(_) | Job::Query { .. } => {}
        }
    }
    transaction.commit().await?;
    Ok(answers)
}
