//! The tables, and the migrations that bring an older database up to them.

use sqlx::{AnyConnection, AssertSqlSafe};

use super::Backend;

/// Migration `n` leads to version `n + 1`. A released one never changes. `BYTES` stands for the backend's own type.
const MIGRATIONS: &[&str] = &[
    include_str!("migrations/1.sql"),
    include_str!("migrations/2.sql"),
    include_str!("migrations/3.sql"),
    include_str!("migrations/4.sql"),
    include_str!("migrations/5.sql"),
    include_str!("migrations/6.sql"),
    include_str!("migrations/7.sql"),
];

pub(super) const VERSION: i64 = MIGRATIONS.len() as i64;

pub(super) const SELECT_VERSION: &str = "SELECT COALESCE(MAX(version), 0) FROM schema_version";
pub(super) const INSERT_VERSION: &str = "INSERT INTO schema_version VALUES ($1)";

/// The query that counts 1 if there is a version to select, and otherwise 0.
pub(super) fn has_version(backend: Backend) -> &'static str {
    match backend {
        Backend::Sqlite => "SELECT COUNT(*) FROM sqlite_master WHERE name = 'schema_version'",
        Backend::Postgres => "SELECT COUNT(to_regclass('schema_version'))",
    }
}

/// The database's version, found without writing to it. An empty database has version 0.
pub(super) async fn version(db: &mut AnyConnection, backend: Backend) -> sqlx::Result<i64> {
    match sqlx::query_scalar::<_, i64>(has_version(backend)).fetch_one(&mut *db).await? {
        0 => Ok(0),
        _ => sqlx::query_scalar(SELECT_VERSION).fetch_one(db).await,
    }
}

/// Those after a version, each with the version that it leads to.
pub(super) fn migrations(backend: Backend, from: i64) -> Vec<(i64, AssertSqlSafe<String>)> {
    let due = (1..).zip(MIGRATIONS).filter(|&(version, _)| version > from);
    due.map(|(version, sql)| (version, backend.with_bytes_type(sql))).collect()
}

pub(super) async fn migrate(db: &mut AnyConnection, backend: Backend, from: i64) -> sqlx::Result<()> {
    for (version, sql) in migrations(backend, from) {
        let mut transaction = backend.begin(db).await?;
        if backend == Backend::Postgres {
            sqlx::raw_sql("SET LOCAL statement_timeout = 0").execute(&mut *transaction).await?;
        }
        sqlx::raw_sql(sql).execute(&mut *transaction).await?;
        sqlx::query(INSERT_VERSION).bind(version).execute(&mut *transaction).await?;
        transaction.commit().await?;
    }
    Ok(())
}
