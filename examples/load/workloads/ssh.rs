//! Guests who play each other over SSH, so that the server also runs each one's client and draws each one's screen.
//!
//! A build that fills its core drops frames, and so seems cheaper than it is. Its packets a second show that, and
//! a small `--percent` compares the two with room to spare.

use std::time::{Duration, Instant};

use tokio::runtime::Handle;

use crate::Result;
use crate::figure::Figure;
use crate::group::Group;
use crate::harness::Harness;
use crate::metrics::Metrics;
use crate::options::Options;
use crate::rounds::{Round, Rounds};
use crate::schedule::Schedule;
use crate::server::Kind;
use crate::ssh_guest::SshGuest;

const MATCHES: usize = 100;
/// Three keys a second, unevenly.
const KEY_EVERY: Duration = Duration::from_millis(333);
const KEY_JITTER: Duration = Duration::from_millis(150);
/// The builds take turns this many times, so that a slow minute of the machine's falls on neither alone.
const TURNS: u64 = 2;
/// Of the keys on the schedule, this share must arrive as moves. The rest move no tile, or come while a board is locked.
const LEAST_MOVES: f64 = 0.7;

/// What one build did in all its turns.
struct Measured {
    kind: Kind,
    rounds: Rounds,
    /// By the server's own count.
    moves: f64,
    seconds: f64,
}

fn kinds(options: &Options) -> &'static [Kind] {
    if options.against.is_some() { &[Kind::Tileduel, Kind::OtherBuild] } else { &[Kind::Tileduel] }
}

pub fn seconds(options: &Options) -> u64 {
    TURNS * kinds(options).len() as u64 * options.seconds_a_server(options.seconds)
}

pub async fn run(harness: &Harness) -> Result<Vec<Figure>> {
    let guests = 2 * harness.options.scaled(MATCHES);
    let fresh = |&kind| Measured { kind, rounds: Rounds(Vec::new()), moves: 0.0, seconds: 0.0 };
    let mut builds = Vec::from_iter(kinds(&harness.options).iter().map(fresh));
    for _ in 0..TURNS {
        for build in &mut builds {
            take_turn(harness, guests, build).await?;
        }
    }
    Ok(figures(&builds[0], builds.get(1), guests as f64))
}

/// Fails unless every guest is in a match, and their keys arrive as moves.
async fn take_turn(harness: &Harness, guests: usize, build: &mut Measured) -> Result {
    let (server, address) = harness.start_with_ssh(build.kind, &format!("{guests} SSH guests")).await?;
    let keys = Schedule { jitter: KEY_JITTER, ..Schedule::every(KEY_EVERY) };
    let join = |number| SshGuest::join(address, number, keys.staggered(number, guests));
    let players = Group::connect(&Handle::current(), guests, &harness.bar, join).await?;
    harness.warm_up().await;

    let before = Metrics::of(&server).await?;
    let began = Instant::now();
    let rounds = harness.measure_rounds(&server, harness.options.seconds, players, Group::default()).await?;
    let seconds = began.elapsed().as_secs_f64();
    let after = Metrics::of(&server).await?;

    let rooms = before.get("rooms")?;
    if rooms != (guests / 2) as f64 {
        return Err(format!("{guests} guests were in {rooms} matches").into());
    }
    let moves = after.get("moves_total")? - before.get("moves_total")?;
    let planned = guests as f64 * seconds / KEY_EVERY.as_secs_f64();
    if moves < LEAST_MOVES * planned {
        return Err(format!("of {planned:.0} keys on the schedule, only {moves} arrived as moves").into());
    }
    build.rounds.0.extend(rounds.0);
    build.moves += moves;
    build.seconds += seconds;
    Ok(())
}

fn figures(ours: &Measured, theirs: Option<&Measured>, guests: f64) -> Vec<Figure> {
    let figure = |name: &str, unit, of: &dyn Fn(&Measured) -> f64| {
        let figure = Figure::new(name, of(ours), unit);
        match theirs {
            Some(theirs) => figure.against(theirs.kind.name(), of(theirs)),
            None => figure,
        }
    };
    let median = |name, unit, of: &dyn Fn(&Round) -> f64| figure(name, unit, &|build| build.rounds.median(of));

    let cpu = median("CPU a guest-second", "µs", &|round| round.server_micros / round.seconds / guests);
    vec![
        if theirs.is_some() { cpu.target(0.5, 0.25) } else { cpu },
        figure("Key to a change of one's own board, median", "ms", &|build| build.rounds.latency_ms(50)),
        median("Memory a guest", "KiB", &|round| round.grown_kib / guests),
        median("Packets of output a guest-second", "", &|round| round.timed.messages as f64 / round.seconds / guests),
        median("Output a guest-second", "B", &|round| round.timed.bytes as f64 / round.seconds / guests),
        median("Keys pressed in matches a second", "", &|round| round.timed.moves as f64 / round.seconds),
        figure("Moves that arrived a second", "", &|build| build.moves / build.seconds),
        median("Keys that changed the board", "%", &|round| {
            100.0 * round.timed.effective as f64 / round.timed.moves as f64
        }),
        median("Server's core in use", "%", &Round::server_percent),
        median("Generator's core in use", "%", &Round::generator_percent),
    ]
}
