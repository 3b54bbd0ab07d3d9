//! Remembering an SSH key: its files are loaded for its first window, shared by any others, and saved as they change.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tileduel_client::internals::SharedFiles;
use tileduel_server::internals::{GuestFiles, TokenHash};
use tileduel_shared::Secret;
use tokio::sync::watch;

/// A solo game changes with every move, and is saved no more often than this.
const SAVE_EVERY: Duration = Duration::from_secs(2);
/// How often a failed save is tried again once the key's last window has closed.
const LAST_TRIES: u32 = 30;

/// A key's files. They are kept in memory at least until this is dropped.
pub struct Visit {
    pub files: SharedFiles,
    _window: watch::Receiver<()>,
}

#[derive(Clone)]
struct OpenKey {
    files: SharedFiles,
    /// Each window holds a receiver.
    windows: watch::Sender<()>,
}

#[derive(Clone)]
pub struct Memory {
    database: GuestFiles,
    open: Arc<Mutex<HashMap<TokenHash, OpenKey>>>,
}

impl Memory {
    pub fn new(database: GuestFiles) -> Memory {
        Memory { database, open: Arc::default() }
    }

    fn open(&self) -> MutexGuard<'_, HashMap<TokenHash, OpenKey>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` if the database does not give the files. Nothing is saved then, so nothing is written over.
    pub async fn visit(&self, token: Secret, stop: watch::Receiver<bool>) -> Option<Visit> {
        let visit = |key: &OpenKey| Visit { files: key.files.clone(), _window: key.windows.subscribe() };
        if let Some(key) = self.open().get(&TokenHash::of(&token)) {
            return Some(visit(key));
        }
        let loaded = self.database.load(&token).await?;
        let mut open = self.open();
        let key = open.entry(TokenHash::of(&token)).or_insert_with(|| {
            let key = OpenKey { files: SharedFiles::new(loaded), windows: watch::Sender::new(()) };
            tokio::spawn(self.clone().keep(token, key.clone(), stop));
            key
        });
        Some(visit(key))
    }

    /// Runs until the key has no window and nothing unsaved. A stopping server waits for it, as it holds `_stop`.
    async fn keep(self, token: Secret, key: OpenKey, _stop: watch::Receiver<bool>) {
        let mut tries_left = LAST_TRIES;
        loop {
            let is_due = async {
                key.files.changed().await;
                tokio::time::sleep(SAVE_EVERY).await;
            };
            tokio::select! {
                () = is_due => {}
                () = key.windows.closed() => {}
            }
            let was_closed = key.windows.is_closed();
            let changes = key.files.take_changes();
            let is_saved = changes.is_empty() || self.database.save(&token, &changes).await;
            if !is_saved {
                key.files.return_changes(changes.into_keys());
                tries_left = if was_closed { tries_left.saturating_sub(1) } else { LAST_TRIES };
                tokio::time::sleep(SAVE_EVERY).await;
            }
            if was_closed && key.windows.is_closed() && (tries_left == 0 || !key.files.has_changes()) {
                if !is_saved {
                    tracing::warn!("the database did not take an SSH guest's latest files");
                }
                self.open().remove(&TokenHash::of(&token));
                return;
            }
        }
    }

    pub async fn close(&self) {
        self.database.close().await;
    }
}
