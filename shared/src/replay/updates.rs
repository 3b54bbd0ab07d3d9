//! A replay as the updates that its spectators are sent, for programs that have no engine.

use schemars::JsonSchema;
use serde::Serialize;

use super::Replay;
use crate::protocol::RoyaleUpdate;
use crate::versus::royale::Report;
use crate::{Invalid, Mode, Update};

/// In order of time. Each side's opening position comes first, and its last position last.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Updates {
    /// Of a duel or a solo game, as in the message `update`.
    Duel(Vec<Update>),
    /// As in the message `royale_update`.
    Royale(Vec<RoyaleUpdate>),
}

impl Updates {
    pub fn of(replay: &Replay) -> Result<Updates, Invalid> {
        let Replay::Royale(royale) = replay else { return replay.play().map(Updates::Duel) };
        let (played, reports) = royale.play()?;
        let mut updates = Vec::new();
        for report in reports {
            if let Report::Update(side, update) = report {
                let target = played.exits().target(side, update.at).filter(|_| royale.setup.mode == Mode::Battle);
                updates.push(RoyaleUpdate::new(side, update, target));
            }
        }
        Ok(Updates::Royale(updates))
    }
}
