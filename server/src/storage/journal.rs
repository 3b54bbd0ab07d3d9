//! The journal of live matches: one row holds what happened in every room since the last.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sqlx::AnyConnection;
use tileduel_shared::protocol::{Encoding, decode, encode};
use tileduel_shared::replay::Log;
use tileduel_shared::versus::{Setup, rules};
use tileduel_shared::{MatchId, Sides};

use crate::identity::Identity;
use crate::room::{Card, Occupant};

/// The layout of a row's body, which is a list of [`Entry`] in the binary encoding.
const FORMAT: i64 = 1;
/// A checkpoint is split over rows, so that each stays within what the decoder takes.
const ENTRIES_A_ROW: usize = 128;

/// All that is needed to start a match again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Opening {
    pub card: Card,
    pub setup: Setup,
    pub seats: Sides<(Identity, Occupant)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub(crate) id: MatchId,
    pub(crate) opening: Option<Box<Opening>>,
    /// Where in the match's log the inputs belong.
    pub(crate) offset: u32,
    pub(crate) inputs: Vec<u8>,
    pub(crate) progress: Progress,
}

/// How a match stands, beyond what its log tells.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Progress {
    /// How far each side's timers have run.
    pub reached: Sides<u32>,
    /// A Race goes on after one player has jammed, and that one may have stayed to watch, or gone.
    pub left: Sides<bool>,
}

/// Entries, folded into one for each match.
#[derive(Clone, Debug, Default)]
pub struct Journal(BTreeMap<MatchId, Entry>);

impl Journal {
    /// An entry that does not follow on from the last is skipped, so a lost row costs the end of a log and no more.
    pub fn add(&mut self, entry: Entry) {
        match self.0.get_mut(&entry.id) {
            _ if entry.opening.is_some() => drop(self.0.insert(entry.id, entry)),
            Some(known) if known.inputs.len() == entry.offset as usize => {
                known.inputs.extend(entry.inputs);
                known.progress = entry.progress;
            }
            _ => {}
        }
    }

    /// Drops a match that has a result.
    pub fn remove(&mut self, id: MatchId) {
        self.0.remove(&id);
    }

    /// The newest first.
    pub(crate) fn into_matches(self) -> Vec<(Opening, Log, Progress)> {
        let whole = |entry: Entry| Some((*entry.opening?, Log::try_from(entry.inputs).ok()?, entry.progress));
        let mut matches: Vec<_> = self.0.into_values().filter_map(whole).collect();
        matches.sort_by_key(|(opening, ..)| Reverse(opening.card.played_at));
        matches
    }
}

pub(super) async fn write(db: &mut AnyConnection, entries: &[Entry], replace: bool) -> sqlx::Result<()> {
    if replace {
        sqlx::query("DELETE FROM journal").execute(&mut *db).await?;
    }
    for row in entries.chunks(if replace { ENTRIES_A_ROW } else { ENTRIES_A_ROW * 16 }) {
        append(db, row).await?;
    }
    Ok(())
}

pub(super) async fn append(db: &mut AnyConnection, entries: &[Entry]) -> sqlx::Result<()> {
    sqlx::query("INSERT INTO journal SELECT COALESCE(MAX(number), 0) + 1, $1, $2, $3 FROM journal")
        .bind(FORMAT)
        .bind(i64::from(rules::VERSION))
        .bind(encode(&entries, Encoding::Binary))
        .execute(db)
        .await?;
    Ok(())
}

/// The matches that have no result yet.
pub(super) async fn read(db: &mut AnyConnection) -> sqlx::Result<Journal> {
    let rows: Vec<(Vec<u8>,)> = sqlx::query_as("SELECT body FROM journal ORDER BY number").fetch_all(&mut *db).await?;
    let mut journal = Journal::default();
    for (body,) in rows {
        match decode::<Vec<Entry>>(&body, Encoding::Binary) {
            Ok(entries) => entries.into_iter().for_each(|entry| journal.add(entry)),
            Err(cause) => tracing::error!(%cause, "a row of the journal is damaged; its matches resume from before it"),
        }
    }
    for id in journal.0.keys().copied().collect::<Vec<_>>() {
        if super::results::is_recorded(db, id).await? {
            journal.remove(id);
        }
    }
    Ok(journal)
}
