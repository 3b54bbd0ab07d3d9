//! The log, on standard error: its level, and its two forms.

use std::fmt;
use std::str::FromStr;

use serde::Deserialize;
use tileduel_shared::Text;
use tracing::field::{Field, Visit};
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::field::RecordFields;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::FormatFields;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::prelude::*;
use tracing_subscriber::{Registry, reload};

/// While nobody reads the log, so many lines wait, and later ones are dropped. Play never waits for it.
const WAITING_LINES: usize = 20_000;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Level(tracing::Level);

impl Default for Level {
    fn default() -> Level {
        Level(tracing::Level::INFO)
    }
}

impl FromStr for Level {
    type Err = &'static str;

    fn from_str(typed: &str) -> Result<Level, Self::Err> {
        let typed = typed.trim().to_lowercase().replace("warning", "warn");
        typed.parse().map(Level).map_err(|_| "the log's level is error, warn, info or debug")
    }
}

impl TryFrom<String> for Level {
    type Error = &'static str;

    fn try_from(typed: String) -> Result<Level, Self::Error> {
        typed.parse()
    }
}

/// Only our own events are logged: a library's might hold a token or a password.
fn filter(level: Level) -> Targets {
    Targets::new().with_target("tileduel", level.0)
}

/// Dropping it writes the lines that still wait.
pub struct Log {
    filter: reload::Handle<Targets, Registry>,
    _writer: WorkerGuard,
}

impl Log {
    pub fn start(is_json: bool, level: Level) -> Log {
        let (writer, _writer) =
            NonBlockingBuilder::default().buffered_lines_limit(WAITING_LINES).finish(std::io::stderr());
        let lines = tracing_subscriber::fmt::layer().with_writer(writer).with_target(false).log_internal_errors(false);
        let lines = if is_json { lines.json().flatten_event(true).boxed() } else { lines.fmt_fields(Pairs).boxed() };
        let (level, filter) = reload::Layer::new(filter(level));
        tracing_subscriber::registry().with(level).with(lines).init();
        Log { filter, _writer }
    }

    pub fn set_level(&self, level: Level) {
        self.filter.reload(filter(level)).expect("the subscriber is global");
    }
}

/// The message, and then `key=value` pairs. Any value but a plain word is a JSON string, so no name can forge a pair.
struct Pairs;

impl<'w> FormatFields<'w> for Pairs {
    fn format_fields<R: RecordFields>(&self, mut writer: Writer<'w>, fields: R) -> fmt::Result {
        let mut line = Line::default();
        fields.record(&mut line);
        writer.write_str(&line.0)
    }
}

#[derive(Default)]
struct Line(String);

impl Visit for Line {
    fn record_str(&mut self, field: &Field, value: &str) {
        let value = Text::new(value);
        let is_plain = !value.is_empty() && value.chars().all(|c| c.is_alphanumeric() || "-_.:/".contains(c));
        match field.name() {
            "message" => self.0 += &value,
            key if is_plain => self.0 += &format!(" {key}={value}"),
            key => self.0 += &format!(" {key}={}", serde_json::Value::from(&*value)),
        }
    }

    /// A number, a flag, or what was logged with `%`. Each of these formats as it is displayed.
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.record_str(field, &format!("{value:?}"));
    }
}
