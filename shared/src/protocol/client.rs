//! What a client sends.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Moderation, OffersFrom, PartySettings, TournamentPlan};
use crate::bots::Level;
use crate::{Game, InviteCode, MatchId, Mode, Move, Name, Secret, Text, TournamentId};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ClientMessage {
    /// The first message. Answered by `welcome`, and then by `start` if the player is in a match.
    Hello(Hello),
    /// Wait for an opponent. Answered by `start`, after `seeking` if nobody is waiting.
    Seek { game: Game, mode: Mode },
    /// Make a move. Answered by an `update` with the same `seq`.
    Play {
        /// Counts this player's moves in the match from 1.
        seq: u32,
        #[serde(rename = "move")]
        played: Move,
        /// The player's estimate of match time. Without it, the move counts from when it arrives.
        #[serde(default)]
        at: Option<u32>,
    },
    /// Give up. Before the player's first move, that aborts the match.
    Resign,
    /// Ask who is here. Answered by `matches`.
    List,
    /// Watch a match and its rematches. Answered by `start`.
    Watch { id: MatchId },
    /// Call the match off. Refused once the player has moved.
    Abort,
    /// Return to the lobby: stop seeking, inviting, challenging or watching, leave a party, decline a rematch, or resign.
    Leave,
    /// Open a private match. Answered by `invited`.
    Invite { game: Game, mode: Mode },
    /// Take up an invite, join a party or enter a tournament. Answered by `start`, `party` or `tournament`.
    Join { code: InviteCode },
    /// Play a built-in bot. Answered by `start`.
    Challenge { game: Game, mode: Mode, level: Level },
    /// Offer or accept another match against the last opponent.
    Rematch,
    /// Watch the match that a player is in. Answered by `start`. From version 2 it goes on to their next, and is
    /// answered by `following` while they are in none.
    Follow { name: Name },
    /// Watch the best live match, and another when it ends. A `step` of 1 or -1 goes to the next or the last.
    Tv {
        #[serde(default)]
        step: i8,
    },
    /// Say something in one's party, or in the match that one is in or watches, or else in the lobby. A line that
    /// starts with `/` is a command.
    Chat { text: Text },
    /// Answered by `pong`.
    Ping { sent: u64 },
    /// Ask for the current match's `start` again.
    Resync,
    /// Answered by `leaderboard`.
    Leaderboard {
        game: Game,
        /// The table of outside bots, in place of the people's.
        #[serde(default)]
        bots: bool,
    },
    /// Answered by `profile`.
    Profile { name: Name },
    /// Fetch a finished match. Answered by `replay`.
    Replay { id: MatchId },
    /// From version 2. Stop the clock of a match against a built-in bot. Answered by `start`, with `paused_ms`.
    Pause,
    /// From version 2. Go on after `pause`. Answered by `start`, with a countdown.
    Resume,
    /// From version 2. Ask for a day's table of the daily puzzle. Answered by `daily`.
    Daily {
        game: Game,
        /// Such as 20240229. Without it, today in UTC.
        #[serde(default)]
        date: Option<u64>,
    },
    /// From version 2. Enter a try at today's or yesterday's puzzle. Only the first counts. Answered by `daily`.
    EnterDaily {
        /// The bytes of a replay file.
        file: Vec<u8>,
    },
    /// From version 2. Fetch an entry of a table in which one has an entry too. Answered by `daily_replay`.
    DailyReplay { game: Game, date: u64, name: Name },
    /// From version 2. Open a party, and be its host. Answered by `party`.
    OpenParty {
        game: Game,
        mode: Mode,
        /// List it in the lobby.
        #[serde(default)]
        public: bool,
    },
    /// From version 2. Be ready for the party's next match.
    Ready,
    /// From version 2. Take back `ready`.
    Unready,
    /// From version 2. Watch the party's matches, or with `false` play in them again.
    SitOut { watch: bool },
    /// From version 2, for a party's host, between matches.
    SetParty(PartySettings),
    /// From version 2, for a party's host. Start without waiting for `ready`. In a Royale with built-in bots, end that
    /// once only they are left.
    StartParty,
    /// From version 2, for a party's host. Put a member out for good.
    RemoveMember { name: Name },
    /// From version 2. Play a Royale of 3 to 16 in all against built-in bots. Answered by `royale`.
    ChallengeBots { game: Game, mode: Mode, level: Level, players: u8 },
    /// From version 2. Challenge a player. Answered by `offering`; they get `offered`.
    Offer { to: Name, game: Game, mode: Mode },
    /// From version 2. Answered by `start`.
    Accept { from: Name },
    /// From version 2.
    Decline { from: Name },
    /// From version 2. Say who may send one an `offer`. Answered by `contacts`, as the next four are.
    AllowOffers { from: OffersFrom },
    /// From version 2. No chat, challenge or pairing with this player, who is not told.
    Block { name: Name },
    /// From version 2.
    Unblock { name: Name },
    /// From version 2. List this player first, and hear when they arrive.
    Star { name: Name },
    /// From version 2.
    Unstar { name: Name },
    /// From version 2. Ask who is online, with this in their name. Answered by `people`.
    People {
        #[serde(default)]
        search: Text,
    },
    /// From version 2. Open a tournament, without entering it. Answered by `tournament`, as the next six are.
    OpenTournament(TournamentPlan),
    /// From version 2. Enter, or come back after a pause or after leaving.
    EnterTournament { id: TournamentId },
    /// From version 2. Be sent this tournament at each change, and its chat, in place of any other.
    ShowTournament {
        id: TournamentId,
        /// Of the standings, from 0.
        #[serde(default)]
        page: u32,
    },
    /// From version 2. Be paired no more for now. A match that is on still counts.
    PauseTournament { id: TournamentId },
    /// From version 2. The same, and leave the standings too unless one has played.
    LeaveTournament { id: TournamentId },
    /// From version 2, for a tournament's opener. Put an entrant out for good.
    RemoveEntrant { id: TournamentId, name: Name },
    /// From version 2, for a tournament's opener. End it now, with no podium.
    CancelTournament { id: TournamentId },
    /// From version 2. Take back `show_tournament`. Whoever has entered or opened another is shown that.
    HideTournament,
    /// From version 2, for its entrants and its opener. Say something in the tournament that one is shown.
    TournamentChat { text: Text },
    /// From version 2. Ask where others reach this server's web pages. Answered by `site`.
    Site,
    /// From version 2, for a moderator. Answered by `notice`.
    Moderate(Moderation),
}

impl ClientMessage {
    /// What JSON calls it, and so does an `error` about it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Hello(_) => "hello",
            Self::Seek { .. } => "seek",
            Self::Play { .. } => "play",
            Self::Resign => "resign",
            Self::List => "list",
            Self::Watch { .. } => "watch",
            Self::Abort => "abort",
            Self::Leave => "leave",
            Self::Invite { .. } => "invite",
            Self::Join { .. } => "join",
            Self::Challenge { .. } => "challenge",
            Self::Rematch => "rematch",
            Self::Follow { .. } => "follow",
            Self::Tv { .. } => "tv",
            Self::Chat { .. } => "chat",
            Self::Ping { .. } => "ping",
            Self::Resync => "resync",
            Self::Leaderboard { .. } => "leaderboard",
            Self::Profile { .. } => "profile",
            Self::Replay { .. } => "replay",
            Self::Pause => "pause",
            Self::Resume => "resume",
            Self::Daily { .. } => "daily",
            Self::EnterDaily { .. } => "enter_daily",
            Self::DailyReplay { .. } => "daily_replay",
            Self::OpenParty { .. } => "open_party",
            Self::Ready => "ready",
            Self::Unready => "unready",
            Self::SitOut { .. } => "sit_out",
            Self::SetParty(_) => "set_party",
            Self::StartParty => "start_party",
            Self::RemoveMember { .. } => "remove_member",
            Self::ChallengeBots { .. } => "challenge_bots",
            Self::Offer { .. } => "offer",
            Self::Accept { .. } => "accept",
            Self::Decline { .. } => "decline",
            Self::AllowOffers { .. } => "allow_offers",
            Self::Block { .. } => "block",
            Self::Unblock { .. } => "unblock",
            Self::Star { .. } => "star",
            Self::Unstar { .. } => "unstar",
            Self::People { .. } => "people",
            Self::OpenTournament(_) => "open_tournament",
            Self::EnterTournament { .. } => "enter_tournament",
            Self::ShowTournament { .. } => "show_tournament",
            Self::PauseTournament { .. } => "pause_tournament",
            Self::LeaveTournament { .. } => "leave_tournament",
            Self::RemoveEntrant { .. } => "remove_entrant",
            Self::CancelTournament { .. } => "cancel_tournament",
            Self::HideTournament => "hide_tournament",
            Self::TournamentChat { .. } => "tournament_chat",
            Self::Site => "site",
            Self::Moderate(_) => "moderate",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Hello {
    pub protocol: u32,
    /// 1 to 20 columns. It belongs to the token that first takes it.
    pub name: String,
    /// From an earlier `welcome`, or at least 32 random characters of the client's own.
    #[serde(default)]
    pub token: Option<Secret>,
    /// The server's password, if it has one.
    #[serde(default)]
    pub password: Option<Secret>,
    /// This player is a program.
    #[serde(default)]
    pub bot: bool,
    /// Claim no name: the server gives one for this visit, and matches are unrated.
    #[serde(default)]
    pub guest: bool,
}

impl Hello {
    pub fn new(name: impl Into<String>) -> Hello {
        Hello { protocol: super::VERSION, name: name.into(), token: None, password: None, bot: false, guest: false }
    }
}
