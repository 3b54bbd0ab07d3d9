//! What the hub asks of storage, and what it gets back.

use std::net::IpAddr;
use std::path::PathBuf;

use tileduel_shared::protocol::{ErrorCode, RatingChange, ServerMessage};
use tileduel_shared::replay::VersusReplay;
use tileduel_shared::{Game, MatchId, Name, Sides};

use super::{Entry, Journal};
use crate::hub::{PeerId, Refusal};
use crate::identity::{Account, Identity, TokenHash};

#[derive(Debug)]
pub enum Job {
    Login {
        peer: PeerId,
        name: Name,
        token: TokenHash,
        bot: bool,
        may_create: bool,
    },
    Record(Box<MatchResult>),
    /// With `replace`, the entries are all that the journal needs, and what it held is dropped.
    Journal {
        entries: Vec<Entry>,
        replace: bool,
    },
    Query {
        peer: PeerId,
        query: Query,
    },
}

#[derive(Debug)]
pub struct MatchResult {
    pub replay: VersusReplay,
    pub accounts: Sides<Option<Account>>,
    /// Unless the pair has had its rated matches that day.
    pub rated: bool,
}

#[derive(Debug)]
pub enum Query {
    Leaderboard { game: Game, bots: bool },
    Profile(Name),
    Replay(MatchId),
}

impl Query {
    pub fn refusal(&self, code: ErrorCode, cause: &str) -> ServerMessage {
        let name = match self {
            Query::Leaderboard { .. } => "leaderboard",
            Query::Profile(_) => "profile",
            Query::Replay(_) => "replay",
        };
        Refusal::new(code, cause).about(name).into()
    }
}

#[derive(Debug)]
pub enum Answer {
    Login(PeerId, Login),
    Saved(Saved),
    /// Some entries were not written, so the journal needs every match afresh.
    JournalLost,
    Query(PeerId, Box<ServerMessage>),
}

#[derive(Debug)]
pub enum Login {
    Known(Identity),
    Created(Identity),
    Taken,
    TooManyNames,
    Unavailable,
}

#[derive(Debug)]
pub struct Saved {
    pub id: MatchId,
    pub game: Game,
    pub accounts: Sides<Option<Account>>,
    pub ratings: Option<Sides<RatingChange>>,
    /// The pair has no rated match left today.
    pub last_rated_today: bool,
}

/// What a server starts with.
#[derive(Debug, Default)]
pub struct Remembered {
    pub journal: Journal,
    pub(crate) bans: Vec<Ban>,
}

#[derive(Clone, Debug)]
pub(crate) struct Ban {
    pub name: Name,
    pub network: Option<IpAddr>,
}

/// Work for the host, who waits for its outcome.
#[derive(Debug)]
pub(crate) enum Chore {
    KeepBans(Vec<Ban>),
    Free(Name),
    Backup(PathBuf),
}

impl Job {
    /// The answer when the job cannot be done. A result has none: it is announced as not saved.
    pub(super) fn unavailable(&self) -> Option<Answer> {
        let cause = "the server cannot reach its database; try again soon";
        match *self {
            Job::Login { peer, .. } => Some(Answer::Login(peer, Login::Unavailable)),
            Job::Record(_) => None,
            Job::Journal { .. } => Some(Answer::JournalLost),
            Job::Query { peer, ref query } => {
                Some(Answer::Query(peer, Box::new(query.refusal(ErrorCode::Unavailable, cause))))
            }
        }
    }
}
