//! Running one client: it reads all the time, and acts on a schedule that waits for no answer.

use std::pin::pin;
use std::time::Duration;

use tileduel_shared::Rng;
use tokio::time::{Instant, sleep_until};

use crate::Result;
use crate::connection::Connection;
use crate::counters::{Counters, SharedCounters};

/// What a client does. Each method gives the frames to send.
pub trait Script: Send {
    fn on_frame(
        &mut self,
        _frame: &[u8],
        _arrived: std::time::Instant,
        _tally: &mut Counters,
    ) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }

    fn on_schedule(&mut self, counters: &mut Counters) -> Vec<Vec<u8>>;
}

/// When a client acts.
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
    pub fn share(self, index: usize, count: usize) -> Schedule {
        Schedule { first: self.first + self.period.mul_f64(index as f64 / count as f64), ..self }
    }

    /// The moments from now on.
    fn moments(self, seed: u64) -> impl FnMut() -> Instant {
        let (mut number, mut rng) = (self.first.elapsed().div_duration_f64(self.period) as u32, Rng::new(seed));
        move || {
            number += 1;
            self.first + self.period * number + self.jitter * rng.below(1000) / 1000
        }
    }
}

pub struct Client {
    pub connection: Connection,
    /// A client without a script only reads.
    pub script: Option<(Box<dyn Script>, Schedule)>,
}

impl Client {
    pub fn acting(connection: Connection, script: impl Script + 'static, schedule: Schedule) -> Client {
        Client { connection, script: Some((Box::new(script), schedule)) }
    }

    pub fn reading(connection: Connection) -> Client {
        Client { connection, script: None }
    }

    /// Runs until the connection fails.
    pub async fn run(self, seed: u64, counters: &SharedCounters) -> Result {
        let mut connection = self.connection;
        let Some((mut script, schedule)) = self.script else {
            loop {
                count(&connection.receive().await?.0, &mut counters.lock());
            }
        };
        let mut next_moment = schedule.moments(seed);
        let mut alarm = pin!(sleep_until(next_moment()));
        loop {
            let frames = tokio::select! {
                biased;
                frame = connection.receive() => {
                    let ((frame, arrived), mut counters) = (frame?, counters.lock());
                    count(&frame, &mut counters);
                    Vec::from_iter(script.on_frame(&frame, arrived, &mut counters)?)
                }
                () = &mut alarm => {
                    alarm.as_mut().reset(next_moment());
                    script.on_schedule(&mut counters.lock())
                }
            };
            for frame in frames {
                connection.send(frame).await?;
            }
        }
    }
}

fn count(frame: &[u8], counters: &mut Counters) {
    counters.messages += 1;
    counters.bytes += frame.len() as u64;
}
