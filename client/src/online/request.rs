//! What a player can ask a server for.

use tileduel_shared::bots::Level;
use tileduel_shared::protocol::ClientMessage;
use tileduel_shared::{Game, InviteCode, MatchId, Mode, Name, Text};

/// Asks to play or to watch. Once granted, it changes the player's [`super::Activity`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    Seek {
        game: Game,
        mode: Mode,
    },
    Invite {
        game: Game,
        mode: Mode,
    },
    Join {
        code: InviteCode,
    },
    Challenge {
        game: Game,
        mode: Mode,
        level: Level,
    },
    ChallengeBots {
        game: Game,
        mode: Mode,
        level: Level,
        players: u8,
    },
    /// A server that has no parties is asked for an invite.
    OpenParty {
        game: Game,
        mode: Mode,
        public: bool,
    },
    Accept {
        from: Name,
    },
    Watch {
        id: MatchId,
    },
    Follow {
        name: Name,
    },
    Tv {
        step: i8,
    },
    /// To be shown beside a tournament's standings. Nobody is told of its refusal.
    TopMatch {
        id: MatchId,
    },
    /// To open, enter or be shown a tournament, which leaves the activity as it is.
    Tournament(ClientMessage),
    /// A [`crate::Launch`] may hold any message at all.
    Other(ClientMessage),
}

impl Request {
    pub(super) fn message(&self) -> ClientMessage {
        match self.clone() {
            Request::Seek { game, mode } => ClientMessage::Seek { game, mode },
            Request::Invite { game, mode } => ClientMessage::Invite { game, mode },
            Request::Join { code } => ClientMessage::Join { code },
            Request::Challenge { game, mode, level } => ClientMessage::Challenge { game, mode, level },
            Request::ChallengeBots { game, mode, level, players } => {
                ClientMessage::ChallengeBots { game, mode, level, players }
            }
            Request::OpenParty { game, mode, public } => ClientMessage::OpenParty { game, mode, public },
            Request::Accept { from } => ClientMessage::Accept { from },
            Request::Watch { id } | Request::TopMatch { id } => ClientMessage::Watch { id },
            Request::Follow { name } => ClientMessage::Follow { name },
            Request::Tv { step } => ClientMessage::Tv { step },
            Request::Tournament(message) | Request::Other(message) => message,
        }
    }

    /// What can be asked of a server of this version in its place, or why nothing can.
    pub(super) fn for_protocol(self, protocol: u32) -> Result<Request, String> {
        let missing = match self {
            Request::Seek { game, .. }
            | Request::Invite { game, .. }
            | Request::Challenge { game, .. }
            | Request::OpenParty { game, .. }
                if game.first_protocol() > protocol =>
            {
                game.to_string()
            }
            Request::OpenParty { game, mode, .. } if protocol < 2 => return Ok(Request::Invite { game, mode }),
            Request::ChallengeBots { .. } if protocol < 2 => "Royale".into(),
            Request::Accept { .. } if protocol < 2 => "challenges".into(),
            Request::Tournament(_) if protocol < 2 => "tournaments".into(),
            request => return Ok(request),
        };
        Err(format!("this server has no {missing}; ask the host to update tileduel"))
    }

    pub(super) fn is_to_watch(&self) -> bool {
        matches!(self, Request::Watch { .. } | Request::Follow { .. } | Request::Tv { .. } | Request::TopMatch { .. })
    }

    pub(super) fn may_wait(&self) -> bool {
        matches!(self, Request::Seek { .. } | Request::Invite { .. })
    }
}

impl From<ClientMessage> for Request {
    fn from(message: ClientMessage) -> Request {
        match message {
            ClientMessage::Seek { game, mode } => Request::Seek { game, mode },
            ClientMessage::Invite { game, mode } => Request::Invite { game, mode },
            ClientMessage::Join { code } => Request::Join { code },
            ClientMessage::Challenge { game, mode, level } => Request::Challenge { game, mode, level },
            ClientMessage::ChallengeBots { game, mode, level, players } => {
                Request::ChallengeBots { game, mode, level, players }
            }
            ClientMessage::OpenParty { game, mode, public } => Request::OpenParty { game, mode, public },
            ClientMessage::Accept { from } => Request::Accept { from },
            ClientMessage::Watch { id } => Request::Watch { id },
            ClientMessage::Follow { name } => Request::Follow { name },
            ClientMessage::Tv { step } => Request::Tv { step },
            ClientMessage::OpenTournament(_)
            | ClientMessage::EnterTournament { .. }
            | ClientMessage::ShowTournament { .. } => Request::Tournament(message),
            other => Request::Other(other),
        }
    }
}

/// Asks for one of the server's records. The answer is the [`super::SessionEvent`] of the same name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Query {
    Leaderboard {
        game: Game,
        bots: bool,
    },
    Profile {
        name: Name,
    },
    Replay {
        id: MatchId,
    },
    People {
        search: Text,
    },
    Daily {
        game: Game,
        date: Option<u64>,
    },
    /// Answered as `Daily` is.
    EnterDaily {
        file: Vec<u8>,
    },
    DailyReplay {
        game: Game,
        date: u64,
        name: Name,
    },
}

impl Query {
    pub(super) fn message(self) -> ClientMessage {
        match self {
            Query::Leaderboard { game, bots } => ClientMessage::Leaderboard { game, bots },
            Query::Profile { name } => ClientMessage::Profile { name },
            Query::Replay { id } => ClientMessage::Replay { id },
            Query::People { search } => ClientMessage::People { search },
            Query::Daily { game, date } => ClientMessage::Daily { game, date },
            Query::EnterDaily { file } => ClientMessage::EnterDaily { file },
            Query::DailyReplay { game, date, name } => ClientMessage::DailyReplay { game, date, name },
        }
    }
}
