//! Several servers as one, on a real PostgreSQL and a real NATS.

mod faults;
mod joining;
mod one_place;

use serde_json::{Value, json};
use tileduel_shared::protocol::ServerMessage;

use crate::rig::{Host, Peer, Seated, awaited};

/// A rated Race in which both have moved. Its room is on the first one's server, unless that has more rooms.
async fn race(places: [(&Host, &str); 2]) -> [Seated; 2] {
    let [(first, first_name), (second, second_name)] = places;
    let peers = [first.join_newest(first_name).await, second.join_newest(second_name).await];
    let mut players = Seated::pair(peers, "2048", "race").await;
    let [one, other] = &mut players;
    tokio::join!(one.make_a_move(), other.make_a_move());
    players
}

/// Waits for a player's match to count down again, which it must do with their board as they last saw it.
async fn until_resumed(player: &mut Seated) {
    let start = awaited!(player.peer, ServerMessage::Start(start) if start.paused_ms.is_none() => start);
    let view = start.sides[player.you].view(player.you);
    assert_eq!((start.id, view.board, view.score), (player.start.id, player.view.board, player.view.score));
    player.view = view;
}

/// Gives the party's code.
async fn gather_party(members: &mut [Peer]) -> Value {
    members[0].send(json!({"open_party": {"game": "2048", "mode": "battle"}}));
    let code = members[0].json("party").await["code"].clone();
    for member in &mut members[1..] {
        member.send(json!({"join": {"code": code}}));
        member.json("party").await;
    }
    code
}

/// Gives its id.
async fn enter_tournament(entrants: &mut [Peer], starts_in_s: u32) -> Value {
    let plan = json!({"name": "Cup", "game": "2048", "mode": "race", "minutes": 5, "starts_in_s": starts_in_s});
    entrants[0].send(json!({ "open_tournament": plan }));
    let id = entrants[0].json("tournament").await["id"].clone();
    for entrant in entrants {
        entrant.send(json!({"enter_tournament": {"id": id}}));
    }
    id
}
