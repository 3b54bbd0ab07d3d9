//! An evaluator of 2048 and Chain boards by their shape, which needs no training and knows about stones and the mode.

use std::sync::LazyLock;

use super::search::Evaluator;
use crate::tiles::{Grid, Merging, SIZE, STONE};
use crate::versus::rules::{FIRST_ATTACK_POWER, RACE_TILE, stones_for};
use crate::{Direction, Mode, Update};

/// What it is worth not to be jammed. No shape costs this much in play.
const ALIVE: f32 = 20_000.0;
const EMPTY_CELL: f32 = 12.0;
/// Two equal tiles with nothing between them.
const PAIR: f32 = 14.0;
/// For each unit of weight by which a line both rises and falls.
const DISORDER: f32 = 2.0;
/// For each doubling between two neighbours.
const ROUGHNESS: f32 = 2.0;
/// For each unit of weight on the board, so that a merge is always a gain.
const BULK: f32 = 1.0;
const STONE_SENT: f32 = 15.0;
const STONE_BLOCKED: f32 = 40.0;
/// The cost of leaving a stone that is about to drop the last free cell.
const SQUEEZED: f32 = 600.0;
/// A waiting stone that is due within this many milliseconds lands before there is time to make room.
const IMMINENT_MS: u32 = 1_000;

/// A stone among the four-bit cells of a line.
const STONE_NIBBLE: u8 = 15;

static LINES: LazyLock<Vec<f32>> = LazyLock::new(|| {
    (0..=u16::MAX).map(|key| line_worth(std::array::from_fn(|place| (key >> (4 * place)) as u8 & 0xf))).collect()
});

fn line_worth(line: [u8; SIZE]) -> f32 {
    let weight = |cell: u8| f32::from(cell).powi(3) / 4.0;
    let (mut worth, mut rise, mut fall) = (0.0, 0.0, 0.0);
    // The last tile that a slide could reach, and the last cell that is no stone.
    let (mut reachable, mut previous) = (None, None);
    for cell in line {
        if cell == STONE_NIBBLE {
            reachable = None;
        }
        // A stone is in the way like an empty cell that cannot be used.
        let level = if cell == STONE_NIBBLE { 0 } else { cell };
        let step = previous.map_or(0.0, |previous| weight(level) - weight(previous));
        previous = Some(level);
        rise += step.max(0.0);
        fall -= step.min(0.0);
        let own_worth = match cell {
            0 => EMPTY_CELL,
            STONE_NIBBLE => 0.0,
            _ => match reachable.replace(cell) {
                Some(other) if other == cell => PAIR,
                Some(other) => -ROUGHNESS * f32::from(other.abs_diff(cell)),
                None => 0.0,
            },
        };
        worth += own_worth - BULK * weight(level);
    }
    worth - DISORDER * f32::min(rise, fall)
}

pub(super) struct Heuristic {
    lines: &'static [f32],
    merging: Merging,
    /// `None` in solo play.
    mode: Option<Mode>,
    /// The stones in the player's own queue.
    waiting: u32,
    stone_is_imminent: bool,
}

impl Heuristic {
    /// An evaluator that only wants to stay alive.
    pub fn solo(merging: Merging) -> Heuristic {
        Heuristic { lines: &LINES, merging, mode: None, waiting: 0, stone_is_imminent: false }
    }

    pub fn versus(merging: Merging, mode: Mode, view: &Update) -> Heuristic {
        let next = view.status.queue.first();
        Heuristic {
            mode: Some(mode),
            waiting: next.map_or(0, |stones| stones.amount),
            stone_is_imminent: next.is_some_and(|stones| stones.in_ms < IMMINENT_MS),
            ..Heuristic::solo(merging)
        }
    }
}

impl Evaluator for Heuristic {
    const TOP_POWER: u8 = STONE_NIBBLE - 1;

    #[inline]
    fn outlook(&self, slid: &Grid) -> f32 {
        let cells = slid.cells().map(|cell| if cell >= STONE { STONE_NIBBLE } else { cell.min(Self::TOP_POWER) });
        let line = |first: usize, stride: usize| {
            self.lines[(0..SIZE).fold(0, |key, place| key << 4 | usize::from(cells[first + place * stride]))]
        };
        let shape: f32 = (0..SIZE).map(|number| line(number * SIZE, 1) + line(number, SIZE)).sum();
        // The spawn takes one free cell and the stone another.
        let squeezed = self.stone_is_imminent && slid.empty_cells().count_ones() <= 2;
        (ALIVE + shape - if squeezed { SQUEEZED } else { 0.0 }).max(1.0)
    }

    #[inline]
    fn reward(&self, before: &Grid, direction: Direction, points: u32) -> f32 {
        let merged = || before.merged_powers(self.merging, direction);
        match self.mode {
            Some(Mode::Battle) if points >= 1 << FIRST_ATTACK_POWER => {
                let stones = stones_for(merged());
                let blocked = stones.min(self.waiting);
                STONE_BLOCKED * blocked as f32 + STONE_SENT * (stones - blocked) as f32
            }
            Some(Mode::Race) if points >= RACE_TILE && merged().any(|power| 1 << power >= RACE_TILE) => ALIVE,
            _ => 0.0,
        }
    }
}
