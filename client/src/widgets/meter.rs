//! The line above a board: lives, health or progress in the race, and what is about to land.

use ratatui::layout::Rect;
use ratatui::style::Style;
use tileduel_shared::versus::rules;
use tileduel_shared::{Board, Mode, Update};

use super::Canvas;

/// `time` is match time, from which the queue counts down.
pub(super) fn draw(canvas: &mut Canvas, line: Rect, mode: Mode, view: &Update, time: u32) {
    let theme = canvas.theme;
    let health = view.status.health;
    match (mode, &view.board) {
        (Mode::Battle, Board::Tiles(_)) => {
            let hearts = (0..rules::LIVES).map(|life| if life < health { "♥ " } else { "· " });
            canvas.text(line, &hearts.collect::<String>(), theme.bad);
            incoming(canvas, line, view, time, |stones| {
                "▒ ".repeat(stones.min(rules::QUEUE_STONES) as usize) + "drop in"
            });
        }
        (Mode::Battle, _) => {
            let style = if health > rules::HEALTH / 4 { theme.good } else { theme.bad };
            bar(canvas, Rect { width: line.width / 2, ..line }, health, rules::HEALTH, &health.to_string(), style);
            incoming(canvas, line, view, time, |points| {
                format!("-{} in", points.saturating_mul(rules::damage_factor(time)))
            });
        }
        (_, Board::Tiles(grid)) => {
            let tile = grid.highest().max(1);
            let goal = rules::RACE_TILE;
            bar(canvas, line, tile, goal, &format!("{tile}/{goal}"), theme.good);
        }
        _ => bar(
            canvas,
            line,
            view.score,
            rules::RACE_POINTS,
            &format!("{}/{}", view.score, rules::RACE_POINTS),
            theme.good,
        ),
    }
}

fn bar(canvas: &mut Canvas, line: Rect, value: u32, full: u32, label: &str, style: Style) {
    let track = Rect { width: line.width.saturating_sub(if full == rules::HEALTH { 4 } else { 10 }), ..line };
    let filled = (value.min(full) * u32::from(track.width)).div_ceil(full) as u16;
    canvas.fill(track, "·", canvas.theme.dim);
    canvas.fill(Rect { width: filled, ..track }, "▆", style);
    canvas.right(line, label, style);
}

fn incoming(canvas: &mut Canvas, line: Rect, view: &Update, time: u32, describe: impl Fn(u32) -> String) {
    let Some(next) = view.status.queue.first().filter(|_| !view.status.done) else { return };
    let total = view.status.queue.iter().fold(0u32, |total, waiting| total.saturating_add(waiting.amount));
    let left = next.in_ms.saturating_sub(time.saturating_sub(view.at));
    let style = if left < 1000 { canvas.theme.bad.reversed() } else { canvas.theme.warning };
    canvas.right(line, &format!("{} {}.{}s", describe(total), left / 1000, left / 100 % 10), style);
}
