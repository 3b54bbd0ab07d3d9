//! Each limit is reached beside a running match, which comes to no harm.

use serde_json::json;
use tileduel_shared::protocol::{ErrorCode, ServerMessage};
use tileduel_shared::{Direction, Move};
use tokio::io::AsyncReadExt;
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::frame::Frame;
use tokio_tungstenite::tungstenite::protocol::frame::coding::{Data, OpCode};

use crate::rig::{BINARY, EmbeddedServer, Home, Host, Peer, Seated, Tty, awaited, eventually};

/// Runs `abuse` against a server with these flags, and checks that it was counted and that a match outlives it.
async fn reach_limit(limit: &str, flags: &[&str], abuse: impl AsyncFnOnce(&Host)) {
    let host = Host::new(&[flags, &["--trusted-proxies", "127.0.0.1", "--password", "sesame"]].concat());
    let mut players =
        Seated::pair([join(&host, "ana", None).await, join(&host, "bo", None).await], "2048", "race").await;
    assert_eq!(host.refusals(limit).await, 0);
    for player in &mut players {
        player.make_a_move().await;
    }
    abuse(&host).await;
    eventually("the refusal was counted", async || (host.refusals(limit).await > 0).then_some(())).await;
    assert_eq!(Seated::first_wins(&mut players).await.winner, Some(players[0].you));
}

async fn dial(host: &Host, from: Option<&str>) -> Result<Peer, String> {
    Peer::dial(&host.address, &Vec::from_iter(from.map(|address| ("x-forwarded-for", address)))).await
}

async fn join(host: &Host, name: &str, from: Option<&str>) -> Peer {
    dial(host, from).await.expect("it is let in").with_hello(json!({"name": name, "password": "sesame"})).await
}

#[tokio::test]
async fn connections_in_all() {
    reach_limit("connections", &["--limit", "connections=5"], async |host| {
        let mut held = Vec::new();
        let refusal =
            eventually("one was refused", async || dial(host, None).await.map(|peer| held.push(peer)).err()).await;
        assert!(refusal.contains("503") && refusal.contains("full") && held.len() <= 3, "{refusal}");
    })
    .await;
}

#[tokio::test]
async fn connections_for_each_address_with_ipv6_by_network() {
    reach_limit("connections_per_address", &["--limit", "connections_per_address=1"], async |host| {
        let _held =
            [dial(host, Some("2001:db8::1")).await.unwrap(), dial(host, Some("2001:db8:0:1::1")).await.unwrap()];
        assert!(dial(host, Some("192.0.2.9, 2001:db8::2")).await.err().unwrap().contains("your address"));
    })
    .await;
}

#[tokio::test]
async fn a_forwarded_address_is_not_believed_from_just_anyone() {
    let host = Host::new(&["--limit", "connections_per_address=1"]);
    let held = [dial(&host, Some("192.0.2.9")).await, dial(&host, Some("192.0.2.9")).await];
    assert!(held.iter().all(Result::is_ok));
}

#[tokio::test]
async fn time_to_finish_a_handshake() {
    reach_limit("handshake_seconds", &["--limit", "handshake_seconds=4"], async |host| {
        let mut silent = TcpStream::connect(&host.address).await.unwrap();
        let mut nameless = dial(host, None).await.unwrap();
        assert_eq!(silent.read(&mut [0]).await.unwrap(), 0);
        assert_eq!((nameless.error().await.0, nameless.next().await), (ErrorCode::Timeout, None));
    })
    .await;
}

#[tokio::test]
async fn message_size() {
    reach_limit("message_bytes", &[], async |host| {
        let mut peer = join(host, "cy", None).await;
        peer.send(json!({"chat": {"text": "x".repeat(300_000)}}));
        let (code, cause) = peer.error().await;
        assert!(code == ErrorCode::TooLarge && cause.contains("4096"), "{cause}");
    })
    .await;
}

#[tokio::test]
async fn message_rate_slows_a_held_key_and_loses_none_of_it() {
    reach_limit("messages_per_second", &["--limit", "messages_per_second=50"], async |host| {
        let peer = join(host, "cy", None).await;
        peer.send(json!({"challenge": {"game": "2048", "mode": "race", "level": 1}}));
        let mut cy = peer.seated().await;
        for seq in 1..=250 {
            cy.peer.send(json!({"play": {"seq": seq, "move": Move::Slide(Direction::Left)}}));
        }
        assert_eq!(cy.peer.error().await.0, ErrorCode::TooFast);
        awaited!(cy.peer, ServerMessage::Update(update) if update.seq == 250 => ());
    })
    .await;
}

#[tokio::test]
async fn a_peer_that_stops_reading_is_dropped() {
    reach_limit(
        "backlog_bytes",
        &[
            "--limit",
            "backlog_bytes=20000",
            "--limit",
            "messages_per_second=1000000",
            "--limit",
            "bytes_per_second=1000000",
        ],
        async |host| {
            let peer = join(host, "cy", None).await;
            peer.reading.send_replace(false);
            eventually("it was dropped", async || {
                for _ in 0..300 {
                    peer.send(json!("list"));
                }
                (host.refusals("backlog_bytes").await > 0).then_some(())
            })
            .await;
            assert!(!host.admin(&["players"]).1.contains("cy\t"));
        },
    )
    .await;
}

#[tokio::test]
async fn chat_rate() {
    reach_limit("chats_per_minute", &["--limit", "chats_per_minute=4"], async |host| {
        let mut peer = join(host, "cy", None).await;
        for _ in 0..2 {
            peer.send(json!({"chat": {"text": "hi"}}));
        }
        let answers = peer.drain().await;
        assert!(
            matches!(answers[..], [ServerMessage::Chat { .. }, ServerMessage::Error { code: ErrorCode::TooFast, .. }]),
            "{answers:?}"
        );
    })
    .await;
}

#[tokio::test]
async fn new_names() {
    reach_limit("new_names_per_hour", &["--limit", "new_names_per_hour=1"], async |host| {
        let token = join(host, "cy", Some("192.0.2.9")).await.token;
        let mut peer = dial(host, Some("192.0.2.9")).await.unwrap();
        peer.hello(json!({"name": "di", "password": "sesame"}));
        assert_eq!(peer.error().await.0, ErrorCode::TooFast);
        peer.with_hello(json!({"name": "cy", "password": "sesame", "token": token})).await;
    })
    .await;
}

#[tokio::test]
async fn guesses_at_the_password_and_at_invite_codes() {
    reach_limit("guesses_per_minute", &["--limit", "guesses_per_minute=1"], async |host| {
        let mut peer = dial(host, Some("192.0.2.9")).await.unwrap();
        for (password, code) in
            [(None, ErrorCode::Password), (Some("wrong"), ErrorCode::Password), (Some("sesame"), ErrorCode::TooFast)]
        {
            peer.hello(json!({"name": "cy", "password": password}));
            assert_eq!(peer.error().await.0, code);
        }
        let mut peer = join(host, "di", Some("192.0.2.10")).await;
        for code in [ErrorCode::NotFound, ErrorCode::TooFast] {
            peer.send(json!({"join": {"code": "otter-lemon-47"}}));
            assert_eq!(peer.error().await.0, code);
        }
    })
    .await;
}

#[tokio::test]
async fn bot_matches() {
    reach_limit("bot_matches", &["--limit", "bot_matches=1"], async |host| {
        let [mut cy, mut di] = [join(host, "cy", None).await, join(host, "di", None).await];
        let challenge = json!({"challenge": {"game": "2048", "mode": "race", "level": 5}});
        cy.send(challenge.clone());
        cy.start().await;
        di.send(challenge);
        assert_eq!(di.error().await.0, ErrorCode::Full);
    })
    .await;
}

#[tokio::test]
async fn the_time_for_pauses() {
    reach_limit("pause_seconds", &["--limit", "pause_seconds=1"], async |host| {
        let mut cy = join(host, "cy", None).await;
        cy.send(json!({"challenge": {"game": "2048", "mode": "race", "level": 1}}));
        cy.start().await;
        cy.send(json!("pause"));
        assert_eq!([cy.start().await.paused_ms.is_some(), cy.start().await.paused_ms.is_some()], [true, false]);
        cy.send(json!("pause"));
        assert_eq!(cy.error().await.0, ErrorCode::TooFast);
    })
    .await;
}

#[tokio::test]
async fn a_page_from_another_origin() {
    reach_limit("allowed_origins", &["--allowed-origins", "https://friend.example/"], async |host| {
        let own = format!("http://{}", host.address);
        for (origin, allowed) in
            [("https://evil.example", false), ("null", false), ("https://Friend.example", true), (&own, true)]
        {
            assert_eq!(Peer::dial(&host.address, &[("origin", origin)]).await.is_ok(), allowed, "{origin}");
        }
    })
    .await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn with_too_few_file_descriptors_newcomers_get_503_and_the_host_is_still_served() {
    use rustix::process::{Resource, Rlimit};
    reach_limit("file_descriptors", &[], async |host| {
        let most = Some(128);
        rustix::process::prlimit(Some(host.pid()), Resource::Nofile, Rlimit { current: most, maximum: most }).unwrap();
        let mut held = Vec::new();
        let refusal =
            eventually("one was refused", async || dial(host, None).await.map(|peer| held.push(peer)).err()).await;
        assert!(refusal.contains("503") && refusal.contains("full"), "{refusal}");
        // Those who ask for nothing use up the places for being told why, too.
        let _silent = futures::future::join_all((0..60).map(|_| TcpStream::connect(&host.address))).await;
        let answer = host.get("/healthz", "").await;
        assert!(answer.starts_with("HTTP/1.1 503"), "answer: {answer:?}");
        assert!(host.admin(&["players"]).1.contains("ana\t"));
    })
    .await;
}

#[test]
fn too_few_file_descriptors_are_warned_of_at_the_start() {
    let home = Home::new();
    let script = format!("ulimit -n 1024; exec {BINARY} serve --listen 127.0.0.1:0 --data data");
    Tty::start("sh", &["-c", &script], home.path(), &[]).see("the limit of 1024 open files");
}

#[tokio::test]
async fn empty_fragments_count_as_messages() {
    reach_limit("messages_per_second", &[], async |host| {
        let mut peer = join(host, "cy", None).await;
        let fragment =
            |text: &'static str, kind, is_last| Message::Frame(Frame::message(text, OpCode::Data(kind), is_last));
        peer.send_frame(fragment("\"li", Data::Text, false));
        for _ in 0..700 {
            peer.send_frame(fragment("", Data::Continue, false));
        }
        peer.send_frame(fragment("st\"", Data::Continue, true));
        assert_eq!(peer.error().await.0, ErrorCode::TooFast);
        awaited!(peer, ServerMessage::Matches(_) => ());
    })
    .await;
}

#[tokio::test]
async fn byte_rate() {
    reach_limit("bytes_per_second", &["--limit", "bytes_per_second=4000"], async |host| {
        let mut peer = join(host, "cy", None).await;
        for sent in 1..=4 {
            peer.send_frame(Message::text(format!("{:4000}", json!({"ping": {"sent": sent}}).to_string())));
        }
        let (code, cause) = peer.error().await;
        assert!(code == ErrorCode::TooFast && cause.contains("4000 bytes"), "{cause}");
        awaited!(peer, ServerMessage::Pong { sent: 4, .. } => ());
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_peer_that_asks_and_does_not_read_is_not_read_either_and_loses_nothing() {
    let server = EmbeddedServer::new().await;
    let (mut asker, mut other) = (server.join("ana").await, server.join("bo").await);
    asker.reading.send_replace(false);
    for _ in 0..200 {
        asker.send(json!("list"));
    }
    asker.send(json!({"chat": {"text": "last"}}));
    tokio::time::sleep(std::time::Duration::from_secs(8)).await;
    assert_eq!(other.drain().await, []);
    asker.reading.send_replace(true);
    let answers = asker.drain().await;
    assert_eq!(answers.iter().filter(|answer| matches!(answer, ServerMessage::Matches(_))).count(), 200);
    awaited!(other, ServerMessage::Chat { .. } => ());
}
