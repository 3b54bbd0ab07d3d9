//! Selecting a player, challenges, and chat commands.

use serde_json::json;
use tileduel_shared::protocol::{ClientMessage, OffersFrom, ServerMessage};
use tileduel_shared::{Game, Mode, Side, Text};

use super::company::{in_lobby, lobby_with, name, offer_from, online};
use super::rig::{Rig, played, start};
use crate::Error;
use crate::app::Event;
use crate::online::LinkEvent;

fn in_duel() -> Rig {
    let start = start(&played(Game::Classic, Mode::Race, 0), Some(Side::First), 0);
    in_lobby().keys("\n").receive(json!(ServerMessage::Start(Box::new(start)))).afresh()
}

fn asked_for(search: &str) -> ClientMessage {
    ClientMessage::People { search: Text::new(search) }
}

#[test]
fn a_name_in_the_lobby_leads_to_all_that_can_be_done_with_it() {
    let (game, mode) = (Game::Chain, Mode::Battle);
    for (keys, sent) in [
        ("sdw\n", ClientMessage::Offer { to: name(1), game, mode }),
        ("sss\n", ClientMessage::Follow { name: name(1) }),
        ("ssss\n", ClientMessage::Profile { name: name(1) }),
        ("ww\n", ClientMessage::Star { name: name(1) }),
        ("w\n", ClientMessage::Block { name: name(1) }),
    ] {
        assert_eq!(in_lobby().see("bo 1612 playing").keys("\ts\n").afresh().keys(keys).sent(), [sent], "{keys:?}");
    }
}

#[test]
fn the_selection_stays_on_its_name_when_the_list_changes_and_stars_come_first() {
    let people = ["al", "ana", "bea", "bo", "cy"].map(|name| online(name, "idle"));
    let contacts = json!({"contacts": {"starred": ["cy"], "blocked": [], "offers_from": "everyone"}});
    let mut rig = in_lobby().keys("\ts").receive(lobby_with(&people)).receive(contacts);
    assert!(rig.text().find("★ cy").unwrap() < rig.text().find(" al ").unwrap());
    assert_eq!(rig.keys("\n").sent(), [asked_for("bo")]);
}

#[test]
fn a_name_in_a_leaderboard_or_a_result_can_be_selected() {
    let standings = json!([{"name": "bo", "rating": 1710, "matches": 31, "provisional": false}]);
    let table = json!({"leaderboard": {"game": "2048", "bots": false, "standings": standings}});
    in_lobby().keys("ssssssss\n").receive(table).keys("\n").see("Challenge");
    let end =
        json!({"id": "k3x9q2", "winner": 0, "reason": "resigned", "scores": [0, 0], "tally": [1, 0], "unsaved": false});
    in_duel().receive(json!({ "end": end })).wait(2_000).keys("e").see("Block").see("十文字");
}

#[test]
fn the_list_is_searched_on_the_server_and_says_who_may_challenge() {
    let mut rig = in_lobby().keys("e").keys("/B").wait(700);
    assert_eq!(rig.sent(), [asked_for(""), asked_for("B")]);
    let found = json!({"people": {"search": "B", "found": [online("bo", "watching")], "count": 1}});
    let mut rig = rig.receive(found).keys("\n").see("▸ bo 1612 watching").keys("wd");
    assert_eq!(rig.sent(), [ClientMessage::AllowOffers { from: OffersFrom::Starred }]);
}

#[test]
fn a_search_that_is_entered_before_its_answer_selects_the_first_name_unless_the_player_has_moved_on() {
    let found = json!({"people": {"search": "B", "found": [online("bo", "watching")], "count": 1}});
    let searching = || in_lobby().keys("e/B\n").wait(700);
    searching().receive(found.clone()).see("▸ bo");
    searching().keys("s").receive(found).see("▸ Ratings in");
}

#[test]
fn someone_who_is_blocked_and_away_can_be_unblocked() {
    let contacts = json!({"contacts": {"starred": [], "blocked": ["cy"], "offers_from": "everyone"}});
    let mut rig = in_lobby().receive(contacts).keys("ew\n").see_no("Challenge").afresh().keys("w\n");
    assert_eq!(rig.sent(), [ClientMessage::Unblock { name: name(2) }]);
}

#[test]
fn a_challenge_rings_and_is_answered_with_two_keys() {
    let mut rig = in_lobby().receive(offer_from("bo")).see("bo challenges you to Chain Race");
    assert!(rig.rang_the_bell());
    assert_eq!(
        rig.keys("g").see("Accept: Chain Race 30 s").afresh().keys("\n").sent(),
        [ClientMessage::Accept { from: name(1) }]
    );
}

#[test]
fn a_challenge_takes_no_key_from_someone_who_plays_types_or_is_in_a_menu() {
    let mut playing = in_duel().receive(offer_from("bo")).see("bo challenges you").keys("ged");
    assert!(matches!(playing.sent()[..], [ClientMessage::Play { .. }]));
    let mut typing = in_lobby().keys("tgo").receive(offer_from("bo")).keys("ing\n");
    assert_eq!(typing.sent(), [ClientMessage::Chat { text: Text::new("going") }]);
    let mut choosing = in_lobby().keys("\ts").receive(offer_from("cy")).keys("\n");
    assert_eq!(choosing.sent(), [asked_for("bo")]);
}

#[test]
fn a_challenge_that_comes_to_an_open_card_is_not_accepted_by_a_key_that_was_meant_to_make_one() {
    let mut rig = in_lobby().keys("\ts\n").afresh().receive(offer_from("bo")).keys("\n");
    assert_eq!(rig.sent(), []);
    assert_eq!(rig.wait(1_000).keys("\n").sent(), [ClientMessage::Accept { from: name(1) }]);
}

#[test]
fn a_challenge_that_lapses_closes_its_card() {
    let lapsed = json!({"offer_ended": {"from": "bo", "to": "ana", "ending": "lapsed"}});
    let rig = in_lobby().receive(offer_from("bo")).keys("g").afresh().receive(lapsed).see_no("challenges you");
    assert_eq!(rig.see("Find an opponent").keys("\n").sent(), []);
}

#[test]
fn a_line_that_starts_with_a_slash_is_never_chat() {
    assert_eq!(in_lobby().keys("/Star bo\n").sent(), [ClientMessage::Star { name: name(1) }]);
    assert_eq!(in_lobby().keys("t /msg bo a secret\n").see("was not sent").sent(), []);
    assert_eq!(Rig::online(None).afresh().keys("t/block bo\n").see("too old").sent(), []);
}

#[test]
fn a_follower_waits_in_the_lobby_until_they_stop() {
    let rig = in_lobby().keys("\ts\nsss\n").receive(json!({"following": {"name": "bo"}})).see("bo's next public match");
    assert_eq!(rig.afresh().wait(2_000).keys("~").see("Find an opponent").sent(), [ClientMessage::Leave]);
}

#[test]
fn a_challenge_stays_in_view_of_its_sender_until_it_ends() {
    let offer = json!({"from": "ana", "to": "bo", "game": "2048", "mode": "battle", "lapses_in_ms": 30_000});
    let rig = in_lobby().keys("/challenge bo\n").receive(json!({ "offering": offer }));
    let declined = json!({"offer_ended": {"from": "ana", "to": "bo", "ending": "declined"}});
    rig.see("You challenge bo to 2048 Battle").receive(declined).see_no("You challenge");
}

#[test]
fn a_line_that_is_entered_without_a_link_stays_in_the_prompt() {
    let lost = Event::Link(LinkEvent::Closed(Error::new("the link is lost")));
    in_lobby().keys("tback soon").event(lost).keys("\n").see("Not connected").see("Say: back soon");
}
