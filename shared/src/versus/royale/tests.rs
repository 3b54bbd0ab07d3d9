//! The rules that a Royale adds to those of a lane.

use super::*;
use crate::bots::lab::play_royale;
use crate::bots::{self, Level};
use crate::replay::{Replay, RoyaleReplay};
use crate::{Direction, Game, Mode, Move, Name, Rng};

fn setup(game: Game, mode: Mode) -> Setup {
    Setup { game, mode, seed: 5 }
}

fn exit(at: u32, reason: Reason) -> Option<Exit> {
    Some(Exit { at, reason, by: None })
}

fn slide_every_way(royale: &mut Royale, side: usize, at: u32) {
    for direction in Direction::ALL {
        royale.apply(side, at, Input::Move(Move::Slide(direction)), &mut Vec::new());
    }
}

fn replay_of(royale: &Royale) -> RoyaleReplay {
    let names = (0..royale.lanes().len()).map(|side| Name::fitting(&format!("p{side}"))).collect();
    RoyaleReplay::new("m1".parse().unwrap(), 0, names, royale, royale.outcome().unwrap())
}

#[test]
fn everyone_living_has_one_target_and_one_attacker_and_meets_each_of_the_others_in_turn() {
    for players in FEWEST_PLAYERS..=MOST_PLAYERS {
        let mut exits = Exits(vec![None; players]);
        exits.0[1] = exit(0, Reason::Resigned);
        let living = Vec::from_iter((0..players).filter(|&side| side != 1));
        let rounds = (1..living.len() as u32).map(|round| round * TARGET_EVERY);
        for at in rounds.clone() {
            let mut targets = Vec::from_iter(living.iter().filter_map(|&side| exits.target(side, at)));
            targets.sort_unstable();
            assert_eq!((targets, exits.target(1, at)), (living.clone(), None));
        }
        let mut met = Vec::from_iter(rounds.filter_map(|at| exits.target(0, at)));
        met.sort_unstable();
        assert_eq!(met, living[1..]);
    }
}

#[test]
fn a_target_changes_only_a_second_after_the_exit_that_changes_it() {
    let exits = Exits(vec![None, exit(3_000, Reason::KnockedOut), None]);
    assert_eq!([3_999, 4_000].map(|at| exits.target(0, at)), [Some(1), Some(2)]);
}

#[test]
fn a_race_closes_30_seconds_after_its_first_finisher_and_places_go_by_finishing_time() {
    let mut royale = Royale::new(setup(Game::Match3, Mode::Race), 3);
    let paces = [400, 300, 9_000];
    for now in (100..).step_by(100) {
        royale.advance(&[now; 3], &mut Vec::new());
        if royale.outcome().is_some() {
            break;
        }
        for side in (0..3).filter(|&side| now % paces[side] == 0) {
            let best = bots::best_move(Game::Match3, &royale.lanes()[side].view().board).unwrap();
            royale.apply(side, now, Input::Move(best), &mut Vec::new());
        }
    }
    let [second, first, last] = [0, 1, 2].map(|side| royale.exits().of(side).unwrap());
    assert!(first.at < second.at && [first.reason, second.reason] == [Reason::Goal; 2]);
    assert_eq!((last.at, last.reason), (first.at + 30_000, Reason::Time));
    assert_eq!(royale.outcome(), Some(&RoyaleOutcome { places: vec![2, 1, 3], reason: Reason::Goal }));
}

#[test]
fn a_race_is_over_within_200_seconds_however_late_its_first_finisher() {
    let limit = |finish: Option<u32>| {
        let exit = finish.map(|at| Exit { at, reason: Reason::Goal, by: None });
        Exits(vec![exit, None, None]).time_limit(Mode::Race)
    };
    assert_eq!([None, Some(169_000), Some(169_001)].map(limit), [170_000, 199_000, 170_000]);
}

#[test]
fn one_who_never_moves_comes_last_and_the_rest_play_on() {
    let mut royale = Royale::new(setup(Game::Classic, Mode::Battle), 4);
    for side in 1..4 {
        slide_every_way(&mut royale, side, 1_000);
    }
    royale.apply(1, 2_000, Input::Leave, &mut Vec::new());
    for side in 2..4 {
        slide_every_way(&mut royale, side, 8_000);
    }
    royale.advance(&[15_000; 4], &mut Vec::new());
    assert_eq!((royale.exits().of(0), royale.outcome()), (exit(15_000, Reason::Aborted), None));
    royale.apply(2, 15_100, Input::Leave, &mut Vec::new());
    assert_eq!((royale.outcome(), royale.next_deadline(3)), (None, Some(15_101)));
    royale.advance(&[15_101; 4], &mut Vec::new());
    assert_eq!(royale.outcome(), Some(&RoyaleOutcome { places: vec![4, 3, 2, 1], reason: Reason::KnockedOut }));
}

#[test]
fn a_royale_in_which_nobody_moves_is_aborted() {
    let mut royale = Royale::new(setup(Game::Blast, Mode::Race), 3);
    royale.advance(&[15_000; 3], &mut Vec::new());
    assert_eq!(royale.outcome().unwrap().reason, Reason::Aborted);
}

#[test]
fn attacks_arrive_by_their_time_whatever_order_they_were_announced_in() {
    let mut lane = Royale::new(setup(Game::Match3, Mode::Battle), 3).lanes()[0].clone();
    lane.expect_attack(20, 2_000);
    lane.expect_attack(10, 1_000);
    lane.advance(1_000, &mut Vec::new());
    assert_eq!(Vec::from_iter(lane.view().status.queue.iter().map(|hit| hit.amount)), [10]);
}

#[test]
fn pressure_ends_a_battle_between_the_best_players_at_the_fastest_pace() {
    for &game in Game::ALL {
        let mut royale = Royale::new(setup(game, Mode::Battle), 3);
        let mut players = [1, 2, 3].map(|seed| bots::Bot::new(game, Mode::Battle, Level::ALL[3], seed));
        for now in (84..).step_by(84) {
            royale.advance(&[now; 3], &mut Vec::new());
            if royale.outcome().is_some() {
                break;
            }
            for (side, player) in players.iter_mut().enumerate() {
                let view = royale.lanes()[side].view();
                if view.locked_ms == 0
                    && let Some(chosen) = player.choose(&view)
                {
                    royale.apply(side, now, Input::Move(chosen), &mut Vec::new());
                }
            }
        }
        assert_eq!(royale.outcome().unwrap().reason, Reason::KnockedOut, "{game}");
    }
}

#[test]
fn a_royale_lane_runs_past_a_duels_limit_and_survives_its_snapshot() {
    for &game in Game::ALL {
        let lane = Royale::new(setup(game, Mode::Battle), 3).lanes()[0].clone();
        let mut sent = serde_json::to_value(&lane).unwrap();
        assert_eq!(serde_json::from_value::<Lane>(sent.clone()).unwrap(), lane);
        (sent["clock"], sent["idle_since"], sent["has_moved"]) = (299_999.into(), 299_999.into(), true.into());
        let mut late: Lane = serde_json::from_value(sent).unwrap();
        late.advance(300_001, &mut Vec::new());
        assert_eq!((late.clock(), late.is_done()), (300_001, false), "{game}");
    }
}

#[test]
fn a_knock_out_is_credited_to_the_last_attack_that_arrived() {
    let royale = play_royale(setup(Game::Match3, Mode::Battle), &[Level::ALL[2]; 8], &mut Rng::new(1));
    let (_, reports) = replay_of(&royale).play().unwrap();
    let mut credited = 0;
    for (side, exit) in (0..).zip(&royale.exits().0) {
        let Some(exit) = exit else { continue };
        let last = reports.iter().rev().find_map(|report| match report {
            Report::Attack(attack) if attack.to == side && attack.arrives_at <= exit.at => Some(attack.from),
            _ => None,
        });
        assert_eq!(exit.by, last);
        credited += usize::from(last.is_some());
    }
    assert!(credited >= 7);
}

/// Moves come late and out of order, timers run unevenly, and players drop and resign.
#[test]
fn whatever_the_timing_the_replay_gives_the_same_match_and_each_player_can_follow_their_own_lane() {
    for seed in 0..48 {
        let mut rng = Rng::new(seed);
        let (game, mode) = (Game::ALL[seed as usize % 4], Mode::ALL[seed as usize / 4 % 2]);
        let players = 3 + rng.below(14) as usize;
        let mut royale = Royale::new(Setup { game, mode, seed }, players);
        let mut copies = royale.lanes().to_vec();
        let mut bot = bots::Bot::new(game, mode, Level::ALL[1], seed);
        let mut reports = Vec::new();
        let mut now = 0;
        while royale.outcome().is_none() {
            now += rng.below(1_200 / players as u32);
            let side = rng.below(players as u32) as usize;
            let input = match rng.below(2_000) {
                0 => Some(Input::Leave),
                1..5 => Some(Input::Away),
                5..200 => Some(Input::Back),
                200..600 => None,
                _ => bot.choose(&royale.lanes()[side].view()).map(Input::Move),
            };
            let mut late = || now.saturating_sub(rng.below(LAG_ALLOWANCE + 1));
            match input {
                Some(input) => royale.apply(side, late(), input, &mut reports),
                None => royale.advance(&Vec::from_iter((0..players).map(|_| late())), &mut reports),
            }
            for report in reports.drain(..) {
                match report {
                    Report::Update(side, update) if !update.status.done => assert!(copies[side].follow(&update)),
                    Report::Attack(attack) => {
                        copies[attack.to as usize].expect_attack(attack.amount, attack.arrives_at)
                    }
                    Report::Exit(..) => {
                        for copy in &mut copies {
                            copy.set_time_limit(royale.exits().time_limit(mode));
                        }
                    }
                    Report::Update(..) => {}
                }
            }
        }
        let file = Replay::Royale(replay_of(&royale)).to_bytes();
        let Ok(Replay::Royale(replay)) = Replay::from_bytes(&file) else { panic!("seed {seed}") };
        let (played, _) = replay.play().unwrap_or_else(|cause| panic!("seed {seed}: {cause}"));
        assert_eq!(played.exits(), royale.exits(), "seed {seed}");
    }
}

#[test]
fn a_replay_with_another_result_or_too_few_sides_is_refused() {
    let replay = replay_of(&play_royale(setup(Game::Chain, Mode::Battle), &[Level::ALL[0]; 3], &mut Rng::new(1)));
    let mut forged = replay.clone();
    forged.places.rotate_left(1);
    assert!(forged.play().unwrap_err().to_string().contains("do not lead to the result"));
    let mut short = replay;
    short.names.pop();
    assert!(Replay::from_bytes(&Replay::Royale(short).to_bytes()).unwrap_err().to_string().contains("3 to 16"));
}
