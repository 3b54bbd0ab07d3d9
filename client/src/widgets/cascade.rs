//! The animation of a swap. In each step the groups flash, the blasts spread from their gems, and the rest fall.

use tileduel_shared::gems::{BlastKind, Clearing, Grid, SIZE, Special, Step};
use tileduel_shared::versus::rules::{BLAST_LOCK, step_lock};
use tileduel_shared::{Board, Cell, Event};

/// A step lasts as long as it locks the board, and ends with this.
const FALL_MS: u64 = 130;
/// The blasts of one step begin one after another, all within this long.
const BLASTS_BEGIN_MS: u64 = 160;
const SPREAD_MS_A_CELL: u64 = 20;
// All that was hit stays lit for a moment.
const _: () = assert!(BLASTS_BEGIN_MS + SIZE as u64 * SPREAD_MS_A_CELL + 100 + FALL_MS <= BLAST_LOCK as u64);

pub(super) struct Cascade {
    /// The board after the swap, before anything clears.
    swapped: Grid,
    steps: Vec<Step>,
    /// The special gems that were made, and those that went off.
    specials: Vec<Event>,
}

/// A board at one moment.
pub(super) struct Frame {
    pub grid: Grid,
    pub flashing: Vec<Cell>,
    /// The cells that blasts have reached, each with the gem whose marks it takes. A later one covers an earlier.
    pub struck: Vec<(Cell, Special)>,
    /// The cells that have just cleared, and the share of the way that the gems above them have still to fall.
    gone: Vec<Cell>,
    still_to_fall: f32,
}

impl Frame {
    pub fn still(grid: Grid, flashing: Vec<Cell>) -> Frame {
        Frame { grid, flashing, struck: Vec::new(), gone: Vec::new(), still_to_fall: 0.0 }
    }

    /// How many rows above `cell` its gem is, where a cell is `height` rows high.
    pub fn lift(&self, cell: Cell, height: u16) -> u16 {
        let kept = (0..SIZE as u8).rev().filter(|&row| !self.gone.contains(&Cell(row, cell.1)));
        let from = kept.clone().nth(SIZE - 1 - usize::from(cell.0));
        let fall = from.map_or(SIZE - kept.count(), |from| cell.0.saturating_sub(from).into());
        (fall as f32 * f32::from(height) * self.still_to_fall).round() as u16
    }
}

impl Cascade {
    /// `None` unless the events are those of this swap on this board, which they are not if updates were skipped.
    pub fn of(clearing: Clearing, before: Grid, (a, b): (Cell, Cell), events: &[Event]) -> Option<Cascade> {
        let (Event::Cascade { steps }, rest) = events.split_first()? else { return None };
        let swapped = before.swapped(a, b)?;
        let (expected, first_specials) = clearing.step(&mut swapped.clone(), 0, Some((a, b)));
        let is_special = |event: &&Event| matches!(event, Event::Made { .. } | Event::Blast { .. });
        let follows =
            expected.points > 0 && expected.groups == steps.first()?.groups && rest.starts_with(&first_specials);
        let specials = rest.iter().filter(is_special).cloned().collect();
        follows.then(|| Cascade { swapped, steps: steps.clone(), specials })
    }

    fn step_ms(&self, number: u32) -> u64 {
        step_lock(&self.specials, number).into()
    }

    pub fn ms(&self) -> u64 {
        (0..self.steps.len() as u32).map(|number| self.step_ms(number)).sum()
    }

    /// `None` once it is over.
    pub fn frame(&self, mut elapsed: u64) -> Option<Frame> {
        let mut before = self.swapped;
        for (number, step) in (0..).zip(&self.steps) {
            let Board::Gems(after) = step.board else { return None };
            let length = self.step_ms(number);
            if elapsed + FALL_MS < length {
                return Some(self.clearing(number, step, before, elapsed));
            } else if elapsed < length {
                let still_to_fall = (length - elapsed) as f32 / FALL_MS as f32;
                return Some(Frame { gone: self.gone(number, step), still_to_fall, ..Frame::still(after, Vec::new()) });
            }
            elapsed -= length;
            before = after;
        }
        None
    }

    fn blasts(&self, number: u32) -> impl Iterator<Item = (Cell, BlastKind, &[Cell])> {
        self.specials.iter().filter_map(move |event| match event {
            Event::Blast { step, cell, kind, hit } if *step == number => Some((*cell, *kind, hit.as_slice())),
            _ => None,
        })
    }

    fn clearing(&self, number: u32, step: &Step, before: Grid, elapsed: u64) -> Frame {
        let is_hit = |cell: &&Cell| self.blasts(number).any(|(_, _, hit)| hit.contains(cell));
        let crumbling = step.broken.iter().filter(|cell| !is_hit(cell));
        let mut frame = Frame::still(before, step.groups.iter().flatten().chain(crumbling).copied().collect());
        let count = self.blasts(number).count() as u64;
        for (order, (origin, kind, hit)) in (0..).zip(self.blasts(number)) {
            for &cell in hit {
                let (rows, columns) = (cell.0.abs_diff(origin.0), cell.1.abs_diff(origin.1));
                if order * BLASTS_BEGIN_MS / count + u64::from(rows.max(columns)) * SPREAD_MS_A_CELL <= elapsed {
                    frame.struck.push((cell, look_of(kind, rows)));
                }
            }
        }
        frame
    }

    fn gone(&self, number: u32, step: &Step) -> Vec<Cell> {
        let is_made = |here: Cell| {
            self.specials
                .iter()
                .any(|event| matches!(*event, Event::Made { step, cell, .. } if (step, cell) == (number, here)))
        };
        let hit = self.blasts(number).flat_map(|(_, _, hit)| hit);
        step.groups.iter().flatten().chain(&step.broken).chain(hit).copied().filter(|&cell| !is_made(cell)).collect()
    }
}

fn look_of(kind: BlastKind, rows_from_origin: u8) -> Special {
    match kind {
        BlastKind::Row => Special::Row,
        BlastKind::Cross if rows_from_origin == 0 => Special::Row,
        BlastKind::WideCross if rows_from_origin <= 1 => Special::Row,
        BlastKind::Column | BlastKind::Cross | BlastKind::WideCross => Special::Column,
        BlastKind::Bomb | BlastKind::BigBomb => Special::Bomb,
        _ => Special::Prism,
    }
}
