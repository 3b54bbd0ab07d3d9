//! What the first release's server stored, opened by today's: ratings, history, bans and a live match.

use futures::future::join_all;
use rustix::process::Signal;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sqlx::Connection;
use tileduel_shared::protocol::{ErrorCode, Leaderboard, Profile, ServerMessage, Verdict};
use tileduel_shared::replay::Replay;
use tileduel_shared::{Board, MatchId, Side, Sides};

use crate::records::{dial, profile};
use crate::rig::{BINARY, FirstRelease, Home, Host, Peer, Seated, awaited, databases};

/// Loopback is never banned, so the banned address has to come through a proxy.
const BEHIND_A_PROXY: [&str; 2] = ["--trusted-proxies", "127.0.0.1"];
const BANNED_ADDRESS: &str = "192.0.2.9";

/// What the release showed of its data before it stopped.
#[derive(Serialize, Deserialize)]
struct Shown {
    records: Records,
    live_match: MatchId,
    boards: Sides<Board>,
    scores: Sides<u32>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Records {
    profiles: Sides<Profile>,
    leaderboard: Leaderboard,
    bans: String,
}

fn hello(name: &str) -> Value {
    json!({"name": name, "token": name.repeat(16)})
}

async fn log_in(host: &Host, name: &str) -> Peer {
    dial(host).await.with_hello(hello(name)).await
}

async fn dial_from_the_banned_address(host: &Host) -> Peer {
    Peer::dial(&host.address, &[("x-forwarded-for", BANNED_ADDRESS)]).await.expect("it is let in")
}

async fn read_records(host: &Host) -> Records {
    let mut reader = log_in(host, "reader").await;
    let profiles = Sides([profile(&mut reader, "ana").await, profile(&mut reader, "bo").await]);
    reader.send(json!({"leaderboard": {"game": "match3"}}));
    let leaderboard = awaited!(reader, ServerMessage::Leaderboard(table) => table);
    Records { profiles, leaderboard, bans: host.admin(&["bans"]).1 }
}

/// Leaves a rated match, its rematch in play, a banned name, and another banned with its address. Gives the players
/// too, who stay connected while they are kept.
async fn fill(host: &Host, database: &Option<String>) -> (Shown, [Seated; 2]) {
    let _mallory = dial_from_the_banned_address(host).await.with_hello(hello("mallory")).await;
    // No timer changes a Race's boards, so they stand as the last moves leave them.
    let mut players = Seated::pair([log_in(host, "ana").await, log_in(host, "bo").await], "match3", "race").await;
    assert!(Seated::first_wins(&mut players).await.ratings.is_some());
    let mut players = Seated::rematch(players).await;
    for player in [0, 1, 0] {
        players[player].make_a_move().await;
    }
    for name in ["mallory", "eve"] {
        assert_eq!(host.admin(&["ban", name]).0, 0);
    }
    let records = read_records(host).await;
    assert!(records.bans.contains(BANNED_ADDRESS));
    // The release writes in order, so a journal row that comes after the reader's new name comes after the moves.
    host.until_next_journal_row(database).await;
    let views = Sides(players.each_ref().map(|player| &player.view));
    let shown = Shown {
        records,
        live_match: players[0].start.id,
        boards: views.map(|view| view.board),
        scores: views.map(|view| view.score),
    };
    (shown, players)
}

async fn assert_opens_whole(host: &Host, shown: &Shown) {
    assert_eq!(read_records(host).await, shown.records);
    assert_the_bans_hold(host).await;

    let mut ana = log_in(host, "ana").await;
    assert!(ana.start().await.paused_ms.is_some());
    let bo = log_in(host, "bo").await;
    let mut players = [ana.seated().await, bo.seated().await];
    for player in &players {
        assert_eq!(player.start.id, shown.live_match);
        assert_eq!(player.start.sides.map(|seat| seat.board), shown.boards);
        assert_eq!(player.start.sides.map(|seat| seat.score), shown.scores);
    }

    let end = Seated::first_wins(&mut players).await;
    let ratings = end.ratings.expect("the resumed match is rated");
    for side in Side::BOTH {
        assert_eq!(ratings[side].before, shown.records.profiles[side].ratings[0].rating);
    }
    let ana = &mut players[0].peer;
    let history = profile(ana, "ana").await.history;
    assert_eq!((history[0].id, history[0].verdict), (shown.live_match, Verdict::Won));
    assert_eq!(history[1..], shown.records.profiles[Side::First].history);
    for past in history {
        ana.send(json!({"replay": {"id": past.id}}));
        let file = awaited!(ana, ServerMessage::Replay { file, .. } => file);
        Replay::from_bytes(&file).and_then(|replay| replay.play()).expect("the replay plays through");
    }
}

async fn assert_the_bans_hold(host: &Host) {
    let attempts = [
        (dial(host).await, "eve"),
        (dial(host).await, "mallory"),
        (dial_from_the_banned_address(host).await, "stranger"),
    ];
    for (mut peer, name) in attempts {
        peer.hello(hello(name));
        let answer = peer.next().await;
        assert!(matches!(answer, Some(ServerMessage::Error { code: ErrorCode::Banned, .. })), "{name}: {answer:?}");
    }
}

async fn upgrade(release: &FirstRelease, database: &Option<String>, signal: Signal) {
    let mut args = BEHIND_A_PROXY.to_vec();
    if let Some(url) = database {
        args.extend(["--database", url]);
    }
    let mut host = Host::in_home(Home::with_binary(&release.binary()), &args);
    let (shown, _players) = fill(&host, database).await;
    host.stop(signal);
    host.home.binary = BINARY.into();
    host.start();
    assert_opens_whole(&host, &shown).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn what_the_release_leaves_when_it_is_stopped_opens_whole() {
    let Some(release) = FirstRelease::find() else { return };
    let databases = databases("upgrade_stopped").await;
    join_all(databases.iter().map(|database| upgrade(&release, database, Signal::TERM))).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn what_the_release_leaves_when_it_is_killed_opens_whole() {
    let Some(release) = FirstRelease::find() else { return };
    let databases = databases("upgrade_killed").await;
    join_all(databases.iter().map(|database| upgrade(&release, database, Signal::KILL))).await;
}

/// The fixture is the release's `admin backup` after [`fill`], so the live match is spread over several journal rows.
#[tokio::test]
async fn a_backup_that_the_release_took_in_mid_match_opens_whole() {
    let home = Home::new();
    home.write("data/tileduel.db", include_bytes!("../../fixtures/v1/mid-match.db"));
    // Its players would leave the leaderboard as the fixture ages.
    let url = format!("sqlite:{}", home.path().join("data/tileduel.db").display());
    let mut db = sqlx::SqliteConnection::connect(&url).await.unwrap();
    sqlx::query("UPDATE ratings SET played_at = unixepoch()").execute(&mut db).await.unwrap();
    db.close().await.unwrap();
    let shown = serde_json::from_str(include_str!("../../fixtures/v1/mid-match.json")).unwrap();
    assert_opens_whole(&Host::in_home(home, &BEHIND_A_PROXY), &shown).await;
}
