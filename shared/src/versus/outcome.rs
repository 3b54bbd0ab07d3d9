//! How a match ends: each lane meets a fate, and the two fates make one result.

use std::cmp::Ordering;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Lane;
use crate::{Side, Sides};

/// Why a lane stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Fate {
    KnockedOut,
    Finished,
    /// In a Race: the score stands, and the other side plays on.
    Jammed,
    TimeUp,
    Resigned,
    Forfeited,
    Disconnected,
    /// Left before its first move.
    Withdrew,
    NeverMoved,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// No lives or health left.
    KnockedOut,
    /// The Race's tile or score was reached.
    Goal,
    /// A Race was decided on score after a jam.
    Jammed,
    /// The clock ran out.
    Time,
    Resigned,
    /// No valid move for 30 s.
    Forfeited,
    /// The link was down for 30 s in all.
    Disconnected,
    /// A player never moved. Nobody wins.
    Aborted,
    /// The server restarted, and the players did not both return. Nobody wins.
    Interrupted,
    /// The server failed in this match. Nobody wins.
    Fault,
}

impl Reason {
    /// Whether the match counts as not played.
    pub fn is_abort(self) -> bool {
        matches!(self, Reason::Aborted | Reason::Interrupted | Reason::Fault)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    /// `None` for a draw or an abort.
    pub winner: Option<Side>,
    pub reason: Reason,
}

impl Outcome {
    /// The result in a sentence, such as `bo resigned.`
    pub fn describe(&self, names: Sides<&str>) -> String {
        let Some(side) = self.winner else {
            return match self.reason {
                Reason::Aborted => "A player left or stalled before their first move.",
                Reason::Interrupted => "The server restarted, and a player did not return.",
                Reason::Fault => "The server failed in this match.",
                Reason::KnockedOut => "Both were knocked out at the same moment.",
                Reason::Goal => "Both reached the goal at the same moment.",
                Reason::Jammed => "Both jammed on the same score.",
                Reason::Time => "Time ran out with both sides level.",
                Reason::Resigned | Reason::Forfeited | Reason::Disconnected => "Both gave up at the same moment.",
            }
            .into();
        };
        let (winner, loser) = (names[side], names[side.other()]);
        match self.reason {
            Reason::KnockedOut => format!("{loser} was knocked out."),
            Reason::Goal => format!("{winner} reached the goal first."),
            Reason::Jammed => format!("{loser} jammed on the lower score."),
            Reason::Time => format!("{winner} was ahead when time ran out."),
            Reason::Forfeited => format!("{loser} made no move for 30 seconds."),
            Reason::Disconnected => format!("{loser} was disconnected for too long."),
            _ => format!("{loser} resigned."),
        }
    }
}

/// The earliest moment at which a lane stopped.
pub(super) fn first_end(lanes: &Sides<Lane>) -> Option<u32> {
    lanes.iter().filter_map(|lane| Some(lane.end()?.0)).min()
}

/// The result, once nothing that either side may still do can change it.
pub(super) fn decide(lanes: &Sides<Lane>) -> Option<Outcome> {
    let moment = first_end(lanes)?;
    let fates = lanes.map(|lane| lane.end().map(|(_, fate)| fate));
    let withdrew = fates.iter().any(|&fate| fate == Some(Fate::Withdrew));
    // Nobody gains by an abort, so it waits for nobody.
    if !withdrew && lanes.iter().any(|lane| !lane.is_done() && lane.clock() <= moment) {
        return None;
    }
    let first = lanes.map(|lane| lane.end().filter(|&(at, _)| at == moment).map(|(_, fate)| fate));
    match Side::BOTH.into_iter().find(|&side| first[side] == Some(Fate::Jammed)) {
        Some(jammed) => after_jam(lanes, jammed, fates[jammed.other()]),
        None => Some(at_once(lanes, first)),
    }
}

/// The result of the fates that were met at one moment.
fn at_once(lanes: &Sides<Lane>, fates: Sides<Option<Fate>>) -> Outcome {
    let met = |fate| Side::BOTH.into_iter().find(|&side| fates[side] == Some(fate));
    let (winner, reason) = if met(Fate::Withdrew).or(met(Fate::NeverMoved)).is_some() {
        (None, Reason::Aborted)
    } else if met(Fate::Finished).is_some() {
        (higher(Sides::from_fn(|side| (fates[side] == Some(Fate::Finished), lanes[side].score()))), Reason::Goal)
    } else if met(Fate::TimeUp).is_some() {
        (higher(lanes.map(|lane| (lane.view().status.health, lane.score()))), Reason::Time)
    } else {
        let reason = match fates[Side::First].or(fates[Side::Second]) {
            Some(Fate::Resigned) => Reason::Resigned,
            Some(Fate::Forfeited) => Reason::Forfeited,
            Some(Fate::Disconnected) => Reason::Disconnected,
            _ => Reason::KnockedOut,
        };
        (higher(fates.map(Option::is_none)), reason)
    };
    Outcome { winner, reason }
}

/// A Race in which one side has jammed, and the other, the chaser, has or has not yet met its own fate.
fn after_jam(lanes: &Sides<Lane>, jammed: Side, chaser: Option<Fate>) -> Option<Outcome> {
    let winner = higher(lanes.map(Lane::score));
    if chaser == Some(Fate::Jammed) || (winner == Some(jammed.other()) && chaser != Some(Fate::Finished)) {
        return Some(Outcome { winner, reason: Reason::Jammed });
    }
    chaser.map(|_| at_once(lanes, Sides::from_fn(|side| chaser.filter(|_| side != jammed))))
}

fn higher<T: Ord>(values: Sides<T>) -> Option<Side> {
    match values[Side::First].cmp(&values[Side::Second]) {
        Ordering::Greater => Some(Side::First),
        Ordering::Less => Some(Side::Second),
        Ordering::Equal => None,
    }
}
