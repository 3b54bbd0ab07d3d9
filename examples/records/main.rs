//! Times start-up, a leaderboard, a profile and a move to PostgreSQL, with a million stored matches.

#[path = "../load/child.rs"]
mod child;
#[path = "../load/connection.rs"]
mod connection;
#[path = "../load/endpoint.rs"]
mod endpoint;
mod fill;
#[path = "../load/http.rs"]
mod http;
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
use endpoint::Endpoint;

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
    /// Afterwards, move the SQLite file to this empty PostgreSQL database
    #[arg(long, value_name = "URL", conflicts_with = "database")]
    migrate_to: Option<String>,
    /// The tileduel binary [default: the one built in this example's profile]
    #[arg(long, value_name = "PATH")]
    server: Option<PathBuf>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    match child::until_interrupted(run(Options::parse())).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            eprintln!("records: {cause}");
            ExitCode::FAILURE
        }
    }
}

async fn run(options: Options) -> Result {
    let binary = child::tileduel_binary(options.server.as_deref())?;
    let data = tempfile::tempdir()?;
    let start = async || {
        let mut command = child::serving(Command::new(&binary), data.path());
        if let Some(url) = &options.database {
            command.env("TILEDUEL_DATABASE", url);
        }
        Child::start(command).await
    };
    // The server makes the schema, so the benchmark cannot drift from it.
    let first_server = start().await?;
    drop(first_server.process);
    let url = options.database.clone().unwrap_or_else(|| sqlite_url(data.path()));
    let began = Instant::now();
    let busiest = fill::fill(&url, options.matches).await?;
    println!("Stored {} matches in {:.0?}; the busiest player has {busiest}.", options.matches, began.elapsed());

    let mut start_ups = Vec::new();
    let mut leaderboards = Vec::new();
    let mut profiles = Vec::new();
    for _ in 0..STARTS {
        let began = Instant::now();
        let server = start().await?;
        http::request(server.address, "GET /healthz", "").await?;
        start_ups.push(began.elapsed());
        let endpoint = Endpoint::negotiate(server.address).await?;
        let mut connection = endpoint.log_in_as_guest().await?;
        // Each query is the first of its kind in its process, so the server has nothing of it in memory.
        let leaderboard = ClientMessage::Leaderboard { game: Game::Classic, bots: false };
        leaderboards.push(time(&mut connection, leaderboard).await?);
        let profile = ClientMessage::Profile { name: fill::name(fill::BUSIEST) };
        profiles.push(time(&mut connection, profile).await?);
    }

    println!("{:16}{:>10}{:>10}{:>10}", format!("Of {STARTS} starts"), "median", "slowest", "target");
    print_row("Start-up", start_ups);
    print_row("Leaderboard", leaderboards);
    print_row("Busiest profile", profiles);
    match &options.migrate_to {
        Some(url) => time_migration(&binary, data.path(), url).await,
        None => Ok(()),
    }
}

/// Its peak memory is read from Linux while it runs.
async fn time_migration(binary: &Path, data: &Path, url: &str) -> Result {
    let megabytes = data.join("tileduel.db").metadata()?.len() >> 20;
    let began = Instant::now();
    let mut moving = Command::new(binary).args(["migrate", "--to", url, "--data"]).arg(data).spawn()?;
    let mut peak = String::new();
    let status = loop {
        let status = std::fs::read_to_string(format!("/proc/{}/status", moving.id())).unwrap_or_default();
        if let Some(size) = status.lines().find_map(|line| line.strip_prefix("VmHWM:")) {
            peak = size.trim().into();
        }
        match moving.try_wait()? {
            Some(status) => break status,
            None => tokio::time::sleep(Duration::from_millis(100)).await,
        }
    };
    if !status.success() {
        return Err("the move failed".into());
    }
    println!(
        "Moved {megabytes} MiB in {:.0?}, against a target of 300s, with at most {peak} of memory.",
        began.elapsed()
    );
    Ok(())
}

fn print_row(name: &str, mut times: Vec<Duration>) {
    times.sort();
    let median = times[STARTS / 2];
    let slowest = times[STARTS - 1];
    let verdict = if median < TARGET { "reached" } else { "missed" };
    println!("{name:16}{median:>10.1?}{slowest:>10.1?}{TARGET:>10?}  {verdict}");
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
