//! Match time by the server's clock, through countdowns and pauses.

use tileduel_shared::versus::rules::COUNTDOWN;

pub(super) struct MatchClock {
    /// The match time at which the clock last stood still.
    stood_at: u32,
    /// The server's time from which the clock runs.
    runs_from: Option<u64>,
}

impl MatchClock {
    pub fn standing_at(stood_at: u32) -> MatchClock {
        MatchClock { stood_at, runs_from: None }
    }

    /// Begins the countdown.
    pub fn start(&mut self, now: u64) {
        self.runs_from = Some(now + u64::from(COUNTDOWN));
    }

    /// Runs again with no countdown.
    pub fn run_on(&mut self, now: u64) {
        self.runs_from = Some(now);
    }

    /// Stops where it stood at the server's time `at`.
    pub fn pause(&mut self, at: u64) {
        *self = MatchClock::standing_at(self.time(at));
    }

    pub fn time(&self, now: u64) -> u32 {
        let run = self.runs_from.map_or(0, |from| now.saturating_sub(from));
        self.stood_at.saturating_add(u32::try_from(run).unwrap_or(u32::MAX))
    }

    pub fn countdown_ms(&self, now: u64) -> u32 {
        self.runs_from.map_or(0, |from| from.saturating_sub(now) as u32)
    }

    /// Whether it runs, or counts down to running.
    pub fn is_started(&self) -> bool {
        self.runs_from.is_some()
    }

    pub fn is_running(&self, now: u64) -> bool {
        self.runs_from.is_some_and(|from| from <= now)
    }

    /// The server's time at which it reaches a match time, unless it stands still.
    pub fn reaches(&self, time: u32) -> Option<u64> {
        Some(self.runs_from? + u64::from(time.saturating_sub(self.stood_at)))
    }
}
