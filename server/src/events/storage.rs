//! What the parts ask of storage, and what they get back.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tileduel_shared::daily::Day;
use tileduel_shared::protocol::{Contacts, DailyTable, Leaderboard, Podium, Profile, RatingChange};
use tileduel_shared::replay::Replay;
use tileduel_shared::{Game, InviteCode, MatchId, Name, Sides, TournamentId};

use super::{
    EntrantRecord, History, Journal, JournalEntry, LastSeen, LeaseAnswer, LeaseJob, Opening, Order, PartyRecord,
    PeerId, PodiumPlace, Refusal, RoomId, Sanction, ServerId, StoredTournament, TournamentRecord, TournamentResult,
    Visit,
};
use crate::identity::{Account, Identity, TokenHash};

pub(crate) const SECONDS_A_DAY: u64 = 86_400;

#[derive(Debug)]
pub enum Job {
    Login {
        peer: PeerId,
        name: Name,
        token: TokenHash,
        bot: bool,
        new_name: NewName,
    },
    Record(Box<MatchResult>),
    /// With `replace`, the entries are all that the journal needs, and what it held is dropped.
    Journal {
        entries: Vec<JournalEntry>,
        replace: bool,
    },
    Query {
        peer: PeerId,
        query: Query,
    },
    Keep(Keep),
    Lease(LeaseJob),
    /// What follows is written under this lease, and only while it holds. What still waits from the last one is dropped,
    /// but for results that have been announced.
    WriteAs(ServerId),
    /// The players have been told a result that the database does not have yet.
    Announced(MatchId),
    Recall(Recall),
}

/// What the lobby of a cluster needs to know of servers that have gone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recall {
    /// The lease under which it is asked. A lobby asks one at a time.
    pub(crate) server: ServerId,
    /// The matches whose rooms are lost.
    pub matches: Vec<MatchId>,
    /// The lobby is new, so it needs all that the last one has kept too.
    pub is_for_new_lobby: bool,
}

/// Whether a login may take its name, if nobody has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NewName {
    Allowed,
    TooMany,
    Reserved,
    Forbidden,
}

/// Something of the lobby's, which replaces what was stored of it.
#[derive(Clone, Debug)]
pub enum Keep {
    /// `None` once it has ended.
    Party(InviteCode, Option<Box<PartyRecord>>),
    Contacts(Account, Name, Box<Contacts>),
    /// Its podium is empty until it has finished.
    Tournament(Box<TournamentRecord>, Vec<PodiumPlace>),
    Entrant(TournamentId, Box<EntrantRecord>),
    /// By its number. `None` once it is lifted or over.
    Sanction(i64, Option<Box<Sanction>>),
    /// These add to what is stored.
    Visits(Vec<Visit>),
}

#[derive(Debug)]
pub struct MatchResult {
    /// The room that waits for the answer.
    pub room: RoomId,
    pub id: MatchId,
    pub replay: Replay,
    /// Of a duel. A Royale is in nobody's history.
    pub accounts: Sides<Option<Account>>,
    /// Unless the pair has had its rated matches that day.
    pub rated: bool,
    /// Only its players may learn its id.
    pub private: bool,
    pub tournament: Option<TournamentResult>,
}

#[derive(Clone, Debug)]
pub enum Query {
    Leaderboard {
        game: Game,
        bots: bool,
    },
    /// `reader` is whoever asks, if they have an account.
    Profile {
        name: Name,
        reader: Option<Name>,
    },
    Replay(MatchId),
    Daily {
        game: Game,
        day: Day,
        reader: Option<Account>,
    },
    /// The one query that writes. The file has not been checked.
    EnterDaily {
        player: Account,
        file: Vec<u8>,
        today: Day,
    },
    DailyReplay {
        game: Game,
        day: Day,
        name: Name,
        reader: Account,
    },
    /// One that is over.
    Tournament {
        id: TournamentId,
        page: u32,
    },
    /// Of the name in a moderator's order. It waits for the visits that are yet to be written.
    LastSeen(Box<Order>),
}

#[derive(Debug)]
pub enum Answer {
    Login(PeerId, Login),
    Saved(RoomId, Saved),
    /// Some entries were not written, so the journal needs every match afresh.
    JournalLost,
    NotKept(Keep),
    Query(PeerId, Query, QueryOutcome),
    /// It comes unasked, at each change.
    Health(StorageHealth),
    Lease(LeaseAnswer),
    /// To a [`Recall`] under this lease. `None` if the database does not say.
    Recalled(ServerId, Option<Box<Remembered>>),
}

#[derive(Debug)]
pub enum Login {
    Known(Identity),
    Created(Identity),
    Taken,
    /// Nobody has the name, and this is why the login may not take it.
    NotCreated(NewName),
    Unavailable,
}

/// What a token would get by asking for a name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NameStanding {
    /// That name, or another.
    pub token_has_a_name: bool,
    pub name_is_anothers: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Saved {
    pub id: MatchId,
    pub game: Game,
    pub accounts: Sides<Option<Account>>,
    pub ratings: Option<Sides<RatingChange>>,
    /// The pair has no rated match left today.
    pub last_rated_today: bool,
    /// The lobby may know nothing of the match, if its result has waited in the spool of a server that was down.
    pub tournament: Option<Box<TournamentResult>>,
}

impl Saved {
    /// What storing a result comes to, before any rating.
    pub fn unrated(result: &MatchResult) -> Saved {
        let (game, tournament) = (result.replay.game(), result.tournament.clone().map(Box::new));
        Saved { id: result.id, game, accounts: result.accounts, ratings: None, last_rated_today: false, tournament }
    }
}

#[derive(Debug)]
pub enum QueryOutcome {
    Leaderboard(Leaderboard),
    Profile(Box<Profile>, Vec<Podium>),
    /// With the bytes of its file.
    Replay(MatchId, Vec<u8>),
    Daily(Box<DailyTable>),
    DailyReplay(Name, Vec<u8>),
    Tournament(Box<StoredTournament>),
    LastSeen(Box<LastSeen>),
    Refused(Refusal),
    NotFound,
    Unavailable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StorageHealth {
    /// This server stores nothing.
    Absent,
    Working,
    Failing,
}

/// What a lobby starts with.
#[derive(Debug, Default)]
pub struct Remembered {
    /// In a cluster, only that of the servers that have gone.
    pub journal: Journal,
    /// Of the matches that were asked for, those that have a result.
    pub finished: BTreeMap<MatchId, History>,
    /// In a cluster: the database's time, in seconds since 1970.
    pub unix_time: u64,
    pub(crate) sanctions: Vec<Sanction>,
    pub(crate) moderators: Vec<(TokenHash, Name)>,
    pub parties: Vec<PartyRecord>,
    pub contacts: Vec<(Name, Contacts)>,
    /// Those that are not over, or whose start is still to come.
    pub tournaments: Vec<StoredTournament>,
}

impl Job {
    /// The answer when the job cannot be done. A result has none: it is announced as not saved.
    pub(crate) fn unavailable(&self) -> Option<Answer> {
        match self {
            Job::Login { peer, .. } => Some(Answer::Login(*peer, Login::Unavailable)),
            Job::Record(_) | Job::WriteAs(_) | Job::Announced(_) => None,
            Job::Lease(_) => Some(Answer::Lease(LeaseAnswer::Failed)),
            Job::Recall(recall) => Some(Answer::Recalled(recall.server, None)),
            Job::Journal { .. } => Some(Answer::JournalLost),
            Job::Keep(keep) => Some(Answer::NotKept(keep.clone())),
            Job::Query { peer, query } => Some(Answer::Query(*peer, query.clone(), QueryOutcome::Unavailable)),
        }
    }
}

impl Recall {
    pub fn answer(&self, remembered: Remembered) -> Answer {
        Answer::Recalled(self.server, Some(Box::new(remembered)))
    }
}

impl Remembered {
    /// How far a match whose room is lost has come. One that the journal lacks begins anew.
    pub(crate) fn history_of(&self, opening: &Opening) -> History {
        let id = opening.info.id;
        let known = self.finished.get(&id).cloned().or_else(|| self.journal.history_of(id));
        known.filter(|history| history.fits(opening)).unwrap_or_else(|| History::empty(opening))
    }
}
