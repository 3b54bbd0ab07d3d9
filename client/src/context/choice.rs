//! What the player would play next, kept from one menu to another.

use tileduel_shared::bots::Level;
use tileduel_shared::{Game, Mode};

use crate::online::{Activity, Request, Session, SessionEvent};

#[derive(Clone, Copy)]
pub(crate) struct Choice {
    pub game: Game,
    pub mode: Mode,
    pub level: Level,
}

impl Default for Choice {
    fn default() -> Choice {
        Choice { game: Game::Classic, mode: Mode::Battle, level: Level::ALL[0] }
    }
}

impl Choice {
    pub fn challenge(self) -> Request {
        Request::Challenge { game: self.game, mode: self.mode, level: self.level }
    }

    /// Keeps to what the player last waited for or played, and to the games that the server has.
    pub(super) fn follow(&mut self, event: &SessionEvent, session: &Session) {
        match (event, session.activity()) {
            (SessionEvent::Waiting, Activity::Waiting(waiting)) => {
                self.game = waiting.game;
                self.mode = waiting.mode;
            }
            (SessionEvent::Started { .. }, Activity::Playing(duel)) => {
                self.game = duel.start.game;
                self.mode = duel.start.mode;
                self.level = duel.opponent_level().unwrap_or(self.level);
            }
            (SessionEvent::Welcomed, _) if !session.games().contains(&self.game) => self.game = Choice::default().game,
            _ => {}
        }
    }
}
