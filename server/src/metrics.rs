//! What `/metrics` and `/healthz` show. No decision of the parts depends on it.

use std::net::IpAddr;
use std::panic::AssertUnwindSafe;
use std::sync::{Mutex, MutexGuard, PoisonError};

use prometheus_client::metrics::TypedMetric;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::metrics::info::Info;
use prometheus_client::registry::{Metric, Registry};
use tileduel_shared::{Game, Text};

use crate::events::{Counted, Refused, WayIn};
use crate::limits::Limit;
use crate::readiness::{Health, Readiness};
use crate::refusal_log::RefusalLog;

pub(crate) const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// The public `Door` holds it, and was released as unwind safe. No panic can leave a count half made.
pub(crate) struct Metrics {
    registry: AssertUnwindSafe<Registry>,
    pub connections: Gauge,
    pub players: Gauge,
    pub rooms: Gauge,
    tasks: Gauge,
    pub storage_up: Gauge,
    pub unsaved_results: Gauge,
    pub servers: Gauge,
    pub unreachable_servers: Gauge,
    pub has_lobby: Gauge,
    readiness: Mutex<Readiness>,
    pub moves: Counter,
    matches: Counter,
    room_faults: Counter,
    pub sent_bytes: Counter,
    pub move_seconds: AssertUnwindSafe<Histogram>,
    pub storage_read_seconds: AssertUnwindSafe<Histogram>,
    pub storage_write_seconds: AssertUnwindSafe<Histogram>,
    /// These have one for each way in, game or limit, in their order.
    players_by_way: Vec<Gauge>,
    arrivals: Vec<Counter>,
    matches_started: Vec<Counter>,
    matches_ended: Vec<Counter>,
    refusals: Vec<Counter>,
    pub refusal_log: RefusalLog,
}

impl Metrics {
    pub fn new() -> Metrics {
        let mut registry = Registry::with_prefix("tileduel");
        let all = &mut registry;
        all.register("build", "The server's version", Info::new([("version", env!("CARGO_PKG_VERSION"))]));
        let game_keys = Vec::from_iter(Game::ALL.iter().map(|game| game.key()));
        let (ways, games) = (("way", &WayIn::LABELS[..]), ("game", &game_keys[..]));
        let metrics = Metrics {
            connections: add(all, "connections", "Open connections, with those still in their handshake"),
            players: add(all, "players", "Welcomed players and spectators"),
            rooms: add(all, "rooms", "Matches being played or showing their result"),
            tasks: add(all, "tasks", "Live tasks"),
            storage_up: add(all, "storage_up", "1 unless the database is failing"),
            unsaved_results: add(all, "unsaved_results", "Results that wait for the database"),
            servers: add(all, "servers", "Servers in the cluster, or 0 while this one has no lease"),
            unreachable_servers: add(all, "unreachable_servers", "Those of them that do not answer this one"),
            has_lobby: add(all, "has_lobby", "1 on the server that has the lobby"),
            readiness: Mutex::default(),
            moves: add(all, "moves", "Moves received"),
            matches: add(all, "matches", "Matches ended"),
            room_faults: add(all, "room_faults", "Matches ended by a panic"),
            sent_bytes: add(all, "sent_bytes", "Bytes of messages sent"),
            move_seconds: add_times(all, "move_seconds", "From reading a move to its answer being ready", 1e-6),
            storage_read_seconds: add_times(all, "storage_read_seconds", "A player's query or login", 125e-6),
            storage_write_seconds: add_times(all, "storage_write_seconds", "A transaction that writes", 125e-6),
            players_by_way: add_each(all, "players_by_way", "Welcomed players and spectators", ways),
            arrivals: add_each(all, "arrivals", "Welcomes", ways),
            matches_started: add_each(all, "matches_started", "Matches started, without those that resume", games),
            matches_ended: add_each(all, "matches_ended", "Matches ended", games),
            refusals: add_each(all, "refusals", "Times that a limit was reached", ("limit", &Limit::LABELS)),
            refusal_log: RefusalLog::default(),
            registry: AssertUnwindSafe(registry),
        };
        metrics.storage_up.set(1);
        metrics
    }

    pub fn count(&self, counted: Counted) {
        let place_of = |game| Game::ALL.iter().position(|&known| known == game).expect("all games are listed");
        let counter = match counted {
            Counted::Move => &self.moves,
            Counted::Arrived(way) => {
                self.players.inc();
                self.players_by_way[way as usize].inc();
                &self.arrivals[way as usize]
            }
            Counted::Left(way) => {
                self.players.dec();
                self.players_by_way[way as usize].dec();
                return;
            }
            Counted::MatchStarted(game) => &self.matches_started[place_of(game)],
            Counted::MatchEnded(game) => {
                self.matches.inc();
                &self.matches_ended[place_of(game)]
            }
            Counted::RoomFault => &self.room_faults,
            Counted::Refusal(limit) => &self.refusals[limit as usize],
        };
        counter.inc();
    }

    /// Counts and logs a refusal that no player is sent as an error. The gateway logs those.
    pub fn refuse(&self, limit: Limit, address: Option<IpAddr>) {
        self.count(Counted::Refusal(limit));
        let cause = Text::new(format!("the limit {} is reached", Limit::LABELS[limit as usize]));
        self.refusal_log.note(Refused { name: None, address, cause });
    }

    pub fn readiness(&self) -> MutexGuard<'_, Readiness> {
        self.readiness.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn health(&self) -> Health {
        self.readiness().health(self.storage_up.get() == 1, self.unsaved_results.get())
    }

    pub fn render(&self) -> String {
        self.tasks.set(tokio::runtime::Handle::current().metrics().num_alive_tasks() as i64);
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry).expect("a String takes it all");
        text
    }
}

/// The library ends a counter's name with `_total`.
fn add<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
    let metric = M::default();
    registry.register(name, help, metric.clone());
    metric
}

/// One for each value of a label.
fn add_each<M: Metric + TypedMetric + Clone + Default>(
    registry: &mut Registry,
    name: &str,
    help: &str,
    (label, values): (&'static str, &[&'static str]),
) -> Vec<M> {
    let family: Family<[(&str, &str); 1], M> = add(registry, name, help);
    values.iter().map(|&value| family.get_or_create_owned(&[(label, value)])).collect()
}

/// Sixteen buckets, each twice as wide as the last.
fn add_times(registry: &mut Registry, name: &str, help: &str, shortest: f64) -> AssertUnwindSafe<Histogram> {
    let histogram = Histogram::new(exponential_buckets(shortest, 2.0, 16));
    registry.register(name, help, histogram.clone());
    AssertUnwindSafe(histogram)
}
