//! A party as its members see it, and what its host may change.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::bots::Level;
use crate::{Game, InviteCode, MatchId, Mode, Name};

/// The most wins that a series may need.
pub const MAX_SERIES_WINS: u8 = 9;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Party {
    pub code: InviteCode,
    pub host: Name,
    pub settings: PartySettings,
    /// In the order that they came.
    pub members: Vec<Member>,
    /// The match that is on.
    pub live: Option<MatchId>,
    pub series: Option<Series>,
    /// The evening's results, the best first.
    pub table: Vec<TableRow>,
}

impl Party {
    pub fn member(&self, name: &Name) -> Option<&Member> {
        self.members.iter().find(|member| member.name == *name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PartySettings {
    pub game: Game,
    pub mode: Mode,
    /// What wins a series of duels: 1 to 9.
    pub wins: u8,
    /// Built-in bots, up to 15. They take only the seats that people leave free.
    pub bots: u8,
    pub level: Level,
    /// The party and its matches are listed in the lobby.
    pub public: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Member {
    pub name: Name,
    pub bot: bool,
    /// Has a seat in the next match. The others have chosen to watch, or wait for one of the 16.
    pub plays: bool,
    /// Has chosen to watch.
    pub watches: bool,
    pub ready: bool,
    /// Their link is down, and their place is kept for a moment.
    pub away: bool,
}

/// The duels of two players, until one has the wins needed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Series {
    pub names: [Name; 2],
    pub wins: [u32; 2],
    pub winner: Option<Name>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TableRow {
    pub name: Name,
    pub played: u32,
    pub wins: u32,
    /// One for each player who was beaten.
    pub points: u32,
}

/// A party as the lobby lists it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ListedParty {
    pub code: InviteCode,
    pub host: Name,
    pub game: Game,
    pub mode: Mode,
    pub members: u32,
}
