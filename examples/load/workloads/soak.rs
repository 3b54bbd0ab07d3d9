//! Whether the server gives back what its visitors took, after a long stretch of coming and going.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use tileduel_shared::protocol::ClientMessage;
use tileduel_shared::{Game, Rng};
use tokio::task::JoinSet;

use super::visits::visit;
use crate::duelist::hello;
use crate::figure::Figure;
use crate::rig::{Kind, Rig, Server};
use crate::tally::SharedTally;
use crate::wire::{Wire, http};
use crate::{Outcome, kernel};

/// About two in three are connected at any moment.
const VISITORS: usize = 400;
/// Several times as long as a seat waits for its player.
const DRAIN_WITHIN: Duration = Duration::from_secs(120);
/// Time for the server to finish closing a connection.
const SETTLE: Duration = Duration::from_secs(2);

/// What the server holds at one moment.
struct Holdings {
    resident_mib: f64,
    descriptors: f64,
    metrics: HashMap<String, f64>,
}

impl Holdings {
    async fn of(server: &Server) -> Outcome<Holdings> {
        // Descriptors are counted first, so that the request for metrics is not among them.
        let descriptors = kernel::descriptors(server.pid())? as f64;
        let text = http(server.address(), "GET /metrics", "").await?;
        let metrics = text.lines().filter_map(|line| {
            let (name, value) = line.strip_prefix("tileduel_")?.split_once(' ')?;
            Some((name.to_owned(), value.parse().ok()?))
        });
        Ok(Holdings {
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

    fn is_back_to(&self, start: &Holdings) -> bool {
        self.counts().into_iter().zip(start.counts()).all(|((_, now), (_, then))| now <= then)
    }

    fn summary(&self) -> String {
        let counts = self.counts().map(|(name, count)| format!("{count} {}", name.to_lowercase()));
        format!("{:.1} MiB, {}", self.resident_mib, counts.join(", "))
    }
}

pub async fn run(rig: &Rig, figures: &mut Vec<Figure>) -> Outcome {
    let server = rig.start(Kind::Tileduel, "soak").await?;
    let address = server.address();
    // The server opens the database for reading at the first query, and keeps it open.
    let (mut first, _) = Wire::log_in(address, hello("first", 0)).await?;
    first.ask(&ClientMessage::Leaderboard { game: Game::Classic, bots: false }).await?;
    drop(first);
    tokio::time::sleep(SETTLE).await;
    let start = Holdings::of(&server).await?;

    let (tally, mut visitors) = (SharedTally::default(), JoinSet::new());
    let [finished, cut_short] = [(); 2].map(|()| Arc::new(AtomicU32::new(0)));
    for visitor in 0..rig.options.scaled(VISITORS) {
        let (tally, finished, cut_short) = (tally.clone(), finished.clone(), cut_short.clone());
        visitors.spawn(async move {
            let mut rng = Rng::new(visitor as u64);
            loop {
                let ended = visit(address, visitor, &mut rng, &tally).await;
                if ended.is_ok() { &finished } else { &cut_short }.fetch_add(1, Relaxed);
            }
        });
    }
    for minute in 1..=rig.options.minutes {
        rig.pass(60, "visitors come and go").await;
        // Nobody reads the latencies, which would pile up.
        tally.take();
        let now = Holdings::of(&server).await?;
        rig.bar.suspend(|| println!("minute {minute}: {}", now.summary()));
        figures.push(Figure::new(format!("Memory at minute {minute}"), now.resident_mib, "MiB"));
    }
    visitors.shutdown().await;

    let end = drain(rig, &server, &start).await?;
    figures.push(Figure::new("Memory afterwards", end.resident_mib, "MiB").against("start", start.resident_mib));
    for ((name, now), (_, then)) in end.counts().into_iter().zip(start.counts()) {
        figures.push(Figure::new(format!("{name} afterwards"), now, "").against("start", then).target(1.0, 1.0));
    }
    figures.extend([
        Figure::new("Visits that the visitor ended", finished.load(Relaxed).into(), ""),
        Figure::new("Visits that the server ended or refused", cut_short.load(Relaxed).into(), ""),
        Figure::new("Matches", end.metric("matches_total"), ""),
        Figure::new("Moves", end.metric("moves_total"), ""),
        Figure::new("Dropped for a backlog", end.metric(r#"refusals_total{limit="backlog_bytes"}"#), ""),
        Figure::new("Rooms that panicked", end.metric("room_faults_total"), ""),
    ]);
    if !end.is_back_to(&start) {
        return Err(format!("the server began with {}, and is left with {}", start.summary(), end.summary()).into());
    }
    Ok(())
}

/// Waits until the server is back where it began, or has had its time.
async fn drain(rig: &Rig, server: &Server, start: &Holdings) -> Outcome<Holdings> {
    let began = Instant::now();
    loop {
        tokio::time::sleep(SETTLE).await;
        let now = Holdings::of(server).await?;
        if now.is_back_to(start) || began.elapsed() > DRAIN_WITHIN {
            return Ok(now);
        }
        rig.bar.set_message(format!("draining: {}", now.summary()));
    }
}
