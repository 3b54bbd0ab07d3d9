//! What only PostgreSQL needs: its URLs, its session timeouts, and the lock that keeps a second server out.

use sqlx::AnyConnection;

/// The first half of the advisory lock's key. The second is the schema.
const LOCK_CLASS: i32 = 2048;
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
pub(super) async fn set_up_session(db: &mut AnyConnection, is_writer: bool) -> sqlx::Result<()> {
    let idle = ("idle_session_timeout", if is_writer { "10s" } else { "1h" });
    for (name, value) in TIMEOUTS.into_iter().chain([idle]) {
        // This passes over a setting that an older PostgreSQL lacks.
        let set = sqlx::query("SELECT set_config(name, $2, false) FROM pg_settings WHERE name = $1");
        set.bind(name).bind(value).execute(&mut *db).await?;
    }
    if !is_writer {
        return Ok(());
    }
    let lock =
        sqlx::query("SELECT pg_advisory_lock($1, oid::int)::text FROM pg_namespace WHERE nspname = current_schema()");
    match lock.bind(LOCK_CLASS).execute(db).await {
        Err(sqlx::Error::Database(error)) if error.code().as_deref() == Some(LOCK_NOT_AVAILABLE) => {
            let cause = "another server is using it; one that has crashed lets go within 10 s";
            Err(sqlx::Error::InvalidArgument(cause.into()))
        }
        locked => locked.map(drop),
    }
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
