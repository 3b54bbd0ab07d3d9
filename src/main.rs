//! The command line: it parses, then runs the command.

mod admin;
mod cli;
mod embedded;
mod files;
mod migrate;
mod mistakes;
mod play;
mod replay;
mod serve;
mod ssh;
mod step;
mod tools;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

use cli::{Cli, Command};

/// Why the program stops, in one line.
#[derive(Debug)]
enum Failure {
    Failed(String),
    Usage(String),
    /// Whoever read our output has gone, which is their right.
    ClosedPipe,
}

impl Failure {
    fn into_cause(self) -> String {
        match self {
            Failure::Failed(cause) | Failure::Usage(cause) => cause,
            Failure::ClosedPipe => "a pipe was closed".into(),
        }
    }
}

type Result<T = (), E = Failure> = std::result::Result<T, E>;

impl From<tileduel_client::Error> for Failure {
    fn from(error: tileduel_client::Error) -> Failure {
        Failure::Failed(error.to_string())
    }
}

impl From<tileduel_server::Error> for Failure {
    fn from(error: tileduel_server::Error) -> Failure {
        Failure::Failed(error.to_string())
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Failure {
        if error.kind() == std::io::ErrorKind::BrokenPipe {
            Failure::ClosedPipe
        } else {
            Failure::Failed(error.to_string())
        }
    }
}

/// Runs a future on this thread alone, and does not wait for whatever it leaves behind.
fn block_on<T>(future: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(future);
    runtime.shutdown_background();
    result
}

fn print(text: impl std::fmt::Display) -> Result {
    Ok(writeln!(std::io::stdout(), "{text}")?)
}

fn run(Cli { command, display }: Cli) -> Result {
    match command {
        None => play::home(display),
        Some(Command::Solo(args)) => play::solo(args),
        Some(Command::Play(args)) => play::play(args),
        Some(Command::Watch(args)) => play::watch(args),
        Some(Command::Bot(args)) => play::bot(args),
        Some(Command::Replay(args)) => replay::run(args),
        Some(Command::Serve(args)) => serve::run(*args),
        Some(Command::Step) => step::run(std::io::stdin().lock(), std::io::stdout().lock()).map_err(Failure::from),
        Some(Command::Admin(args)) => admin::run(args),
        Some(Command::Migrate(args)) => migrate::run(args),
        Some(Command::Identity(command)) => tools::identity(command),
        Some(Command::Paths) => tools::paths(),
        Some(Command::Schema) => print(tileduel_shared::protocol::json_schema().trim_end()),
        Some(Command::Completions { shell }) => tools::completions(shell),
        Some(Command::Man) => tools::man(),
    }
}

fn main() -> ExitCode {
    let (status, cause) = match run(Cli::parse()) {
        Ok(()) | Err(Failure::ClosedPipe) => return ExitCode::SUCCESS,
        Err(Failure::Failed(cause)) => (1, cause),
        Err(Failure::Usage(cause)) => (2, cause),
    };
    let _ = writeln!(std::io::stderr(), "tileduel: {}", tileduel_shared::Text::new(cause));
    ExitCode::from(status)
}
