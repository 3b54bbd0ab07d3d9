//! Messages that are wrong get an error that names the cause, and touch nothing else.

use serde_json::json;
use tileduel_shared::protocol::{ErrorCode, ServerMessage};
use tokio_tungstenite::tungstenite::Message;

use crate::rig::{EmbeddedServer, Host, Seated, awaited};

#[tokio::test(start_paused = true)]
async fn each_wrong_message_names_its_cause_and_the_match_goes_on() {
    let server = EmbeddedServer::new().await;
    let mut players = Seated::pair([server.join("ana").await, server.join("bo").await], "match3", "battle").await;
    let play = |played| json!({"play": {"seq": 1, "move": played}}).to_string();
    for (text, code, cause) in [
        ("{".into(), ErrorCode::Malformed, "EOF"),
        (r#""dance""#.into(), ErrorCode::Malformed, "dance"),
        (r#"{"seek":{"game":"chess","mode":"race"}}"#.into(), ErrorCode::Malformed, "chess"),
        (r#"{"seek":{"game":2048,"mode":"race"}}"#.into(), ErrorCode::Malformed, "in quotes"),
        (r#"{"seek":{"game":"2048"}}"#.into(), ErrorCode::Malformed, "mode"),
        (r#"{"seek":{"game":"2048","mode":"race"}}"#.into(), ErrorCode::OutOfPlace, "in a match"),
        (r#"{"hello":{"protocol":1,"name":"x"}}"#.into(), ErrorCode::OutOfPlace, "already"),
        (r#""rematch""#.into(), ErrorCode::OutOfPlace, "ended"),
        (r#"{"leaderboard":{"game":"2048"}}"#.into(), ErrorCode::Unavailable, "no records"),
        (json!({"chat": {"text": "x".repeat(201)}}).to_string(), ErrorCode::TooLarge, "200"),
        (play(json!({"slide": "up"})), ErrorCode::BadMove, "swap"),
        (play(json!({"swap": [[0, 0], [2, 2]]})), ErrorCode::BadMove, "edge"),
        (play(json!({"swap": [[7, 7], [7, 8]]})), ErrorCode::BadMove, "0 to 7"),
    ] {
        players[0].peer.send_frame(Message::text(&text));
        let error = players[0].peer.error().await;
        assert!(error.0 == code && error.1.contains(cause), "{text} gave {error:?}");
    }
    players[0].peer.send_frame(Message::binary(vec![255; 9]));
    assert_eq!(players[0].peer.error().await.0, ErrorCode::Malformed);
    assert!(Seated::first_wins(&mut players).await.scores.iter().all(|&score| score > 0));
}

#[tokio::test]
async fn an_error_names_the_message_that_it_refuses() {
    let host = Host::new(&[]);
    let mut ana = host.join("ana").await;
    for (message, name) in [
        (json!("resign"), Some("resign")),
        (json!({"join": {"code": "x"}}), Some("join")),
        (json!({"profile": {"name": "nobody"}}), Some("profile")),
        (json!({"replay": {"id": "x"}}), Some("replay")),
        (json!("dance"), None),
    ] {
        ana.send(message);
        assert_eq!(awaited!(ana, ServerMessage::Error { about, .. } => about).as_deref(), name);
    }
}

#[tokio::test(start_paused = true)]
async fn an_unknown_version_is_told_both_versions_and_the_fix() {
    for hello in [json!({"protocol": 99, "name": "ana"}), json!({"protocol": 99, "player": {}})] {
        let mut peer = EmbeddedServer::new().await.connect().await;
        peer.send(json!({ "hello": hello }));
        let (code, cause) = peer.error().await;
        assert!(
            code == ErrorCode::Version
                && ["protocol 99", "protocol 1", "update"].iter().all(|part| cause.contains(part))
        );
        assert_eq!(peer.next().await, None);
    }
}

#[tokio::test(start_paused = true)]
async fn a_refused_hello_can_be_tried_again_and_what_follows_it_waits() {
    let server = EmbeddedServer::new().await;
    let _ana = server.join("ana").await;
    let mut peer = server.connect().await;
    peer.send(json!("list"));
    assert_eq!(peer.error().await.0, ErrorCode::OutOfPlace);
    for (fields, code) in [
        (json!({"name": ""}), ErrorCode::BadName),
        (json!({"name": "x".repeat(21)}), ErrorCode::BadName),
        (json!({"name": "a\u{202e}b"}), ErrorCode::BadName),
        (json!({"name": "АNA"}), ErrorCode::NameTaken),
        (json!({"name": "pebble (BOT 1)"}), ErrorCode::NameTaken),
        (json!({"name": "Guest-4711"}), ErrorCode::NameTaken),
        (json!({"name": "bo", "token": "short"}), ErrorCode::BadToken),
    ] {
        peer.hello(fields.clone());
        assert_eq!(peer.error().await.0, code, "{fields}");
    }
    peer.hello(json!({"name": " 十文字 "}));
    peer.send(json!("list"));
    assert_eq!(&*awaited!(peer, ServerMessage::Welcome(welcome) => welcome.name), "十文字");
    assert_eq!(awaited!(peer, ServerMessage::Matches(lobby) => lobby.online_count), 2);
}
