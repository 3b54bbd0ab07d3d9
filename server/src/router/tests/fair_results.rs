//! No trick turns a lost position into no result, or gets round the wait after aborts.

use std::net::IpAddr;

use tileduel_shared::protocol::{ClientMessage, ErrorCode, Hello, ServerMessage, VERSION};
use tileduel_shared::versus::{Outcome, Reason};
use tileduel_shared::{Direction, Game, Mode, Move, Side};

use super::scene::{Scene, last, name};
use crate::testing::outcome_of;

const SEEK: ClientMessage = ClientMessage::Seek { game: Game::Classic, mode: Mode::Race };

fn pair(scene: &mut Scene, players: [u16; 2]) {
    for player in players {
        scene.send(player, SEEK);
    }
}

/// Player 1 leads player 2, and then the server restarts.
fn restarted_with_a_leader() -> Scene {
    let mut scene = Scene::new(2);
    pair(&mut scene, [1, 2]);
    scene.begin_play(&[1, 2]);
    for (seq, direction) in (5..40).zip(Direction::ALL.into_iter().cycle()) {
        scene.wait(100);
        scene.send(1, ClientMessage::Play { seq, played: Move::Slide(direction), at: None });
    }
    scene.restart(5);
    scene
}

fn result(scene: &Scene) -> (Outcome, bool) {
    let [result] = &scene.stored.results[..] else { panic!("one result") };
    (outcome_of(result), result.rated)
}

fn leader_wins(reason: Reason) -> (Outcome, bool) {
    (Outcome { winner: Some(Side::First), reason }, true)
}

#[test]
fn whoever_gives_up_while_the_other_is_not_back_from_a_restart_has_lost() {
    for last_word in [ClientMessage::Resign, ClientMessage::Leave] {
        let mut scene = restarted_with_a_leader();
        scene.connect(2);
        scene.send(2, last_word);
        scene.wait(500);
        assert_eq!(result(&scene), leader_wins(Reason::Resigned));
    }
}

#[test]
fn whoever_is_behind_and_stays_away_after_a_restart_has_lost() {
    let mut scene = restarted_with_a_leader();
    scene.connect(1);
    scene.wait(70_000);
    for (seq, direction) in (40..).zip(Direction::ALL) {
        scene.send(1, ClientMessage::Play { seq, played: Move::Slide(direction), at: None });
    }
    scene.wait(25_000);
    assert_eq!(result(&scene), leader_wins(Reason::Disconnected));
}

#[test]
fn whoever_is_ahead_and_cannot_get_back_after_a_restart_has_not_lost() {
    let mut scene = restarted_with_a_leader();
    scene.connect(2);
    scene.wait(60_000);
    assert_eq!(result(&scene), (Outcome { winner: None, reason: Reason::Interrupted }, false));
}

#[test]
fn declaring_to_be_a_bot_in_a_lost_match_leaves_it_rated_and_the_next_one_not() {
    let mut scene = Scene::new(2);
    pair(&mut scene, [1, 2]);
    scene.begin_play(&[1, 2]);
    scene.greet(2, Hello { bot: true, ..Hello::new("p2") }, [127, 0, 0, 1].into());
    scene.send(2, ClientMessage::Resign);
    scene.wait(500);
    assert_eq!(result(&scene), leader_wins(Reason::Resigned));
    pair(&mut scene, [1, 2]);
    assert_eq!(last!(scene, 1, ServerMessage::Start(start) => start.rated), Some(false));
}

fn abort(scene: &mut Scene, player: u16, against: u16) {
    pair(scene, [player, against]);
    scene.send(player, ClientMessage::Abort);
}

#[test]
fn after_three_aborts_in_a_row_no_way_leads_to_a_rated_match_for_a_minute() {
    let mut scene = Scene::new(2);
    for _ in 0..2 {
        abort(&mut scene, 1, 2);
    }
    pair(&mut scene, [1, 2]);
    scene.play_out(&[1, 2]);
    for _ in 0..3 {
        abort(&mut scene, 1, 2);
    }
    let offer = |to| ClientMessage::Offer { to: name(to), game: Game::Classic, mode: Mode::Race };
    scene.send(2, ClientMessage::Rematch);
    scene.send(2, offer(1));
    let plan = serde_json::json!({"name": "Cup", "game": "2048", "mode": "race", "minutes": 5, "starts_in_s": 0, "rated": true});
    scene.send(2, ClientMessage::OpenTournament(serde_json::from_value(plan).unwrap()));
    let id = last!(scene, 2, ServerMessage::Tournament(tournament) => tournament.id).unwrap();
    let accept = ClientMessage::Accept { from: name(2) };
    for way in [ClientMessage::Rematch, accept, offer(2), ClientMessage::EnterTournament { id }, SEEK] {
        scene.assert_refused(1, way, ErrorCode::TooFast, "you aborted 3 matches in a row");
    }
    scene.connect(1);
    scene.wait(59_000);
    scene.assert_refused(1, SEEK, ErrorCode::TooFast, "in 1 s");
    scene.wait(1_000);
    scene.send(1, SEEK);
}

#[test]
fn a_new_name_for_each_abort_waits_too_and_a_colleague_who_was_there_before_does_not() {
    let office = IpAddr::from([192, 0, 2, 1]);
    let mut scene = Scene::new(0);
    scene.connect_as(1, VERSION, office);
    for troll in 2..5 {
        scene.wait(10);
        scene.connect_as(troll, VERSION, office);
        abort(&mut scene, troll, 1);
    }
    scene.connect_as(5, VERSION, office);
    scene.assert_refused(5, SEEK, ErrorCode::TooFast, "at your address");
    scene.connect_as(6, VERSION, [192, 0, 2, 2].into());
    pair(&mut scene, [1, 6]);
}
