//! A database that is shared, damaged, far away or behind a bad network.

use std::time::Duration;

use rustix::process::Signal;
use serde_json::json;
use sqlx::Connection;
use tileduel_shared::Side;
use tileduel_shared::protocol::{End, ErrorCode, ServerMessage, Verdict};

use crate::records::{dial, on_each_database, profile};
use crate::rig::{Home, Host, Peer, Relay, Seated, Weather, awaited, eventually, postgres};

async fn pair(host: &Host, names: [&str; 2]) -> [Seated; 2] {
    Seated::pair([host.join(names[0]).await, host.join(names[1]).await], "2048", "race").await
}

async fn behind_a_relay(test: &str) -> Option<(Host, Relay)> {
    let (relay, url) = Relay::to_database(&postgres(test).await?).await;
    Some((Host::on(&Some(url)), relay))
}

/// The loser's new rating, which comes with the result or after it.
async fn new_rating(peer: &mut Peer, end: End) -> Option<i32> {
    let ratings =
        if end.unsaved { awaited!(peer, ServerMessage::Saved { ratings, .. } => ratings) } else { end.ratings };
    Some(ratings?[Side::Second].after)
}

#[tokio::test]
async fn a_second_server_on_one_database_is_refused_until_the_first_is_gone() {
    let Some(url) = postgres("second").await else { return };
    let mut first = Host::on(&Some(url.clone()));
    let (status, output) = Home::new().run(&["serve", "--listen", "127.0.0.1:0", "--database", &url], "");
    assert!(status == 1 && output.contains("another server is using it"), "{output}");
    first.stop(Signal::KILL);
    Host::on(&Some(url)).until_healthy(true).await;
}

#[tokio::test]
async fn a_frozen_server_gives_the_database_up_and_its_true_result_is_stored_when_it_has_it_again() {
    let Some(url) = postgres("frozen_holder").await else { return };
    let database = Some(url);
    let first = Host::on(&database);
    let mut players = pair(&first, ["ana", "bo"]).await;
    let mut db = first.connect_to_database(&database).await;
    let mut count = async |sql: &'static str| sqlx::query_scalar::<_, i64>(sql).fetch_one(&mut db).await.unwrap();
    for player in &mut players {
        player.make_a_move().await;
    }
    first.signal(Signal::STOP);
    let locks = "SELECT COUNT(*) FROM pg_locks JOIN pg_database ON oid = database WHERE locktype = 'advisory' AND datname = current_database()";
    eventually("the lock is given up", async || (count(locks).await == 0).then_some(())).await;
    let mut second = Host::on(&database);
    let interrupted = "SELECT COUNT(*) FROM matches WHERE reason = 'interrupted'";
    eventually("the second has given the match up", async || (count(interrupted).await == 1).then_some(())).await;
    first.signal(Signal::CONT);
    first.until_healthy(false).await;
    second.stop(Signal::TERM);
    awaited!(players[1].peer, ServerMessage::Start(start) if start.paused_ms.is_none() => ());
    players[1].peer.send(json!("resign"));
    let end = players[0].peer.end().await;
    assert_eq!(new_rating(&mut players[0].peer, end).await, Some(1338));
    let history = profile(&mut players[0].peer, "ana").await.history;
    assert_eq!(Vec::from_iter(history.iter().map(|past| past.verdict)), [Verdict::Won]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_commit_or_its_answer_may_be_swallowed_and_the_players_still_hear_their_ratings() {
    let swallow = async |test, arrives| {
        let Some((host, relay)) = behind_a_relay(test).await else { return };
        let mut players = pair(&host, ["ana", "bo"]).await;
        relay.set(Weather::SwallowCommit { arrives });
        let end = Seated::first_wins(&mut players).await;
        assert!(end.unsaved);
        assert_eq!(new_rating(&mut players[0].peer, end).await, Some(1338));
        assert_eq!(profile(&mut players[0].peer, "ana").await.history.len(), 1);
    };
    tokio::join!(swallow("commit_lost", false), swallow("answer_lost", true));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_frozen_database_is_noticed_by_all_and_a_guest_gets_their_name_back() {
    let Some((host, relay)) = behind_a_relay("frozen").await else { return };
    let token = host.join("ana").await.token;
    relay.set(Weather::Held);
    let mut ana = dial(&host).await.with_hello(json!({"name": "ana", "token": token})).await;
    awaited!(ana, ServerMessage::Notice { text } if text.contains("guest") => ());
    host.until_healthy(false).await;
    ana.send(json!({"leaderboard": {"game": "2048"}}));
    assert_eq!(ana.error().await.0, ErrorCode::Unavailable);
    let mut terminal = host.home.tty(&["play", &host.address, "--name", "bo"]);
    terminal.see("Lobby · guest-");
    relay.set(Weather::Clear);
    awaited!(ana, ServerMessage::Notice { text } if text.contains("you play as ana") => ());
    terminal.see("Lobby · bo");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_backlog_that_would_outlast_any_one_transaction_drains_to_a_distant_database() {
    let Some((host, relay)) = behind_a_relay("distant").await else { return };
    let mut ana = host.join("ana").await;
    relay.set(Weather::Held);
    host.until_healthy(false).await;
    // Each is an abort, and takes three statements to store.
    for _ in 0..256 {
        ana.send(json!({"challenge": {"game": "2048", "mode": "race", "level": 1}}));
        ana.send(json!("abort"));
        assert!(ana.end().await.unsaved);
    }
    relay.set(Weather::Slow(Duration::from_millis(14)));
    for _ in 0..256 {
        awaited!(ana, ServerMessage::Saved { .. } => ());
    }
}

#[tokio::test]
async fn a_result_that_is_refused_holds_up_no_other_and_is_stored_once_it_can_be() {
    on_each_database("bad_row", async |host, database| {
        let mut db = host.connect_to_database(database).await;
        let [refuse, allow] = match database {
            Some(_) => ["ALTER TABLE results ADD CONSTRAINT bad CHECK (opponent_name <> 'bo')", "ALTER TABLE results DROP CONSTRAINT bad"],
            None => [
                "CREATE TRIGGER bad BEFORE INSERT ON results WHEN NEW.opponent_name = 'bo' BEGIN SELECT RAISE(ABORT, 'no'); END",
                "DROP TRIGGER bad",
            ],
        };
        sqlx::raw_sql(refuse).execute(&mut db).await.unwrap();
        let (mut refused, mut other) = (pair(&host, ["ana", "bo"]).await, pair(&host, ["cy", "di"]).await);
        let waiting = Seated::first_wins(&mut refused).await;
        let end = Seated::first_wins(&mut other).await;
        assert_eq!((waiting.unsaved, new_rating(&mut other[0].peer, end).await), (true, Some(1338)));
        assert_eq!(host.metric("unsaved_results").await, 1);
        sqlx::raw_sql(allow).execute(&mut db).await.unwrap();
        assert_eq!(new_rating(&mut refused[0].peer, waiting).await, Some(1338));
    })
    .await;
}

#[tokio::test]
async fn a_newcomer_waits_for_another_writer_of_sqlite() {
    let host = Host::new(&[]);
    let mut other = host.connect_to_database(&None).await;
    sqlx::raw_sql("BEGIN IMMEDIATE").execute(&mut other).await.unwrap();
    let mut ana = dial(&host).await;
    ana.hello(json!({"name": "ana"}));
    // The fault is a lock that is held for a while.
    tokio::time::sleep(Duration::from_millis(200)).await;
    sqlx::raw_sql("COMMIT").execute(&mut other).await.unwrap();
    assert_eq!(&*awaited!(ana, ServerMessage::Welcome(welcome) => welcome.name), "ana");
}

#[test]
fn an_emptied_database_file_is_refused_and_left_alone() {
    let home = Home::new();
    home.write("data/tileduel.db", "");
    home.write("data/tileduel.db-wal", "what may yet be saved");
    let (status, output) = home.run(&["serve", "--listen", "127.0.0.1:0", "--data", "data"], "");
    assert!(status == 1 && output.contains("tileduel.db is empty") && output.contains("backup"), "{output}");
    assert!(home.path().join("data/tileduel.db-wal").exists());
}

#[tokio::test]
async fn rows_of_the_wrong_type_stop_no_start_and_cost_no_other_match() {
    let mut host = Host::new(&[]);
    let [ana, _bo] = pair(&host, ["ana", "bo"]).await;
    host.stop(Signal::TERM);
    let mut db = host.connect_to_database(&None).await;
    let rows = "INSERT INTO journal VALUES (7, 1, 1, 'text', 0), (8, 'one', 1.5, x'00', 0), (9, 1, 1, 12, 0); 
                INSERT INTO sanctions VALUES (1, 'ban', x'657665', NULL, NULL, x'31', '', NULL, NULL)";
    sqlx::raw_sql(rows).execute(&mut db).await.unwrap();
    db.close().await.unwrap();
    host.start();
    let mut back = dial(&host).await.with_hello(json!({"name": "ana", "token": ana.peer.token})).await;
    assert_eq!(back.start().await.id, ana.start.id);
    assert_eq!(host.log().matches("a row of the journal is damaged").count(), 3);
}
