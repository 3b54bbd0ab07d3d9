//! One connection to SQLite or PostgreSQL, which is made again after any failure.

use std::path::Path;
use std::time::Duration;

use sqlx::any::AnyConnectOptions;
use sqlx::{AnyConnection, ConnectOptions};
use tileduel_shared::{Secret, Text};

use super::{journal, players, schema};
use crate::Error;
use crate::events::Remembered;

const SQLITE_FILE: &str = "tileduel.db";
/// A database that takes longer than this over one batch counts as down.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Backend {
    Sqlite,
    Postgres,
}

pub(super) struct Database {
    pub backend: Backend,
    options: AnyConnectOptions,
    connection: Option<AnyConnection>,
}

impl Database {
    pub fn new(data: &Path, url: Option<&Secret>) -> Result<Database, Error> {
        sqlx::any::install_default_drivers();
        let (backend, url) = match url.map(|url| url.reveal().trim()) {
            Some(url) if url.starts_with("postgres://") || url.starts_with("postgresql://") => {
                (Backend::Postgres, url.into())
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
        Ok(Database { backend, options, connection: None })
    }

    /// Another way in to the same database.
    pub fn second_connection(&self) -> Database {
        Database { backend: self.backend, options: self.options.clone(), connection: None }
    }

    /// Brings the schema up to date, and reads what the server starts with.
    pub async fn prepare(&mut self) -> Result<Remembered, Error> {
        let backend = self.backend;
        let failed = |cause| match backend {
            Backend::Sqlite => Error(format!(
                "cannot open {SQLITE_FILE} in the data directory ({cause}); check it, or restore a backup"
            )),
            Backend::Postgres => Error(format!("cannot use the PostgreSQL database ({cause}); check --database")),
        };
        let found = self.run(async |db| schema::version(db, backend).await).await.map_err(failed)?;
        let too_new = match found {
            0 => None,
            1..=schema::VERSION => self.run(async |db| journal::too_new(db).await).await.map_err(failed)?,
            _ => Some(format!("schema version {found}, and this tileduel knows {}", schema::VERSION)),
        };
        if let Some(what) = too_new {
            return Err(Error(format!(
                "the database has {what}; it is untouched, so run the newer tileduel that wrote it"
            )));
        }
        let prepare = async |db: &mut AnyConnection| {
            if backend == Backend::Sqlite {
                sqlx::query("PRAGMA journal_mode = WAL").execute(&mut *db).await?;
            }
            schema::migrate(db, backend, found).await?;
            Ok(Remembered { journal: journal::read(db).await?, bans: players::bans(db).await? })
        };
        self.run_within(Duration::MAX, prepare).await.map_err(failed)
    }

    pub async fn run<T>(&mut self, work: impl AsyncFnOnce(&mut AnyConnection) -> sqlx::Result<T>) -> Result<T, Text> {
        self.run_within(PATIENCE, work).await
    }

    pub async fn run_within<T>(
        &mut self,
        patience: Duration,
        work: impl AsyncFnOnce(&mut AnyConnection) -> sqlx::Result<T>,
    ) -> Result<T, Text> {
        let attempt = async {
            let mut connection = match self.connection.take() {
                Some(connection) => connection,
                None => self.connect().await?,
            };
            let done = work(&mut connection).await?;
            self.connection = Some(connection);
            Ok::<T, sqlx::Error>(done)
        };
        match tokio::time::timeout(patience, attempt).await {
            Ok(done) => done.map_err(|error| Text::new(error.to_string())),
            Err(_) => Err(Text::new("it does not answer")),
        }
    }

    async fn connect(&mut self) -> sqlx::Result<AnyConnection> {
        let mut connection = self.options.connect().await?;
        if self.backend == Backend::Sqlite {
            // 256 KiB. The system caches the file too, and SQLite keeps its usual 2 MB for good.
            sqlx::query("PRAGMA cache_size = -256").execute(&mut connection).await?;
        }
        Ok(connection)
    }

    /// Replaces a connection that the database has closed while it was idle, so that this costs no job.
    pub async fn freshen(&mut self) {
        if self.backend == Backend::Postgres && self.connection.is_some() {
            let _ = self.run(async |db| sqlx::Connection::ping(db).await).await;
        }
    }

    /// Closing the last connection folds SQLite's write-ahead log into its one file.
    pub async fn close(self) {
        if let Some(connection) = self.connection {
            let _ = sqlx::Connection::close(connection).await;
        }
    }
}
