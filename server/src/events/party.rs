//! All of a party that outlasts a restart.

use tileduel_shared::protocol::PartySettings;
use tileduel_shared::{InviteCode, MatchId, Name};

use super::NameChange;
use crate::identity::TokenHash;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PartyRecord {
    pub(crate) code: InviteCode,
    pub(crate) settings: PartySettings,
    /// The host first, and the others in the order that they came.
    pub(crate) members: Vec<PartyMember>,
    /// Those whom a host has put out.
    pub(crate) removed: Vec<TokenHash>,
    pub(crate) live: Option<MatchId>,
    /// The two who last played a duel, and the wins of each in their series.
    pub(crate) series: Option<[(Entrant, u32); 2]>,
    pub(crate) table: Vec<Score>,
    /// When its last member went, in seconds since 1970.
    pub(crate) empty_since: Option<u64>,
}

impl PartyRecord {
    /// Says whether the player was in it.
    pub(crate) fn rename(&mut self, change: &NameChange) -> bool {
        let before = self.clone();
        for member in &mut self.members {
            change.apply(&mut member.name);
        }
        let in_series = self.series.iter_mut().flatten().map(|(entrant, _)| entrant);
        for entrant in self.table.iter_mut().map(|score| &mut score.entrant).chain(in_series) {
            if entrant.token.is_some() && change.apply(&mut entrant.name) {
                entrant.token = entrant.token.map(|token| change.stand_in(token));
            }
        }
        self.removed.retain(|&token| !(change.is_erasure() && Some(token) == change.token));
        *self != before
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PartyMember {
    pub token: TokenHash,
    pub name: Name,
    pub bot: bool,
    pub watches: bool,
    /// These two are not stored.
    pub ready: bool,
    /// While their link is down: the server's time until which their place is kept.
    pub kept_until: Option<u64>,
}

/// Someone who has played in a party. A built-in bot has no token.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Entrant {
    pub token: Option<TokenHash>,
    pub name: Name,
}

impl Entrant {
    /// A guest's name may change from one connection to the next.
    pub fn is(&self, other: &Entrant) -> bool {
        self.token == other.token && (self.token.is_some() || self.name == other.name)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Score {
    pub entrant: Entrant,
    pub played: u32,
    pub wins: u32,
    pub points: u32,
}
