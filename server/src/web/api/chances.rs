//! The chance of winning over the course of a duel.

use schemars::JsonSchema;
use serde::Serialize;
use tileduel_shared::bots::analysis::chance;
use tileduel_shared::replay::Replay;
use tileduel_shared::{Invalid, Side, Sides, Update};

/// There is one for the start, one for each second and one for the end.
#[derive(Serialize, JsonSchema)]
pub(super) struct Chance {
    /// In match time.
    at: u32,
    /// The first side's chance against an equal player, from 0 to 100. At the end it is the result.
    percent: u8,
}

pub(super) fn of(replay: &Replay) -> Result<Vec<Chance>, Invalid> {
    let Replay::Versus(duel) = replay else { return Ok(Vec::new()) };
    let updates = replay.play()?;
    let length = updates.last().map_or(0, |last| last.at);
    let mut updates = updates.iter().peekable();
    let mut latest: Sides<Option<&Update>> = Sides::default();
    let mut chances = Vec::new();
    for at in (0..length).step_by(1_000) {
        while let Some(update) = updates.next_if(|update| update.at <= at) {
            latest[update.side] = Some(update);
        }
        if let Sides([Some(first), Some(second)]) = latest {
            let percent = (100.0 * chance(duel.setup.game, duel.setup.mode, first, second)).round() as u8;
            chances.push(Chance { at, percent });
        }
    }
    let percent = match duel.outcome.winner {
        Some(Side::First) => 100,
        Some(Side::Second) => 0,
        None => 50,
    };
    chances.push(Chance { at: length, percent });
    Ok(chances)
}
