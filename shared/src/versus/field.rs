//! What a lane needs from a game, so that the rules that all games share are written once.

use super::gem_field::GemField;
use super::stop::StopReason;
use super::tile_field::TileField;
use super::{Setup, snapshot};
use crate::{Board, Event, Family, Invalid, Mode, Move, Rng, Status, Update};

/// What one move or timer did to a field.
#[derive(Default)]
pub(super) struct Effects {
    pub points: u32,
    /// For how long the side cannot move.
    pub lock: u32,
    pub stop: Option<StopReason>,
    pub events: Vec<Event>,
}

#[derive(PartialEq)]
pub(super) enum MoveResult {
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
    fn play(&mut self, now: u32, played: Move, score: u32, effects: &mut Effects) -> MoveResult;
    /// An attack joins the queue.
    fn arrive(&mut self, now: u32, amount: u32);
    /// When [`Rules::tick`] next has work.
    fn next_timer(&self, idle: Idle) -> Option<u32>;
    fn tick(&mut self, now: u32, idle: Idle, effects: &mut Effects);
    /// Takes the board, the health and the queue from a view of the same game.
    fn set_up(&mut self, view: &Update);
    /// From here on the clock presses ever harder, as in a Royale Battle.
    fn put_under_pressure(&mut self);
    /// When standing still next costs a stone.
    fn next_idle_stone(&self, _: Idle) -> Option<u32> {
        None
    }
    /// What every update ends with, for a state that `Status` has no place for.
    fn standing_event(&self, _now: u32) -> Option<Event> {
        None
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Field {
    Tiles(TileField),
    Gems(GemField),
}

/// Separate streams, so that stones never change which pieces come.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Streams {
    pub pieces: Rng,
    pub stones: Rng,
}

impl Field {
    pub fn new(setup: Setup) -> Field {
        let mut root = Rng::new(setup.seed);
        let streams = Streams { pieces: root.fork(), stones: root.fork() };
        let battle = setup.mode == Mode::Battle;
        match setup.game.family() {
            Family::Tiles(merging) => Field::Tiles(TileField::new(merging, battle, streams)),
            Family::Gems(clearing) => Field::Gems(GemField::new(clearing, battle, streams)),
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

impl From<&Field> for snapshot::Field {
    fn from(field: &Field) -> Self {
        match field {
            Field::Tiles(field) if field.is_under_pressure => Self::RoyaleTiles(field.into()),
            Field::Tiles(field) => Self::Tiles(field.into()),
            Field::Gems(field) => field.into(),
        }
    }
}

impl TryFrom<snapshot::Field> for Field {
    type Error = Invalid;

    fn try_from(sent: snapshot::Field) -> Result<Self, Invalid> {
        match sent {
            snapshot::Field::Tiles(sent) => sent.try_into().map(Self::Tiles),
            snapshot::Field::Gems(sent) => GemField::from_snapshot(sent, None, None).map(Self::Gems),
            snapshot::Field::Blast { gems, charges_full_at } => {
                GemField::from_snapshot(gems, Some(charges_full_at), None).map(Self::Gems)
            }
            snapshot::Field::RoyaleTiles(sent) => {
                let mut field = TileField::try_from(sent)?;
                field.put_under_pressure();
                Ok(Self::Tiles(field))
            }
            snapshot::Field::RoyaleGems { gems, charges_full_at, clock_hit_at } => {
                GemField::from_snapshot(gems, charges_full_at, Some(clock_hit_at)).map(Self::Gems)
            }
        }
    }
}

impl From<&Streams> for snapshot::Streams {
    fn from(streams: &Streams) -> Self {
        Self { pieces: streams.pieces.state(), stones: streams.stones.state() }
    }
}

impl From<snapshot::Streams> for Streams {
    fn from(sent: snapshot::Streams) -> Self {
        Self { pieces: Rng::new(sent.pieces), stones: Rng::new(sent.stones) }
    }
}
