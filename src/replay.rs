//! `tileduel replay`: opening a replay file, or checking it.

use tileduel_client::Launch;
use tileduel_shared::replay::{MAX_BYTES, Replay};
use tileduel_shared::{Side, Sides};

use crate::cli::{AccessArgs, ReplayArgs};
use crate::{Failure, Result, files, play, print};

pub fn run(ReplayArgs { file, verify, display }: ReplayArgs) -> Result {
    let refused = |cause: &dyn std::fmt::Display| Failure::Failed(format!("cannot open {}: {cause}", file.display()));
    let bytes = files::read_at_most(&file, MAX_BYTES as u64).map_err(|cause| refused(&cause))?;
    let replay = Replay::from_bytes(&bytes).map_err(|cause| refused(&cause))?;
    let updates = replay.play().map_err(|cause| refused(&cause))?;
    if !verify {
        return play::open(Launch::Replay(Box::new(replay)), play::config(display)?, AccessArgs::default());
    }
    let moves = updates.iter().filter(|update| update.played.is_some()).count();
    let result = match &replay {
        Replay::Versus(versus) => {
            let [first, second] = Side::BOTH.map(|side| format!("{} {}", versus.names[side], versus.scores[side]));
            let winner = versus.outcome.winner.map_or("Nobody", |side| &versus.names[side]);
            let reason = versus.outcome.describe(Sides::from_fn(|side| &*versus.names[side]));
            format!("{}, {first} to {second}. {winner} won. {reason}", versus.setup.mode)
        }
        Replay::Solo(solo) => format!("solo, seed {}, score {}.", solo.seed, solo.score),
        Replay::Royale(royale) => {
            let mut places: Vec<_> = royale.places.iter().zip(&royale.names).zip(&royale.scores).collect();
            places.sort_by_key(|&((place, _), _)| place);
            let places: Vec<_> =
                places.iter().map(|((place, name), score)| format!("{place}. {name} {score}")).collect();
            format!("{} Royale: {}.", royale.setup.mode, places.join(", "))
        }
        _ => String::new(),
    };
    print(format!("Verified {moves} moves: {} {result}", replay.game()))
}
