//! Each limit is reached beside a running match, which comes to no harm.

use serde_json::json;
use tileduel_shared::protocol::{ErrorCode, ServerMessage};
use tileduel_shared::{Direction, Move};
use tokio::io::AsyncReadExt;
use tokio::net::TcpStream;

use crate::rig::{Host, Peer, Seated, awaited, eventually};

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
        &["--limit", "backlog_bytes=20000", "--limit", "messages_per_second=1000000"],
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
async fn running_out_of_file_descriptors_neither_crashes_nor_spins() {
    use rustix::process::{Resource, Rlimit};
    reach_limit("file_descriptors", &[], async |host| {
        let open = || std::fs::read_dir(format!("/proc/{}/fd", host.pid().as_raw_nonzero())).unwrap().count() as u64;
        let most = Some(open() + 4);
        rustix::process::prlimit(Some(host.pid()), Resource::Nofile, Rlimit { current: most, maximum: most }).unwrap();
        let started = std::time::Instant::now();
        let held = futures::future::join_all((0..30).map(|_| TcpStream::connect(&host.address))).await;
        eventually("the limit was logged", async || host.log().contains("file_descriptors").then_some(())).await;
        drop(held);
        // Each failed accept is counted, and must be followed by a pause.
        assert!(u128::from(host.refusals("file_descriptors").await) <= 1 + started.elapsed().as_millis() / 100);
    })
    .await;
}
