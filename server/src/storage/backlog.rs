//! The results that wait for the database. Those that wait through a failure are copied to the spool.
//!
//! In a cluster only a result that has been announced outlasts its lease. Any other match is played on elsewhere.

use std::collections::VecDeque;
use std::time::Duration;

use tileduel_shared::MatchId;
use tokio::time::Instant;

use super::spool::Spool;
use crate::events::MatchResult;
use crate::limits::UNSAVED_RESULTS;

/// After a refusal, no refused result is tried for this long.
const REFUSED_WAIT: Duration = Duration::from_secs(5);

pub(super) struct Unsaved {
    pub result: MatchResult,
    pub is_spooled: bool,
    was_refused: bool,
    /// It must be stored whatever becomes of this server.
    pub is_final: bool,
}

pub(super) struct Backlog {
    /// In the order that they are to be written.
    pub ready: VecDeque<Unsaved>,
    /// They take turns at being tried again.
    refused: VecDeque<Unsaved>,
    retry_refused_at: Instant,
    spool: Spool,
}

impl Backlog {
    pub fn new(spool: Spool, spooled: Vec<MatchResult>) -> Backlog {
        let ready =
            spooled.into_iter().map(|result| Unsaved { result, is_spooled: true, was_refused: false, is_final: true });
        Backlog { ready: ready.collect(), refused: VecDeque::new(), retry_refused_at: Instant::now(), spool }
    }

    pub fn len(&self) -> usize {
        self.ready.len() + self.refused.len()
    }

    /// Says whether there was room for it.
    pub fn add(&mut self, result: MatchResult, is_final: bool) -> bool {
        let has_room = self.len() < UNSAVED_RESULTS;
        if has_room {
            self.ready.push_back(Unsaved { result, is_spooled: false, was_refused: false, is_final });
        }
        has_room
    }

    pub fn make_final(&mut self, id: MatchId) {
        if let Some(unsaved) = self.ready.iter_mut().chain(&mut self.refused).rfind(|unsaved| unsaved.result.id == id) {
            unsaved.is_final = true;
        }
    }

    pub fn drop_all_but_final(&mut self) {
        self.ready.retain(|unsaved| unsaved.is_final);
        self.refused.retain(|unsaved| unsaved.is_final);
    }

    /// The database has the first `count` of those that are ready.
    pub fn remove_written(&mut self, count: usize) {
        for written in self.ready.drain(..count).filter(|written| written.is_spooled) {
            self.spool.remove_result(written.result.id);
        }
    }

    pub fn set_aside(&mut self, index: usize, cause: &str) {
        let Some(mut unsaved) = self.ready.remove(index) else { return };
        if !std::mem::replace(&mut unsaved.was_refused, true) {
            tracing::error!(id = %unsaved.result.id, cause, "the database refused a result; it is tried again and again");
        }
        self.refused.push_back(unsaved);
        self.retry_refused_at = Instant::now() + REFUSED_WAIT;
    }

    /// One at a time, since each that fails again undoes the transaction that it is in.
    pub fn bring_one_back(&mut self) {
        if Instant::now() >= self.retry_refused_at && !self.ready.iter().any(|unsaved| unsaved.was_refused) {
            self.ready.extend(self.refused.pop_front());
        }
    }

    /// Whether a crash would lose a result, once the first `written` of those that are ready are in the database.
    pub fn has_unspooled_after(&self, written: usize) -> bool {
        self.ready.iter().skip(written).chain(&self.refused).any(|unsaved| !unsaved.is_spooled)
    }

    pub async fn spool_all(&mut self) -> std::io::Result<()> {
        for unsaved in self.ready.iter_mut().chain(&mut self.refused) {
            if unsaved.is_final && !unsaved.is_spooled {
                self.spool.write_result(&unsaved.result).await?;
                unsaved.is_spooled = true;
            }
        }
        Ok(())
    }
}
