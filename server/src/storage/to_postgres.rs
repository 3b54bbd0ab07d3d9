//! Moving a whole SQLite database to an empty PostgreSQL one.
//!
//! It is one transaction, which commits only once every row has been read back and compared. So a run that is
//! interrupted leaves the target empty. Rows are streamed, and compared by the sum of their hashes.

use std::hash::{DefaultHasher, Hasher};
use std::path::Path;
use std::time::Duration;

use futures::TryStreamExt;
use sqlx::{AnyConnection, Connection, PgConnection};
use tileduel_shared::Secret;

use super::database::{Database, Failure, MOVED_MARK, SQLITE_FILE};
use super::tables::{self, Cell, Table};
use super::{postgres, startup};
use crate::{Error, data_directory};

/// Of PostgreSQL's binary format for `COPY`.
const HEADER: &[u8] = b"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0";
const TRAILER: [u8; 2] = (-1i16).to_be_bytes();
const NULL: [u8; 4] = (-1i32).to_be_bytes();
const BYTES_AT_A_TIME: usize = 256 * 1024;
/// The session of a run that was killed may take a moment to end.
const WAIT_FOR_LOCK: Duration = Duration::from_secs(30);

pub trait Progress {
    /// Each row is a step twice: when it is copied, and when it is compared.
    fn begin(&self, steps: u64);
    fn turn_to(&self, what: String);
    fn step(&self);
}

pub struct Moved {
    /// Each table's name and rows.
    pub tables: Vec<(String, u64)>,
    /// An earlier run had done it all.
    pub was_there: bool,
}

#[derive(Default, PartialEq)]
struct Digest {
    rows: u64,
    sum: u64,
}

impl Digest {
    fn add(&mut self, row: &[u8]) {
        let mut hasher = DefaultHasher::new();
        hasher.write(row);
        self.rows += 1;
        self.sum = self.sum.wrapping_add(hasher.finish());
    }
}

pub async fn migrate(data: &Path, url: &Secret, progress: &impl Progress) -> Result<Moved, Error> {
    if !data.join(SQLITE_FILE).exists() {
        return Err(Error(format!("there is no {SQLITE_FILE} in {}; give the server's --data", data.display())));
    }
    let _lock = data_directory::lock(data, "stop it first, so that nothing is left behind")?;
    let mut source = Database::new(data, None)?;
    let target = Database::new(data, Some(url))?;
    startup::bring_up_to_date(&mut source, data).await?;
    let failed = |cause: Failure| {
        Error(format!("nothing was moved: {cause}; {SQLITE_FILE} is whole, and this can be run again"))
    };
    let mut target =
        postgres::connect_alone(&target.options, WAIT_FOR_LOCK).await.map_err(|cause| failed(cause.into()))?;
    let moved = source.run_within(Duration::MAX, async |db| copy_all(db, &mut target, progress).await).await;
    source.close().await;
    let _ = target.close().await;
    let moved = moved.map_err(failed)??;
    // It is there already after an earlier run, and serves only a warning.
    let _ = data_directory::create_private(&data.join(MOVED_MARK));
    Ok(moved)
}

async fn copy_all(
    source: &mut AnyConnection,
    target: &mut PgConnection,
    progress: &impl Progress,
) -> sqlx::Result<Result<Moved, Error>> {
    let tables = tables::list(source).await?;
    let mut counts = Vec::new();
    for table in &tables {
        let count: i64 = sqlx::query_scalar(table.sql("SELECT COUNT(*) FROM TABLE")).fetch_one(&mut *source).await?;
        counts.push((table.name.clone(), count as u64));
    }
    let mut target = target.begin().await?;
    if !postgres::migrate_in_transaction(&mut target).await? {
        return Ok(Err(Error("a newer tileduel has used that PostgreSQL database; give an empty one".into())));
    }
    let in_use = sqlx::query_scalar("SELECT EXISTS (SELECT FROM players) OR EXISTS (SELECT FROM matches)");
    let was_there: bool = in_use.fetch_one(&mut *target).await?;
    progress.begin(2 * counts.iter().map(|(_, rows)| rows).sum::<u64>());
    for (table, (name, rows)) in tables.iter().zip(&counts) {
        progress.turn_to(format!("{} {name}", if was_there { "reading" } else { "copying" }));
        let sent = send(table, source, (!was_there).then_some(&mut *target), progress).await?;
        progress.turn_to(format!("comparing {name}"));
        if sent.rows != *rows || read_back(table, &mut target, progress).await? != sent {
            return Ok(Err(Error(if was_there {
                "that PostgreSQL database has other players or matches in it, and is untouched; give an empty one"
                    .into()
            } else {
                format!("nothing was moved: the table {name} came back from PostgreSQL changed")
            })));
        }
    }
    if !was_there {
        progress.turn_to("committing".into());
        for table in &tables {
            sqlx::raw_sql(table.sql("ANALYZE TABLE")).execute(&mut *target).await?;
        }
    }
    target.commit().await?;
    Ok(Ok(Moved { tables: counts, was_there }))
}

/// With no target, it only reads.
async fn send(
    table: &Table,
    source: &mut AnyConnection,
    target: Option<&mut PgConnection>,
    progress: &impl Progress,
) -> sqlx::Result<Digest> {
    let mut copy = None;
    if let Some(target) = target {
        // A server that was once started on it, and took no name, may have noted guests and bans.
        sqlx::raw_sql(table.sql("TRUNCATE TABLE")).execute(&mut *target).await?;
        copy = Some(target.copy_in_raw(&table.text("COPY TABLE (COLUMNS) FROM STDIN (FORMAT binary, FREEZE)")).await?);
    }
    let (mut digest, mut buffer) = (Digest::default(), HEADER.to_vec());
    let mut rows = sqlx::query(table.sql("SELECT COLUMNS FROM TABLE")).fetch(source);
    while let Some(row) = rows.try_next().await? {
        let start = buffer.len();
        buffer.extend((table.columns.len() as i16).to_be_bytes());
        for cell in table.cells(&row) {
            encode(cell?, &mut buffer);
        }
        digest.add(&buffer[start..]);
        progress.step();
        if buffer.len() >= BYTES_AT_A_TIME {
            if let Some(copy) = &mut copy {
                copy.send(&buffer[..]).await?;
            }
            buffer.clear();
        }
    }
    if let Some(mut copy) = copy {
        buffer.extend(TRAILER);
        copy.send(buffer).await?;
        copy.finish().await?;
    }
    Ok(digest)
}

fn encode(cell: Cell, buffer: &mut Vec<u8>) {
    let mut field = |bytes: &[u8]| {
        buffer.extend((bytes.len() as i32).to_be_bytes());
        buffer.extend_from_slice(bytes);
    };
    match cell {
        Cell::Whole(Some(number)) => field(&number.to_be_bytes()),
        Cell::Fraction(Some(number)) => field(&number.to_be_bytes()),
        Cell::Words(Some(words)) => field(words.as_bytes()),
        Cell::Bytes(Some(bytes)) => field(bytes),
        _ => buffer.extend(NULL),
    }
}

/// PostgreSQL sends each row in a message of its own, with the header in the first.
async fn read_back(table: &Table, target: &mut PgConnection, progress: &impl Progress) -> sqlx::Result<Digest> {
    let mut digest = Digest::default();
    let mut messages = target.copy_out_raw(&table.text("COPY TABLE (COLUMNS) TO STDOUT (FORMAT binary)")).await?;
    while let Some(message) = messages.try_next().await? {
        let row = message.strip_prefix(HEADER).unwrap_or(&message);
        if row != TRAILER {
            digest.add(row);
            progress.step();
        }
    }
    Ok(digest)
}
