//! When the journal is added to and when it is replaced, and how much of each match it has.

use smallvec::SmallVec;
use tileduel_shared::MatchId;

use super::room::Room;
use crate::events::{Job, JournalEntry, Opening, Outbox, Progress};

/// How often the journal is replaced by the live matches as they stand, which bounds its size.
const CHECKPOINT_EVERY_MS: u64 = 60_000;

/// How much of one match's log the journal has, or `None` before it has heard of the match.
#[derive(Default)]
pub(super) struct Journaled(Option<usize>);

impl Journaled {
    /// What has happened since the last entry or, with `whole`, since the match began.
    pub fn entry(
        &mut self,
        id: MatchId,
        whole: bool,
        opening: impl FnOnce() -> Opening,
        log: &[u8],
        progress: Progress,
    ) -> JournalEntry {
        let (opening, offset) = match self.0.replace(log.len()) {
            Some(offset) if !whole => (None, offset),
            _ => (Some(Box::new(opening())), 0),
        };
        JournalEntry { id, opening, offset: offset as u32, inputs: SmallVec::from_slice(&log[offset..]), progress }
    }
}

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

    pub fn write<'a>(&mut self, rooms: impl Iterator<Item = &'a mut Box<dyn Room>>, out: &mut Outbox) {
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
