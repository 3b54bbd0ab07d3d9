//! A load generator that measures tileduel beside other servers and other builds, over real sockets on loopback.

mod child;
mod connection;
mod counters;
mod cpu_time;
mod endpoint;
mod figure;
#[path = "../records/fill.rs"]
mod fill;
mod group;
mod harness;
mod http;
mod idler;
mod kernel;
mod metrics;
mod node_player;
mod options;
mod pinger;
mod player;
mod rounds;
mod schedule;
mod script;
mod seat;
mod server;
mod services;
mod ssh_guest;
mod timestamped;
mod workloads;

use std::process::ExitCode;

use clap::Parser;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::json;
use tokio::runtime::Builder;

use harness::Harness;
use options::Options;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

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
    kernel::allow_all_descriptors();
    kernel::stay_on_core(options.generator_core)?;
    let background = Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    background.block_on(background.spawn(async { kernel::lower_priority() }))??;
    let seconds = options.workloads.iter().map(|workload| workload.seconds(&options)).sum();
    let bar = ProgressBar::new(seconds)
        .with_style(ProgressStyle::with_template("{bar:30} {pos}/{len} s  {prefix}: {msg}")?)
        .with_finish(ProgressFinish::AndClear);
    let harness = Harness { options, background: background.handle().clone(), bar };
    let foreground = Builder::new_current_thread().enable_all().build()?;
    foreground.block_on(child::until_interrupted(run(&harness)))
}

async fn run(harness: &Harness) -> Result {
    let mut report = json!({ "processor": kernel::processor(), "options": harness.options, "workloads": {} });
    for workload in &harness.options.workloads {
        let name = workload.name();
        let mut figures = Vec::new();
        let result = workload.run(harness, &mut figures).await;
        // What is known is kept, even if this workload or a later one fails.
        if !figures.is_empty() {
            harness.bar.suspend(|| println!("{}", figure::table(&name, &figures)));
        }
        report["workloads"][&name] = json!(figures);
        if let Some(file) = &harness.options.report {
            std::fs::write(file, format!("{report:#}\n"))?;
        }
        result.map_err(|cause| format!("{}: {cause}", harness.bar.prefix()))?;
    }
    Ok(())
}
