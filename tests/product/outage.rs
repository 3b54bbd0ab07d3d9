//! A database that fails under a running server.

use rustix::process::Signal;
use serde_json::json;
use sqlx::AssertSqlSafe;
use tileduel_shared::Side;
use tileduel_shared::protocol::{ServerMessage, Verdict};

use crate::records::{dial, on_each_database, profile};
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
        let mut cy = host.join("cy").await;
        awaited!(cy, ServerMessage::Notice { text } if text.contains("guest") => ());
        set_outage(&host, database, false).await;
        let ratings = awaited!(players[0].peer, ServerMessage::Saved { ratings, .. } => ratings);
        assert_eq!(ratings.unwrap()[Side::Second].after, 1338);
        assert!(host.get("/healthz", "").await.starts_with("HTTP/1.1 200"));
        assert_eq!(profile(&mut players[0].peer, "ana").await.history.len(), 1);
        awaited!(cy, ServerMessage::Notice { text } if text.contains("you play as cy") => ());
        assert!(host.admin(&["players"]).1.contains("cy\t"));
    })
    .await;
}

/// Makes the database refuse every write, while files beside it can still be written.
async fn refuse_writes(host: &Host, database: &Option<String>) -> Option<sqlx::AnyConnection> {
    if database.is_some() {
        set_outage(host, database, true).await;
        return None;
    }
    let mut other = host.connect_to_database(database).await;
    sqlx::raw_sql("BEGIN IMMEDIATE").execute(&mut other).await.expect("the lock is free now and then");
    Some(other)
}

#[tokio::test]
async fn what_waits_at_a_stop_is_kept_for_the_next_start() {
    on_each_database("spool", async |mut host, database| {
        let mut ending = Seated::pair([host.join("ana").await, host.join("bo").await], "2048", "race").await;
        let late = [host.join("cy").await, host.join("di").await];
        let lock = refuse_writes(&host, database).await;
        let [mut cy, _di] = Seated::pair(late, "2048", "race").await;
        let end = Seated::first_wins(&mut ending).await;
        assert!(end.unsaved);
        assert!(host.stop(Signal::TERM).success());
        awaited!(cy.peer, ServerMessage::Restarting => ());
        match lock {
            Some(lock) => sqlx::Connection::close(lock).await.unwrap(),
            None => set_outage(&host, database, false).await,
        }
        host.start();
        let mut back = dial(&host).await.with_hello(json!({"name": "cy", "token": cy.peer.token})).await;
        assert_eq!(back.start().await.id, cy.start.id);
        let history = eventually("it is stored", async || profile(&mut back, "ana").await.history.pop()).await;
        assert_eq!((history.id, history.verdict, history.rating.unwrap().after), (end.id, Verdict::Won, 1500));
        let is_empty = async || std::fs::read_dir(host.data().join("unsaved")).unwrap().next().is_none().then_some(());
        eventually("the files are gone", is_empty).await;
    })
    .await;
}

#[tokio::test]
async fn a_stop_that_can_keep_nothing_says_so_to_the_players_and_to_the_host() {
    let mut host = Host::new(&[]);
    let mut players = Seated::pair([host.join("ana").await, host.join("bo").await], "2048", "race").await;
    set_outage(&host, &None, true).await;
    Seated::first_wins(&mut players).await;
    assert_eq!(host.stop(Signal::TERM).code(), Some(1));
    let mut last_words = Vec::new();
    while let Some(message) = players[0].peer.next().await {
        last_words.push(message);
    }
    assert!(
        matches!(&last_words[..], [ServerMessage::Notice { text }] if text.contains("could not save")),
        "{last_words:?}"
    );
}
