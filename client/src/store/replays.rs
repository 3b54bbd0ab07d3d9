//! The replays of the games that are over.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};

use tileduel_shared::replay::{EXTENSION, Replay};

use super::files::{Fault, Files};
use super::shared_files::REPLAYS;

pub(crate) struct Replays<'a> {
    files: &'a mut Files,
}

impl<'a> Replays<'a> {
    pub(super) fn new(files: &'a mut Files) -> Self {
        Replays { files }
    }

    pub fn archive(&mut self, replay: &Replay) {
        let (played_at, name) = date_and_name(replay);
        self.files.save(&format!("{REPLAYS}/{played_at:011}-{name}"), replay.to_bytes(), false);
    }

    /// The newest first.
    pub fn latest(&mut self, most: usize) -> Vec<Replay> {
        let names = self.files.list(REPLAYS).into_iter().rev().filter(|name| name.ends_with(EXTENSION)).take(most);
        names.filter_map(|name| self.files.load(&name, parse)).collect()
    }

    /// Writes a replay into the current directory, and says what came of it.
    pub fn export(&self, replay: &Replay) -> String {
        if self.files.is_in_memory() {
            return "Saving a file needs tileduel on your own machine.".into();
        }
        let name = format!("tileduel-{}", date_and_name(replay).1);
        match write_new(&name, &replay.to_bytes()) {
            Ok(()) => format!("Saved here as {name}"),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => format!("{name} is here already."),
            Err(error) => format!("Cannot write in this directory: {error}"),
        }
    }
}

pub(super) fn parse(bytes: &[u8]) -> Result<Replay, Fault> {
    let fault = if Replay::is_from_newer_release(bytes) { Fault::Newer } else { Fault::Damaged };
    Replay::from_bytes(bytes).map_err(|cause| fault(cause.to_string()))
}

/// When a game was played, and a name for its file.
fn date_and_name(replay: &Replay) -> (u64, String) {
    let game = replay.game().key();
    let name = match (replay, replay.match_id()) {
        (Replay::Solo(solo), _) => format!("{game}-solo-{}-{}.{EXTENSION}", solo.seed, solo.score),
        (_, Some(id)) => format!("{game}-{id}.{EXTENSION}"),
        _ => format!("{game}.{EXTENSION}"),
    };
    (replay.played_at(), name)
}

/// Leaves no file behind unless it is whole.
fn write_new(name: &str, bytes: &[u8]) -> io::Result<()> {
    let written = File::create_new(name)?.write_all(bytes);
    if written.is_err() {
        let _ = fs::remove_file(name);
    }
    written
}
