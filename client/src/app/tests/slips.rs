//! A key too many, or one that comes too late, loses nothing. And what is on screen is whole and true.

use serde_json::json;
use tileduel_shared::protocol::ClientMessage;
use tileduel_shared::solo::Settings;
use tileduel_shared::{Game, Mode, Side};

use super::rig::{Rig, played, replay};
use crate::app::Event;
use crate::context::Command;
use crate::input::Input;
use crate::online::LinkEvent;
use crate::{Address, Hosted, Launch, Store};

fn quits(rig: &mut Rig) -> bool {
    rig.app.take_commands().iter().any(|command| matches!(command, Command::Quit(_)))
}

fn end() -> serde_json::Value {
    json!({"end": {"id": "k3x9q2", "winner": 0, "reason": "goal", "scores": [0, 0], "tally": [1, 0], "unsaved": false}})
}

#[test]
fn the_winning_key_may_repeat() {
    let settings = Settings { winning_tile: 32, ..Settings::standard(Game::Classic) };
    let mut rig = Rig::new(Launch::Solo { settings, seed: Some(1), daily: false });
    for key in ["a", "s", "d", "s"].into_iter().cycle().take(200) {
        rig = rig.keys(key);
    }
    assert!(rig.text().contains("You win"));
    assert!(!rig.keys("\n").text().contains("You win"));
}

#[test]
fn a_key_that_was_meant_for_the_match_does_not_leave_its_result() {
    let rig = Rig::in_match(&played(Game::Classic, Mode::Race, 4), Some(Side::First), 0).keys("as");
    let mut rig = rig.receive(end()).wait(200).keys("d~");
    assert!(rig.text().contains("You win"));
    assert!(rig.wait(500).keys("~").text().contains("Lobby"));
}

#[test]
fn the_rest_of_a_line_does_not_act_on_the_screen_that_cut_it_off() {
    let rig = Rig::new(Launch::Home).keys("s\n\n").welcomed().keys("ti will ");
    let kicked = json!({"error": {"code": "kicked", "message": "out", "about": null}});
    let mut rig = rig.receive(kicked).wait(900).keys("qu").wait(900).keys("it\n");
    assert!(!quits(&mut rig) && rig.text().contains("Servers"));
    assert!(quits(&mut rig.keys("q")));
}

#[test]
fn an_enter_too_many_after_a_line_of_chat_seeks_no_match() {
    let mut rig = Rig::online(None);
    rig.sent();
    let mut rig = rig.keys("thi\n\n");
    assert!(matches!(rig.sent()[..], [ClientMessage::Chat { .. }]));
    assert!(matches!(rig.wait(400).keys("\n").sent()[..], [ClientMessage::Seek { .. }]));
}

#[test]
fn an_escape_too_many_after_a_line_of_chat_keeps_the_invite() {
    let rig = Rig::online(Some(ClientMessage::Invite { game: Game::Classic, mode: Mode::Race }));
    let rig = rig.receive(json!({"invited": {"code": "otter-lemon-47", "game": "2048", "mode": "race"}}));
    assert!(rig.keys("thi~~").text().contains("otter-lemon-47"));
}

#[test]
fn an_ssh_guest_with_no_key_is_asked_before_quitting_loses_their_solo_game() {
    for (is_forgetful, keys, is_asked) in
        [(true, "asq", true), (true, "as?q", true), (true, "q", false), (false, "asq", false)]
    {
        let mut rig = Rig::solo(Game::Classic);
        rig.app.context.is_forgetful = is_forgetful;
        assert_eq!(quits(&mut rig.keys(keys)), !is_asked, "{keys}");
    }
}

#[test]
fn a_friends_line_can_be_pasted_straight_into_the_list_of_servers() {
    let pasted = Input::Paste("hey! run `tileduel play example.org:99`.".into());
    let mut rig = Rig::new(Launch::Home).keys("s\n").event(Event::Input(pasted)).keys("\n").welcomed();
    assert!(rig.text().contains("ana on example.org:99"));
}

#[test]
fn escape_in_the_lobby_goes_home_and_no_further() {
    let mut rig = Rig::online(None).keys("~~~");
    assert!(!quits(&mut rig) && rig.text().contains("Daily puzzle"));
}

#[test]
fn a_host_is_asked_before_quitting_unless_nobody_else_is_there() {
    let hosting = |online_count: u32| {
        let hosted = Hosted { address: Address::default(), command: "tileduel play here".into() };
        let lists = json!({"live": [], "waiting": [], "online": [], "live_count": 0, "online_count": online_count});
        Rig::new(Launch::Home).event(Event::Hosted(Ok(hosted))).welcomed().receive(json!({ "matches": lists }))
    };
    assert!(quits(&mut hosting(1).keys("q")));
    for keys in ["q", "qq", "~q"] {
        let mut rig = hosting(3).keys(keys);
        assert!(!quits(&mut rig) && rig.text().contains("closes the server"), "{keys}");
        assert!(quits(&mut rig.keys("y")));
    }
    assert!(hosting(3).keys("qn").text().contains("Friends type"));
}

#[test]
fn the_word_that_a_replay_was_saved_goes_with_its_game() {
    let said = "Saving a file";
    for next in ["ny", "?~", "a"] {
        let mut rig = Rig::solo(Game::Classic).keys("sdx");
        assert!(rig.text().contains(said));
        assert!(!rig.keys(next).text().contains(said), "{next}");
    }
}

#[test]
fn the_viewer_has_the_whole_header_when_online() {
    let rig = Rig::in_match(&played(Game::Classic, Mode::Battle, 4), Some(Side::First), 0).receive(end()).wait(1);
    let rig = rig.receive(json!({"replay": {"id": "k3x9q2", "file": replay().to_bytes()}})).keys("v");
    let text = rig.wait(5).wait(5).keys("\t").text();
    let header = text.lines().next().unwrap();
    assert!(header.contains("Replay · 2048") && !header.contains('…') && !header.contains("ping"), "{header}");
}

#[test]
fn the_replay_list_says_who_won() {
    let mut store = Store::in_memory();
    store.replays().archive(&replay());
    assert!(Rig::with_store(Launch::Home, store).keys("sssss\n").text().contains("ana beat bo"));
}

#[test]
fn the_race_bar_is_as_full_as_its_figures_say() {
    let text = Rig::in_match(&played(Game::Classic, Mode::Race, 60), Some(Side::First), 0).text();
    let (bar, _) = text.lines().find_map(|line| line.split_once("/1024")).unwrap();
    let tile: usize = bar.rsplit(' ').next().unwrap().parse().unwrap();
    let [filled, empty] = ['▆', '·'].map(|glyph| bar.matches(glyph).count());
    assert!(tile >= 16);
    assert_eq!(filled, (tile * (filled + empty)).div_ceil(1024));
}

#[test]
fn a_name_that_is_not_the_expected_one_is_explained() {
    let rig = Rig::new(Launch::Play { server: Address::default(), wish: None });
    let welcome = json!({"welcome": {"protocol": 2, "name": "ana-2", "token": "t", "in_match": false}});
    assert!(rig.event(Event::Link(LinkEvent::Opened)).receive(welcome).text().contains("You play as ana-2"));
}

#[test]
fn a_save_or_a_state_from_a_newer_release_is_left_as_it_is() {
    let directory = tempfile::tempdir().unwrap();
    std::fs::create_dir(directory.path().join("saves")).unwrap();
    let files = [("saves/2048.tdr", "TDRP\x09\0\x01\0 and more"), ("state.toml", "version = 9")];
    for (name, content) in files {
        std::fs::write(directory.path().join(name), content).unwrap();
    }
    let launch = Launch::Solo { settings: Settings::standard(Game::Classic), seed: None, daily: false };
    let mut rig = Rig::with_store(launch, Store::in_directory(directory.path().into())).keys("asdsasdsny");
    assert!(rig.text().contains("left as it is"));
    for (name, content) in files {
        assert_eq!(std::fs::read_to_string(directory.path().join(name)).unwrap(), content);
    }
}
