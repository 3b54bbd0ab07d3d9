//! The tables, and the migrations that bring an older database up to them.

use sqlx::AnyConnection;

use super::Backend;

/// Migration `n` leads to version `n + 1`. A released one never changes. `BYTES` stands for the backend's own type.
const MIGRATIONS: &[&str] = &[
    include_str!("migrations/1.sql"),
    include_str!("migrations/2.sql"),
    include_str!("migrations/3.sql"),
    include_str!("migrations/4.sql"),
    include_str!("migrations/5.sql"),
];

pub(super) const VERSION: i64 = MIGRATIONS.len() as i64;

/// The database's version, found without writing to it. An empty database has version 0.
pub(super) async fn version(db: &mut AnyConnection, backend: Backend) -> sqlx::Result<i64> {
    let has_table = match backend {
        Backend::Sqlite => "SELECT COUNT(*) FROM sqlite_master WHERE name = 'schema_version'",
        Backend::Postgres => "SELECT COUNT(to_regclass('schema_version'))",
    };
    match sqlx::query_scalar::<_, i64>(has_table).fetch_one(&mut *db).await? {
        0 => Ok(0),
        _ => sqlx::query_scalar("SELECT COALESCE(MAX(version), 0) FROM schema_version").fetch_one(db).await,
    }
}

pub(super) async fn migrate(db: &mut AnyConnection, backend: Backend, from: i64) -> sqlx::Result<()> {
    for (version, sql) in (1i64..).zip(MIGRATIONS).filter(|&(version, _)| version > from) {
        let mut transaction = backend.begin(db).await?;
        if backend == Backend::Postgres {
            sqlx::raw_sql("SET LOCAL statement_timeout = 0").execute(&mut *transaction).await?;
        }
        sqlx::raw_sql(backend.with_bytes_type(sql)).execute(&mut *transaction).await?;
        sqlx::query("INSERT INTO schema_version VALUES ($1)").bind(version).execute(&mut *transaction).await?;
        transaction.commit().await?;
    }
    Ok(())
}
