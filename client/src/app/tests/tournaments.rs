//! A tournament's screen and its projector, and the way between them and its matches.

use serde_json::{Value, json};
use tileduel_shared::protocol::{ClientMessage, ServerMessage, Sheet, TournamentPlan};
use tileduel_shared::versus::{Match, Setup};
use tileduel_shared::{Game, Mode, Side, Text, TournamentId};

use super::company::{CODE, in_lobby, name, offer_from};
use super::rig::{Rig, played, start};
use crate::app::Event;
use crate::context::Command;
use crate::online::{LinkCommand, LinkEvent};
use crate::{Address, Error, Launch};

fn id() -> TournamentId {
    "w7dq2m9xkc".parse().unwrap()
}

/// Of twelve, in which ana is first, and which she has opened. It is sent as `{"tournament": …}`.
fn tournament(phase: &str) -> Value {
    let row = |side: usize| {
        let results = if phase == "upcoming" { "" } else { &"WWWWDLWWLDLLWLLLLLL"[side..side + 7] };
        let points = serde_json::from_value::<Sheet>(json!(results)).unwrap().points();
        let state = ["active", "active", "active", "paused", "active", "away"][side % 6];
        json!({"place": side + 1, "name": name(side), "bot": false, "points": points, "results": results, "opposition": 0, "state": state})
    };
    let standings = Vec::from_iter((0..12).map(row));
    let live = [("k3x9q2", 1, 2), ("m2", 4, 6), ("m3", 7, 8)]
        .map(|(id, a, b)| json!({"id": id, "names": [name(a), name(b)], "places": [a + 1, b + 1]}));
    let live = if phase == "running" { &live[..] } else { &[] };
    json!({
        "id": id(), "code": CODE, "name": "Games night", "game": "2048", "mode": "battle", "minutes": 45, "private": false,
        "rated": true, "guests": false, "bots": false, "opener": "ana", "address": "192.0.2.7:2048", "ssh_port": 2222, "phase": phase,
        "starts_at": 1_800_000_300, "starts_in_ms": 300_000, "ends_in_ms": 750_000, "entrants": 12, "page": 0, "you": standings[0],
        "standings": standings, "live": live, "live_count": live.len(), "podium": standings[..if phase == "finished" { 3 } else { 0 }],
    })
}

fn with(phase: &str, change: impl FnOnce(&mut Value)) -> Value {
    let mut tournament = tournament(phase);
    change(&mut tournament);
    json!({ "tournament": tournament })
}

fn entered(phase: &str) -> Rig {
    let wish = Some(ClientMessage::Join { code: CODE.to_string().into() });
    Rig::new(Launch::Play { server: Address::default(), wish }).welcomed_in(2).afresh().receive(with(phase, |_| {}))
}

fn projector(phase: &str) -> Rig {
    let wish = Some(ClientMessage::ShowTournament { id: id(), page: 0 });
    let shown = with(phase, |tournament| tournament["you"] = Value::Null);
    Rig::new(Launch::Watch { server: Address::default(), wish }).welcomed_in(2).afresh().receive(shown)
}

fn top_match(game: Game) -> Value {
    json!(ServerMessage::Start(Box::new(start(&played(game, Mode::Battle, 30), None, 0))))
}

pub fn screens() -> Vec<(&'static str, Rig)> {
    vec![
        ("tournament_setup", in_lobby().keys("ssssssssss\n")),
        ("tournament_upcoming", entered("upcoming")),
        ("tournament_running", entered("running").receive(top_match(Game::Classic))),
        ("tournament_finished", entered("finished")),
        ("projector_upcoming", projector("upcoming")),
        ("projector_running", projector("running").receive(top_match(Game::Blast))),
        ("projector_finished", projector("finished")),
    ]
}

/// The player's own match begins, as the server announces one.
fn seated(rig: Rig, game: &Match) -> Rig {
    let playing = with("running", |tournament| tournament["you"]["playing"] = json!("own"));
    let mut start = json!(ServerMessage::Start(Box::new(start(game, Some(Side::First), 0))));
    start["start"]["id"] = json!("own");
    rig.receive(playing).receive(start)
}

fn ended(rig: Rig, winner: Option<u8>, reason: &str) -> Rig {
    let end =
        json!({"id": "own", "winner": winner, "reason": reason, "scores": [0, 0], "tally": [0, 0], "unsaved": false});
    rig.receive(json!({ "end": end })).receive(with("running", |_| {})).afresh()
}

fn paired() -> Value {
    json!({"paired": {"id": id(), "starts_in_ms": 4_500}})
}

fn watch(id: &str) -> ClientMessage {
    ClientMessage::Watch { id: id.parse().unwrap() }
}

#[test]
fn the_form_opens_what_it_shows_and_leads_to_the_tournament() {
    let rig = in_lobby().keys("ssssssssss\ns\n").keys(&"x".repeat(41)).keys("\n").see("not 41").keys("~").wait(2_000);
    let mut rig = rig.keys("\n Games night \n").wait(2_000).keys("sdssasdsdsdsds\n\n");
    let (name, game, mode) = (Text::new("Games night"), Game::Chain, Mode::Battle);
    let plan = TournamentPlan {
        name,
        game,
        mode,
        minutes: 45,
        starts_in_s: 120,
        private: true,
        rated: true,
        guests: true,
        bots: false,
    };
    assert_eq!(rig.sent(), [ClientMessage::OpenTournament(plan)]);
    let rig = rig.receive(with("upcoming", |tournament| tournament["you"] = Value::Null));
    let mut rig = rig
        .see("Starts in 5:00")
        .see(&format!("tileduel play 192.0.2.7:2048 --join {CODE}"))
        .wait(61_000)
        .see("Starts in 3:59");
    assert_eq!(rig.sent(), []);
    assert_eq!(rig.keys("\n").sent(), [ClientMessage::EnterTournament { id: id() }]);
}

#[test]
fn an_old_server_is_not_asked_for_one() {
    Rig::online(None).see_no("Open a tournament");
    let wish = Some(ClientMessage::ShowTournament { id: id(), page: 0 });
    let commands = Rig::new(Launch::Watch { server: Address::default(), wish }).welcomed().app.take_commands();
    assert!(
        commands.iter().any(
            |command| matches!(command, Command::Quit(Err(cause)) if cause.to_string().contains("no tournaments"))
        )
    );
}

#[test]
fn its_keys_pause_chat_turn_pages_and_ask_before_calling_it_off() {
    let rig = || entered("upcoming");
    assert_eq!(rig().keys("p").sent(), [ClientMessage::PauseTournament { id: id() }]);
    let paused = with("upcoming", |tournament| tournament["you"]["state"] = json!("paused"));
    assert_eq!(
        rig().receive(paused).see("You are paused").keys("p").sent(),
        [ClientMessage::EnterTournament { id: id() }]
    );
    assert_eq!(rig().keys("tgl\n").sent(), [ClientMessage::TournamentChat { text: Text::new("gl") }]);
    assert_eq!(rig().keys("ss\nn").sent(), []);
    assert_eq!(
        rig().keys("ss\n").see("Call it off for everyone").keys("y").sent(),
        [ClientMessage::CancelTournament { id: id() }]
    );
    assert_eq!(
        rig().keys("\ts\n").afresh().keys("w\n").see("Remove bo for good?").keys("y").sent(),
        [ClientMessage::RemoveEntrant { id: id(), name: name(1) }]
    );
    let crowded = rig().receive(with("upcoming", |tournament| tournament["entrants"] = json!(60)));
    assert_eq!(crowded.see("page 1 of 3").keys("a").sent(), [ClientMessage::ShowTournament { id: id(), page: 2 }]);
}

#[test]
fn whoever_waits_sees_the_top_match_and_then_the_next_and_can_open_one() {
    let mut rig = entered("running");
    assert_eq!(rig.sent(), [watch("k3x9q2")]);
    let end = json!({"end": {"id": "k3x9q2", "winner": 0, "reason": "time", "scores": [0, 0], "tally": [1, 0], "unsaved": false}});
    let mut rig = rig
        .receive(top_match(Game::Classic))
        .see("Standings")
        .see("2nd v 3rd")
        .receive(end)
        .wait(3_000)
        .see("ana wins");
    assert_eq!(rig.sent(), []);
    let refusal = json!({"error": {"code": "not_found", "message": "no live match", "about": "watch"}});
    let mut rig = rig.wait(1_000).receive(refusal).see_no("no live match");
    assert_eq!(rig.sent(), [watch("m2")]);

    let rig = entered("running").receive(top_match(Game::Classic)).keys("\t\t\n").receive(top_match(Game::Classic));
    rig.see("2048 Battle · watching").keys("~").see("Standings");
}

#[test]
fn an_entrant_is_warned_and_seated_from_any_screen_and_comes_back_to_the_standings() {
    let game = played(Game::Classic, Mode::Battle, 4);
    for (keys, place) in
        [("", "Standings"), ("?", "Help: tournaments"), ("~", "Your tournament: Games night"), ("~~", "Play a bot")]
    {
        let mut rig =
            entered("running").receive(top_match(Game::Classic)).keys(keys).see(place).afresh().receive(paired());
        assert!(rig.rang_the_bell());
        let rig = seated(rig.see("Your tournament match in 5").wait(2_000).see("match in 3"), &game)
            .see("· tournament")
            .see_no("match in");
        let mut rig = ended(rig, Some(0), "resigned").wait(5_000).see("1st of 12, with 16 points").see_no("Rematch");
        assert_eq!(rig.sent(), []);
        assert_eq!(rig.wait(1_000).see("Waiting for an opponent").sent()[0], ClientMessage::Leave);
    }
}

#[test]
fn a_result_stays_while_it_is_being_read_or_the_next_match_is_near() {
    let result = || ended(seated(entered("running"), &played(Game::Classic, Mode::Battle, 4)), Some(1), "time");
    assert_eq!(result().wait(2_000).keys("s").wait(9_000).see("Back to the tournament").sent(), []);
    assert_eq!(result().wait(2_000).keys("?").wait(9_000).keys("?").see("You lose").sent(), []);
    assert_eq!(result().wait(4_000).receive(paired()).wait(3_000).see("You lose").sent(), []);
}

#[test]
fn a_result_offers_a_pause_and_says_what_the_player_waits_for() {
    let result = ended(seated(entered("running"), &played(Game::Classic, Mode::Battle, 4)), Some(1), "time");
    let mut rig = result.wait(1_000).see("Waiting for your next opponent").keys("p").see("Standings");
    assert_eq!(rig.sent()[..2], [ClientMessage::PauseTournament { id: id() }, ClientMessage::Leave]);
}

#[test]
fn a_selected_entrant_shows_their_tie_break_and_leaving_selects_the_way_back() {
    let rig =
        entered("running").receive(with("running", |tournament| tournament["standings"][1]["opposition"] = json!(525)));
    rig.keys("\ts").see("bo 2 2 4 2 0 2 2 opponents' mean points 5.25");
    let left = with("running", |tournament| tournament["you"]["state"] = json!("left"));
    entered("running").keys("s\n").receive(left).see("▸ Return, with your points");
}

#[test]
fn a_projector_turns_away_from_the_match_of_someone_who_is_removed() {
    let without = with("running", |tournament| {
        tournament["live"].as_array_mut().unwrap().remove(0);
        tournament["live_count"] = json!(2);
    });
    let rig = projector("running").receive(top_match(Game::Classic)).wait(2_000).see("♥3").afresh();
    assert_eq!(rig.receive(without).see_no("♥3").sent(), [watch("m2")]);
}

#[test]
fn giving_up_before_a_move_is_called_what_it_costs() {
    let game = Match::new(Setup { game: Game::Classic, mode: Mode::Battle, seed: 5 });
    let rig = seated(entered("running"), &game).keys("~").see("Resign this match?").keys("n");
    let rig = ended(rig, None, "aborted")
        .wait(1_000)
        .see("You win!")
        .see("é never made a move, which in a tournament is a loss.");
    let lost = with("running", |tournament| tournament["you"]["results"] = json!("WWL"));
    rig.receive(lost).see("You lose").see("You never made a move");
}

#[test]
fn only_an_entrant_keeps_the_link_on_the_home_screen_and_plays_bots_over_it() {
    let closes = |rig: Rig| {
        rig.keys("~~").app.take_commands().iter().any(|command| matches!(command, Command::Link(LinkCommand::Close)))
    };
    assert!(!closes(entered("upcoming")) && closes(entered("finished")));
    let paused = with("running", |tournament| tournament["you"]["state"] = json!("paused"));
    entered("running").receive(paused).keys("~~").see("in Games night");
    let commands = entered("upcoming").keys("~~").afresh().keys("\n\n").app.take_commands();
    assert!(
        matches!(commands[..], [Command::Link(LinkCommand::Send(ClientMessage::Challenge { .. }))]),
        "{commands:?}"
    );
}

#[test]
fn a_projector_ignores_stray_keys_shows_no_chat_and_goes_on_after_a_lost_link() {
    let chat = json!({"chat": {"from": "bo", "text": "rude", "audience": "tournament"}});
    entered("upcoming").receive(chat.clone()).see("bo: rude");
    let rig = projector("running").receive(top_match(Game::Chain)).receive(chat).receive(offer_from("rude"));
    let rig = rig.keys("~\n~te?g").see_no("rude").see("Come late");
    let rig = rig.event(Event::Link(LinkEvent::Closed(Error::new("reset")))).see("reconnecting").wait(5_000).afresh();
    let mut rig = rig.welcomed_in(2);
    assert_eq!(rig.sent()[1..], [ClientMessage::ShowTournament { id: id(), page: 0 }, watch("k3x9q2")]);
}

#[test]
fn a_podium_in_a_profile_leads_to_its_tournament() {
    let profile = json!({"profile": {"name": "ana", "bot": false, "ratings": [], "head_to_head": [], "history": []}});
    let podium =
        |id: Value, place| json!({"id": id, "name": "Games night", "place": place, "entrants": 23, "starts_at": 0});
    let podiums = json!({"podiums": {"name": "ana", "podiums": [podium(json!(id()), 1), podium(Value::Null, 2)]}});
    let rig = in_lobby().keys("sssssssss\n").receive(profile).receive(podiums).see("1st of 23 in Games night");
    let rig = rig
        .see("2nd of 23 in a private tournament")
        .keys("\n")
        .receive(with("finished", |_| {}))
        .see("Podium")
        .afresh();
    assert_eq!(rig.keys("~").sent(), [ClientMessage::HideTournament]);
}
