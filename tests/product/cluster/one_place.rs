//! Whichever server someone is on, it is the same place.

use serde_json::json;
use tileduel_shared::protocol::{ErrorCode, ServerMessage};

use super::{enter_tournament, gather_party, race};
use crate::rig::{Api, Cluster, Peer, Seated, awaited, eventually};

async fn servers_time(peer: &mut Peer) -> u64 {
    peer.send(json!({"ping": {"sent": 1}}));
    awaited!(peer, ServerMessage::Pong { server_ms, .. } => server_ms)
}

#[tokio::test(flavor = "multi_thread")]
async fn an_old_and_a_new_client_play_across_servers_while_a_third_server_shows_it() {
    let Some(cluster) = Cluster::new("across").await else { return };
    let [first, second, third] = &cluster.hosts[..] else { unreachable!() };
    let mut peers = [second.join("ana").await, third.join_newest("bo").await];
    let before = servers_time(&mut peers[1]).await;
    let mut players = Seated::pair(peers, "2048", "battle").await;
    // The second server has started earlier, so its own time would be later than this.
    assert!((before..=servers_time(&mut players[1].peer).await + 1).contains(&players[1].start.server_ms));
    assert_eq!([first.metric("players").await, second.metric("players").await], [0, 1]);

    let mut viewer = first.join_newest("cy").await;
    viewer.send(json!({"tv": {"step": 0}}));
    let id = viewer.start().await.id;
    assert_eq!(id, players[0].start.id);
    let api = Api::of(third).await;
    assert_eq!(api.get("/live").await["matches"][0]["id"], json!(id));
    assert!(second.get(&format!("/m/{id}"), "").await.contains("ana"));
    players[1].peer.send(json!({"chat": {"text": "good luck"}}));
    assert_eq!(players[0].peer.json("chat").await["text"], "good luck");

    let end = Seated::first_wins(&mut players).await;
    assert!(end.ratings.is_some());
    assert_eq!(
        awaited!(viewer, ServerMessage::Update(update) if update.played.is_some() => update.side),
        players[0].you
    );
    assert_eq!(viewer.end().await, end);
    assert_eq!(api.get(&format!("/matches/{id}")).await["winner"], 0);
    let [again, _] = Seated::rematch(players).await;
    assert_eq!(again.start.tally, end.tally);
}

#[tokio::test(flavor = "multi_thread")]
async fn challenges_royales_and_tournaments_gather_people_from_every_server() {
    let Some(cluster) = Cluster::new("gather").await else { return };
    let mut people = Vec::new();
    for (host, name) in cluster.hosts.iter().zip(["ana", "bo", "cy"]) {
        people.push(host.join_newest(name).await);
    }
    people[1].send(json!({"offer": {"to": "cy", "game": "chain", "mode": "race"}}));
    assert_eq!(people[2].json("offered").await["from"], "bo");
    people[2].send(json!({"accept": {"from": "bo"}}));
    assert_eq!(people[1].start().await.id, people[2].start().await.id);
    people[1].send(json!("abort"));
    for person in &mut people[1..] {
        person.end().await;
    }

    gather_party(&mut people).await;
    for member in &people {
        member.send(json!("ready"));
    }
    for (side, member) in people.iter_mut().enumerate() {
        assert_eq!(member.json("royale").await["you"], side);
    }
    for member in &people[1..] {
        member.send(json!("resign"));
    }
    for member in &mut people {
        member.json("royale_end").await;
    }

    let id = enter_tournament(&mut people[1..], 0).await;
    assert_eq!(people[1].start().await.id, people[2].start().await.id);
    let shown = Api::of(&cluster.hosts[2]).await.get(&format!("/tournaments/{}", id.as_str().unwrap())).await;
    assert_eq!(shown["entrants"], 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_name_is_online_once_and_the_host_acts_on_all_from_any_server() {
    let Some(cluster) = Cluster::new("admin_all").await else { return };
    let [first, second, third] = &cluster.hosts[..] else { unreachable!() };
    let [mut ana, mut bo] = race([(second, "ana"), (first, "bo")]).await;
    let moved = third.return_as(&ana.peer).await;
    assert_eq!(ana.peer.error().await.0, ErrorCode::Replaced);
    let mut ana = moved.seated().await;
    ana.make_a_move().await;

    let listed = eventually("the load is known", async || {
        Some(third.order(&["servers"])).filter(|listed| listed.contains("players 0, rooms 1"))
    })
    .await;
    let lines = Vec::from_iter(listed.lines());
    for (line, host) in lines.iter().zip(&cluster.hosts) {
        assert!(line.contains(&host.address), "{listed}");
    }
    assert_eq!(Vec::from_iter(lines.iter().map(|line| line.ends_with("(lobby)"))), [true, false, false]);
    assert_eq!(second.order(&["players"]).lines().count(), 2);
    assert_eq!(second.order(&["reload"]).matches("no config file").count(), 3);

    third.order(&["rename", "bo", "bea"]);
    assert_eq!(bo.peer.json("renamed").await["name"], "bea");
    let journal = sqlx::query_scalar::<_, Vec<u8>>("SELECT body FROM journal");
    let journal = journal.fetch_all(&mut cluster.connect_to_database().await).await.unwrap().concat();
    assert!(journal.windows(4).any(|bytes| bytes == b"\x03bea") && !journal.windows(3).any(|bytes| bytes == b"\x02bo"));

    second.order(&["ban", "ana"]);
    assert_eq!(ana.peer.error().await.0, ErrorCode::Banned);
    assert_eq!(bo.peer.end().await.winner, Some(bo.you));
}
