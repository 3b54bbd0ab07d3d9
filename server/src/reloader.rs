//! Giving a running server new settings.

use std::sync::Arc;

use tokio::sync::{mpsc, oneshot, watch};

use crate::mail::Mail;
use crate::net::descriptors;
use crate::site::Site;
use crate::{Door, Error, Settings};

/// From `tileduel admin reload`, which waits for the report.
pub type ReloadRequest = oneshot::Sender<Result<String, String>>;

/// For whoever knows where the settings come from.
pub struct Reloader {
    pub requests: mpsc::Receiver<ReloadRequest>,
    pub(crate) site: watch::Sender<Arc<Site>>,
    pub(crate) door: Door,
    pub(crate) mail: mpsc::Sender<Mail>,
}

impl Reloader {
    /// Reads the certificate again too. If anything is wrong, nothing changes.
    pub async fn apply(&self, settings: Settings) -> Result<(), Error> {
        let site = Site::new(&settings)?;
        if settings.limits.connections > self.site.borrow().settings.limits.connections {
            descriptors::warn_if_too_few(settings.limits.connections.get());
        }
        self.site.send_replace(Arc::new(site));
        self.door.set_limits(settings.limits);
        let (reply, applied) = oneshot::channel();
        let _ = self.mail.send(Mail::Reload(Box::new(settings), reply)).await;
        applied.await.map_err(|_| Error("the server is stopping".into()))
    }
}
