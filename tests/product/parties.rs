//! Parties and Royales over real sockets: their JSON names, version 1 clients, and a killed server.

use futures::future::join_all;
use rustix::process::Signal;
use serde_json::{Value, json};
use tileduel_shared::protocol::{ErrorCode, RoyaleStart, ServerMessage};
use tileduel_shared::replay::Replay;
use tileduel_shared::{Direction, Move};

use crate::rig::{Host, Peer, awaited, databases, eventually};

/// Gives the party's code.
async fn open_party(host: &mut Peer) -> Value {
    host.send(json!({"open_party": {"game": "2048", "mode": "battle"}}));
    host.json("party").await["code"].clone()
}

async fn party_of<const N: usize>(server: &Host, names: [&str; N]) -> (Value, [Peer; N]) {
    let mut members = Vec::from([server.join_newest(names[0]).await]);
    let code = open_party(&mut members[0]).await;
    for name in &names[1..] {
        let mut member = server.join_newest(name).await;
        member.send(json!({"join": {"code": code}}));
        assert_eq!(member.json("party").await["members"][members.len()]["name"], *name);
        members.push(member);
    }
    (code, members.try_into().ok().expect("one for each name"))
}

fn get_ready(members: &[Peer]) {
    for member in members {
        member.send(json!("ready"));
    }
}

/// Tries slides until one takes effect, so it outlasts a countdown. Gives its update.
async fn make_a_move(player: &mut Peer, side: usize) -> Value {
    let mut seq = 0;
    eventually("a move took effect", async || {
        seq += 1;
        let played = Move::Slide(Direction::ALL[seq % 4]);
        player.send(json!({"play": {"seq": seq, "move": played}}));
        loop {
            let update = player.json("royale_update").await;
            if update["side"] == side && update["seq"] == seq {
                return (!update["played"].is_null()).then_some(update);
            }
        }
    })
    .await
}

#[tokio::test]
async fn three_who_are_ready_play_a_royale_and_two_a_duel() {
    let server = Host::new(&[]);
    let (_, mut members) = party_of(&server, ["ana", "bo", "cy"]).await;
    get_ready(&members);
    let mut id = Value::Null;
    for (side, member) in members.iter_mut().enumerate() {
        let start = member.json("royale").await;
        assert_eq!((&start["you"], &start["sides"][2]["name"]), (&json!(side), &json!("cy")));
        assert!(start["starts_in_ms"].as_u64().is_some_and(|ms| ms <= 3_000));
        id = start["id"].clone();
    }
    let [ana, bo, cy] = &mut members;
    let own = make_a_move(bo, 1).await;
    while cy.json("royale_update").await != own {}
    assert!(own["board"].is_array());
    cy.send(json!("resign"));
    ana.send(json!("resign"));
    for member in &mut members {
        let end = member.json("royale_end").await;
        assert_eq!((&end["id"], &end["places"]), (&id, &json!([2, 1, 2])));
    }

    members[0].send(json!({"sit_out": {"watch": true}}));
    awaited!(members[1], ServerMessage::Party(party) if party.members[0].watches => ());
    get_ready(&members[1..]);
    for (member, you) in members.iter_mut().zip([Value::Null, json!(0), json!(1)]) {
        assert_eq!(member.json("start").await["you"], you);
    }
}

#[tokio::test]
async fn a_version_1_client_gets_a_plain_duel_of_a_lone_host_and_is_otherwise_told_to_update() {
    let server = Host::new(&[]);
    let (code, [mut ana, bo]) = party_of(&server, ["ana", "bo"]).await;
    let mut old = server.join("old").await;
    old.send(json!({"join": {"code": code}}));
    let (_, refusal) = old.error().await;
    assert!(refusal.contains("update tileduel"), "{refusal}");

    bo.send(json!("leave"));
    awaited!(ana, ServerMessage::Party(party) if party.members.len() == 2 => ());
    awaited!(ana, ServerMessage::Party(party) if party.members.len() == 1 => ());
    old.send(json!({"join": {"code": code}}));
    let cause = awaited!(ana, ServerMessage::PartyLeft { cause } => cause);
    assert!(cause.is_some_and(|cause| cause.contains("plain duel")));
    let [ours, theirs] = [ana.start().await, old.start().await];
    assert!(ours.id == theirs.id && theirs.you.is_some() && !theirs.rated);
}

#[tokio::test]
async fn an_invite_is_still_one_duel_whichever_version_gives_or_takes_it() {
    let server = Host::new(&[]);
    let old_host = [server.join("ana").await, server.join_newest("bo").await];
    let old_guest = [server.join_newest("cy").await, server.join("di").await];
    for [mut host, mut guest] in [old_host, old_guest] {
        host.send(json!({"invite": {"game": "chain", "mode": "race"}}));
        let join = json!({"join": {"code": host.json("invited").await["code"]}});
        guest.send(join.clone());
        assert_eq!(host.start().await.id, guest.start().await.id);
        guest.send(json!("leave"));
        guest.send(join);
        assert_eq!(guest.error().await.0, ErrorCode::NotFound);
    }
}

async fn royale_of(player: &mut Peer) -> RoyaleStart {
    awaited!(player, ServerMessage::Royale(start) => *start)
}

/// A side's board without its stones, which fall as time passes.
fn tiles(side: &Value) -> Vec<i64> {
    let rows: Vec<Vec<i64>> = serde_json::from_value(side["board"].clone()).expect("rows of cells");
    rows.into_iter().flatten().map(|cell| cell.max(0)).collect()
}

async fn survive_a_kill(database: &Option<String>) {
    let mut server = Host::on(database);
    let (code, mut members) = party_of(&server, ["ana", "bo", "cy"]).await;
    get_ready(&members);
    let id = royale_of(&mut members[0]).await.id;
    let moved = make_a_move(&mut members[0], 0).await;
    // The server writes in order, so a journal row that comes after a new name comes after the move.
    server.join("passer-by").await;
    server.until_next_journal_row(database).await;
    server.stop(Signal::KILL);
    server.start();

    for member in &mut members {
        *member = server.return_as(member).await;
        let party = member.json("party").await;
        assert_eq!((&party["code"], &party["host"], &party["live"]), (&code, &json!("ana"), &json!(id)));
    }
    let resumed = awaited!(members[0], ServerMessage::Royale(start) if start.paused_ms.is_none() => start);
    assert_eq!((resumed.id, tiles(&json!(resumed.sides[0]))), (id, tiles(&moved)));
    let mut latecomer = server.join_newest("di").await;
    latecomer.send(json!({"join": {"code": code}}));
    let watched = royale_of(&mut latecomer).await;
    assert_eq!((watched.id, watched.you), (id, None));

    for member in &members[1..] {
        member.send(json!("resign"));
    }
    let end = awaited!(latecomer, ServerMessage::RoyaleEnd(end) => end);
    assert_eq!(end.places, [1, 2, 2]);
    if end.unsaved {
        awaited!(latecomer, ServerMessage::Saved { .. } => ());
    }
    assert!(server.stop(Signal::TERM).success());
    server.start();

    let mut ana = server.return_as(&members[0]).await;
    assert_eq!(ana.json("party").await["table"][0], json!({"name": "ana", "played": 1, "wins": 1, "points": 2}));
    ana.send(json!({"replay": {"id": id}}));
    let file = awaited!(ana, ServerMessage::Replay { file, .. } => file);
    let Ok(Replay::Royale(replay)) = Replay::from_bytes(&file) else { panic!("that is no Royale's replay") };
    assert!(replay.places == end.places && replay.play().is_ok());
}

#[tokio::test]
async fn a_party_and_its_royale_outlast_a_kill_and_its_table_a_restart() {
    join_all(databases("party").await.iter().map(survive_a_kill)).await;
}
