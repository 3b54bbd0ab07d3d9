//! A load generator that measures tileduel beside a Node relay and Colyseus, over real sockets on loopback.

mod child;
mod connection;
mod counters;
mod cpu_time;
mod figure;
mod group;
mod harness;
mod idler;
mod kernel;
mod node_player;
mod player;
mod rounds;
mod script;
mod timestamped;
mod workloads;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use clap::builder::RangedU64ValueParser;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use serde_json::json;
use tokio::runtime::Builder;

use harness::Harness;
use workloads::Workload;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

fn up_to<T: TryFrom<u64> + Clone + Send + Sync>(most: u64) -> RangedU64ValueParser<T> {
    RangedU64ValueParser::new().range(1..=most)
}

/// Measure tileduel beside a Node relay and Colyseus. Needs Linux and two cores.
#[derive(Parser, Serialize)]
struct Options {
    #[arg(value_enum, default_values = ["matches", "crowd", "scale", "lobby", "bots"])]
    workloads: Vec<Workload>,
    /// Also write the figures to this file, as JSON
    #[arg(long, value_name = "FILE")]
    #[serde(skip)]
    report: Option<PathBuf>,
    /// The tileduel binary [default: the one built in this example's profile]
    #[arg(long, value_name = "PATH")]
    #[serde(skip)]
    server: Option<PathBuf>,
    /// Node 22 or later, for the peers
    #[arg(long, value_name = "PATH", default_value = "node")]
    #[serde(skip)]
    node: PathBuf,
    /// The length of each of the three rounds; those of `crowd` are three times as long
    #[arg(long, default_value_t = 5, value_parser = up_to::<u64>(600))]
    seconds: u64,
    /// The seconds before the first round, which must cover a match's countdown
    #[arg(long, value_name = "SECONDS", default_value_t = 6, value_parser = clap::value_parser!(u64).range(4..=600))]
    warm_up: u64,
    /// Run with this share of each workload's clients. The targets are for 100
    #[arg(long, default_value_t = 100, value_parser = up_to::<usize>(150))]
    percent: usize,
    /// The length of `soak`
    #[arg(long, default_value_t = 20, value_parser = up_to::<u64>(1440))]
    minutes: u64,
    /// The core that each server is pinned to
    #[arg(long, value_name = "CORE", default_value_t = 1)]
    server_core: usize,
    /// The core that the generator is pinned to
    #[arg(long, value_name = "CORE", default_value_t = 0)]
    generator_core: usize,
}

impl Options {
    fn scaled(&self, clients: usize) -> usize {
        (clients * self.percent).div_ceil(100)
    }
}

fn main() -> ExitCode {
    match set_up_and_run(Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            eprintln!("load: {cause}");
            ExitCode::FAILURE
        }
    }
}

fn set_up_and_run(options: Options) -> Result {
    let tileduel = child::tileduel_binary(options.server.as_deref())?;
    kernel::allow_all_descriptors();
    kernel::stay_on_core(options.generator_core)?;
    let background = Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    background.block_on(background.spawn(async { kernel::lower_priority() }))??;
    let bar = ProgressBar::new(options.workloads.iter().map(|workload| workload.seconds(&options)).sum())
        .with_style(ProgressStyle::with_template("{bar:30} {pos}/{len} s  {prefix}: {msg}")?)
        .with_finish(ProgressFinish::AndClear);
    let harness = Harness { options, tileduel, background: background.handle().clone(), bar };
    Builder::new_current_thread().enable_all().build()?.block_on(child::until_interrupted(run(&harness)))
}

async fn run(harness: &Harness) -> Result {
    let mut report = json!({ "processor": kernel::processor(), "options": harness.options, "workloads": {} });
    for workload in &harness.options.workloads {
        let (name, mut figures) = (workload.name(), Vec::new());
        let outcome = workload.run(harness, &mut figures).await;
        // What is known is kept, even if this workload or a later one fails.
        if !figures.is_empty() {
            harness.bar.suspend(|| println!("{}", figure::table(&name, &figures)));
        }
        report["workloads"][&name] = json!(figures);
        if let Some(file) = &harness.options.report {
            std::fs::write(file, format!("{report:#}\n"))?;
        }
        outcome.map_err(|cause| format!("{}: {cause}", harness.bar.prefix()))?;
    }
    Ok(())
}
