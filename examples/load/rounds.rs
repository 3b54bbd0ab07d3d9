//! The measured rounds of one server under one load, and the statistics that are drawn from them.

use std::time::Duration;

use crate::counters::Counters;

pub struct Round {
    pub seconds: f64,
    pub server_micros: f64,
    pub generator_micros: f64,
    /// The server's resident memory, less what it had before anyone connected.
    pub grown_kib: f64,
    pub timed: Counters,
    pub others: Counters,
}

impl Round {
    pub fn answered(&self) -> f64 {
        self.timed.latencies.len() as f64
    }

    /// The share of a core that the server used.
    pub fn server_percent(&self) -> f64 {
        self.percent_of_a_core(self.server_micros)
    }

    pub fn generator_percent(&self) -> f64 {
        self.percent_of_a_core(self.generator_micros)
    }

    fn percent_of_a_core(&self, micros: f64) -> f64 {
        100.0 * micros / (self.seconds * 1e6)
    }
}

pub struct Rounds(pub Vec<Round>);

impl Rounds {
    pub fn median(&self, figure: impl Fn(&Round) -> f64) -> f64 {
        percentile(self.0.iter().map(figure), 50)
    }

    /// Only answered moves count, so a server that falls behind gains nothing by it.
    pub fn micros_a_move(&self) -> f64 {
        self.median(|round| round.server_micros / round.answered())
    }

    pub fn mean_update_bytes(&self) -> f64 {
        self.median(|round| round.timed.update_bytes as f64 / round.timed.updates as f64)
    }

    /// The median over the rounds of a percentile of the time from move to update.
    pub fn latency_ms(&self, percent: usize) -> f64 {
        self.median(|round| percentile(round.timed.latencies.iter().map(millis), percent))
    }

    /// The same until the update's arrival, without the wait for the generator to read it.
    pub fn arrival_ms(&self, percent: usize) -> f64 {
        self.median(|round| percentile(round.timed.arrivals.iter().map(millis), percent))
    }

    /// A percentile of the time from move to update over all rounds together, for when one round has too few moves.
    pub fn pooled_latency_ms(&self, percent: usize) -> f64 {
        percentile(self.0.iter().flat_map(|round| &round.timed.latencies).map(millis), percent)
    }
}

pub fn millis(time: &Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

/// By nearest rank. Without values it is not a number, which meets no target.
pub fn percentile(values: impl Iterator<Item = f64>, percent: usize) -> f64 {
    let mut sorted: Vec<f64> = values.collect();
    sorted.sort_by(f64::total_cmp);
    let rank = (sorted.len() * percent).div_ceil(100);
    sorted.get(rank.saturating_sub(1)).copied().unwrap_or(f64::NAN)
}
