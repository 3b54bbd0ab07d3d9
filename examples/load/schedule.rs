//! When a client acts: at fixed times, which wait for no answer.

use std::time::Duration;

use tileduel_shared::Rng;
use tokio::time::Instant;

#[derive(Clone, Copy)]
pub struct Schedule {
    pub first: Instant,
    pub period: Duration,
    /// Each act comes late by a seeded random time up to this.
    pub jitter: Duration,
}

impl Schedule {
    pub fn every(period: Duration) -> Schedule {
        Schedule { first: Instant::now(), period, jitter: Duration::ZERO }
    }

    /// The schedule of one among `count` clients, which together fill the period evenly.
    pub fn staggered(self, index: usize, count: usize) -> Schedule {
        Schedule { first: self.first + self.period.mul_f64(index as f64 / count as f64), ..self }
    }

    /// Each call of the result gives the next time to act, from now on.
    pub fn times(self, seed: u64) -> impl FnMut() -> Instant {
        let mut periods = self.first.elapsed().div_duration_f64(self.period) as u32;
        let mut rng = Rng::new(seed);
        move || {
            periods += 1;
            let late = self.jitter * rng.below(1000) / 1000;
            self.first + self.period * periods + late
        }
    }
}
