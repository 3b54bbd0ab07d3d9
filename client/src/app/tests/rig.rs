//! An app that is fed keys, messages and time by hand.

use ratatui::layout::{Rect, Size};
use serde_json::json;
use tileduel_shared::bots::{self, Level};
use tileduel_shared::protocol::{ClientMessage, Player, Seat, ServerMessage, Start};
use tileduel_shared::replay::{Replay, VersusReplay};
use tileduel_shared::solo::{Settings, Solo};
use tileduel_shared::versus::{Input as Played, Match, Setup};
use tileduel_shared::{Board, Direction, Game, Mode, Move, Name, Side, Sides};
use unicode_width::UnicodeWidthStr;

use crate::app::{App, Event};
use crate::context::Command;
use crate::framebuffer::FrameBuffer;
use crate::input::{Action, Input, Key};
use crate::online::{LinkCommand, LinkEvent};
use crate::{Address, Colours, Launch, Options, Store};

pub struct Rig {
    pub app: App,
    now: u64,
}

impl Rig {
    pub fn with_store(launch: Launch, store: Store) -> Rig {
        let mut options = Options::new(launch, Name::fitting("ana"), Colours::True);
        options.started_at = 1_800_000_000;
        Rig { app: App::new(options, store, true, Size::new(80, 24)), now: 0 }
    }

    pub fn new(launch: Launch) -> Rig {
        Rig::with_store(launch, Store::in_memory())
    }

    pub fn solo(game: Game) -> Rig {
        Rig::new(Launch::Solo { settings: Settings::standard(game), seed: Some(1), daily: false })
    }

    /// The puzzle of 2027-01-15, at 8:00 UTC.
    pub fn daily(game: Game) -> (Rig, Solo) {
        let settings = Settings::standard(game);
        (Rig::new(Launch::Solo { settings, seed: None, daily: true }), Solo::new(settings, 20_270_115))
    }

    pub fn online(first: Option<ClientMessage>) -> Rig {
        Rig::new(Launch::Play { server: Address::default(), wish: first }).welcomed()
    }

    pub fn welcomed(self) -> Rig {
        self.welcomed_in(1)
    }

    pub fn welcomed_in(self, protocol: u32) -> Rig {
        self.event(Event::Link(LinkEvent::Opened)).receive(
            json!({"welcome": {"protocol": protocol, "name": "ana", "token": "t", "motd": "Be kind.", "in_match": false}}),
        )
    }

    pub fn in_match(game: &Match, you: Option<Side>, starts_in_ms: u32) -> Rig {
        let start = start(game, you, starts_in_ms);
        let Start { id, game, mode, .. } = start;
        let first = if you.is_some() { ClientMessage::Seek { game, mode } } else { ClientMessage::Watch { id } };
        Rig::new(Launch::Play { server: Address::default(), wish: Some(first) })
            .welcomed_in(game.first_protocol())
            .receive(json!(ServerMessage::Start(Box::new(start))))
    }

    /// An offline match against level 2.
    pub fn against_bot(game: &Match, starts_in_ms: u32) -> Rig {
        let level = Level::ALL[1];
        let mut start = Start { rated: false, spectators: 0, ..start(game, Some(Side::First), starts_in_ms) };
        let bot = Player { name: level.name(), bot: true, rating: None };
        start.sides[Side::Second] = Seat::new(bot, game.lanes()[Side::Second].view());
        Rig::new(Launch::Offline(ClientMessage::Challenge { game: start.game, mode: start.mode, level }))
            .event(Event::Link(LinkEvent::Opened))
            .receive(json!({"welcome": {"protocol": 2, "name": "ana", "token": "t", "in_match": false}}))
            .receive(json!(ServerMessage::Start(Box::new(start))))
    }

    /// Makes the best moves of a solo game that began as `solo`, which follows them, each after this pause.
    pub fn play_solo(mut self, solo: &mut Solo, moves: u32, pause_ms: u64) -> Rig {
        for _ in 0..moves {
            let best = bots::best_move(solo.settings().game, &solo.latest().board).unwrap();
            solo.play(best, 0);
            self = self.wait(pause_ms).play(best);
        }
        self
    }

    /// A slide by its key, or a swap by the mouse.
    pub fn play(mut self, played: Move) -> Rig {
        match played {
            Move::Swap(a, b) => {
                self.app.draw();
                let [from, to] = [a, b].map(|cell| self.place_of(Action::Press(cell)).as_position());
                self.event(Event::Input(Input::Press(from))).event(Event::Input(Input::Drag(to)))
            }
            Move::Slide(Direction::Up) => self.keys("w"),
            Move::Slide(Direction::Left) => self.keys("a"),
            Move::Slide(Direction::Down) => self.keys("s"),
            _ => self.keys("d"),
        }
    }

    /// In the last frame that was drawn.
    pub fn place_of(&self, action: Action) -> Rect {
        self.app.hotspots.iter().find(|&&(_, own)| own == action).unwrap().0
    }

    pub fn resized(self, width: u16, height: u16) -> Rig {
        self.event(Event::Input(Input::Resize(Size::new(width, height))))
    }

    pub fn event(mut self, event: Event) -> Rig {
        self.app.update(event, self.now);
        self
    }

    pub fn receive(self, message: serde_json::Value) -> Rig {
        self.event(Event::Link(LinkEvent::Message(serde_json::from_value(message).unwrap())))
    }

    /// Types keys: `\n` is enter, `\t` tab and `~` escape.
    pub fn keys(self, keys: &str) -> Rig {
        let key = |c| {
            [('\n', Key::Enter), ('\t', Key::Tab), ('~', Key::Esc)]
                .iter()
                .find(|(own, _)| *own == c)
                .map_or(Key::Char(c), |own| own.1)
        };
        keys.chars().fold(self, |rig, c| rig.event(Event::Input(Input::Key(key(c)))))
    }

    /// Lets time pass, with a server that answers pings.
    pub fn wait(mut self, ms: u64) -> Rig {
        self.now += ms;
        let now = self.now;
        self.receive(json!({"pong": {"sent": now, "server_ms": now}}))
    }

    pub fn text(&mut self) -> String {
        text_of(&self.app.draw())
    }

    /// The screen's words on one line, for a sentence that wraps.
    pub fn words(&mut self) -> String {
        Vec::from_iter(self.text().split_whitespace()).join(" ")
    }

    #[track_caller]
    pub fn see(mut self, wanted: &str) -> Rig {
        assert!(self.words().contains(wanted), "no {wanted:?} in\n{}", self.text());
        self
    }

    #[track_caller]
    pub fn see_no(mut self, unwanted: &str) -> Rig {
        assert!(!self.words().contains(unwanted), "{unwanted:?} in\n{}", self.text());
        self
    }

    /// Forgets all that the app has asked for so far.
    pub fn afresh(mut self) -> Rig {
        self.app.take_commands();
        self
    }

    pub fn rang_the_bell(&mut self) -> bool {
        self.app.take_commands().iter().any(|command| matches!(command, Command::Bell))
    }

    pub fn sent(&mut self) -> Vec<ClientMessage> {
        let sent = self.app.take_commands().into_iter().filter_map(|command| match command {
            Command::Link(LinkCommand::Send(message)) => Some(message),
            _ => None,
        });
        sent.filter(|message| !matches!(message, ClientMessage::Ping { .. } | ClientMessage::List)).collect()
    }
}

pub fn start(game: &Match, you: Option<Side>, starts_in_ms: u32) -> Start {
    let Setup { game: kind, mode, .. } = game.setup();
    let player = |side: Side| Player {
        name: Name::fitting(["ana", "十文字 👩‍👩‍👧 é"][side as usize]),
        bot: false,
        rating: Some(1500),
    };
    Start {
        id: "k3x9q2".parse().unwrap(),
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
    }
}

fn text_of(buffer: &FrameBuffer) -> String {
    let line = |y| {
        let mut line = String::new();
        while line.width() < buffer.size.width.into() {
            line.push_str(&buffer.glyph(line.width() as u16, y));
        }
        line.trim_end().to_string() + "\n"
    };
    (0..buffer.size.height).map(line).collect()
}

/// A match after some moves by each side, the first legal one each time.
pub fn played(game: Game, mode: Mode, moves: u32) -> Match {
    let mut game = Match::new(Setup { game, mode, seed: 5 });
    for (turn, side) in (0..moves).flat_map(|turn| Side::BOTH.map(|side| (turn, side))).skip(1) {
        let (played, pace) = match game.lanes()[side].view().board {
            Board::Gems(grid) => (grid.legal_swaps().map(|(a, b)| Move::Swap(a, b)).nth(side as usize), 1_400),
            _ => (Some(Move::Slide(Direction::ALL[[0, 3, 1, 3][(turn as usize + side as usize) % 4]])), 200),
        };
        if let Some(played) = played {
            game.apply(side, turn * pace, Played::Move(played), &mut Vec::new());
        }
    }
    game
}

/// A Blast Battle in which the first side has these cells set, on a board that has no other legal swap.
pub fn blast_with(set: &[(usize, usize, i64)]) -> Match {
    let setup = Setup { game: Game::Blast, mode: Mode::Battle, seed: 5 };
    let mut rows: Vec<Vec<i64>> = (0..8).map(|row| (0..8).map(|column| 2 + (2 * row + column) % 5).collect()).collect();
    for &(row, column, value) in set {
        rows[row][column] = value;
    }
    let mut views = Match::new(setup).lanes().map(|lane| lane.view());
    views[Side::First].board = Board::from_rows(Game::Blast, &rows).unwrap();
    Match::set_up(setup, &views)
}

/// A Battle that the second side resigns.
pub fn replay() -> Replay {
    let mut game = played(Game::Classic, Mode::Battle, 60);
    game.apply(Side::Second, 12_000, Played::Leave, &mut Vec::new());
    game.advance(Sides([12_100; 2]), &mut Vec::new());
    let names = Sides(["ana", "bo"].map(Name::fitting));
    Replay::Versus(VersusReplay::new("k3x9q2".parse().unwrap(), 0, names, &game, game.outcome().unwrap()))
}
