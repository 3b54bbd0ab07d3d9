//! The lobby's changes, which a version 2 client is sent without asking.

use std::time::Duration;

use serde_json::json;
use tileduel_shared::protocol::{Lobby, ServerMessage};

use crate::rig::{EmbeddedServer, Peer, Seated, awaited};

async fn join_in_version_2(server: &EmbeddedServer, name: &str) -> Peer {
    let mut peer = server.connect().await;
    peer.send(json!({"hello": {"protocol": 2, "name": name}}));
    assert_eq!(awaited!(peer, ServerMessage::Welcome(welcome) => welcome.protocol), 2);
    peer
}

async fn follow_until(peer: &mut Peer, lobby: &mut Lobby, done: impl Fn(&Lobby) -> bool) {
    while !done(lobby) {
        lobby.apply(awaited!(peer, ServerMessage::LobbyChanged(changes) => changes));
    }
}

#[tokio::test(start_paused = true)]
async fn version_2_is_told_of_arrivals_seeks_and_matches_and_version_1_of_nothing() {
    let server = EmbeddedServer::new().await;
    let mut new = join_in_version_2(&server, "new").await;
    let mut old = server.join("old").await;
    let mut lobby = Lobby::default();
    follow_until(&mut new, &mut lobby, |lobby| lobby.online.len() == 2).await;

    let [ana, bo] = [server.join("ana").await, server.join("bo").await];
    ana.send(json!({"seek": {"game": "chain", "mode": "race"}}));
    follow_until(&mut new, &mut lobby, |lobby| lobby.waiting.len() == 1).await;
    bo.send(json!({"seek": {"game": "chain", "mode": "race"}}));
    let mut players = [ana.seated().await, bo.seated().await];
    follow_until(&mut new, &mut lobby, |lobby| lobby.waiting.is_empty() && lobby.live_count == 1).await;
    assert_eq!(lobby.live[0].id, players[0].start.id);
    Seated::first_wins(&mut players).await;
    follow_until(&mut new, &mut lobby, |lobby| lobby.live.is_empty()).await;

    assert_eq!(old.drain().await, []);
    old.send(json!("list"));
    assert_eq!(awaited!(old, ServerMessage::Matches(asked) => asked), lobby);
}

#[tokio::test(start_paused = true)]
async fn a_quiet_lobby_sends_nothing_and_a_spectator_gets_the_lists_only_on_coming_back() {
    let server = EmbeddedServer::new().await;
    let mut peer = join_in_version_2(&server, "ana").await;
    follow_until(&mut peer, &mut Lobby::default(), |lobby| lobby.online_count == 1).await;
    peer.drain().await;
    tokio::time::sleep(Duration::from_secs(30)).await;
    assert_eq!(peer.drain().await, []);

    peer.send(json!({"tv": {}}));
    peer.start().await;
    let _bo = server.join("bo").await;
    tokio::time::sleep(Duration::from_secs(2)).await;
    assert!(!peer.drain().await.iter().any(|message| matches!(message, ServerMessage::LobbyChanged(_))));
    peer.send(json!("leave"));
    follow_until(&mut peer, &mut Lobby::default(), |lobby| lobby.online.len() == 2).await;
}

#[tokio::test(start_paused = true)]
async fn when_hundreds_ask_at_once_each_is_answered_in_its_own_order() {
    let server = EmbeddedServer::new().await;
    let mut peers = Vec::new();
    for number in 0..200 {
        peers.push(server.join(&format!("p{number}")).await);
    }
    for peer in &peers {
        peer.send(json!("list"));
        peer.send(json!({"ping": {"sent": 1}}));
        peer.send(json!({"follow": {"name": "nobody"}}));
    }
    for peer in &mut peers {
        use ServerMessage::{Error, Matches, Pong};
        assert!(matches!(peer.drain().await[..], [Matches(_), Pong { .. }, Error { .. }]));
    }
}
