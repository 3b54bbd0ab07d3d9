//! Parties, as their members see them.

use tileduel_shared::protocol::ClientMessage::{self, Join, Leave, Ready, RemoveMember, SitOut, StartParty, Unready};
use tileduel_shared::protocol::ErrorCode::{Full, Malformed, NotFound, OutOfPlace, TooFast};
use tileduel_shared::protocol::{Member, ServerMessage, Start};
use tileduel_shared::versus::Reason;
use tileduel_shared::{Game, Mode, Name, Side, Sides};

use super::scene::{Scene, last, name};
use crate::events::{Command, HostRequest};
use crate::limits::{Limit, Limits};

const OPEN: ClientMessage = ClientMessage::OpenParty { game: Game::Classic, mode: Mode::Battle, public: false };

fn members(scene: &Scene, player: u16, wanted: impl Fn(&Member) -> bool) -> Vec<Name> {
    scene.party(player).members.into_iter().filter(wanted).map(|member| member.name).collect()
}

fn duel(scene: &Scene, player: u16) -> Option<Box<Start>> {
    last!(scene, player, ServerMessage::Start(start) => start)
}

/// The player's side, and how many sides there are.
fn royale_seat(scene: &Scene, player: u16) -> Option<(Option<u8>, usize)> {
    last!(scene, player, ServerMessage::Royale(start) => (start.you, start.sides.len()))
}

fn has_left(scene: &Scene, player: u16) -> bool {
    last!(scene, player, ServerMessage::PartyLeft { .. } => ()).is_some()
}

#[test]
fn the_host_passes_to_whoever_has_been_there_longest_and_is_not_away() {
    let (mut scene, _) = Scene::with_party(4);
    assert_eq!(scene.party(4).host, name(1));
    scene.drop_link(2);
    scene.send(1, Leave);
    assert_eq!((scene.party(4).host, has_left(&scene, 1)), (name(3), true));
    scene.send(3, StartParty);
    assert_eq!(duel(&scene, 4).unwrap().sides.map(|seat| seat.name.clone()), Sides([3, 4].map(name)));
}

#[test]
fn a_dropped_member_keeps_their_place_for_twenty_seconds_and_the_code_works_after_that() {
    let (mut scene, code) = Scene::with_party(2);
    scene.drop_link(1);
    scene.wait(19_500);
    assert_eq!(members(&scene, 2, |member| member.away), [name(1)]);
    scene.connect(1);
    assert_eq!((scene.party(1).host, members(&scene, 2, |member| member.away)), (name(1), vec![]));

    scene.drop_link(1);
    scene.wait(20_000);
    assert_eq!(members(&scene, 2, |_| true), [name(2)]);
    scene.connect(1);
    scene.join(1, &code);
    assert_eq!((scene.party(1).host, scene.party(1).members.len()), (name(2), 2));
}

#[test]
fn only_the_host_changes_a_party_and_only_between_matches() {
    let (mut scene, _) = Scene::with_party(3);
    let chain = scene.settings(|settings| settings.game = Game::Chain);
    for message in [chain.clone(), StartParty, RemoveMember { name: name(3) }] {
        scene.assert_refused(2, message, OutOfPlace, "only the party's host");
    }
    scene.send(1, SitOut { watch: true });
    scene.send(1, StartParty);
    for message in [chain.clone(), StartParty, RemoveMember { name: name(3) }] {
        scene.assert_refused(1, message, OutOfPlace, "once it has ended");
    }
    scene.play_out(&[2, 3]);
    scene.send(1, chain);
    scene.send(1, StartParty);
    assert_eq!(duel(&scene, 3).unwrap().game, Game::Chain);
}

#[test]
fn a_match_starts_once_all_who_play_are_ready_for_the_settings_as_they_stand() {
    let (mut scene, _) = Scene::with_party(3);
    scene.send(3, SitOut { watch: true });
    scene.send(2, Ready);
    scene.send(1, scene.settings(|settings| settings.mode = Mode::Race));
    scene.send(1, Ready);
    scene.send(1, Unready);
    scene.send(2, Ready);
    assert_eq!((scene.party(1).live, members(&scene, 1, |member| member.ready)), (None, vec![name(2)]));
    scene.send(1, Ready);
    let starts = [1, 2, 3].map(|player| duel(&scene, player).unwrap());
    assert_eq!(starts.each_ref().map(|start| start.you), [Some(Side::First), Some(Side::Second), None]);
    assert_eq!((starts[0].mode, Some(starts[0].id)), (Mode::Race, scene.party(3).live));
}

#[test]
fn a_match_needs_two_and_bots_make_up_the_number() {
    let (mut scene, _) = Scene::with_party(1);
    scene.send(1, Ready);
    scene.assert_refused(1, StartParty, OutOfPlace, "a match needs two");
    scene.send(1, scene.settings(|settings| settings.bots = 3));
    scene.send(1, SitOut { watch: true });
    scene.assert_refused(1, StartParty, OutOfPlace, "nobody would play");
    scene.send(1, SitOut { watch: false });
    scene.send(1, Ready);
    assert_eq!(royale_seat(&scene, 1), Some((Some(0), 4)));
}

#[test]
fn a_series_is_unrated_has_a_declared_winner_and_then_begins_again() {
    let (mut scene, _) = Scene::with_party(2);
    let mut standings = Vec::new();
    for worst_first in [[2, 1], [1, 2], [1, 2], [2, 1]] {
        scene.send(1, Ready);
        scene.send(2, Ready);
        let start = duel(&scene, 1).unwrap();
        assert!(!start.rated);
        scene.play_out(&worst_first);
        let series = scene.party(1).series.unwrap();
        standings.push((start.tally.0, series.wins, series.winner));
    }
    let expected =
        [([0, 0], [1, 0], None), ([1, 0], [1, 1], None), ([1, 1], [1, 2], Some(name(2))), ([0, 0], [1, 0], None)];
    assert_eq!(standings, expected);
    assert_eq!(
        Vec::from_iter(scene.stored.results.iter().map(|result| (result.rated, result.private))),
        [(false, true); 4]
    );
    scene.assert_refused(1, ClientMessage::Rematch, OutOfPlace, "no rematch");
}

#[test]
fn the_table_gives_a_point_for_each_player_beaten_and_nothing_for_an_abort() {
    let (mut scene, _) = Scene::with_party(3);
    scene.send(1, StartParty);
    scene.play_out(&[1, 3, 2]);
    scene.send(1, StartParty);
    scene.wait(19_000);
    assert_eq!(last!(scene, 1, ServerMessage::RoyaleEnd(end) => end.reason), Some(Reason::Aborted));
    let table =
        Vec::from_iter(scene.party(1).table.into_iter().map(|row| (row.name, row.played, row.wins, row.points)));
    assert_eq!(table, [(name(2), 1, 1, 2), (name(3), 1, 0, 1), (name(1), 1, 0, 0)]);
}

#[test]
fn a_latecomer_watches_and_is_in_the_next_match() {
    let (mut scene, code) = Scene::with_party(2);
    scene.send(1, StartParty);
    scene.connect(3);
    scene.join(3, &code);
    let watched = duel(&scene, 3).unwrap();
    assert_eq!(watched.you, None);
    scene.send(3, ClientMessage::Watch { id: watched.id });
    scene.send(3, Ready);
    scene.play_out(&[1, 2]);
    scene.send(1, Ready);
    scene.send(2, Ready);
    assert_eq!(royale_seat(&scene, 3), Some((Some(2), 3)));
}

#[test]
fn the_seventeenth_member_watches_until_a_seat_is_free_and_bots_take_none_from_people() {
    let (mut scene, _) = Scene::with_party(17);
    assert_eq!(members(&scene, 1, |member| !member.plays), [name(17)]);
    scene.send(5, SitOut { watch: true });
    assert_eq!(members(&scene, 1, |member| !member.plays), [name(5)]);
    scene.send(5, SitOut { watch: false });
    scene.send(1, scene.settings(|settings| settings.bots = 15));
    for player in 1..=16 {
        scene.send(player, Ready);
    }
    assert_eq!([16, 17].map(|player| royale_seat(&scene, player)), [Some((Some(15), 16)), Some((None, 16))]);
}

#[test]
fn whoever_is_removed_is_told_and_cannot_come_back_even_after_a_restart() {
    let (mut scene, code) = Scene::with_party(3);
    scene.assert_refused(1, RemoveMember { name: name(1) }, NotFound, "no guest of this party");
    scene.send(1, RemoveMember { name: Name::fitting("P2") });
    let cause = last!(scene, 2, ServerMessage::PartyLeft { cause: Some(cause) } => cause).unwrap();
    assert!(cause.contains("removed you"));
    assert_eq!(members(&scene, 3, |_| true), [1, 3].map(name));
    scene.restart(0);
    scene.connect(2);
    scene.assert_refused(2, Join { code }, OutOfPlace, "removed you");
}

#[test]
fn a_party_has_one_chat_for_its_players_and_watchers_alone() {
    let (mut scene, _) = Scene::with_party(3);
    scene.connect(4);
    scene.say(2, "before");
    scene.send(3, SitOut { watch: true });
    scene.send(1, StartParty);
    scene.say(1, "playing");
    scene.say(3, "watching");
    assert_eq!(["before", "playing", "watching"].map(|line| scene.hearers_of(line)), [[1, 2, 3]; 3]);
}

#[test]
fn a_party_and_its_matches_are_listed_only_if_its_host_says_so() {
    for public in [false, true] {
        let (mut scene, code) = Scene::with_party(3);
        scene.send(1, scene.settings(|settings| settings.public = public));
        scene.send(1, StartParty);
        scene.connect(4);
        scene.send(4, ClientMessage::List);
        let lists = last!(scene, 4, ServerMessage::LobbyChanged(changes) => changes).unwrap();
        let codes = Vec::from_iter(lists.parties.unwrap().into_iter().map(|party| party.code));
        assert_eq!((codes == [code], lists.royales.unwrap().len()), (public, public.into()));
        scene.send(4, ClientMessage::Tv { step: 0 });
        assert_eq!(royale_seat(&scene, 4).is_some(), public);
    }
}

#[test]
fn going_elsewhere_leaves_a_party_unless_it_is_refused() {
    let (mut scene, _) = Scene::with_party(2);
    scene.assert_refused(2, ClientMessage::Follow { name: name(9) }, NotFound, "p9 is not online");
    assert!(!has_left(&scene, 2));
    scene.send(2, ClientMessage::Seek { game: Game::Chain, mode: Mode::Race });
    assert_eq!((has_left(&scene, 2), members(&scene, 1, |_| true)), (true, vec![name(1)]));
    scene.assert_refused(2, Ready, OutOfPlace, "you are in no party");
}

#[test]
fn an_empty_party_ends_after_an_hour_whether_the_server_runs_or_not() {
    let (mut scene, code) = Scene::with_party(1);
    scene.send(1, Leave);
    scene.wait(3_599_000);
    scene.join(1, &code);
    scene.send(1, Leave);
    scene.restart(3_000);
    scene.wait(599_000);
    assert_eq!(scene.stored.parties.len(), 1);
    scene.wait(1_000);
    scene.connect(1);
    scene.assert_refused(1, Join { code }, NotFound, "no invite has the code");
    assert!(scene.stored.parties.is_empty());
}

#[test]
fn a_series_goes_on_through_a_restart_or_a_crash_in_one_of_its_matches() {
    for stop in [Scene::restart, Scene::crash] {
        let (mut scene, _) = Scene::with_party(3);
        scene.send(3, SitOut { watch: true });
        scene.send(1, StartParty);
        scene.play_out(&[2, 1]);
        scene.send(1, StartParty);
        scene.begin_play(&[1, 2]);
        scene.wait(500);
        let before = scene.party(1);
        stop(&mut scene, 5);
        for player in [3, 2, 1] {
            scene.connect(player);
        }
        assert_eq!(scene.party(3), before);
        assert_eq!(duel(&scene, 3).map(|start| (Some(start.id), start.tally.0)), Some((before.live, [1, 0])));
        scene.wait(3_000);
        scene.send(2, ClientMessage::Resign);
        scene.wait(300);
        assert_eq!(scene.party(3).series.unwrap().winner, Some(name(1)));
    }
}

#[test]
fn after_a_restart_a_members_place_is_kept_for_a_minute() {
    let (mut scene, _) = Scene::with_party(2);
    scene.restart(0);
    scene.connect(2);
    let hosts = [59_500, 500].map(|ms| {
        scene.wait(ms);
        scene.party(2).host
    });
    assert_eq!(hosts, [1, 2].map(name));
}

#[test]
fn what_the_database_did_not_take_is_written_when_it_is_back() {
    let mut scene = Scene::new(1);
    scene.keeps_nothing = true;
    let code = scene.open_party(1);
    scene.send(1, ClientMessage::Block { name: name(2) });
    scene.wait(2_000);
    scene.keeps_nothing = false;
    scene.wait(500);
    scene.crash(0);
    scene.connect(1);
    assert_eq!(scene.party(1).code, code);
    assert_eq!(last!(scene, 1, ServerMessage::Contacts(contacts) => contacts.blocked), Some(vec![name(2)]));
}

#[test]
fn an_invite_of_version_1_leads_to_a_duel_with_either_version() {
    for version in [1, 2] {
        let mut scene = Scene::new(0);
        scene.connect_with_version_1(1);
        scene.connect_as(2, version, [127, 0, 0, 1].into());
        scene.send(1, ClientMessage::Invite { game: Game::Chain, mode: Mode::Race });
        scene.join(2, &last!(scene, 1, ServerMessage::Invited { code, .. } => code).unwrap());
        assert_eq!([1, 2].map(|player| duel(&scene, player).unwrap().you), Side::BOTH.map(Some));
    }
}

#[test]
fn version_1_gets_a_duel_with_a_host_who_is_alone() {
    let (mut scene, code) = Scene::with_party(1);
    scene.connect_with_version_1(2);
    scene.join(2, &code);
    assert!(has_left(&scene, 1));
    assert_eq!([1, 2].map(|player| duel(&scene, player).unwrap().you), Side::BOTH.map(Some));
}

#[test]
fn version_1_is_told_to_update_where_it_cannot_be_served() {
    let (mut scene, code) = Scene::with_party(3);
    scene.connect(4);
    scene.send(4, ClientMessage::OpenParty { game: Game::Blast, mode: Mode::Race, public: false });
    scene.send(1, scene.settings(|settings| settings.public = true));
    scene.send(1, StartParty);
    scene.connect_with_version_1(5);
    let id = scene.party(1).live.unwrap();
    let follow = ClientMessage::Follow { name: name(1) };
    for message in [Join { code }, Join { code: scene.party(4).code }, OPEN, ClientMessage::Watch { id }, follow] {
        scene.assert_refused(5, message, NotFound, "update tileduel");
    }
    assert!(!has_left(&scene, 4));
    scene.send(5, ClientMessage::Tv { step: 0 });
    assert!(duel(&scene, 5).unwrap().sides.iter().all(|seat| seat.bot));
}

#[test]
fn settings_out_of_range_are_refused() {
    let (mut scene, _) = Scene::with_party(1);
    for wins in [0, 10] {
        scene.assert_refused(1, scene.settings(|settings| settings.wins = wins), Malformed, "1 to 9 wins");
    }
    scene.assert_refused(1, scene.settings(|settings| settings.bots = 16), Malformed, "at most 15 bots");
}

#[test]
fn a_party_that_wants_more_bots_than_are_free_is_told_so() {
    let mut scene = Scene::with_limits(1, Limits { bot_matches: 2.try_into().unwrap(), ..Limits::default() });
    scene.open_party(1);
    scene.send(1, scene.settings(|settings| settings.bots = 3));
    scene.assert_refused(1, StartParty, Full, "only 2 of its bots free");
    scene.send(1, Ready);
    assert!(last!(scene, 1, ServerMessage::Notice { text } => text).unwrap().contains("only 2 of its bots free"));
    assert!(members(&scene, 1, |member| member.ready).is_empty());
}

#[test]
fn a_party_holds_a_hundred() {
    let (mut scene, code) = Scene::with_party(100);
    scene.connect(101);
    scene.assert_refused(101, Join { code }, Full, "100 members");
    assert_eq!(scene.counted, [Limit::Parties]);
}

#[test]
fn an_address_opens_sixty_parties_an_hour() {
    let mut scene = Scene::new(0);
    scene.connect_as(1, 2, [192, 0, 2, 1].into());
    for _ in 0..60 {
        scene.open_party(1);
        scene.wait(100);
    }
    scene.assert_refused(1, OPEN, TooFast, "60 parties in an hour");
    scene.wait(60_000);
    scene.send(1, OPEN);
}

#[test]
fn a_server_holds_two_thousand_parties_and_an_empty_one_makes_way() {
    let mut scene = Scene::new(2_001);
    let codes = Vec::from_iter((1..=2_000).map(|host| scene.open_party(host)));
    scene.assert_refused(2_001, OPEN, Full, "2000 parties");
    scene.send(7, Leave);
    scene.send(2_001, OPEN);
    scene.assert_refused(7, Join { code: codes[6].clone() }, NotFound, "no invite has the code");
    assert_eq!(scene.stored.parties.len(), 2_000);
}

#[test]
fn a_member_makes_forty_changes_at_once_and_then_ten_a_second() {
    let (mut scene, _) = Scene::with_party(1);
    scene.wait(1_000);
    let taken = |scene: &mut Scene| (0..50).filter(|_| scene.ask(1, Unready).is_none()).count();
    assert_eq!(taken(&mut scene), 40);
    scene.wait(1_000);
    assert_eq!(taken(&mut scene), 10);
    scene.assert_refused(1, Ready, TooFast, "10 changes a second");
}

#[test]
fn the_host_sees_who_is_in_a_party() {
    let (mut scene, _) = Scene::with_party(2);
    scene.send(2, Leave);
    let players = scene.ask_as_host(HostRequest::Command(Command::Players)).unwrap();
    let places = Vec::from_iter(players.lines().filter_map(|line| line.rsplit('\t').next()));
    assert_eq!(places[..2], ["in a party", "in the lobby"]);
}
