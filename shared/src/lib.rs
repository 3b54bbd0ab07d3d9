//! The games, versus rules, bots, replays and messages of tileduel. Nothing here does I/O or reads a clock.

mod binary;
mod board;
pub mod bots;
#[doc(hidden)]
pub mod daily;
mod game;
pub mod gems;
mod id;
mod input;
#[doc(hidden)]
pub mod link;
mod log;
mod moves;
mod name;
pub mod protocol;
pub mod replay;
mod rng;
mod secret;
mod side;
pub mod solo;
mod text;
pub mod tiles;
mod update;
pub mod versus;

#[doc(hidden)]
pub use binary::{pack, unpack};
pub use board::Board;
#[doc(hidden)]
pub use game::Family;
pub use game::{Game, Mode};
pub use id::{InviteCode, MatchId, TournamentId};
pub use moves::{Cell, Direction, Move};
pub use name::Name;
pub use rng::Rng;
pub use secret::Secret;
pub use side::{Side, Sides};
pub use text::Text;
pub use update::{Event, Status, Update, Waiting};

/// Input that was refused, with a sentence that names the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invalid(String);

impl Invalid {
    /// The cause often quotes the input, so it is made safe to print.
    pub(crate) fn new(cause: impl AsRef<str>) -> Self {
        Self(Text::new(cause).into())
    }
}

impl std::fmt::Display for Invalid {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Invalid {}
