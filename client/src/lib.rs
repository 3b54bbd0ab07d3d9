//! The terminal client of tileduel.
//!
//! The app is state, `update` and `draw`. Terminals, sockets and the clock stay at its edge.

mod app;
mod bot;
mod calendar;
mod config;
mod context;
mod daily;
mod fetch;
mod framebuffer;
mod input;
mod online;
mod options;
pub mod plain;
mod screens;
mod solo;
mod store;
mod story;
mod terminal;
mod theme;
mod widgets;
mod words;

pub use bot::{BotPlan, run_bot};
pub use config::Config;
pub use online::{Address, Hosted, Network};
pub use options::{Launch, Options};
pub use store::{Store, export_identity, import_identity};
pub use terminal::{Remote, RemoteInput, run_local, run_remote};
pub use theme::{Colours, ThemeName};

/// For this project's command line, simulation, benchmarks and fuzzing. It is not promised, and changes in any release.
#[doc(hidden)]
pub mod internals {
    pub use crate::fetch::fetch_replay;
    pub use crate::input::Decoder;
    pub use crate::online::{
        Activity, ChatLine, Credentials, Duel, LinkCommand, LinkEvent, Links, MatchView, Query, Request, Royale,
        Session, SessionEvent, Target, TokenAnswer, Waiting,
    };
    pub use crate::store::{Keyring, SharedFiles};
}

/// Why the client stopped, in one line that says what to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(tileduel_shared::Text);

impl Error {
    /// Keeps only what is safe to print.
    pub fn new(cause: impl AsRef<str>) -> Error {
        Error(tileduel_shared::Text::new(cause))
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Error {}
