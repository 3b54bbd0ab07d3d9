//! The journal of live matches: one row holds what happened in every room since the last.

use sqlx::AnyConnection;
use tileduel_shared::versus::rules;

use super::journal_format::{self, FORMAT};
use crate::events::{Journal, JournalEntry};

/// A checkpoint is split over rows, so that each stays within what the decoder takes.
const ENTRIES_A_ROW: usize = 128;

pub(super) async fn write(db: &mut AnyConnection, entries: &[JournalEntry], replace: bool) -> sqlx::Result<()> {
    if replace {
        sqlx::query("DELETE FROM journal").execute(&mut *db).await?;
    }
    for row in entries.chunks(if replace { ENTRIES_A_ROW } else { ENTRIES_A_ROW * 16 }) {
        append(db, row).await?;
    }
    Ok(())
}

pub(super) async fn append(db: &mut AnyConnection, entries: &[JournalEntry]) -> sqlx::Result<()> {
    sqlx::query("INSERT INTO journal SELECT COALESCE(MAX(number), 0) + 1, $1, $2, $3 FROM journal")
        .bind(FORMAT)
        .bind(i64::from(rules::VERSION))
        .bind(journal_format::encode_row(entries))
        .execute(db)
        .await?;
    Ok(())
}

/// Says what of the journal is too new to be read. Starting anyway would lose its matches at the first checkpoint.
pub(super) async fn too_new(db: &mut AnyConnection) -> sqlx::Result<Option<String>> {
    let newest = sqlx::query_as("SELECT COALESCE(MAX(format), 0), COALESCE(MAX(rules), 0) FROM journal");
    let (format, rules): (i64, i64) = newest.fetch_one(db).await?;
    for (what, found, known) in [("format", format, FORMAT), ("rules", rules, rules::VERSION.into())] {
        if found > known {
            return Ok(Some(format!("a live match with {what} version {found}, and this tileduel knows {known}")));
        }
    }
    Ok(None)
}

/// The matches that have no result yet.
pub(super) async fn read(db: &mut AnyConnection) -> sqlx::Result<Journal> {
    let rows = sqlx::query_as("SELECT format, rules, body FROM journal ORDER BY number");
    let rows: Vec<(i64, i64, Vec<u8>)> = rows.fetch_all(&mut *db).await?;
    let mut journal = Journal::default();
    for (format, rules, body) in rows {
        match journal_format::decode_row(format, rules, &body) {
            Ok(entries) => {
                for entry in entries {
                    journal.add(entry);
                }
            }
            Err(cause) => tracing::error!(%cause, "a row of the journal is damaged; its matches resume from before it"),
        }
    }
    for id in journal.ids() {
        if super::results::is_recorded(db, id).await? {
            journal.remove(id);
        }
    }
    Ok(journal)
}
