//! A backup is one SQLite file, from either database. One more table in it holds the SSH host key.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use futures::{StreamExt, TryStreamExt};
use sqlx::{AnyConnection, Connection};

use super::database::{Backend, Database, Failure, MOVED_MARK, SQLITE_FILE};
use super::tables::{self, Cell, Table};
use super::{schema, spool, visits};
use crate::clock::unix_time;
use crate::{Error, data_directory};

/// In the data directory. SSH guests' names depend on it.
pub const HOST_KEY_FILE: &str = "ssh_host_ed25519_key";
/// In one statement.
const ROWS_AT_A_TIME: usize = 50;

/// Fills an empty file with the database as it stands at one moment.
pub(super) async fn write(database: &mut Database, data: &Path, file: &Path) -> Result<(), Failure> {
    let host_key = match fs::read(data.join(HOST_KEY_FILE)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        read => Some(read.map_err(sqlx::Error::from)?),
    };
    let backend = database.backend;
    let copy = async |db: &mut AnyConnection| {
        if backend == Backend::Sqlite {
            sqlx::query("VACUUM INTO $1").bind(file.to_string_lossy().into_owned()).execute(&mut *db).await?;
        }
        let mut backup = Database::sqlite(file).connect().await?;
        sqlx::raw_sql("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF").execute(&mut backup).await?;
        if backend == Backend::Postgres {
            copy_from_postgres(db, &mut backup).await?;
        }
        let table =
            "DROP TABLE IF EXISTS backup_files; CREATE TABLE backup_files (name TEXT PRIMARY KEY, content BLOB)";
        sqlx::raw_sql(table).execute(&mut backup).await?;
        if let Some(key) = host_key {
            sqlx::query("INSERT INTO backup_files VALUES ($1, $2)")
                .bind(HOST_KEY_FILE)
                .bind(key)
                .execute(&mut backup)
                .await?;
        }
        backup.close().await
    };
    database.run_within(Duration::MAX, copy).await
}

async fn copy_from_postgres(postgres: &mut AnyConnection, backup: &mut AnyConnection) -> sqlx::Result<()> {
    schema::migrate(backup, Backend::Sqlite, 0).await?;
    let mut snapshot = postgres.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await?;
    let patience = "SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0";
    sqlx::raw_sql(patience).execute(&mut *snapshot).await?;
    let mut filling = backup.begin().await?;
    for table in tables::list(&mut filling).await? {
        copy_table(&table, &mut snapshot, &mut filling).await?;
    }
    filling.commit().await?;
    snapshot.commit().await
}

async fn copy_table(table: &Table, from: &mut AnyConnection, to: &mut AnyConnection) -> sqlx::Result<()> {
    let mut chunks = sqlx::query(table.sql("SELECT COLUMNS FROM TABLE")).fetch(from).try_chunks(ROWS_AT_A_TIME);
    while let Some(rows) = chunks.next().await {
        let rows = rows.map_err(|failed| failed.1)?;
        let values = visits::placeholders(rows.len(), table.columns.len());
        let mut insert = sqlx::query(table.sql(&format!("INSERT INTO TABLE (COLUMNS) VALUES {values}")));
        for cell in rows.iter().flat_map(|row| table.cells(row)) {
            insert = match cell? {
                Cell::Whole(number) => insert.bind(number),
                Cell::Fraction(number) => insert.bind(number),
                Cell::Words(words) => insert.bind(words.map(String::from)),
                Cell::Bytes(bytes) => insert.bind(bytes.map(Vec::from)),
            };
        }
        insert.execute(&mut *to).await?;
    }
    Ok(())
}

pub struct Restored {
    pub has_host_key: bool,
    /// Where what was there before has gone.
    pub set_aside: Option<PathBuf>,
}

/// Puts a backup into a data directory that no server is using. Its files belong to the directory's owner.
pub async fn restore(data: &Path, backup: &Path) -> Result<Restored, Error> {
    let _lock = data_directory::lock(data, "stop it first")?;
    let draft = data.join("restore.part");
    let restored = match unpack(backup, &draft).await {
        Ok(host_key) => put_in_place(data, &draft, host_key)
            .map_err(|cause| Error(format!("cannot restore into {} ({cause})", data.display()))),
        Err(cause) => Err(Error(format!("cannot restore {}: {cause}; nothing has changed", backup.display()))),
    };
    let _ = fs::remove_file(draft);
    restored
}

/// Makes a checked copy that is a plain database, and gives the host key.
async fn unpack(backup: &Path, draft: &Path) -> Result<Option<Vec<u8>>, Box<dyn std::error::Error>> {
    let _ = fs::remove_file(draft);
    io::copy(&mut File::open(backup)?, &mut data_directory::create_private(draft)?)?;
    let no_backup = |cause: &dyn std::fmt::Display| format!("it is damaged, or no backup of tileduel's ({cause})");
    let mut db = Database::sqlite(draft).connect().await.map_err(|cause| no_backup(&cause))?;
    let check = sqlx::query_scalar::<_, String>("PRAGMA quick_check(1)").fetch_one(&mut db).await;
    let verdict = check.map_err(|cause| no_backup(&cause))?;
    if verdict != "ok" {
        return Err(no_backup(&verdict).into());
    }
    match schema::version(&mut db, Backend::Sqlite).await? {
        0 => return Err(no_backup(&"it has none of its tables").into()),
        1..=schema::VERSION => {}
        _ => return Err("a newer tileduel wrote it".into()),
    }
    // The first release's backups have no such table.
    sqlx::raw_sql("CREATE TABLE IF NOT EXISTS backup_files (name TEXT, content BLOB)").execute(&mut db).await?;
    let select = sqlx::query_scalar("SELECT content FROM backup_files WHERE name = $1").bind(HOST_KEY_FILE);
    let host_key = select.fetch_optional(&mut db).await?;
    sqlx::raw_sql("DROP TABLE backup_files").execute(&mut db).await?;
    db.close().await?;
    Ok(host_key)
}

fn put_in_place(data: &Path, draft: &Path, host_key: Option<Vec<u8>>) -> io::Result<Restored> {
    let mut replaced = Vec::from(["", "-wal", "-shm"].map(|ending| format!("{SQLITE_FILE}{ending}")));
    replaced.extend([spool::DIRECTORY, MOVED_MARK].map(String::from));
    replaced.extend(host_key.as_ref().map(|_| HOST_KEY_FILE.into()));
    replaced.retain(|name| data.join(name).exists());
    let mut set_aside = None;
    if !replaced.is_empty() {
        let names = (unix_time()..).map(|time| data.join(format!("before-restore-{time}")));
        let directory = set_aside.insert(names.into_iter().find(|path| !path.exists()).expect("it is endless"));
        fs::create_dir(&directory)?;
        data_directory::give_to_owner(directory)?;
        for name in replaced {
            fs::rename(data.join(&name), directory.join(name))?;
        }
    }
    if let Some(key) = &host_key {
        let mut file = data_directory::create_private(&data.join(HOST_KEY_FILE))?;
        file.write_all(key)?;
        file.sync_all()?;
    }
    File::options().write(true).open(draft)?.sync_all()?;
    fs::rename(draft, data.join(SQLITE_FILE))?;
    Ok(Restored { has_host_key: host_key.is_some(), set_aside })
}
