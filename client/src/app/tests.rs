//! The app with no terminal: each screen as a snapshot, at every size, and what keys and clicks do.

use ratatui::buffer::Buffer;
use ratatui::style::Color;
use serde_json::json;
use tileduel_shared::protocol::{Player, Seat, ServerMessage, Start};
use tileduel_shared::replay::{Replay, VersusReplay};
use tileduel_shared::solo::Settings;
use tileduel_shared::versus::{Input as Played, Match, Setup};
use tileduel_shared::{Board, Game, Mode, Move, Name, Side, Sides, bots};
use unicode_width::UnicodeWidthStr;

use super::*;
use crate::{Address, Colours, ThemeName};

struct Rig {
    app: App,
    now: u64,
}

impl Rig {
    fn with_store(launch: Launch, store: Store) -> Rig {
        let mut options = Options::new(launch, Name::fitting("ana"), Colours::True);
        options.started_at = 1_800_000_000;
        Rig { app: App::new(options, store, true, Size::new(80, 24)), now: 0 }
    }

    fn new(launch: Launch) -> Rig {
        Rig::with_store(launch, Store::in_memory())
    }

    fn solo(game: Game) -> Rig {
        Rig::new(Launch::Solo { settings: Settings::standard(game), seed: Some(1), daily: false })
    }

    fn online(wish: Option<ClientMessage>) -> Rig {
        let rig = Rig::new(Launch::Play { server: Address::default(), wish }).event(Event::Link(LinkEvent::Opened));
        rig.hear(
            json!({"welcome": {"protocol": 1, "name": "ana", "token": "t", "motd": "Be kind.", "in_match": false}}),
        )
    }

    fn in_match(game: &Match, you: Option<Side>, starts_in_ms: u32) -> Rig {
        let (Setup { game: kind, mode, .. }, id) = (game.setup(), "k3x9q2".parse().unwrap());
        let player = |side: Side| Player {
            name: Name::fitting(["ana", "十文字 👩‍👩‍👧 é"][side as usize]),
            bot: false,
            rating: Some(1500),
        };
        let start = Start {
            id,
            game: kind,
            mode,
            you,
            starts_in_ms,
            sides: Sides::from_fn(|side| Seat::new(player(side), game.lanes()[side].view())),
            clock_ms: game.lanes()[Side::First].clock(),
            server_ms: 0,
            paused_ms: None,
            rated: true,
            tally: Sides::default(),
            spectators: 3,
            seed: None,
            snapshot: you.map(|side| game.lanes()[side].clone()),
        };
        Rig::online(Some(ClientMessage::Watch { id })).hear(json!(ServerMessage::Start(Box::new(start))))
    }

    fn event(mut self, event: Event) -> Rig {
        self.app.update(event, self.now);
        self
    }

    fn hear(self, message: serde_json::Value) -> Rig {
        self.event(Event::Link(LinkEvent::Message(serde_json::from_value(message).unwrap())))
    }

    /// Types keys: `\n` is enter, `\t` tab and `~` escape.
    fn keys(self, keys: &str) -> Rig {
        let key = |c| {
            [('\n', Key::Enter), ('\t', Key::Tab), ('~', Key::Esc)]
                .iter()
                .find(|(own, _)| *own == c)
                .map_or(Key::Char(c), |own| own.1)
        };
        keys.chars().fold(self, |rig, c| rig.event(Event::Input(Input::Key(key(c)))))
    }

    /// Lets time pass, with a server that answers pings.
    fn wait(mut self, ms: u64) -> Rig {
        self.now += ms;
        let now = self.now;
        self.hear(json!({"pong": {"sent": now, "server_ms": now}}))
    }

    fn text(&mut self) -> String {
        text_of(&self.app.draw())
    }

    fn sent(&mut self) -> Vec<ClientMessage> {
        let sent = self.app.take_commands().into_iter().filter_map(|command| match command {
            Command::Link(LinkCommand::Send(message)) => Some(message),
            _ => None,
        });
        sent.filter(|message| !matches!(message, ClientMessage::Ping { .. } | ClientMessage::List)).collect()
    }
}

fn text_of(buffer: &Buffer) -> String {
    let line = |y| {
        let mut line = String::new();
        while line.width() < buffer.area.width.into() {
            line.push_str(buffer[(line.width() as u16, y)].symbol());
        }
        line.trim_end().to_string() + "\n"
    };
    (0..buffer.area.height).map(line).collect()
}

/// A match after some moves by each side, the first legal one each time.
fn played(game: Game, mode: Mode, moves: u32) -> Match {
    let mut game = Match::new(Setup { game, mode, seed: 5 });
    for (turn, side) in (0..moves).flat_map(|turn| Side::BOTH.map(|side| (turn, side))).skip(1) {
        let (played, pace) = match game.lanes()[side].view().board {
            Board::Gems(grid) => (grid.legal_swaps().map(|(a, b)| Move::Swap(a, b)).nth(side as usize), 1_400),
            _ => (
                Some(Move::Slide(tileduel_shared::Direction::ALL[[0, 3, 1, 3][(turn as usize + side as usize) % 4]])),
                200,
            ),
        };
        played.into_iter().for_each(|played| game.apply(side, turn * pace, Played::Move(played), &mut Vec::new()));
    }
    game
}

fn replay() -> Launch {
    let mut game = played(Game::Classic, Mode::Battle, 60);
    game.apply(Side::Second, 12_000, Played::Leave, &mut Vec::new());
    game.advance(Sides([12_100; 2]), &mut Vec::new());
    let names = Sides(["ana", "bo"].map(Name::fitting));
    Launch::Replay(Box::new(Replay::Versus(VersusReplay::new(
        "k3x9q2".parse().unwrap(),
        0,
        names,
        &game,
        game.outcome().unwrap(),
    ))))
}

fn every_screen() -> Vec<(&'static str, Rig)> {
    let (home, you) = (|| Rig::new(Launch::Home), Some(Side::First));
    let player = |name: &str| json!({"name": name, "bot": false, "rating": 1612});
    let live = json!({"id": "k3x9q2", "game": "chain", "mode": "race", "players": [player("Зоя"), player("十文字")], "scores": [0, 0], "clock_ms": 0, "spectators": 0});
    let list = json!({"matches": {"live": [live], "waiting": [{"player": player("bo"), "game": "2048", "mode": "battle"}], "online": [player("ana"), player("bo")], "live_count": 1, "online_count": 4}});
    let lobby = || {
        Rig::online(None)
            .hear(list.clone())
            .hear(json!({"chat": {"from": "bo", "text": "hi 👋 e\u{301}\u{1b}[2J", "audience": "lobby"}}))
    };
    let standings = json!([{"name": "bo", "rating": 1710, "matches": 31, "provisional": false}, {"name": "ana", "rating": 1800, "matches": 2, "provisional": true}]);
    let past = json!({"id": "k3x9q2", "game": "2048", "mode": "battle", "opponent": "bo", "verdict": "won", "reason": "time", "played_at": 0, "rating": {"before": 1500, "after": 1662}});
    let rating =
        json!({"game": "2048", "rating": 1662, "matches": 4, "provisional": true, "chart": [1500, 1420, 1580, 1662]});
    let profile = json!({"name": "ana", "bot": false, "ratings": [rating], "head_to_head": [{"opponent": "bo", "wins": 3, "draws": 0, "losses": 1}], "history": [past]});
    let end = json!({"end": {"id": "k3x9q2", "winner": 0, "reason": "resigned", "scores": [0, 0], "tally": [1, 0], "ratings": [{"before": 1500, "after": 1662}, {"before": 1500, "after": 1338}], "unsaved": false}});
    let battle = played(Game::Classic, Mode::Battle, 80);
    let won = Settings { winning_tile: 8, start_tiles: 16, fours: 100, ..Settings::standard(Game::Classic) };
    vec![
        ("home", home()),
        ("bot_setup", home().keys("\n")),
        ("servers", home().keys("s\n")),
        ("solo_setup", home().keys("sss\n")),
        ("replays", home().keys("sssss\n")),
        ("settings", home().keys("ssssss\n")),
        ("help", home().keys("?")),
        ("help_keys", home().keys("?\t")),
        ("solo_2048", Rig::solo(Game::Classic).keys("asdsasds").wait(2_000)),
        ("solo_match3", Rig::solo(Game::Match3).keys("\n")),
        ("solo_won", Rig::new(Launch::Solo { settings: won, seed: Some(1), daily: false }).keys("a").wait(2_000)),
        ("lobby", lobby()),
        ("waiting", lobby().keys("\n").hear(json!({"seeking": {"game": "2048", "mode": "battle"}})).wait(10_000)),
        (
            "invite",
            lobby()
                .keys("sssss\n")
                .hear(json!({"invited": {"code": "otter-lemon-47", "game": "2048", "mode": "race"}})),
        ),
        (
            "leaderboard",
            lobby()
                .keys("ssssssss\n")
                .hear(json!({"leaderboard": {"game": "2048", "bots": false, "standings": standings}})),
        ),
        ("profile", lobby().keys("sssssssss\n").hear(json!({ "profile": profile }))),
        ("countdown", Rig::in_match(&played(Game::Chain, Mode::Race, 0), you, 3_000)),
        ("battle_2048", Rig::in_match(&battle, you, 0)),
        ("battle_match3", Rig::in_match(&played(Game::Match3, Mode::Battle, 14), you, 0)),
        (
            "chatting",
            Rig::in_match(&battle, you, 0)
                .hear(json!({"chat": {"from": "bo", "text": "good luck", "audience": "match"}}))
                .keys("tyou too"),
        ),
        ("result", Rig::in_match(&battle, you, 0).hear(end)),
        ("spectator", Rig::in_match(&played(Game::Match3, Mode::Race, 14), None, 0)),
        ("viewer", Rig::new(replay()).keys("\n.")),
    ]
}

#[test]
fn each_screen_matches_its_snapshot() {
    for (name, mut rig) in every_screen() {
        insta::assert_snapshot!(name, rig.text());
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
        (250, 24),
        (240, 67),
    ];
    for (name, mut rig) in every_screen() {
        for (width, height) in sizes {
            rig = rig.event(Event::Input(Input::Resize(Size::new(width, height))));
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
        let is_plain = |cell: &ratatui::buffer::Cell| {
            (cell.fg, cell.bg) == (Color::Reset, Color::Reset) && cell.symbol().is_ascii()
        };
        assert!(rig.app.draw().content.iter().all(is_plain), "{name}");
    }
}

#[test]
fn no_run_of_keys_and_clicks_makes_a_screen_panic() {
    let (mut rng, keys) = (tileduel_shared::Rng::new(1), Vec::from_iter("wasdwasd\n\n\t~?ynmrvbuio[],.t".chars()));
    for (name, mut rig) in every_screen() {
        for _ in 0..60 {
            let at = Position::new(rng.below(80) as u16, rng.below(23) as u16);
            rig = rig
                .keys(&rng.pick(&keys).unwrap().to_string())
                .event(Event::Input(Input::Press(at)))
                .wait(rng.below(90).into());
            assert_eq!(rig.app.draw().area.as_size(), Size::new(80, 24), "{name}");
        }
    }
}

#[test]
fn the_largest_tile_fits_in_every_theme() {
    let mut game = serde_json::to_value(played(Game::Classic, Mode::Race, 0).lanes()[Side::First].view()).unwrap();
    game["board"][0] = json!([131_072, 65_536, -1, 2]);
    for &theme in ThemeName::ALL {
        let mut rig = Rig::in_match(&played(Game::Classic, Mode::Race, 0), None, 0).hear(json!({ "update": game }));
        rig.app.context.set_theme(theme);
        assert!(rig.text().lines().any(|line| line.contains("131072") && line.contains("65536")));
    }
}

#[test]
fn a_key_shows_in_the_very_next_frame_before_any_answer() {
    let mut rig = Rig::in_match(&played(Game::Classic, Mode::Race, 0), Some(Side::First), 0);
    let (before, _) = (rig.text(), rig.sent());
    let mut rig = rig.keys("d");
    assert_ne!(rig.text(), before);
    assert!(matches!(rig.sent()[..], [ClientMessage::Play { seq: 1, at: Some(0), .. }]));
}

#[test]
fn pasted_text_is_never_played_and_leaving_asks_first() {
    let mut rig = Rig::in_match(&played(Game::Classic, Mode::Race, 4), Some(Side::First), 0);
    rig.sent();
    let mut rig = rig.event(Event::Input(Input::Paste("wasdqy".into()))).keys("~nq");
    assert!(rig.text().contains("Resign this match and quit?"));
    assert_eq!(rig.sent(), []);
    assert_eq!(rig.keys("y").sent(), [ClientMessage::Leave]);
}

#[test]
fn a_drag_swaps_gems_and_a_swap_in_a_lock_is_held_for_its_end() {
    let game = played(Game::Match3, Mode::Race, 0);
    let Some(Move::Swap(a, b)) = bots::best_move(Game::Match3, &game.lanes()[Side::First].view().board) else {
        panic!("a swap")
    };
    let mut rig = Rig::in_match(&game, Some(Side::First), 0);
    rig.app.draw();
    rig.sent();
    let spot =
        |cell| rig.app.hotspots.iter().find(|&&(_, action)| action == Action::Press(cell)).unwrap().0.as_position();
    let (from, to) = (spot(a), spot(b));
    let mut rig = rig.event(Event::Input(Input::Press(from))).event(Event::Input(Input::Drag(to)));
    assert_eq!(rig.sent(), [ClientMessage::Play { seq: 1, played: Move::Swap(a, b), at: Some(0) }]);
    let mut rig = rig.keys(if a.0 == 0 { "\ns" } else { "\nw" });
    assert_eq!(rig.sent(), []);
    assert!(matches!(rig.wait(3_000).sent()[..], [ClientMessage::Play { seq: 2, .. }]));
}

#[test]
fn a_bot_is_offered_after_ten_seconds_and_declining_keeps_the_place() {
    let mut rig = Rig::online(None).keys("\n").hear(json!({"seeking": {"game": "2048", "mode": "battle"}})).wait(9_999);
    assert!(!rig.text().contains("Play a bot?"));
    let mut rig = rig.wait(1);
    assert!(rig.text().contains("Play a bot?"));
    rig.sent();
    let mut rig = rig.keys("n");
    assert!(rig.text().contains("Waiting for an opponent") && !rig.text().contains("Play a bot?"));
    assert_eq!(rig.sent(), []);
}

#[test]
fn a_match_rings_the_bell_and_muting_hides_its_chat() {
    let mut rig = Rig::in_match(&played(Game::Classic, Mode::Race, 0), Some(Side::First), 0);
    assert!(rig.app.take_commands().iter().any(|command| matches!(command, Command::Bell)));
    let mut rig = rig.hear(json!({"chat": {"from": "bo", "text": "too slow", "audience": "match"}}));
    assert!(rig.text().contains("bo: too slow"));
    assert!(!rig.keys("m").wait(3_000).wait(3_000).text().contains("too slow"));
}

#[test]
fn the_result_keeps_the_clock_and_the_lobby_keeps_the_game() {
    let end = json!({"id": "k3x9q2", "winner": 1, "reason": "resigned", "scores": [0, 0], "tally": [0, 1], "ratings": null, "unsaved": false});
    let mut rig = Rig::in_match(&played(Game::Chain, Mode::Race, 4), Some(Side::First), 0)
        .wait(12_000)
        .hear(json!({ "end": end }));
    assert!(rig.text().contains("0:12 / 4:00"));
    let lobby = rig.keys("~").text();
    assert!(lobby.contains("◂ Chain ▸") && lobby.contains("◂ Race ▸"));
}

#[test]
fn an_inviter_is_told_when_a_new_link_brings_a_new_code() {
    let invited = |code| json!({"invited": {"code": code, "game": "2048", "mode": "race"}});
    let mut rig = Rig::online(Some(ClientMessage::Invite { game: Game::Classic, mode: Mode::Race }))
        .hear(invited("otter-lemon-47"));
    assert!(!rig.text().contains("was lost"));
    assert!(rig.hear(invited("tiger-moon-12")).text().contains("was lost"));
}

#[test]
fn a_result_that_was_missed_is_given_up_only_when_its_replay_is_refused() {
    let welcome = json!({"welcome": {"protocol": 1, "name": "ana", "token": "t", "motd": null, "in_match": false}});
    for (code, missed) in [("out_of_place", false), ("not_found", true)] {
        let rig = Rig::in_match(&played(Game::Chain, Mode::Race, 4), Some(Side::First), 0).hear(welcome.clone());
        let rig = rig.hear(json!({"error": {"code": code, "message": "no"}}));
        assert_eq!(rig.app.context.duel().unwrap().missed, missed, "{code}");
    }
}

#[test]
fn only_a_game_without_undo_or_help_sets_a_record() {
    for (keys, records) in [("asdsasds", 1), ("asdsasdsu", 0), ("iasdsasds", 0), ("ooasdsasds", 0)] {
        let mut rig = Rig::solo(Game::Classic).keys(keys).keys("ny");
        assert_eq!(rig.app.context.store.state().best.len(), records, "{keys}");
    }
}

#[test]
fn an_idle_screen_asks_for_no_wake_up() {
    for rig in [Rig::new(Launch::Home), Rig::solo(Game::Classic).keys("as").wait(2_000)] {
        assert_eq!(rig.app.wake_at(), None);
    }
}

#[test]
fn a_damaged_save_is_set_aside_with_a_message() {
    let directory = tempfile::tempdir().unwrap();
    let saves = directory.path().join("saves");
    std::fs::create_dir(&saves).unwrap();
    std::fs::write(saves.join("2048.tdr"), "TDRP but no more").unwrap();
    let launch = Launch::Solo { settings: Settings::standard(Game::Classic), seed: None, daily: false };
    assert!(
        Rig::with_store(launch, Store::in_directory(directory.path().into())).keys("as").text().contains("set aside")
    );
    assert_eq!(std::fs::read_to_string(saves.join("2048.tdr.damaged-1")).unwrap(), "TDRP but no more");
}
