//! Versions, names, tokens, passwords and lost links.

use tileduel_shared::protocol::VERSION;
use tileduel_shared::{Game, Name, Secret, Text};

use super::rig::{Rig, SEEK, ana, new_session};
use crate::online::{Credentials, LinkCommand, LinkEvent, SessionEvent, TokenAnswer};
use crate::{Address, Error};

fn needs_token(name: &str) -> SessionEvent {
    SessionEvent::NeedsToken { server: Address::default(), name: Name::fitting(name) }
}

fn opened(credentials: Credentials) -> Rig {
    let mut rig = Rig::new(new_session(credentials));
    rig.link(LinkEvent::Opened);
    rig
}

fn garbage() -> LinkEvent {
    LinkEvent::Unreadable(Error::new("garbage"))
}

/// Refuses each version down to 1, and checks that nothing else in `hello` changes.
fn step_down_to_version_1(rig: &mut Rig) {
    for version in (1..=VERSION).rev() {
        let hello = rig.hello();
        assert_eq!((hello.protocol, hello.name.as_str(), hello.token), (version, "ana", Some(Secret::new("token"))));
        if version > 1 {
            rig.refuse("version", "hello");
            assert!(rig.asks_to_connect());
            rig.link(LinkEvent::Opened);
        }
    }
    assert_eq!(rig.events(), []);
}

#[test]
fn an_older_server_is_greeted_again_in_its_version() {
    let mut rig = Rig::greeting();
    step_down_to_version_1(&mut rig);
    rig.welcome(1, false);
    assert_eq!(rig.events(), [SessionEvent::Welcomed]);
    assert_eq!(rig.session.protocol(), 1);
}

#[test]
fn a_server_that_refuses_every_version_ends_the_session_with_its_words() {
    let mut rig = Rig::greeting();
    step_down_to_version_1(&mut rig);
    rig.refuse("version", "hello");
    assert_eq!(rig.events(), [SessionEvent::Failed(Error::new("no"))]);
    assert_eq!(rig.session.wake_at(rig.now), None);
}

#[test]
fn the_server_may_be_swapped_for_an_older_one_and_back_between_links() {
    let mut rig = Rig::welcomed(VERSION);
    rig.lose_link();
    rig.reopen();
    step_down_to_version_1(&mut rig);
    rig.welcome(1, false);
    assert_eq!(rig.session.protocol(), 1);
    rig.lose_link();
    rig.reopen();
    assert_eq!(rig.hello().protocol, VERSION);
    rig.welcome(VERSION, false);
    assert_eq!(rig.session.protocol(), VERSION);
}

#[test]
fn a_capped_session_never_offers_a_newer_version() {
    let mut rig = Rig::new(new_session(Credentials { guest: true, ..ana() }).with_newest_protocol(1));
    rig.link(LinkEvent::Opened);
    assert_eq!(rig.hello().protocol, 1);
    rig.welcome(1, false);
    rig.lose_link();
    rig.reopen();
    assert_eq!(rig.hello().protocol, 1);
}

#[test]
fn a_game_that_is_newer_than_the_server_is_neither_offered_nor_asked_for() {
    assert_eq!(Rig::welcomed(VERSION).session.games(), Game::ALL);
    // Version 0 stands for one that came before the game.
    let mut rig = Rig::welcomed(0);
    assert_eq!(rig.session.games(), []);
    rig.session.request(SEEK);
    assert_eq!(rig.sent(), []);
    assert!(matches!(&rig.events()[..], [SessionEvent::Refused(cause)] if cause.to_string().contains("has no Chain")));
}

#[test]
fn an_unreadable_frame_is_a_sign_of_life_from_version_2_and_drops_the_link_before_that() {
    for (protocol, stays_up) in [(1, false), (2, true)] {
        let mut rig = Rig::welcomed(protocol);
        for _ in 0..3 {
            rig.now += 3_000;
            rig.link(garbage());
        }
        assert_eq!(rig.session.is_up(), stays_up, "version {protocol}");
        assert_eq!(rig.events(), []);
    }
}

#[test]
fn garbage_in_place_of_a_welcome_ends_the_session() {
    let mut rig = Rig::greeting();
    rig.link(garbage());
    assert_eq!(rig.events(), [SessionEvent::Failed(Error::new("garbage"))]);
}

#[test]
fn hello_waits_for_the_token() {
    let mut rig = opened(ana());
    assert_eq!(rig.events(), [needs_token("ana")]);
    assert_eq!(rig.sent(), []);
    rig.session.give_token(TokenAnswer::Created(Secret::new("new")));
    assert_eq!(rig.hello().token, Some(Secret::new("new")));
}

#[test]
fn a_guest_and_a_given_token_need_no_stored_one() {
    for credentials in [Credentials { guest: true, ..ana() }, Credentials { token: Some(Secret::new("own")), ..ana() }]
    {
        let mut rig = opened(credentials.clone());
        assert_eq!(rig.events(), []);
        assert_eq!(rig.hello().token, credentials.token);
    }
}

#[test]
fn a_name_in_use_on_this_machine_is_numbered_up_to_99() {
    let mut rig = opened(Credentials { chosen: true, ..ana() });
    for number in 2..=99 {
        rig.events();
        rig.session.give_token(TokenAnswer::NameInUse);
        assert_eq!(rig.session.next_event(), Some(needs_token(&format!("ana-{number}"))));
    }
    rig.session.give_token(TokenAnswer::NameInUse);
    assert!(matches!(rig.events()[..], [SessionEvent::Failed(_)]));
    assert_eq!(rig.sent(), []);
}

#[test]
fn only_a_token_that_was_made_for_a_refused_name_is_forgotten() {
    let forget = SessionEvent::ForgetToken { server: Address::default(), name: Name::fitting("ana") };
    for (answer, expected) in [
        (TokenAnswer::Created(Secret::new("new")), vec![forget, needs_token("ana-2")]),
        (TokenAnswer::Stored(Secret::new("old")), vec![needs_token("ana-2")]),
    ] {
        let mut rig = opened(ana());
        rig.session.give_token(answer);
        rig.clear();
        rig.refuse("name_taken", "hello");
        assert_eq!(rig.events(), expected);
    }
}

#[test]
fn a_chosen_name_is_not_swapped_for_another() {
    let mut rig = opened(Credentials { chosen: true, ..ana() });
    rig.session.give_token(TokenAnswer::Created(Secret::new("new")));
    rig.clear();
    rig.refuse("name_taken", "hello");
    assert!(matches!(rig.events()[..], [SessionEvent::ForgetToken { .. }, SessionEvent::Failed(_)]));
}

#[test]
fn a_password_is_asked_for_and_given_on_a_new_link() {
    let mut rig = Rig::greeting();
    rig.refuse("password", "hello");
    rig.lose_link();
    assert_eq!(rig.events(), [SessionEvent::NeedsPassword(Text::new("no"))]);
    rig.session.give_password(Secret::new("sesame"));
    assert!(rig.asks_to_connect());
    rig.link(LinkEvent::Opened);
    assert_eq!(rig.hello().password, Some(Secret::new("sesame")));
}

#[test]
fn a_server_that_never_welcomes_is_given_up() {
    let mut rig = Rig::greeting();
    rig.wait_in_silence(14_999);
    assert_eq!(rig.events(), []);
    rig.wait_in_silence(1);
    assert!(matches!(rig.events()[..], [SessionEvent::Failed(_)]));
}

#[test]
fn a_silent_link_is_dropped_and_tried_again_ever_more_slowly() {
    let mut rig = Rig::welcomed(VERSION);
    rig.wait_in_silence(3_999);
    assert!(rig.session.is_up());
    rig.wait_in_silence(1);
    assert_eq!(rig.session.take_commands().last(), Some(&LinkCommand::Close));
    for pause in [250, 500, 1_000, 2_000, 2_000] {
        assert_eq!(rig.session.wake_at(rig.now), Some(rig.now + pause));
        rig.reopen();
        rig.lose_link();
    }
    assert_eq!(rig.events(), []);
}

#[test]
fn a_player_who_is_replaced_kicked_or_banned_does_not_come_back() {
    for code in ["replaced", "kicked", "banned"] {
        let mut rig = Rig::welcomed(VERSION);
        rig.refuse(code, "hello");
        rig.lose_link();
        assert_eq!(rig.events(), [SessionEvent::Failed(Error::new("no"))]);
        assert_eq!(rig.session.wake_at(rig.now), None);
    }
}
