//! The copy of the lobby, and chat.

use serde_json::json;
use tileduel_shared::protocol::{ClientMessage, VERSION};
use tileduel_shared::{Game, Side};

use super::rig::{Rig, SEEK, match_id, new_match};

/// How often `list` is sent in the next ten seconds.
fn lists_in_ten_seconds(rig: &mut Rig) -> usize {
    for _ in 0..100 {
        rig.wait(100);
    }
    rig.sent().into_iter().filter(|message| *message == ClientMessage::List).count()
}

#[test]
fn from_version_2_the_list_is_asked_for_once_on_each_entry_to_the_lobby() {
    let mut rig = Rig::greeting();
    rig.welcome(2, false);
    assert_eq!(lists_in_ten_seconds(&mut rig), 1);
    rig.session.request(SEEK);
    rig.start(match_id(), &new_match(Game::Chain), Some(Side::First));
    assert_eq!(lists_in_ten_seconds(&mut rig), 0);
    rig.session.leave();
    assert_eq!(rig.session.wake_at(rig.now), Some(rig.now));
    assert_eq!(lists_in_ten_seconds(&mut rig), 1);
    rig.reconnect();
    assert_eq!(lists_in_ten_seconds(&mut rig), 1);
}

#[test]
fn version_1_is_polled_each_second_and_less_often_in_a_crowd() {
    let mut rig = Rig::welcomed(1);
    assert_eq!(lists_in_ten_seconds(&mut rig), 10);
    rig.receive(json!({"matches": {"live": [], "waiting": [], "online": [], "live_count": 0, "online_count": 201}}));
    assert_eq!(lists_in_ten_seconds(&mut rig), 2);
}

#[test]
fn version_1_is_not_polled_from_a_match_or_while_the_lobby_is_out_of_view() {
    let mut rig = Rig::welcomed(1);
    rig.session.set_lobby_in_view(false);
    assert_eq!(lists_in_ten_seconds(&mut rig), 0);
    rig.start(match_id(), &new_match(Game::Chain), Some(Side::First));
    rig.session.set_lobby_in_view(true);
    assert_eq!(lists_in_ten_seconds(&mut rig), 0);
}

#[test]
fn a_change_replaces_only_the_lists_that_it_holds() {
    let bo = json!({"name": "bo", "bot": false, "rating": null});
    let seek = json!({"player": bo, "game": "2048", "mode": "race"});
    let mut rig = Rig::welcomed(VERSION);
    rig.receive(json!({"matches": {"live": [], "waiting": [], "online": [bo], "live_count": 0, "online_count": 1}}));
    rig.receive(json!({"lobby_changed": {"waiting": [seek], "live_count": 0, "online_count": 2}}));
    let lobby = rig.session.lobby();
    assert_eq!((lobby.waiting.len(), lobby.online.len(), lobby.online_count), (1, 1, 2));
}

#[test]
fn only_the_latest_200_lines_of_chat_are_kept() {
    let mut rig = Rig::welcomed(VERSION);
    for number in 0..250 {
        rig.receive(json!({"chat": {"from": "bo", "text": number.to_string(), "audience": "lobby"}}));
    }
    let lines = rig.session.chat_lines();
    assert_eq!((lines.len(), &*lines[0].text), (200, "50"));
}

#[test]
fn a_new_match_clears_the_last_ones_chat_and_keeps_the_lobbys() {
    let mut rig = Rig::welcomed(VERSION);
    for audience in ["lobby", "match", "spectators"] {
        rig.receive(json!({"chat": {"from": "bo", "text": audience, "audience": audience}}));
    }
    rig.start(match_id(), &new_match(Game::Chain), Some(Side::First));
    assert_eq!(Vec::from_iter(rig.session.chat_lines().iter().map(|line| &*line.text)), ["lobby"]);
}
