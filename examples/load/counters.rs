//! What the simulated clients count during one round.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

#[derive(Default)]
pub struct Counters {
    pub moves: u64,
    /// From sending each move or ping to reading its answer.
    pub latencies: Vec<Duration>,
    /// From sending each move or ping to its answer reaching the socket.
    pub arrivals: Vec<Duration>,
    /// Answered moves that changed the board.
    pub effective: u64,
    /// Updates that players read, of either side.
    pub updates: u64,
    pub update_bytes: u64,
    pub largest_update: usize,
    /// Messages of any kind, and their bytes without WebSocket framing.
    pub messages: u64,
    pub bytes: u64,
    /// What players read, with WebSocket framing: in all, and the most that one did in a second of a match.
    pub framed_bytes: u64,
    pub busiest_second: u64,
    /// What the hosts of parties would have read in JSON.
    pub hosts_json_bytes: u64,
}

impl Counters {
    pub fn note_answer(&mut self, sent: Instant, arrived: Instant) {
        self.latencies.push(sent.elapsed());
        self.arrivals.push(arrived.saturating_duration_since(sent));
    }

    pub fn note_message(&mut self, bytes: usize) {
        self.messages += 1;
        self.bytes += bytes as u64;
    }

    pub fn note_update(&mut self, bytes: usize) {
        self.updates += 1;
        self.update_bytes += bytes as u64;
        self.largest_update = self.largest_update.max(bytes);
    }
}

#[derive(Clone, Default)]
pub struct SharedCounters(Arc<Mutex<Counters>>);

impl SharedCounters {
    pub fn lock(&self) -> MutexGuard<'_, Counters> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn reset(&self) {
        *self.lock() = Counters::default();
    }

    /// Gives the counts so far, and starts again from nothing.
    pub fn take(&self) -> Counters {
        std::mem::take(&mut self.lock())
    }
}
