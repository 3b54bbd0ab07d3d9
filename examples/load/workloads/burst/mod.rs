//! How long everyone else waits when thousands send the same request at once.
//!
//! The bystanders are someone who pings from the lobby, and the players of the live matches. Their thread takes the
//! core from the askers' whenever it has work, and a wait ends when the kernel has the answer. So no queue of the
//! generator's is in it.

mod askers;
mod driver;
mod request;

use std::time::Duration;

use tokio::runtime::Handle;
use tokio::task::{JoinSet, unconstrained};

use crate::Result;
use crate::figure::Figure;
use crate::group::Group;
use crate::harness::Harness;
use crate::options::Options;
use crate::pinger::Pinger;
use crate::player::SEEK;
use crate::rounds::{millis, percentile};
use crate::schedule::Schedule;
use crate::server::Kind;
use driver::{Burst, Driver, Measured};
use request::Request;

const ASKERS: usize = 10_000;
const MATCHES: usize = 1_000;
/// A faster connection would meet the server's rate limit.
const PING_EVERY: Duration = Duration::from_millis(5);
/// The players are staggered, so with 1,000 matches someone moves twice a millisecond.
const MOVE_EVERY: Duration = Duration::from_secs(1);
const LONGEST_WAIT_MS: f64 = 50.0;

pub fn seconds(options: &Options) -> u64 {
    let servers = if options.against.is_some() { 2 } else { 1 };
    servers * (options.warm_up + driver::SECONDS)
}

pub async fn run(harness: &Harness) -> Result<Vec<Figure>> {
    let ours = measure(harness, Kind::Tileduel).await?;
    let theirs = match harness.options.against {
        Some(_) => Some(measure(harness, Kind::OtherBuild).await?),
        None => None,
    };
    let figure = |name: &str, of: &dyn Fn(&Measured) -> f64| {
        let figure = Figure::new(name, of(&ours), "ms");
        match &theirs {
            Some(theirs) => figure.against(Kind::OtherBuild.name(), of(theirs)),
            None => figure,
        }
    };

    let mut figures = vec![
        Figure::new("People who ask at once", harness.options.scaled(ASKERS) as f64, ""),
        Figure::new("Live matches", harness.options.scaled(MATCHES) as f64, ""),
        figure("Nobody asks: longest wait of a ping", &|measured| measured.quiet.ping_ms),
        figure("Nobody asks: longest wait of a move", &|measured| measured.quiet.move_ms),
    ];
    for (index, request) in Request::ALL.into_iter().enumerate() {
        let over_rounds = |name: &str, percent: usize, of: fn(&Burst) -> f64| {
            let name = format!("{}: {name}", request.label());
            figure(&name, &|measured| percentile(measured.bursts[index].iter().map(of), percent))
        };
        figures.extend([
            over_rounds("longest wait of a ping", 50, |burst| burst.waits.ping_ms).at_most(LONGEST_WAIT_MS),
            over_rounds("longest wait of a move", 50, |burst| burst.waits.move_ms).at_most(LONGEST_WAIT_MS),
            over_rounds("either, in the worst round", 100, |burst| burst.waits.ping_ms.max(burst.waits.move_ms)),
            over_rounds("until all are written", 50, |burst| millis(&burst.timing.all_written)),
            over_rounds("until all are answered", 50, |burst| millis(&burst.timing.all_answered)),
        ]);
    }
    Ok(figures)
}

async fn measure(harness: &Harness, kind: Kind) -> Result<Measured> {
    let askers = harness.options.scaled(ASKERS);
    let server = harness.start(kind, &format!("{askers} asking at once")).await?;
    let endpoint = server.endpoint()?;
    let mut players =
        harness.seat(&server, harness.options.scaled(MATCHES), Schedule::every(MOVE_EVERY), &SEEK).await?;
    let join = |_| Pinger::join(endpoint, Schedule::every(PING_EVERY));
    let mut pinger = Group::connect(&Handle::current(), 1, &harness.bar, join).await?;

    let driver = Driver {
        endpoint,
        askers,
        warm_up: harness.options.warm_up,
        pings: pinger.counters.clone(),
        moves: players.counters.clone(),
        bar: harness.bar.clone(),
    };
    // A set ends its task when it is dropped, and an unconstrained task is never made to yield between two writes.
    let mut task = JoinSet::new();
    task.spawn_on(unconstrained(driver.run()), &harness.background);
    let measured = task.join_next().await.ok_or("the askers did not start")??;
    players.check()?;
    pinger.check()?;
    measured
}
