//! Times start-up, a leaderboard and a profile on a real server that has a million stored matches.

#[path = "../load/child.rs"]
mod child;
#[path = "../load/connection.rs"]
mod connection;
mod fill;
#[path = "../load/timestamped.rs"]
mod timestamped;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

use clap::Parser;
use tileduel_shared::Game;
use tileduel_shared::protocol::{ClientMessage, ServerMessage};

use child::Child;
use connection::Connection;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const STARTS: usize = 5;
const TARGET: Duration = Duration::from_millis(100);

/// Time start-up, a leaderboard and a profile with many stored matches.
#[derive(Parser)]
struct Options {
    /// How many matches to store
    #[arg(long, default_value_t = 1_000_000, value_parser = clap::value_parser!(i64).range(1_000..=10_000_000))]
    matches: i64,
    /// An empty PostgreSQL database to fill and leave filled, in place of a temporary SQLite file
    #[arg(long, value_name = "URL")]
    database: Option<String>,
    /// The tileduel binary [default: the one built in this example's profile]
    #[arg(long, value_name = "PATH")]
    server: Option<PathBuf>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let outcome = child::until_interrupted(run(Options::parse())).await;
    outcome.inspect_err(|cause| eprintln!("records: {cause}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

async fn run(options: Options) -> Result {
    let (binary, data) = (child::tileduel_binary(options.server.as_deref())?, tempfile::tempdir()?);
    let start = async || {
        let mut command = child::serving(Command::new(&binary), data.path());
        command.envs(options.database.iter().map(|url| ("TILEDUEL_DATABASE", url)));
        Child::start(command).await
    };
    // The server makes the schema, so the benchmark cannot drift from it.
    drop(start().await?.process);
    let began = Instant::now();
    let busiest =
        fill::fill(&options.database.clone().unwrap_or_else(|| sqlite_url(data.path())), options.matches).await?;
    println!("Stored {} matches in {:.0?}; the busiest player has {busiest}.", options.matches, began.elapsed());

    let mut timings = [("Start-up", Vec::new()), ("Leaderboard", Vec::new()), ("Busiest profile", Vec::new())];
    for _ in 0..STARTS {
        let began = Instant::now();
        let server = start().await?;
        connection::http(server.address, "GET /healthz", "").await?;
        timings[0].1.push(began.elapsed());
        // Each query is the first of its kind in its process, so the server has nothing of it in memory.
        let mut connection = Connection::guest(server.address).await?;
        timings[1]
            .1
            .push(time(&mut connection, ClientMessage::Leaderboard { game: Game::Classic, bots: false }).await?);
        timings[2].1.push(time(&mut connection, ClientMessage::Profile { name: fill::name(fill::BUSIEST) }).await?);
    }

    println!("{:16}{:>10}{:>10}{:>10}", format!("Of {STARTS} starts"), "median", "slowest", "target");
    for (name, mut times) in timings {
        times.sort();
        let (median, slowest) = (times[STARTS / 2], times[STARTS - 1]);
        let verdict = if median < TARGET { "reached" } else { "missed" };
        println!("{name:16}{median:>10.1?}{slowest:>10.1?}{TARGET:>10?}  {verdict}");
    }
    Ok(())
}

fn sqlite_url(data: &Path) -> String {
    format!("sqlite:{}", data.join("tileduel.db").display())
}

/// An empty answer would be quick and prove nothing, so it is an error.
async fn time(connection: &mut Connection, query: ClientMessage) -> Result<Duration> {
    let began = Instant::now();
    match connection.ask(&query).await? {
        ServerMessage::Leaderboard(board) if !board.standings.is_empty() => Ok(began.elapsed()),
        ServerMessage::Profile(profile) if !profile.history.is_empty() && !profile.head_to_head.is_empty() => {
            Ok(began.elapsed())
        }
        other => Err(format!("{query:?} was answered with {other:?}").into()),
    }
}
