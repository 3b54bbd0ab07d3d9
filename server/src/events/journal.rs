//! What the journal is told of live matches, and how that adds up to the matches that a restart resumes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};
use tileduel_shared::protocol::RatingChange;
use tileduel_shared::replay::{Log, Replay};
use tileduel_shared::versus::royale::{MOST_PLAYERS, RoyaleLog};
use tileduel_shared::versus::{Outcome, Reason};
use tileduel_shared::{MatchId, Sides};

use super::Opening;

/// What has happened in one match since its last entry. Each match has two a second, so a duel's allocates nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JournalEntry {
    pub(crate) id: MatchId,
    /// An entry that has one stands alone.
    pub(crate) opening: Option<Box<Opening>>,
    /// Where in the match's log the inputs belong.
    pub(crate) offset: u32,
    pub(crate) inputs: SmallVec<[u8; 32]>,
    pub(crate) progress: Progress,
}

/// How a match stands, beyond what its log tells.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    /// How far each side's timers have run.
    pub reached: SmallVec<[u32; 4]>,
    /// A match may go on after one player is out, and that one may have stayed to watch, or gone.
    pub left: SmallVec<[bool; MOST_PLAYERS]>,
}

/// All that had happened in a match when the server stopped.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct History {
    /// The bytes of a duel's log, or of a Royale's.
    pub log: Vec<u8>,
    pub progress: Progress,
    /// If the database has its result already.
    pub ending: Option<Ending>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Duel(Outcome, Option<Sides<RatingChange>>),
    Royale { places: Vec<u8>, reason: Reason },
}

impl History {
    pub(crate) fn empty(opening: &Opening) -> History {
        let sides = opening.contestants.len();
        History {
            log: Vec::new(),
            progress: Progress { reached: smallvec![0; sides], left: smallvec![false; sides] },
            ending: None,
        }
    }

    /// `None` for a solo game.
    pub fn of_replay(replay: &Replay, ratings: Option<Sides<RatingChange>>) -> Option<History> {
        let ((log, reached), ending) = match replay {
            Replay::Versus(duel) => (duel.log_and_clocks(), Ending::Duel(duel.outcome, ratings)),
            Replay::Royale(royale) => {
                (royale.log_and_clocks(), Ending::Royale { places: royale.places.clone(), reason: royale.reason })
            }
            _ => return None,
        };
        let progress = Progress { left: smallvec![false; reached.len()], reached: reached.into() };
        Some(History { log: log.into(), progress, ending: Some(ending) })
    }

    pub(crate) fn fits(&self, opening: &Opening) -> bool {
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

    /// Takes in another server's journal. A match that both have has gone from one to the other, and come further there.
    pub fn merge(&mut self, other: Journal) {
        let extent = |entry: &JournalEntry| (entry.inputs.len(), entry.progress.reached.iter().copied().max());
        for (id, entry) in other.0 {
            if self.0.get(&id).is_none_or(|known| extent(known) <= extent(&entry)) {
                self.0.insert(id, entry);
            }
        }
    }

    pub(crate) fn history_of(&self, id: MatchId) -> Option<History> {
        let entry = self.0.get(&id)?;
        Some(History { log: entry.inputs.to_vec(), progress: entry.progress.clone(), ending: None })
    }

    /// Drops a match that has a result.
    pub fn remove(&mut self, id: MatchId) {
        self.0.remove(&id);
    }

    pub(crate) fn ids(&self) -> Vec<MatchId> {
        self.0.keys().copied().collect()
    }

    /// The newest first.
    pub(crate) fn matches(&self) -> Vec<(Opening, History)> {
        let mut matches = Vec::new();
        for (&id, entry) in &self.0 {
            if let Some((opening, history)) = entry.opening.as_deref().zip(self.history_of(id))
                && history.fits(opening)
            {
                matches.push((opening.clone(), history));
            }
        }
        matches.sort_by_key(|(opening, _)| Reverse(opening.info.played_at));
        matches
    }
}
