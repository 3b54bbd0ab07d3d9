//! tileduel's rounds beside those of a baseline, and the figures that several workloads draw from the two.

use crate::figure::Figure;
use crate::rounds::{Round, Rounds};

pub struct Comparison<'a> {
    pub ours: &'a Rounds,
    /// What the table calls the baseline.
    pub name: &'a str,
    pub theirs: &'a Rounds,
}

impl Comparison<'_> {
    pub fn figure(&self, name: &str, unit: &'static str, of: impl Fn(&Rounds) -> f64) -> Figure {
        Figure::new(name, of(self.ours), unit).against(self.name, of(self.theirs))
    }

    /// The median of what each round gives.
    pub fn median(&self, name: &str, unit: &'static str, of: impl Fn(&Round) -> f64) -> Figure {
        self.figure(name, unit, |rounds| rounds.median(&of))
    }

    pub fn cpu_a_move(&self) -> Figure {
        self.figure("CPU a move", "µs", Rounds::micros_a_move)
    }

    pub fn median_latency(&self) -> Figure {
        self.figure("Move to update, median", "ms", |rounds| rounds.latency_ms(50))
    }

    /// Follows the latency of the same percentile.
    pub fn arrival(&self, percent: usize) -> Figure {
        self.figure("The same, to the player's socket", "ms", |rounds| rounds.arrival_ms(percent))
    }

    pub fn p99_latency(&self) -> Figure {
        self.figure("Move to update, p99", "ms", |rounds| rounds.latency_ms(99))
    }

    /// Whether the moves that were planned were made, and were real.
    pub fn moves(&self) -> [Figure; 3] {
        let effective_percent = |round: &Round| 100.0 * round.timed.effective as f64 / round.timed.moves as f64;
        [
            self.median("Moves sent a second", "", |round| round.timed.moves as f64 / round.seconds),
            self.median("Moves that took effect", "%", effective_percent),
            self.median("Updates read a move", "", |round| round.timed.updates as f64 / round.answered()),
        ]
    }

    /// Near 100%, a core is the bottleneck and latencies measure its queue.
    pub fn cores(&self) -> [Figure; 2] {
        [
            self.median("Server's core in use", "%", Round::server_percent),
            self.median("Generator's core in use", "%", Round::generator_percent),
        ]
    }
}
