//! `tileduel migrate`: from SQLite to PostgreSQL, with a progress bar.

use std::time::Duration;

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use tileduel_server::internals::{Moved, Progress, migrate};
use tileduel_shared::Secret;

use crate::admin::DataArgs;
use crate::{Result, block_on, print};

#[derive(Args)]
pub struct MigrateArgs {
    /// The postgres:// URL of an empty database
    #[arg(long, value_name = "URL", env = "TILEDUEL_DATABASE", hide_env_values = true)]
    to: String,
    #[command(flatten)]
    place: DataArgs,
}

/// It is drawn on standard error, if that is a terminal.
struct Bar(ProgressBar);

impl Progress for Bar {
    fn begin(&self, steps: u64) {
        self.0.set_length(steps);
    }

    fn turn_to(&self, what: String) {
        self.0.set_message(what);
    }

    fn step(&self) {
        self.0.inc(1);
    }
}

pub fn run(args: MigrateArgs) -> Result {
    let data = args.place.directory()?;
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}% {elapsed:>4}  {msg}").expect("it is a template");
    let bar = Bar(ProgressBar::no_length().with_style(style).with_message("opening both databases"));
    bar.0.enable_steady_tick(Duration::from_millis(200));
    let moved = block_on(async { Ok(migrate(&data, &Secret::new(args.to), &bar).await?) });
    bar.0.finish_and_clear();
    let Moved { tables, was_there } = moved?;
    for (name, rows) in tables.iter().filter(|(_, rows)| *rows > 0) {
        print(format!("{rows:>10} {name}"))?;
    }
    let done = if was_there { "PostgreSQL has all of this already" } else { "moved all of this to PostgreSQL" };
    print(format!("{done}, and every row compares equal"))?;
    print("set that URL as the server's database, and keep its data directory, which has the SSH host key")
}
