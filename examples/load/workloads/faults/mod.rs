//! 1,000 matches on three servers, with a random fault every 30 s. It reports what each kind cost, and what was lost.
//!
//! The players are the real client's sessions, and connect to any server whose `/healthz` is well. Each
//! makes two random moves a second in rated Races, and connects anew for each. A freeze or an outage lasts 15 s.

mod cluster;
mod player;
#[path = "../../../../tests/product/rig/relay.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod relay;
mod witness;

use std::sync::Arc;
use std::time::Instant;

use tileduel_shared::Rng;
use tokio::task::JoinSet;

use crate::figure::Figure;
use crate::harness::Harness;
use crate::options::Options;
use crate::{Result, services};
use cluster::{Cluster, Fault};
use witness::Witness;

const MATCHES: usize = 1_000;
const FAULT_EVERY_SECONDS: u64 = 30;
const FAULT_SECONDS: u64 = 15;
/// For the players to come in, and at the end to resign and be told their results.
const CALM_SECONDS: u64 = 30;

pub fn seconds(options: &Options) -> u64 {
    2 * CALM_SECONDS + options.minutes * 60
}

pub async fn run(harness: &Harness) -> Result<Vec<Figure>> {
    harness.bar.set_prefix("three servers");
    let options = &harness.options;
    let database = services::empty_database(options).await?;
    let mut cluster = Cluster::start(&database, options).await?;
    let witness = Arc::new(Witness::default());
    let mut players = JoinSet::new();
    for number in 0..2 * options.scaled(MATCHES) {
        players.spawn(player::play(number, cluster.addresses(), witness.clone()));
    }
    harness.wait(CALM_SECONDS, "filling up").await;

    let mut rng = Rng::new(options.seed);
    let mut untried = Vec::new();
    for _ in 0..options.minutes * 60 / FAULT_EVERY_SECONDS {
        // Each kind comes once before any comes again.
        if untried.is_empty() {
            untried.extend(Fault::ALL);
        }
        let (fault, server) = (untried.swap_remove(rng.below(untried.len() as u32) as usize), rng.below(3) as usize);
        witness.lock().note_fault(fault, Instant::now());
        cluster.cause(fault, server)?;
        harness.wait(FAULT_SECONDS, fault.name()).await;
        cluster.mend(fault, server, options).await?;
        harness.wait(FAULT_EVERY_SECONDS - FAULT_SECONDS, "mended").await;
        if let Some(ended) = players.try_join_next() {
            ended??;
        }
    }
    witness.lock().is_closing = true;
    harness.wait(CALM_SECONDS, "resigning").await;
    players.shutdown().await;
    let seen = std::mem::take(&mut *witness.lock());
    seen.figures(&mut services::connect(&database).await?).await
}
