//! The simulated players: the five levels, and the plain ones that the balance targets are stated for.

use std::fmt;

use crate::bots::search::SearchLimits;
use crate::bots::skill::{Lookahead, Skill};
use crate::bots::swaps::SwapDepth;
use crate::bots::{Bot, Level};
use crate::versus::Setup;
use crate::{Cell, Direction, Move, Rng, Update, gems};

/// Each but a level holds its mean milliseconds between moves. With 0 it moves whenever the rules let it.
#[derive(Clone, Copy, Debug)]
pub enum Player {
    Level(Level),
    /// Looks one slide ahead, and makes 5% of its moves at random.
    Casual(u32),
    /// The same, but looks two slides ahead.
    Good(u32),
    /// Left, down, right, down, whatever the board.
    Masher(u32),
    /// The swap whose own runs and blasts score most. It does not read cascades.
    BestSwap(u32),
    /// Makes, saves and combines special gems, as level 5 does.
    Planner(u32),
    RandomSwap(u32),
    /// Any two neighbours, whatever the board.
    BlindSwap(u32),
}

impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, ms) = match *self {
            Player::Level(level) => return write!(f, "level {level}"),
            Player::Casual(ms) => ("casual", ms),
            Player::Good(ms) => ("good", ms),
            Player::Masher(ms) => ("masher", ms),
            Player::BestSwap(ms) => ("best swap", ms),
            Player::Planner(ms) => ("planner", ms),
            Player::RandomSwap(ms) => ("random swap", ms),
            Player::BlindSwap(ms) => ("blind swap", ms),
        };
        match ms {
            0 => write!(f, "{name} at full pace"),
            1..1_000 => write!(f, "{name} at {}/s", 1_000 / ms),
            _ => write!(f, "{name} every {} s", f64::from(ms) / 1_000.0),
        }
    }
}

/// A player in one match.
pub(super) struct Contestant {
    player: Player,
    /// `None` for those who never look at the board.
    bot: Option<Bot>,
    rng: Rng,
}

impl Contestant {
    pub fn new(player: Player, setup: Setup, seed: u64) -> Contestant {
        let steady = |lookahead, random_percent, ms| {
            Some(Skill { lookahead, random_percent, least_ms: ms * 4 / 5, mean_ms: ms })
        };
        let skill = match player {
            Player::Level(level) => Some(Skill::of(setup.game, level)),
            Player::Casual(ms) => steady(Lookahead::Slides(SearchLimits::full(1)), 5, ms),
            Player::Good(ms) => steady(Lookahead::Slides(SearchLimits::full(2)), 5, ms),
            Player::BestSwap(ms) => steady(Lookahead::Swaps(SwapDepth::FirstStep), 0, ms),
            Player::Planner(ms) => steady(Skill::of(setup.game, Level::ALL[4]).lookahead, 0, ms),
            Player::RandomSwap(ms) => steady(Lookahead::Swaps(SwapDepth::FirstStep), 100, ms),
            Player::Masher(_) | Player::BlindSwap(_) => None,
        };
        let bot = skill.map(|skill| Bot::with_skill(setup.game, setup.mode, skill, seed));
        Contestant { player, bot, rng: Rng::new(seed) }
    }

    pub fn pause_ms(&mut self) -> u32 {
        match self.player {
            Player::Masher(ms) | Player::BlindSwap(ms) => ms,
            _ => self.bot.as_mut().map_or(0, Bot::pause_ms),
        }
    }

    pub fn choose(&mut self, view: &Update) -> Option<Move> {
        match self.player {
            Player::Masher(_) => {
                let cycle = [Direction::Left, Direction::Down, Direction::Right, Direction::Down];
                Some(Move::Slide(cycle[view.seq as usize % cycle.len()]))
            }
            Player::BlindSwap(_) => {
                let mut below = |bound: usize| self.rng.below(bound as u32) as u8;
                let (line, place) = (below(gems::SIZE), below(gems::SIZE - 1));
                let across = Move::Swap(Cell(line, place), Cell(line, place + 1));
                self.rng.pick(&[across, Move::Swap(Cell(place, line), Cell(place + 1, line))])
            }
            _ => self.bot.as_mut()?.choose(view),
        }
    }
}
