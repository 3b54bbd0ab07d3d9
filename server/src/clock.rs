//! The server's time: milliseconds since it started, with any time that the machine slept.

use std::time::{Duration, SystemTime};

use tokio::time::Instant;

/// The date may be corrected by less than this without anything having stood still.
const SHORTEST_SLEEP: Duration = Duration::from_secs(1);

/// Seconds since 1970.
pub(crate) fn unix_time() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

pub(crate) struct Clock {
    started: Instant,
    slept_ms: u64,
    /// The steady clock stops while the machine sleeps, and the date does not. So the two are read together.
    last_read: (std::time::Instant, SystemTime),
}

impl Clock {
    pub fn new() -> Clock {
        Clock { started: Instant::now(), slept_ms: 0, last_read: (std::time::Instant::now(), SystemTime::now()) }
    }

    pub fn now(&mut self) -> u64 {
        self.note(std::time::Instant::now(), SystemTime::now());
        self.started.elapsed().as_millis() as u64 + self.slept_ms
    }

    fn note(&mut self, steady: std::time::Instant, date: SystemTime) {
        let (last_steady, last_date) = std::mem::replace(&mut self.last_read, (steady, date));
        let slept = date.duration_since(last_date).unwrap_or_default().saturating_sub(steady - last_steady);
        if slept >= SHORTEST_SLEEP {
            self.slept_ms += slept.as_millis() as u64;
        }
    }

    /// When this clock will read `ms`, unless the machine sleeps first.
    pub fn instant_of(&self, ms: u64) -> Instant {
        self.started + Duration::from_millis(ms.saturating_sub(self.slept_ms))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sleep_counts_and_a_small_or_backward_change_of_the_date_does_not() {
        let mut clock = Clock::new();
        let (steady, date) = clock.last_read;
        let second = Duration::from_secs(1);
        clock.note(steady + second, date + second * 3 / 2);
        clock.note(steady + second * 2, date - second * 10);
        assert_eq!(clock.slept_ms, 0);
        clock.note(steady + second * 3, date + second * 51);
        assert_eq!((clock.slept_ms, clock.instant_of(63_000)), (60_000, clock.started + second * 3));
    }
}
