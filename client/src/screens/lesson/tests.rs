//! Every step can be done, and shows what its words say.

use tileduel_shared::{Board, Cell, Direction, Event};

use super::*;

/// Does a step's task, and lets its clock run out. Gives each side's events.
fn play_through(game: Game, number: usize) -> (Lesson, Sides<Vec<Event>>) {
    let mut lesson = Lesson::at_step(game, number, 0);
    let mut updates = Vec::new();
    let until = match lesson.phase {
        Phase::Showing { until, .. } => until,
        _ => {
            let ways = Direction::ALL.into_iter().cycle().take(20).map(Move::Slide);
            let moves: Vec<Move> = lesson.stage.solution().into_iter().chain(ways).collect();
            assert!(
                moves.into_iter().any(|played| lesson.stage.play(played, &mut updates) == Tried::Done),
                "{game} {number}"
            );
            lesson.stage.time + lesson.stage.aftermath_ms()
        }
    };
    lesson.stage.advance(until, &mut updates);
    let mut events = Sides::<Vec<Event>>::default();
    for update in updates {
        lesson.pair.show(&update, 0, false);
        events[update.side].extend(update.events);
    }
    (lesson, events)
}

fn origins(lesson: &Lesson) -> Sides<Vec<Origin>> {
    lesson.pair.story.sides.map(|side| side.stones.on_board())
}

#[test]
fn the_lesson_with_tiles_shows_each_origin_of_a_stone_and_a_lost_life() {
    let [attack, cancel, outlast, idle, jam] = std::array::from_fn(|number| play_through(Game::Chain, number).0);
    assert_eq!(origins(&attack), Sides([vec![], vec![Origin::Opponent]]));
    assert!(cancel.stage.views().iter().all(|view| view.status.queue.is_empty()));
    assert_eq!(outlast.stage.views()[Side::First].seq, 4);
    let Sides([own, theirs]) = origins(&idle);
    assert!(own.len() == 2 && own.contains(&Origin::Idle) && own.contains(&Origin::Clock), "{own:?}");
    assert!(theirs.iter().all(|&origin| origin == Origin::Clock), "{theirs:?}");
    assert_eq!(jam.stage.views().map(|view| view.status.health), Sides([2, 3]));
}

#[test]
fn every_move_that_can_be_made_jams_the_clogged_board() {
    for way in Direction::ALL {
        assert_ne!(Lesson::at_step(Game::Classic, 4, 0).stage.play(Move::Slide(way), &mut Vec::new()), Tried::Missed);
    }
}

#[test]
fn the_lesson_with_gems_shows_a_plain_four_a_plain_three_and_a_knock_out() {
    let steps: [_; 6] = std::array::from_fn(|number| play_through(Game::Match3, number));
    let views = steps.each_ref().map(|(lesson, _)| lesson.stage.views());
    assert_eq!([0, 1].map(|number| views[number][Side::First].score), [15, 10]);
    let healths = views.each_ref().map(|views| views.map(|view| view.status.health).0);
    assert_eq!(healths, [[300, 295], [300, 300], [270, 300], [300, 300], [300, 300], [300, 0]]);
    let stones = steps[2].1[Side::First].iter().filter(|event| matches!(event, Event::Stone { .. }));
    assert_eq!(stones.count(), 3);
}

#[test]
fn the_lesson_of_blast_does_one_thing_a_step_from_a_still_board_and_ends_in_a_knock_out() {
    let last = steps::of(Game::Blast).len() - 1;
    for number in 0..=last {
        let opening = Lesson::at_step(Game::Blast, number, 0);
        let Board::Gems(mut grid) = opening.stage.views()[Side::First].board else { panic!("Blast has gems") };
        assert_eq!(grid.clear().points, 0, "{number}");
        let (lesson, events) = play_through(Game::Blast, number);
        assert!(matches!(&events[Side::First][0], Event::Cascade { steps } if steps.len() == 1), "{number}");
        assert_eq!(lesson.stage.views()[Side::Second].status.health == 0, number == last);
    }
    assert_eq!(Lesson::at_step(Game::Blast, 0, 0).hint, Some(Move::Swap(Cell(4, 3), Cell(4, 4))));
}
