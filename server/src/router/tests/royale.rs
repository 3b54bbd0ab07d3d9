//! A Royale's room, as its players and spectators see it.

use tileduel_shared::bots::{Bot, Level};
use tileduel_shared::protocol::ClientMessage::{self, Leave, Ready, Resign, StartParty};
use tileduel_shared::protocol::ErrorCode::{Full, Malformed, OutOfPlace, Version};
use tileduel_shared::protocol::{Encoding, RoyaleEnd, RoyaleStart, ServerMessage, encode};
use tileduel_shared::replay::Replay;
use tileduel_shared::versus::Reason;
use tileduel_shared::{Direction, Game, Mode, Move, Side, Update};

use super::scene::{Scene, last};
use crate::limits::Limits;

/// A party whose Royale has just begun.
fn royale_of(players: u16, game: Game, mode: Mode) -> Scene {
    let (mut scene, _) = Scene::with_party(players);
    scene.send(1, scene.settings(|settings| (settings.game, settings.mode) = (game, mode)));
    scene.send(1, StartParty);
    scene
}

fn against_bots(players: u8) -> ClientMessage {
    ClientMessage::ChallengeBots { game: Game::Classic, mode: Mode::Battle, level: Level::ALL[1], players }
}

#[track_caller]
fn start(scene: &Scene, player: u16) -> RoyaleStart {
    *last!(scene, player, ServerMessage::Royale(start) => start).unwrap()
}

fn end(scene: &Scene, player: u16) -> Option<Box<RoyaleEnd>> {
    last!(scene, player, ServerMessage::RoyaleEnd(end) => end)
}

fn exits(scene: &Scene, player: u16) -> Vec<(u8, Reason)> {
    let exits = scene.heard(player).iter().filter_map(|message| match message {
        ServerMessage::RoyaleExit { side, exit } => Some((*side, exit.reason)),
        _ => None,
    });
    exits.collect()
}

/// A player's own side, as they last heard of it.
fn own_view(scene: &Scene, player: u16) -> Update {
    let side = player as u8 - 1;
    let views = scene.heard(player).iter().rev().find_map(|message| match message {
        ServerMessage::RoyaleUpdate(update) if update.side == side => Some(update.clone().into_update()),
        ServerMessage::Royale(start) => Some(start.sides[usize::from(side)].view(Side::First)),
        _ => None,
    });
    views.unwrap()
}

/// These players make a level 2 bot's move every `pace_ms`, if their board is free.
fn play_on(scene: &mut Scene, players: &[u16], pace_ms: u64, for_ms: u64) {
    let RoyaleStart { game, mode, .. } = start(scene, players[0]);
    let mut bot = Bot::new(game, mode, Level::ALL[1], 1);
    for _ in 0..for_ms / pace_ms {
        for &player in players {
            let view = own_view(scene, player);
            let is_free = view.at + view.locked_ms <= match_time(scene, player) && !view.status.done;
            if is_free && let Some(played) = bot.choose(&view) {
                scene.send(player, ClientMessage::Play { seq: view.seq + 1, played, at: None });
            }
        }
        scene.wait(pace_ms);
    }
}

fn match_time(scene: &Scene, player: u16) -> u32 {
    let RoyaleStart { clock_ms, server_ms, starts_in_ms, .. } = start(scene, player);
    clock_ms + scene.router.out.now.saturating_sub(server_ms + u64::from(starts_in_ms)) as u32
}

/// The places that the one stored result plays through to.
fn stored_places(scene: &Scene) -> Vec<u8> {
    let [result] = &scene.stored.results[..] else { panic!("one result") };
    let Replay::Royale(replay) = &result.replay else { panic!("a Royale") };
    replay.play().unwrap();
    replay.places.clone()
}

#[test]
fn nobody_can_abort_it_and_one_who_never_moves_comes_last_while_the_rest_play_on() {
    let mut scene = royale_of(3, Game::Classic, Mode::Battle);
    scene.assert_refused(1, ClientMessage::Abort, OutOfPlace, "only resign");
    scene.wait(3_000);
    play_on(&mut scene, &[2, 3], 1_000, 20_000);
    assert_eq!((exits(&scene, 2), end(&scene, 2)), (vec![(0, Reason::Aborted)], None));
    scene.send(3, Resign);
    scene.wait(300);
    assert_eq!((end(&scene, 1).unwrap().places, stored_places(&scene)), (vec![3, 1, 2], vec![3, 1, 2]));
}

#[test]
fn whoever_is_out_still_sees_the_others_and_chats() {
    let mut scene = royale_of(3, Game::Classic, Mode::Battle);
    scene.begin_play(&[1, 2, 3]);
    scene.send(1, Resign);
    play_on(&mut scene, &[2, 3], 500, 2_000);
    let seen = last!(scene, 1, ServerMessage::RoyaleUpdate(update) => update).unwrap();
    assert_eq!((seen.side, seen.target, &seen.board), (2, Some(1), &own_view(&scene, 3).board));
    scene.say(1, "well played");
    assert_eq!(scene.hearers_of("well played"), [1, 2, 3]);
}

#[test]
fn a_dropped_player_has_their_seat_for_thirty_seconds_while_the_rest_play_on() {
    let mut scene = royale_of(4, Game::Classic, Mode::Race);
    scene.begin_play(&[1, 2, 3, 4]);
    let board = own_view(&scene, 3).board;
    scene.drop_link(3);
    scene.drop_link(4);
    play_on(&mut scene, &[1, 2], 1_000, 29_000);
    assert_eq!(scene.say_hello(3, 1, [127, 0, 0, 1].into()).map(|(code, _)| code), Some(Version));
    scene.connect(3);
    let back = start(&scene, 3);
    assert_eq!((back.you, &back.sides[2].board, back.clock_ms), (Some(2), &board, 29_000));
    play_on(&mut scene, &[1, 2, 3], 1_000, 2_000);
    assert_eq!(exits(&scene, 1), [(3, Reason::Disconnected)]);

    scene.send(1, Resign);
    scene.send(2, Resign);
    scene.wait(300);
    scene.connect(4);
    assert_eq!(end(&scene, 4).unwrap().places[3], 4);
    assert!(last!(scene, 4, ServerMessage::Notice { text } => text).unwrap().contains("you took place 4 of 4"));
}

#[test]
fn it_resumes_from_the_journal_once_those_who_are_still_in_are_back() {
    for game in Game::ALL {
        let mut scene = royale_of(4, *game, Mode::Battle);
        scene.wait(3_000);
        play_on(&mut scene, &[1, 2, 3, 4], 500, 10_000);
        scene.send(4, Resign);
        scene.wait(500);
        let boards = [1, 2, 3].map(|player| own_view(&scene, player).board);
        scene.crash(5);
        scene.connect(1);
        scene.connect(2);
        assert_eq!(start(&scene, 1).paused_ms, Some(15_000));
        scene.connect(3);
        let resumed = start(&scene, 1);
        assert_eq!((resumed.paused_ms, resumed.starts_in_ms, resumed.exits.still_in()), (None, 3_000, 3));
        assert_eq!([1, 2, 3].map(|player| own_view(&scene, player).board), boards, "{game}");
        scene.wait(3_000);
        for player in [1, 2] {
            play_on(&mut scene, &[player, 3], 500, 1_000);
            scene.send(player, Resign);
        }
        scene.wait(300);
        assert_eq!((stored_places(&scene), scene.party(1).table.len()), (vec![3, 2, 1, 4], 4), "{game}");
    }
}

#[test]
fn after_a_restart_it_waits_fifteen_seconds_for_the_rest_and_a_minute_for_anyone() {
    let mut scene = royale_of(3, Game::Classic, Mode::Battle);
    scene.begin_play(&[1, 2, 3]);
    scene.restart(0);
    scene.wait(40_000);
    scene.connect(1);
    scene.wait(15_000);
    let resumed = start(&scene, 1);
    let are_down = Vec::from_iter(resumed.sides.iter().map(|seat| seat.status.away_until.is_some()));
    assert_eq!((resumed.paused_ms, are_down), (None, vec![false, true, true]));

    scene.restart(0);
    scene.wait(60_000);
    scene.connect(1);
    assert_eq!(end(&scene, 1).unwrap().reason, Reason::Interrupted);
    assert_eq!(stored_places(&scene).len(), 3);
}

#[test]
fn its_clock_stands_still_through_a_stall() {
    let mut scene = royale_of(3, Game::Classic, Mode::Battle);
    scene.begin_play(&[1, 2, 3]);
    scene.wait(1_000);
    scene.router.set_clock(60_000);
    scene.carry_out();
    assert!(start(&scene, 1).paused_ms.is_some());
    scene.wait(2_000);
    let resumed = start(&scene, 1);
    assert_eq!((resumed.paused_ms, resumed.clock_ms, resumed.exits.still_in()), (None, 1_000, 3));
}

#[test]
fn others_get_a_sides_newest_update_four_times_a_second_and_its_player_every_one() {
    let (mut scene, _) = Scene::with_party(4);
    scene.send(4, ClientMessage::SitOut { watch: true });
    scene.send(1, StartParty);
    scene.wait(3_000);
    for (seq, direction) in (1..=20).zip(Direction::ALL.into_iter().cycle()) {
        scene.send(1, ClientMessage::Play { seq, played: Move::Slide(direction), at: None });
        scene.wait(100);
    }
    let is_update = |message: &&ServerMessage| matches!(message, ServerMessage::RoyaleUpdate(_));
    assert_eq!([1, 2, 4].map(|player| scene.heard(player).iter().filter(is_update).count()), [20, 8, 8]);
    assert_eq!(last!(scene, 4, ServerMessage::RoyaleUpdate(update) => update.seq), Some(20));
}

#[test]
fn each_of_sixteen_players_at_the_fastest_pace_is_sent_under_four_kilobytes_a_second() {
    const FRAME_HEADER: usize = 2;
    for &game in Game::ALL {
        let mut scene = royale_of(16, game, Mode::Battle);
        scene.wait(3_000);
        let before = scene.heard(1).len();
        play_on(&mut scene, &Vec::from_iter(1..=16), 100, 10_000);
        let sizes =
            scene.heard(1)[before..].iter().map(|message| encode(message, Encoding::Binary).len() + FRAME_HEADER);
        let a_second = sizes.sum::<usize>() / 10;
        assert!(a_second <= 4_000, "{game}: {a_second}");
    }
}

#[test]
fn it_ends_and_leaves_nothing_behind_when_everyone_has_left_or_dropped() {
    for is_drop in [false, true] {
        let (mut scene, _) = Scene::with_party(2);
        scene.send(1, scene.settings(|settings| settings.bots = 2));
        scene.send(1, StartParty);
        scene.begin_play(&[1, 2]);
        for player in [1, 2] {
            if !is_drop {
                scene.send(player, Leave);
                assert!(scene.heard(player).contains(&ServerMessage::RoyaleLeft));
            }
            scene.drop_link(player);
        }
        scene.wait(if is_drop { 300_000 } else { 0 });
        assert_eq!((stored_places(&scene).len(), scene.router.is_empty()), (4, true));
    }
}

#[test]
fn a_party_that_is_ready_does_not_wait_for_bots_to_finish() {
    for last_words in [&[Resign, Ready][..], &[Leave]] {
        let (mut scene, _) = Scene::with_party(2);
        scene.send(1, scene.settings(|settings| settings.bots = 2));
        scene.send(1, StartParty);
        let first = start(&scene, 1).id;
        scene.begin_play(&[1, 2]);
        scene.send(1, Resign);
        scene.send(1, Ready);
        assert_eq!(end(&scene, 1), None);
        for message in last_words {
            scene.send(2, message.clone());
        }
        assert_eq!(end(&scene, 1).map(|end| (end.id, end.reason)), Some((first, Reason::Resigned)));
        assert_ne!(start(&scene, 1).id, first);
    }
}

#[test]
fn against_bots_it_can_be_paused_and_is_played_to_its_end_and_its_replay() {
    let mut scene = Scene::new(1);
    scene.send(1, against_bots(8));
    scene.begin_play(&[1]);
    scene.send(1, ClientMessage::Pause);
    scene.wait(60_000);
    scene.send(1, ClientMessage::Resume);
    assert_eq!((start(&scene, 1).clock_ms, start(&scene, 1).sides.len()), (0, 8));
    scene.wait(300_000);
    let end = end(&scene, 1).unwrap();
    assert_eq!((end.reason, end.places[0], stored_places(&scene)), (Reason::KnockedOut, 8, end.places.clone()));
    scene.send(1, ClientMessage::Replay { id: end.id });
    assert_eq!(
        last!(scene, 1, ServerMessage::Replay { file, .. } => file),
        Some(scene.stored.results[0].replay.to_bytes())
    );
}

#[test]
fn between_people_it_cannot_be_paused() {
    royale_of(3, Game::Classic, Mode::Race).assert_refused(1, ClientMessage::Pause, OutOfPlace, "built-in bots");
}

#[test]
fn each_of_its_bots_counts_against_the_servers_limit_for_as_long_as_it_plays() {
    let mut scene = Scene::with_limits(2, Limits { bot_matches: 3.try_into().unwrap(), ..Limits::default() });
    for players in [1, 17] {
        scene.assert_refused(1, against_bots(players), Malformed, "2 to 16 players");
    }
    let code = scene.open_party(1);
    scene.join(2, &code);
    scene.send(1, scene.settings(|settings| settings.bots = 2));
    scene.send(1, StartParty);
    scene.send(1, Resign);
    scene.assert_refused(1, against_bots(3), Full, "only 1 of its bots free");
    scene.send(2, Leave);
    scene.send(1, against_bots(4));
}

#[test]
fn the_host_can_end_a_royale_but_only_once_nobody_but_bots_is_in_it() {
    let (mut scene, _) = Scene::with_party(2);
    scene.send(1, scene.settings(|settings| settings.bots = 2));
    scene.send(1, StartParty);
    scene.send(1, Resign);
    scene.send(1, StartParty);
    assert_eq!(end(&scene, 1), None);
    scene.send(2, Resign);
    assert_eq!(end(&scene, 1).map(|end| end.reason), Some(Reason::Resigned));
}
