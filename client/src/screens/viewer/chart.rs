//! The chart under a replay: the chance of winning with attacks and lost lives on it, or a solo game's score.

use ratatui::layout::{Margin, Rect};
use tileduel_shared::{Event, Sides};

use super::advice::percent;
use super::timeline::Timeline;
use super::turning_points::TurningPoints;
use crate::input::Action;
use crate::widgets::{Canvas, draw_chart, row};

/// A click on the chart is reported in this many parts of its width.
pub(super) const PARTS: usize = 1000;
const LABEL_WIDTH: u16 = 10;

pub(super) struct Chart<'a> {
    pub timeline: &'a Timeline,
    pub points: &'a TurningPoints,
    pub names: Sides<&'a str>,
    /// How many updates are showing, and the time.
    pub shown: usize,
    pub time: u32,
}

impl Chart<'_> {
    /// The top and the bottom row hold what was done to the opponent, and to the player.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let theme = canvas.theme;
        let timeline = self.timeline;
        let side = self.points.side;
        let whole = Rect { x: area.x + LABEL_WIDTH, width: area.width - LABEL_WIDTH, ..area };
        let plot = whole.inner(Margin::new(0, 1));
        let length = u64::from(timeline.length().max(1));
        let count_in = |column: u16| timeline.count_at((length * u64::from(column + 1) / u64::from(plot.width)) as u32);
        let column_of =
            |time: u32| (u64::from(time) * u64::from(plot.width) / length).min(u64::from(plot.width - 1)) as u16;
        let spot = |line: Rect, time: u32| Rect { x: line.x + column_of(time), width: 1, ..line };
        let labels = Rect { width: LABEL_WIDTH - 1, ..area };
        let [top, bottom] = [0, area.height - 1].map(|offset| row(whole, offset));

        let top_score = timeline.view(side, timeline.updates.len()).score.max(1) as f32;
        draw_chart(canvas, plot, |column| {
            let share = match timeline.mode {
                Some(_) => timeline.chance(side, count_in(column)),
                None => timeline.view(side, count_in(column)).score as f32 / top_score,
            };
            let ink = if timeline.mode.is_some() && share < 0.5 { theme.bad } else { theme.good };
            let paper = if column == column_of(self.time) { theme.stone } else { theme.board };
            (share, paper.bg.map_or(ink, |paper| ink.bg(paper)).not_bold())
        });
        for line in [top, bottom] {
            canvas.text(spot(line, self.time), "│", theme.text.bold());
        }
        let middle = row(labels, (area.height - 1) / 2);
        if timeline.mode.is_none() {
            canvas.text(middle, "Score", theme.dim);
        } else {
            canvas.text(labels, self.names[side.other()], theme.dim);
            canvas.text(middle, &percent(timeline.chance(side, self.shown)), theme.accent);
            canvas.text(Rect { y: middle.y + 1, ..middle }, "to win", theme.dim);
            canvas.text(row(labels, area.height - 1), self.names[side], theme.text.bold());
            // A lost life is drawn last, over any attack in its column.
            let events =
                || timeline.updates.iter().flat_map(|update| update.events.iter().map(move |event| (update, event)));
            for (update, _) in events().filter(|(_, event)| matches!(event, Event::Attack { .. })) {
                let (line, glyph, style) =
                    if update.side == side { (top, "▲", theme.good) } else { (bottom, "▼", theme.bad) };
                canvas.text(spot(line, update.at), glyph, style);
            }
            for (update, _) in events().filter(|(_, event)| **event == Event::Jammed) {
                let (line, style) = if update.side == side { (bottom, theme.bad) } else { (top, theme.good) };
                canvas.text(spot(line, update.at), "♥", style.reversed());
            }
        }
        for (number, point) in (1..).zip(&self.points.found) {
            canvas.text(spot(plot, timeline.updates[point.count - 1].at), &number.to_string(), theme.accent.reversed());
        }
        for column in 0..plot.width {
            let part = usize::from(column + 1) * PARTS / usize::from(plot.width);
            canvas.hotspot(Rect { x: whole.x + column, width: 1, ..whole }, Action::Pick(part));
        }
    }
}
