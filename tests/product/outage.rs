//! A database that fails under a running server.

use sqlx::AssertSqlSafe;
use tileduel_shared::Side;
use tileduel_shared::protocol::ServerMessage;

use crate::records::{on_each_database, profile};
use crate::rig::{Host, Seated, awaited, eventually};

/// Stops SQLite from growing, as a full disk does, or has PostgreSQL refuse every connection.
async fn set_outage(host: &Host, database: &Option<String>, out: bool) {
    let Some(url) = database else {
        let limit = rustix::process::Rlimit { current: out.then_some(0), maximum: None };
        rustix::process::prlimit(Some(host.pid()), rustix::process::Resource::Fsize, limit).expect("it is ours");
        return;
    };
    let name = url.rsplit('/').next().unwrap_or(url);
    let mut server = host.connect_to_database(&std::env::var("TILEDUEL_TEST_POSTGRES").ok()).await;
    let mut statements = vec![format!("ALTER DATABASE {name} ALLOW_CONNECTIONS {}", !out)];
    if out {
        statements.push(format!("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name}'"));
    }
    for sql in statements {
        sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut server).await.expect("it may manage databases");
    }
}

#[tokio::test]
async fn play_goes_on_without_the_database_and_the_result_is_saved_later() {
    on_each_database("outage", async |host, database| {
        let mut players = Seated::pair([host.join("ana").await, host.join("bo").await], "2048", "race").await;
        set_outage(&host, database, true).await;
        let end = Seated::first_wins(&mut players).await;
        assert!(end.unsaved && end.ratings.is_none());
        let is_counted = |health: &String| health.starts_with("HTTP/1.1 503") && health.contains("unsaved results: 1");
        eventually("the health check says so", async || Some(host.get("/healthz", "").await).filter(is_counted)).await;
        awaited!(host.join("cy").await, ServerMessage::Notice { text } if text.contains("guest") => ());
        set_outage(&host, database, false).await;
        let ratings = awaited!(players[0].peer, ServerMessage::Saved { ratings, .. } => ratings);
        assert_eq!(ratings.unwrap()[Side::First].after, 1662);
        assert!(host.get("/healthz", "").await.starts_with("HTTP/1.1 200"));
        assert_eq!(profile(&mut players[0].peer, "ana").await.history.len(), 1);
    })
    .await;
}
