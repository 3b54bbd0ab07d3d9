//! A party's screen, and the way between it and its matches.

use serde_json::{Value, json};
use tileduel_shared::protocol::{ClientMessage, PartySettings, ServerMessage};
use tileduel_shared::{Game, Mode, Side};

use super::company::{CODE, in_lobby, in_party, in_royale, name, party, royale, royale_start};
use super::rig::{Rig, played, start};
use crate::app::Event;
use crate::{Hosted, Launch};

fn duel_start(you: Option<Side>) -> Value {
    json!(ServerMessage::Start(Box::new(start(&played(Game::Classic, Mode::Battle, 4), you, 0))))
}

#[test]
fn inviting_opens_a_hidden_party_or_on_an_old_server_an_invite() {
    let (game, mode) = (Game::Classic, Mode::Battle);
    assert_eq!(in_lobby().keys("sssss\n").sent(), [ClientMessage::OpenParty { game, mode, public: false }]);
    assert_eq!(Rig::online(None).afresh().keys("sssss\n").sent(), [ClientMessage::Invite { game, mode }]);
}

#[test]
fn hosting_opens_a_listed_party_and_shows_the_command_for_friends() {
    let hosted = Hosted { address: "127.0.0.1:9".parse().unwrap(), command: "tileduel play 192.0.2.7:9".into() };
    let mut rig = Rig::new(Launch::Home).event(Event::Hosted(Ok(hosted))).welcomed_in(2);
    assert!(rig.sent().contains(&ClientMessage::OpenParty { game: Game::Classic, mode: Mode::Battle, public: true }));
    rig.receive(json!({"party": party(1, "ana")})).see(&format!("tileduel play 192.0.2.7:9 --join {CODE}"));
}

#[test]
fn enter_says_ready_and_only_the_host_has_the_settings() {
    assert_eq!(in_party(&party(3, "bo")).see_no("Start now").keys("\n").sent(), [ClientMessage::Ready]);
    assert_eq!(in_party(&party(3, "ana")).keys("s\n").sent(), [ClientMessage::StartParty]);
    assert_eq!(in_party(&party(3, "bo")).keys("sd").sent(), [ClientMessage::SitOut { watch: true }]);
}

#[test]
fn quick_changes_build_on_each_other_and_one_that_is_refused_goes_away() {
    let mut rig = in_party(&party(2, "ana")).keys("ssssdd");
    let wins = |message| if let ClientMessage::SetParty(PartySettings { wins, .. }) = message { wins } else { 0 };
    assert_eq!(Vec::from_iter(rig.sent().into_iter().map(wins)), [3, 4]);
    rig.see("first to ◂ 4 ▸").wait(2_000).see("first to ◂ 2 ▸");
}

#[test]
fn leaving_asks_first_and_quitting_frees_the_place() {
    let mut rig = in_party(&party(3, "bo")).keys("~").see("Leave this party?").keys("n");
    assert_eq!(rig.sent(), []);
    assert_eq!(rig.keys("~y").see("Find an opponent").sent(), [ClientMessage::Leave]);
    assert_eq!(in_party(&party(3, "bo")).keys("q").sent(), [ClientMessage::Leave]);
}

#[test]
fn the_first_friend_rings_the_bell_and_the_second_does_not() {
    let mut rig = in_party(&party(1, "ana")).receive(json!({"party": party(2, "ana")}));
    assert!(rig.rang_the_bell());
    assert!(!rig.receive(json!({"party": party(3, "ana")})).rang_the_bell());
}

#[test]
fn a_result_declares_the_series_and_leads_back_to_the_party() {
    let end =
        json!({"id": "k3x9q2", "winner": 0, "reason": "resigned", "scores": [0, 0], "tally": [2, 1], "unsaved": false});
    let mut after = party(2, "bo");
    after["series"] = json!({"names": ["bo", "ana"], "wins": [1, 2], "winner": "ana"});
    for (keys, sent) in [("\n", vec![ClientMessage::Ready]), ("r", vec![ClientMessage::Ready]), ("~", vec![])] {
        let rig = in_party(&party(2, "bo")).receive(duel_start(Some(Side::First))).receive(json!({ "end": end }));
        let rig = rig.receive(json!({ "party": after })).see("ana wins the series 2-1!").see_no("Rematch").afresh();
        let rig = rig.see_no("watching");
        assert_eq!(rig.keys(keys).see("The last match").sent(), sent, "{keys:?}");
    }
}

#[test]
fn a_result_says_when_the_opponent_is_ready_for_the_next() {
    let end =
        json!({"id": "k3x9q2", "winner": 0, "reason": "resigned", "scores": [0, 0], "tally": [1, 0], "unsaved": false});
    let mut start = duel_start(Some(Side::First));
    start["start"]["sides"][1]["name"] = json!("bo");
    let rig = in_party(&party(2, "bo")).receive(start).see_no("is ready");
    rig.receive(json!({ "end": end })).wait(2_000).see("bo is ready for the next: press r.");
}

#[test]
fn a_watcher_goes_between_the_match_and_the_party_without_leaving_either() {
    let rig = in_party(&party(3, "bo")).receive(duel_start(None)).see("watching");
    assert_eq!(rig.keys("~").see("Tonight").keys("s\n").see("score").sent(), []);
}

#[test]
fn a_party_that_is_heard_of_after_its_match_lies_under_it() {
    let game = royale(Game::Classic, Mode::Battle, 3, 4);
    let welcome = json!({"welcome": {"protocol": 2, "name": "ana", "token": "t", "in_match": true}});
    let rig =
        in_lobby().receive(welcome).receive(royale_start(&game, Some(0))).receive(json!({"party": party(3, "bo")}));
    let exit = json!({"royale_exit": {"side": 0, "exit": {"at": 900, "reason": "resigned"}}});
    rig.see("You attack").receive(exit).wait(2_000).keys("~").see("Tonight");
}

#[test]
fn a_player_whose_party_was_lost_plays_its_match_on() {
    let mut live = party(2, "bo");
    live["live"] = json!("k3x9q2");
    let welcome = json!({"welcome": {"protocol": 2, "name": "ana", "token": "t", "in_match": true}});
    let rig = in_party(&live).receive(duel_start(Some(Side::First))).receive(welcome);
    let refusal = json!({"error": {"code": "not_found", "message": "no such party", "about": "join"}});
    let mut rig = rig.receive(duel_start(Some(Side::First))).receive(refusal).see("score").afresh().keys("wasd");
    assert!(rig.sent().iter().any(|message| matches!(message, ClientMessage::Play { .. })));
}

#[test]
fn a_player_who_is_out_of_a_lost_partys_royale_still_sees_it() {
    let mut live = party(3, "bo");
    live["live"] = json!("k3x9q2");
    let start = royale_start(&royale(Game::Classic, Mode::Battle, 3, 4), Some(0));
    let welcome = json!({"welcome": {"protocol": 2, "name": "ana", "token": "t", "in_match": true}});
    let exit = json!({"royale_exit": {"side": 0, "exit": {"at": 900, "reason": "resigned"}}});
    let refusal = json!({"error": {"code": "not_found", "message": "no such party", "about": "join"}});
    let rig = in_party(&live).receive(start.clone()).receive(welcome).receive(start).receive(exit).receive(refusal);
    rig.wait(2_000).see("2 left").see_no("Find an opponent");
}

#[test]
fn someone_who_is_removed_is_told_and_is_back_in_the_lobby() {
    let mut rig = in_party(&party(3, "ana")).keys("\ts\n").afresh().keys("w").see("Remove from the party").keys("\n");
    assert_eq!(rig.sent(), [ClientMessage::RemoveMember { name: name(1) }]);
    let removed = json!({"party_left": {"cause": "The host has removed you."}});
    in_party(&party(3, "bo")).receive(duel_start(None)).receive(removed).see("has removed you").see("Find an opponent");
}

#[test]
fn the_host_can_end_a_royale_once_only_bots_are_in_it() {
    let mut live = party(1, "ana");
    live["live"] = json!("k3x9q2");
    let mut start = royale_start(&royale(Game::Classic, Mode::Battle, 3, 4), None);
    start["royale"]["sides"][1]["name"] = json!("Agate (bot 2)");
    start["royale"]["sides"][2]["name"] = json!("Beryl (bot 2)");
    let rig = in_party(&live).receive(start).keys("~").see_no("only bots");
    let rig = rig.receive(json!({"royale_exit": {"side": 0, "exit": {"at": 900, "reason": "resigned"}}}));
    assert_eq!(rig.see("only bots").keys("s\n").sent(), [ClientMessage::StartParty]);
}

#[test]
fn the_chat_says_who_comes_and_goes_and_who_is_the_host() {
    let rig =
        in_party(&party(2, "bo")).see_no("joined").receive(json!({"party": party(3, "bo")})).see("cy has joined.");
    rig.receive(json!({"party": party(1, "ana")})).see("bo has left.").see("You are the host now.");
}

#[test]
fn a_player_is_told_that_they_are_no_longer_ready_unless_a_match_has_begun() {
    let (mut ready, mut begun) = (party(3, "bo"), party(3, "bo"));
    ready["members"][0]["ready"] = json!(true);
    begun["live"] = json!("k3x9q2");
    in_party(&ready).receive(json!({"party": party(3, "bo")})).see("You are no longer ready.");
    in_party(&ready).receive(json!({ "party": begun })).see_no("no longer ready");
}

#[test]
fn the_table_marks_a_blocked_member_and_a_bot_that_has_been_taken_out() {
    let mut party = party(2, "bo");
    let row = |name| json!({"name": name, "played": 1, "wins": 0, "points": 1});
    party["table"] = json!([row("Flint (bot 2)"), row("Agate (bot 2)")]);
    party["settings"]["bots"] = json!(1);
    let contacts = json!({"contacts": {"starred": [], "blocked": ["bo"], "offers_from": "everyone"}});
    in_party(&party).receive(contacts).see("Flint (bot 2) 0/1").see("Agate (bot 2) gone").see("bo (host) (blocked)");
}

#[test]
fn help_in_a_party_is_about_parties() {
    in_party(&party(2, "bo")).keys("?").see("Help: parties and Royale");
}

#[test]
fn a_line_too_long_for_the_rows_under_a_match_shows_who_said_it() {
    let chat = json!({"chat": {"from": "bo", "text": "on and on ".repeat(20), "audience": "party"}});
    in_royale(&royale(Game::Classic, Mode::Battle, 6, 4), Some(0)).receive(chat).see("bo: on and on");
}
