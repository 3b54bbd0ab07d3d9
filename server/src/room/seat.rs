//! One side's chair in a room, and who sits in it.

use serde::{Deserialize, Serialize};
use tileduel_shared::Side;
use tileduel_shared::bots::{Bot, Level};
use tileduel_shared::versus::{Setup, rules};

use crate::hub::PeerId;
use crate::identity::{Identity, TokenHash};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Occupant {
    /// Whoever holds this token.
    Remote(TokenHash),
    BuiltIn(Level),
}

#[derive(Debug)]
pub(crate) struct Seat {
    pub identity: Identity,
    pub occupant: Occupant,
    pub peer: Option<PeerId>,
    /// The player has gone for good.
    pub left: bool,
    pub(super) wants_rematch: bool,
    /// How far this side's timeline may trail the clock.
    pub(super) allowance: u32,
    /// The built-in bot and the match time of its next move, unless it is away thinking.
    pub(super) bot: Option<(Box<Bot>, u32)>,
}

impl Seat {
    pub fn new(identity: Identity, occupant: Occupant, peer: Option<PeerId>) -> Seat {
        Seat { identity, occupant, peer, left: false, wants_rematch: false, allowance: 0, bot: None }
    }

    pub fn built_in(level: Level) -> Seat {
        Seat::new(Identity::unrecorded(level.name(), true), Occupant::BuiltIn(level), None)
    }

    pub fn token(&self) -> Option<TokenHash> {
        match self.occupant {
            Occupant::Remote(token) => Some(token),
            Occupant::BuiltIn(_) => None,
        }
    }

    pub fn is_built_in(&self) -> bool {
        self.token().is_none()
    }

    /// Gets ready to play from match time `from`.
    pub(super) fn prepare(&mut self, setup: Setup, side: Side, from: u32) {
        self.wants_rematch = self.is_built_in();
        self.allowance = if self.is_built_in() { 0 } else { rules::LAG_ALLOWANCE };
        if let Occupant::BuiltIn(level) = self.occupant {
            // A seed of its own, so that the bot's dice tell it nothing about the coming tiles.
            let seed = setup.seed.rotate_left(23) ^ (0xb07 + side as u64);
            let mut bot = Box::new(Bot::new(setup.game, setup.mode, level, seed));
            let first_move = from + bot.pause_ms();
            self.bot = Some((bot, first_move));
        }
    }
}
