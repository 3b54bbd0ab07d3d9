//! Links to the server's web site: where they show, what is copied, and where one that is typed leads.

use serde_json::json;
use tileduel_shared::protocol::{ClientMessage, ServerMessage};
use tileduel_shared::{Game, Mode};

use super::company::{CODE, in_lobby, in_party, party};
use super::rig::{Rig, played, replay, start};
use crate::app::Event;
use crate::context::Command;
use crate::input::Input;
use crate::{Address, Launch};

const SITE: &str = "http://192.0.2.7:2048/";

fn copied(rig: Rig) -> Vec<String> {
    let commands = rig.afresh().keys("c").app.take_commands();
    commands
        .into_iter()
        .filter_map(|command| if let Command::Copy(text) = command { Some(text) } else { None })
        .collect()
}

fn watching_match() -> Rig {
    let wish = Some(ClientMessage::Watch { id: "k3x9q2".parse().unwrap() });
    Rig::new(Launch::Watch { server: "wss://example.org/game".parse().unwrap(), wish }).welcomed_in(2).afresh()
}

fn refusal(about: &str) -> serde_json::Value {
    json!({"error": {"code": "not_found", "message": "there is none", "about": about}})
}

#[test]
fn a_client_on_the_servers_machine_asks_where_others_reach_it() {
    let launch = |server| Rig::new(Launch::Play { server, wish: None });
    assert!(launch(Address::default()).welcomed_in(2).sent().contains(&ClientMessage::Site));
    assert!(!launch(Address::default()).welcomed_in(1).sent().contains(&ClientMessage::Site));
    assert!(!launch("example.org".parse().unwrap()).welcomed_in(2).sent().contains(&ClientMessage::Site));

    let rig = in_party(&party(2, "ana")).receive(json!({"site": {"url": SITE}}));
    assert_eq!(copied(rig.see(&format!("Friends open: {SITE}j/{CODE}"))), [format!("{SITE}j/{CODE}")]);
}

#[test]
fn a_partys_qr_code_stands_beside_it_where_there_is_room_and_is_otherwise_on_its_menu() {
    const CORNER: &str = "█▀▀▀▀▀█";
    in_party(&party(3, "bo")).resized(120, 24).see(CORNER).see("Tonight").see_no("QR code");
    let shown = in_party(&party(3, "bo")).see_no(CORNER).keys("ss\n").see(CORNER).see_no("Tonight");
    shown.keys("\n").see("Tonight");
    let mut in_ascii = in_party(&party(3, "bo")).resized(120, 24);
    in_ascii.app.context.ascii = true;
    in_ascii.see_no("QR code").see_no("###");
}

#[test]
fn watching_a_match_that_has_finished_opens_its_replay_with_its_link() {
    let mut rig = watching_match().receive(refusal("watch"));
    assert_eq!(rig.sent(), [ClientMessage::Replay { id: "k3x9q2".parse().unwrap() }]);
    let rig = rig.receive(json!({"replay": {"id": "k3x9q2", "file": replay().to_bytes()}})).see("Replay · 2048");
    assert_eq!(copied(rig.see("https://example.org/game/m/k3x9q2")), ["https://example.org/game/m/k3x9q2"]);

    let commands = watching_match().receive(refusal("watch")).receive(refusal("replay")).app.take_commands();
    assert!(commands.iter().any(|command| matches!(command, Command::Quit(Err(_)))));
}

#[test]
fn a_room_that_only_shows_its_result_gives_way_to_the_replay_but_a_match_that_was_watched_does_not() {
    let begun = json!(ServerMessage::Start(Box::new(start(&played(Game::Classic, Mode::Battle, 4), None, 0))));
    let end = json!({"end": {"id": "k3x9q2", "winner": 0, "reason": "resigned", "scores": [4, 0], "tally": [1, 0], "unsaved": false}});
    let file = json!({"replay": {"id": "k3x9q2", "file": replay().to_bytes()}});
    watching_match().receive(begun.clone()).receive(end.clone()).receive(file.clone()).see("Replay · 2048");
    let watched = watching_match().receive(begun).wait(5_000).receive(end).receive(file);
    watched.see_no("Replay · 2048").see("c copies the link: https://example.org/game/m/k3x9q2");
}

#[test]
fn a_spectator_who_follows_a_partys_link_takes_no_seat() {
    let wish = Some(ClientMessage::Join { code: CODE.to_string().into() });
    let rig = Rig::new(Launch::Watch { server: Address::default(), wish }).welcomed_in(2).afresh();
    assert_eq!(rig.receive(json!({"party": party(3, "bo")})).sent(), [ClientMessage::SitOut { watch: true }]);
}

#[test]
fn a_link_that_is_pasted_in_the_lobby_is_followed() {
    let paste = |link: String| in_lobby().keys("ssssss\n").event(Event::Input(Input::Paste(link))).keys("\n").sent();
    assert_eq!(paste(format!("come to {SITE}j/{CODE}")), [ClientMessage::Join { code: CODE.to_string().into() }]);
    assert_eq!(
        paste(format!("{SITE}t/w7dq2m9xkc")),
        [ClientMessage::EnterTournament { id: "w7dq2m9xkc".parse().unwrap() }]
    );
}
