//! Moves, held swaps and results.

use serde_json::json;
use tileduel_shared::protocol::{ClientMessage, VERSION};
use tileduel_shared::replay::{Replay, VersusReplay};
use tileduel_shared::versus::{Input, Match};
use tileduel_shared::{Direction, Game, Move, Name, Side, Sides, Update, bots};

use super::rig::{Rig, match_id, new_match};
use crate::online::{LinkCommand, SessionEvent};

fn good_move(game: Game, view: &Update) -> Move {
    bots::best_move(game, &view.board).unwrap()
}

fn next_move(rig: &Rig) -> Move {
    let duel = rig.session.duel().unwrap();
    good_move(duel.start.game, &duel.view(Side::First))
}

/// A match-3 player who has made one swap, and holds another for the end of its lock.
fn holding_a_swap(game: &Match) -> (Rig, Move) {
    let mut rig = Rig::playing(game);
    assert!(rig.session.play_or_hold(next_move(&rig), 0));
    let held = next_move(&rig);
    assert!(!rig.session.play_or_hold(held, 0));
    rig.clear();
    (rig, held)
}

#[test]
fn a_move_is_shown_and_sent_at_once() {
    let mut rig = Rig::playing(&new_match(Game::Chain));
    let played = next_move(&rig);
    assert!(rig.session.play(played, 40));
    assert_eq!(rig.sent(), [ClientMessage::Play { seq: 1, played, at: Some(40) }]);
    assert!(matches!(&rig.events()[..], [SessionEvent::Shown(update)] if update.played == Some(played)));
}

#[test]
fn no_move_is_made_from_a_lost_link_until_the_next_start() {
    let game = new_match(Game::Chain);
    let mut rig = Rig::playing(&game);
    let played = next_move(&rig);
    rig.lose_link();
    assert!(!rig.session.play(played, rig.now));
    rig.reopen();
    rig.welcome(VERSION, true);
    assert!(!rig.session.play(played, rig.now));
    rig.start(match_id(), &game, Some(Side::First));
    assert_eq!(rig.events().last(), Some(&SessionEvent::Started { is_new: false }));
    assert!(rig.session.play(played, rig.now));
}

#[test]
fn a_held_swap_is_played_the_moment_that_the_lock_ends() {
    let (mut rig, held) = holding_a_swap(&new_match(Game::Match3));
    let lock = rig.session.duel().unwrap().timeline.locked_ms();
    rig.wait(u64::from(lock) - 1);
    assert_eq!(rig.sent(), []);
    assert_eq!(rig.session.wake_at(rig.now), Some(lock.into()));
    rig.wait_in_silence(1);
    assert_eq!(rig.sent(), [ClientMessage::Play { seq: 2, played: held, at: Some(lock) }]);
}

#[test]
fn a_held_swap_does_not_outlast_its_snapshot() {
    let game = new_match(Game::Match3);
    let (mut rig, _) = holding_a_swap(&game);
    rig.start(match_id(), &game, Some(Side::First));
    rig.wait(3_000);
    assert_eq!(rig.sent(), []);
}

#[test]
fn a_gap_in_the_moves_asks_for_a_snapshot_only_if_it_can_be_in_this_match() {
    let mut rig = Rig::playing(&new_match(Game::Chain));
    rig.refuse("seq_gap", "play");
    assert_eq!((rig.sent(), rig.events()), (vec![], vec![]));
    rig.session.play(next_move(&rig), 0);
    rig.clear();
    rig.refuse("seq_gap", "play");
    assert_eq!(rig.sent(), [ClientMessage::Resync]);
}

#[test]
fn a_board_that_disagrees_with_the_servers_asks_for_a_snapshot() {
    let game = new_match(Game::Chain);
    let mut rig = Rig::playing(&game);
    rig.receive(json!({"update": Update { score: 4, ..game.lanes()[Side::First].view() }}));
    assert_eq!(rig.sent(), [ClientMessage::Resync]);
    assert!(!rig.session.play(Move::Slide(Direction::Left), 0));
    assert_eq!(rig.session.duel().unwrap().timeline.corrections, 1);
}

#[test]
fn a_result_that_is_saved_late_gains_its_ratings() {
    let mut rig = Rig::playing(&new_match(Game::Chain));
    let end = json!({"id": match_id(), "winner": 0, "reason": "resigned", "scores": [0, 0], "tally": [1, 0], "unsaved": true});
    rig.receive(json!({ "end": end }));
    assert_eq!(rig.events().last(), Some(&SessionEvent::Ended));
    let change = json!({"before": 1500, "after": 1662});
    rig.receive(json!({"saved": {"id": match_id(), "ratings": [change, change]}}));
    let end = rig.session.duel().unwrap().end.as_ref().unwrap();
    assert!(!end.unsaved && end.ratings.is_some());
}

#[test]
fn a_result_that_came_while_the_link_was_down_is_learnt_from_the_replay() {
    let mut game = new_match(Game::Chain);
    let mut rig = Rig::playing(&game);
    for side in Side::BOTH {
        let played = good_move(Game::Chain, &game.lanes()[side].view());
        game.apply(side, 100, Input::Move(played), &mut Vec::new());
    }
    game.apply(Side::Second, 200, Input::Leave, &mut Vec::new());
    game.advance(Sides([300; 2]), &mut Vec::new());
    let names = Sides(["ana", "bo"].map(Name::fitting));
    let replay = Replay::Versus(VersusReplay::new(match_id(), 0, names, &game, game.outcome().unwrap()));

    rig.reconnect();
    assert_eq!(rig.sent(), [ClientMessage::Replay { id: match_id() }]);
    rig.receive(json!({"replay": {"id": match_id(), "file": replay.to_bytes()}}));
    assert!(rig.events().contains(&SessionEvent::Ended));
    let duel = rig.session.duel().unwrap();
    assert_eq!(duel.end.as_ref().unwrap().winner, Some(Side::First));
    assert_eq!(duel.view(Side::Second).board, game.lanes()[Side::Second].view().board);
}

#[test]
fn a_result_is_missed_when_its_replay_is_refused_or_damaged() {
    let refusal = json!({"error": {"code": "not_found", "message": "no", "about": "replay"}});
    let damaged = json!({"replay": {"id": match_id(), "file": [1, 2, 3]}});
    for answer in [refusal, damaged] {
        let mut rig = Rig::playing(&new_match(Game::Chain));
        rig.reconnect();
        assert!(!rig.session.duel().unwrap().is_over());
        rig.receive(answer);
        assert!(rig.session.duel().unwrap().missed);
    }
}

#[test]
fn a_stall_shows_within_seven_tenths_of_a_second_wherever_it_begins_and_whatever_the_round_trip() {
    for (round_trip, begins_at) in
        [0, 300].into_iter().flat_map(|trip| (5_000..6_000).step_by(70).map(move |at| (trip, at)))
    {
        let mut rig = Rig::playing(&new_match(Game::Classic));
        let mut pings = std::collections::VecDeque::new();
        for now in (10..begins_at + 700).step_by(10) {
            rig.wait_in_silence(10);
            for command in rig.session.take_commands() {
                if let LinkCommand::Send(ClientMessage::Ping { sent }) = command {
                    pings.push_back(sent);
                }
            }
            while let Some(sent) = pings.pop_front_if(|sent| *sent + round_trip <= now && now < begins_at) {
                rig.receive(json!({"pong": {"sent": sent, "server_ms": sent + round_trip / 2}}));
            }
            assert!(now < 1_000 || now >= begins_at || !rig.session.is_stalling(now), "a false alarm at {now}");
        }
        assert!(rig.session.is_stalling(begins_at + 690), "{round_trip} ms, from {begins_at}");
    }
}

#[test]
fn every_move_that_is_shown_in_a_stall_counts_when_they_all_arrive_at_once() {
    for game in [Game::Classic, Game::Match3] {
        let mut server = new_match(game);
        let mut rig = Rig::playing(&server);
        rig.wait(100);
        for now in (100..2_900).step_by(166) {
            rig.session.play_or_hold(next_move(&rig), now);
            // The opponent's moves get through, and show nothing of ours.
            rig.receive(json!({"update": server.lanes()[Side::Second].view()}));
            rig.wait_in_silence(166);
        }
        let shown = rig.session.duel().unwrap().view(Side::First);
        for message in rig.sent() {
            if let ClientMessage::Play { played, .. } = message {
                server.apply(Side::First, 2_650, Input::Move(played), &mut Vec::new());
            }
        }
        assert!(shown.seq > 0);
        assert_eq!(server.lanes()[Side::First].view().board, shown.board, "{game}");
        rig.wait(1);
        assert!(rig.session.play(next_move(&rig), 2_950));
    }
}

#[test]
fn an_end_that_comes_on_a_new_link_is_shown_even_without_a_replay() {
    let mut rig = Rig::playing(&new_match(Game::Classic));
    rig.reconnect();
    let ratings = json!([{"before": 1500, "after": 1662}, {"before": 1500, "after": 1338}]);
    let end = json!({"id": match_id(), "winner": 0, "reason": "resigned", "scores": [4, 0], "tally": [1, 0], "ratings": ratings, "unsaved": false});
    rig.receive(json!({ "end": end }));
    rig.refuse("unavailable", "replay");
    assert_eq!(json!(rig.session.duel().unwrap().end), end);
    assert!(rig.events().contains(&SessionEvent::Ended));
}
