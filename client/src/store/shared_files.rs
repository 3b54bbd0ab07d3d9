//! Files in memory, within a size. An SSH guest's windows share them, and the server takes their changes to keep.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::Notify;

/// The one folder that grows. Its files' names sort by age.
pub(super) const REPLAYS: &str = "replays";
/// The oldest replays make way beyond this.
pub(super) const MAX_BYTES: usize = 256 * 1024;
/// Replays are small, and each is a row in the database.
const MAX_REPLAYS: usize = 100;

#[derive(Debug, Default)]
struct Content {
    files: BTreeMap<String, Vec<u8>>,
    changed: BTreeSet<String>,
    locked: BTreeSet<String>,
}

#[derive(Clone, Debug, Default)]
pub struct SharedFiles {
    content: Arc<Mutex<Content>>,
    on_change: Arc<Notify>,
}

impl SharedFiles {
    pub fn new(files: BTreeMap<String, Vec<u8>>) -> SharedFiles {
        SharedFiles {
            content: Arc::new(Mutex::new(Content { files, ..Content::default() })),
            on_change: Arc::default(),
        }
    }

    fn content(&self) -> MutexGuard<'_, Content> {
        self.content.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns once something may have changed since it last did.
    pub async fn changed(&self) {
        self.on_change.notified().await;
    }

    pub fn has_changes(&self) -> bool {
        !self.content().changed.is_empty()
    }

    /// Each file that has changed since the last call, with `None` for one that is gone.
    pub fn take_changes(&self) -> BTreeMap<String, Option<Vec<u8>>> {
        let mut content = self.content();
        let changed = std::mem::take(&mut content.changed);
        changed.into_iter().map(|name| (name.clone(), content.files.get(&name).cloned())).collect()
    }

    /// These changes were not kept, so they are given again the next time.
    pub fn return_changes(&self, names: impl IntoIterator<Item = String>) {
        self.content().changed.extend(names);
        self.on_change.notify_one();
    }

    pub(super) fn read(&self, name: &str) -> Option<Vec<u8>> {
        self.content().files.get(name).cloned()
    }

    pub(super) fn list(&self, folder: &str) -> Vec<String> {
        self.content().files.keys().filter(|name| name.starts_with(folder)).cloned().collect()
    }

    /// Says whether there was room for it.
    pub(super) fn write(&self, name: &str, bytes: Vec<u8>) -> bool {
        let mut content = self.content();
        let lasting = content.files.iter().filter(|(other, _)| *other != name && !other.starts_with(REPLAYS));
        if lasting.map(|(_, bytes)| bytes.len()).sum::<usize>() + bytes.len() > MAX_BYTES {
            return false;
        }
        content.files.insert(name.into(), bytes);
        content.changed.insert(name.into());
        let replays: Vec<String> = content.files.keys().filter(|name| name.starts_with(REPLAYS)).cloned().collect();
        let mut size: usize = content.files.values().map(Vec::len).sum();
        for (older, oldest) in replays.iter().enumerate() {
            if size <= MAX_BYTES && replays.len() - older <= MAX_REPLAYS {
                break;
            }
            size -= content.files.remove(oldest).map_or(0, |bytes| bytes.len());
            content.changed.insert(oldest.clone());
        }
        self.on_change.notify_one();
        true
    }

    pub(super) fn remove(&self, name: &str) {
        if self.content().files.remove(name).is_some() {
            self.return_changes([name.into()]);
        }
    }

    /// `None` while another window holds it.
    pub(super) fn lock(&self, name: &str) -> Option<SharedLock> {
        let is_free = self.content().locked.insert(name.into());
        is_free.then(|| SharedLock { files: self.clone(), name: name.into() })
    }
}

#[derive(Debug)]
pub(super) struct SharedLock {
    files: SharedFiles,
    name: String,
}

impl Drop for SharedLock {
    fn drop(&mut self) {
        self.files.content().locked.remove(&self.name);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_replays_make_way_and_nothing_else_does() {
        let files = SharedFiles::default();
        for name in ["saves/a", "replays/1", "replays/2", "replays/3"] {
            assert!(files.write(name, vec![0; MAX_BYTES / 3]));
        }
        assert_eq!(files.list(""), ["replays/2", "replays/3", "saves/a"]);
        assert_eq!(files.take_changes().get("replays/1"), Some(&None));
        assert!(!files.write("saves/b", vec![0; MAX_BYTES * 3 / 4]));
        assert_eq!((files.list("").len(), files.take_changes().len()), (3, 0));

        for number in 100..300 {
            files.write(&format!("replays/9{number}"), vec![0]);
        }
        assert_eq!(files.list(REPLAYS).len(), MAX_REPLAYS);
    }
}
