//! `tileduel replay`: opening a replay from a file or a link, checking it, or printing its updates.

use std::fmt::Display;

use tileduel_client::Launch;
use tileduel_client::internals::fetch_replay;
use tileduel_shared::link::{self, Page};
use tileduel_shared::protocol::ClientMessage;
use tileduel_shared::replay::{MAX_BYTES, Replay, Updates};
use tileduel_shared::{Secret, Side, Sides, Update};

use crate::cli::ReplayArgs;
use crate::embedded::Embedded;
use crate::{Failure, Result, block_on, files, play, print};

pub fn run(ReplayArgs { file, verify, json, access, display }: ReplayArgs) -> Result {
    let refused = |cause: &dyn Display| Failure::Failed(format!("cannot open {}: {cause}", file.display()));
    let is_link = |typed: &&str| typed.contains("://") || (!file.exists() && link::split(typed).is_some());
    let url = file.to_str().filter(is_link);
    let replay = match url.map(link::split) {
        None => {
            let bytes = files::read_at_most(&file, MAX_BYTES as u64).map_err(|cause| refused(&cause))?;
            Replay::from_bytes(&bytes).map_err(|cause| refused(&cause))?
        }
        Some(Some((server, Page::Match(id)))) => {
            let config = play::config(display)?;
            let server = play::server(Some(server), &config)?;
            if !verify && !json {
                return play::open(Launch::Watch { server, wish: Some(ClientMessage::Watch { id }) }, config, access);
            }
            let network = Embedded::default().network().with_ca(access.ca.or(config.ca));
            let fetching = fetch_replay(server, id, access.password.map(Secret::new), network);
            let replay = block_on(async { fetching.await.map_err(|cause| refused(&cause)) })?;
            return report(&replay, json, refused);
        }
        Some(_) => return Err(refused(&"a match's link ends in /m/ and its id")),
    };
    if verify || json {
        return report(&replay, json, refused);
    }
    replay.play().map_err(|cause| refused(&cause))?;
    play::open(Launch::Replay(Box::new(replay)), play::config(display)?, access)
}

fn report(replay: &Replay, as_json: bool, refused: impl Fn(&dyn Display) -> Failure) -> Result {
    if as_json {
        let updates = Updates::of(replay).map_err(|cause| refused(&cause))?;
        return print(serde_json::to_string(&updates).map_err(|cause| refused(&cause))?);
    }
    print(verdict(replay, &replay.play().map_err(|cause| refused(&cause))?))
}

fn verdict(replay: &Replay, updates: &[Update]) -> String {
    let moves = updates.iter().filter(|update| update.played.is_some()).count();
    let result = match replay {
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
    format!("Verified {moves} moves: {} {result}", replay.game())
}
