//! The load generator's command line.

use std::path::PathBuf;

use clap::Parser;
use clap::builder::{PathBufValueParser, RangedU64ValueParser, TypedValueParser};
use serde::Serialize;

use crate::harness::ROUNDS;
use crate::workloads::Workload;

/// An absolute path is never looked up in `PATH`, where another tileduel may be.
fn existing_file(path: PathBuf) -> Result<PathBuf, String> {
    if !path.is_file() {
        return Err("there is no such file".into());
    }
    std::path::absolute(path).map_err(|cause| cause.to_string())
}

fn up_to<T: TryFrom<u64> + Clone + Send + Sync>(most: u64) -> RangedU64ValueParser<T> {
    RangedU64ValueParser::new().range(1..=most)
}

/// Measure tileduel beside a Node relay and Colyseus, or beside another build. Needs Linux and two cores.
#[derive(Parser, Serialize)]
pub struct Options {
    #[arg(value_enum, default_values = ["matches", "crowd", "scale", "lobby", "burst", "bots", "royale", "web", "ssh"])]
    pub workloads: Vec<Workload>,
    /// Also write the figures to this file, as JSON
    #[arg(long, value_name = "FILE")]
    #[serde(skip)]
    pub report: Option<PathBuf>,
    /// The tileduel binary [default: the one built in this example's profile]
    #[arg(long, value_name = "PATH")]
    #[serde(skip)]
    pub server: Option<PathBuf>,
    /// Another tileduel binary, of any protocol version, to compare with in `matches`, `lobby`, `burst` and `ssh`
    #[arg(long, value_name = "PATH", value_parser = PathBufValueParser::new().try_map(existing_file))]
    #[serde(skip)]
    pub against: Option<PathBuf>,
    /// Node 22 or later, for the relay and Colyseus
    #[arg(long, value_name = "PATH", default_value = "node")]
    #[serde(skip)]
    pub node: PathBuf,
    /// A PostgreSQL on this machine, on which the database tileduel_load is dropped and made anew
    #[arg(long, value_name = "URL")]
    #[serde(skip)]
    pub database: Option<String>,
    #[arg(long, value_name = "PATH", default_value = "nats-server")]
    #[serde(skip)]
    pub nats_server: PathBuf,
    /// Picks the faults and their servers
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// The length of each of the three rounds; those of `crowd` are three times as long, and those of `burst` are fixed
    #[arg(long, default_value_t = 5, value_parser = up_to::<u64>(600))]
    pub seconds: u64,
    /// The seconds before the first round, which must cover a match's countdown
    #[arg(long, value_name = "SECONDS", default_value_t = 6, value_parser = clap::value_parser!(u64).range(4..=600))]
    pub warm_up: u64,
    /// Run with this share of each workload's clients. The targets are for 100
    #[arg(long, default_value_t = 100, value_parser = up_to::<usize>(150))]
    pub percent: usize,
    /// The length of `soak` and of `faults`
    #[arg(long, default_value_t = 20, value_parser = up_to::<u64>(1440))]
    pub minutes: u64,
    /// The core that each server is pinned to
    #[arg(long, value_name = "CORE", default_value_t = 1)]
    pub server_core: usize,
    /// The core that the generator is pinned to
    #[arg(long, value_name = "CORE", default_value_t = 0)]
    pub generator_core: usize,
}

impl Options {
    pub fn scaled(&self, clients: usize) -> usize {
        (clients * self.percent).div_ceil(100)
    }

    /// How long one server is warmed up and measured.
    pub fn seconds_a_server(&self, round_seconds: u64) -> u64 {
        self.warm_up + ROUNDS * round_seconds
    }
}
