//! What a server remembers, on each database: names, ratings and history.

use futures::future::join_all;
use rustix::process::Signal;
use serde_json::json;
use sqlx::Connection;
use tileduel_shared::protocol::{ErrorCode, Leaderboard, Profile, RatingChange, ServerMessage, Verdict};
use tileduel_shared::replay::Replay;
use tileduel_shared::{Side, Sides};

use crate::rig::{Home, Host, Peer, Seated, awaited, databases};

pub async fn on_each_database(name: &str, test: impl AsyncFn(Host, &Option<String>)) {
    join_all(databases(name).await.iter().map(|database| test(Host::on(database), database))).await;
}

pub async fn profile(peer: &mut Peer, name: &str) -> Profile {
    peer.send(json!({"profile": {"name": name}}));
    awaited!(peer, ServerMessage::Profile(profile) => *profile)
}

pub async fn leaderboard(peer: &mut Peer, bots: bool) -> Vec<(String, bool)> {
    peer.send(json!({"leaderboard": {"game": "2048", "bots": bots}}));
    let board: Leaderboard = awaited!(peer, ServerMessage::Leaderboard(board) => board);
    board.standings.iter().map(|standing| (standing.name.to_string(), standing.provisional)).collect()
}

pub async fn dial(host: &Host) -> Peer {
    Peer::dial(&host.address, &[]).await.expect("it is let in")
}

#[tokio::test]
async fn a_name_belongs_to_its_token_across_restarts_until_the_host_frees_it() {
    on_each_database("names", async |mut host, _| {
        let token = host.join("Ana").await.token;
        dial(&host).await.with_hello(json!({"name": "bo", "guest": true})).await;
        host.stop(Signal::KILL);
        host.start();
        let mut stranger = dial(&host).await;
        for twin in ["ana", "Аnа", "ΑΝΑ"] {
            stranger.hello(json!({ "name": twin }));
            assert_eq!(stranger.error().await.0, ErrorCode::NameTaken, "{twin}");
        }
        host.join("bo").await;
        dial(&host).await.with_hello(json!({"name": "ana", "token": token})).await;
        assert_eq!([host.admin(&["free", "ana"]).0, host.admin(&["free", "nobody"]).0], [0, 1]);
        assert_ne!(stranger.named("ana").await.token, token);
    })
    .await;
}

#[tokio::test]
async fn only_a_pairs_first_three_matches_in_a_day_are_rated() {
    on_each_database("ratings", async |host, _| {
        let mut players = Seated::pair([host.join("ana").await, host.join("bo").await], "2048", "race").await;
        let mut changes = Vec::new();
        for _ in 0..4 {
            let rated = players[0].start.rated;
            let end = Seated::first_wins(&mut players).await;
            assert_eq!(rated, end.ratings.is_some());
            changes.push(end.ratings);
            players = Seated::rematch(players).await;
        }
        let change = |after| RatingChange { before: 1500, after };
        assert_eq!(changes[0], Some(Sides([change(1500), change(1338)])));
        players[0].peer.send(json!("abort"));
        assert_eq!(players[0].peer.end().await.ratings, None);

        let ana = profile(&mut players[0].peer, "ANA").await;
        let same_day = ana.history[0].played_at / 86_400 == ana.history[4].played_at / 86_400;
        assert!(changes[2].is_some() && (changes[3].is_none() || !same_day));
        assert_eq!(
            ana.ratings[0].chart,
            Vec::from_iter(changes.iter().flatten().map(|changes| changes[Side::First].after))
        );
        assert_eq!((ana.head_to_head[0].wins, ana.head_to_head[0].losses), (4, 0));
        assert_eq!(
            Vec::from_iter(ana.history.iter().map(|past| past.verdict)),
            [&[Verdict::Aborted][..], &[Verdict::Won; 4]].concat()
        );
        players[0].peer.send(json!({"replay": {"id": ana.history[4].id}}));
        assert!(
            Replay::from_bytes(&awaited!(players[0].peer, ServerMessage::Replay { file, .. } => file))
                .unwrap()
                .play()
                .is_ok()
        );
    })
    .await;
}

#[tokio::test]
async fn bots_are_rated_only_against_bots_in_their_own_table_and_a_match_by_invite_not_at_all() {
    on_each_database("tables", async |host, _| {
        let bot = async |name| dial(&host).await.with_hello(json!({"name": name, "bot": true})).await;
        let mut players = Seated::pair([host.join("ana").await, bot("b1").await], "2048", "race").await;
        assert!(!players[0].start.rated && Seated::first_wins(&mut players).await.ratings.is_none());
        let [mut ana, b1] = players.map(|player| player.peer);
        assert!(
            Seated::first_wins(&mut Seated::pair([b1, bot("b2").await], "2048", "race").await).await.ratings.is_some()
        );
        assert_eq!(leaderboard(&mut ana, false).await, []);
        assert_eq!(leaderboard(&mut ana, true).await, [("b1".into(), true), ("b2".into(), true)]);
        let bo = host.join("bo").await;
        ana.send(json!({"invite": {"game": "2048", "mode": "race"}}));
        bo.send(json!({"join": {"code": awaited!(ana, ServerMessage::Invited { code, .. } => code)}}));
        assert_eq!(Seated::first_wins(&mut [ana.seated().await, bo.seated().await]).await.ratings, None);
    })
    .await;
}

#[tokio::test]
async fn a_database_from_a_newer_release_is_refused_untouched() {
    on_each_database("newer", async |mut host, database| {
        host.stop(Signal::TERM);
        let mut db = host.connect_to_database(database).await;
        sqlx::query("INSERT INTO schema_version VALUES (999)").execute(&mut db).await.unwrap();
        db.close().await.unwrap();
        let file = || std::fs::read(host.data().join("tileduel.db")).ok();
        let (before, url) = (file(), database.as_deref().unwrap_or_default());
        let (status, output) =
            host.home.run(&["serve", "--listen", "127.0.0.1:0", "--data", "data", "--database", url], "");
        assert!(status == 1 && output.contains("version 999") && file() == before, "{output}");
    })
    .await;
}

#[tokio::test]
async fn a_backup_that_is_simply_copied_into_place_opens_whole() {
    let host = Host::new(&[]);
    let mut players = Seated::pair([host.join("ana").await, host.join("bo").await], "2048", "race").await;
    Seated::first_wins(&mut players).await;
    assert_eq!([host.admin(&["backup", "copy.db"]).0, host.admin(&["backup", "copy.db"]).0], [0, 1]);
    let home = Home::new();
    home.write("data/tileduel.db", std::fs::read(host.home.path().join("copy.db")).unwrap());
    let restored = Host::in_home(home, &[]);
    let mut ana = dial(&restored).await.with_hello(json!({"name": "ana", "token": players[0].peer.token})).await;
    assert_eq!(profile(&mut ana, "bo").await.ratings[0].rating, 1338);
}

/// The fixture holds a finished match of each game and mode between ana and bo, a ban, and a live match.
#[tokio::test]
async fn the_first_releases_database_opens_whole() {
    let home = Home::new();
    home.write("data/tileduel.db", include_bytes!("../fixtures/v1/tileduel.db"));
    let host = Host::in_home(home, &[]);
    let [ana, bo] =
        [("ana", 'a'), ("bo", 'b')].map(|(name, letter)| json!({"name": name, "token": letter.to_string().repeat(32)}));
    let mut ana = dial(&host).await.with_hello(ana).await;
    let bo = dial(&host).await.with_hello(bo).await;
    assert!(ana.start().await.paused_ms.is_some());
    let mut players = [ana.seated().await, bo.seated().await];
    assert!(players.iter().all(|player| player.view.score > 0));
    players[0].make_a_move().await;
    let ana = profile(&mut players[0].peer, "ana").await;
    assert_eq!((ana.history.len(), ana.ratings.iter().map(|rating| rating.matches).sum::<u32>()), (6, 3));
    for past in ana.history {
        players[0].peer.send(json!({"replay": {"id": past.id}}));
        assert!(
            Replay::from_bytes(&awaited!(players[0].peer, ServerMessage::Replay { file, .. } => file))
                .unwrap()
                .play()
                .is_ok()
        );
    }
    assert!(host.admin(&["bans"]).1.contains("mallory"));
}

#[tokio::test]
async fn a_live_match_from_a_newer_release_is_refused_and_kept() {
    on_each_database("newer_journal", async |mut host, database| {
        host.stop(Signal::TERM);
        let mut db = host.connect_to_database(database).await;
        for (format, rules, cause) in [(99i64, 1i64, "format version 99"), (1, 99, "rules version 99")] {
            sqlx::query("DELETE FROM journal").execute(&mut db).await.unwrap();
            let insert = sqlx::query("INSERT INTO journal VALUES (1, $1, $2, $3, 0)");
            insert.bind(format).bind(rules).bind(vec![0u8]).execute(&mut db).await.unwrap();
            let mut args = vec!["serve", "--listen", "127.0.0.1:0", "--data", "data"];
            if let Some(url) = database {
                args.extend(["--database", url]);
            }
            let (status, output) = host.home.run(&args, "");
            assert!(status == 1 && output.contains(cause) && output.contains("newer tileduel"), "{output}");
            let rows: i64 = sqlx::query_scalar("SELECT COUNT(*) FROM journal").fetch_one(&mut db).await.unwrap();
            assert_eq!(rows, 1);
        }
    })
    .await;
}
