//! What the journal is told of live matches, and how that adds up to the matches that a restart resumes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tileduel_shared::MatchId;
use tileduel_shared::replay::Log;
use tileduel_shared::versus::royale::{MOST_PLAYERS, RoyaleLog};

use super::Opening;

/// What has happened in one match since its last entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JournalEntry {
    pub(crate) id: MatchId,
    /// An entry that has one stands alone.
    pub(crate) opening: Option<Box<Opening>>,
    /// Where in the match's log the inputs belong.
    pub(crate) offset: u32,
    pub(crate) inputs: Vec<u8>,
    pub(crate) progress: Progress,
}

/// How a match stands, beyond what its log tells.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    /// How far each side's timers have run.
    pub reached: Vec<u32>,
    /// A match may go on after one player is out, and that one may have stayed to watch, or gone.
    pub left: Vec<bool>,
}

/// All that had happened in a match when the server stopped.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct History {
    /// The bytes of a duel's log, or of a Royale's.
    pub log: Vec<u8>,
    pub progress: Progress,
}

impl History {
    fn fits(&self, opening: &Opening) -> bool {
        let sides = opening.contestants.len();
        let is_whole = if opening.is_royale() {
            sides <= MOST_PLAYERS && RoyaleLog::try_from(self.log.clone()).is_ok()
        } else {
            sides == 2 && Log::try_from(self.log.clone()).is_ok()
        };
        is_whole && self.progress.reached.len() == sides && self.progress.left.len() == sides
    }
}

/// Entries, folded into one for each match.
#[derive(Clone, Debug, Default)]
pub struct Journal(BTreeMap<MatchId, JournalEntry>);

impl Journal {
    /// An entry that does not follow on from the last is skipped, so a lost row costs the end of a log and no more.
    pub fn add(&mut self, entry: JournalEntry) {
        if entry.opening.is_some() {
            self.0.insert(entry.id, entry);
        } else if let Some(known) = self.0.get_mut(&entry.id)
            && known.inputs.len() == entry.offset as usize
        {
            known.inputs.extend(entry.inputs);
            known.progress = entry.progress;
        }
    }

    /// Drops a match that has a result.
    pub fn remove(&mut self, id: MatchId) {
        self.0.remove(&id);
    }

    pub(crate) fn ids(&self) -> Vec<MatchId> {
        self.0.keys().copied().collect()
    }

    /// The newest first.
    pub(crate) fn into_matches(self) -> Vec<(Opening, History)> {
        let mut matches = Vec::new();
        for entry in self.0.into_values() {
            let Some(opening) = entry.opening else { continue };
            let history = History { log: entry.inputs, progress: entry.progress };
            if history.fits(&opening) {
                matches.push((*opening, history));
            }
        }
        matches.sort_by_key(|(opening, _)| Reverse(opening.info.played_at));
        matches
    }
}
