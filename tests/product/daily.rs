//! A server's table of the daily puzzle, on each database.

use std::time::SystemTime;

use rustix::process::Signal;
use serde_json::json;
use tileduel_shared::daily::Day;
use tileduel_shared::protocol::{DailyTable, ErrorCode, ServerMessage};
use tileduel_shared::replay::{Replay, SoloReplay};
use tileduel_shared::solo::{Settings, Solo};
use tileduel_shared::{Game, bots};

use crate::records::{dial, on_each_database};
use crate::rig::{Host, Peer, awaited};

/// A try at it is still taken if midnight passes during a test.
pub fn today() -> Day {
    Day::of(SystemTime::UNIX_EPOCH.elapsed().expect("it is after 1970").as_secs())
}

pub fn try_at(day: Day, swaps: u32) -> SoloReplay {
    let mut solo = Solo::new(Settings::standard(Game::Match3), day.date());
    for _ in 0..swaps {
        solo.play(bots::best_move(Game::Match3, &solo.latest().board).expect("there is always a swap"), 2_000);
    }
    SoloReplay::new(&solo, 0, false, true)
}

async fn join(host: &Host, mut hello: serde_json::Value) -> Peer {
    let mut peer = dial(host).await;
    hello["protocol"] = 2.into();
    peer.send(json!({ "hello": hello }));
    awaited!(peer, ServerMessage::Welcome(_) => ());
    peer
}

pub fn enter(peer: &Peer, attempt: &SoloReplay) {
    peer.send(json!({"enter_daily": {"file": Replay::Solo(attempt.clone()).to_bytes()}}));
}

pub async fn rows(peer: &mut Peer) -> Vec<(u32, String, u32)> {
    let table: Box<DailyTable> = awaited!(peer, ServerMessage::Daily(table) => table);
    table.entries.iter().map(|entry| (entry.place, entry.name.to_string(), entry.score)).collect()
}

#[tokio::test]
async fn a_names_first_try_stands_and_can_be_watched_by_those_who_have_played() {
    on_each_database("daily", async |mut host, _| {
        let day = today();
        let [short, long] = [3, 30].map(|swaps| try_at(day, swaps));
        let mut ana = join(&host, json!({"name": "ana"})).await;
        for attempt in [&short, &long] {
            enter(&ana, attempt);
            assert_eq!(rows(&mut ana).await, [(1, "ana".into(), short.score)]);
        }
        host.stop(Signal::KILL);
        host.start();

        let mut bo = join(&host, json!({"name": "bo"})).await;
        let watch = json!({"daily_replay": {"game": "match3", "date": day.date(), "name": "ANA"}});
        bo.send(watch.clone());
        assert!(bo.error().await.1.contains("play this puzzle first"));
        enter(&bo, &long);
        assert_eq!(rows(&mut bo).await, [(1, "bo".into(), long.score), (2, "ana".into(), short.score)]);
        bo.send(watch);
        let file = awaited!(bo, ServerMessage::DailyReplay { file, .. } => file);
        assert_eq!(Replay::from_bytes(&file).ok(), Some(Replay::Solo(short)));
        bo.send(json!({"daily": {"game": "2048", "date": day.date()}}));
        assert_eq!(rows(&mut bo).await, []);
    })
    .await;
}

#[tokio::test]
async fn a_false_an_assisted_an_old_or_a_guests_try_is_refused_with_the_cause() {
    let host = Host::new(&[]);
    let day = today();
    let honest = try_at(day, 3);
    let (mut inflated, mut assisted) = (honest.clone(), honest.clone());
    inflated.score += 10;
    assisted.assisted = true;
    let mut ana = join(&host, json!({"name": "ana"})).await;
    for (attempt, cause) in [
        (inflated, "do not lead to the result"),
        (assisted, "undo or help"),
        (try_at(Day(day.0 - 2), 3), "is closed"),
        (try_at(Day(day.0 + 2), 3), "is closed"),
    ] {
        enter(&ana, &attempt);
        assert!(ana.error().await.1.contains(cause), "{cause}");
    }
    let mut guest = join(&host, json!({"name": "bo", "guest": true})).await;
    enter(&guest, &honest);
    assert_eq!(guest.error().await.0, ErrorCode::OutOfPlace);
    guest.send(json!({"daily": {"game": "match3", "date": day.date()}}));
    assert_eq!(rows(&mut guest).await, []);
}

#[test]
fn the_client_enters_its_result_when_it_opens_the_table() {
    let host = Host::new(&[]);
    let save = Replay::Solo(try_at(today(), 30)).to_bytes();
    host.home.write(".local/share/tileduel/saves/counted-daily-match3.tdr", save);
    let mut tty = host.home.tty(&["play", &host.address]);
    // After midnight that result is in the table of the day before, which the rewind key turns to.
    tty.see("Leaderboards").press("ssssssss\r").see("Rating").press("\t").see("daily puzzle").press("dd");
    tty.see("Match-3: daily puzzle");
    let is_listed = |screen: &vt100::Screen| {
        let text = screen.contents();
        (text.contains("Nobody here") || text.contains("ana (you)")).then(|| text.contains("ana (you)"))
    };
    if !tty.until("the table", is_listed) {
        tty.press(",");
    }
    tty.see("You are number 1 of 1 player.").press("\r").see("Replay · Match-3");
}
