//! Turning points in whole matches between bots.

use tileduel_shared::bots::{Bot, Level};
use tileduel_shared::replay::VersusReplay;
use tileduel_shared::{Event, Name};

use super::*;

/// A Battle that the first side, at level 1, loses to level 2.
fn lost_battle(game: Game, seed: u64) -> Option<Timeline> {
    let mut versus = Match::new(Setup { game, mode: Mode::Battle, seed });
    let mut bots = Sides::from_fn(|side| Bot::new(game, Mode::Battle, Level::ALL[side as usize], seed));
    let mut turns = Sides([500, 600]);
    while versus.outcome().is_none() {
        let side = if turns[Side::First] <= turns[Side::Second] { Side::First } else { Side::Second };
        versus.advance(Sides([turns[side]; 2]), &mut Vec::new());
        if let Some(chosen) = bots[side].choose(&versus.lanes()[side].view()) {
            versus.apply(side, turns[side], Input::Move(chosen), &mut Vec::new());
        }
        turns[side] += bots[side].pause_ms();
    }
    let outcome = versus.outcome().filter(|outcome| outcome.winner == Some(Side::Second))?;
    let names = Sides(["ana", "bo"].map(Name::fitting));
    let replay = Replay::Versus(VersusReplay::new("m1".parse().unwrap(), 0, names, &versus, outcome));
    Some(Timeline::new(&replay, replay.play().unwrap()))
}

#[test]
fn a_losers_turning_points_are_their_own_are_spread_out_and_come_where_they_were_hurt() {
    for game in [Game::Classic, Game::Match3, Game::Blast] {
        let mut falls = 0;
        let mut hurtful = 0;
        for timeline in (0..6).filter_map(|seed| lost_battle(game, seed)) {
            let mut points = TurningPoints::new(&timeline, Side::First);
            while !points.is_done(&timeline) {
                points.work(&timeline);
            }
            assert_eq!(timeline.chance(Side::First, timeline.updates.len()), 0.0);
            assert!((1..=3).contains(&points.found.len()));
            let ends: Vec<u32> =
                points.found.iter().map(|point| timeline.updates[point.fall.unwrap().to - 1].at).collect();
            assert!(ends.array_windows().all(|[earlier, later]| later - earlier >= 12_000), "{ends:?}");
            for point in &points.found {
                let fall = point.fall.unwrap();
                assert!(point.played.is_none() || timeline.updates[point.count].side == Side::First);
                let own = timeline.view(Side::First, fall.from);
                let could_move = own.at + own.locked_ms <= timeline.updates[fall.to - 1].at;
                assert!(point.played.is_some() || could_move, "nobody is blamed for standing still in a lock");
                assert!(timeline.chance(Side::First, fall.to) < timeline.chance(Side::First, fall.from));
                let lives = |count| timeline.view(Side::First, count).status.health;
                assert!(game != Game::Classic || lives(point.count) == lives(fall.from), "it is shown before the jam");
                let events = timeline.updates[fall.from..fall.to].iter().flat_map(|update| &update.events);
                falls += 1;
                hurtful +=
                    u32::from(events.into_iter().any(|event| matches!(event, Event::Jammed | Event::Hit { .. })));
            }
        }
        assert!(falls >= 6 && 2 * hurtful >= falls, "{game}: {hurtful} of {falls}");
    }
}

#[test]
fn a_fall_with_a_jam_ends_at_it_and_the_knock_out_can_be_one() {
    let mut knock_outs = 0;
    for timeline in (0..6).filter_map(|seed| lost_battle(Game::Classic, seed)) {
        let mut points = TurningPoints::new(&timeline, Side::First);
        while !points.is_done(&timeline) {
            points.work(&timeline);
        }
        let lives = |count| timeline.view(Side::First, count).status.health;
        for fall in points.found.iter().filter_map(|point| point.fall) {
            assert_eq!(lives(fall.to - 1), lives(fall.from));
            knock_outs += u32::from(lives(fall.to) == 0);
        }
    }
    assert!(knock_outs > 0);
}
