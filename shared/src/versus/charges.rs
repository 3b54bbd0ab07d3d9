//! The charges that swaps spend in a match of Blast.

use super::rules::{CHARGE_EVERY, CHARGES};
use crate::Event;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Charges {
    /// The match time by which all are back, if none is spent meanwhile.
    pub full_at: u32,
}

impl Charges {
    /// As an update at `now` tells them.
    pub fn from_event(event: &Event, now: u32) -> Option<Charges> {
        let Event::Charges { ready, next_in_ms } = *event else { return None };
        let later = CHARGES.saturating_sub(ready.saturating_add(1)) * CHARGE_EVERY;
        Some(Charges { full_at: now.saturating_add(next_in_ms).saturating_add(later) })
    }

    pub fn to_event(self, now: u32) -> Event {
        let until_full = self.full_at.saturating_sub(now);
        let missing = until_full.div_ceil(CHARGE_EVERY);
        let next_in_ms = until_full - missing.saturating_sub(1) * CHARGE_EVERY;
        Event::Charges { ready: CHARGES.saturating_sub(missing), next_in_ms }
    }

    /// Gives how long it then is until there is one to spend.
    pub fn spend(&mut self, now: u32) -> u32 {
        self.full_at = self.full_at.clamp(now, now + (CHARGES - 1) * CHARGE_EVERY) + CHARGE_EVERY;
        (self.full_at - now).saturating_sub((CHARGES - 1) * CHARGE_EVERY)
    }
}
