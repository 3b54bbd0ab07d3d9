//! What keys, clicks and the server's messages do.

use serde_json::json;
use tileduel_shared::protocol::{ClientMessage, ServerMessage};
use tileduel_shared::solo::Settings;
use tileduel_shared::{Game, Mode, Move, Side, bots};

use super::rig::{Rig, played, replay, start};
use crate::app::Event;
use crate::context::Command;
use crate::input::Input;
use crate::{Launch, Store};

#[test]
fn a_key_shows_in_the_very_next_frame_before_any_answer() {
    let mut rig = Rig::in_match(&played(Game::Classic, Mode::Race, 0), Some(Side::First), 0);
    let before = rig.text();
    rig.sent();
    let mut rig = rig.keys("d");
    assert_ne!(rig.text(), before);
    assert!(matches!(rig.sent()[..], [ClientMessage::Play { seq: 1, at: Some(0), .. }]));
}

#[test]
fn pasted_text_is_never_played_and_leaving_asks_first() {
    let mut rig = Rig::in_match(&played(Game::Classic, Mode::Race, 4), Some(Side::First), 0);
    rig.sent();
    let mut rig = rig.event(Event::Input(Input::Paste("wasdqy".into()))).keys("~nq");
    assert!(rig.text().contains("Resign this match and quit?"));
    assert_eq!(rig.sent(), []);
    assert_eq!(rig.keys("y").sent(), [ClientMessage::Leave]);
}

#[test]
fn a_drag_swaps_gems_and_a_swap_in_a_lock_is_held_for_its_end() {
    let game = played(Game::Match3, Mode::Race, 0);
    let Some(Move::Swap(a, b)) = bots::best_move(Game::Match3, &game.lanes()[Side::First].view().board) else {
        panic!("a swap")
    };
    let mut rig = Rig::in_match(&game, Some(Side::First), 0);
    rig.sent();
    let mut rig = rig.play(Move::Swap(a, b));
    assert_eq!(rig.sent(), [ClientMessage::Play { seq: 1, played: Move::Swap(a, b), at: Some(0) }]);
    let mut rig = rig.keys(if a.0 == 0 { "\ns" } else { "\nw" });
    assert_eq!(rig.sent(), []);
    assert!(matches!(rig.wait(3_000).sent()[..], [ClientMessage::Play { seq: 2, .. }]));
}

#[test]
fn a_bot_is_offered_after_ten_seconds_and_declining_keeps_the_place() {
    let mut rig =
        Rig::online(None).keys("\n").receive(json!({"seeking": {"game": "2048", "mode": "battle"}})).wait(9_999);
    assert!(!rig.text().contains("Play a bot?"));
    let mut rig = rig.wait(1);
    assert!(rig.text().contains("Play a bot?"));
    rig.sent();
    let mut rig = rig.keys("n");
    assert!(rig.text().contains("Waiting for an opponent") && !rig.text().contains("Play a bot?"));
    assert_eq!(rig.sent(), []);
}

#[test]
fn a_match_rings_the_bell_and_muting_hides_its_chat() {
    let mut rig = Rig::in_match(&played(Game::Classic, Mode::Race, 0), Some(Side::First), 0);
    assert!(rig.rang_the_bell());
    let mut rig = rig.receive(json!({"chat": {"from": "bo", "text": "too slow", "audience": "match"}}));
    assert!(rig.text().contains("bo: too slow"));
    assert!(!rig.keys("m").wait(3_000).wait(3_000).text().contains("too slow"));
}

#[test]
fn the_result_keeps_the_clock_and_the_lobby_keeps_the_game() {
    let end = json!({"id": "k3x9q2", "winner": 1, "reason": "resigned", "scores": [0, 0], "tally": [0, 1], "ratings": null, "unsaved": false});
    let mut rig = Rig::in_match(&played(Game::Chain, Mode::Race, 4), Some(Side::First), 0)
        .wait(12_000)
        .receive(json!({ "end": end }));
    assert!(rig.text().contains("0:12 / 4:00"));
    let lobby = rig.keys("~").text();
    assert!(lobby.contains("◂ Chain ▸") && lobby.contains("◂ Race ▸"));
}

#[test]
fn an_inviter_is_told_when_a_new_link_brings_a_new_code() {
    let invited = |code| json!({"invited": {"code": code, "game": "2048", "mode": "race"}});
    let mut rig = Rig::online(Some(ClientMessage::Invite { game: Game::Classic, mode: Mode::Race }))
        .receive(invited("otter-lemon-47"));
    assert!(!rig.text().contains("was lost"));
    assert!(rig.receive(invited("tiger-moon-12")).text().contains("was lost"));
}

#[test]
fn a_result_that_was_missed_is_given_up_only_when_its_replay_is_refused() {
    let welcome = json!({"welcome": {"protocol": 1, "name": "ana", "token": "t", "motd": null, "in_match": false}});
    for (about, missed) in [("rematch", false), ("replay", true)] {
        let rig = Rig::in_match(&played(Game::Chain, Mode::Race, 4), Some(Side::First), 0).receive(welcome.clone());
        let rig = rig.receive(json!({"error": {"code": "not_found", "message": "no", "about": about}}));
        assert_eq!(rig.app.context.duel().unwrap().missed, missed, "{about}");
    }
}

#[test]
fn a_seek_is_given_up_only_when_it_is_itself_refused() {
    for (about, quits) in [("chat", false), ("seek", true)] {
        let rig = Rig::online(Some(ClientMessage::Seek { game: Game::Chain, mode: Mode::Race }));
        let mut rig = rig.receive(json!({"error": {"code": "too_fast", "message": "no", "about": about}}));
        assert_eq!(rig.app.take_commands().iter().any(|command| matches!(command, Command::Quit(_))), quits, "{about}");
    }
}

#[test]
fn a_friends_whole_command_can_be_pasted_as_the_server() {
    for before in ["", "Friends type: ", "  To play:   ", "$ "] {
        let pasted = Input::Paste(format!("{before}tileduel play example.org:99 --join otter-lemon-47\r\n"));
        let mut rig = Rig::new(Launch::Home).keys("s\ns\n").event(Event::Input(pasted)).keys("\n").welcomed();
        assert!(rig.text().contains("example.org:99"));
        assert_eq!(rig.sent().last(), Some(&ClientMessage::Join { code: "otter-lemon-47".to_string().into() }));
    }
}

#[test]
fn only_a_game_without_undo_or_help_sets_a_record() {
    for (keys, records) in
        [("asdsasds", 1), ("asdsasdsuy", 0), ("iyasdsasds", 0), ("oyoasdsasds", 0), ("asiidoosuuasds", 1)]
    {
        let mut rig = Rig::solo(Game::Classic).keys(keys).keys("ny");
        assert_eq!(rig.app.context.store.state().best.len(), records, "{keys}");
    }
}

#[test]
fn an_idle_screen_asks_for_no_wake_up() {
    for rig in [Rig::new(Launch::Home), Rig::solo(Game::Classic).keys("as").wait(2_000)] {
        assert_eq!(rig.app.wake_at(0), None);
    }
}

#[test]
fn a_damaged_save_is_set_aside_with_a_message() {
    let directory = tempfile::tempdir().unwrap();
    let saves = directory.path().join("saves");
    std::fs::create_dir(&saves).unwrap();
    std::fs::write(saves.join("2048.tdr"), "TDRP but no more").unwrap();
    let launch = Launch::Solo { settings: Settings::standard(Game::Classic), seed: None, daily: false };
    assert!(
        Rig::with_store(launch, Store::in_directory(directory.path().into())).keys("as").text().contains("set aside")
    );
    assert_eq!(std::fs::read_to_string(saves.join("2048.tdr.damaged-1")).unwrap(), "TDRP but no more");
}

fn ended_match() -> Rig {
    let end =
        json!({"id": "k3x9q2", "winner": 0, "reason": "resigned", "scores": [0, 0], "tally": [1, 0], "unsaved": false});
    Rig::in_match(&played(Game::Classic, Mode::Battle, 4), Some(Side::First), 0).receive(json!({ "end": end }))
}

fn replay_message() -> serde_json::Value {
    json!({"replay": {"id": "k3x9q2", "file": replay().to_bytes()}})
}

#[test]
fn a_players_own_match_is_fetched_and_archived_unasked() {
    let mut rig = ended_match();
    assert_eq!(rig.sent().last(), Some(&ClientMessage::Replay { id: "k3x9q2".parse().unwrap() }));
    let mut rig = rig.receive(replay_message());
    assert_eq!(rig.app.context.store.replays().latest(9), [replay()]);
    assert!(!rig.text().contains("Replay ·"));
}

#[test]
fn a_replay_opens_when_it_comes_unless_the_player_has_moved_on() {
    for (keys, opens) in [("v", true), ("v?", false), ("v~", false)] {
        let mut rig = ended_match().keys(keys).receive(replay_message());
        assert_eq!(rig.text().contains("Replay ·"), opens, "{keys}");
    }
}

#[test]
fn the_lobby_and_the_leaderboards_offer_only_the_games_that_the_server_has() {
    // Version 0 stands for one that came before the other games.
    for (protocol, offers_chain) in [(1, true), (0, false)] {
        let welcome = json!({"welcome": {"protocol": protocol, "name": "ana", "token": "t", "in_match": false}});
        for keys in ["sd", "ssssssss\nd"] {
            let mut rig = Rig::online(None).receive(welcome.clone()).keys(keys);
            assert_eq!(rig.text().contains("Chain"), offers_chain, "version {protocol}, keys {keys:?}");
        }
    }
}

#[test]
fn a_match_that_is_held_stands_still_and_takes_no_move_until_it_goes_on() {
    let game = played(Game::Classic, Mode::Race, 4);
    let held = || Rig::in_match(&game, Some(Side::First), 0).receive(json!({"held": {"is_held": true}})).afresh();
    let mut rig = held().wait(1).see("paused until a server answers");
    let before = rig.words();
    let mut rig = rig.wait(2_000).keys("wasd");
    assert_eq!((rig.sent(), rig.words()), (vec![], before));
    let resumed = json!(ServerMessage::Start(Box::new(start(&game, Some(Side::First), 0))));
    for message in [json!({"held": {"is_held": false}}), resumed] {
        assert!(!held().receive(message).see_no("paused").keys("wasd").sent().is_empty());
    }
}

#[test]
fn whoever_resigns_a_held_match_is_told_when_that_counts() {
    let rig = Rig::in_match(&played(Game::Classic, Mode::Race, 4), Some(Side::First), 0);
    let rig = rig.receive(json!({"held": {"is_held": true}})).afresh().keys("~y");
    assert_eq!(rig.see("counts once a server answers").sent(), [ClientMessage::Resign]);
}
