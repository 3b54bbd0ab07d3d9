//! When the journal is added to, and when it is replaced.

use super::room::Room;
use crate::events::{Job, Outbox};

/// How often the journal is replaced by the live matches as they stand, which bounds its size.
const CHECKPOINT_EVERY_MS: u64 = 60_000;

pub(super) struct Journaling {
    checkpoint_at: u64,
    /// The journal may hold something, so a checkpoint is worth writing even with no match on.
    in_use: bool,
}

impl Journaling {
    /// What the journal holds is unknown, so the first write replaces it.
    pub fn new() -> Journaling {
        Journaling { checkpoint_at: 0, in_use: true }
    }

    pub fn ask_for_checkpoint(&mut self) {
        self.checkpoint_at = 0;
    }

    pub fn write<'a>(&mut self, rooms: impl Iterator<Item = &'a mut Room>, out: &mut Outbox) {
        let replace = out.now >= self.checkpoint_at;
        if replace {
            self.checkpoint_at = out.now + CHECKPOINT_EVERY_MS;
        }
        let entries: Vec<_> = rooms.filter_map(|room| room.journal_entry(replace)).collect();
        if !entries.is_empty() || (replace && self.in_use) {
            self.in_use = !entries.is_empty();
            out.store(Job::Journal { entries, replace });
        }
    }
}
