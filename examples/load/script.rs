//! Running one client: it reads all the time, and acts on a schedule that waits for no answer.

use std::pin::pin;
use std::time::Duration;

use tileduel_shared::Rng;
use tokio::time::{Instant, sleep_until};

use crate::Outcome;
use crate::tally::{SharedTally, Tally};
use crate::wire::Wire;

/// What a client does. Each method gives the frames to send.
pub trait Script: Send {
    fn hear(&mut self, _frame: &[u8], _arrived: std::time::Instant, _tally: &mut Tally) -> Outcome<Option<Vec<u8>>> {
        Ok(None)
    }

    fn act(&mut self, tally: &mut Tally) -> Vec<Vec<u8>>;
}

/// When a client acts.
#[derive(Clone, Copy)]
pub struct Beat {
    pub first: Instant,
    pub period: Duration,
    /// Each act comes late by a seeded random time up to this.
    pub jitter: Duration,
}

impl Beat {
    pub fn every(period: Duration) -> Beat {
        Beat { first: Instant::now(), period, jitter: Duration::ZERO }
    }

    /// The beat of one among `count` clients, which together fill the period evenly.
    pub fn share(self, index: usize, count: usize) -> Beat {
        Beat { first: self.first + self.period.mul_f64(index as f64 / count as f64), ..self }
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
    pub wire: Wire,
    /// A client without a script only reads.
    pub script: Option<(Box<dyn Script>, Beat)>,
}

impl Client {
    pub fn acting(wire: Wire, script: impl Script + 'static, beat: Beat) -> Client {
        Client { wire, script: Some((Box::new(script), beat)) }
    }

    pub fn reading(wire: Wire) -> Client {
        Client { wire, script: None }
    }

    /// Runs until the connection fails.
    pub async fn run(self, seed: u64, tally: &SharedTally) -> Outcome {
        let mut wire = self.wire;
        let Some((mut script, beat)) = self.script else {
            loop {
                count(&wire.receive().await?.0, &mut tally.lock());
            }
        };
        let mut next_moment = beat.moments(seed);
        let mut alarm = pin!(sleep_until(next_moment()));
        loop {
            let frames = tokio::select! {
                biased;
                frame = wire.receive() => {
                    let ((frame, arrived), mut tally) = (frame?, tally.lock());
                    count(&frame, &mut tally);
                    Vec::from_iter(script.hear(&frame, arrived, &mut tally)?)
                }
                () = &mut alarm => {
                    alarm.as_mut().reset(next_moment());
                    script.act(&mut tally.lock())
                }
            };
            for frame in frames {
                wire.send(frame).await?;
            }
        }
    }
}

fn count(frame: &[u8], tally: &mut Tally) {
    tally.messages += 1;
    tally.bytes += frame.len() as u64;
}
