//! One connection to SQLite or PostgreSQL, which is made again after any failure.

use std::path::Path;
use std::time::Duration;

use sqlx::any::AnyConnectOptions;
use sqlx::{Any, AnyConnection, AssertSqlSafe, ConnectOptions, Connection, Transaction};
use tileduel_shared::{Secret, Text};

use super::postgres;
use crate::Error;

pub(super) const SQLITE_FILE: &str = "tileduel.db";
/// Work that takes longer than this is given up, with its connection.
const PATIENCE: Duration = Duration::from_secs(10);
const CLOSE_WITHIN: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Backend {
    Sqlite,
    Postgres,
}

impl Backend {
    /// Begins a transaction that will write. SQLite waits for another writer only if it is told so at the start.
    pub async fn begin(self, db: &mut AnyConnection) -> sqlx::Result<Transaction<'_, Any>> {
        db.begin_with(if self == Backend::Sqlite { "BEGIN IMMEDIATE" } else { "BEGIN" }).await
    }

    /// Puts the backend's own type in place of `BYTES`.
    pub fn with_bytes_type(self, sql: &'static str) -> AssertSqlSafe<String> {
        AssertSqlSafe(sql.replace("BYTES", if self == Backend::Sqlite { "BLOB" } else { "BYTEA" }))
    }
}

pub(super) struct Failure {
    pub cause: Text,
    /// The database did answer, so the fault may lie with one statement alone.
    pub was_answered: bool,
}

impl From<sqlx::Error> for Failure {
    fn from(error: sqlx::Error) -> Failure {
        use sqlx::Error::{ColumnDecode, Database, Decode, RowNotFound};
        let was_answered = matches!(error, Database(_) | Decode(_) | ColumnDecode { .. } | RowNotFound);
        Failure { cause: Text::new(error.to_string()), was_answered }
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.cause.fmt(f)
    }
}

pub(super) struct Database {
    pub backend: Backend,
    options: AnyConnectOptions,
    connection: Option<AnyConnection>,
    is_writer: bool,
}

impl Database {
    /// The writer's connection, which on PostgreSQL keeps other servers out.
    pub fn new(data: &Path, url: Option<&Secret>) -> Result<Database, Error> {
        sqlx::any::install_default_drivers();
        let (backend, url) = match url.map(|url| url.reveal().trim()) {
            Some(url) if url.starts_with("postgres://") || url.starts_with("postgresql://") => {
                (Backend::Postgres, postgres::standard_url(url))
            }
            Some(_) => {
                return Err(Error("the database URL must start with postgres://; leave it out to use SQLite".into()));
            }
            None => {
                let path = data.join(SQLITE_FILE);
                let escaped: String = path.to_string_lossy().bytes().map(|byte| format!("%{byte:02X}")).collect();
                (Backend::Sqlite, format!("sqlite:{escaped}?mode=rwc"))
            }
        };
        // The URL may hold a password, so the error does not repeat it.
        let options = url
            .parse()
            .map_err(|_| Error("the database URL is malformed; write postgres://USER:PASSWORD@HOST/NAME".into()))?;
        Ok(Database { backend, options, connection: None, is_writer: true })
    }

    /// Another way in to the same database.
    pub fn second_connection(&self) -> Database {
        Database { backend: self.backend, options: self.options.clone(), connection: None, is_writer: false }
    }

    pub async fn run<T>(
        &mut self,
        work: impl AsyncFnOnce(&mut AnyConnection) -> sqlx::Result<T>,
    ) -> Result<T, Failure> {
        self.run_within(PATIENCE, work).await
    }

    pub async fn run_within<T>(
        &mut self,
        patience: Duration,
        work: impl AsyncFnOnce(&mut AnyConnection) -> sqlx::Result<T>,
    ) -> Result<T, Failure> {
        let attempt = async {
            let connected = self.take_connection().await;
            let mut connection = connected.map_err(|error| Failure { was_answered: false, ..error.into() })?;
            let done = work(&mut connection).await?;
            self.connection = Some(connection);
            Ok(done)
        };
        let silent = |_| Failure { cause: Text::new("it does not answer"), was_answered: false };
        tokio::time::timeout(patience, attempt).await.map_err(silent)?
    }

    /// A connection that the database has closed while it was idle is replaced, so that this costs no job.
    async fn take_connection(&mut self) -> sqlx::Result<AnyConnection> {
        if let Some(mut kept) = self.connection.take()
            && (self.backend == Backend::Sqlite || kept.ping().await.is_ok())
        {
            return Ok(kept);
        }
        let mut connection = self.options.connect().await?;
        if self.backend == Backend::Postgres {
            postgres::set_up_session(&mut connection, self.is_writer).await?;
        } else {
            // 256 KiB. The system caches the file too, and SQLite keeps its usual 2 MB for good.
            sqlx::query("PRAGMA cache_size = -256").execute(&mut connection).await?;
        }
        Ok(connection)
    }

    /// Closing the last connection folds SQLite's write-ahead log into its one file.
    pub async fn close(mut self) {
        self.disconnect().await;
    }

    pub async fn disconnect(&mut self) {
        if let Some(connection) = self.connection.take() {
            let _ = tokio::time::timeout(CLOSE_WITHIN, connection.close()).await;
        }
    }
}
