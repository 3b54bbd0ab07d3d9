//! The task that reads. It also recognises known players, who so never wait for a write.

use std::sync::Arc;
use std::time::{Duration, Instant};

use sqlx::AnyConnection;
use tokio::sync::mpsc;

use super::database::Database;
use super::writer::Write;
use super::{players, queries, recall};
use crate::events::{Answer, Job, Login};
use crate::mail::{Mail, NameQuestion, post_answer};
use crate::metrics::Metrics;

/// Whoever asks hears of an outage within this time.
const PATIENCE: Duration = Duration::from_secs(4);

/// A new lobby reads every party, tournament and list of contacts.
const RECALL_WITHIN: Duration = Duration::from_secs(30);

pub(super) enum Read {
    Job(Job),
    Name(NameQuestion),
}

pub(super) struct Reader {
    pub database: Database,
    /// It does not keep the writer from ending.
    pub writes: mpsc::WeakSender<Write>,
    pub mail: mpsc::Sender<Mail>,
    pub metrics: Arc<Metrics>,
}

impl Reader {
    pub async fn run(mut self, mut reads: mpsc::Receiver<Read>) {
        // Connecting now spares the first player the wait.
        let _ = self.database.run_within(PATIENCE, async |_| Ok(())).await;
        while let Some(read) = reads.recv().await {
            let is_reachable = match read {
                Read::Job(job) => self.run_job(job).await,
                Read::Name(question) => self.answer(question).await,
            };
            // Those who are waiting would each take as long to find the same.
            while !is_reachable && let Ok(read) = reads.try_recv() {
                if let Read::Job(job) = read {
                    self.turn_away(&job).await;
                }
            }
        }
        self.database.close().await;
    }

    /// Says whether the database could be reached.
    async fn run_job(&mut self, job: Job) -> bool {
        let started = Instant::now();
        let patience = if matches!(job, Job::Recall(_)) { RECALL_WITHIN } else { PATIENCE };
        let found = self.database.run_within(patience, async |db| look_up(db, &job).await).await;
        self.metrics.storage_read_seconds.observe(started.elapsed().as_secs_f64());
        match found {
            Ok(Some(answer)) => post_answer(&self.mail, answer).await,
            Ok(None) => {
                if let Some(writes) = self.writes.upgrade()
                    && let Err(Write::Job(refused)) = writes.try_send(Write::Job(job)).map_err(|full| full.into_inner())
                {
                    self.turn_away(&refused).await;
                }
            }
            Err(failure) => {
                tracing::debug!(cause = %failure, "a query failed");
                self.turn_away(&job).await;
                return failure.was_answered;
            }
        }
        true
    }

    /// Says whether the database could be reached.
    async fn answer(&mut self, NameQuestion { name, token, reply }: NameQuestion) -> bool {
        match self.database.run_within(PATIENCE, async |db| players::standing(db, &name, token).await).await {
            Ok(standing) => {
                let _ = reply.send(standing);
                true
            }
            Err(failure) => failure.was_answered,
        }
    }

    async fn turn_away(&mut self, job: &Job) {
        if let Some(answer) = job.unavailable() {
            post_answer(&self.mail, answer).await;
        }
    }
}

/// Gives no answer to a job that needs the writer.
async fn look_up(db: &mut AnyConnection, job: &Job) -> sqlx::Result<Option<Answer>> {
    match *job {
        Job::Query { peer, ref query } => {
            Ok(queries::answer(db, query).await?.map(|outcome| Answer::Query(peer, query.clone(), outcome)))
        }
        Job::Login { peer, token, bot, .. } => {
            let known = players::by_token(db, token).await?.filter(|known| known.bot || !bot);
            Ok(known.map(|known| Answer::Login(peer, Login::Known(known))))
        }
        Job::Recall(ref asked) => Ok(Some(asked.answer(recall::answer(db, asked).await?))),
        _ => Ok(None),
    }
}
