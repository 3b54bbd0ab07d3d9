//! Who is out of a Royale, and what follows from that alone: who attacks whom, and when a Race closes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Mode;
use crate::versus::Reason;
use crate::versus::rules::{LAG_ALLOWANCE, LONGEST_MATCH};

/// How often everyone gets the next target.
pub const TARGET_EVERY: u32 = 10_000;
/// An exit bears on the others only after this long, by when every timeline has passed it and every screen shows it.
const KNOWN_AFTER: u32 = 1_000;
const _: () = assert!(KNOWN_AFTER > LAG_ALLOWANCE);
/// How long a Race lasts if nobody finishes. With a late finisher it is still over within 200 s.
const RACE_LIMIT: u32 = 170_000;
const CLOSES_AFTER_FINISH: u32 = 30_000;

/// How a side of a Royale stopped playing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Exit {
    /// In match time.
    pub at: u32,
    /// `aborted` for a side that never moved.
    pub reason: Reason,
    /// The side that is credited with a knock-out: the last whose attack arrived.
    pub by: Option<u8>,
}

/// One for each side, or `None` while it plays.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Exits(pub Vec<Option<Exit>>);

#[doc(hidden)]
impl Exits {
    pub fn of(&self, side: usize) -> Option<Exit> {
        *self.0.get(side)?
    }

    pub fn still_in(&self) -> usize {
        self.0.iter().filter(|exit| exit.is_none()).count()
    }

    pub fn knock_outs(&self, side: usize) -> usize {
        self.0.iter().flatten().filter(|exit| exit.by.map(usize::from) == Some(side)).count()
    }

    /// Whom a side's attacks go to at a time. The living stand in a ring and all aim the same number of places ahead,
    /// so each has exactly one attacker.
    pub fn target(&self, side: usize, at: u32) -> Option<usize> {
        let is_living = |&other: &usize| self.of(other).is_none_or(|exit| at < exit.at.saturating_add(KNOWN_AFTER));
        let mut others = (side + 1..self.0.len()).chain(0..side).filter(is_living);
        let ahead = ((at / TARGET_EVERY) as usize).checked_rem(others.clone().count())?;
        others.nth(ahead).filter(|_| is_living(&side))
    }

    pub fn attacker(&self, side: usize, at: u32) -> Option<usize> {
        (0..self.0.len()).find(|&other| self.target(other, at) == Some(side))
    }

    /// When time is up for all who still play.
    pub fn time_limit(&self, mode: Mode) -> u32 {
        if mode == Mode::Battle {
            return LONGEST_MATCH;
        }
        let finishes = self.0.iter().flatten().filter(|exit| exit.reason == Reason::Goal);
        match finishes.map(|exit| exit.at).min() {
            Some(first) if first <= RACE_LIMIT - KNOWN_AFTER => first + CLOSES_AFTER_FINISH,
            _ => RACE_LIMIT,
        }
    }
}
