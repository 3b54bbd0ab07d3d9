//! Whether the database works, and telling the log, the metrics and the rooms when that changes.

use std::sync::Arc;

use tokio::sync::mpsc;

use crate::events::{Answer, StorageHealth};
use crate::mail::{Mail, post_answer};
use crate::metrics::Metrics;

pub(super) struct Health {
    is_failing: bool,
    mail: mpsc::Sender<Mail>,
    metrics: Arc<Metrics>,
}

impl Health {
    pub fn new(mail: mpsc::Sender<Mail>, metrics: Arc<Metrics>) -> Health {
        Health { is_failing: false, mail, metrics }
    }

    pub async fn note(&mut self, failure: Option<&str>) {
        if self.is_failing == failure.is_some() {
            return;
        }
        self.is_failing = failure.is_some();
        self.metrics.storage_up.set((!self.is_failing).into());
        match failure {
            Some(cause) => tracing::error!(%cause, "the database is failing; play goes on, and results wait"),
            None => tracing::info!("the database is back"),
        }
        let health = if self.is_failing { StorageHealth::Failing } else { StorageHealth::Working };
        post_answer(&self.mail, Answer::Health(health)).await;
    }
}
