//! A game for one player, with undo.

use serde::{Deserialize, Serialize};

use crate::input::Input;
use crate::log::Log;
use crate::{Board, Event, Family, Game, Invalid, Move, Rng, Side, Update, tiles};

/// A game ends here, so that its replay stays small. Making 131072 takes about a quarter of it.
const MAX_MOVES: u32 = 250_000;
/// A longer think is recorded as this long.
const MAX_PAUSE_MS: u32 = 8_000;
const STANDARD_SWAPS: u32 = 30;
/// The median scores of bot levels 3 and 5 in Blast, to the nearest 50. The `strength` example measures them.
const STAR_SCORES: [u32; 2] = [1_350, 2_200];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    pub game: Game,
    /// The share of spawns that are a 4, in percent.
    pub fours: u32,
    pub start_tiles: u32,
    pub winning_tile: u32,
    /// How many swaps a game of gems lasts. `None` is endless.
    pub swaps: Option<u32>,
}

impl Settings {
    pub fn standard(game: Game) -> Settings {
        let fours = game.merging().map_or(0, tiles::Merging::fours);
        Settings { game, fours, start_tiles: 2, winning_tile: 2048, swaps: Some(STANDARD_SWAPS) }
    }

    pub fn check(&self) -> Result<(), Invalid> {
        let cause = if self.fours > 100 {
            "the share of fours is 0 to 100 percent"
        } else if !(1..=16).contains(&self.start_tiles) {
            "a game starts with 1 to 16 tiles"
        } else if !self.winning_tile.is_power_of_two() || !(8..=131_072).contains(&self.winning_tile) {
            "the winning tile is a power of two from 8 to 131072"
        } else if self.swaps == Some(0) {
            "a game needs at least one swap"
        } else {
            return Ok(());
        };
        Err(Invalid::new(cause))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solo {
    settings: Settings,
    seed: u64,
    rng: Rng,
    log: Log,
    latest: Update,
}

impl Solo {
    pub fn new(settings: Settings, seed: u64) -> Solo {
        let mut rng = Rng::new(seed).fork();
        let board = match settings.game.family() {
            Family::Tiles(_) => Board::Tiles(tiles::Grid::deal(settings.start_tiles.min(16), settings.fours, &mut rng)),
            Family::Gems(clearing) => Board::Gems(clearing.deal(&mut rng)),
        };
        Solo { settings, seed, rng, log: Log::default(), latest: Update::opening(Side::First, board) }
    }

    /// Plays the first `moves` moves of a log, and shows the game after each.
    pub(crate) fn replay(
        settings: Settings,
        seed: u64,
        log: &Log,
        moves: usize,
        mut each: impl FnMut(&Update),
    ) -> Solo {
        let mut solo = Solo::new(settings, seed);
        for (_, at, input) in log.inputs().take(moves) {
            if let Input::Move(played) = input
                && solo.play(played, at.saturating_sub(solo.latest.at))
            {
                each(&solo.latest);
            }
        }
        solo
    }

    pub fn settings(&self) -> Settings {
        self.settings
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    pub(crate) fn log(&self) -> &Log {
        &self.log
    }

    /// The game as it stands, with what the last move did. Its `seq` counts the moves.
    pub fn latest(&self) -> &Update {
        &self.latest
    }

    /// Makes a move `pause_ms` after the last one. A move that changes nothing gives `false`.
    pub fn play(&mut self, played: Move, pause_ms: u32) -> bool {
        if self.is_over() || self.settings.game.check(played).is_err() {
            return false;
        }
        let Some((points, events)) = self.change_board(played) else { return false };
        let latest = &mut self.latest;
        latest.seq += 1;
        latest.at += pause_ms.min(MAX_PAUSE_MS);
        latest.score = latest.score.saturating_add(points);
        latest.played = Some(played);
        latest.events = events;
        self.log.push(Side::First, latest.at, Input::Move(played));
        true
    }

    fn change_board(&mut self, played: Move) -> Option<(u32, Vec<Event>)> {
        match (&mut self.latest.board, played, self.settings.game.family()) {
            (Board::Tiles(grid), Move::Slide(direction), Family::Tiles(merging)) => {
                let (slid, points) = grid.slide(merging, direction)?;
                *grid = slid;
                grid.spawn(self.settings.fours, &mut self.rng);
                Some((points, Vec::new()))
            }
            (Board::Gems(grid), Move::Swap(a, b), Family::Gems(clearing)) => {
                let (steps, mut events) = clearing.play(grid, a, b, &mut self.rng)?;
                let points = steps.iter().map(|step| step.points).sum();
                events.insert(0, Event::Cascade { steps });
                if clearing.redeal_if_stuck(grid, &mut self.rng) {
                    events.push(Event::Redealt);
                }
                Some((points, events))
            }
            _ => None,
        }
    }

    /// Takes back the last move, if there is one. The same move again brings the same tile.
    pub fn undo(&mut self) -> bool {
        let Some(kept) = self.latest.seq.checked_sub(1) else { return false };
        *self = Solo::replay(self.settings, self.seed, &self.log, kept as usize, |_| ());
        true
    }

    /// Whether the winning tile has been made. The player may go on.
    pub fn has_won(&self) -> bool {
        matches!(self.latest.board, Board::Tiles(grid) if grid.highest() >= self.settings.winning_tile)
    }

    /// The swaps that remain in a game of gems that is not endless.
    pub fn swaps_left(&self) -> Option<u32> {
        let limit = self.settings.swaps.filter(|_| matches!(self.latest.board, Board::Gems(_)))?;
        Some(limit.saturating_sub(self.latest.seq))
    }

    /// What the second and the third star take, in a game that gives stars.
    #[doc(hidden)]
    pub fn star_scores(&self) -> Option<[u32; 2]> {
        (self.settings.game == Game::Blast && self.settings.swaps == Some(STANDARD_SWAPS)).then_some(STAR_SCORES)
    }

    /// From one to three, for the score as it stands.
    #[doc(hidden)]
    pub fn stars(&self) -> Option<u32> {
        Some(1 + self.star_scores()?.iter().filter(|&&needed| self.latest.score >= needed).count() as u32)
    }

    pub fn is_over(&self) -> bool {
        let jammed = matches!(self.latest.board, Board::Tiles(grid) if !grid.can_move());
        jammed || self.swaps_left() == Some(0) || self.latest.seq >= MAX_MOVES
    }
}
