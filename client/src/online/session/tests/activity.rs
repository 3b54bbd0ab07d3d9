//! What the player is doing, through refusals, messages that cross, and new links.

use serde_json::json;
use tileduel_shared::protocol::{ClientMessage, VERSION};
use tileduel_shared::{Game, Mode, Name, Side, Text};

use super::rig::{Rig, SEEK, match_id, new_match, other_match_id};
use crate::Error;
use crate::online::{Activity, Request, SessionEvent};

fn watch() -> Request {
    Request::Watch { id: match_id() }
}

fn refused() -> SessionEvent {
    SessionEvent::Refused(Error::new("no"))
}

fn is_waiting(rig: &Rig) -> bool {
    rig.session.activity().waiting().is_some()
}

fn is_idle(rig: &Rig) -> bool {
    matches!(rig.session.activity(), Activity::Idle)
}

#[test]
fn a_seek_outlasts_a_refused_watch_and_is_asked_for_again_on_a_new_link() {
    let mut rig = Rig::seeking();
    rig.session.request(watch());
    rig.refuse("not_found", "watch");
    assert_eq!(rig.events(), [refused()]);
    assert!(is_waiting(&rig));
    rig.reconnect();
    assert_eq!(rig.asked(), [SEEK.message()]);
}

#[test]
fn a_request_that_is_refused_on_a_new_link_falls_back_to_the_seek() {
    let mut rig = Rig::seeking();
    rig.session.request(watch());
    rig.reconnect();
    assert_eq!(rig.asked(), [watch().message()]);
    rig.refuse("not_found", "watch");
    assert_eq!(rig.asked(), [SEEK.message()]);
    assert!(is_waiting(&rig));
}

#[test]
fn a_seek_that_a_new_link_refuses_ends_the_wait() {
    let mut rig = Rig::seeking();
    rig.reconnect();
    rig.refuse("too_fast", "seek");
    assert_eq!(rig.events(), [refused()]);
    assert!(is_idle(&rig));
    rig.reconnect();
    assert_eq!(rig.asked(), []);
}

#[test]
fn of_the_requests_made_without_a_link_only_the_newest_is_sent() {
    let mut rig = Rig::greeting();
    for _ in 0..100 {
        rig.session.request(watch());
    }
    rig.session.request(SEEK);
    rig.hello();
    rig.welcome(VERSION, false);
    assert_eq!(rig.asked(), [SEEK.message()]);
}

#[test]
fn a_seat_that_the_server_kept_comes_before_any_request() {
    let mut rig = Rig::greeting();
    rig.session.request(SEEK);
    rig.clear();
    rig.welcome(VERSION, true);
    assert_eq!(rig.asked(), []);
    assert!(!rig.session.awaits_answer());
}

#[test]
fn an_answer_that_crosses_leaving_is_ignored() {
    let mut rig = Rig::welcomed(VERSION);
    rig.session.request(SEEK);
    rig.session.request(watch());
    rig.session.leave();
    rig.receive_seeking();
    rig.start(match_id(), &new_match(Game::Chain), None);
    assert!(is_idle(&rig));
    assert_eq!(rig.events(), []);
}

#[test]
fn a_second_seek_counts_when_the_first_was_paired_as_the_player_left() {
    let mut rig = Rig::seeking();
    rig.session.leave();
    rig.session.request(SEEK);
    rig.start(match_id(), &new_match(Game::Chain), Some(Side::First));
    rig.receive(json!({"left": {"side": 0}}));
    rig.receive_seeking();
    assert_eq!(rig.events(), [SessionEvent::Started { is_new: true }, SessionEvent::Left, SessionEvent::Waiting]);
    assert!(is_waiting(&rig));
}

#[test]
fn a_late_word_of_the_seek_does_not_end_its_match() {
    let mut rig = Rig::playing(&new_match(Game::Chain));
    rig.receive_seeking();
    assert!(matches!(rig.session.activity(), Activity::Playing(_)));
}

#[test]
fn an_invite_is_opened_again_on_a_new_link_and_gives_its_new_code() {
    let invite = Request::Invite { game: Game::Classic, mode: Mode::Race };
    let mut rig = Rig::welcomed(VERSION);
    rig.session.request(invite.clone());
    for code in ["otter-lemon-47", "tiger-moon-12"] {
        assert_eq!(rig.asked(), [invite.message()]);
        rig.receive(json!({"invited": {"code": code, "game": "2048", "mode": "race"}}));
        assert_eq!(rig.session.activity().invite_code().unwrap().to_string(), code);
        rig.reconnect();
    }
}

#[test]
fn a_spectator_returns_to_the_match_last_shown_to_their_player_or_to_tv() {
    let follow = Request::Follow { name: Name::fitting("bo") };
    for (request, again) in [
        (watch(), Request::Watch { id: other_match_id() }),
        (follow.clone(), follow),
        (Request::Tv { step: 1 }, Request::Tv { step: 0 }),
    ] {
        let mut rig = Rig::watching(request);
        rig.start(other_match_id(), &new_match(Game::Chain), None);
        rig.reconnect();
        assert_eq!(rig.asked(), [again.message()]);
    }
}

#[test]
fn a_spectator_whose_match_is_gone_asks_for_its_replay_and_is_shown_no_refusal() {
    let mut rig = Rig::watching(watch());
    rig.reconnect();
    rig.clear();
    rig.refuse("not_found", "watch");
    assert_eq!(rig.asked(), [ClientMessage::Replay { id: match_id() }]);
    assert_eq!(rig.events(), []);
    assert!(matches!(rig.session.activity(), Activity::Detached(_)));
}

#[test]
fn a_refusal_leaves_a_spectator_on_tv() {
    let mut rig = Rig::watching(Request::Tv { step: 0 });
    rig.session.request(Request::Watch { id: other_match_id() });
    rig.refuse("not_found", "watch");
    assert_eq!(rig.events(), [refused()]);
    assert!(rig.session.activity().is_tv());
}

#[test]
fn an_error_about_something_else_is_only_a_notice() {
    let mut rig = Rig::welcomed(VERSION);
    rig.session.request(SEEK);
    rig.refuse("too_fast", "chat");
    assert_eq!(rig.events(), [SessionEvent::Notice(Text::new("no"))]);
    assert!(rig.session.awaits_answer());
}

#[test]
fn any_message_can_be_a_request() {
    let message = ClientMessage::Profile { name: Name::fitting("bo") };
    let mut rig = Rig::greeting();
    rig.session.request(message.clone().into());
    rig.clear();
    rig.welcome(VERSION, false);
    assert_eq!(rig.asked(), [message]);
    rig.refuse("not_found", "profile");
    assert_eq!(rig.events(), [SessionEvent::Welcomed, refused()]);
}

#[test]
fn a_start_that_crosses_the_players_leaving_does_not_hide_the_refusal_of_their_next_request() {
    let mut rig = Rig::watching(watch());
    rig.session.leave();
    rig.session.request(Request::Follow { name: Name::fitting("bo") });
    rig.start(match_id(), &new_match(Game::Chain), None);
    rig.clear();
    rig.refuse("not_found", "follow");
    assert_eq!(rig.events(), [SessionEvent::Left, refused()]);
    assert!(is_idle(&rig));
}

#[test]
fn nor_does_it_hide_the_party_that_they_have_joined_since() {
    let mut rig = Rig::playing(&new_match(Game::Chain));
    rig.session.leave();
    rig.session.request(Request::Join { code: "river-queen-35".to_string().into() });
    rig.start(match_id(), &new_match(Game::Chain), Some(Side::First));
    rig.receive(json!({"left": {"side": 0}}));
    let settings = json!({"game": "2048", "mode": "race", "wins": 1, "bots": 0, "level": 1, "public": false});
    let party = json!({"code": "river-queen-35", "host": "bo", "settings": settings, "members": [], "table": []});
    rig.receive(json!({ "party": party }));
    assert!(rig.session.party().is_some());
}

#[test]
fn requests_to_follow_that_have_waited_together_need_only_one_answer() {
    let mut rig = Rig::welcomed(VERSION);
    for _ in 0..2 {
        rig.session.request(Request::Follow { name: Name::fitting("bo") });
    }
    rig.receive(json!({"following": {"name": "bo"}}));
    assert!(!rig.session.awaits_answer());
}
