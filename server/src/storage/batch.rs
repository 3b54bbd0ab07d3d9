//! One transaction of the writer's: as much of the waiting work as fits in a moment, however far away the database is.

use std::collections::VecDeque;
use std::time::Duration;

use sqlx::AnyConnection;
use tokio::time::Instant;

use super::backlog::Backlog;
use super::{Backend, journal, players, results};
use crate::events::{Answer, Job, JournalEntry};

/// After this a transaction takes one login and one result at most.
const LONG_ENOUGH: Duration = Duration::from_millis(250);

/// All that waits to be written.
pub(super) struct Work {
    pub logins: VecDeque<Job>,
    pub results: Backlog,
    /// Rows for the journal, each with whether it replaces all before it.
    pub journal: Vec<(Vec<JournalEntry>, bool)>,
}

#[derive(Clone, Copy)]
pub(super) enum Item {
    Login(usize),
    Result(usize),
    Journal,
}

/// How far a transaction has come. It all counts only once that has committed.
#[derive(Default)]
pub(super) struct Batch {
    pub logins: usize,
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
        let until = Instant::now() + LONG_ENOUGH;
        if follows_failure {
            journal::prove_writable(&mut transaction).await?;
        }
        for job in &work.logins {
            if let Job::Login { peer, name, token, bot, may_create } = job {
                self.in_hand = Some(Item::Login(self.logins));
                let login = players::claim(&mut transaction, name, *token, *bot, *may_create).await?;
                self.answers.push(Answer::Login(*peer, login));
            }
            self.logins += 1;
            if Instant::now() >= until {
                break;
            }
        }
        for unsaved in work.results.ready.iter().take_while(|_| !follows_failure) {
            self.in_hand = Some(Item::Result(self.results));
            match results::record(&mut transaction, &unsaved.result).await? {
                Some(saved) => self.answers.push(Answer::Saved(unsaved.result.room, saved)),
                None => {
                    tracing::error!(id = %unsaved.result.replay.id, "another server has stored another result, which stands")
                }
            }
            self.results += 1;
            if Instant::now() >= until {
                break;
            }
        }
        self.in_hand = Some(Item::Journal);
        for (entries, replace) in &work.journal {
            // A checkpoint drops ended matches from the journal, which must wait until their results are safe.
            let replace = *replace && !work.results.has_unspooled_after(self.results);
            journal::write(&mut transaction, entries, replace).await?;
        }
        self.in_hand = None;
        transaction.commit().await
    }
}
