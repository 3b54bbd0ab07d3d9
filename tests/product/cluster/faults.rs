//! What a cluster survives. Each outage lasts until what it must cause has come about, and a shared one beyond a lease.

use std::time::Duration;

use rustix::process::Signal;
use serde_json::json;
use tileduel_server::internals::LEASE_MS;
use tileduel_shared::MatchId;
use tileduel_shared::protocol::{End, ServerMessage};
use tokio::time::sleep;

use super::{enter_tournament, gather_party, race, until_resumed};
use crate::rig::{Cluster, Host, Peer, Seated, Weather, awaited, eventually};

const BEYOND_A_LEASE: Duration = Duration::from_millis(LEASE_MS + 3_000);

async fn assert_counted_once(cluster: &Cluster, end: &End) {
    let select = sqlx::query_as(
        "SELECT verdict, number, matches FROM results JOIN ratings USING (player, game) WHERE match_id = $1 ORDER BY verdict",
    );
    let rows: Vec<(String, i64, i64)> =
        select.bind(end.id.to_string()).fetch_all(&mut cluster.connect_to_database().await).await.expect("a table");
    assert_eq!(rows, [("lost".into(), 1, 1), ("won".into(), 1, 1)]);
    assert_eq!(stored_winner(cluster, end.id).await, end.winner.map(|side| side as i64));
}

async fn stored_winner(cluster: &Cluster, id: MatchId) -> Option<i64> {
    let select = sqlx::query_scalar("SELECT winner FROM matches WHERE id = $1").bind(id.to_string());
    select.fetch_one(&mut cluster.connect_to_database().await).await.expect("it is stored")
}

async fn move_to(host: &Host, player: &mut Seated) {
    player.peer = host.return_as(&player.peer).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn when_the_lobbys_server_is_killed_its_match_resumes_and_everyone_else_goes_on() {
    let Some(mut cluster) = Cluster::new("kill_lobby").await else { return };
    let [first, second, third] = &cluster.hosts[..] else { unreachable!() };
    let mut players = race([(first, "ana"), (second, "bo")]).await;
    assert_eq!(first.metric("rooms").await, 1);
    let mut viewer = third.join_newest("viewer").await;
    viewer.send(json!({"watch": {"id": players[0].start.id}}));
    let seeker = third.join("seeker").await;
    seeker.send(json!({"seek": {"game": "chain", "mode": "race"}}));
    let mut friends = [second.join_newest("cy").await, third.join_newest("di").await];
    gather_party(&mut friends).await;
    friends[0].send(json!("ready"));
    let mut entrants = [second.join_newest("ed").await, third.join_newest("flo").await];
    enter_tournament(&mut entrants, 3).await;
    cluster.until_journaled().await;

    cluster.hosts[0].stop(Signal::KILL);
    friends[1].send(json!("ready"));
    move_to(&cluster.hosts[2], &mut players[0]).await;
    for player in &mut players {
        until_resumed(player).await;
    }
    let end = Seated::first_wins(&mut players).await;
    assert_eq!(viewer.end().await, end);
    assert_counted_once(&cluster, &end).await;

    let latecomer = cluster.hosts[1].join("latecomer").await;
    latecomer.send(json!({"seek": {"game": "chain", "mode": "race"}}));
    for [mut one, mut other] in [[seeker, latecomer], friends, entrants] {
        assert_eq!(one.start().await.id, other.start().await.id);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn each_server_in_turn_hands_its_match_over_whole_and_no_lease_has_to_lapse() {
    let Some(mut cluster) = Cluster::new("rolling").await else { return };
    let mut players = race([(&cluster.hosts[0], "ana"), (&cluster.hosts[0], "bo")]).await;
    for turn in 0..3 {
        assert!(cluster.hosts[turn].stop(Signal::TERM).success());
        for player in &mut players {
            awaited!(player.peer, ServerMessage::Restarting => ());
            move_to(&cluster.hosts[(turn + 1) % 3], player).await;
        }
        cluster.hosts[turn].start();
        for player in &mut players {
            until_resumed(player).await;
        }
        let [ana, bo] = &mut players;
        tokio::join!(ana.make_a_move(), bo.make_a_move());
        cluster.until_whole().await;
    }
    assert_counted_once(&cluster, &Seated::first_wins(&mut players).await).await;
    assert!(cluster.hosts.iter().all(|host| !host.log().contains("has lapsed")));
}

/// A match is on the lobby's server alone when `befall` makes that fail, and its first player resigns there. Elsewhere they win.
async fn assert_lost_match_stays_lost(test: &str, befall: impl Fn(&Cluster, bool), cuts_off_results: bool) {
    let Some(cluster) = Cluster::new(test).await else { return };
    let [first, second, third] = &cluster.hosts[..] else { unreachable!() };
    let mut players = race([(first, "ana"), (first, "bo")]).await;
    cluster.until_journaled().await;
    let leases = cluster.leases().await;

    befall(&cluster, true);
    if cuts_off_results {
        players[0].peer.send(json!("resign"));
    }
    // The others know of the lapse a moment after the database does. Until then they would lead players to the lost room.
    second.until_logged(&["this server has the lobby"]).await;
    assert!(cluster.leases().await.starts_with(&leases[1..]));
    let mut old_links = Vec::new();
    for (host, player) in [second, third].into_iter().zip(&mut players) {
        let new_link = host.return_as(&player.peer).await;
        old_links.push(std::mem::replace(&mut player.peer, new_link));
    }
    for player in &mut players {
        until_resumed(player).await;
    }
    befall(&cluster, false);
    cluster.until_whole().await;
    for mut link in old_links {
        while let Some(message) = link.next().await {
            assert!(!matches!(message, ServerMessage::End(_)), "{message:?}");
        }
    }
    let end = Seated::first_wins(&mut players).await;
    assert_eq!(end.winner, Some(players[0].you));
    assert_counted_once(&cluster, &end).await;
    assert_eq!((first.metric("rooms").await, first.metric("has_lobby").await), (0, 0));
}

fn weather(is_bad: bool) -> Weather {
    if is_bad { Weather::Held } else { Weather::Clear }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_server_that_was_frozen_writes_and_announces_nothing_of_what_it_has_lost() {
    let freeze = |cluster: &Cluster, is_on| cluster.hosts[0].signal(if is_on { Signal::STOP } else { Signal::CONT });
    assert_lost_match_stays_lost("frozen", freeze, true).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn nor_does_one_that_was_cut_off_from_the_database() {
    assert_lost_match_stays_lost("no_database", |cluster, is_on| cluster.to_database[0].set(weather(is_on)), true)
        .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn nor_does_one_that_was_cut_off_from_nats() {
    assert_lost_match_stays_lost("no_nats", |cluster, is_on| cluster.to_nats[0].set(weather(is_on)), false).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn without_nats_a_match_on_one_server_plays_on_and_one_across_two_waits() {
    let Some(mut cluster) = Cluster::new("nats_down").await else { return };
    let [first, second, third] = &cluster.hosts[..] else { unreachable!() };
    let mut across = race([(third, "ana"), (first, "bo")]).await;
    let mut within = race([(second, "cy"), (second, "di")]).await;
    let mut idle = second.join("eve").await;
    let leases = cluster.leases().await;

    cluster.nats.kill();
    idle.send(json!("list"));
    assert!(across[0].peer.start().await.paused_ms.is_some());
    for player in &mut across {
        assert_eq!(player.peer.json("held").await["is_held"], true);
    }
    cluster.hosts[0].until_logged(&["does not answer over NATS"]).await;
    cluster.hosts[1].until_healthy(false).await;
    cluster.hosts[0].until_healthy(true).await;
    let refusal = Peer::dial(&cluster.hosts[1].address, &[]).await.err().expect("a balancer is sent on at once");
    assert!(refusal.starts_with("503") && refusal.contains("NATS"), "{refusal}");
    for _ in 0..2 {
        assert!(awaited!(idle, ServerMessage::Notice { text } => text).contains("lobby does not answer"));
        idle.send(json!("list"));
    }
    sleep(BEYOND_A_LEASE).await;
    let end = Seated::first_wins(&mut within).await;
    assert!(end.ratings.is_some());

    cluster.nats.start().await;
    for player in &mut across {
        until_resumed(player).await;
    }
    assert_counted_once(&cluster, &Seated::first_wins(&mut across).await).await;
    assert_eq!(cluster.leases().await, leases);
}

#[tokio::test(flavor = "multi_thread")]
async fn without_the_database_all_play_on_and_no_lease_changes_hands() {
    let Some(cluster) = Cluster::new("database_down").await else { return };
    let mut players = race([(&cluster.hosts[1], "ana"), (&cluster.hosts[2], "bo")]).await;
    let leases = cluster.leases().await;
    for relay in &cluster.to_database {
        relay.set(Weather::Held);
    }
    sleep(BEYOND_A_LEASE).await;
    let end = Seated::first_wins(&mut players).await;
    assert!(end.unsaved);
    let health = cluster.hosts[1].get("/healthz", "").await;
    assert!(health.starts_with("HTTP/1.1 200") && health.contains("degraded"), "{health}");

    for relay in &cluster.to_database {
        relay.set(Weather::Clear);
    }
    for player in &mut players {
        assert!(awaited!(player.peer, ServerMessage::Saved { ratings, .. } => ratings).is_some());
    }
    assert_counted_once(&cluster, &end).await;
    sleep(BEYOND_A_LEASE).await;
    assert_eq!(cluster.leases().await, leases);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_server_without_the_database_hears_from_the_others_that_it_is_out_and_turns_players_away() {
    let Some(cluster) = Cluster::new("told_out").await else { return };
    let mut ana = cluster.hosts[2].join("ana").await;
    cluster.to_database[2].set(Weather::Held);
    cluster.hosts[2].until_healthy(false).await;
    awaited!(ana, ServerMessage::Restarting => ());
    let refusal = eventually("it refuses", async || Peer::dial(&cluster.hosts[2].address, &[]).await.err()).await;
    assert!(refusal.starts_with("503") && refusal.contains("yet to join"), "{refusal}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_match_of_which_another_server_has_stored_a_result_still_ends_and_rates_nobody() {
    let Some(cluster) = Cluster::new("stored_elsewhere").await else { return };
    let mut players = race([(&cluster.hosts[1], "ana"), (&cluster.hosts[2], "bo")]).await;
    let id = players[0].start.id;
    let insert = sqlx::query("INSERT INTO matches VALUES ($1, '2048', 'race', NULL, 'time', 0, '')");
    insert.bind(id.to_string()).execute(&mut cluster.connect_to_database().await).await.expect("a table");
    assert_eq!(Seated::first_wins(&mut players).await.ratings, None);
    assert_eq!(stored_winner(&cluster, id).await, None);
}
