//! Playing a Royale, watching it, and its result and replay.

use std::collections::BTreeSet;

use serde_json::json;
use tileduel_shared::bots::Level;
use tileduel_shared::protocol::ClientMessage;
use tileduel_shared::{Cell, Game, Mode, Side};

use super::company::{finished, in_royale, name, royale, royale_end, royale_replay};
use super::rig::{Rig, played};
use crate::Launch;
use crate::app::Event;
use crate::input::{Action, Input};
use crate::online::LinkEvent;
use crate::theme::{Colours, Theme, ThemeName};

#[test]
fn the_home_screen_starts_a_royale_against_bots() {
    let welcome = json!({"welcome": {"protocol": 2, "name": "ana", "token": "t", "in_match": false}});
    let rig = Rig::new(Launch::Home).keys("\nwa").see("16, a Royale").keys("s\n");
    let wanted =
        ClientMessage::ChallengeBots { game: Game::Classic, mode: Mode::Battle, level: Level::ALL[0], players: 16 };
    assert_eq!(rig.event(Event::Link(LinkEvent::Opened)).receive(welcome).sent().last(), Some(&wanted));
}

#[test]
fn the_players_board_is_as_large_as_in_a_duel_and_all_fifteen_others_fit_beside_it() {
    for (width, height) in [(80, 24), (120, 35), (200, 55)] {
        let cells = |rig: Rig| {
            let mut rig = rig.resized(width, height);
            rig.app.draw();
            (rig.place_of(Action::Press(Cell(7, 7))), rig)
        };
        let (in_duel, _) = cells(Rig::in_match(&played(Game::Match3, Mode::Battle, 2), Some(Side::First), 0));
        let (own, rig) = cells(in_royale(&royale(Game::Match3, Mode::Battle, 16, 1), Some(0)));
        assert_eq!(own, in_duel);
        let others = Vec::from_iter((1..16).map(|side| rig.place_of(Action::Pick(side))));
        for (place, spot) in others.iter().enumerate() {
            assert!(spot.x > own.right() && spot.right() <= width && spot.bottom() <= height - 3, "{spot} at {width}");
            assert!(others[..place].iter().all(|other| !other.intersects(*spot)));
        }
        assert_eq!(others[0].width > 10, width == 200);
    }
}

#[test]
fn the_smallest_board_shows_its_gems_with_no_colour() {
    let mut rig = in_royale(&royale(Game::Match3, Mode::Battle, 16, 1), Some(0));
    rig.app.context.theme = Theme::new(ThemeName::Mono, Colours::None);
    let text = rig.text();
    let spot = rig.place_of(Action::Pick(1));
    let rows = text.lines().skip(usize::from(spot.y) + 1).take(4);
    let faces = BTreeSet::from_iter(rows.flat_map(|row| row.chars().skip(spot.x.into()).take(8)));
    assert_eq!(String::from_iter(faces), "*=^ox", "{text}");
}

#[test]
fn a_move_shows_before_any_answer_and_an_attack_joins_the_queue() {
    let mut rig = in_royale(&royale(Game::Classic, Mode::Battle, 4, 1), Some(0)).wait(200);
    let before = rig.text();
    let mut rig = rig.keys("wd");
    assert_ne!(rig.text(), before);
    assert!(matches!(rig.sent()[0], ClientMessage::Play { seq: 2, .. }));
    let attack = json!({"royale_attack": {"from": 3, "to": 0, "amount": 2, "arrives_at": 700}});
    rig.receive(attack).see_no("attack stone").wait(600).see("attack stone in");
}

#[test]
fn the_target_is_marked_and_the_next_is_named_beforehand() {
    let rig = in_royale(&royale(Game::Match3, Mode::Battle, 4, 1), Some(0));
    rig.see("▸bo").see("You attack bo (cy in 10 s)").wait(10_000).see("▸cy").see_no("▸bo");
    in_royale(&royale(Game::Match3, Mode::Race, 4, 1), Some(0)).see_no("You attack");
}

#[test]
fn whoever_is_out_is_told_by_whom_and_then_watches_any_board_and_chats() {
    let exit = json!({"royale_exit": {"side": 0, "exit": {"at": 900, "reason": "knocked_out", "by": 2}}});
    let rig = in_royale(&royale(Game::Classic, Mode::Battle, 4, 4), Some(0)).receive(exit);
    let rig = rig.see("cy knocked you out at 0:00: 4th of 4.").keys("d").see("ana (you)").wait(2_000).see_no("score");
    let mut rig = rig.keys("d").see("bo score").keys("d").see("cy score").keys("\n").see_no("score").keys("tgg\n");
    assert!(matches!(&rig.sent()[..], [ClientMessage::Chat { text }] if &**text == "gg"));
}

#[test]
fn a_spectator_enlarges_a_board_with_a_click() {
    let mut rig = in_royale(&royale(Game::Blast, Mode::Race, 16, 1), None).see_no("score");
    let spot = rig.place_of(Action::Pick(15)).as_position();
    rig = rig.event(Event::Input(Input::Press(spot)));
    rig.see("pat score");
}

#[test]
fn every_name_in_the_result_can_be_selected_and_the_replay_is_archived() {
    let game = royale(Game::Classic, Mode::Battle, 16, 4);
    let over = finished(game.clone());
    let mut rig = in_royale(&game, Some(0)).receive(royale_end(&over)).wait(2_000).see("2. ana (you)").see("16. pat");
    assert_eq!(rig.sent(), [ClientMessage::Replay { id: "k3x9q2".parse().unwrap() }]);
    let mut rig = rig.receive(json!({"replay": {"id": "k3x9q2", "file": royale_replay(&over).to_bytes()}}));
    assert_eq!(rig.app.context.store.replays().latest(9), [royale_replay(&over)]);
    assert!(
        matches!(&rig.keys("w\n").see("Challenge").sent()[..], [ClientMessage::People { search }] if **search == *name(15))
    );
}

#[test]
fn a_replay_plays_to_its_result_and_back() {
    let replay = royale_replay(&finished(royale(Game::Chain, Mode::Battle, 5, 40)));
    let rig = Rig::new(Launch::Replay(Box::new(replay))).see("ana (you) score 0").see_no("5th");
    rig.keys("..").see("bo won, of 5").see("5th").keys(",,").see("score 0").see_no("5th");
}
