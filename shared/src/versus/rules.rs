//! Every number in the versus rules. Stored replays depend on them: a change needs a new [`VERSION`], and
//! `replay/playback.rs` must still play the old one.
//!
//! Times are milliseconds of match time.
//!
//! Four rules each close a way to win without playing well. The shares are from bots' matches without that rule.
//!
//! - Stones drop slowly, from a short queue. A fast hand makes attacks sooner than a careful one can wear them away, so
//!   mashing keys won 73%.
//! - The clock and idling add stones. A board that never moves hardly ever jams, so doing nothing won 97%.
//! - A wrong swap locks the board. Trying every swap is quicker than looking for one, so swapping blindly won 95%.
//! - Blast's damage factor lifts no hit above 400. Late in a match a lucky swap would outweigh all before it: one swap
//!   took over half of full health in 23% of Battles between random players.
//!
//! Within one millisecond, attacks arrive first, then the clock's stone, the drop, the idle stone, and moves. A hit
//! that falls due in its receiver's cascade lands when that ends.

use crate::gems::Clearing;
use crate::{Event, Mode};

pub const VERSION: u16 = 1;

pub const COUNTDOWN: u32 = 3_000;
/// How far in the past a move may claim to have been made.
pub const LAG_ALLOWANCE: u32 = 250;
/// How long an attack takes to reach the other queue.
pub const FLIGHT: u32 = 500;
// The receiver must hear of an attack before its own timeline can pass the arrival.
const _: () = assert!(FLIGHT >= 2 * LAG_ALLOWANCE);

pub(crate) const BUCKET_MOVES: u32 = 6;
pub(crate) const MOVES_A_SECOND: u32 = 12;

/// A match in which a player has not moved by now is aborted.
pub(crate) const FIRST_MOVE_BY: u32 = 15_000;
pub(crate) const FORFEIT_AFTER: u32 = 30_000;
/// How long a side's link may be down in one match.
pub(crate) const AWAY_BUDGET: u32 = 30_000;
/// The least that one drop takes from that budget, which bounds the drops in a match.
pub(crate) const AWAY_LEAST: u32 = 100;

pub fn time_limit(mode: Mode) -> u32 {
    match mode {
        Mode::Battle => 300_000,
        Mode::Race => 240_000,
    }
}

pub const RACE_TILE: u32 = 1024;
/// In match-3.
pub const RACE_POINTS: u32 = 1_500;

// Battle: 2048 and Chain.
pub const LIVES: u32 = 3;
/// A merged tile of 2⁶ sends one stone, and each doubling one more.
pub(crate) const FIRST_ATTACK_POWER: u8 = 6;
pub const QUEUE_STONES: u32 = 4;
pub(crate) const DROP_EVERY: u32 = 2_500;
pub(crate) const STONE_MOVES: u8 = 12;
pub(crate) const LATE_STONE_MOVES: u8 = 24;
pub(crate) const LATE_FROM: u32 = 120_000;
#[doc(hidden)]
pub const CLOCK_STONE_EVERY: u32 = 5_000;
pub(crate) const IDLE_AFTER: u32 = 5_000;
pub(crate) const IDLE_STONE_EVERY: u32 = 1_000;
pub(crate) const JAM_PAUSE: u32 = 2_000;
// Nothing drops on a paused side.
const _: () = assert!(JAM_PAUSE < DROP_EVERY);

// Match-3 and Blast.
pub const STEP_LOCK: u32 = 250;
#[doc(hidden)]
pub const WRONG_SWAP_LOCK: u32 = 1_000;
/// In match-3.
pub const HEALTH: u32 = 300;
/// The points of a swap's first step that can block but never attack.
pub(crate) const BLOCK_ONLY_POINTS: u32 = 10;
#[doc(hidden)]
pub const HIT_DELAY: u32 = 3_000;
pub(crate) const STONES_A_HIT: u32 = 4;
pub(crate) const STONES_ON_BOARD: u32 = 12;

// Blast. Its points are in `gems/blast/`.
/// In place of [`STEP_LOCK`], for a step in which a special gem goes off.
#[doc(hidden)]
pub const BLAST_LOCK: u32 = 600;
#[doc(hidden)]
pub const CHARGES: u32 = 3;
#[doc(hidden)]
pub const CHARGE_EVERY: u32 = 2_500;

// Royale.
/// A Royale Battle's [`pressure`] ends it long before this.
pub(crate) const LONGEST_MATCH: u32 = 600_000;
const PRESSURES: &[u32] = &[1, 2, 2, 3, 3, 4, 5, 6, 7, 9, 12, 16, 24, 32, 48, 64, 96, 128];
pub(crate) const PRESSURE_FROM: u32 = 60_000;
const PRESSURE_STEP: u32 = 15_000;

/// How hard the clock presses on every board of a Royale Battle: 1 at first, as in a duel, and then ever more.
#[doc(hidden)]
pub fn pressure(at: u32) -> u32 {
    let step = at.saturating_sub(PRESSURE_FROM - PRESSURE_STEP) / PRESSURE_STEP;
    PRESSURES[(step as usize).min(PRESSURES.len() - 1)]
}

/// The numbers in which match-3 and Blast differ.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct GemNumbers {
    pub health: u32,
    pub race_points: u32,
    pub points_a_stone: u32,
    /// The [`damage_factor`] lifts no hit above this.
    pub lifted_to: u32,
    /// In a Royale, what the clock sends for each step of [`pressure`] above 1.
    pub clock_points: u32,
}

impl GemNumbers {
    /// The health that a hit of these points takes when it lands at that time.
    pub fn damage(self, points: u32, at: u32) -> u32 {
        points.saturating_mul(damage_factor(at)).min(self.lifted_to).max(points)
    }
}

#[doc(hidden)]
pub fn gem_numbers(clearing: Clearing) -> GemNumbers {
    match clearing {
        Clearing::Plain => GemNumbers {
            health: HEALTH,
            race_points: RACE_POINTS,
            points_a_stone: 10,
            lifted_to: u32::MAX,
            clock_points: 6,
        },
        Clearing::Blast => {
            GemNumbers { health: 1_000, race_points: 2_000, points_a_stone: 25, lifted_to: 400, clock_points: 20 }
        }
    }
}

/// For how long one step of the cascade in these events locks the board.
#[doc(hidden)]
pub fn step_lock(events: &[Event], number: u32) -> u32 {
    let has_blast = events.iter().any(|event| matches!(event, Event::Blast { step, .. } if *step == number));
    if has_blast { BLAST_LOCK } else { STEP_LOCK }
}

/// The stones that merged tiles of these powers of two are worth.
pub(crate) fn stones_for(merged: impl Iterator<Item = u8>) -> u32 {
    merged.map(|power| u32::from((power + 1).saturating_sub(FIRST_ATTACK_POWER))).sum()
}

/// What a hit is multiplied by: 2 from 2:00, 3 from 3:00 and 4 from 4:00.
pub fn damage_factor(at: u32) -> u32 {
    (at / 60_000).clamp(1, 4)
}
