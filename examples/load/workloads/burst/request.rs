//! The requests that come in bursts, and the answers that show that the server has done their work.

use tileduel_shared::bots::Level;
use tileduel_shared::protocol::{ClientMessage, ErrorCode, ServerMessage};
use tileduel_shared::{Game, Mode, Name};

use crate::player::hello;

#[derive(Clone, Copy)]
pub enum Request {
    /// Follow someone who is connected, but in no match.
    FollowIdler,
    FollowPlayer,
    Tv,
    Challenge,
    List,
}

impl Request {
    pub const ALL: [Request; 5] =
        [Request::FollowIdler, Request::FollowPlayer, Request::Tv, Request::Challenge, Request::List];

    pub fn label(self) -> &'static str {
        match self {
            Request::FollowIdler => "follow an idler",
            Request::FollowPlayer => "follow a player",
            Request::Tv => "tv",
            Request::Challenge => "challenge",
            Request::List => "list",
        }
    }

    /// A server that searches for a name finds some sooner than others, so the `round` chooses whom to follow.
    pub fn message(self, round: usize) -> ClientMessage {
        let follow = |kind| ClientMessage::Follow { name: Name::fitting(&hello(kind, round).name) };
        match self {
            Request::FollowIdler => follow("asker"),
            Request::FollowPlayer => follow("player"),
            Request::Tv => ClientMessage::Tv { step: 0 },
            Request::Challenge => {
                ClientMessage::Challenge { game: Game::Classic, mode: Mode::Battle, level: Level::ALL[0] }
            }
            Request::List => ClientMessage::List,
        }
    }

    pub fn expects(self, answer: &ServerMessage) -> bool {
        let refusal = match answer {
            ServerMessage::Error { code, .. } => Some(*code),
            _ => None,
        };
        match self {
            // The first release follows only those who play.
            Request::FollowIdler => refusal.is_none_or(|code| code == ErrorCode::NotFound),
            // The bots play only so many matches at once.
            Request::Challenge => refusal.is_none_or(|code| code == ErrorCode::Full),
            Request::FollowPlayer | Request::Tv | Request::List => refusal.is_none(),
        }
    }
}
