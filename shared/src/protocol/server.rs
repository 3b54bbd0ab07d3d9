//! What a server sends.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Attack, Contacts, DailyTable, Exit, Leaderboard, Lobby, LobbyChanges, Offer, OfferEnding, Party, People, Player,
    Podium, Profile, RatingChange, RoyaleEnd, RoyaleStart, RoyaleUpdate, Tournament,
};
use crate::versus::{Lane, Outcome, Reason};
use crate::{Board, Game, InviteCode, MatchId, Mode, Name, Secret, Side, Sides, Status, Text, TournamentId, Update};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ServerMessage {
    Welcome(Welcome),
    Error {
        code: ErrorCode,
        message: Text,
        /// The name of the message that is refused, such as `seek`, if there is one.
        about: Option<Text>,
    },
    /// A match as it stands. It replaces whatever the client knew of it.
    Start(Box<Start>),
    Update(
        #[serde(with = "super::brief")]
        #[schemars(with = "Update")]
        Update,
    ),
    End(End),
    Matches(Lobby),
    Seeking {
        game: Game,
        mode: Mode,
    },
    Invited {
        code: InviteCode,
        game: Game,
        mode: Mode,
    },
    /// A side wants a rematch.
    Rematch {
        side: Side,
    },
    /// A side has left, so there is no rematch. A player who leaves before the `end` gets this in its place.
    Left {
        side: Side,
    },
    Spectators {
        count: u32,
    },
    Chat {
        from: Name,
        text: Text,
        audience: Audience,
    },
    /// A word from the server or its host.
    Notice {
        text: Text,
    },
    Pong {
        sent: u64,
        /// The server's clock, in milliseconds.
        server_ms: u64,
    },
    /// A result that `end` announced as not yet saved is saved now.
    Saved {
        id: MatchId,
        ratings: Option<Sides<RatingChange>>,
    },
    /// The server is stopping. Live matches resume when it is back.
    Restarting,
    Leaderboard(Leaderboard),
    Profile(Box<Profile>),
    Replay {
        id: MatchId,
        /// The bytes of a replay file.
        file: Vec<u8>,
    },
    /// From version 2. It comes unasked to whoever is in the lobby: first with every list, then as they change.
    LobbyChanged(LobbyChanges),
    /// From version 2. The host has renamed the player, or an outage that made them a guest is over.
    Renamed {
        name: Name,
    },
    /// From version 2.
    Daily(Box<DailyTable>),
    /// From version 2.
    DailyReplay {
        name: Name,
        /// The bytes of a replay file.
        file: Vec<u8>,
    },
    /// From version 2. To every member, at each change.
    Party(Box<Party>),
    /// From version 2. One is in that party no more.
    PartyLeft {
        /// Why, unless one has asked for it.
        cause: Option<Text>,
    },
    /// From version 2. A Royale as it stands. It replaces whatever the client knew of it.
    Royale(Box<RoyaleStart>),
    /// From version 2. A player's own come at once. Of the others comes the newest, four times a second.
    RoyaleUpdate(RoyaleUpdate),
    /// From version 2. To its target alone.
    RoyaleAttack(Attack),
    /// From version 2. A side has stopped playing.
    RoyaleExit {
        side: u8,
        exit: Exit,
    },
    /// From version 2.
    RoyaleEnd(Box<RoyaleEnd>),
    /// From version 2. A player who leaves before the `royale_end` gets this in its place.
    RoyaleLeft,
    /// From version 2. One's own challenge stands.
    Offering(Box<Offer>),
    /// From version 2. Someone challenges this player.
    Offered(Box<Offer>),
    /// From version 2. To both.
    OfferEnded {
        from: Name,
        to: Name,
        ending: OfferEnding,
    },
    /// From version 2. At each change, and after `welcome` unless there is nothing in it.
    Contacts(Box<Contacts>),
    /// From version 2.
    People(Box<People>),
    /// From version 2. The player is in no public match now, and their next will be shown.
    Following {
        name: Name,
    },
    /// From version 2. The tournament that one is shown, at each change.
    Tournament(Box<Tournament>),
    /// From version 2. One's next match in a tournament is about to `start`, unless either player drops out first.
    Paired {
        id: TournamentId,
        starts_in_ms: u32,
    },
    /// From version 2. It follows the `profile` of a player who has any: the latest 20, the newest first.
    Podiums {
        name: Name,
        podiums: Vec<Podium>,
    },
    /// From version 2.
    Site {
        /// The root of the server's web pages, with its last slash. `null` if it knows none that is of use to the asker.
        url: Option<Text>,
    },
    /// From version 2. After the `welcome` of a moderator, and when the host names or dismisses one.
    Role {
        moderator: bool,
    },
    /// From version 2. The match stands still because servers of a cluster cannot reach each other, or no longer does.
    /// A `start` ends that too.
    Held {
        is_held: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Welcome {
    /// The version in use, which is the one in `hello`.
    pub protocol: u32,
    pub name: Name,
    /// Keep it and send it in every later `hello`: it is the only proof that the name is yours.
    pub token: Secret,
    /// The message of the day.
    pub motd: Option<Text>,
    /// A `start` follows.
    pub in_match: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorCode {
    Malformed,
    TooLarge,
    /// The message makes no sense now, such as `play` outside a match.
    OutOfPlace,
    Version,
    BadName,
    NameTaken,
    BadToken,
    Password,
    /// The same token connected again. Do not reconnect.
    Replaced,
    BadMove,
    /// A `seq` was skipped.
    SeqGap,
    NotFound,
    /// A rate limit, or the wait after three aborts.
    TooFast,
    Full,
    Kicked,
    Banned,
    Muted,
    /// The server has no database, or cannot reach it.
    Unavailable,
    Timeout,
}

/// Who can read a chat message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Audience {
    Lobby,
    Match,
    /// Players get these when the match ends.
    Spectators,
    /// From version 2.
    Party,
    /// From version 2.
    Tournament,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Start {
    pub id: MatchId,
    pub game: Game,
    pub mode: Mode,
    /// `null` for a spectator.
    pub you: Option<Side>,
    /// How long until moves count.
    pub starts_in_ms: u32,
    pub sides: Sides<Seat>,
    /// Match time now, or where it stands still until the countdown is over.
    pub clock_ms: u32,
    /// The server's clock, as in `pong`, when this was sent.
    pub server_ms: u64,
    /// After `pause`, or a restart or a stall of the server, the match waits this long. Another `start` resumes it.
    pub paused_ms: Option<u32>,
    pub rated: bool,
    /// Each side's wins in this run of rematches.
    pub tally: Sides<u32>,
    pub spectators: u32,
    /// For players only.
    pub seed: Option<u64>,
    /// For players only: the state of their own side, for prediction with the `tileduel-shared` crate.
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    pub snapshot: Option<Lane>,
}

/// A player in a match. The fields from `seq` on are as in `update`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Seat {
    pub name: Name,
    pub bot: bool,
    pub rating: Option<i32>,
    pub seq: u32,
    pub score: u32,
    pub board: Board,
    pub locked_ms: u32,
    pub at: u32,
    pub status: Status,
}

impl Seat {
    pub fn new(player: Player, view: Update) -> Seat {
        let Player { name, bot, rating } = player;
        let Update { seq, score, board, locked_ms, at, status, .. } = view;
        Seat { name, bot, rating, seq, score, board, locked_ms, at, status }
    }

    pub fn player(&self) -> Player {
        Player { name: self.name.clone(), bot: self.bot, rating: self.rating }
    }

    pub fn view(&self, side: Side) -> Update {
        let Seat { seq, score, board, locked_ms, at, .. } = *self;
        Update { side, seq, score, board, locked_ms, at, played: None, status: self.status.clone(), events: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct End {
    pub id: MatchId,
    /// `null` for a draw or an abort.
    pub winner: Option<Side>,
    pub reason: Reason,
    pub scores: Sides<u32>,
    /// Each side's wins in this run of rematches, with this match.
    pub tally: Sides<u32>,
    /// `null` when the match is unrated or not saved yet.
    pub ratings: Option<Sides<RatingChange>>,
    /// The database has not taken the result yet. `saved` follows when it has.
    pub unsaved: bool,
}

impl End {
    pub fn outcome(&self) -> Outcome {
        Outcome { winner: self.winner, reason: self.reason }
    }
}
