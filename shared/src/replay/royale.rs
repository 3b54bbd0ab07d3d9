//! The replay of a Royale.

use serde::{Deserialize, Serialize};

use super::playback::{RulesVersion, another_result, illegal_moves};
use crate::versus::royale::{FEWEST_PLAYERS, MOST_PLAYERS, Report, Royale, RoyaleLog, RoyaleOutcome};
use crate::versus::{Lane, Reason, Setup};
use crate::{Invalid, MatchId, Name};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RoyaleReplay {
    pub id: MatchId,
    /// Seconds since 1970, UTC.
    pub played_at: u64,
    pub names: Vec<Name>,
    pub setup: Setup,
    /// Each side's, from 1.
    pub places: Vec<u8>,
    pub reason: Reason,
    pub scores: Vec<u32>,
    /// How far each side's clock had run at the end.
    pub(super) reached: Vec<u32>,
    pub(super) log: RoyaleLog,
    #[serde(skip, default = "RulesVersion::unstated")]
    pub(super) rules: RulesVersion,
}

#[doc(hidden)]
impl RoyaleReplay {
    pub fn new(id: MatchId, played_at: u64, names: Vec<Name>, game: &Royale, outcome: &RoyaleOutcome) -> Self {
        Self {
            id,
            played_at,
            names,
            setup: game.setup(),
            places: outcome.places.clone(),
            reason: outcome.reason,
            scores: game.lanes().iter().map(Lane::score).collect(),
            reached: game.lanes().iter().map(Lane::clock).collect(),
            log: game.log().clone(),
            rules: RulesVersion::CURRENT,
        }
    }

    /// The bytes of its log, and how far each side's clock had run at the end.
    pub fn log_and_clocks(&self) -> (&[u8], &[u32]) {
        (self.log.bytes(), &self.reached)
    }

    pub(super) fn check_sides(&self) -> Result<(), Invalid> {
        let sides = self.names.len();
        let lists = [self.places.len(), self.scores.len(), self.reached.len()];
        if (FEWEST_PLAYERS..=MOST_PLAYERS).contains(&sides) && lists == [sides; 3] {
            return Ok(());
        }
        Err(Invalid::new("it is damaged: a Royale has 3 to 16 sides"))
    }

    /// The match at its end, and all that it reported on the way, in order of time and after each side's opening
    /// position. Fails unless that is the recorded result.
    pub fn play(&self) -> Result<(Royale, Vec<Report>), Invalid> {
        self.check_sides()?;
        let views = |game: &Royale| {
            Vec::from_iter(game.lanes().iter().enumerate().map(|(side, lane)| Report::Update(side, lane.view())))
        };
        let mut reports = Vec::new();
        let played = match self.rules {
            RulesVersion::V1 => {
                reports.extend(views(&Royale::new(self.setup, self.names.len())));
                Royale::replay(self.setup, &self.log, &self.reached, &mut reports)
            }
        };
        reports.extend(views(&played));
        if played.log() != &self.log {
            return Err(illegal_moves());
        }
        let outcome = match self.reason {
            Reason::Interrupted | Reason::Fault | Reason::Resigned => Some(played.cut_short(self.reason)),
            _ => played.outcome().cloned(),
        };
        let recorded = RoyaleOutcome { places: self.places.clone(), reason: self.reason };
        if outcome != Some(recorded) || !played.lanes().iter().map(Lane::score).eq(self.scores.iter().copied()) {
            return Err(another_result());
        }
        reports.sort_by_key(Report::at);
        Ok((played, reports))
    }
}
