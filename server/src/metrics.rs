//! Counters and gauges, and their Prometheus text.

use std::fmt::Write;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::limits::Limit;

#[derive(Debug, Default)]
pub(crate) struct Number(AtomicU64);

impl Number {
    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }

    pub fn set(&self, value: usize) {
        self.0.store(value as u64, Relaxed);
    }

    /// Gives the value from before.
    pub fn add(&self, more: usize) -> u64 {
        self.0.fetch_add(more as u64, Relaxed)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Metrics {
    pub connections: Number,
    pub players: Number,
    pub rooms: Number,
    pub unsaved_results: Number,
    pub moves: Number,
    pub matches_ended: Number,
    pub room_faults: Number,
    pub sent_bytes: Number,
    storage_failing: AtomicBool,
    refusals: [Number; Limit::LABELS.len()],
}

impl Metrics {
    /// Counts a refusal. Only the first of each kind is logged, so a flood cannot fill the log.
    pub fn refuse(&self, limit: Limit) {
        if self.refusals[limit as usize].add(1) == 0 {
            tracing::warn!(limit = Limit::LABELS[limit as usize], "a limit was reached; /metrics counts each time");
        }
    }

    pub fn storage_failing(&self) -> bool {
        self.storage_failing.load(Relaxed)
    }

    /// Says whether that is a change.
    pub fn set_storage_failing(&self, failing: bool) -> bool {
        self.storage_failing.swap(failing, Relaxed) != failing
    }

    pub fn render(&self) -> String {
        let tasks = tokio::runtime::Handle::current().metrics().num_alive_tasks() as u64;
        let series = [
            ("connections", "Open connections, with those still in their handshake", self.connections.get()),
            ("players", "Welcomed players and spectators", self.players.get()),
            ("rooms", "Matches being played or showing their result", self.rooms.get()),
            ("tasks", "Live tasks", tasks),
            ("storage_up", "1 unless the database is failing", u64::from(!self.storage_failing())),
            ("unsaved_results", "Results that wait for the database", self.unsaved_results.get()),
            ("moves_total", "Moves received", self.moves.get()),
            ("matches_total", "Matches ended", self.matches_ended.get()),
            ("room_faults_total", "Matches ended by a panic", self.room_faults.get()),
            ("sent_bytes_total", "Bytes of messages sent", self.sent_bytes.get()),
        ];
        let header = |name: &str, help: &str| {
            let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
            format!("# HELP tileduel_{name} {help}\n# TYPE tileduel_{name} {kind}\n")
        };
        let mut text = String::new();
        for (name, help, value) in series {
            let _ = writeln!(text, "{}tileduel_{name} {value}", header(name, help));
        }
        text += &header("refusals_total", "Times that a limit was reached");
        for (label, count) in Limit::LABELS.iter().zip(&self.refusals) {
            let _ = writeln!(text, "tileduel_refusals_total{{limit=\"{label}\"}} {}", count.get());
        }
        text
    }
}
