//! What the lobby and the database tell the web site. The API sends these as they are, so a field may only be added.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tileduel_shared::protocol::{
    ListedParty, ListedTournament, LiveMatch, LiveRoyale, PastMatch, Standing, Tournament, Verdict,
};
use tileduel_shared::versus::Reason;
use tileduel_shared::{Game, MatchId, Mode, Name, TournamentId};

/// The entries of each list on one page, but for a tournament's standings.
pub(crate) const A_PAGE: usize = 50;

/// A question that the lobby answers by copying what it has. Pages count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Glance {
    Live { page: u32 },
    Match(MatchId),
    Tournament { id: TournamentId, page: u32 },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Snapshot {
    Live {
        live: Live,
        has_more: bool,
    },
    /// `has_ended` while its room still shows the result.
    Match {
        facts: MatchFacts,
        has_ended: bool,
    },
    Tournament(Box<Tournament>),
    Nothing,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Live {
    pub online_count: u32,
    /// The duels and Royales on all pages.
    pub live_count: u32,
    /// Duels, the best first. With `royales` they are up to 50.
    pub matches: Vec<LiveMatch>,
    pub royales: Vec<LiveRoyale>,
    pub parties: Vec<ListedParty>,
    pub tournaments: Vec<ListedTournament>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct MatchFacts {
    pub id: MatchId,
    pub game: Game,
    pub mode: Mode,
    /// It is still on, and has no result and no replay yet.
    pub live: bool,
    /// Seconds since 1970.
    pub played_at: u64,
    /// One for each side: two in a duel, and more in a Royale.
    pub names: Vec<Name>,
    /// One for each side. Empty while it is live.
    pub scores: Vec<u32>,
    /// Each side's, from 1. Equals share one. Empty while it is live, and if it counts for nobody.
    pub places: Vec<u8>,
    /// The side that alone is first.
    pub winner: Option<u8>,
    pub reason: Option<Reason>,
    pub length_ms: Option<u32>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Ranked {
    /// In the list, from 1. It is a rank only if the rating is not provisional.
    pub place: u32,
    #[serde(flatten)]
    pub standing: Standing,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Played {
    #[serde(flatten)]
    pub past: PastMatch,
    /// Counts the player's matches from 1.
    pub number: u32,
    /// These three are `null` if the match's replay is damaged.
    pub score: Option<u32>,
    pub opponent_score: Option<u32>,
    pub length_ms: Option<u32>,
}

/// A tournament's match that has a result.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Pairing {
    pub id: MatchId,
    /// Seconds since 1970.
    pub played_at: u64,
    pub names: [Name; 2],
    pub verdicts: [Verdict; 2],
}

/// One page of a list.
#[derive(Debug)]
pub(crate) struct Part<T> {
    pub entries: Vec<T>,
    pub has_more: bool,
}

impl<T> Part<T> {
    /// The page that starts with the first of these.
    pub fn of(entries: impl IntoIterator<Item = T>) -> Part<T> {
        let mut entries = entries.into_iter();
        Part { entries: entries.by_ref().take(A_PAGE).collect(), has_more: entries.next().is_some() }
    }
}

/// How many entries come before a page.
pub(crate) fn before_page(page: u32) -> usize {
    (page as usize).saturating_mul(A_PAGE)
}
