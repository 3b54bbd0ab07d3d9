//! Playing a replay's inputs under the version of the rules that it names.

use super::{SoloReplay, VersusReplay};
use crate::solo::Solo;
use crate::versus::{Match, Reason, rules};
use crate::{Invalid, Update};

/// Every version of the rules that can be played. A new one is a variant here and an arm in each `match` on it, where
/// the older arms must go on playing as they do now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RulesVersion {
    V1 = 1,
}

const _: () = assert!(RulesVersion::CURRENT.number() == rules::VERSION);

impl RulesVersion {
    /// The version under which new games are played.
    pub const CURRENT: RulesVersion = RulesVersion::V1;

    pub const fn number(self) -> u16 {
        self as u16
    }

    pub fn from_number(number: u16) -> Option<RulesVersion> {
        match number {
            1 => Some(RulesVersion::V1),
            _ => None,
        }
    }

    /// Only a file states the version. The serde form of a replay is the first release's, which has no place for one.
    pub fn unstated() -> RulesVersion {
        RulesVersion::V1
    }
}

pub(super) fn play_versus(replay: &VersusReplay) -> Result<Vec<Update>, Invalid> {
    let mut updates = Vec::new();
    let played = match replay.rules {
        RulesVersion::V1 => {
            updates.extend(Match::new(replay.setup).lanes().iter().map(|lane| lane.view()));
            Match::replay(replay.setup, &replay.log, replay.reached, &mut updates)
        }
    };
    // A resignation has no update of its own, and this carries the replay on to it.
    updates.extend(played.lanes().iter().map(|lane| lane.view()));

    if played.log() != &replay.log {
        return Err(illegal_moves());
    }
    let recorded = replay.outcome;
    let cut_short = matches!(recorded.reason, Reason::Interrupted | Reason::Fault) && recorded.winner.is_none();
    let same_outcome = cut_short || played.outcome() == Some(recorded);
    if !same_outcome || played.lanes().map(|lane| lane.score()) != replay.scores {
        return Err(another_result());
    }
    Ok(updates)
}

pub(super) fn play_solo(replay: &SoloReplay) -> Result<Vec<Update>, Invalid> {
    let opening = match replay.rules {
        RulesVersion::V1 => Solo::new(replay.settings, replay.seed),
    };
    let mut updates = vec![opening.latest().clone()];
    let played = resume(replay, |update| updates.push(update.clone()));

    if played.log() != &replay.log {
        return Err(illegal_moves());
    }
    if played.latest().score != replay.score {
        return Err(another_result());
    }
    Ok(updates)
}

/// Plays every move, and shows the game after each.
pub(super) fn resume(replay: &SoloReplay, each: impl FnMut(&Update)) -> Solo {
    match replay.rules {
        RulesVersion::V1 => Solo::replay(replay.settings, replay.seed, &replay.log, usize::MAX, each),
    }
}

pub(super) fn illegal_moves() -> Invalid {
    Invalid::new("it holds moves that the rules do not allow")
}

pub(super) fn another_result() -> Invalid {
    Invalid::new("its moves do not lead to the result that it records")
}
