//! Counters and gauges for `/metrics`. No decision depends on them.

use std::panic::AssertUnwindSafe;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;

use crate::events::Counted;
use crate::limits::Limit;

pub(crate) const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub(crate) struct Metrics {
    /// It is only read once it is built. The public `Door` holds it, and was released as unwind safe.
    registry: AssertUnwindSafe<Registry>,
    pub connections: Gauge,
    pub players: Gauge,
    pub rooms: Gauge,
    tasks: Gauge,
    pub storage_up: Gauge,
    pub unsaved_results: Gauge,
    moves: Counter,
    matches: Counter,
    room_faults: Counter,
    pub sent_bytes: Counter,
    refusals: [Counter; Limit::LABELS.len()],
}

impl Metrics {
    pub fn new() -> Metrics {
        let mut registry = Registry::with_prefix("tileduel");
        let by_limit =
            add::<Family<[(&str, &str); 1], Counter>>(&mut registry, "refusals", "Times that a limit was reached");
        let metrics = Metrics {
            connections: add(&mut registry, "connections", "Open connections, with those still in their handshake"),
            players: add(&mut registry, "players", "Welcomed players and spectators"),
            rooms: add(&mut registry, "rooms", "Matches being played or showing their result"),
            tasks: add(&mut registry, "tasks", "Live tasks"),
            storage_up: add(&mut registry, "storage_up", "1 unless the database is failing"),
            unsaved_results: add(&mut registry, "unsaved_results", "Results that wait for the database"),
            moves: add(&mut registry, "moves", "Moves received"),
            matches: add(&mut registry, "matches", "Matches ended"),
            room_faults: add(&mut registry, "room_faults", "Matches ended by a panic"),
            sent_bytes: add(&mut registry, "sent_bytes", "Bytes of messages sent"),
            refusals: Limit::LABELS.map(|label| by_limit.get_or_create_owned(&[("limit", label)])),
            registry: AssertUnwindSafe(registry),
        };
        metrics.storage_up.set(1);
        metrics
    }

    pub fn count(&self, counted: Counted) {
        let counter = match counted {
            Counted::Move => &self.moves,
            Counted::MatchEnded => &self.matches,
            Counted::RoomFault => &self.room_faults,
            Counted::Refusal(limit) => return self.refuse(limit),
        };
        counter.inc();
    }

    /// Counts a refusal. Only the first of each kind is logged, so a flood cannot fill the log.
    pub fn refuse(&self, limit: Limit) {
        let before = self.refusals[limit as usize].inc();
        if before == 0 {
            tracing::warn!(limit = Limit::LABELS[limit as usize], "a limit was reached; /metrics counts each time");
        }
    }

    pub fn render(&self) -> String {
        self.tasks.set(tokio::runtime::Handle::current().metrics().num_alive_tasks() as i64);
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry).expect("a String takes it all");
        text
    }
}

/// The library ends a counter's name with `_total`.
fn add<M: prometheus_client::registry::Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
    let metric = M::default();
    registry.register(name, help, metric.clone());
    metric
}
