//! How many watch a room, and when they and its players are told.

use tileduel_shared::protocol::ServerMessage;

/// The count is sent at most this often, so that a crowd's arrival costs linear traffic.
const COUNT_EVERY_MS: u64 = 1_000;
/// Whoever does not get every update gets the newest this often.
const CROWD_EVERY_MS: u64 = 250;

#[derive(Default)]
pub(super) struct SpectatorCount {
    count: u32,
    /// When it is next sent, and when it last was.
    due_at: Option<u64>,
    sent_at: u64,
}

impl SpectatorCount {
    pub fn get(&self) -> u32 {
        self.count
    }

    pub fn set(&mut self, count: u32) {
        self.count = count;
        self.due_at = Some(self.sent_at + COUNT_EVERY_MS);
    }

    pub fn deadline(&self) -> Option<u64> {
        self.due_at
    }

    pub fn take_due(&mut self, now: u64) -> Option<ServerMessage> {
        self.due_at.take_if(|at| *at <= now)?;
        self.sent_at = now;
        Some(ServerMessage::Spectators { count: self.count })
    }
}

/// When the updates that wait for a crowd are next sent.
pub(super) fn next_crowd_time(now: u64) -> u64 {
    (now + 1).next_multiple_of(CROWD_EVERY_MS)
}
