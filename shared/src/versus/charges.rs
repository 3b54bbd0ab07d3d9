//! The charges that swaps spend in a match of Blast.

use super::rules::{CHARGE_EVERY, CHARGES};
use crate::{Event, Update};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Charges {
    /// The match time by which all are back, if none is spent meanwhile.
    pub(super) full_at: u32,
}

impl Charges {
    /// `None` unless the update tells of them.
    pub fn of(update: &Update) -> Option<Charges> {
        let Event::Charges { ready, next_in_ms } = *update.events.last()? else { return None };
        let later = CHARGES.saturating_sub(ready.saturating_add(1)) * CHARGE_EVERY;
        Some(Charges { full_at: update.at.saturating_add(next_in_ms).saturating_add(later) })
    }

    pub fn ready(self, now: u32) -> u32 {
        CHARGES.saturating_sub(self.full_at.saturating_sub(now).div_ceil(CHARGE_EVERY))
    }

    /// How long until the next is back. `None` when all are.
    pub fn next_in(self, now: u32) -> Option<u32> {
        (now < self.full_at).then(|| (self.full_at - now - 1) % CHARGE_EVERY + 1)
    }

    pub(super) fn to_event(self, now: u32) -> Event {
        Event::Charges { ready: self.ready(now), next_in_ms: self.next_in(now).unwrap_or(0) }
    }

    /// Gives how long it then is until there is one to spend.
    pub(super) fn spend(&mut self, now: u32) -> u32 {
        self.full_at = self.full_at.clamp(now, now + (CHARGES - 1) * CHARGE_EVERY) + CHARGE_EVERY;
        (self.full_at - now).saturating_sub((CHARGES - 1) * CHARGE_EVERY)
    }
}
