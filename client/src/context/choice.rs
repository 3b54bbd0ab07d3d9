//! What the player would play next, kept from one menu to another.

use tileduel_shared::bots::Level;
use tileduel_shared::{Game, Mode};

use crate::online::{Activity, Request, Session, SessionEvent};

#[derive(Clone, Copy)]
pub(crate) struct Choice {
    pub game: Game,
    pub mode: Mode,
    pub level: Level,
    /// In a match against bots, with the player.
    pub players: u8,
}

impl Default for Choice {
    fn default() -> Choice {
        Choice { game: Game::Classic, mode: Mode::Battle, level: Level::ALL[0], players: 2 }
    }
}

impl Choice {
    pub fn challenge(self) -> Request {
        let Choice { game, mode, level, players } = self;
        match players {
            2 => Request::Challenge { game, mode, level },
            _ => Request::ChallengeBots { game, mode, level, players },
        }
    }

    /// Keeps to what the player last waited for or played, and to the games that the server has.
    pub(super) fn follow(&mut self, event: &SessionEvent, session: &Session) {
        match (event, session.activity()) {
            (SessionEvent::Waiting, Activity::Waiting(waiting)) => {
                self.game = waiting.game;
                self.mode = waiting.mode;
            }
            (SessionEvent::Started { .. }, Activity::Playing(view)) => {
                (self.game, self.mode) = view.game_and_mode();
                if let Some(level) = view.opponent_level() {
                    self.level = level;
                    self.players = view.royale().map_or(2, |royale| royale.start.sides.len() as u8);
                }
            }
            (SessionEvent::Welcomed, _) if !session.games().contains(&self.game) => self.game = Choice::default().game,
            _ => {}
        }
    }
}
