//! Whether the server gives back what its visitors took, after a long stretch of coming and going.
//!
//! Memory need not return to that of a fresh server: the allocator keeps some, and tables are made at their first use.

mod resources;
mod visitors;

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use tileduel_shared::protocol::ClientMessage;
use tileduel_shared::{Game, Rng};
use tokio::task::JoinSet;

use crate::Result;
use crate::counters::SharedCounters;
use crate::figure::Figure;
use crate::harness::Harness;
use crate::player::hello;
use crate::server::{Kind, Server};
use resources::Resources;
use visitors::visit;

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

pub async fn run(harness: &Harness, figures: &mut Vec<Figure>) -> Result {
    let server = harness.start(Kind::Tileduel, "soak").await?;
    // The server opens the database for reading at the first query, and keeps it open.
    let (mut first, _) = server.endpoint()?.log_in(hello("first", 0)).await?;
    first.ask(&ClientMessage::Leaderboard { game: Game::Classic, bots: false }).await?;
    drop(first);
    tokio::time::sleep(SETTLE).await;
    let start = Resources::of(&server).await?.with_kept_descriptor();

    let visits = Arc::new(VisitCounts::default());
    run_visitors(harness, &server, WARM_UP_MINUTES, &visits).await?;
    let warm = drain(harness, &server, &start).await?;
    let by_minute = run_visitors(harness, &server, harness.options.minutes, &visits).await?;
    let end = drain(harness, &server, &start).await?;

    for (minute, mib) in (1..).zip(by_minute) {
        figures.push(Figure::new(format!("Memory at minute {minute}"), mib, "MiB"));
    }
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
struct VisitCounts {
    finished: AtomicU32,
    cut_short: AtomicU32,
}

/// Lets visitors come and go, and then sends them all away. Gives the resident memory at each minute.
async fn run_visitors(harness: &Harness, server: &Server, minutes: u64, visits: &Arc<VisitCounts>) -> Result<Vec<f64>> {
    let endpoint = server.endpoint()?;
    let counters = SharedCounters::default();
    let mut visitors = JoinSet::new();
    for visitor in 0..harness.options.scaled(VISITORS) {
        let counters = counters.clone();
        let visits = visits.clone();
        visitors.spawn(async move {
            let mut rng = Rng::new(visitor as u64);
            loop {
                match visit(endpoint, visitor, &mut rng, &counters).await {
                    Ok(()) => visits.finished.fetch_add(1, Relaxed),
                    Err(_) => visits.cut_short.fetch_add(1, Relaxed),
                };
            }
        });
    }
    let mut by_minute = Vec::new();
    for minute in 1..=minutes {
        harness.wait(60, "visitors come and go").await;
        // Nobody reads the latencies, which would pile up.
        counters.reset();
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
