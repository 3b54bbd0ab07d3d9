//! Games on disk: the solo game in progress, and the replays of those that are over.

use std::io::{ErrorKind, Write};

use tileduel_shared::Game;
use tileduel_shared::replay::{EXTENSION, Replay, SoloReplay};

use super::{Lock, Medium, Store};

pub(super) const REPLAYS: &str = "replays";

/// The place of one game in progress. There is one for each game, and one for its daily puzzle.
#[derive(Debug)]
pub(crate) struct Slot {
    file: String,
    _lock: Lock,
}

fn parse(bytes: &[u8]) -> Result<Replay, String> {
    Replay::from_bytes(bytes).map_err(|cause| cause.to_string())
}

/// When a game was played, and a name for its file.
fn stamp(replay: &Replay) -> (u64, String) {
    let game = replay.game().key();
    match replay {
        Replay::Versus(versus) => (versus.played_at, format!("{game}-{}.{EXTENSION}", versus.id)),
        Replay::Solo(solo) => (solo.played_at, format!("{game}-solo-{}-{}.{EXTENSION}", solo.seed, solo.score)),
        _ => (0, format!("{game}.{EXTENSION}")),
    }
}

impl Store {
    /// `None` while another client plays in that slot.
    pub(crate) fn slot(&self, game: Game, daily: bool) -> Option<Slot> {
        let file = format!("saves/{}{}.{EXTENSION}", if daily { "daily-" } else { "" }, game.key());
        Some(Slot { _lock: self.lock(&file)?, file })
    }

    pub(crate) fn saved_game(&mut self, slot: &Slot) -> Option<SoloReplay> {
        self.load(&slot.file, |bytes| match parse(bytes)? {
            Replay::Solo(saved) if saved.resume().latest().score == saved.score => Ok(saved),
            _ => Err("it is not a solo game that adds up".into()),
        })
    }

    pub(crate) fn save_game(&mut self, slot: &Slot, game: SoloReplay) {
        self.save(&slot.file, Replay::Solo(game).to_bytes(), false);
    }

    pub(crate) fn archive(&mut self, replay: &Replay) {
        let (played_at, name) = stamp(replay);
        self.save(&format!("{REPLAYS}/{played_at:011}-{name}"), replay.to_bytes(), false);
    }

    /// The newest first.
    pub(crate) fn latest_replays(&mut self, most: usize) -> Vec<Replay> {
        let names = self.list(REPLAYS).into_iter().rev().filter(|name| name.ends_with(EXTENSION)).take(most);
        names.filter_map(|name| self.load(&name, parse)).collect()
    }

    /// Writes a replay into the current directory, and says what came of it.
    pub(crate) fn export(&self, replay: &Replay) -> String {
        if matches!(self.medium, Medium::Memory(_)) {
            return "Saving a file needs tileduel on your own machine.".into();
        }
        let (name, bytes) = (format!("tileduel-{}", stamp(replay).1), replay.to_bytes());
        let write = |mut file: std::fs::File| file.write_all(&bytes).inspect_err(|_| drop(std::fs::remove_file(&name)));
        match std::fs::File::create_new(&name).and_then(write) {
            Ok(()) => format!("Saved here as {name}"),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => format!("{name} is here already."),
            Err(error) => format!("Cannot write in this directory: {error}"),
        }
    }
}
