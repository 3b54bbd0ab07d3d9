//! The journal of live matches: one row holds what happened in every room since the last.

use sqlx::AnyConnection;
use tileduel_shared::versus::rules;

use super::Backend;
use super::journal_format::{self, FORMAT};
use crate::events::{Journal, JournalEntry};

pub(super) async fn write(db: &mut AnyConnection, entries: &[JournalEntry], replace: bool) -> sqlx::Result<()> {
    if replace {
        sqlx::query("DELETE FROM journal").execute(&mut *db).await?;
    }
    for row in journal_format::encode_rows(entries) {
        append(db, row).await?;
    }
    Ok(())
}

async fn append(db: &mut AnyConnection, row: Vec<u8>) -> sqlx::Result<()> {
    sqlx::query("INSERT INTO journal SELECT COALESCE(MAX(number), 0) + 1, $1, $2, $3 FROM journal")
        .bind(FORMAT)
        .bind(i64::from(rules::VERSION))
        .bind(row)
        .execute(db)
        .await?;
    Ok(())
}

/// Writes, and leaves nothing behind. Only a write shows that the disk has room.
pub(super) async fn prove_writable(db: &mut AnyConnection) -> sqlx::Result<()> {
    sqlx::query("INSERT INTO journal VALUES (0, 0, 0, $1)").bind(Vec::<u8>::new()).execute(&mut *db).await?;
    sqlx::query("DELETE FROM journal WHERE number = 0").execute(db).await?;
    Ok(())
}

/// Says what of the journal is too new to be read. Starting anyway would lose its matches at the first checkpoint.
pub(super) async fn too_new(db: &mut AnyConnection) -> sqlx::Result<Option<String>> {
    let newest = sqlx::query_as(
        "SELECT COALESCE(MAX(CAST(format AS BIGINT)), 0), COALESCE(MAX(CAST(rules AS BIGINT)), 0) FROM journal",
    );
    let (format, rules): (i64, i64) = newest.fetch_one(db).await?;
    for (what, found, known) in [("format", format, FORMAT), ("rules", rules, rules::VERSION.into())] {
        if found > known {
            return Ok(Some(format!("a live match with {what} version {found}, and this tileduel knows {known}")));
        }
    }
    Ok(None)
}

/// SQLite lets a column hold any type, so each is cast, and a row of the wrong type is only a damaged row.
pub(super) async fn read(db: &mut AnyConnection, backend: Backend) -> sqlx::Result<Journal> {
    let sql = "SELECT CAST(format AS BIGINT), CAST(rules AS BIGINT), CAST(body AS BYTES) FROM journal ORDER BY number";
    let rows = sqlx::query_as(backend.with_bytes_type(sql));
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

    Ok(journal)
}
