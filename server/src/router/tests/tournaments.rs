//! Tournaments, with all three parts at work.

use std::net::Ipv4Addr;

use serde_json::json;
use tileduel_shared::protocol::{
    ClientMessage, Entrant, EntrantState, ErrorCode, Hello, Phase, ServerMessage, Start, Tournament, TournamentPlan,
};
use tileduel_shared::{Game, Mode, Text, TournamentId};

use super::scene::{Scene, last, name};
use crate::events::{Answer, Command, HostRequest, Order, Penalty, RoomId, Saved, Target};
use crate::settings::Settings;

fn plan() -> TournamentPlan {
    serde_json::from_value(json!({"name": "Cup", "game": "2048", "mode": "battle", "minutes": 5, "starts_in_s": 0}))
        .unwrap()
}

#[track_caller]
fn shown(scene: &Scene, player: u16) -> Tournament {
    *last!(scene, player, ServerMessage::Tournament(tournament) => tournament).expect("they are shown a tournament")
}

#[track_caller]
fn open(scene: &mut Scene, opener: u16, plan: TournamentPlan) -> TournamentId {
    scene.send(opener, ClientMessage::OpenTournament(plan));
    shown(scene, opener).id
}

/// Player 1 has opened it, and players 1 to `entrants` have entered. One more stands by.
fn entered(entrants: u16, plan: TournamentPlan) -> (Scene, TournamentId) {
    let mut scene = Scene::new(entrants + 1);
    let id = open(&mut scene, 1, plan);
    for player in 1..=entrants {
        scene.send(player, ClientMessage::EnterTournament { id });
    }
    (scene, id)
}

#[track_caller]
fn look(scene: &mut Scene, player: u16, id: TournamentId) -> Tournament {
    scene.send(player, ClientMessage::ShowTournament { id, page: 0 });
    shown(scene, player)
}

#[track_caller]
fn own(scene: &mut Scene, player: u16, id: TournamentId) -> Entrant {
    look(scene, player, id).you.expect("they are in the standings")
}

fn start_of(scene: &Scene, player: u16) -> Option<Box<Start>> {
    last!(scene, player, ServerMessage::Start(start) => start).filter(|start| start.you.is_some())
}

/// Gives how long it took, and the opponent.
#[track_caller]
fn until_start(scene: &mut Scene, player: u16) -> (u64, u16) {
    scene.forget_heard();
    for waited in (100..60_000).step_by(100) {
        scene.wait(100);
        if let Some(start) = start_of(scene, player) {
            return (waited, start.sides[start.you.unwrap().other()].name[1..].parse().unwrap());
        }
    }
    panic!("p{player} was never paired");
}

#[track_caller]
fn assert_not_paired(scene: &mut Scene, player: u16, ms: u64) {
    scene.forget_heard();
    scene.wait(ms);
    assert_eq!(start_of(scene, player), None);
}

/// Plays the next match of the only two entrants.
fn beat(scene: &mut Scene, winner: u16, loser: u16) {
    until_start(scene, winner);
    scene.play_out(&[loser, winner]);
}

#[test]
fn two_are_warned_play_see_their_result_and_meet_again_after_20_s() {
    let (mut scene, id) = entered(2, plan());
    let (waited, opponent) = until_start(&mut scene, 1);
    assert!((5_000..=6_000).contains(&waited) && opponent == 2, "{waited}");
    assert!(last!(scene, 1, ServerMessage::Paired { starts_in_ms, .. } => starts_in_ms).is_some_and(|ms| ms >= 3_000));
    assert_eq!(shown(&scene, 1).you.unwrap().playing, Some(start_of(&scene, 1).unwrap().id));
    scene.play_out(&[2, 1]);
    scene.assert_refused(1, ClientMessage::Rematch, ErrorCode::OutOfPlace, "no rematch");
    scene.wait(500);
    assert_eq!(
        Vec::from_iter(shown(&scene, 2).standings.iter().map(|row| (row.name.clone(), row.points))),
        [(name(1), 2), (name(2), 0)]
    );
    assert!((22_000..=24_000).contains(&until_start(&mut scene, 1).0));
    scene.play_out(&[2, 1]);
    beat(&mut scene, 1, 2);
    beat(&mut scene, 2, 1);
    assert_eq!(json!(own(&mut scene, 1, id).results), "WWWL");
    assert_eq!([1, 2].map(|player| own(&mut scene, player, id).points), [8, 2]);
}

#[test]
fn of_three_each_sits_out_in_turn_and_the_next_match_comes_5_s_after_a_result() {
    let (mut scene, _) = entered(3, plan());
    scene.wait(6_000);
    let mut out = Vec::new();
    for _ in 0..8 {
        let (playing, resting): (Vec<u16>, Vec<u16>) = (1..=3).partition(|&player| start_of(&scene, player).is_some());
        out.push(resting[0]);
        scene.play_out(&playing);
        let (waited, _) = until_start(&mut scene, resting[0]);
        assert!((4_600..=5_600).contains(&waited), "{waited}");
    }
    assert!(out.windows(2).all(|pair| pair[0] != pair[1]), "{out:?}");
}

#[test]
fn ties_go_to_the_stronger_opposition() {
    let (mut scene, id) = entered(4, plan());
    assert_eq!(until_start(&mut scene, 1).1, 2);
    scene.begin_play(&[1, 2, 3, 4]);
    for player in [1, 3] {
        scene.send(player, ClientMessage::PauseTournament { id });
    }
    for player in [2, 4] {
        scene.send(player, ClientMessage::Resign);
    }
    beat(&mut scene, 4, 2);
    let standings = look(&mut scene, 1, id).standings;
    let order = Vec::from_iter(standings.iter().map(|row| (&*row.name, row.points, row.opposition)));
    assert_eq!(order, [("p3", 2, 200), ("p4", 2, 100), ("p1", 2, 0), ("p2", 0, 200)]);
}

#[test]
fn whoever_does_not_move_or_aborts_loses_and_is_paused() {
    for (movers, aborts, points) in [(&[1][..], false, [2, 0]), (&[], true, [2, 0]), (&[], false, [0, 0])] {
        let (mut scene, id) = entered(2, plan());
        until_start(&mut scene, 1);
        scene.begin_play(movers);
        if aborts {
            scene.send(2, ClientMessage::Abort);
        }
        scene.wait(16_000);
        for (player, points) in [1, 2].into_iter().zip(points) {
            let own = own(&mut scene, player, id);
            let (state, results) = if points == 0 { (EntrantState::Paused, "L") } else { (EntrantState::Active, "W") };
            assert_eq!((own.points, own.state, json!(own.results)), (points, state, json!(results)));
        }
        assert_not_paired(&mut scene, 1, 40_000);
    }
}

#[test]
fn an_entrant_comes_late_pauses_leaves_and_returns_with_their_points() {
    let (mut scene, id) = entered(1, plan());
    scene.wait(30_000);
    let code = shown(&scene, 1).code;
    scene.send(2, ClientMessage::Join { code });
    beat(&mut scene, 2, 1);
    for step_out in [ClientMessage::PauseTournament { id }, ClientMessage::LeaveTournament { id }] {
        scene.send(2, step_out);
        assert_not_paired(&mut scene, 1, 30_000);
    }
    scene.drop_link(2);
    scene.connect(2);
    scene.send(2, ClientMessage::EnterTournament { id });
    assert_eq!(shown(&scene, 2).you.unwrap().points, 2);
    assert_eq!(until_start(&mut scene, 1).1, 2);
}

#[test]
fn someone_who_leaves_before_playing_is_out_of_the_standings() {
    let (mut scene, id) = entered(2, TournamentPlan { starts_in_s: 60, ..plan() });
    scene.send(2, ClientMessage::LeaveTournament { id });
    assert_eq!((shown(&scene, 2).entrants, shown(&scene, 2).you), (1, None));
    scene.assert_refused(2, ClientMessage::PauseTournament { id }, ErrorCode::OutOfPlace, "not entered");
}

#[test]
fn entrants_are_taken_from_a_party_or_a_seek_but_never_from_a_match() {
    let (mut scene, _) = entered(2, TournamentPlan { starts_in_s: 1, ..plan() });
    scene.open_party(1);
    for player in [2, 3] {
        scene.send(player, ClientMessage::Seek { game: Game::Classic, mode: Mode::Race });
    }
    scene.begin_play(&[2, 3]);
    assert_not_paired(&mut scene, 1, 20_000);
    scene.send(3, ClientMessage::Resign);
    scene.wait(500);
    scene.send(2, ClientMessage::Seek { game: Game::Chain, mode: Mode::Race });
    assert_eq!(until_start(&mut scene, 1).1, 2);
    assert!(scene.heard(1).iter().any(|message| matches!(message, ServerMessage::PartyLeft { .. })));
}

#[test]
fn a_pair_of_whom_one_drops_out_during_the_warning_costs_nobody_anything() {
    let drop_outs: [fn(&mut Scene, TournamentId); 3] = [
        |scene, _| scene.drop_link(2),
        |scene, id| scene.send(2, ClientMessage::PauseTournament { id }),
        |scene, _| {
            scene.send(
                2,
                ClientMessage::Challenge { game: Game::Classic, mode: Mode::Race, level: 1.try_into().unwrap() },
            )
        },
    ];
    for drop_out in drop_outs {
        let (mut scene, id) = entered(2, plan());
        scene.wait(2_000);
        drop_out(&mut scene, id);
        assert_not_paired(&mut scene, 1, 8_000);
        assert!(last!(scene, 1, ServerMessage::Notice { text } => text).unwrap().contains("dropped out"));
        assert!(look(&mut scene, 1, id).standings.iter().all(|row| row.results.is_empty()));
        scene.send(3, ClientMessage::EnterTournament { id });
        assert_eq!(until_start(&mut scene, 1).1, 3);
    }
}

#[test]
fn a_leave_that_crosses_the_start_gives_nothing_up_and_a_later_one_does() {
    let (mut scene, id) = entered(2, plan());
    until_start(&mut scene, 1);
    scene.send(1, ClientMessage::Leave);
    scene.begin_play(&[1, 2]);
    assert!(own(&mut scene, 1, id).playing.is_some());
    scene.send(1, ClientMessage::Leave);
    scene.wait(500);
    assert_eq!(own(&mut scene, 2, id).points, 2);
}

#[test]
fn pairing_closes_and_a_match_that_outlasts_the_clock_counts_towards_the_podium() {
    let (mut scene, id) = entered(1, TournamentPlan { mode: Mode::Race, ..plan() });
    scene.wait(262_000);
    scene.send(2, ClientMessage::EnterTournament { id });
    until_start(&mut scene, 1);
    scene.wait(10_000);
    scene.assert_refused(2, ClientMessage::CancelTournament { id }, ErrorCode::OutOfPlace, "only whoever opened");
    scene.connect(3);
    scene.assert_refused(3, ClientMessage::EnterTournament { id }, ErrorCode::OutOfPlace, "about to end");
    scene.begin_play(&[1, 2]);
    scene.wait(25_000);
    assert_eq!((shown(&scene, 1).phase, look(&mut scene, 1, id).ends_in_ms), (Phase::Closing, 0));
    scene.send(1, ClientMessage::Resign);
    scene.wait(2_000);
    let podium =
        |tournament: Tournament| (tournament.phase, Vec::from_iter(tournament.podium.into_iter().map(|row| row.name)));
    assert_eq!(podium(shown(&scene, 1)), (Phase::Finished, vec![name(2)]));
    assert_eq!(
        Vec::from_iter(scene.stored.podium.iter().map(|place| (place.account.0, place.place, place.entrants))),
        [(2, 1, 2)]
    );
    scene.crash(86_400);
    scene.connect(3);
    assert_eq!(podium(look(&mut scene, 3, id)), (Phase::Finished, vec![name(2)]));
    scene.assert_refused(3, ClientMessage::EnterTournament { id }, ErrorCode::OutOfPlace, "is over");
}

#[test]
fn a_crash_loses_no_points_and_no_match_and_its_time_is_given_back() {
    let (mut scene, id) = entered(2, plan());
    beat(&mut scene, 1, 2);
    until_start(&mut scene, 1);
    scene.begin_play(&[1, 2]);
    scene.wait(1_000);
    let before = look(&mut scene, 1, id);
    scene.crash(3_600);
    for player in [1, 2] {
        scene.connect(player);
    }
    let after = shown(&scene, 2);
    assert_eq!((&after.standings, &after.live), (&before.standings, &before.live));
    assert!((before.ends_in_ms..=before.ends_in_ms + 1_000).contains(&after.ends_in_ms));
    scene.send(2, ClientMessage::Resign);
    scene.wait(4_000);
    scene.crash(1);
    scene.connect(1);
    assert_eq!(json!(own(&mut scene, 1, id).results), "WW");
}

#[test]
fn a_stall_is_given_back_and_a_start_that_was_missed_comes_with_the_server() {
    let (mut scene, id) = entered(1, TournamentPlan { starts_in_s: 100, ..plan() });
    scene.crash(40);
    scene.connect(1);
    assert_eq!(shown(&scene, 1).starts_in_ms, 60_000);
    scene.crash(1_000);
    scene.connect(1);
    scene.wait(10_000);
    scene.router.set_clock(70_000);
    assert_eq!((look(&mut scene, 1, id).phase, shown(&scene, 1).ends_in_ms), (Phase::Running, 290_000));
}

#[test]
fn what_the_database_did_not_take_is_written_again_and_a_result_brings_back_a_lost_entry() {
    for recovers in [true, false] {
        let (mut scene, id) = entered(1, plan());
        scene.keeps_nothing = true;
        scene.send(2, ClientMessage::EnterTournament { id });
        beat(&mut scene, 2, 1);
        scene.send(2, ClientMessage::PauseTournament { id });
        scene.keeps_nothing = !recovers;
        scene.wait(1_000);
        scene.crash(1);
        scene.connect(2);
        let own = own(&mut scene, 2, id);
        assert_eq!((own.points, own.state == EntrantState::Paused), (2, recovers));
    }
}

#[test]
fn guests_bots_and_old_clients_enter_only_where_they_may() {
    let mut scene = Scene::new(1);
    let local = Ipv4Addr::LOCALHOST.into();
    scene.greet(2, Hello { guest: true, ..Hello::new("") }, local);
    scene.greet(3, Hello { bot: true, ..Hello::new("p3") }, local);
    scene.connect_with_version_1(4);
    scene.assert_refused(2, ClientMessage::OpenTournament(plan()), ErrorCode::OutOfPlace, "a guest cannot");
    let id = open(&mut scene, 1, plan());
    scene.assert_refused(2, ClientMessage::EnterTournament { id }, ErrorCode::OutOfPlace, "not open to guests");
    scene.assert_refused(3, ClientMessage::EnterTournament { id }, ErrorCode::OutOfPlace, "not open to bots");
    let code = shown(&scene, 1).code;
    scene.assert_refused(4, ClientMessage::Join { code }, ErrorCode::NotFound, "update tileduel");
    let id = open(&mut scene, 1, TournamentPlan { guests: true, bots: true, ..plan() });
    for player in [2, 3] {
        scene.send(player, ClientMessage::EnterTournament { id });
    }
    assert_eq!(shown(&scene, 3).entrants, 2);
    scene.drop_link(3);
    scene.connect_with_version_1(3);
    assert_not_paired(&mut scene, 3, 10_000);
}

#[test]
fn a_plan_is_checked_and_a_player_has_two_at_most() {
    let mut scene = Scene::new(1);
    for (wrong, words) in [
        (TournamentPlan { minutes: 4, ..plan() }, "5 to 180 minutes"),
        (TournamentPlan { minutes: 181, ..plan() }, "5 to 180 minutes"),
        (TournamentPlan { starts_in_s: u32::MAX, ..plan() }, "within 7 days"),
        (TournamentPlan { name: Text::new(" \u{1b}"), ..plan() }, "1 to 40 columns"),
        (TournamentPlan { name: Text::new("十".repeat(21)), ..plan() }, "not 42"),
    ] {
        scene.assert_refused(1, ClientMessage::OpenTournament(wrong), ErrorCode::Malformed, words);
    }
    let [id, _] = [(); 2].map(|()| open(&mut scene, 1, TournamentPlan { minutes: 180, ..plan() }));
    scene.assert_refused(1, ClientMessage::OpenTournament(plan()), ErrorCode::Full, "you have 2");
    scene.send(1, ClientMessage::CancelTournament { id });
    open(&mut scene, 1, plan());
}

#[test]
fn a_private_tournament_and_its_matches_are_listed_nowhere_and_its_code_is_a_guess() {
    for private in [false, true] {
        let (mut scene, _) = entered(2, TournamentPlan { private, rated: private, ..plan() });
        until_start(&mut scene, 1);
        assert_eq!(start_of(&scene, 1).unwrap().rated, private);
        scene.send(3, ClientMessage::List);
        let listed = last!(scene, 3, ServerMessage::LobbyChanged(changes) => changes).unwrap().tournaments.unwrap();
        assert_eq!([listed.len(), scene.router.lists().unwrap().live.len()], [usize::from(!private); 2]);
        let by_code = shown(&scene, 1).code.to_string().parse().unwrap();
        assert_eq!(look(&mut scene, 3, by_code).entrants, 2);
        let guess = ClientMessage::ShowTournament { id: "wolf-wolf-10".parse().unwrap(), page: 0 };
        let refusals = Vec::from_iter((0..11).map(|_| scene.ask(3, guess.clone()).unwrap().0));
        assert_eq!(refusals[9..], [ErrorCode::NotFound, ErrorCode::TooFast]);
    }
}

#[test]
fn someone_who_is_removed_stays_out_and_silent_and_their_opponents_keep_their_points() {
    let (mut scene, id) = entered(2, plan());
    let say = |text| ClientMessage::TournamentChat { text: Text::new(text) };
    beat(&mut scene, 1, 2);
    look(&mut scene, 3, id);
    scene.send(2, say("hello"));
    assert_eq!(scene.hearers_of("hello"), [1, 2, 3]);
    scene.assert_refused(3, say("boo"), ErrorCode::OutOfPlace, "only a tournament's entrants");
    scene.assert_refused(
        2,
        ClientMessage::RemoveEntrant { id, name: name(1) },
        ErrorCode::OutOfPlace,
        "only whoever opened",
    );
    scene.send(1, ClientMessage::RemoveEntrant { id, name: "P2".parse().unwrap() });
    scene.crash(1);
    for player in [1, 2] {
        scene.connect(player);
    }
    assert_eq!(Vec::from_iter(look(&mut scene, 2, id).standings.iter().map(|row| row.points)), [2]);
    scene.assert_refused(2, ClientMessage::EnterTournament { id }, ErrorCode::OutOfPlace, "removed");
    scene.assert_refused(2, say("boo"), ErrorCode::OutOfPlace, "only a tournament's entrants");
}

#[test]
fn a_ban_takes_a_name_and_its_match_off_the_screen() {
    let (mut scene, id) = entered(2, plan());
    until_start(&mut scene, 1);
    let (penalty, target) = (Penalty::Ban, Target::Name(name(2)));
    let order = Order { penalty, target, reason: Text::default(), seconds: None, spare_address: false };
    scene.ask_as_host(HostRequest::Impose(order, None)).unwrap();
    scene.send(3, ClientMessage::Join { code: id.to_string().into() });
    let Tournament { standings, live, .. } = shown(&scene, 3);
    assert_eq!((Vec::from_iter(standings.into_iter().map(|row| row.name)), live), (vec![name(1), name(3)], vec![]));
}

#[test]
fn a_block_keeps_chat_apart_and_dodges_no_opponent() {
    let (mut scene, _) = entered(2, plan());
    scene.send(1, ClientMessage::Block { name: name(2) });
    scene.send(2, ClientMessage::TournamentChat { text: Text::new("boo") });
    assert_eq!(scene.hearers_of("boo"), [2]);
    assert_eq!(until_start(&mut scene, 1).1, 2);
}

#[test]
fn one_that_is_called_off_pairs_nobody_and_has_no_podium() {
    let (mut scene, id) = entered(2, plan());
    beat(&mut scene, 1, 2);
    scene.wait(21_000);
    scene.send(1, ClientMessage::CancelTournament { id });
    assert!(last!(scene, 2, ServerMessage::Notice { text } => text).unwrap().contains("called off"));
    assert_not_paired(&mut scene, 2, 30_000);
    assert_eq!((shown(&scene, 2).phase, shown(&scene, 2).podium), (Phase::Cancelled, vec![]));
}

#[test]
fn the_host_can_keep_tournaments_to_a_schedule_which_a_restart_does_not_repeat() {
    let hourly = json!({"name": "Hourly", "game": "blast", "minutes": 20, "every": "hour", "at": ":30"});
    let tournaments = vec![serde_json::from_value(hourly).unwrap()];
    let mut scene =
        Scene::with_settings(1, Settings { only_host_opens_tournaments: true, tournaments, ..Settings::default() });
    scene.assert_refused(1, ClientMessage::OpenTournament(plan()), ErrorCode::OutOfPlace, "only the host");
    let listed = |scene: &mut Scene| {
        scene.wait(1_000);
        scene.ask_as_host(HostRequest::Command(Command::Tournaments)).unwrap()
    };
    let first = listed(&mut scene);
    assert!(first.contains("Hourly\tBlast Battle\tstarts in 30 min") && first.lines().count() == 1, "{first}");
    scene.crash(1);
    assert_eq!(listed(&mut scene), first);
    scene.ask_as_host(HostRequest::Command(Command::CancelTournament(first[..10].parse().unwrap()))).unwrap();
    scene.restart(1);
    assert_eq!(listed(&mut scene), "no tournament is on or to come");
    scene.crash(1_800);
    assert!(listed(&mut scene).contains("starts in 60 min"));
}

#[test]
fn a_crowd_gets_one_page_its_own_row_and_every_change_in_the_end() {
    let (mut scene, id) = entered(600, TournamentPlan { starts_in_s: 5, ..plan() });
    scene.wait(4_000);
    scene.send(1, ClientMessage::ShowTournament { id, page: u32::MAX });
    assert_eq!((shown(&scene, 1).page, shown(&scene, 1).standings[24].place), (23, 600));
    scene.wait(10_000);
    for player in 2..=600 {
        let Tournament { standings, you, live, live_count, .. } = shown(&scene, player);
        assert_eq!((standings.len(), you.unwrap().place, live.len(), live_count), (25, player.into(), 10, 300));
    }
}

#[test]
fn a_result_that_is_stored_late_counts_once_though_the_lobby_never_had_its_match() {
    let (mut scene, id) = entered(2, plan());
    until_start(&mut scene, 1);
    scene.play_out(&[2, 1]);
    assert_eq!(own(&mut scene, 1, id).points, 2);
    let mut saved = Saved::unrated(&scene.stored.results[0]);
    saved.tournament.as_mut().unwrap().id = "spooled".parse().unwrap();
    for _ in 0..2 {
        scene.router.on_storage(Answer::Saved(RoomId(99), saved.clone()));
        assert_eq!(own(&mut scene, 1, id).points, 4);
    }
}
