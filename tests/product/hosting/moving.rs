//! From SQLite to PostgreSQL. These tests need `TILEDUEL_TEST_POSTGRES`.

use rustix::process::Signal;
use serde_json::json;
use sqlx::Connection;

use super::execute;
use crate::records::{dial, profile};
use crate::rig::{Home, Host, Seated, eventually, postgres};

fn migrate(home: &Home, url: &str) -> (i32, String) {
    home.run(&["migrate", "--data", "data", "--to", url], "")
}

#[tokio::test]
async fn the_releases_data_moves_whole_with_its_live_match_and_an_empty_database_beside_it_is_refused() {
    let Some(url) = postgres("moved").await else { return };
    let home = Home::new();
    home.write("data/tileduel.db", include_bytes!("../../fixtures/v1/tileduel.db"));
    let (status, output) = home.run(&["serve", "--listen", "127.0.0.1:0", "--data", "data", "--database", &url], "");
    assert!(status == 1 && output.contains("tileduel migrate --data data --to URL"), "{output}");

    for words in ["moved all of this", "has all of this already"] {
        let (status, output) = migrate(&home, &url);
        assert!(status == 0 && output.contains(words) && output.contains("6 matches"), "{output}");
    }
    let mut host = Host::in_home(home, &["--database", &url]);
    assert!(migrate(&host.home, &url).1.contains("stop it first"));
    let log_in =
        async |name: &str| dial(&host).await.with_hello(json!({"name": name, "token": name[..1].repeat(32)})).await;
    let mut ana = log_in("ana").await;
    assert!(ana.start().await.paused_ms.is_some());
    let bo = log_in("bo").await;
    let mut players = [ana.seated().await, bo.seated().await];
    Seated::first_wins(&mut players).await;
    assert_eq!(profile(&mut players[0].peer, "ana").await.history.len(), 7);
    assert!(host.order(&["bans"]).contains("mallory"));

    host.stop(Signal::TERM);
    let (status, output) = migrate(&host.home, &url);
    assert!(status == 1 && output.contains("is untouched; give an empty one"), "{output}");
    host.start();
    assert_eq!(profile(&mut host.join("reader").await, "ana").await.history.len(), 7);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_move_shows_its_progress_leaves_nothing_when_it_is_killed_and_notices_a_row_that_arrives_changed() {
    let Some(url) = postgres("interrupted").await else { return };
    let target = Some(url.clone());
    // A server that has run on it and taken no name leaves it as good as empty.
    Host::on(&target).stop(Signal::TERM);
    let mut host = Host::new(&[]);
    let mut players = Seated::pair([host.join("ana").await, host.join("bo").await], "2048", "race").await;
    Seated::first_wins(&mut players).await;
    host.stop(Signal::TERM);

    let mut db = host.connect_to_database(&target).await;
    let mut obstacle = db.begin().await.unwrap();
    sqlx::query("LOCK TABLE results").execute(&mut *obstacle).await.unwrap();
    let mut tty = host.home.tty(&["migrate", "--data", "data", "--to", &url]);
    let mut observer = host.connect_to_database(&target).await;
    let waiting = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
    eventually("it is half done", async || sqlx::query(waiting).fetch_optional(&mut observer).await.unwrap()).await;
    tty.see("%").see("copying").signal(Signal::KILL);
    drop(tty);
    obstacle.rollback().await.unwrap();
    assert_eq!(sqlx::query_scalar::<_, i64>("SELECT COUNT(*) FROM players").fetch_one(&mut db).await.unwrap(), 0);

    let spoil = "CREATE FUNCTION spoil() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.rating = NEW.rating + 1e-9; RETURN NEW; END';
                 CREATE TRIGGER spoil BEFORE INSERT ON ratings FOR EACH ROW EXECUTE FUNCTION spoil()";
    execute(&host, &target, spoil).await;
    let (status, output) = migrate(&host.home, &url);
    assert!(status == 1 && output.contains("the table ratings came back from PostgreSQL changed"), "{output}");
    execute(&host, &target, "DROP TRIGGER spoil ON ratings").await;
    assert!(migrate(&host.home, &url).1.contains("moved all of this"));
    host.start();
    host.until_logged(&["WARN this SQLite database was moved to PostgreSQL"]).await;
}
