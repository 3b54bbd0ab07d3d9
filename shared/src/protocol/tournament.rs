//! A tournament as it is planned, listed, shown and remembered.

use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use unicode_width::UnicodeWidthStr;

use super::Sheet;
use crate::{Game, Invalid, InviteCode, MatchId, Mode, Name, Text, TournamentId};

/// The entrants on one page of the standings.
pub const STANDINGS_A_PAGE: usize = 25;

const MINUTES: RangeInclusive<u32> = 5..=180;
const NAME_COLUMNS: usize = 40;
const NAME_BYTES: usize = 512;
const DAYS_AHEAD: u32 = 7;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TournamentPlan {
    /// 1 to 40 columns.
    pub name: Text,
    pub game: Game,
    pub mode: Mode,
    /// 5 to 180.
    pub minutes: u32,
    /// Up to 7 days.
    #[serde(default)]
    pub starts_in_s: u32,
    /// It is not listed, and nor are its matches. Only its code and its id lead to it.
    #[serde(default)]
    pub private: bool,
    #[serde(default)]
    pub rated: bool,
    /// Guests may enter.
    #[serde(default)]
    pub guests: bool,
    /// Declared bots may enter.
    #[serde(default)]
    pub bots: bool,
}

impl TournamentPlan {
    /// It starts at once, is listed and unrated, and is for named players.
    pub fn new(name: &str, game: Game, mode: Mode, minutes: u32) -> TournamentPlan {
        let name = Text::new(name);
        TournamentPlan {
            name,
            game,
            mode,
            minutes,
            starts_in_s: 0,
            private: false,
            rated: false,
            guests: false,
            bots: false,
        }
    }

    pub fn check(&self) -> Result<(), Invalid> {
        let cause = if !(1..=NAME_COLUMNS).contains(&self.name.width()) {
            format!("a tournament's name is 1 to {NAME_COLUMNS} columns wide, not {}", self.name.width())
        } else if self.name.len() > NAME_BYTES {
            "that name has too many combining characters".into()
        } else if !MINUTES.contains(&self.minutes) {
            format!("a tournament lasts {} to {} minutes, not {}", MINUTES.start(), MINUTES.end(), self.minutes)
        } else if self.starts_in_s > DAYS_AHEAD * 86_400 {
            format!("a tournament starts within {DAYS_AHEAD} days")
        } else {
            return Ok(());
        };
        Err(Invalid::new(cause))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Phase {
    Upcoming,
    Running,
    /// Nobody is paired any more, and the matches that are on still count.
    Closing,
    Finished,
    Cancelled,
}

impl Phase {
    pub fn is_over(self) -> bool {
        matches!(self, Phase::Finished | Phase::Cancelled)
    }
}

/// The fields that `open_tournament` has too mean the same.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Tournament {
    pub id: TournamentId,
    /// For `join`, until it is over.
    pub code: InviteCode,
    pub name: Text,
    pub game: Game,
    pub mode: Mode,
    pub minutes: u32,
    pub private: bool,
    pub rated: bool,
    pub guests: bool,
    pub bots: bool,
    /// `null` for the server's host.
    pub opener: Option<Name>,
    /// What players type to reach this server, where it knows that.
    pub address: Option<Text>,
    /// If it serves SSH.
    pub ssh_port: Option<u16>,
    pub phase: Phase,
    /// As it was planned, in seconds since 1970.
    pub starts_at: u64,
    pub starts_in_ms: u32,
    pub ends_in_ms: u32,
    /// How many there are in all.
    pub entrants: u32,
    /// From 0.
    pub page: u32,
    /// The 25 of that page, the best first.
    pub standings: Vec<Entrant>,
    /// The reader's own entry, wherever it stands.
    pub you: Option<Entrant>,
    /// Up to 10, the best first.
    pub live: Vec<TournamentMatch>,
    pub live_count: u32,
    /// Once it is finished: the first three, as far as they have points.
    pub podium: Vec<Entrant>,
}

impl Tournament {
    /// Whether this is its id or its code.
    #[doc(hidden)]
    pub fn is_named_by(&self, named: TournamentId) -> bool {
        named == self.id || named.as_code().as_ref() == Some(&self.code)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Entrant {
    /// From 1.
    pub place: u32,
    pub name: Name,
    pub bot: bool,
    pub points: u32,
    pub results: Sheet,
    /// The mean points of the opponent in each of their matches, in hundredths. It breaks ties.
    pub opposition: u32,
    pub state: EntrantState,
    /// Their match in this tournament, while it is on.
    pub playing: Option<MatchId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EntrantState {
    /// They are paired whenever they are free.
    Active,
    /// The same once they are connected again.
    Away,
    Paused,
    Left,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TournamentMatch {
    pub id: MatchId,
    pub names: [Name; 2],
    pub places: [u32; 2],
}

/// A tournament as the lobby lists it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ListedTournament {
    pub id: TournamentId,
    pub name: Text,
    pub game: Game,
    pub mode: Mode,
    pub phase: Phase,
    /// Seconds since 1970.
    pub starts_at: u64,
    pub entrants: u32,
}

/// A place among the first three, in a profile.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Podium {
    /// `null` for a private tournament, unless the player is reading.
    pub id: Option<TournamentId>,
    /// Empty in the same case.
    pub name: Text,
    pub place: u32,
    pub entrants: u32,
    /// Seconds since 1970.
    pub starts_at: u64,
}
