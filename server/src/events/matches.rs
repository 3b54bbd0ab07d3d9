//! What a room is opened with: its policy, its first match and who plays.

use serde::{Deserialize, Serialize};
use tileduel_shared::bots::Level;
use tileduel_shared::versus::Setup;
use tileduel_shared::{MatchId, Side, Sides, TournamentId};

use crate::identity::{Identity, TokenHash};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Opening {
    pub policy: Policy,
    pub info: MatchInfo,
    /// Two play a duel, and more a Royale.
    pub contestants: Vec<Contestant>,
}

impl Opening {
    pub(crate) fn is_royale(&self) -> bool {
        self.contestants.len() > 2
    }

    pub(crate) fn seats(&self) -> impl Iterator<Item = (Seat, &Contestant)> {
        let seat = |number| match Side::try_from(number) {
            Ok(side) if !self.is_royale() => Seat::Duel(side),
            _ => Seat::Royale(number),
        };
        (0..).map(seat).zip(&self.contestants)
    }

    /// A duel's players.
    pub(crate) fn pair(&self) -> Sides<&Contestant> {
        Sides::from_fn(|side| &self.contestants[side as usize])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Seat {
    Duel(Side),
    Royale(u8),
}

impl Seat {
    /// Its place among the contestants.
    pub(crate) fn index(self) -> usize {
        match self {
            Seat::Duel(side) => side as usize,
            Seat::Royale(number) => number.into(),
        }
    }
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
    /// Its results are stored under this too.
    pub tournament: Option<TournamentId>,
}

impl Policy {
    pub const PAIRED: Policy =
        Policy { rated: true, listed: true, journaled: true, may_rematch: true, tournament: None };
    pub const INVITED: Policy = Policy { rated: false, listed: false, ..Policy::PAIRED };
    pub const AGAINST_BOT: Policy = Policy { rated: false, ..Policy::PAIRED };
    /// Two built-in bots, for TV.
    pub const EXHIBITION: Policy = Policy { rated: false, journaled: false, may_rematch: false, ..Policy::PAIRED };

    /// The party, not the room, says what is played next.
    pub const fn in_party(listed: bool) -> Policy {
        Policy { rated: false, listed, may_rematch: false, ..Policy::PAIRED }
    }

    pub const fn in_tournament(id: TournamentId, rated: bool, listed: bool) -> Policy {
        Policy { rated, tournament: Some(id), ..Policy::in_party(listed) }
    }
}

/// What stays the same through one match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MatchInfo {
    pub id: MatchId,
    pub setup: Setup,
    pub rated: bool,
    /// Seconds since 1970, UTC.
    pub played_at: u64,
    /// In a duel, each side's wins before this match.
    pub tally: Sides<u32>,
}

/// One of a room's players.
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

    /// Up to 15, each with a name of its own.
    pub(crate) fn built_ins(level: Level) -> impl Iterator<Item = Contestant> {
        let occupant = Occupant::BuiltIn(level);
        level.names().map(move |name| Contestant { identity: Identity::unrecorded(name, true), occupant })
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
