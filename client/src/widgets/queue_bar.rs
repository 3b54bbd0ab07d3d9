//! The bar beside a board, which fills from the bottom with what is about to land on it.

use ratatui::layout::{Margin, Rect};
use tileduel_shared::versus::rules::{GemNumbers, QUEUE_STONES, gem_numbers};
use tileduel_shared::{Family, Game, Update};

use super::pair_layout::SideLayout;
use super::{Canvas, row};
use crate::story::{Origin, Stones};

/// Damage of this share of full health, in thousandths, fills the bar.
const FULL_BAR: u32 = 267;
const URGENT_MS: u32 = 1_000;

/// How long until the next stone or hit lands. `time` is match time.
pub(super) fn due_in(view: &Update, time: u32) -> Option<u32> {
    let next = view.status.queue.first().filter(|_| !view.status.done)?;
    Some(next.in_ms.saturating_sub(time.saturating_sub(view.at)))
}

pub(super) fn draw(canvas: &mut Canvas, layout: &SideLayout, game: Game, view: &Update, stones: &Stones, time: u32) {
    let theme = canvas.theme;
    let bar = layout.queue;
    canvas.fill(bar, if theme.shaded { " " } else { "·" }, theme.empty);
    let Some(due_in) = due_in(view, time) else { return };
    let what = match game.family() {
        Family::Tiles(_) => {
            draw_stones(canvas, bar, stones);
            match stones.queue.front() {
                Some(Origin::Opponent) => "attack stone".into(),
                Some(Origin::Clock) => "clock stone".into(),
                _ => "stone".to_string(),
            }
        }
        Family::Gems(clearing) => format!("-{}", draw_hits(canvas, bar, gem_numbers(clearing), view, time)),
    };
    let style = if due_in <= URGENT_MS { theme.bad.reversed() } else { theme.warning };
    canvas.right(layout.meter, &format!("{what} in {}s", due_in.div_ceil(1000)), style);
}

/// A stone's block is as high as a row of the board.
fn draw_stones(canvas: &mut Canvas, bar: Rect, stones: &Stones) {
    let theme = canvas.theme;
    let pitch = bar.height / QUEUE_STONES as u16;
    for (place, origin) in (1..).zip(&stones.queue) {
        let block = Rect { y: bar.bottom() - place * pitch, height: pitch.saturating_sub(1), ..bar };
        let (glyph, style) = if *origin == Origin::Opponent { ("█", theme.bad) } else { ("▒", theme.text) };
        canvas.fill(block, glyph, style);
    }
}

/// Gives the damage of them all.
fn draw_hits(canvas: &mut Canvas, bar: Rect, numbers: GemNumbers, view: &Update, time: u32) -> u32 {
    let theme = canvas.theme;
    let damages =
        view.status.queue.iter().map(|hit| numbers.damage(hit.amount, view.at.saturating_add(hit.in_ms).max(time)));
    let damage = damages.fold(0, u32::saturating_add);
    let track = bar.inner(Margin::new(0, 1));
    let full = numbers.health * FULL_BAR / 1000;
    let height = (damage.min(full) * u32::from(track.height)).div_ceil(full) as u16;
    canvas.fill(Rect { y: track.bottom() - height, height, ..track }, "█", theme.bad);
    canvas.fill(row(bar, bar.height - 1), " ", theme.bad.reversed());
    canvas.centre(row(bar, bar.height - 1), &damage.to_string(), theme.bad.reversed());
    damage
}
