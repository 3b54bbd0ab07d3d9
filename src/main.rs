//! The command line: it parses, then wires the client and the server together.

mod cli;
mod embedded;
mod files;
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

type Outcome<T = ()> = Result<T, Failure>;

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
fn block_on<T>(future: impl Future<Output = Outcome<T>>) -> Outcome<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(future);
    runtime.shutdown_background();
    outcome
}

fn print(text: impl std::fmt::Display) -> Outcome {
    Ok(writeln!(std::io::stdout(), "{text}")?)
}

fn run(Cli { command, look }: Cli) -> Outcome {
    match command {
        None => play::home(look),
        Some(Command::Solo(args)) => play::solo(args),
        Some(Command::Play(args)) => play::play(args),
        Some(Command::Watch(args)) => play::watch(args),
        Some(Command::Bot(args)) => play::bot(args),
        Some(Command::Replay(args)) => replay::run(args),
        Some(Command::Serve(args)) => serve::run(*args),
        Some(Command::Step) => step::run(std::io::stdin().lock(), std::io::stdout().lock()).map_err(Failure::from),
        Some(Command::Admin(args)) => tools::admin(args),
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
