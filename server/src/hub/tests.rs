use std::net::Ipv4Addr;

use tileduel_shared::protocol::Hello;
use tileduel_shared::versus::Reason;
use tileduel_shared::{Direction, Game, Mode, Move};

use super::*;
use crate::identity::Account;
use crate::storage::{Answer, Job, Login};

fn effects(hub: &mut Hub) -> Vec<Effect> {
    let mut effects = Vec::new();
    hub.take_effects(&mut effects);
    effects
}

fn seeker(hub: &mut Hub, number: i64, rating: i32) -> PeerId {
    let (peer, name) = (hub.connect(Ipv4Addr::LOCALHOST.into()), format!("p{number}"));
    hub.receive(peer, ClientMessage::Hello(Hello::new(&name)));
    let identity = Identity {
        name: name.parse().unwrap(),
        account: Some(Account(number)),
        bot: false,
        ratings: vec![(Game::Classic, rating)],
    };
    hub.answer(Answer::Login(peer, Login::Known(identity)));
    hub.receive(peer, ClientMessage::Seek { game: Game::Classic, mode: Mode::Battle });
    peer
}

fn hub() -> Hub {
    Hub::new(Settings::default(), [0; 32], 0, Some(Remembered::default()))
}

fn room_of(hub: &Hub, peer: PeerId) -> Option<RoomId> {
    if let Place::Seated(room, _) = hub.peers[&peer].place { Some(room) } else { None }
}

#[test]
fn pairing_prefers_near_ratings_and_widens_with_the_wait() {
    let mut hub = hub();
    let [low, high, near_high] =
        [(1, 1200), (2, 1900), (3, 1850)].map(|(number, rating)| seeker(&mut hub, number, rating));
    assert_eq!(room_of(&hub, low), None);
    assert!(room_of(&hub, high).is_some() && room_of(&hub, high) == room_of(&hub, near_high));
    let far = seeker(&mut hub, 4, 1700);
    hub.advance(2_500);
    assert_eq!(room_of(&hub, far), None);
    hub.advance(3_000);
    assert!(room_of(&hub, far).is_some() && room_of(&hub, far) == room_of(&hub, low));
}

#[test]
fn a_panic_in_one_room_ends_that_match_alone_and_unrated() {
    let mut hub = hub();
    let peers = [1, 2, 3, 4].map(|number| seeker(&mut hub, number, 1500));
    let [doomed, spared] = [peers[0], peers[2]].map(|peer| room_of(&hub, peer).unwrap());
    assert!(hub.rooms[&doomed].card.rated);
    effects(&mut hub);
    hub.with_room(doomed, |_, _| panic!("a planted fault"));
    let [Effect::Store(Job::Record(result))] = &effects(&mut hub)[..] else { panic!("one result, and nothing else") };
    assert_eq!(
        (result.replay.outcome.reason, result.replay.outcome.winner, result.rated),
        (Reason::Fault, None, false)
    );
    assert!(hub.rooms[&spared].is_live() && !hub.rooms[&doomed].is_live());
}

/// Stops a hub, and starts another from its journal.
fn restarted(mut before: Hub) -> Hub {
    before.stop();
    let mut remembered = Remembered::default();
    for effect in effects(&mut before) {
        if let Effect::Store(Job::Journal { entries, .. }) = effect {
            entries.into_iter().for_each(|entry| remembered.journal.add(entry));
        }
    }
    Hub::new(Settings::default(), [1; 32], 0, Some(remembered))
}

#[test]
fn a_player_who_is_done_gets_their_seat_back_after_a_restart_unless_they_had_left() {
    for (last_word, seats) in [(ClientMessage::Resign, 2), (ClientMessage::Leave, 1)] {
        let mut before = hub();
        let [first, _] = [1, 2].map(|number| seeker(&mut before, number, 1500));
        before.advance(3_000);
        for (seq, direction) in (1..).zip(Direction::ALL) {
            before.receive(first, ClientMessage::Play { seq, played: Move::Slide(direction), at: None });
        }
        before.receive(first, last_word);
        assert_eq!(restarted(before).seated.len(), seats);
    }
}

#[test]
fn nobody_loses_when_a_player_does_not_return_after_a_restart() {
    let mut before = hub();
    for number in [1, 2] {
        seeker(&mut before, number, 1500);
    }
    let mut after = restarted(before);
    let mut result_by = |now| {
        after.advance(now);
        effects(&mut after)
            .into_iter()
            .find_map(|effect| if let Effect::Store(Job::Record(result)) = effect { Some(result) } else { None })
    };
    assert!(result_by(59_999).is_none());
    let result = result_by(60_000).unwrap();
    assert_eq!(
        (result.replay.outcome.reason, result.replay.outcome.winner, result.rated),
        (Reason::Interrupted, None, false)
    );
}
