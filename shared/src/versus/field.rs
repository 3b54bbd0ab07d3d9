//! What a lane needs from a game, so that the rules that all games share are written once.

use serde::{Deserialize, Serialize};

use super::gem_field::GemField;
use super::tile_field::TileField;
use super::{Fate, Setup};
use crate::{Board, Event, Mode, Move, Rng, Status};

/// What one move or timer did to a field.
#[derive(Default)]
pub(super) struct Effects {
    pub points: u32,
    /// For how long the side cannot move.
    pub lock: u32,
    pub fate: Option<Fate>,
    pub events: Vec<Event>,
}

#[derive(PartialEq)]
pub(super) enum Verdict {
    /// The move changes nothing.
    Ignored,
    /// The move is punished.
    Wrong,
    Valid,
}

/// For how long a side has made no valid move.
#[derive(Clone, Copy)]
pub(super) struct Idle {
    pub since: u32,
    /// While the side's link is down, its idle time stands still here.
    pub stopped_at: Option<u32>,
}

/// One side's board, and the part of the rules that belongs to its game.
pub(super) trait Rules {
    fn board(&self) -> Board;
    fn status(&self, now: u32) -> Status;
    fn play(&mut self, now: u32, played: Move, score: u32, effects: &mut Effects) -> Verdict;
    /// An attack joins the queue.
    fn arrive(&mut self, now: u32, amount: u32);
    /// When [`Rules::tick`] next has work.
    fn next_timer(&self, idle: Idle) -> Option<u32>;
    fn tick(&mut self, now: u32, idle: Idle, effects: &mut Effects);
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Field {
    Tiles(TileField),
    Gems(GemField),
}

/// Separate streams, so that stones never change which pieces come.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Streams {
    pub pieces: Rng,
    pub stones: Rng,
}

impl Field {
    pub fn new(setup: Setup) -> Field {
        let mut root = Rng::new(setup.seed);
        let streams = Streams { pieces: root.fork(), stones: root.fork() };
        let battle = setup.mode == Mode::Battle;
        match setup.game.merging() {
            Some(merging) => Field::Tiles(TileField::new(merging, battle, streams)),
            None => Field::Gems(GemField::new(battle, streams)),
        }
    }

    pub fn rules(&self) -> &dyn Rules {
        match self {
            Field::Tiles(field) => field,
            Field::Gems(field) => field,
        }
    }

    pub fn rules_mut(&mut self) -> &mut dyn Rules {
        match self {
            Field::Tiles(field) => field,
            Field::Gems(field) => field,
        }
    }
}
