//! When a Royale is over, and in which order its sides stand.
//!
//! A side that never moved comes last, and the Royale is aborted only if nobody moves. In a Race, those who have jammed
//! or run out of time follow the finishers, by score, and stand above those who are out. When a Battle is ended early,
//! health and then score place the sides that are left.

use std::cmp::Reverse;

use super::{Exit, Exits};
use crate::Mode;
use crate::versus::{Lane, Reason};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RoyaleOutcome {
    /// Each side's, from 1. Equals share one.
    pub places: Vec<u8>,
    /// `Resigned` if it was called off with only bots left in it.
    pub reason: Reason,
}

/// The worst first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    NeverMoved,
    Out { at: u32, score: u32 },
    Lasted { health: u32, score: u32 },
    Finished { at: Reverse<u32>, score: u32 },
}

fn standing(lane: &Lane, exit: Option<Exit>) -> Standing {
    let score = lane.score();
    match exit {
        None | Some(Exit { reason: Reason::Time | Reason::Jammed, .. }) => {
            Standing::Lasted { health: lane.view().status.health, score }
        }
        Some(Exit { reason: Reason::Goal, at, .. }) => Standing::Finished { at: Reverse(at), score },
        Some(Exit { reason: Reason::Aborted, .. }) => Standing::NeverMoved,
        Some(Exit { at, .. }) => Standing::Out { at, score },
    }
}

/// The places as they stand now.
pub(super) fn places(lanes: &[Lane], exits: &Exits) -> Vec<u8> {
    let standings: Vec<Standing> = lanes.iter().zip(&exits.0).map(|(lane, &exit)| standing(lane, exit)).collect();
    let place = |own| 1 + standings.iter().filter(|&other| other > own).count() as u8;
    standings.iter().map(place).collect()
}

/// The result, once at most one side plays on and has nothing left to play for.
pub(super) fn decide(mode: Mode, lanes: &[Lane], exits: &Exits) -> Option<RoyaleOutcome> {
    if exits.still_in() > 1 {
        return None;
    }
    let places = places(lanes, exits);
    if let Some(last) = exits.0.iter().position(Option::is_none) {
        let has_outlasted = exits.0.iter().flatten().all(|exit| exit.at < lanes[last].clock());
        let leads = places.iter().enumerate().all(|(side, &place)| (place == 1) == (side == last));
        if !has_outlasted || !leads {
            return None;
        }
    }
    let anyone = |reason| exits.0.iter().flatten().any(|exit| exit.reason == reason);
    let reason = match mode {
        _ if !lanes.iter().any(Lane::has_moved) => Reason::Aborted,
        _ if anyone(Reason::Goal) => Reason::Goal,
        _ if anyone(Reason::Time) => Reason::Time,
        Mode::Battle => Reason::KnockedOut,
        Mode::Race => Reason::Jammed,
    };
    Some(RoyaleOutcome { places, reason })
}
