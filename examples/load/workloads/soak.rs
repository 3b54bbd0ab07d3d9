//! Whether the server gives back what its visitors took, after a long stretch of coming and going.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use tileduel_shared::protocol::ClientMessage;
use tileduel_shared::{Game, Rng};
use tokio::task::JoinSet;

use super::visitors::visit;
use crate::connection::{Connection, http};
use crate::counters::SharedCounters;
use crate::figure::Figure;
use crate::harness::{Harness, Kind, Server};
use crate::player::hello;
use crate::{Result, kernel};

/// About two in three are connected at any moment.
const VISITORS: usize = 400;
/// Several times as long as a seat waits for its player.
const DRAIN_WITHIN: Duration = Duration::from_secs(120);
/// Time for the server to finish closing a connection.
const SETTLE: Duration = Duration::from_secs(2);

/// The first visitors make the server load its code, build its tables and grow its heap, all of which it keeps for the
/// next. So memory is judged against what it holds once these have gone.
pub const WARM_UP_MINUTES: u64 = 3;
/// How much more it may hold in the end, since a longer run has higher peaks.
const MEMORY_SLACK: f64 = 1.05;

/// What the server holds at one moment.
struct Resources {
    resident_mib: f64,
    descriptors: f64,
    metrics: HashMap<String, f64>,
}

impl Resources {
    async fn of(server: &Server) -> Result<Resources> {
        // Descriptors are counted first, so that the request for metrics is not among them.
        let descriptors = kernel::descriptors(server.pid())? as f64;
        let text = http(server.address(), "GET /metrics", "").await?;
        let metrics = text.lines().filter_map(|line| {
            let (name, value) = line.strip_prefix("tileduel_")?.split_once(' ')?;
            Some((name.to_owned(), value.parse().ok()?))
        });
        Ok(Resources {
            resident_mib: kernel::resident_kib(server.pid())? / 1024.0,
            descriptors,
            metrics: metrics.collect(),
        })
    }

    /// A metric that is missing is not a number, and so never counts as returned.
    fn metric(&self, name: &str) -> f64 {
        self.metrics.get(name).copied().unwrap_or(f64::NAN)
    }

    fn counts(&self) -> [(&'static str, f64); 4] {
        [
            ("Tasks", self.metric("tasks")),
            ("Rooms", self.metric("rooms")),
            ("Connections", self.metric("connections")),
            ("Descriptors", self.descriptors),
        ]
    }

    fn is_back_to(&self, start: &Resources) -> bool {
        self.counts().into_iter().zip(start.counts()).all(|((_, now), (_, then))| now <= then)
    }

    fn summary(&self) -> String {
        let counts = self.counts().map(|(name, count)| format!("{count} {}", name.to_lowercase()));
        format!("{:.1} MiB, {}", self.resident_mib, counts.join(", "))
    }
}

pub async fn run(harness: &Harness, figures: &mut Vec<Figure>) -> Result {
    let server = harness.start(Kind::Tileduel, "soak").await?;
    let address = server.address();
    // The server opens the database for reading at the first query, and keeps it open.
    let (mut first, _) = Connection::log_in(address, hello("first", 0)).await?;
    first.ask(&ClientMessage::Leaderboard { game: Game::Classic, bots: false }).await?;
    drop(first);
    tokio::time::sleep(SETTLE).await;
    let start = Resources::of(&server).await?;

    let visits = Arc::new(Visits::default());
    run_visitors(harness, &server, WARM_UP_MINUTES, &visits).await?;
    let warm = drain(harness, &server, &start).await?;
    let by_minute = run_visitors(harness, &server, harness.options.minutes, &visits).await?;
    let end = drain(harness, &server, &start).await?;

    figures.extend(
        (1..).zip(by_minute).map(|(minute, mib)| Figure::new(format!("Memory at minute {minute}"), mib, "MiB")),
    );
    let memory = || Figure::new("Memory afterwards", end.resident_mib, "MiB");
    figures.push(memory().against("a fresh server", start.resident_mib));
    figures.push(memory().against("after the warm-up", warm.resident_mib).target(MEMORY_SLACK, 1.0));
    for ((name, now), (_, then)) in end.counts().into_iter().zip(start.counts()) {
        figures.push(Figure::new(format!("{name} afterwards"), now, "").against("start", then).target(1.0, 1.0));
    }
    figures.extend([
        Figure::new("Visits that the visitor ended", visits.finished.load(Relaxed).into(), ""),
        Figure::new("Visits that the server ended or refused", visits.cut_short.load(Relaxed).into(), ""),
        Figure::new("Matches", end.metric("matches_total"), ""),
        Figure::new("Moves", end.metric("moves_total"), ""),
        Figure::new("Dropped for a backlog", end.metric(r#"refusals_total{limit="backlog_bytes"}"#), ""),
        Figure::new("Rooms that panicked", end.metric("room_faults_total"), ""),
    ]);
    if !end.is_back_to(&start) {
        return Err(format!("the server began with {}, and is left with {}", start.summary(), end.summary()).into());
    }
    if end.resident_mib > warm.resident_mib * MEMORY_SLACK {
        return Err(format!("memory grew from {:.1} to {:.1} MiB", warm.resident_mib, end.resident_mib).into());
    }
    Ok(())
}

#[derive(Default)]
struct Visits {
    finished: AtomicU32,
    cut_short: AtomicU32,
}

/// Lets visitors come and go, and then sends them all away. Gives the resident memory at each minute.
async fn run_visitors(harness: &Harness, server: &Server, minutes: u64, visits: &Arc<Visits>) -> Result<Vec<f64>> {
    let (address, counters, mut visitors) = (server.address(), SharedCounters::default(), JoinSet::new());
    for visitor in 0..harness.options.scaled(VISITORS) {
        let (counters, visits) = (counters.clone(), visits.clone());
        visitors.spawn(async move {
            let mut rng = Rng::new(visitor as u64);
            loop {
                let ended = visit(address, visitor, &mut rng, &counters).await;
                if ended.is_ok() { &visits.finished } else { &visits.cut_short }.fetch_add(1, Relaxed);
            }
        });
    }
    let mut by_minute = Vec::new();
    for minute in 1..=minutes {
        harness.pass(60, "visitors come and go").await;
        // Nobody reads the latencies, which would pile up.
        counters.take();
        let now = Resources::of(server).await?;
        harness.bar.suspend(|| println!("minute {minute} of {minutes}: {}", now.summary()));
        by_minute.push(now.resident_mib);
    }
    visitors.shutdown().await;
    Ok(by_minute)
}

/// Waits until the server is back where it began, or has had its time.
async fn drain(harness: &Harness, server: &Server, start: &Resources) -> Result<Resources> {
    let began = Instant::now();
    loop {
        tokio::time::sleep(SETTLE).await;
        let now = Resources::of(server).await?;
        if now.is_back_to(start) || began.elapsed() > DRAIN_WITHIN {
            return Ok(now);
        }
        harness.bar.set_message(format!("draining: {}", now.summary()));
    }
}
