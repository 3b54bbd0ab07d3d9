//! What a room is opened with: its policy, its first match and who plays.

use serde::{Deserialize, Serialize};
use tileduel_shared::bots::Level;
use tileduel_shared::versus::Setup;
use tileduel_shared::{MatchId, Sides};

use crate::identity::{Identity, TokenHash};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Opening {
    pub policy: Policy,
    pub info: MatchInfo,
    pub contestants: Sides<Contestant>,
}

/// How a room's matches are treated. It is all that a room knows of why it was opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Policy {
    /// Its matches are rated as far as the players allow, and aborting one counts against a player.
    pub rated: bool,
    /// It is in the lobby and on TV, and its players can be followed.
    pub listed: bool,
    /// Its matches outlast a restart, and their results are stored.
    pub journaled: bool,
    pub may_rematch: bool,
}

impl Policy {
    pub const PAIRED: Policy = Policy { rated: true, listed: true, journaled: true, may_rematch: true };
    pub const INVITED: Policy = Policy { rated: false, listed: false, ..Policy::PAIRED };
    pub const AGAINST_BOT: Policy = Policy { rated: false, ..Policy::PAIRED };
    /// Two built-in bots, for TV.
    pub const EXHIBITION: Policy = Policy { rated: false, listed: true, journaled: false, may_rematch: false };
}

/// What stays the same through one match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MatchInfo {
    pub id: MatchId,
    pub setup: Setup,
    pub rated: bool,
    /// Seconds since 1970, UTC.
    pub played_at: u64,
    /// Each side's wins before this match.
    pub tally: Sides<u32>,
}

/// One of a room's two players.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contestant {
    pub identity: Identity,
    pub occupant: Occupant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Occupant {
    /// Whoever holds this token.
    Remote(TokenHash),
    BuiltIn(Level),
}

impl Contestant {
    pub(crate) fn built_in(level: Level) -> Contestant {
        Contestant { identity: Identity::unrecorded(level.name(), true), occupant: Occupant::BuiltIn(level) }
    }

    pub(crate) fn token(&self) -> Option<TokenHash> {
        match self.occupant {
            Occupant::Remote(token) => Some(token),
            Occupant::BuiltIn(_) => None,
        }
    }

    pub(crate) fn is_built_in(&self) -> bool {
        self.token().is_none()
    }
}
