//! A match explains itself: lessons, warnings, pauses, the result and the review.

use serde_json::json;
use tileduel_shared::bots::Level;
use tileduel_shared::protocol::ClientMessage;
use tileduel_shared::replay::{Replay, VersusReplay};
use tileduel_shared::versus::{Input as Played, Match, Setup};
use tileduel_shared::{Cell, Direction, Game, Mode, Move, Name, Side, Sides};

use super::rig::{Rig, played};
use crate::Launch;
use crate::input::Action;

fn end(winner: Option<u8>, reason: &str, scores: [u32; 2]) -> serde_json::Value {
    json!({"end": {"id": "k3x9q2", "winner": winner, "reason": reason, "scores": scores, "tally": [0, 0], "unsaved": false}})
}

#[test]
fn the_lesson_is_offered_until_it_is_taken_or_declined_and_stays_on_the_home_screen() {
    for keys in ["n", "y\n~"] {
        let mut rig = Rig::new(Launch::Home).see("New here?").keys(keys).see("Learn to play");
        assert!(!rig.text().contains("New here?"), "{keys}");
        rig.keys("w\n\n").see("Lesson · step 1 of 5");
    }
}

#[test]
fn a_lesson_sets_its_board_again_after_a_miss_and_leads_to_a_match() {
    let rig = Rig::new(Launch::Home).keys("y\nw").see("Not that one").wait(1_200).see("Merge the two 32s");
    let rig = (0..40).fold(rig.keys("a").see("Attack 1!"), |rig, _| rig.wait(100));
    let rig = rig.see("Your stone waited").keys("\n").see("step 2 of 5").keys("\t\t\t\t").welcomed();
    assert!(matches!({ rig }.sent().last(), Some(ClientMessage::Challenge { game: Game::Classic, .. })));
}

#[test]
fn idling_is_warned_of_two_seconds_before_its_stone() {
    let rig = Rig::against_bot(&played(Game::Classic, Mode::Battle, 0), 0).keys("ad");
    let mut rig = rig.wait(100).wait(2_800);
    assert!(!rig.text().contains("Move!"));
    rig.wait(200).see("Move! Idle stone in 2").wait(1_000).see("Move! Idle stone in 1");
}

#[test]
fn a_match_against_a_bot_stands_still_with_its_boards_hidden_under_p_help_and_a_question() {
    for (keys, starts_in_ms) in [("p", 0), ("?", 0), ("~", 0), ("q", 0), ("?", 3_000)] {
        let mut rig = Rig::against_bot(&played(Game::Classic, Mode::Battle, 4), starts_in_ms).see("score");
        rig.sent();
        let mut rig = rig.keys(keys);
        assert_eq!(rig.sent(), [ClientMessage::Pause], "{keys}");
        assert!(!rig.text().contains("ana"), "{keys}");
    }
}

#[test]
fn a_match_against_a_person_goes_on_and_says_so() {
    let mut rig = Rig::in_match(&played(Game::Classic, Mode::Battle, 4), Some(Side::First), 0);
    rig.sent();
    let mut rig = rig.keys("p").see("cannot be paused").wait(3_000).wait(3_000).keys("?").see("Your match goes on");
    assert_eq!(rig.sent(), []);
}

#[test]
fn the_cursor_leaves_its_gem_as_it_is() {
    for (width, height) in [(80, 24), (200, 55)] {
        let rig = Rig::against_bot(&played(Game::Match3, Mode::Battle, 0), 0).resized(width, height);
        let gem_under = |rig: &mut Rig| {
            let frame = rig.app.draw();
            let cell = rig.place_of(Action::Press(Cell(3, 3)));
            let (x, y) = (cell.x + (cell.width - 1) / 2, cell.y + (cell.height - 1) / 2);
            let middle = frame.cell(x, y).attributes;
            (frame.glyph(x, y), middle.fg(), middle.bg())
        };
        let mut away = rig.keys("wwwwwwwaaaaaaa");
        let plain = gem_under(&mut away);
        let mut on_it = away.keys("sssddd");
        assert_eq!(gem_under(&mut on_it), plain);
        assert_eq!(gem_under(&mut on_it.keys("\n")), plain);
    }
}

#[test]
fn the_result_tells_you_what_decided_it() {
    for (game, mode, end, sentence) in [
        (Game::Classic, Mode::Battle, end(Some(1), "knocked_out", [5716, 2776]), "your higher score does not count."),
        (Game::Match3, Mode::Battle, end(Some(0), "knocked_out", [9, 5]), "Flint ran out of health"),
        (Game::Chain, Mode::Battle, end(Some(0), "time", [9, 5]), "so your higher score decided it, 9 to 5."),
        (Game::Chain, Mode::Race, end(Some(1), "jammed", [5, 9]), "You jammed with no move left"),
        (Game::Match3, Mode::Race, end(Some(0), "goal", [1500, 9]), "You reached the goal first"),
        (Game::Classic, Mode::Race, end(Some(1), "forfeited", [0, 0]), "You made no valid move for 30 seconds"),
    ] {
        Rig::against_bot(&played(game, mode, 4), 0).receive(end).wait(2_000).see(sentence);
    }
    let unmoved = Rig::against_bot(&played(Game::Classic, Mode::Battle, 0), 0);
    unmoved.receive(end(None, "aborted", [0, 0])).see("You never made a move");
}

#[test]
fn the_last_boards_are_one_key_from_the_result() {
    let rig = Rig::against_bot(&played(Game::Classic, Mode::Battle, 4), 0).receive(end(Some(1), "knocked_out", [0, 0]));
    let mut rig = rig.wait(2_000).see("Stones cancelled").keys("b").see("(you) score").see("You were knocked out.");
    assert!(!rig.text().contains("Stones cancelled"));
    rig.keys("b").see("Stones cancelled");
}

#[test]
fn beating_a_bot_is_recorded_and_leads_to_the_next_level() {
    let (game, mode) = (Game::Chain, Mode::Race);
    for (winner, next, beaten) in [
        (0, ClientMessage::Challenge { game, mode, level: Level::ALL[2] }, Some(Level::ALL[1])),
        (1, ClientMessage::Rematch, None),
    ] {
        let mut rig = Rig::against_bot(&played(game, mode, 4), 0).receive(end(Some(winner), "time", [0, 0]));
        assert_eq!(rig.app.context.store.records().bot_beaten(game, mode), beaten);
        assert_eq!(rig.wait(2_000).keys("\n").sent().last(), Some(&next));
    }
}

/// Ana cycles through the directions until she is knocked out, while bo plays well.
fn lost_battle() -> Replay {
    let mut game = Match::new(Setup { game: Game::Classic, mode: Mode::Battle, seed: 5 });
    let mut bot = tileduel_shared::bots::Bot::new(Game::Classic, Mode::Battle, Level::ALL[2], 1);
    for turn in 1.. {
        let theirs = bot.choose(&game.lanes()[Side::Second].view());
        let own = Move::Slide(Direction::ALL[turn as usize % 4]);
        for (side, played) in Side::BOTH.into_iter().zip([Some(own), theirs]) {
            game.apply(side, turn * 400, Played::Move(played.unwrap_or(own)), &mut Vec::new());
        }
        game.advance(Sides([turn * 400 + 1; 2]), &mut Vec::new());
        if game.outcome().is_some() {
            break;
        }
    }
    let names = Sides(["ana", "bo"].map(Name::fitting));
    Replay::Versus(VersusReplay::new("k3x9q2".parse().unwrap(), 0, names, &game, game.outcome().unwrap()))
}

#[test]
fn at_a_turning_point_another_move_can_be_tried_and_is_judged() {
    let mut rig = Rig::new(Launch::Replay(Box::new(lost_battle()))).keys("\t");
    for _ in 0..100 {
        rig = rig.wait(4);
    }
    let mut rig = rig.see("turning point 1 of").see("your chance fell from").see("as you jammed").see("You played");
    let mut verdicts = String::new();
    for key in ["w", "a", "s", "d"] {
        rig = rig.keys(key);
        verdicts += &rig.words();
    }
    assert!(verdicts.contains("No better than what was played"), "{verdicts}");
    assert!(verdicts.contains("Better, by") || verdicts.contains("Worse than what was played, by"), "{verdicts}");
    rig.keys("\t").see("turning point 2 of");
}
