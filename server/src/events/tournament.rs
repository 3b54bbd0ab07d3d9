//! All of a tournament that outlasts a restart.

use serde::{Deserialize, Serialize};
use tileduel_shared::protocol::{Phase, TournamentPlan, Verdict};
use tileduel_shared::versus::{Outcome, Reason};
use tileduel_shared::{InviteCode, MatchId, Name, Sides, TournamentId};

use super::{NameChange, Opening};
use crate::identity::{Account, TokenHash};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TournamentRecord {
    pub id: TournamentId,
    pub(crate) code: InviteCode,
    /// Its `starts_in_s` is 0.
    pub(crate) plan: TournamentPlan,
    /// `None` for the server's host.
    pub(crate) opener: Option<(TokenHash, Name)>,
    /// Seconds since 1970.
    pub(crate) starts_at: u64,
    pub(crate) phase: Phase,
    /// How far its clock has run. That stands still while the server does.
    pub(crate) played_ms: u64,
}

impl TournamentRecord {
    pub(crate) fn opener_token(&self) -> Option<TokenHash> {
        self.opener.as_ref().map(|&(token, _)| token)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntrantRecord {
    /// They are known by it, so that their place outlasts their connection.
    pub token: TokenHash,
    /// In the order that they came.
    pub(crate) number: u32,
    pub(crate) name: Name,
    pub(crate) account: Option<Account>,
    pub(crate) bot: bool,
    /// In the tournament's game, when they entered.
    pub(crate) rating: i32,
    pub(crate) participation: Participation,
}

impl EntrantRecord {
    pub(crate) fn rename(&mut self, change: &NameChange) {
        self.name = change.new.clone();
        self.token = change.stand_in(self.token);
        if change.is_erasure() {
            self.account = None;
            if self.participation != Participation::Removed {
                self.participation = Participation::Left;
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Participation {
    Active,
    Paused,
    Left,
    Removed,
}

/// What a match counts as in its tournament. It is stored in the same transaction as the match.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TournamentResult {
    pub tournament: TournamentId,
    pub id: MatchId,
    /// Seconds since 1970. It gives the order of a player's results.
    pub(crate) played_at: u64,
    pub(crate) players: Sides<ResultSide>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ResultSide {
    pub token: TokenHash,
    pub name: Name,
    pub verdict: Verdict,
}

impl TournamentResult {
    /// `None` for a match of no tournament, and for one that the server itself cut short.
    pub(crate) fn of(opening: &Opening, outcome: Outcome, never_moved: Sides<bool>) -> Option<TournamentResult> {
        let tournament = opening.policy.tournament?;
        if matches!(outcome.reason, Reason::Interrupted | Reason::Fault) {
            return None;
        }
        let verdicts = Sides::from_fn(|side| match outcome.winner {
            None if outcome.reason == Reason::Aborted && never_moved[side] => Verdict::Lost,
            None if outcome.reason == Reason::Aborted => Verdict::Won,
            None => Verdict::Drew,
            Some(winner) if winner == side => Verdict::Won,
            Some(_) => Verdict::Lost,
        });
        let [first, second] = opening.pair().0;
        let tokens = Sides([first.token()?, second.token()?]);
        let players = Sides::from_fn(|side| ResultSide {
            token: tokens[side],
            name: opening.pair()[side].identity.name.clone(),
            verdict: verdicts[side],
        });
        Some(TournamentResult { tournament, id: opening.info.id, played_at: opening.info.played_at, players })
    }
}

/// One of the first three, for their profile.
#[derive(Clone, Debug)]
pub struct PodiumPlace {
    pub(crate) account: Account,
    pub(crate) place: u32,
    pub(crate) entrants: u32,
}

#[derive(Clone, Debug)]
pub struct StoredTournament {
    pub record: TournamentRecord,
    pub entrants: Vec<EntrantRecord>,
    pub results: Vec<TournamentResult>,
}
