//! The solo games in progress, and those that are kept as a measure: the best sprint and the daily try that counted.

use tileduel_shared::Game;
use tileduel_shared::replay::{EXTENSION, Replay, SoloReplay};

use super::files::{Fault, Files, Lock};
use super::replays::parse;

/// There is one of each for each game.
#[derive(Clone, Copy)]
pub(crate) enum Kept {
    Solo,
    Daily,
    /// The latest that counted.
    CountedDaily,
    BestSprint,
}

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
        let file = file_of(if daily { Kept::Daily } else { Kept::Solo }, game);
        Some(Slot { _lock: self.files.lock(&file)?, file })
    }

    pub fn load(&mut self, kept: Kept, game: Game) -> Option<SoloReplay> {
        self.files.load(&file_of(kept, game), |bytes| match parse(bytes)? {
            Replay::Solo(saved) if saved.settings.game == game && saved.resume().latest().score == saved.score => {
                Ok(saved)
            }
            _ => Err(Fault::Damaged("it is not a solo game that adds up".into())),
        })
    }

    pub fn save(&mut self, slot: &Slot, game: SoloReplay) {
        self.files.save(&slot.file, Replay::Solo(game).to_bytes(), false);
    }

    /// For a game that is over, which needs no slot.
    pub fn keep(&mut self, kept: Kept, game: SoloReplay) {
        self.files.save(&file_of(kept, game.settings.game), Replay::Solo(game).to_bytes(), true);
    }
}

fn file_of(kept: Kept, game: Game) -> String {
    let prefix = match kept {
        Kept::Solo => "",
        Kept::Daily => "daily-",
        Kept::CountedDaily => "counted-daily-",
        Kept::BestSprint => "best-sprint-",
    };
    format!("saves/{prefix}{}.{EXTENSION}", game.key())
}
