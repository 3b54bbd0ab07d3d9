//! What only PostgreSQL needs: its URLs, its session timeouts, and the locks between servers.

use std::time::Duration;

use sqlx::any::AnyConnectOptions;
use sqlx::postgres::PgConnectOptions;
use sqlx::{AnyConnection, AssertSqlSafe, ConnectOptions, Connection, PgConnection, Row};

use super::database::Backend;
use super::schema;

/// The first halves of the advisory locks' keys, of which the second is the schema. This one is held by a server that
/// is alone, or shared by those of a cluster.
const LOCK_CLASS: i32 = 2048;
/// In a cluster: held through each transaction that reads what it then changes, such as a rating.
const TURN_CLASS: i32 = 2049;
/// In a cluster: held by a server that starts, and may migrate the tables.
const START_CLASS: i32 = 2050;
/// It passes over a setting that an older PostgreSQL lacks.
const SET: &str = "SELECT set_config(name, $2, false) FROM pg_settings WHERE name = $1";
/// The SQLSTATE of a lock that was not had in time.
const LOCK_NOT_AVAILABLE: &str = "55P03";

/// PostgreSQL sets no timeouts itself, so a connection that the network has swallowed would keep its locks for hours.
const TIMEOUTS: [(&str, &str); 6] = [
    ("statement_timeout", "8s"),
    ("lock_timeout", "3s"),
    ("idle_in_transaction_session_timeout", "5s"),
    ("tcp_keepalives_idle", "4"),
    ("tcp_keepalives_interval", "2"),
    ("tcp_keepalives_count", "3"),
];

/// Calls one of the functions for advisory locks.
fn lock_with(function: &str) -> AssertSqlSafe<String> {
    AssertSqlSafe(format!("SELECT {function}($1, oid::int)::text FROM pg_namespace WHERE nspname = current_schema()"))
}

/// libpq lets a URL have a user or a port and no host, but the URL standard does not. So those become parameters.
pub(super) fn standard_url(url: &str) -> String {
    let (scheme, rest) = url.split_once("://").unwrap_or_default();
    let (authority, rest) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
    let (login, place) = authority.rsplit_once('@').unwrap_or(("", authority));
    if !place.is_empty() && !place.starts_with(':') {
        return url.into();
    }
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let mut url = format!("{scheme}://{rest}");
    for (name, value) in [("user", user), ("password", password), ("port", place.trim_start_matches(':'))] {
        if !value.is_empty() {
            let separator = if url.contains('?') { '&' } else { '?' };
            url += &format!("{separator}{name}={}", value.replace('&', "%26").replace('+', "%2B"));
        }
    }
    url
}

/// The writer's session holds the lock. It is used every second, so PostgreSQL can soon tell that its server is gone.
pub(super) async fn set_up_session(db: &mut AnyConnection, is_writer: bool, is_shared: bool) -> sqlx::Result<()> {
    let idle = ("idle_session_timeout", if is_writer { "10s" } else { "1h" });
    for (name, value) in TIMEOUTS.into_iter().chain([idle]) {
        sqlx::query(SET).bind(name).bind(value).execute(&mut *db).await?;
    }
    if is_shared {
        // A server that freezes in its turn keeps the others waiting for less than their `lock_timeout`.
        sqlx::query(SET).bind("idle_in_transaction_session_timeout").bind("2s").execute(&mut *db).await?;
    }
    if !is_writer {
        return Ok(());
    }
    let lock = lock_with(if is_shared { "pg_advisory_lock_shared" } else { "pg_advisory_lock" });
    sqlx::query(lock).bind(LOCK_CLASS).execute(db).await.map(drop).map_err(explain_lock)
}

/// Until the transaction ends, no other server of the cluster has a turn.
pub(super) async fn take_turn(db: &mut AnyConnection) -> sqlx::Result<()> {
    sqlx::query(lock_with("pg_advisory_xact_lock")).bind(TURN_CLASS).execute(db).await.map(drop)
}

pub(super) async fn wait_for_other_starts(db: &mut AnyConnection) -> sqlx::Result<()> {
    let mut patient = db.begin().await?;
    sqlx::raw_sql("SET LOCAL lock_timeout = '60s'; SET LOCAL statement_timeout = 0").execute(&mut *patient).await?;
    sqlx::query(lock_with("pg_advisory_lock")).bind(START_CLASS).execute(&mut *patient).await?;
    patient.commit().await
}

pub(super) async fn let_others_start(db: &mut AnyConnection) -> sqlx::Result<()> {
    sqlx::query(lock_with("pg_advisory_unlock")).bind(START_CLASS).execute(db).await.map(drop)
}

fn explain_lock(error: sqlx::Error) -> sqlx::Error {
    match error {
        sqlx::Error::Database(error) if error.code().as_deref() == Some(LOCK_NOT_AVAILABLE) => {
            let cause = "another server is using it, and only those with --nats can share it; one that has crashed lets \
                         go within 10 s";
            sqlx::Error::InvalidArgument(cause.into())
        }
        other => other,
    }
}

/// A connection that keeps servers out, and may take as long as it likes.
pub(super) async fn connect_alone(options: &AnyConnectOptions, wait: Duration) -> sqlx::Result<PgConnection> {
    check_sessions_are_own(options).await?;
    let mut db = PgConnectOptions::try_from(options)?.connect().await?;
    let wait = format!("{}s", wait.as_secs());
    for (name, value) in [
        ("statement_timeout", "0"),
        ("idle_in_transaction_session_timeout", "0"),
        ("lock_timeout", &wait),
        ("client_connection_check_interval", "1s"),
    ] {
        sqlx::query(SET).bind(name).bind(value).execute(&mut db).await?;
    }
    sqlx::query(lock_with("pg_advisory_lock")).bind(LOCK_CLASS).execute(&mut db).await.map_err(explain_lock)?;
    Ok(db)
}

/// Makes or migrates the tables within the caller's transaction. Says whether they are no newer than ours.
pub(super) async fn migrate_in_transaction(db: &mut PgConnection) -> sqlx::Result<bool> {
    let found = match sqlx::query_scalar::<_, i64>(schema::has_version(Backend::Postgres)).fetch_one(&mut *db).await? {
        0 => 0,
        _ => sqlx::query_scalar(schema::SELECT_VERSION).fetch_one(&mut *db).await?,
    };
    for (version, sql) in schema::migrations(Backend::Postgres, found) {
        sqlx::raw_sql(sql).execute(&mut *db).await?;
        sqlx::query(schema::INSERT_VERSION).bind(version).execute(&mut *db).await?;
    }
    Ok(found <= schema::VERSION)
}

/// A pooler in transaction or statement mode gives two idle clients the same session, where locks would mean nothing.
pub(super) async fn check_sessions_are_own(options: &AnyConnectOptions) -> sqlx::Result<()> {
    let (mut connections, mut sessions) = (Vec::new(), Vec::new());
    for _ in 0..2 {
        connections.push(options.connect().await.map_err(explain_pooler)?);
    }
    for db in &mut connections {
        // With no prepared statement, which would stay behind in a shared session.
        sessions.push(sqlx::raw_sql("SELECT pg_backend_pid()").fetch_one(db).await?.try_get::<i32, _>(0)?);
    }
    for db in connections {
        db.close().await?;
    }
    if sessions[0] == sessions[1] {
        return Err(sqlx::Error::InvalidArgument(
            "a pooler shares its sessions; PgBouncer needs pool_mode = session".into(),
        ));
    }
    Ok(())
}

fn explain_pooler(error: sqlx::Error) -> sqlx::Error {
    if !error.to_string().contains("extra_float_digits") {
        return error;
    }
    sqlx::Error::InvalidArgument("PgBouncer needs ignore_startup_parameters = extra_float_digits".into())
}

#[cfg(test)]
mod tests {
    use sqlx::postgres::PgConnectOptions;

    use super::*;

    #[test]
    fn a_url_with_a_user_and_no_host_is_read_as_libpq_reads_it() {
        let options: PgConnectOptions = standard_url("postgres://u+1:p&w@:5433/db?host=/dir").parse().unwrap();
        assert_eq!((options.get_username(), options.get_port(), options.get_database()), ("u+1", 5433, Some("db")));
        assert_eq!(options.get_socket(), Some(&"/dir".into()));
        for whole in ["postgres://u:p@h:1/db", "postgresql://[::1]/db?sslmode=require", "postgres:///db?host=/dir"] {
            assert_eq!(standard_url(whole), whole);
        }
    }
}
