//! One peer's allowance of frames and bytes. Whoever is over it is not read for a while, so nothing is dropped.

use super::stream::Intake;
use crate::limits::{Bucket, Limit, Limits, Rate};

#[derive(Default)]
pub(super) struct Meter {
    frames: Bucket,
    bytes: Bucket,
    /// The peer has been told that it sends too fast, and has not slowed down since.
    warned: bool,
}

pub(super) struct Excess {
    pub wait_ms: u64,
    /// The limit that the peer is over, unless it has been told already.
    pub news: Option<Limit>,
}

impl Meter {
    pub fn count(&mut self, intake: Intake, limits: &Limits, now: u64) -> Option<Excess> {
        if self.frames.is_full(now) && self.bytes.is_full(now) {
            self.warned = false;
        }
        let frames_wait = self.frames.charge(Rate::each_second(limits.messages_per_second), now, intake.frames.into());
        let bytes_wait = self.bytes.charge(Rate::each_second(limits.bytes_per_second), now, intake.bytes.into());
        if frames_wait == 0 && bytes_wait == 0 {
            return None;
        }
        let limit = if frames_wait >= bytes_wait { Limit::MessageRate } else { Limit::ByteRate };
        let was_warned = std::mem::replace(&mut self.warned, true);
        Some(Excess { wait_ms: frames_wait.max(bytes_wait), news: (!was_warned).then_some(limit) })
    }
}
