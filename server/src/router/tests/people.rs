//! Challenges, blocks, stars, following, and the list of who is online.

use tileduel_shared::protocol::ClientMessage::{self, AllowOffers, Block, Follow, Join, Leave, Ready, Star, Unblock};
use tileduel_shared::protocol::ErrorCode::{Full, Malformed, NotFound, OutOfPlace, TooFast};
use tileduel_shared::protocol::{Doing, OfferEnding, OffersFrom, ServerMessage};
use tileduel_shared::{Game, MatchId, Mode, Text};

use super::scene::{Scene, last, name};
use crate::limits::Limit;

const SEEK: ClientMessage = ClientMessage::Seek { game: Game::Classic, mode: Mode::Battle };

fn offer(to: u16) -> ClientMessage {
    ClientMessage::Offer { to: name(to), game: Game::Chain, mode: Mode::Race }
}

fn accept(from: u16) -> ClientMessage {
    ClientMessage::Accept { from: name(from) }
}

fn ending(scene: &Scene, player: u16) -> Option<OfferEnding> {
    last!(scene, player, ServerMessage::OfferEnded { ending, .. } => ending)
}

fn duel_id(scene: &Scene, player: u16) -> Option<MatchId> {
    last!(scene, player, ServerMessage::Start(start) => start.id)
}

fn notices(scene: &Scene, player: u16) -> Vec<&str> {
    let texts = scene.heard(player).iter().filter_map(|message| match message {
        ServerMessage::Notice { text } => Some(&**text),
        _ => None,
    });
    texts.collect()
}

#[test]
fn a_challenge_that_is_accepted_is_rated_and_listed_as_a_pairing_is() {
    let mut scene = Scene::new(3);
    scene.send(1, offer(2));
    let offered = last!(scene, 2, ServerMessage::Offered(offer) => offer).unwrap();
    assert_eq!((offered.from, offered.game, offered.lapses_in_ms), (name(1), Game::Chain, 30_000));
    scene.assert_refused(3, accept(1), NotFound, "no challenge from p1");
    scene.send(2, accept(1));
    for player in [1, 2] {
        let start = last!(scene, player, ServerMessage::Start(start) => start).unwrap();
        assert_eq!((start.game, start.mode, start.rated), (Game::Chain, Mode::Race, true));
        assert_eq!(ending(&scene, player), Some(OfferEnding::Accepted));
    }
    assert_eq!(scene.router.lists().unwrap().live.len(), 1);
    scene.play_out(&[1, 2]);
    assert!(scene.stored.results[0].rated);
}

#[test]
fn a_challenge_lapses_in_thirty_seconds() {
    let mut scene = Scene::new(2);
    scene.send(1, offer(2));
    scene.wait(29_999);
    assert_eq!(ending(&scene, 1), None);
    scene.wait(1);
    assert_eq!([1, 2].map(|player| ending(&scene, player)), [Some(OfferEnding::Lapsed); 2]);
    scene.assert_refused(2, accept(1), NotFound, "no challenge");
}

#[test]
fn a_challenge_ends_when_it_is_declined_or_its_sender_turns_to_something_else() {
    type Step = fn(&mut Scene);
    let steps: [(Step, OfferEnding); 5] = [
        (|scene| scene.send(2, ClientMessage::Decline { from: name(1) }), OfferEnding::Declined),
        (|scene| scene.send(1, Leave), OfferEnding::Withdrawn),
        (|scene| scene.send(1, offer(3)), OfferEnding::Withdrawn),
        (|scene| scene.send(1, SEEK), OfferEnding::Withdrawn),
        (|scene| scene.drop_link(1), OfferEnding::Withdrawn),
    ];
    for (step, expected) in steps {
        let mut scene = Scene::new(3);
        scene.send(3, SEEK);
        scene.send(1, offer(2));
        step(&mut scene);
        scene.assert_refused(2, accept(1), NotFound, "no challenge");
        assert_eq!(ending(&scene, 2), Some(expected));
    }
}

#[test]
fn a_challenge_waits_for_a_player_to_finish_but_not_for_their_next_connection() {
    for reconnects in [false, true] {
        let mut scene = Scene::new(3);
        scene.send(2, SEEK);
        scene.send(3, SEEK);
        scene.send(1, offer(2));
        scene.assert_refused(2, accept(1), OutOfPlace, "you are in a match");
        if reconnects {
            scene.connect_with_version_1(2);
        }
        scene.play_out(&[3, 2]);
        assert_eq!(scene.say(2, "/accept p1").map(|(code, _)| code), reconnects.then_some(NotFound));
    }
}

#[test]
fn two_who_leave_a_party_for_a_challenge_are_in_no_match_of_the_partys() {
    let (mut scene, _) = Scene::with_party(3);
    scene.send(2, Ready);
    scene.send(3, Ready);
    scene.send(1, offer(2));
    scene.send(2, accept(1));
    assert_eq!((duel_id(&scene, 3), scene.party(3).members.len()), (None, 1));
    assert!(duel_id(&scene, 1).is_some() && duel_id(&scene, 1) == duel_id(&scene, 2));
}

#[test]
fn a_player_chooses_who_may_challenge_them() {
    let mut scene = Scene::new(3);
    scene.send(1, Star { name: name(2) });
    for (from, may) in
        [(OffersFrom::Starred, [true, false]), (OffersFrom::Nobody, [false; 2]), (OffersFrom::Everyone, [true; 2])]
    {
        scene.send(1, AllowOffers { from });
        assert_eq!([2, 3].map(|player| scene.ask(player, offer(1)).is_none()), may, "{from:?}");
    }
}

#[test]
fn a_challenge_that_nobody_could_answer_is_refused() {
    let mut scene = Scene::new(1);
    scene.connect_with_version_1(2);
    scene.assert_refused(1, offer(1), OutOfPlace, "yourself");
    scene.assert_refused(1, offer(2), OutOfPlace, "too old");
    scene.assert_refused(1, offer(3), NotFound, "p3 is not online");
    scene.assert_refused(2, offer(1), NotFound, "update tileduel");
}

#[test]
fn a_player_sends_ten_challenges_a_minute_and_has_eight_waiting() {
    let mut scene = Scene::new(10);
    for player in 2..=9 {
        scene.send(player, offer(1));
    }
    scene.assert_refused(10, offer(1), Full, "8 challenges to answer");
    for _ in 0..10 {
        scene.send(10, offer(2));
    }
    scene.assert_refused(10, offer(2), TooFast, "10 challenges a minute");
    assert_eq!(scene.counted, [Limit::Offers; 2]);
}

#[test]
fn a_block_stops_chat_both_ways_wherever_the_two_are() {
    type Gather = fn(&mut Scene);
    let places: [(&str, Gather); 4] = [
        ("the lobby", |_| ()),
        ("a party", |scene| {
            let code = scene.open_party(3);
            scene.join(1, &code);
            scene.join(2, &code);
        }),
        ("among spectators", |scene| {
            for player in 1..=3 {
                scene.send(player, ClientMessage::Tv { step: 0 });
            }
        }),
        ("a match", |scene| {
            scene.send(1, SEEK);
            scene.send(2, SEEK);
            scene.send(3, Follow { name: name(1) });
        }),
    ];
    for (place, gather) in places {
        let mut scene = Scene::new(3);
        gather(&mut scene);
        scene.send(1, Block { name: name(2) });
        assert_eq!([scene.say(1, "one"), scene.say(2, "two")], [None, None]);
        assert_eq!([scene.hearers_of("one"), scene.hearers_of("two")], [[1, 3], [2, 3]], "{place}");
    }
}

#[test]
fn a_blocked_player_hears_just_what_they_would_if_they_were_ignored() {
    let heard = [false, true].map(|is_blocked| {
        let mut scene = Scene::new(2);
        if is_blocked {
            scene.send(1, Block { name: name(2) });
        }
        scene.send(2, offer(1));
        scene.wait(31_000);
        assert_eq!(last!(scene, 1, ServerMessage::Offered(_) => ()).is_none(), is_blocked);
        scene.heard(2).to_vec()
    });
    assert_eq!(heard[0], heard[1]);
}

#[test]
fn a_block_takes_a_waiting_challenge_off_the_screen_and_its_sender_is_not_told() {
    let mut scene = Scene::new(2);
    scene.send(2, offer(1));
    scene.send(1, Block { name: name(2) });
    scene.assert_refused(1, accept(2), NotFound, "no challenge");
    assert_eq!([1, 2].map(|player| ending(&scene, player)), [Some(OfferEnding::Withdrawn), None]);
    scene.assert_refused(1, offer(2), OutOfPlace, "you have blocked p2");
}

#[test]
fn two_seekers_are_not_paired_while_one_has_blocked_the_other() {
    let mut scene = Scene::new(2);
    scene.send(2, Block { name: name(1) });
    scene.send(1, SEEK);
    scene.send(2, SEEK);
    scene.wait(60_000);
    assert_eq!(duel_id(&scene, 1), None);
    scene.send(2, Unblock { name: name(1) });
    scene.wait(500);
    assert!(duel_id(&scene, 1).is_some());
}

#[test]
fn a_hosts_code_is_a_wrong_one_to_someone_they_have_blocked() {
    let mut scene = Scene::new(3);
    let code = scene.open_party(1);
    scene.send(1, Block { name: name(2) });
    scene.send(3, Block { name: name(1) });
    scene.assert_refused(2, Join { code: code.clone() }, NotFound, "no invite has the code");
    scene.assert_refused(3, Join { code }, OutOfPlace, "you have blocked p1");
}

#[test]
fn a_starred_players_arrival_is_announced_at_most_every_five_minutes() {
    let mut scene = Scene::new(2);
    scene.send(1, Star { name: name(3) });
    scene.forget_heard();
    let counts = [0, 299_000, 1_000].map(|ms| {
        scene.wait(ms);
        scene.connect(3);
        notices(&scene, 1).len()
    });
    assert_eq!((counts, notices(&scene, 1)[0]), ([1, 1, 2], "★ p3 is here."));
    assert!(notices(&scene, 2).is_empty() && notices(&scene, 3).is_empty());
}

#[test]
fn the_lists_are_kept_with_the_name_and_a_name_is_on_one_of_them() {
    let mut scene = Scene::new(1);
    for message in [Star { name: name(2) }, Star { name: name(3) }, Block { name: name(3) }] {
        scene.send(1, message);
    }
    scene.send(1, AllowOffers { from: OffersFrom::Starred });
    scene.restart(0);
    scene.connect(1);
    let kept = last!(scene, 1, ServerMessage::Contacts(contacts) => contacts).unwrap();
    assert_eq!((kept.starred, kept.blocked, kept.offers_from), (vec![name(2)], vec![name(3)], OffersFrom::Starred));
    scene.assert_refused(1, Unblock { name: name(2) }, NotFound, "you have not blocked p2");
    scene.assert_refused(1, Block { name: name(1) }, OutOfPlace, "yourself");
}

#[test]
fn each_list_holds_two_hundred_names() {
    let mut scene = Scene::new(1);
    for other in 2..202 {
        scene.send(1, Star { name: name(other) });
        scene.send(1, Block { name: name(other + 200) });
        scene.wait(200);
    }
    scene.assert_refused(1, Star { name: name(999) }, Full, "you can star 200 players");
    scene.assert_refused(1, Block { name: name(999) }, Full, "you can block 200 players");
}

#[test]
fn a_search_gives_the_starred_first_with_what_each_is_doing_and_a_hundred_at_most() {
    let mut scene = Scene::new(120);
    scene.send(1, Star { name: name(119) });
    for player in [110, 111, 112] {
        scene.send(player, SEEK);
    }
    scene.send(113, ClientMessage::Tv { step: 0 });
    scene.open_party(114);
    let mut search = |typed: &str| {
        scene.send(1, ClientMessage::People { search: Text::new(typed) });
        last!(scene, 1, ServerMessage::People(people) => people).unwrap()
    };
    let everyone = search("");
    assert_eq!((everyone.found.len(), everyone.count, &everyone.found[0].name), (100, 120, &name(119)));
    let found = search("P11").found;
    let doing =
        [110, 112, 113, 114, 115].map(|wanted| found.iter().find(|one| one.name == name(wanted)).unwrap().doing);
    assert_eq!(
        (found.len(), doing),
        (11, [Doing::Playing, Doing::Waiting, Doing::Watching, Doing::InParty, Doing::Idle])
    );
}

#[test]
fn a_follower_is_shown_each_public_match_of_a_player_and_no_private_one() {
    let mut scene = Scene::new(3);
    scene.send(3, Follow { name: name(1) });
    assert_eq!(last!(scene, 3, ServerMessage::Following { name } => name), Some(name(1)));
    let mut is_shown = Vec::new();
    for is_public in [true, false, true] {
        if is_public {
            scene.send(1, SEEK);
            scene.send(2, SEEK);
        } else {
            let code = scene.open_party(1);
            scene.join(2, &code);
            scene.send(1, ClientMessage::StartParty);
        }
        scene.play_out(&[1, 2]);
        is_shown.push(duel_id(&scene, 3) == duel_id(&scene, 1));
    }
    assert_eq!(is_shown, [true, false, true]);
    scene.send(3, Leave);
    scene.send(1, SEEK);
    scene.send(2, SEEK);
    scene.wait(1_000);
    assert_ne!(duel_id(&scene, 3), duel_id(&scene, 1));
}

#[test]
fn a_line_that_starts_with_a_slash_is_never_chat_in_any_version() {
    let mut scene = Scene::new(2);
    scene.connect_with_version_1(3);
    for player in [1, 3] {
        for (line, refusal) in [("/msg p2 a secret", Some(Malformed)), ("/", Some(Malformed)), ("/star p2", None)] {
            assert_eq!(scene.say(player, &format!(" {line}")).map(|(code, _)| code), refusal, "{line}");
            assert!(scene.hearers_of(line).is_empty(), "{line}");
        }
        assert_eq!(notices(&scene, player), ["You have starred p2."]);
    }
}
