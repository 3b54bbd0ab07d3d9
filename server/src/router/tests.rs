//! The three parts together.

mod fair_results;
mod parties;
mod people;
mod royale;
mod scene;
mod tournaments;

use std::net::Ipv4Addr;

use tileduel_shared::protocol::{ClientMessage, Hello, ServerMessage, Start};
use tileduel_shared::versus::Reason;
use tileduel_shared::{Direction, Game, MatchId, Mode, Move, Secret, Sides};

use super::*;
use crate::events::{Job, Login, MatchResult, Recipients, Saved, WayIn};
use crate::testing::{identity, outcome_of};

fn router(remembered: Remembered) -> Router {
    Router::new(&Settings::default(), [0; 32], 0, Some(remembered))
}

fn effects(router: &mut Router) -> Vec<Effect> {
    let mut effects = Vec::new();
    router.take_effects(&mut effects);
    effects
}

fn advance(router: &mut Router, now: u64) {
    while router.out.now < now {
        router.set_clock(now.min(router.next_deadline()));
        router.advance();
    }
}

fn send(router: &mut Router, number: u8, message: ClientMessage) {
    router.on_socket(PeerId(number.into()), SocketEvent::Message(message));
}

fn say_hello(router: &mut Router, number: u8) {
    router.on_socket(PeerId(number.into()), SocketEvent::Opened(Ipv4Addr::LOCALHOST.into(), WayIn::WebSocket));
    let token = Some(Secret::new(format!("{number:032}")));
    send(router, number, ClientMessage::Hello(Hello { token, ..Hello::new(format!("p{number}")) }));
}

fn answer_login(router: &mut Router, number: u8, rating: i32) {
    let mut identity = identity(number);
    identity.set_rating(Game::Classic, rating);
    router.on_storage(Answer::Login(PeerId(number.into()), Login::Known(identity)));
}

fn seek(router: &mut Router, number: u8, rating: i32) {
    say_hello(router, number);
    answer_login(router, number, rating);
    send(router, number, ClientMessage::Seek { game: Game::Classic, mode: Mode::Battle });
}

/// What has been sent to one peer at once.
fn sent_to(effects: &[Effect], number: u8) -> Vec<&ServerMessage> {
    let peer = Some(PeerId(number.into()));
    let messages = effects.iter().filter_map(|effect| match effect {
        Effect::Send(Recipients::Few(peers), message) if peers.contains(&peer) => Some(message),
        _ => None,
    });
    messages.collect()
}

/// The live match that a player is in.
fn match_of(router: &mut Router, number: u8) -> Option<MatchId> {
    let name = identity(number).name;
    let live = router.lists().unwrap().live;
    live.iter().find(|live| live.players.iter().any(|player| player.name == name)).map(|live| live.id)
}

#[test]
fn pairing_prefers_near_ratings_and_widens_with_the_wait() {
    let router = &mut router(Remembered::default());
    let [low, high, near_high, far] = [1, 2, 3, 4];
    for (number, rating) in [(low, 1200), (high, 1900), (near_high, 1850)] {
        seek(router, number, rating);
    }
    assert_eq!(match_of(router, low), None);
    assert!(match_of(router, high).is_some() && match_of(router, high) == match_of(router, near_high));
    seek(router, far, 1700);
    advance(router, 2_500);
    assert_eq!(match_of(router, far), None);
    advance(router, 3_000);
    assert!(match_of(router, far).is_some() && match_of(router, far) == match_of(router, low));
}

#[test]
fn the_lists_give_a_matchs_scores_and_clock_of_the_last_half_second() {
    let router = &mut with_a_match();
    advance(router, 3_000);
    for (seq, direction) in (1..).zip(Direction::ALL.into_iter().cycle().take(20)) {
        advance(router, 3_000 + u64::from(seq) * 100);
        send(router, 1, ClientMessage::Play { seq, played: Move::Slide(direction), at: None });
    }
    let last_score = sent_to(&effects(router), 1).into_iter().rev().find_map(|message| match message {
        ServerMessage::Update(update) => Some(update.score),
        _ => None,
    });
    advance(router, 5_500);
    let live = &router.lists().unwrap().live[0];
    assert!(last_score > Some(0));
    assert_eq!((Some(live.scores.0[0]), live.scores.0[1], live.clock_ms), (last_score, 0, 2_500));
}

#[test]
fn what_came_before_the_welcome_is_answered_in_order() {
    let router = &mut router(Remembered::default());
    say_hello(router, 1);
    let level = tileduel_shared::bots::Level::ALL[0];
    send(router, 1, ClientMessage::Challenge { game: Game::Classic, mode: Mode::Race, level });
    send(router, 1, ClientMessage::Play { seq: 1, played: Move::Slide(Direction::Up), at: None });
    send(router, 1, ClientMessage::Ping { sent: 0 });
    answer_login(router, 1, 1500);
    use ServerMessage::{Pong, Start, Update, Welcome};
    assert!(matches!(sent_to(&effects(router), 1)[..], [Welcome(_), Start(_), Update(_), Pong { .. }]));
}

/// Stops a server, and starts another from its journal.
fn restarted(mut before: Router) -> Router {
    let mut remembered = Remembered::default();
    before.save();
    for effect in before.stop(Stop::Restart, true, None) {
        if let Effect::Store(Job::Journal { entries, .. }) = effect {
            for entry in entries {
                remembered.journal.add(entry);
            }
        }
    }
    router(remembered)
}

fn with_a_match() -> Router {
    let mut router = router(Remembered::default());
    for number in [1, 2] {
        seek(&mut router, number, 1500);
    }
    router
}

#[test]
fn a_player_who_is_done_gets_their_seat_back_after_a_restart_unless_they_had_left() {
    for (last_word, seats) in [(ClientMessage::Resign, 2), (ClientMessage::Leave, 1)] {
        let mut before = with_a_match();
        advance(&mut before, 3_000);
        for (seq, direction) in (1..).zip(Direction::ALL) {
            send(&mut before, 1, ClientMessage::Play { seq, played: Move::Slide(direction), at: None });
        }
        send(&mut before, 1, last_word);
        let mut after = restarted(before);
        for number in [1, 2] {
            say_hello(&mut after, number);
        }
        let is_seated =
            |effect: &&Effect| matches!(effect, Effect::Send(_, ServerMessage::Welcome(welcome)) if welcome.in_match);
        assert_eq!(effects(&mut after).iter().filter(is_seated).count(), seats);
    }
}

fn result_by(router: &mut Router, now: u64) -> Option<Box<MatchResult>> {
    advance(router, now);
    effects(router).into_iter().find_map(|effect| match effect {
        Effect::Store(Job::Record(result)) => Some(result),
        _ => None,
    })
}

#[test]
fn nobody_loses_when_a_player_does_not_return_after_a_restart() {
    let mut after = restarted(with_a_match());
    assert!(result_by(&mut after, 59_999).is_none());
    let result = result_by(&mut after, 60_000).unwrap();
    assert_eq!(
        (outcome_of(&result).reason, outcome_of(&result).winner, result.rated),
        (Reason::Interrupted, None, false)
    );
}

fn slide_every_way(router: &mut Router, number: u8) {
    for (seq, direction) in (1..).zip(Direction::ALL) {
        send(router, number, ClientMessage::Play { seq, played: Move::Slide(direction), at: None });
    }
}

/// A Battle in which both have moved, two seconds into its play.
fn with_play_under_way() -> Router {
    let mut router = with_a_match();
    for now in [2_000, 3_000, 5_000] {
        advance(&mut router, now);
        for number in [1, 2] {
            router.on_socket(PeerId(number.into()), SocketEvent::Alive);
            if now == 3_000 {
                slide_every_way(&mut router, number);
            }
        }
    }
    effects(&mut router);
    router
}

fn starts_for(router: &mut Router, number: u8) -> Vec<Start> {
    let effects = effects(router);
    let starts = sent_to(&effects, number).into_iter().filter_map(|message| match message {
        ServerMessage::Start(start) => Some(Start::clone(start)),
        _ => None,
    });
    starts.collect()
}

#[test]
fn match_time_stands_still_through_a_stall_and_resumes_with_a_countdown_once_both_are_heard() {
    for stall_ms in [1_500, 15_000, 35_000, 3_600_000] {
        let router = &mut with_play_under_way();
        let woken = 5_000 + stall_ms;
        router.set_clock(woken);
        router.advance();
        // These lay in the sockets, and so prove nothing.
        for number in [1, 2] {
            router.on_socket(PeerId(number), SocketEvent::Alive);
        }
        advance(router, woken + 1_300);
        router.on_socket(PeerId(1), SocketEvent::Alive);
        let [paused] = &starts_for(router, 1)[..] else { panic!("one start") };
        assert_eq!((paused.clock_ms, paused.paused_ms), (2_000, Some(60_000)));
        router.on_socket(PeerId(2), SocketEvent::Alive);
        let [resumed] = &starts_for(router, 1)[..] else { panic!("one start") };
        assert_eq!((resumed.clock_ms, resumed.starts_in_ms, resumed.paused_ms), (2_000, 3_000, None));
        assert_eq!(resumed.sides.map(|seat| (seat.status.health, seat.status.away_until)), Sides([(3, None); 2]));
    }
}

#[test]
fn a_stall_does_not_save_a_player_who_was_down_before_it() {
    let router = &mut with_play_under_way();
    router.on_socket(PeerId(2), SocketEvent::Closed);
    router.set_clock(20_000);
    advance(router, 21_000);
    router.on_socket(PeerId(1), SocketEvent::Alive);
    let resumed = starts_for(router, 1).pop().unwrap();
    assert_eq!((resumed.paused_ms, resumed.sides.0[1].status.away_until), (None, Some(32_000)));
}

#[test]
fn resigning_in_the_pause_after_a_stall_still_loses() {
    for last_word in [ClientMessage::Resign, ClientMessage::Leave] {
        let router = &mut with_play_under_way();
        router.set_clock(20_000);
        send(router, 2, last_word);
        advance(router, 21_000);
        router.on_socket(PeerId(1), SocketEvent::Alive);
        let result = result_by(router, 25_000).unwrap();
        assert_eq!((outcome_of(&result).reason, result.rated), (Reason::Resigned, true));
    }
}

/// The second player resigns, and the database takes the result.
fn end_the_match(router: &mut Router) {
    send(router, 2, ClientMessage::Resign);
    let result = result_by(router, router.out.now + 300).unwrap();
    let saved = Saved::unrated(&result);
    router.on_storage(Answer::Saved(result.room, saved));
}

/// Connects as peer `peer` with the first player's token, and says whether an `end` follows the welcome.
fn is_sent_end_on_return(router: &mut Router, peer: u8) -> bool {
    router.on_socket(PeerId(peer.into()), SocketEvent::Opened(Ipv4Addr::LOCALHOST.into(), WayIn::WebSocket));
    let token = Some(Secret::new(format!("{:032}", 1)));
    send(router, peer, ClientMessage::Hello(Hello { token, ..Hello::new("p1") }));
    router.on_storage(Answer::Login(PeerId(peer.into()), Login::Known(identity(1))));
    matches!(sent_to(&effects(router), peer)[..], [ServerMessage::Welcome(_), ServerMessage::End(_), ..])
}

#[test]
fn a_player_who_was_gone_at_the_end_is_sent_it_until_it_arrives_or_is_ten_minutes_old() {
    let router = &mut with_play_under_way();
    router.on_socket(PeerId(1), SocketEvent::Closed);
    end_the_match(router);
    assert_eq!([7, 8].map(|peer| is_sent_end_on_return(router, peer)), [true, true]);
    router.on_socket(PeerId(8), SocketEvent::Alive);
    assert!(!is_sent_end_on_return(router, 9));

    let router = &mut with_play_under_way();
    router.on_socket(PeerId(1), SocketEvent::Closed);
    end_the_match(router);
    advance(router, router.out.now + 600_000);
    assert!(!is_sent_end_on_return(router, 7));
}

#[test]
fn an_end_is_sent_again_unless_the_link_showed_that_it_arrived() {
    use SocketEvent::{Alive, Closed, Message, SaidGoodbye};
    let crossing_move = Message(ClientMessage::Play { seq: 5, played: Move::Slide(Direction::Up), at: None });
    for (after_ms, event, is_sent) in [
        (10, None, true),
        (10, Some(crossing_move), true),
        (5_000, Some(Closed), true),
        (10, Some(Closed), false),
        (5_000, Some(SaidGoodbye), false),
        (10, Some(Alive), false),
    ] {
        let router = &mut with_play_under_way();
        end_the_match(router);
        advance(router, router.out.now + after_ms);
        let case = format!("{event:?} after {after_ms} ms");
        if let Some(event) = event {
            router.on_socket(PeerId(1), event);
        }
        assert_eq!(is_sent_end_on_return(router, 7), is_sent, "{case}");
    }
}

fn is_asked_of_database(effects: &[Effect]) -> bool {
    effects.iter().any(|effect| matches!(effect, Effect::Store(Job::Login { .. })))
}

#[test]
fn a_silent_database_makes_a_guest_in_three_seconds_and_is_asked_until_it_gives_the_name() {
    let router = &mut router(Remembered::default());
    say_hello(router, 1);
    advance(router, 2_999);
    assert!(sent_to(&effects(router), 1).is_empty());
    advance(router, 3_000);
    assert!(
        matches!(sent_to(&effects(router), 1)[..], [ServerMessage::Welcome(welcome), _] if welcome.name.starts_with("guest-"))
    );
    advance(router, 9_000);
    assert!(!is_asked_of_database(&effects(router)));
    router.on_storage(Answer::Login(PeerId(1), Login::Unavailable));
    advance(router, 10_000);
    assert!(is_asked_of_database(&effects(router)));
    answer_login(router, 1, 1500);
    assert!(matches!(sent_to(&effects(router), 1)[..], [ServerMessage::Renamed { name }, _] if &**name == "p1"));
    assert_eq!(router.lists().unwrap().online[0].name, identity(1).name);
    advance(router, 12_000);
    assert!(!is_asked_of_database(&effects(router)));
}

#[test]
fn players_are_told_that_their_match_is_saved_only_if_it_is_and_the_server_is_coming_back() {
    for (stop, saved, code) in [(Stop::Restart, true, 1012), (Stop::Restart, false, 1001), (Stop::Close, true, 1001)] {
        let effects = with_play_under_way().stop(stop, saved, None);
        let is_restart = effects.iter().any(|effect| matches!(effect, Effect::Send(_, ServerMessage::Restarting)));
        assert_eq!(is_restart, code == 1012);
        assert!(matches!(effects.last(), Some(&Effect::Close(_, sent, _)) if sent as u16 == code));
    }
}
