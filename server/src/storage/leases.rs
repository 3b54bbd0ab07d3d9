//! The leases of a cluster in PostgreSQL, and the task that keeps this server's.
//!
//! Each step is one statement, so a server that freezes in the middle of any holds no lock that another needs.

use std::time::Duration;

use sqlx::{AnyConnection, AssertSqlSafe};
use tokio::sync::mpsc;

use super::database::Database;
use crate::cluster::FORMAT;
use crate::events::{Answer, Contact, LEASE_MS, Lease, LeaseAnswer, LeaseJob, Roster, ServerId};
use crate::mail::{Mail, post_answer};

/// So that a server whose connection has been swallowed tries another well within its lease.
const PATIENCE: Duration = Duration::from_secs(2);

/// Puts the database's time, in milliseconds since 1970, in place of `NOW_MS`.
fn with_time(sql: &str) -> AssertSqlSafe<String> {
    AssertSqlSafe(sql.replace("NOW_MS", "(extract(epoch FROM statement_timestamp()) * 1000)::bigint"))
}

pub(super) async fn unix_time(db: &mut AnyConnection) -> sqlx::Result<u64> {
    Ok(sqlx::query_scalar::<_, i64>(with_time("SELECT NOW_MS / 1000")).fetch_one(db).await? as u64)
}

/// Makes the cluster if there is none, and gives its name. A copy of the database on the same PostgreSQL has another.
pub(super) async fn find_cluster(db: &mut AnyConnection) -> sqlx::Result<String> {
    // A restored journal may have rows of any server, which none that joins must take for its own.
    sqlx::query(
        "INSERT INTO cluster SELECT 1, left(md5(random()::text || clock_timestamp()), 16), COALESCE(MAX(server), 0), NULL
         FROM journal ON CONFLICT DO NOTHING",
    )
    .execute(&mut *db)
    .await?;
    let others = with_time("SELECT COUNT(*) FROM servers WHERE format <> $1 AND database_at > NOW_MS - $2");
    if sqlx::query_scalar::<_, i64>(others).bind(FORMAT).bind(LEASE_MS as i64).fetch_one(&mut *db).await? > 0 {
        let cause = "its cluster runs a tileduel that this one cannot talk to; stop all of those first";
        return Err(sqlx::Error::InvalidArgument(cause.into()));
    }
    let name = "SELECT name || '-' || oid FROM cluster, pg_database WHERE datname = current_database()";
    sqlx::query_scalar(name).fetch_one(db).await
}

pub(super) async fn host_key(db: &mut AnyConnection, own: Option<&str>) -> sqlx::Result<Option<String>> {
    let update = sqlx::query_scalar("UPDATE cluster SET host_key = COALESCE(host_key, $1) RETURNING host_key");
    update.bind(own.map(String::from)).fetch_one(db).await
}

/// Call it first in a transaction. The lease cannot end until that has, so whoever takes over reads all that it wrote.
pub(super) async fn check(db: &mut AnyConnection, server: ServerId) -> sqlx::Result<()> {
    let select = sqlx::query("SELECT id FROM servers WHERE id = $1 FOR KEY SHARE").bind(i64::from(server.0));
    let lapsed = || sqlx::Error::InvalidArgument("this server's lease has ended".into());
    select.fetch_optional(db).await?.map(drop).ok_or_else(lapsed)
}

/// Runs until the jobs end, and gives its connection back.
pub(super) async fn keep(
    mut database: Database,
    mut jobs: mpsc::Receiver<LeaseJob>,
    mail: mpsc::Sender<Mail>,
) -> Database {
    while let Some(job) = jobs.recv().await {
        let answer = database.run_within(PATIENCE, async |db| match job {
            LeaseJob::Join { former } => join(db, former).await,
            LeaseJob::Renew { server, has_nats } => renew(db, server, has_nats).await.map(LeaseAnswer::Renewed),
        });
        post_answer(&mail, Answer::Lease(answer.await.unwrap_or(LeaseAnswer::Failed))).await;
    }
    database
}

async fn join(db: &mut AnyConnection, former: Option<ServerId>) -> sqlx::Result<LeaseAnswer> {
    let insert = with_time(
        "WITH former AS (DELETE FROM servers WHERE id = $1), next AS (UPDATE cluster SET version = version + 1 RETURNING version)
         INSERT INTO servers SELECT version, $2, NOW_MS, NOW_MS, NOW_MS, NOW_MS FROM next RETURNING id",
    );
    let former = i64::from(former.unwrap_or(ServerId::ALONE).0);
    let id: i64 = sqlx::query_scalar(insert).bind(former).bind(FORMAT).fetch_one(&mut *db).await?;
    Ok(LeaseAnswer::Joined(ServerId(id as u32), read(db).await?.roster()))
}

async fn renew(db: &mut AnyConnection, server: ServerId, has_nats: bool) -> sqlx::Result<Roster> {
    let found = read(db).await?;
    let Some(mut own) = found.leases.iter().copied().find(|lease| lease.server == server) else {
        return Ok(found.roster());
    };
    own.renew(has_nats, found.now);
    sqlx::query(
        "UPDATE servers SET database_at = $2, database_since = $3, nats_at = $4, nats_since = $5 WHERE id = $1",
    )
    .bind(i64::from(server.0))
    .bind(own.database.last_at as i64)
    .bind(own.database.since as i64)
    .bind(own.nats.last_at as i64)
    .bind(own.nats.since as i64)
    .execute(&mut *db)
    .await?;
    let Some(lapsed) = found.leases.iter().find(|other| other.server != server && own.may_end(other)) else {
        return Ok(found.roster());
    };
    if end(db, lapsed.server, lapsed.database.last_at as i64).await? {
        tracing::warn!(server = lapsed.server.0, "a server's lease has lapsed; the others take its matches");
    }
    Ok(read(db).await?.roster())
}

/// Ends a lease, unless it has been renewed after that time. Says whether it did.
async fn end(db: &mut AnyConnection, server: ServerId, renewed_at: i64) -> sqlx::Result<bool> {
    let delete = sqlx::query(
        "WITH gone AS (DELETE FROM servers WHERE id = $1 AND database_at <= $2 RETURNING id)
         UPDATE cluster SET version = version + 1 FROM gone",
    );
    Ok(delete.bind(i64::from(server.0)).bind(renewed_at).execute(db).await?.rows_affected() > 0)
}

/// Gives the roster without this server.
pub(super) async fn leave(database: &mut Database, server: ServerId) -> Option<Roster> {
    let left = database.run_within(PATIENCE / 2, async |db| {
        end(db, server, i64::MAX).await?;
        Ok(read(db).await?.roster())
    });
    left.await.ok()
}

/// As they stood at one moment.
struct Leases {
    now: u64,
    version: u32,
    leases: Vec<Lease>,
}

impl Leases {
    fn roster(&self) -> Roster {
        Roster { version: self.version, servers: self.leases.iter().map(|lease| lease.server).collect() }
    }
}

async fn read(db: &mut AnyConnection) -> sqlx::Result<Leases> {
    type Number = Option<i64>;
    let select = with_time(
        "SELECT NOW_MS, version, servers.id, database_at, database_since, nats_at, nats_since
         FROM cluster LEFT JOIN servers ON true ORDER BY servers.id",
    );
    let rows: Vec<(i64, i64, Number, Number, Number, Number, Number)> = sqlx::query_as(select).fetch_all(db).await?;
    let &(now, version, ..) = rows.first().ok_or(sqlx::Error::RowNotFound)?;
    let contact = |at: Number, since: Number| Some(Contact { last_at: at? as u64, since: since? as u64 });
    let leases = rows.into_iter().filter_map(|(_, _, id, database_at, database_since, nats_at, nats_since)| {
        let (database, nats) = (contact(database_at, database_since)?, contact(nats_at, nats_since)?);
        Some(Lease { server: ServerId(id? as u32), database, nats })
    });
    Ok(Leases { now: now as u64, version: version as u32, leases: leases.collect() })
}
