//! The reasons to return: the daily puzzle, the sprint and the records.

use tileduel_shared::daily::Day;
use tileduel_shared::replay::Replay;
use tileduel_shared::solo::{Settings, Solo};
use tileduel_shared::{Cell, Game, Move};

use super::rig::Rig;
use crate::context::Command;
use crate::daily::latest_try;
use crate::{Launch, Store};

const HOUR_MS: u64 = 3_600_000;

fn counted(rig: &mut Rig, game: Game) -> Option<(u64, u32)> {
    latest_try(game, &mut rig.app.context.store).map(|counted| (counted.day.date(), counted.score()))
}

#[test]
fn the_first_try_counts_at_its_finish_and_play_may_go_on() {
    let (rig, mut solo) = Rig::daily(Game::Classic);
    let mut rig = rig.see("This try counts.").see("16 h").play_solo(&mut solo, 249, 10).see("Moves left 1");
    assert_eq!(counted(&mut rig, Game::Classic), None);
    let rig = rig.play_solo(&mut solo, 1, 10);
    let score = solo.latest().score;
    let rig = rig.see(&format!("{score} points · par")).wait(2_000).keys("~");
    let mut rig = rig.play_solo(&mut solo, 20, 10).see("just for fun").see(&format!("Score {}", solo.latest().score));
    assert_eq!(counted(&mut rig, Game::Classic), Some((20_270_115, score)));
}

#[test]
fn a_try_with_help_does_not_count_and_one_that_is_given_up_counts_as_it_stands() {
    let (rig, mut solo) = Rig::daily(Game::Match3);
    let mut rig = rig.keys("i").see("does not count").keys("y").play_solo(&mut solo, 30, 1_000);
    assert_eq!(counted(&mut rig, Game::Match3), None);

    let mut solo = Solo::new(solo.settings(), solo.seed());
    let mut rig = rig.keys("n").play_solo(&mut solo, 3, 1_000).keys("n").see("counts as it stands").keys("y");
    assert_eq!(counted(&mut rig, Game::Match3), Some((20_270_115, solo.latest().score)));
}

#[test]
fn an_unfinished_puzzle_outlasts_midnight_and_the_next_one_makes_a_streak() {
    let settings = Settings::standard(Game::Match3);
    let [mut first, mut second] = [20_270_115, 20_270_116].map(|seed| Solo::new(settings, seed));
    let rig = Rig::new(Launch::Home).keys("ssss\nsddw\n").play_solo(&mut first, 10, 1_000).keys("~");
    let rig = rig.wait(17 * HOUR_MS).see("Daily puzzle · 2027-01-16").keys("\n").see("daily puzzle 2027-01-15");
    let rig = rig.play_solo(&mut first, 20, 1_000).see("streak 1 day").see("Today's puzzle is waiting.");
    let mut rig = rig.keys("~~\n").play_solo(&mut second, 30, 1_000).see("streak 2 days");
    assert_eq!(counted(&mut rig, Game::Match3), Some((20_270_116, second.latest().score)));
    assert_eq!(rig.app.context.store.records().streak(Day::from_date(20_270_117).unwrap()), 2);
}

#[test]
fn the_three_lines_are_copied_and_are_printed_at_the_end() {
    let (rig, mut solo) = Rig::daily(Game::Match3);
    let commands = rig.play_solo(&mut solo, 30, 1_000).keys("cq").app.take_commands();
    let [.., Command::Copy(copied), Command::Quit(Ok(Some(printed)))] = &commands[..] else { panic!("{commands:?}") };
    assert_eq!(copied, printed);
    assert_eq!(copied, "tileduel daily 2027-01-15 · Match-3\n1345 points · par 800 (+545)\n▲▲▲▲▲ · streak 1 day");
}

/// Plays a sprint of match-3 to its goal, by trying each swap in turn.
fn sprint_to_goal(mut rig: Rig, pause_ms: u64) -> Rig {
    let cells = (0..7).flat_map(|row| (0..7).map(move |column| Cell(row, column)));
    let swaps = cells.flat_map(|a| [Cell(a.0 + 1, a.1), Cell(a.0, a.1 + 1)].map(|b| Move::Swap(a, b)));
    for swap in swaps.cycle().take(5_000) {
        rig = rig.wait(pause_ms).play(swap);
        if rig.text().contains("review") {
            return rig;
        }
    }
    panic!("no goal:\n{}", rig.text())
}

#[test]
fn a_sprint_keeps_its_best_run_which_plays_beside_the_next() {
    let rig = Rig::new(Launch::Sprint(Game::Match3)).see("Your best run will play here");
    let mut rig = sprint_to_goal(rig, 1_000).see("first time");
    let best = rig.app.context.store.records().best_sprint_ms(Game::Match3).unwrap();
    assert!(matches!(&rig.app.context.store.replays().latest(9)[..], [Replay::Solo(run)] if run.score >= 500));

    let mut rig = sprint_to_goal(rig.keys("n"), 600_000).see(" s off").see("The time to beat is");
    assert_eq!(rig.app.context.store.records().best_sprint_ms(Game::Match3), Some(best));
    assert!(!rig.text().contains(" 0/500"));
}

#[test]
fn a_sprints_clock_runs_from_the_first_move_and_not_in_a_pause() {
    for keys in ["p", "?~", "~"] {
        let rig = Rig::new(Launch::Sprint(Game::Classic)).wait(9_000).keys("asd").wait(2_000).keys(keys).wait(60_000);
        rig.see("boards hidden").keys("p").wait(1_000).see("0:03");
    }
}

#[test]
fn the_records_outlast_the_program() {
    let directory = tempfile::tempdir().unwrap();
    let store = || Store::in_directory(directory.path().into());
    let settings = Settings::standard(Game::Match3);
    let mut solo = Solo::new(settings, 20_270_115);
    Rig::with_store(Launch::Solo { settings, seed: None, daily: true }, store()).play_solo(&mut solo, 30, 1_000);
    let records = Rig::with_store(Launch::Home, store()).keys("sssssss\n");
    records.see(&format!("Best daily score - - {}", solo.latest().score)).see("Daily streak: 1 day.");
}
