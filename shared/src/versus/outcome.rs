//! How a match ends: each lane stops for a reason of its own, and the two make one result.

use std::cmp::Ordering;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Lane;
use super::stop::StopReason;
use crate::{Side, Sides};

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
pub(super) fn first_stop(lanes: &Sides<Lane>) -> Option<u32> {
    lanes.iter().filter_map(Lane::stop).map(|stop| stop.at).min()
}

/// The result, once nothing that either side may still do can change it.
pub(super) fn decide(lanes: &Sides<Lane>) -> Option<Outcome> {
    let moment = first_stop(lanes)?;
    let stops = lanes.map(Lane::stop);
    let withdrew = stops.iter().flatten().any(|stop| stop.reason == StopReason::Withdrew);
    // Nobody gains by an abort, so it waits for nobody.
    if !withdrew && lanes.iter().any(|lane| !lane.is_done() && lane.clock() <= moment) {
        return None;
    }
    let first = stops.map(|stop| stop.filter(|stop| stop.at == moment).map(|stop| stop.reason));
    match Side::BOTH.into_iter().find(|&side| first[side] == Some(StopReason::Jammed)) {
        Some(jammed) => after_jam(lanes, jammed),
        None => Some(at_once(lanes, first)),
    }
}

/// The result when one side stopped, or both at one moment, for these reasons.
fn at_once(lanes: &Sides<Lane>, reasons: Sides<Option<StopReason>>) -> Outcome {
    let either = |reason| reasons.0.contains(&Some(reason));
    if either(StopReason::Withdrew) || either(StopReason::NeverMoved) {
        return Outcome { winner: None, reason: Reason::Aborted };
    }
    if either(StopReason::Finished) {
        let standings = Sides::from_fn(|side| (reasons[side] == Some(StopReason::Finished), lanes[side].score()));
        return Outcome { winner: higher(standings), reason: Reason::Goal };
    }
    if either(StopReason::TimeUp) {
        let standings = lanes.map(|lane| (lane.view().status.health, lane.score()));
        return Outcome { winner: higher(standings), reason: Reason::Time };
    }
    let reason = match reasons[Side::First].or(reasons[Side::Second]) {
        Some(StopReason::Resigned) => Reason::Resigned,
        Some(StopReason::Forfeited) => Reason::Forfeited,
        Some(StopReason::Disconnected) => Reason::Disconnected,
        _ => Reason::KnockedOut,
    };
    let still_playing = reasons.map(Option::is_none);
    Outcome { winner: higher(still_playing), reason }
}

/// A Race in which one side has jammed, and the other, the chaser, may or may not have stopped since.
fn after_jam(lanes: &Sides<Lane>, jammed: Side) -> Option<Outcome> {
    let chaser = jammed.other();
    let chaser_stopped = lanes[chaser].stop().map(|stop| stop.reason);
    let leader = higher(lanes.map(Lane::score));
    let has_passed = leader == Some(chaser) && chaser_stopped != Some(StopReason::Finished);
    if has_passed || chaser_stopped == Some(StopReason::Jammed) {
        return Some(Outcome { winner: leader, reason: Reason::Jammed });
    }
    let mut reasons = Sides([None; 2]);
    reasons[chaser] = Some(chaser_stopped?);
    Some(at_once(lanes, reasons))
}

fn higher<T: Ord>(values: Sides<T>) -> Option<Side> {
    match values[Side::First].cmp(&values[Side::Second]) {
        Ordering::Greater => Some(Side::First),
        Ordering::Less => Some(Side::Second),
        Ordering::Equal => None,
    }
}
