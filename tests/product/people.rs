//! Challenges, blocks and stars over real sockets, by their JSON names.

use rustix::process::Signal;
use serde_json::json;
use tileduel_shared::Name;
use tileduel_shared::protocol::{Contacts, ErrorCode, OffersFrom, ServerMessage};

use crate::rig::{Host, Peer, awaited, databases};

fn challenge(challenger: &Peer, name: &str) {
    challenger.send(json!({"offer": {"to": name, "game": "2048", "mode": "battle"}}));
}

#[tokio::test]
async fn a_challenge_is_declined_or_leads_to_a_rated_match() {
    let server = Host::new(&[]);
    let [mut ana, mut bo] = [server.join_newest("ana").await, server.join_newest("bo").await];
    challenge(&ana, "bo");
    assert_eq!(bo.json("offered").await["from"], "ana");
    bo.send(json!({"decline": {"from": "ana"}}));
    assert_eq!(ana.json("offer_ended").await["ending"], "declined");
    bo.send(json!({"accept": {"from": "ana"}}));
    assert_eq!(bo.error().await.0, ErrorCode::NotFound);

    challenge(&ana, "bo");
    bo.json("offered").await;
    bo.send(json!({"accept": {"from": "ana"}}));
    let [ours, theirs] = [ana.start().await, bo.start().await];
    assert!(ours.id == theirs.id && ours.rated);
}

#[tokio::test]
async fn stars_and_blocks_outlast_a_restart_and_a_block_holds_until_it_is_taken_back() {
    for database in databases("contacts").await {
        let mut server = Host::on(&database);
        let mut ana = server.join_newest("ana").await;
        ana.send(json!({"block": {"name": "eve"}}));
        ana.send(json!({"star": {"name": "bo"}}));
        let [starred, blocked] = ["bo", "eve"].map(|name| vec![Name::fitting(name)]);
        let expected = Contacts { starred, blocked, offers_from: OffersFrom::Everyone };
        awaited!(ana, ServerMessage::Contacts(contacts) if *contacts == expected => ());
        assert!(server.stop(Signal::TERM).success());
        server.start();

        let mut ana = server.return_as(&ana).await;
        assert_eq!(awaited!(ana, ServerMessage::Contacts(contacts) => *contacts), expected);
        let mut eve = server.join_newest("eve").await;
        eve.send(json!({"chat": {"text": "let me in"}}));
        challenge(&eve, "ana");
        eve.json("offering").await;
        let _bo = server.join_newest("bo").await;
        let news = ana.until(|message| (!matches!(message, ServerMessage::LobbyChanged(_))).then_some(message)).await;
        assert!(matches!(&news, ServerMessage::Notice { text } if text.contains("bo is here")), "{news:?}");

        ana.send(json!({"unblock": {"name": "eve"}}));
        assert_eq!(ana.json("contacts").await["blocked"], json!([]));
        challenge(&eve, "ana");
        assert_eq!(ana.json("offered").await["from"], "eve");
    }
}
