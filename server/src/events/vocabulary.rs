//! What a client of one protocol version can decode.

use serde::{Deserialize, Serialize};
use tileduel_shared::Game;

use super::Opening;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Vocabulary {
    version: u32,
    games: Vec<Game>,
}

impl Vocabulary {
    pub fn of(version: u32) -> Vocabulary {
        let games = Game::ALL.iter().copied().filter(|game| game.first_protocol() <= version);
        Vocabulary { version, games: games.collect() }
    }

    /// A client from before some games were added.
    #[cfg(test)]
    pub(crate) fn knowing(games: &[Game]) -> Vocabulary {
        Vocabulary { version: tileduel_shared::protocol::VERSION, games: games.to_vec() }
    }

    /// Version 1 knows no party, Royale or challenge.
    pub(crate) fn is_first_version(&self) -> bool {
        self.version < 2
    }

    pub(crate) fn games(&self) -> &[Game] {
        &self.games
    }

    pub(crate) fn has(&self, game: Game) -> bool {
        self.games.contains(&game)
    }

    pub(crate) fn has_every_game(&self) -> bool {
        self.games.len() == Game::ALL.len()
    }

    pub(crate) fn can_show(&self, opening: &Opening) -> bool {
        self.has(opening.info.setup.game) && !(opening.is_royale() && self.is_first_version())
    }
}
