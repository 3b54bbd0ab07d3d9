//! The story beside the real match machine.

use tileduel_shared::bots::{Bot, Level};
use tileduel_shared::versus::{Input, Match, Setup};
use tileduel_shared::{Direction, Mode, Rng};

use super::*;

fn begin(seed: u64) -> (Match, Story) {
    let versus = Match::new(Setup { game: Game::Classic, mode: Mode::Battle, seed });
    let story = Story::new(Game::Classic, versus.lanes().map(|lane| lane.view()));
    (versus, story)
}

fn move_once(versus: &mut Match, side: Side, at: u32, updates: &mut Vec<Update>) {
    let Board::Tiles(grid) = versus.lanes()[side].view().board else { return };
    let way = Direction::ALL.into_iter().find(|&way| grid.slide(Game::Classic.merging().unwrap(), way).is_some());
    versus.apply(side, at, Input::Move(Move::Slide(way.unwrap())), updates);
}

#[test]
fn a_player_who_stops_is_told_which_stones_were_for_idling_and_why_the_life_went() {
    let (mut versus, mut story) = begin(1);
    let mut updates = Vec::new();
    for side in Side::BOTH {
        move_once(&mut versus, side, 100, &mut updates);
    }
    versus.advance(Sides([20_000; 2]), &mut updates);
    let mut landed = Vec::new();
    for update in updates.iter().filter(|update| update.side == Side::First) {
        story.follow(update);
        landed.extend(story.sides[Side::First].stones.landed.iter().map(|&origin| (update.at, origin)));
    }
    let first = [5_100, 6_100, 7_100].map(|at| (at, Origin::Idle));
    assert_eq!(landed[..4], [&first[..], &[(7_500, Origin::Clock)]].concat());
    let jam = &story.sides[Side::First].jams[0];
    let from_clock = jam.in_the_way.iter().filter(|&&origin| origin == Origin::Clock).count();
    assert_eq!((jam.last_stone, from_clock), (Some(Origin::Idle), 2));
}

#[test]
fn in_whole_matches_every_stone_has_an_origin_that_the_rules_allow() {
    let mut seen = Vec::new();
    for seed in 0..30 {
        let (mut versus, mut story) = begin(seed);
        let mut rng = Rng::new(seed);
        let mut bot = Bot::new(Game::Classic, Mode::Battle, Level::ALL[2], seed);
        let mut moved_at = Sides([0; 2]);
        let mut landed: Sides<Vec<Origin>> = Sides::default();
        let mut now = 0;
        while versus.outcome().is_none() {
            now += if rng.below(150) == 0 { 6_000 } else { 50 + rng.below(300) };
            let side = Side::BOTH[rng.below(2) as usize];
            let mut updates = Vec::new();
            versus.advance(Sides([now; 2]), &mut updates);
            if let Some(chosen) = bot.choose(&versus.lanes()[side].view()) {
                versus.apply(side, now, Input::Move(chosen), &mut updates);
            }
            for update in updates {
                story.follow(&update);
                let stones = &story.sides[update.side].stones;
                assert!(!stones.on_board().contains(&Origin::Unknown) && !stones.queue.contains(&Origin::Unknown));
                assert!(!stones.landed.contains(&Origin::Idle) || update.at >= moved_at[update.side] + 5_000);
                landed[update.side].extend(&stones.landed);
                if update.played.is_some() {
                    moved_at[update.side] = update.at;
                }
            }
        }
        for side in Side::BOTH {
            let count = |wanted| landed[side].iter().filter(|&&origin| origin == wanted).count() as u32;
            assert!(count(Origin::Opponent) <= story.sides[side.other()].sent, "seed {seed}");
            assert!(count(Origin::Clock) <= story.length() / 5_000, "seed {seed}");
            assert_eq!(story.sides[side].jams.len() as u32, 3 - story.sides[side].view.status.health);
            seen.extend(&landed[side]);
        }
    }
    assert!([Origin::Opponent, Origin::Clock, Origin::Idle].iter().all(|origin| seen.contains(origin)));
}
