//! The journal of live matches: one row holds what happened in all of a server's rooms since the last.

use sqlx::AnyConnection;
use tileduel_shared::versus::rules;

use super::Backend;
use super::journal_format::{self, FORMAT};
use crate::events::{Journal, JournalEntry, ServerId};

/// A server that is alone has taken up every other's matches, so it replaces their journals too.
pub(super) async fn write(
    db: &mut AnyConnection,
    server: ServerId,
    entries: &[JournalEntry],
    replace: bool,
) -> sqlx::Result<()> {
    let server = i64::from(server.0);
    if replace {
        sqlx::query("DELETE FROM journal WHERE server = $1 OR $1 = 0").bind(server).execute(&mut *db).await?;
    }
    for row in journal_format::encode_rows(entries) {
        sqlx::query(
            "INSERT INTO journal SELECT COALESCE(MAX(number), 0) + 1, $1, $2, $3, $4 FROM journal WHERE server = $4",
        )
        .bind(FORMAT)
        .bind(i64::from(rules::VERSION))
        .bind(row)
        .bind(server)
        .execute(&mut *db)
        .await?;
    }
    Ok(())
}

/// Writes, and leaves nothing behind. Only a write shows that the disk has room.
pub(super) async fn prove_writable(db: &mut AnyConnection, server: ServerId) -> sqlx::Result<()> {
    let server = i64::from(server.0);
    sqlx::query("INSERT INTO journal VALUES (0, 0, 0, $1, $2)")
        .bind(Vec::<u8>::new())
        .bind(server)
        .execute(&mut *db)
        .await?;
    sqlx::query("DELETE FROM journal WHERE number = 0 AND server = $1").bind(server).execute(db).await?;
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

/// Every server's.
pub(super) async fn read(db: &mut AnyConnection, backend: Backend) -> sqlx::Result<Journal> {
    let servers: Vec<i64> = sqlx::query_scalar("SELECT DISTINCT server FROM journal").fetch_all(&mut *db).await?;
    let mut all = Journal::default();
    for server in servers {
        all.merge(read_one(db, backend, server).await?);
    }
    Ok(all)
}

/// SQLite lets a column hold any type, so each is cast, and a row of the wrong type is only a damaged row.
pub(super) async fn read_one(db: &mut AnyConnection, backend: Backend, server: i64) -> sqlx::Result<Journal> {
    let rows = sqlx::query_as(backend.with_bytes_type(
        "SELECT CAST(format AS BIGINT), CAST(rules AS BIGINT), CAST(body AS BYTES) FROM journal
         WHERE server = $1 ORDER BY number",
    ));
    let rows: Vec<(i64, i64, Vec<u8>)> = rows.bind(server).fetch_all(db).await?;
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
