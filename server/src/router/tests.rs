//! The three parts together.

use std::net::Ipv4Addr;

use tileduel_shared::protocol::{ClientMessage, Hello, ServerMessage};
use tileduel_shared::versus::Reason;
use tileduel_shared::{Direction, Game, MatchId, Mode, Move, Secret};

use super::*;
use crate::events::{Job, Login, MatchResult, Recipients};
use crate::testing::identity;

fn router(remembered: Remembered) -> Router {
    Router::new(&Settings::default(), [0; 32], 0, Some(remembered))
}

fn effects(router: &mut Router) -> Vec<Effect> {
    let mut effects = Vec::new();
    router.take_effects(&mut effects);
    effects
}

fn advance(router: &mut Router, now: u64) {
    router.set_clock(now);
    router.advance();
}

fn send(router: &mut Router, number: u8, message: ClientMessage) {
    router.on_socket(PeerId(number.into()), SocketEvent::Message(message));
}

fn say_hello(router: &mut Router, number: u8) {
    router.on_socket(PeerId(number.into()), SocketEvent::Opened(Ipv4Addr::LOCALHOST.into()));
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
    let live = router.lists().live;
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
    let live = &router.lists().live[0];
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
fn restarted(before: Router) -> Router {
    let mut remembered = Remembered::default();
    for effect in before.stop() {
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
        (result.replay.outcome.reason, result.replay.outcome.winner, result.rated),
        (Reason::Interrupted, None, false)
    );
}
