//! One connection to SQLite or PostgreSQL, which is made again after any failure.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use sqlx::any::AnyConnectOptions;
use sqlx::{Any, AnyConnection, AssertSqlSafe, ConnectOptions, Connection, Transaction};
use tileduel_shared::{Secret, Text};
use tokio::sync::Mutex;

use super::postgres;
use crate::Error;

pub(super) const SQLITE_FILE: &str = "tileduel.db";
/// An empty file beside it, once its data has gone to PostgreSQL.
pub(super) const MOVED_MARK: &str = "tileduel.db.moved";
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

pub(crate) struct Failure {
    pub cause: Text,
    /// The database did answer, so the fault may lie with one statement alone.
    pub was_answered: bool,
}

impl Failure {
    pub fn silent() -> Failure {
        Failure { cause: Text::new("it does not answer"), was_answered: false }
    }
}

impl From<sqlx::Error> for Failure {
    fn from(error: sqlx::Error) -> Failure {
        use sqlx::Error::{ColumnDecode, Database, Decode, RowNotFound};
        let was_answered = matches!(error, Database(_) | Decode(_) | ColumnDecode { .. } | RowNotFound);
        // The whole error would give a line of the database's own source code.
        let cause = error.as_database_error().map_or_else(|| error.to_string(), |refusal| refusal.message().into());
        Failure { cause: Text::new(cause), was_answered }
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.cause.fmt(f)
    }
}

pub(super) struct Database {
    pub backend: Backend,
    pub options: AnyConnectOptions,
    connection: Option<AnyConnection>,
    is_writer: bool,
    /// With the other servers of a cluster.
    pub is_shared: bool,
    /// The writer's transactions and the host's take turns, so that neither starves the other, or undoes its change.
    pub turn: Arc<Mutex<()>>,
}

impl Database {
    /// The writer's connection, which on PostgreSQL keeps other servers out.
    pub fn new(data: &Path, url: Option<&Secret>) -> Result<Database, Error> {
        let Some(url) = url.map(|url| url.reveal().trim()) else {
            return Ok(Database::sqlite(&data.join(SQLITE_FILE)));
        };
        if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
            return Err(Error("the database URL must start with postgres://; leave it out to use SQLite".into()));
        }
        // The URL may hold a password, so the error does not repeat it.
        let options = postgres::standard_url(url)
            .parse()
            .map_err(|_| Error("the database URL is malformed; write postgres://USER:PASSWORD@HOST/NAME".into()))?;
        Ok(Database::with(Backend::Postgres, options))
    }

    pub fn sqlite(path: &Path) -> Database {
        let escaped: String = path.to_string_lossy().bytes().map(|byte| format!("%{byte:02X}")).collect();
        Database::with(Backend::Sqlite, format!("sqlite:{escaped}?mode=rwc").parse().expect("all of it is escaped"))
    }

    fn with(backend: Backend, options: AnyConnectOptions) -> Database {
        sqlx::any::install_default_drivers();
        Database { backend, options, connection: None, is_writer: true, is_shared: false, turn: Arc::default() }
    }

    /// Another way in to the same database.
    pub fn second_connection(&self) -> Database {
        Database {
            is_writer: false,
            is_shared: self.is_shared,
            turn: self.turn.clone(),
            ..Database::with(self.backend, self.options.clone())
        }
    }

    /// A bare connection, for the caller to keep.
    pub fn connect(&self) -> impl Future<Output = sqlx::Result<AnyConnection>> + use<> {
        let options = self.options.clone();
        async move { options.connect().await }
    }

    /// Does the work in a transaction, between two of the writer's.
    pub async fn transact<T>(
        &mut self,
        work: impl AsyncFnOnce(&mut AnyConnection) -> sqlx::Result<T>,
    ) -> Result<T, Failure> {
        let (_turn, backend, is_shared) = (self.turn.clone().lock_owned().await, self.backend, self.is_shared);
        self.run(async |db| {
            let mut transaction = backend.begin(db).await?;
            if is_shared {
                postgres::take_turn(&mut transaction).await?;
            }
            let done = work(&mut transaction).await?;
            transaction.commit().await?;
            Ok(done)
        })
        .await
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
        tokio::time::timeout(patience, attempt).await.map_err(|_| Failure::silent())?
    }

    /// A connection that the database has closed while it was idle is replaced, so that this costs no job.
    async fn take_connection(&mut self) -> sqlx::Result<AnyConnection> {
        if let Some(mut kept) = self.connection.take()
            && (self.backend == Backend::Sqlite || kept.ping().await.is_ok())
        {
            return Ok(kept);
        }
        let mut connection = self.connect().await?;
        if self.backend == Backend::Postgres {
            postgres::set_up_session(&mut connection, self.is_writer, self.is_shared).await?;
        } else {
            // 256 KiB. The system caches the file too, and SQLite keeps its usual 2 MB for good.
            sqlx::query("PRAGMA cache_size = -256").execute(&mut connection).await?;
            // What is erased, and an address that is forgotten, must not stay behind in the file.
            sqlx::query("PRAGMA secure_delete = ON").execute(&mut connection).await?;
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
