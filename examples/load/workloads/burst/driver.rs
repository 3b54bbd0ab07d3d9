//! The order of the bursts on one server, and the bystanders' waits during each.

use std::time::Duration;

use indicatif::ProgressBar;

use super::askers::{Askers, Timing};
use super::request::Request;
use crate::Result;
use crate::counters::SharedCounters;
use crate::endpoint::Endpoint;
use crate::harness::ROUNDS;
use crate::rounds::{millis, percentile};

const QUIET_SECONDS: u64 = 2;
/// Waits are timed for this long after the last answer, since a server may put off some of a burst's work.
const AFTERMATH_SECONDS: u64 = 1;
/// Leaving is a burst of its own, whose work must be over before the next is timed.
const REST_SECONDS: u64 = 2;
/// How long it takes after the warm-up, if the server answers at once.
pub const SECONDS: u64 = QUIET_SECONDS + ROUNDS * Request::ALL.len() as u64 * (AFTERMATH_SECONDS + REST_SECONDS);

/// The longest wait of each sort of bystander.
pub struct Waits {
    pub ping_ms: f64,
    pub move_ms: f64,
}

pub struct Burst {
    pub waits: Waits,
    pub timing: Timing,
}

/// What is measured on one server.
pub struct Measured {
    /// The noise of the machine: the waits while nobody asks.
    pub quiet: Waits,
    /// The rounds of each request, in the order of `Request::ALL`.
    pub bursts: [Vec<Burst>; Request::ALL.len()],
}

pub struct Driver {
    pub endpoint: Endpoint,
    pub askers: usize,
    pub warm_up: u64,
    /// What the bystanders count.
    pub pings: SharedCounters,
    pub moves: SharedCounters,
    pub bar: ProgressBar,
}

impl Driver {
    pub async fn run(self) -> Result<Measured> {
        self.bar.set_message("connecting");
        let mut askers = Askers::connect(self.endpoint, self.askers).await?;
        self.bar.set_message("warming up");
        self.wait(&mut askers, self.warm_up).await?;

        self.forget_waits();
        self.wait(&mut askers, QUIET_SECONDS).await?;
        let quiet = self.longest_waits();

        // The requests take turns, so that a slow moment of the machine's falls on no one of them alone.
        let mut bursts = Request::ALL.map(|_| Vec::new());
        for round in 0..ROUNDS as usize {
            for (request, rounds) in Request::ALL.into_iter().zip(&mut bursts) {
                self.bar.set_message(format!("round {} of {ROUNDS}, {}", round + 1, request.label()));
                rounds.push(self.burst(&mut askers, request, round).await?);
            }
        }
        Ok(Measured { quiet, bursts })
    }

    async fn burst(&self, askers: &mut Askers, request: Request, round: usize) -> Result<Burst> {
        self.forget_waits();
        let timing = askers.ask(request, round).await?;
        self.wait(askers, AFTERMATH_SECONDS).await?;
        // A wait is counted when it ends, so a stall that is still on must end first.
        askers.wait_for_server().await?;
        let waits = self.longest_waits();
        askers.leave().await?;
        self.wait(askers, REST_SECONDS).await?;
        Ok(Burst { waits, timing })
    }

    async fn wait(&self, askers: &mut Askers, seconds: u64) -> Result {
        askers.read_for(Duration::from_secs(seconds)).await?;
        self.bar.inc(seconds);
        Ok(())
    }

    fn forget_waits(&self) {
        self.pings.reset();
        self.moves.reset();
    }

    fn longest_waits(&self) -> Waits {
        let longest = |counters: &SharedCounters| percentile(counters.take().arrivals.iter().map(millis), 100);
        Waits { ping_ms: longest(&self.pings), move_ms: longest(&self.moves) }
    }
}
