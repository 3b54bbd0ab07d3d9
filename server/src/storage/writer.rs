//! The task that writes: it tries the waiting work until the database has it, and at a stop keeps the rest in files.

use std::collections::VecDeque;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::backlog::Backlog;
use super::batch::{Batch, Item, Work};
use super::database::{Database, Failure};
use super::health::Health;
use super::spool::Spool;
use crate::Error;
use crate::events::{Answer, Job, JournalEntry, MatchResult, ServerId};
use crate::limits::{Limit, STORAGE_JOBS};
use crate::mail::{Mail, post_answer};
use crate::metrics::Metrics;

const RETRY_AFTER: Duration = Duration::from_millis(500);
/// With nothing to write, the database is still tried this often, so that the health check knows.
const PROBE_EVERY: Duration = Duration::from_secs(1);
/// A database that takes this long counts as failing, though the transaction goes on.
const LATE_AFTER: Duration = Duration::from_secs(3);
/// How long a stopping server waits for the database.
const STOP_WITHIN: Duration = Duration::from_secs(2);

pub(super) enum Write {
    Job(Job),
    /// Answered once all before it has committed, and dropped at a failure.
    Flush(oneshot::Sender<()>),
}

pub(super) struct Writer {
    database: Database,
    spool: Spool,
    work: Work,
    flushes: Vec<oneshot::Sender<()>>,
    /// The newest checkpoint, if the database did not take it.
    lost_checkpoint: Vec<JournalEntry>,
    last_attempt_failed: bool,
    /// During an outage, nothing is tried before this.
    retry_at: Option<Instant>,
    health: Health,
    mail: mpsc::Sender<Mail>,
    metrics: Arc<Metrics>,
}

impl Writer {
    pub fn new(
        database: Database,
        spool: Spool,
        spooled: Vec<MatchResult>,
        mail: mpsc::Sender<Mail>,
        metrics: Arc<Metrics>,
    ) -> Writer {
        let lease = database.is_shared.then_some(ServerId::ALONE);
        Writer {
            database,
            work: Work {
                lease,
                requests: VecDeque::new(),
                results: Backlog::new(spool.clone(), spooled),
                journal: Vec::new(),
            },
            spool,
            flushes: Vec::new(),
            lost_checkpoint: Vec::new(),
            last_attempt_failed: false,
            retry_at: None,
            health: Health::new(mail.clone(), metrics.clone()),
            mail,
            metrics,
        }
    }

    /// Runs until the jobs end, which `stopping` announces. It fails if something is lost.
    pub async fn run(mut self, mut jobs: mpsc::Receiver<Write>, stopping: oneshot::Receiver<()>) -> Result<(), Error> {
        let out_of_time = async {
            let _ = stopping.await;
            sleep(STOP_WITHIN).await;
        };
        tokio::select! {
            () = self.serve(&mut jobs) => {}
            () = out_of_time => {}
        }
        self.take_waiting(&mut jobs);
        let kept = self.keep_the_rest().await;
        self.database.close().await;
        kept
    }

    /// Work stays where it is until it has committed, so this may be cancelled at any point.
    async fn serve(&mut self, jobs: &mut mpsc::Receiver<Write>) {
        loop {
            self.work.results.bring_one_back();
            let pause = if self.work.is_empty() { PROBE_EVERY } else { Duration::ZERO };
            let wake_at = self.retry_at.unwrap_or_else(|| Instant::now() + pause);
            if let Ok(Some(job)) = timeout_at(wake_at, jobs.recv()).await {
                self.take(job);
            }
            let is_stopping = jobs.is_closed();
            self.take_waiting(jobs);

            if is_stopping || self.retry_at.is_none_or(|at| at <= Instant::now()) {
                self.attempt().await;
            }
            if self.retry_at.is_some() {
                self.turn_away().await;
            }
            if self.last_attempt_failed {
                // This is tried again, and reported, at the stop.
                let _ = self.work.results.spool_all().await;
            }
            if is_stopping && (self.retry_at.is_some() || self.work.is_empty()) {
                return;
            }
        }
    }

    fn take_waiting(&mut self, jobs: &mut mpsc::Receiver<Write>) {
        while self.work.requests.len() < STORAGE_JOBS
            && let Ok(job) = jobs.try_recv()
        {
            self.take(job);
        }
        self.metrics.unsaved_results.set(self.work.results.len() as i64);
    }

    fn take(&mut self, write: Write) {
        let job = match write {
            Write::Job(job) => job,
            Write::Flush(reply) => return self.flushes.push(reply),
        };
        match job {
            Job::Record(result) => {
                if !self.work.results.add(*result, self.work.lease.is_none()) {
                    self.metrics.refuse(Limit::UnsavedResults, None);
                }
            }
            Job::Journal { entries, replace } => self.work.journal.push((entries, replace)),
            Job::Announced(id) => self.work.results.make_final(id),
            Job::WriteAs(server) => {
                self.work.lease = Some(server);
                self.work.requests.clear();
                self.work.journal.clear();
                self.work.results.drop_all_but_final();
                self.lost_checkpoint = Vec::new();
                self.retry_at = None;
            }
            request => self.work.requests.push_back(request),
        }
    }

    async fn attempt(&mut self) {
        let mut batch = Batch::default();
        let (backend, follows_failure) = (self.database.backend, self.last_attempt_failed);
        let started = (!self.work.is_empty()).then(Instant::now);
        let outcome = {
            let mut writing = pin!(async {
                let _turn = self.database.turn.clone().lock_owned().await;
                self.database.run(async |db| batch.write(db, backend, &self.work, follows_failure).await).await
            });
            match timeout(LATE_AFTER, &mut writing).await {
                Ok(outcome) => outcome,
                Err(_) => {
                    self.health.note(Some("it does not answer")).await;
                    writing.await
                }
            }
        };
        if let Some(started) = started {
            self.metrics.storage_write_seconds.observe(started.elapsed().as_secs_f64());
        }
        self.last_attempt_failed = outcome.is_err();
        self.retry_at = None;
        match outcome {
            Ok(()) => self.on_committed(batch).await,
            Err(failure) => self.on_failed(failure, batch.in_hand).await,
        }
    }

    async fn on_committed(&mut self, batch: Batch) {
        self.work.requests.drain(..batch.requests);
        self.work.results.remove_written(batch.results);
        self.metrics.unsaved_results.set(self.work.results.len() as i64);
        if std::mem::take(&mut self.work.journal).iter().any(|(_, replace)| *replace) {
            self.lost_checkpoint = Vec::new();
            self.spool.remove_checkpoint();
        }
        self.health.note(None).await;
        for answer in batch.answers {
            post_answer(&self.mail, answer).await;
        }
        if self.work.is_empty() {
            for reply in self.flushes.drain(..) {
                let _ = reply.send(());
            }
        }
    }

    /// A row that is refused makes way for the rest, and their attempt shows whether the database itself is at fault.
    async fn on_failed(&mut self, failure: Failure, in_hand: Option<Item>) {
        self.flushes.clear();
        match in_hand.filter(|_| failure.was_answered) {
            Some(Item::Result(index)) => self.work.results.set_aside(index, &failure.cause),
            Some(Item::Request(index)) => {
                if let Some(answer) = self.work.requests.remove(index).and_then(|request| request.unavailable()) {
                    post_answer(&self.mail, answer).await;
                }
            }
            Some(Item::Journal) => {
                self.health.note(Some(&failure.cause)).await;
                self.drop_journal().await;
            }
            None => {
                self.retry_at = Some(Instant::now() + RETRY_AFTER);
                self.health.note(Some(&failure.cause)).await;
            }
        }
    }

    /// Only results wait through an outage.
    async fn turn_away(&mut self) {
        self.flushes.clear();
        while let Some(answer) = self.work.requests.pop_front().and_then(|request| request.unavailable()) {
            post_answer(&self.mail, answer).await;
        }
        self.drop_journal().await;
    }

    async fn drop_journal(&mut self) {
        if !self.work.journal.is_empty() {
            self.keep_newest_checkpoint();
            post_answer(&self.mail, Answer::JournalLost).await;
        }
    }

    fn keep_newest_checkpoint(&mut self) {
        if let Some((entries, _)) = self.work.journal.drain(..).rfind(|(_, replace)| *replace) {
            self.lost_checkpoint = entries;
        }
    }

    async fn keep_the_rest(&mut self) -> Result<(), Error> {
        self.keep_newest_checkpoint();
        let (results, live) = (self.work.results.len(), self.lost_checkpoint.len());
        let mut kept = self.work.results.spool_all().await;
        if live > 0 {
            kept = kept.and(self.spool.write_checkpoint(&self.lost_checkpoint).await);
        }
        let directory = self.spool.directory.display();
        if let Err(cause) = kept {
            return Err(Error(format!(
                "not everything was saved: neither the database nor {directory} ({cause}) took what was waiting \
                 (results: {results}, live matches: {live})"
            )));
        }
        if results + live > 0 {
            tracing::warn!(results, live, %directory, "what the database did not take is kept for the next start");
        }
        Ok(())
    }
}
