//! A server that stalls, and a link that does.

use rustix::process::Signal;
use serde_json::json;
use tileduel_shared::Event;
use tileduel_shared::protocol::ServerMessage;

use crate::playing::{play_up_to, two_players};
use crate::records::dial;
use crate::rig::{Host, Relay, Seated, Weather, awaited};
use crate::ssh::SshHost;

#[tokio::test(flavor = "multi_thread")]
async fn a_stopped_server_resumes_each_match_where_it_stood() {
    let host = Host::new(&[]);
    let mut programs = Seated::pair([host.join("cy").await, host.join("di").await], "2048", "battle").await;
    let mut terminals = two_players(&host, &host.address);
    for terminal in &mut terminals {
        play_up_to(terminal, "asdw", 12);
    }
    for program in &mut programs {
        program.make_a_move().await;
    }
    host.signal(Signal::STOP);
    // The terminals give their links up, and the programs keep theirs.
    for words in ["stalling", "Connection lost"] {
        for terminal in &mut terminals {
            terminal.see(words);
        }
    }
    host.signal(Signal::CONT);
    let paused = programs[0].peer.start().await;
    let resumed = awaited!(programs[0].peer, ServerMessage::Start(start) if start.paused_ms.is_none() => start);
    assert!(
        paused.paused_ms.is_some() && paused.clock_ms + 4_000 < (paused.server_ms - programs[0].start.server_ms) as u32
    );
    assert_eq!((resumed.clock_ms, resumed.starts_in_ms), (paused.clock_ms, 3_000));
    for terminal in &mut terminals {
        play_up_to(terminal, "asdw", 60);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stalled_link_is_named_and_shows_no_move_until_it_is_back() {
    let host = Host::new(&[]);
    let relay = Relay::to(&host.address).await;
    let [mut first, mut second] = two_players(&host, &relay.address);
    play_up_to(&mut second, "asdw", 12);
    play_up_to(&mut first, "asdw", 12);
    relay.set(Weather::Held);
    let score = |screen: String| Some(screen.lines().find(|line| line.contains("(you)"))?[..40].to_string());
    let before = score(first.see("The link is stalling").text());
    first.press(&"asdw".repeat(3)).press("?").see("Help: 2048").press("?").see("(you)");
    assert_eq!(score(first.text()), before);
    relay.set(Weather::Clear);
    play_up_to(first.see("ping "), "asdw", 60);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_ssh_guest_whose_network_falls_silent_is_down_before_that_costs_them_and_comes_back() {
    let Some(mut server) = SshHost::new() else { return };
    let relay = Relay::to(&format!("127.0.0.1:{}", server.port)).await;
    server.port = relay.address.replace("127.0.0.1:", "");
    let mut guest = server.ssh(&["guest@127.0.0.1"], "xterm");
    guest.see("Play online").press("s\r").see("Find an opponent").press("\r").see("Waiting for an opponent");
    let bo = server.host.join("bo").await;
    bo.send(json!({"seek": {"game": "2048", "mode": "battle"}}));
    let mut bo = bo.seated().await;
    bo.make_a_move().await;
    play_up_to(guest.see("(you)"), "asdw", 12);
    relay.set(Weather::Held);
    let down = awaited!(bo.peer, ServerMessage::Update(update) if update.events.contains(&Event::Away) => update);
    assert_eq!((down.side, down.status.health), (bo.you.other(), 3));
    relay.set(Weather::Clear);
    awaited!(bo.peer, ServerMessage::Update(update) if update.events.contains(&Event::Back) => ());
}

#[tokio::test]
async fn a_player_who_reconnects_after_their_match_has_ended_is_sent_its_end() {
    let host = Host::new(&[]);
    let [mut ana, mut bo] = Seated::pair([host.join("ana").await, host.join("bo").await], "2048", "race").await;
    ana.make_a_move().await;
    bo.make_a_move().await;
    let token = std::mem::take(&mut ana.peer.token);
    drop(ana);
    awaited!(bo.peer, ServerMessage::Update(update) if update.events.contains(&Event::Away) => ());
    bo.peer.send(json!("resign"));
    let end = bo.peer.end().await;
    let mut ana = dial(&host).await.with_hello(json!({"name": "ana", "token": token})).await;
    assert_eq!(ana.next().await, Some(ServerMessage::End(end)));
    awaited!(ana, ServerMessage::Notice { text } if text.contains("you won") => ());
}
