//! Older protocol versions. Every part speaks the newest, and this is the one place that knows the others.

use std::borrow::Cow;

use tileduel_shared::Game;
use tileduel_shared::protocol::{Lobby, LobbyChanges, ServerMessage};
use tileduel_shared::replay::Replay;

use crate::events::Refusal;

/// What a client of one protocol version can decode.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Vocabulary {
    version: u32,
    games: Vec<Game>,
}

impl Vocabulary {
    pub fn of(version: u32) -> Vocabulary {
        let games = Game::ALL.iter().copied().filter(|game| game.first_protocol() <= version);
        Vocabulary { version, games: games.collect() }
    }

    /// A client from before a game was added.
    #[cfg(test)]
    pub(super) fn without(mut self, game: Game) -> Vocabulary {
        self.games.retain(|&known| known != game);
        self
    }

    pub(super) fn games(&self) -> &[Game] {
        &self.games
    }

    fn has(&self, game: Game) -> bool {
        self.games.contains(&game)
    }

    fn can_open(&self, replay: &[u8]) -> bool {
        self.has_every_game() || Replay::from_bytes(replay).ok().is_none_or(|replay| self.has(replay.game()))
    }

    fn has_every_game(&self) -> bool {
        self.games.len() == Game::ALL.len()
    }
}

/// A message as a client with this vocabulary can take it, or `None` if it has no use for it.
///
/// One unknown variant, however deep, makes a version 1 client drop its link. So a message that is not named here is
/// sent to nobody, and the tests fail until it is.
pub fn step_down<'a>(message: &'a ServerMessage, known: &Vocabulary) -> Option<Cow<'a, ServerMessage>> {
    use ServerMessage::*;
    let stepped = match message {
        LobbyChanged(_) | Renamed { .. } | Daily(_) | DailyReplay { .. } if known.version < 2 => return None,

        LobbyChanged(changes) if !known.has_every_game() => LobbyChanged(known_changes(changes.clone(), known)),
        Matches(lobby) if !known.has_every_game() => Matches(known_lobby(lobby.clone(), known)),
        Profile(profile) if !known.has_every_game() => {
            let mut profile = profile.clone();
            profile.ratings.retain(|rating| known.has(rating.game));
            profile.history.retain(|past| known.has(past.game));
            Profile(profile)
        }
        Start(start) if !known.has(start.game) => Refusal::unknown_game().into(),
        Leaderboard(table) if !known.has(table.game) => Refusal::unknown_game().into(),
        Seeking { game, .. } | Invited { game, .. } if !known.has(*game) => Refusal::unknown_game().into(),
        Replay { file, .. } if !known.can_open(file) => Refusal::unknown_game().about("replay"),

        Welcome(_) | Error { .. } | Notice { .. } | Pong { .. } | Restarting => return Some(Cow::Borrowed(message)),
        Matches(_) | LobbyChanged(_) | Seeking { .. } | Invited { .. } => return Some(Cow::Borrowed(message)),
        Start(_) | Update(_) | End(_) | Saved { .. } | Rematch { .. } => return Some(Cow::Borrowed(message)),
        Left { .. } | Spectators { .. } | Chat { .. } => return Some(Cow::Borrowed(message)),
        Leaderboard(_) | Profile(_) | Replay { .. } | Renamed { .. } => return Some(Cow::Borrowed(message)),
        Daily(_) | DailyReplay { .. } => return Some(Cow::Borrowed(message)),
        _ => return None,
    };
    Some(Cow::Owned(stepped))
}

fn known_lobby(mut lobby: Lobby, known: &Vocabulary) -> Lobby {
    lobby.live.retain(|live| known.has(live.game));
    lobby.waiting.retain(|seek| known.has(seek.game));
    lobby
}

fn known_changes(mut changes: LobbyChanges, known: &Vocabulary) -> LobbyChanges {
    if let Some(live) = &mut changes.live {
        live.retain(|live| known.has(live.game));
    }
    if let Some(waiting) = &mut changes.waiting {
        waiting.retain(|seek| known.has(seek.game));
    }
    changes
}
