//! The games and the modes, by name.
//!
//! To add a game:
//!
//! 1. Add it at the end of `Game` and `Game::ALL`. Its `first_protocol` keeps older clients out of it.
//! 2. Give it a `Family`: a new way for tiles to merge or gems to clear, as Chain and Blast are, or a new family with
//!    an engine beside `tiles/` and `gems/`. For a new `Clearing` or family, the compiler then asks for its numbers and
//!    its bots, and in the client for its words, help page, lesson and sprint. A new `Merging` takes Chain's words.
//! 3. A new family also needs a `Board` in `board.rs`, a `Rules` beside `versus/gem_field.rs` with its sent form in
//!    `snapshot.rs`, and a drawing beside `client/src/widgets/gems.rs`. A new kind of move goes in `moves.rs` and
//!    `log.rs`. Visit each call of `Game::merging`, where `None` means a game of swaps.
//! 4. `Update` and `Status` cannot grow, so what else a side has is an event that ends every update, as charges are.
//! 5. Give it a replay format in `replay/file.rs`, pairings in `bots/lab/trial.rs`, and its name in `src/cli.rs`. Fit
//!    its chance of winning with the `chances` example.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gems::Clearing;
use crate::tiles::Merging;
use crate::{Cell, Invalid, Move, gems};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Game {
    #[serde(rename = "2048")]
    Classic,
    Chain,
    Match3,
    /// From version 2.
    Blast,
}

/// What a game is played with, and by which of its rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Tiles(Merging),
    Gems(Clearing),
}

impl Game {
    pub const ALL: &[Game] = &[Game::Classic, Game::Chain, Game::Match3, Game::Blast];

    /// The name in flags, files and messages.
    pub fn key(self) -> &'static str {
        match self {
            Game::Classic => "2048",
            Game::Chain => "chain",
            Game::Match3 => "match3",
            Game::Blast => "blast",
        }
    }

    /// The first protocol version that knows this game.
    pub fn first_protocol(self) -> u32 {
        match self {
            Game::Classic | Game::Chain | Game::Match3 => 1,
            Game::Blast => 2,
        }
    }

    #[doc(hidden)]
    pub fn family(self) -> Family {
        match self {
            Game::Classic => Family::Tiles(Merging::Once),
            Game::Chain => Family::Tiles(Merging::Chain),
            Game::Match3 => Family::Gems(Clearing::Plain),
            Game::Blast => Family::Gems(Clearing::Blast),
        }
    }

    /// How tiles merge, in the games that slide tiles.
    pub fn merging(self) -> Option<Merging> {
        match self.family() {
            Family::Tiles(merging) => Some(merging),
            Family::Gems(_) => None,
        }
    }

    /// Refuses a move that has no meaning in this game, whatever the board.
    pub fn check(self, played: Move) -> Result<(), Invalid> {
        let on_board = |cell: Cell| usize::from(cell.0.max(cell.1)) < gems::SIZE;
        let cause = match (self.merging(), played) {
            (Some(_), Move::Slide(_)) => return Ok(()),
            (Some(_), Move::Swap(..)) => format!("a move in {self} is a slide, not a swap"),
            (None, Move::Slide(_)) => format!("a move in {self} is a swap, not a slide"),
            (None, Move::Swap(a, b)) if !on_board(a) || !on_board(b) => "rows and columns run from 0 to 7".into(),
            (None, Move::Swap(a, b)) if a.0.abs_diff(b.0) + a.1.abs_diff(b.1) == 1 => return Ok(()),
            (None, Move::Swap(..)) => "the two cells of a swap must share an edge".into(),
        };
        Err(Invalid::new(cause))
    }
}

impl fmt::Display for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Game::Classic => "2048",
            Game::Chain => "Chain",
            Game::Match3 => "Match-3",
            Game::Blast => "Blast",
        })
    }
}

impl FromStr for Game {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        let key = typed.to_lowercase().replace([' ', '-', '_'], "");
        let known = Game::ALL.iter().copied().find(|game| game.key() == key);
        known.ok_or_else(|| Invalid::new(format!("\"{typed}\" is no game; choose 2048, chain, match3 or blast")))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Mode {
    Battle,
    Race,
}

impl Mode {
    pub const ALL: &[Mode] = &[Mode::Battle, Mode::Race];

    /// The name in flags, files and messages.
    pub fn key(self) -> &'static str {
        match self {
            Mode::Battle => "battle",
            Mode::Race => "race",
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Mode::Battle => "Battle",
            Mode::Race => "Race",
        })
    }
}

impl FromStr for Mode {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        let known = Mode::ALL.iter().copied().find(|mode| mode.key().eq_ignore_ascii_case(typed.trim()));
        known.ok_or_else(|| Invalid::new(format!("\"{typed}\" is no mode; choose battle or race")))
    }
}
