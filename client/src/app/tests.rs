//! The app with no terminal: each screen as a snapshot, in every theme and at every size.

mod behaviour;
mod blast;
mod company;
mod explaining;
mod links;
mod parties;
mod people;
mod returning;
mod rig;
mod royale;
mod settings;
mod slips;
mod tournaments;

use ratatui::layout::{Position, Size};
use ratatui::style::Color;
use serde_json::json;
use tileduel_shared::solo::Settings;
use tileduel_shared::{Game, Mode, Side};

use super::Event;
use crate::input::Input;
use crate::{Launch, ThemeName};
use rig::{Rig, blast_with, played, replay};

fn every_screen() -> Vec<(&'static str, Rig)> {
    let home = || Rig::new(Launch::Home);
    let you = Some(Side::First);
    let player = |name: &str| json!({"name": name, "bot": false, "rating": 1612});
    let live = json!({"id": "k3x9q2", "game": "chain", "mode": "race", "players": [player("Зоя"), player("十文字")], "scores": [0, 0], "clock_ms": 0, "spectators": 0});
    let list = json!({"matches": {"live": [live], "waiting": [{"player": player("bo"), "game": "2048", "mode": "battle"}], "online": [player("ana"), player("bo")], "live_count": 1, "online_count": 4}});
    let lobby = || {
        Rig::online(None)
            .receive(list.clone())
            .receive(json!({"chat": {"from": "bo", "text": "hi 👋 e\u{301}\u{1b}[2J", "audience": "lobby"}}))
    };
    let standings = json!([{"name": "bo", "rating": 1710, "matches": 31, "provisional": false}, {"name": "ana", "rating": 1800, "matches": 2, "provisional": true}]);
    let past = json!({"id": "k3x9q2", "game": "2048", "mode": "battle", "opponent": "bo", "verdict": "won", "reason": "time", "played_at": 0, "rating": {"before": 1500, "after": 1662}});
    let rating =
        json!({"game": "2048", "rating": 1662, "matches": 4, "provisional": true, "chart": [1500, 1420, 1580, 1662]});
    let profile = json!({"name": "ana", "bot": false, "ratings": [rating], "head_to_head": [{"opponent": "bo", "wins": 3, "draws": 0, "losses": 1}], "history": [past]});
    let end = json!({"end": {"id": "k3x9q2", "winner": 0, "reason": "resigned", "scores": [0, 0], "tally": [1, 0], "ratings": [{"before": 1500, "after": 1662}, {"before": 1500, "after": 1338}], "unsaved": false}});
    let battle = played(Game::Classic, Mode::Battle, 80);
    let (daily, mut puzzle) = Rig::daily(Game::Match3);
    let won = Settings { winning_tile: 8, start_tiles: 16, fours: 100, ..Settings::standard(Game::Classic) };
    vec![
        ("home", home()),
        ("bot_setup", home().keys("\n")),
        ("servers", home().keys("s\n")),
        ("solo_setup", home().keys("sss\n")),
        ("replays", home().keys("sssss\n")),
        ("settings", home().keys("ssssss\n")),
        ("help", home().keys("?")),
        ("help_gems", home().keys("?\t")),
        ("help_blast", home().keys("?\t\t")),
        ("help_friends", home().keys("?\t\t\t")),
        ("help_words", home().keys("?\t\t\t\t")),
        ("help_keys", home().keys("?\t\t\t\t\t")),
        ("key_settings", home().keys("ssssss\nssssss\n")),
        ("hosting_settings", home().keys("ssssss\nsssssss\n")),
        ("records", home().keys("sssssss\n")),
        ("learn", home().keys("y")),
        ("lesson_tiles", home().keys("y\n\t")),
        ("lesson_gems", home().keys("ys\n")),
        ("lesson_blast", home().keys("yss\n\t")),
        ("daily_setup", home().keys("ssss\n")),
        ("daily", Rig::daily(Game::Chain).0.keys("asds").wait(2_000)),
        ("daily_result", daily.play_solo(&mut puzzle, 30, 1_000)),
        ("paused", Rig::against_bot(&battle, 0).keys("p")),
        ("solo_2048", Rig::solo(Game::Classic).keys("asdsasds").wait(2_000)),
        ("solo_match3", Rig::solo(Game::Match3).keys("\n")),
        ("solo_blast", Rig::solo(Game::Blast)),
        ("solo_won", Rig::new(Launch::Solo { settings: won, seed: Some(1), daily: false }).keys("a").wait(2_000)),
        ("lobby", lobby()),
        ("waiting", lobby().keys("\n").receive(json!({"seeking": {"game": "2048", "mode": "battle"}})).wait(10_000)),
        (
            "invite",
            lobby()
                .keys("sssss\n")
                .receive(json!({"invited": {"code": "otter-lemon-47", "game": "2048", "mode": "race"}})),
        ),
        (
            "leaderboard",
            lobby()
                .keys("ssssssss\n")
                .receive(json!({"leaderboard": {"game": "2048", "bots": false, "standings": standings}})),
        ),
        ("profile", lobby().keys("sssssssss\n").receive(json!({ "profile": profile }))),
        ("countdown", Rig::in_match(&played(Game::Chain, Mode::Race, 0), you, 3_000)),
        ("battle_2048", Rig::in_match(&battle, you, 0)),
        ("battle_match3", Rig::in_match(&played(Game::Match3, Mode::Battle, 14), you, 0)),
        (
            "battle_blast",
            Rig::in_match(&blast_with(&[(1, 1, 11), (1, 5, 26), (5, 2, 33), (6, 6, 40), (7, 0, -1)]), you, 0),
        ),
        (
            "chatting",
            Rig::in_match(&battle, you, 0)
                .receive(json!({"chat": {"from": "bo", "text": "good luck", "audience": "match"}}))
                .keys("tyou too"),
        ),
        ("result", Rig::in_match(&battle, you, 0).receive(end)),
        ("spectator", Rig::in_match(&played(Game::Match3, Mode::Race, 14), None, 0)),
        ("viewer", Rig::new(Launch::Replay(Box::new(replay()))).keys("\n.")),
        ("sprint", Rig::new(Launch::Sprint(Game::Classic))),
    ]
    .into_iter()
    .chain(screens_with_company())
    .chain(tournaments::screens())
    .collect()
}

fn screens_with_company() -> Vec<(&'static str, Rig)> {
    use company::*;
    let mut evening = party(4, "ana");
    evening["members"][2]["away"] = json!(true);
    evening["table"] = json!([
        {"name": "bo", "played": 3, "wins": 2, "points": 7},
        {"name": "Agate (bot 2)", "played": 1, "wins": 1, "points": 4},
        {"name": "ana", "played": 3, "wins": 0, "points": 2},
        {"name": "pat", "played": 1, "wins": 0, "points": 0},
    ]);
    let listed = json!({"lobby_changed": {
        "parties": [{"code": CODE, "host": "cy", "game": "blast", "mode": "battle", "members": 5}],
        "royales": [{"id": "k3x9q2", "game": "2048", "mode": "race", "first": "bo", "players": 8}],
        "live_count": 1,
        "online_count": 3,
    }});
    let found =
        json!({"people": {"search": "", "found": [online("bo", "playing"), online("Зоя", "idle")], "count": 2}});
    let contacts = json!({"contacts": {"starred": ["bo", "pat"], "blocked": ["gus"], "offers_from": "starred"}});
    let tiles = royale(Game::Classic, Mode::Battle, 16, 40);
    let over = finished(tiles.clone());
    vec![
        ("lobby_with_company", in_lobby().receive(listed).receive(offer_from("bo"))),
        ("people", in_lobby().receive(contacts).keys("e").receive(found)),
        ("player", in_lobby().receive(offer_from("bo")).keys("g")),
        ("party", in_party(&evening).receive(json!({"chat": {"from": "bo", "text": "again?", "audience": "party"}}))),
        ("party_of_16", in_party(&party(16, "bo"))),
        ("royale_2048", in_royale(&tiles, Some(0))),
        ("royale_blast", in_royale(&royale(Game::Blast, Mode::Battle, 4, 6), Some(0))),
        ("royale_spectator", in_royale(&royale(Game::Chain, Mode::Race, 7, 30), None)),
        ("royale_result", in_royale(&tiles, Some(0)).receive(royale_end(&over)).wait(2_000)),
        ("royale_viewer", Rig::new(Launch::Replay(Box::new(royale_replay(&over)))).keys("\n.")),
    ]
}

#[test]
fn each_screen_matches_its_snapshot() {
    // A sprint's board is random.
    for (name, mut rig) in every_screen().into_iter().filter(|&(name, _)| name != "sprint") {
        insta::assert_snapshot!(name, rig.text());
        if ["battle_2048", "battle_match3", "battle_blast", "result", "royale_2048"].contains(&name)
            || name.starts_with("projector")
        {
            insta::assert_snapshot!(format!("{name}_large"), rig.resized(200, 55).text());
        }
    }
}

#[test]
fn every_screen_draws_at_any_size_and_too_small_says_what_it_needs() {
    let sizes = [
        (0, 0),
        (0, 30),
        (1, 1),
        (90, 0),
        (5, 3),
        (79, 24),
        (80, 23),
        (81, 25),
        (97, 28),
        (80, 70),
        (120, 35),
        (200, 55),
        (250, 24),
        (240, 67),
    ];
    for (name, mut rig) in every_screen() {
        for (width, height) in sizes {
            rig = rig.resized(width, height);
            let too_small = rig.text().contains("needs 80x24");
            assert_eq!(too_small, [(79, 24), (80, 23)].contains(&(width, height)), "{name} at {width}x{height}");
        }
    }
}

#[test]
fn mono_has_no_colour_and_ascii_has_nothing_else() {
    for (name, mut rig) in every_screen() {
        rig.app.context.set_theme(ThemeName::Mono);
        rig.app.context.ascii = true;
        let is_plain = |cell: &crate::framebuffer::Cell| {
            let colours = [cell.attributes.fg(), cell.attributes.bg()].map(Color::from);
            colours == [Color::Reset; 2] && cell.character().is_some_and(|c| c.is_ascii())
        };
        assert!(rig.app.draw().cells.iter().all(is_plain), "{name}");
        assert!(rig.resized(200, 55).app.draw().cells.iter().all(is_plain), "{name}, large");
    }
}

#[test]
fn no_run_of_keys_and_clicks_makes_a_screen_panic() {
    let mut rng = tileduel_shared::Rng::new(1);
    let keys = Vec::from_iter("wasdwasd\n\n\t~?ynmrvbuiopfceg/[],.t".chars());
    for (name, mut rig) in every_screen() {
        for _ in 0..60 {
            let at = Position::new(rng.below(80) as u16, rng.below(23) as u16);
            rig = rig
                .keys(&rng.pick(&keys).unwrap().to_string())
                .event(Event::Input(Input::Press(at)))
                .wait(rng.below(90).into());
            assert_eq!(rig.app.draw().size, Size::new(80, 24), "{name}");
        }
    }
}

#[test]
fn the_largest_tile_fits_in_every_theme() {
    let mut game = serde_json::to_value(played(Game::Classic, Mode::Race, 0).lanes()[Side::First].view()).unwrap();
    game["board"][0] = json!([131_072, 65_536, -1, 2]);
    for &theme in ThemeName::ALL {
        let mut rig = Rig::in_match(&played(Game::Classic, Mode::Race, 0), None, 0).receive(json!({ "update": game }));
        rig.app.context.set_theme(theme);
        assert!(rig.text().lines().any(|line| line.contains("131072") && line.contains("65536")));
    }
}
