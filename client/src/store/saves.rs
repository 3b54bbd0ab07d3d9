//! The solo games in progress.

use tileduel_shared::Game;
use tileduel_shared::replay::{EXTENSION, Replay, SoloReplay};

use super::files::{Fault, Files, Lock};
use super::replays::parse;

/// The place of one game in progress. There is one for each game, and one for its daily puzzle.
#[derive(Debug)]
pub(crate) struct Slot {
    file: String,
    _lock: Lock,
}

pub(crate) struct Saves<'a> {
    files: &'a mut Files,
}

impl<'a> Saves<'a> {
    pub(super) fn new(files: &'a mut Files) -> Self {
        Saves { files }
    }

    /// `None` while another client plays in that slot.
    pub fn slot(&self, game: Game, daily: bool) -> Option<Slot> {
        let file = format!("saves/{}{}.{EXTENSION}", if daily { "daily-" } else { "" }, game.key());
        Some(Slot { _lock: self.files.lock(&file)?, file })
    }

    pub fn load(&mut self, slot: &Slot) -> Option<SoloReplay> {
        self.files.load(&slot.file, |bytes| match parse(bytes)? {
            Replay::Solo(saved) if saved.resume().latest().score == saved.score => Ok(saved),
            _ => Err(Fault::Damaged("it is not a solo game that adds up".into())),
        })
    }

    pub fn save(&mut self, slot: &Slot, game: SoloReplay) {
        self.files.save(&slot.file, Replay::Solo(game).to_bytes(), false);
    }
}
