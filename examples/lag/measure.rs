//! The three measurements, and their report.

use std::error::Error;
use std::net::SocketAddr;
use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use tileduel_client::internals::{Credentials, Keyring, Links, Request, Session, Target};
use tileduel_client::{Network, Store};
use tileduel_server::{Server, Settings};
use tileduel_shared::bots::{Bot, Level};
use tileduel_shared::{Game, Mode, Name};

use crate::cpu_time::CpuTime;
use crate::proxy;
use crate::tty::Tty;

const BATTLES_A_GAME: u64 = 5;
/// In each of two Races: too few to jam a board.
const KEYS: usize = 50;
const IDLE: Duration = Duration::from_secs(10);
/// Each window's columns and rows, and the rows that the boards take in it.
const WINDOWS: [(u16, u16, Range<usize>); 2] = [(80, 24, 3..20), (200, 55, 9..48)];

/// Plays one whole Battle as a level 5 bot would, through the client's own session. Gives its moves and corrections.
async fn battle(server: SocketAddr, game: Game, number: u64) -> (u32, u32) {
    let target = Target::Remote(server.to_string().parse().expect("it is an address"));
    let mut session = Session::new(target, Credentials::new(Name::fitting(&format!("{game}-{number}"))));
    let mut links = Links::new(Network::new(|| async { Err(tileduel_client::Error::new("unused")) }));
    let mut bot = Bot::new(game, Mode::Battle, Level::ALL[4], number);
    let mut keyring = Keyring::default();
    let mut store = Store::in_memory();
    let started = Instant::now();
    let mut move_at = 0;
    let mut moves = 0;
    session.set_lobby_in_view(false);
    session.request(Request::Seek { game, mode: Mode::Battle });
    loop {
        for command in session.take_commands() {
            links.run(command);
        }
        let event = tokio::time::timeout(Duration::from_millis(10), links.next()).await;
        let now = started.elapsed().as_millis() as u64;
        if let Ok(event) = event {
            session.on_link(event, now);
        }
        session.tick(now);
        while let Some(event) = session.next_event() {
            keyring.serve(&event, &mut session, &mut store);
        }
        match session.duel() {
            Some(duel) if duel.is_over() => return (moves, duel.timeline.corrections),
            Some(duel) if now >= move_at => {
                let choice = duel.start.you.and_then(|you| bot.choose(&duel.view(you)));
                moves += u32::from(choice.is_some_and(|played| session.play(played, now)));
                move_at = now + u64::from(bot.pause_ms());
            }
            _ => {}
        }
    }
}

/// The times from a key to the first change in the player's own board. A key that moves nothing has none.
fn key_times(tty: &mut Tty, columns: u16, rows: Range<usize>) -> Vec<Duration> {
    let own_board = |screen: &vt100::Screen| {
        Vec::from_iter(screen.rows_formatted(1, columns * 9 / 20).take(rows.end).skip(rows.start))
    };
    let time = |key: &&str| {
        // Long enough for the last slide to come to rest, and for a change that waits on the server to show.
        std::thread::sleep(Duration::from_millis(200));
        let before = tty.until("the board", |screen| Some(own_board(screen)));
        let pressed = Instant::now();
        tty.press(key)
            .within(Duration::from_millis(600), |screen| (own_board(screen) != before).then(|| pressed.elapsed()))
    };
    ["a", "s", "d", "s"].iter().cycle().take(2 * KEYS).filter_map(time).take(KEYS).collect()
}

/// The share of a core that a client uses while nobody touches it, in percent.
fn idle_share(tty: &Tty) -> std::io::Result<f64> {
    let pid = tty.pid().as_raw_nonzero().get().unsigned_abs();
    let before = CpuTime::of(pid)?;
    std::thread::sleep(IDLE);
    Ok(CpuTime::of(pid)?.micros_since(&before) / IDLE.as_micros() as f64 * 100.0)
}

fn measure_screens(binary: &str, home: &Path, server: &str) -> std::io::Result<Vec<String>> {
    let start = |args: &[&str]| Tty::start(binary, args, home, &[]);
    let mut lines = Vec::new();
    for (columns, rows, board_rows) in WINDOWS {
        let against_bot = |mode| {
            let mut tty = start(&["play", server, "--bot", "1", "--mode", mode]);
            tty.resize(columns, rows).see("0:01 /");
            tty
        };
        let mut times = Vec::new();
        for _ in 0..2 {
            let mut tty = against_bot("race");
            times.extend(key_times(&mut tty, columns, board_rows.clone()));
            tty.press("qy").finish();
        }
        times.sort();
        lines.push(format!(
            "{columns}×{rows}, key to own board, {} keys: median {:.1?}, slowest {:.1?}",
            times.len(),
            times[times.len() / 2],
            times[times.len() - 1]
        ));
        for mode in ["race", "battle"] {
            let mut tty = against_bot(mode);
            let live = idle_share(tty.press("asd"))?;
            let paused = idle_share(tty.press("p").see("boards hidden"))?;
            lines.push(format!("{columns}×{rows}, {mode}: {live:.2}% of a core hands off, and {paused:.2}% paused"));
            tty.press("qy").finish();
        }
    }
    for (what, args, shown) in [("Home screen", &[][..], "Play a bot"), ("Lobby", &["watch", server], "Lobby")] {
        lines.push(format!("{what}, idle: {:.2}% of a core", idle_share(start(args).see(shown))?));
    }
    Ok(lines)
}

#[tokio::main]
pub async fn run() -> Result<(), Box<dyn Error>> {
    let binary =
        std::env::current_exe()?.ancestors().nth(2).ok_or("the example is not in a target directory")?.join("tileduel");
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let distant = proxy::start(listener.local_addr()?).await?;
    let home = tempfile::tempdir()?;
    tokio::spawn(Server::open(Settings::default()).await?.run(Some(listener), std::future::pending()));
    let progress = ProgressBar::new(2 * BATTLES_A_GAME * Game::ALL.len() as u64);
    let battles = Game::ALL.iter().map(|&game| {
        (game, Vec::from_iter((0..2 * BATTLES_A_GAME).map(|number| tokio::spawn(battle(distant, game, number)))))
    });
    let battles: Vec<_> = battles.collect();
    let mut lines =
        tokio::task::block_in_place(|| measure_screens(&binary.to_string_lossy(), home.path(), &distant.to_string()))?;
    for (game, players) in battles {
        let mut moves = 0;
        let mut corrections = 0;
        for player in players {
            let (own_moves, own_corrections) = player.await?;
            moves += own_moves;
            corrections += own_corrections;
            progress.inc(1);
        }
        lines.push(format!("{game}, {BATTLES_A_GAME} whole Battles: {corrections} corrections in {moves} moves"));
    }
    progress.finish_and_clear();
    println!("{}", lines.join("\n"));
    Ok(())
}
