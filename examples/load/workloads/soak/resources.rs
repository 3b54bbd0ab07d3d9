//! What a server holds at one moment, by the kernel's account and by its own metrics.

use crate::metrics::Metrics;
use crate::server::Server;
use crate::{Result, kernel};

pub struct Resources {
    pub resident_mib: f64,
    descriptors: f64,
    metrics: Metrics,
}

impl Resources {
    pub async fn of(server: &Server) -> Result<Resources> {
        // Descriptors are counted first, so that the request for metrics is not among them.
        let descriptors = kernel::descriptors(server.pid())? as f64;
        let metrics = Metrics::of(server).await?;
        Ok(Resources { resident_mib: kernel::resident_kib(server.pid())? / 1024.0, descriptors, metrics })
    }

    /// After five minutes the server tidies its database, and SQLite keeps that connection's descriptor for the next.
    pub fn with_kept_descriptor(self) -> Resources {
        Resources { descriptors: self.descriptors + 1.0, ..self }
    }

    /// A metric that is missing is not a number, and so never counts as returned.
    pub fn metric(&self, name: &str) -> f64 {
        self.metrics.get(name).unwrap_or(f64::NAN)
    }

    pub fn counts(&self) -> [(&'static str, f64); 4] {
        [
            ("Tasks", self.metric("tasks")),
            ("Rooms", self.metric("rooms")),
            ("Connections", self.metric("connections")),
            ("Descriptors", self.descriptors),
        ]
    }

    pub fn is_back_to(&self, start: &Resources) -> bool {
        self.counts().into_iter().zip(start.counts()).all(|((_, now), (_, then))| now <= then)
    }

    pub fn summary(&self) -> String {
        let counts = self.counts().map(|(name, count)| format!("{count} {}", name.to_lowercase()));
        format!("{:.1} MiB, {}", self.resident_mib, counts.join(", "))
    }
}
