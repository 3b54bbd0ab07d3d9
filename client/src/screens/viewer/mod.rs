//! The replay viewer: pause, step, seek and speed, with both scores charted and the worst moves marked.

mod timeline;

use ratatui::layout::{Rect, Size};
use tileduel_shared::protocol::Player;
use tileduel_shared::replay::Replay;
use tileduel_shared::{Direction, Mode, Side, Sides};

use super::{Areas, Hints, Next, Screen};
use crate::calendar::clock;
use crate::context::Context;
use crate::input::Action;
use crate::widgets::{BoardPair, Canvas, Marks, SideInfo, centred, draw_chart, row};
use timeline::{Mark, Timeline};

/// In quarters of real time.
const SPEEDS: [u32; 7] = [1, 2, 4, 8, 16, 32, 64];
const SEEK_MS: u32 = 10_000;
/// A click on the chart is reported in this many parts of its width.
const CHART_PARTS: usize = 1000;

struct Viewer {
    replay: Replay,
    timeline: Timeline,
    pair: BoardPair,
    /// How many updates are showing.
    shown: usize,
    time: u32,
    /// While it plays: the app's time when the replay's was last moved on.
    playing: Option<u64>,
    speed: usize,
}

/// Opens a replay, or says why it does not play through.
pub(crate) fn viewer(replay: Replay, context: &mut Context) -> Next {
    match replay.play() {
        Ok(updates) => {
            let openings = if matches!(replay, Replay::Versus(_)) { 2 } else { 1 };
            let timeline = Timeline::new(replay.game(), updates, openings);
            let pair = pair_at(&replay, &timeline, timeline.openings);
            let shown = timeline.openings;
            Next::push(Viewer { replay, timeline, pair, shown, time: 0, playing: Some(context.now), speed: 2 })
        }
        Err(cause) => {
            context.toast(format!("Cannot play that replay: {cause}."));
            Next::Stay
        }
    }
}

fn pair_at(replay: &Replay, timeline: &Timeline, count: usize) -> BoardPair {
    let mode = if let Replay::Versus(versus) = replay { versus.setup.mode } else { Mode::Race };
    BoardPair::new(
        replay.game(),
        mode,
        Sides::from_fn(|side| timeline.view(side, count).unwrap_or(&timeline.updates[0]).clone()),
    )
}

impl Viewer {
    fn jump(&mut self, count: usize) {
        self.shown = count.clamp(self.timeline.openings, self.timeline.updates.len());
        self.time = self.timeline.updates[self.shown - 1].at;
        self.pair = pair_at(&self.replay, &self.timeline, self.shown);
    }

    fn seek(&mut self, time: u32) {
        self.jump(self.timeline.count_at(time));
        self.time = time.min(self.timeline.length());
    }

    fn show_up_to(&mut self, count: usize, context: &Context) {
        for update in &self.timeline.updates[self.shown..count.clamp(self.shown, self.timeline.updates.len())] {
            self.pair.show(update, context.now, context.animation);
            self.shown += 1;
            self.time = self.time.max(update.at);
        }
    }

    fn is_at_end(&self) -> bool {
        self.shown == self.timeline.updates.len()
    }

    /// The marked move that comes next, while paused just before it.
    fn mark(&self) -> Option<(Side, &Mark)> {
        let mark = self.timeline.marks().find(|mark| mark.index == self.shown).filter(|_| self.playing.is_none())?;
        Some((self.timeline.updates[mark.index].side, mark))
    }

    fn marks_on(&self, side: Side) -> Marks {
        Marks { cursor: None, hint: self.mark().filter(|&(own, _)| own == side).map(|(_, mark)| mark.mistake.better) }
    }

    fn name(&self, side: Side) -> &str {
        if let Replay::Versus(versus) = &self.replay { &versus.names[side] } else { "Score" }
    }

    fn draw_scores(&self, canvas: &mut Canvas, line: Rect, side: Side) {
        let theme = canvas.theme;
        let timeline = &self.timeline;
        let chart = Rect { x: line.x + 10, width: line.width - 10, ..line };
        canvas.fill(line, " ", theme.text);
        canvas.text(Rect { width: 9, ..line }, self.name(side), theme.dim);
        let top = Side::BOTH
            .iter()
            .filter_map(|&side| timeline.view(side, timeline.updates.len()))
            .map(|view| view.score)
            .max();
        let time_of =
            |column: u16| (u64::from(timeline.length()) * u64::from(column + 1) / u64::from(chart.width)) as u32;
        draw_chart(canvas, chart, |column| {
            let score = timeline.view(side, timeline.count_at(time_of(column))).map_or(0, |view| view.score);
            let past = if side == Side::First { theme.good } else { theme.accent };
            let share = score as f32 / top.unwrap_or(0).max(1) as f32;
            (share, if time_of(column) <= self.time { past } else { theme.dim })
        });
        for column in 0..chart.width {
            let spot = Rect { x: chart.x + column, width: 1, ..chart };
            let part = usize::from(column + 1) * CHART_PARTS;
            canvas.hotspot(spot, Action::Pick(part / usize::from(chart.width)));
        }
        for mark in &timeline.worst[side] {
            let column =
                (0..chart.width).find(|&column| time_of(column) >= timeline.updates[mark.index].at).unwrap_or(0);
            canvas.text(Rect { x: chart.x + column, width: 1, ..chart }, "!", theme.bad.reversed());
        }
    }
}

impl Screen for Viewer {
    fn title(&self, _: &Context) -> String {
        let speed = f64::from(SPEEDS[self.speed]) / 4.0;
        let position = format!("{} / {}", clock(self.time.into()), clock(self.timeline.length().into()));
        let state = match (self.mark(), &self.replay) {
            (Some((_, mark)), _) => format!("Played {}; better was {}", mark.played, mark.mistake.better),
            (_, Replay::Versus(versus)) if self.is_at_end() => {
                return format!(
                    "Replay · {position} · {}",
                    versus.outcome.describe(Sides::from_fn(|side| self.name(side)))
                );
            }
            _ if self.playing.is_none() => "paused".into(),
            _ => format!("{speed}×"),
        };
        format!("Replay · {} · {position} · {state}", self.replay.game())
    }

    fn is_game(&self) -> bool {
        true
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, areas: Areas) {
        if let Replay::Versus(versus) = &self.replay {
            let sides = Sides::from_fn(|side| {
                let player = Player { name: versus.names[side].clone(), bot: false, rating: None };
                SideInfo { player, is_you: false, marks: self.marks_on(side), overlay: None }
            });
            self.pair.draw(canvas, areas.body, &sides, self.time, context.now);
            self.draw_scores(canvas, Rect { y: areas.status.y - 1, ..areas.status }, Side::First);
            self.draw_scores(canvas, areas.status, Side::Second);
            return;
        }
        let board = &self.pair.boards[Side::First];
        let size = board.size(Size::new(areas.body.width, areas.body.height - 2));
        let whole = centred(areas.body, size.width, size.height + 2);
        let rest = canvas.right(whole, &board.view.score.to_string(), canvas.theme.accent);
        canvas.text(rest, &format!("Move {}", board.view.seq), canvas.theme.dim);
        board.draw(
            canvas,
            Rect { y: whole.y + 1, height: size.height, ..whole },
            context.now,
            self.marks_on(Side::First),
        );
        board.draw_callout(canvas, row(whole, size.height + 1), context.now);
        self.draw_scores(canvas, areas.status, Side::First);
    }

    fn hints(&self, _: &Context) -> Hints {
        vec![
            (Action::Select, if self.playing.is_some() { "pause" } else { "play" }),
            (Action::Go(Direction::Left), "step"),
            (Action::Go(Direction::Down), "speed"),
            (Action::Rewind, "-10s"),
            (Action::Forward, "+10s"),
            (Action::Next, "worst"),
            (Action::Export, "save"),
            (Action::Back, "back"),
        ]
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Next {
        match action {
            Action::Select if self.playing.is_some() => self.playing = None,
            Action::Select => {
                self.playing = Some(context.now);
                if self.is_at_end() {
                    self.jump(0);
                }
            }
            Action::Go(Direction::Up) => self.speed = (self.speed + 1).min(SPEEDS.len() - 1),
            Action::Go(Direction::Down) => self.speed = self.speed.saturating_sub(1),
            Action::Go(Direction::Right) => self.show_up_to(self.shown + 1, context),
            Action::Go(Direction::Left) => self.jump(self.shown - 1),
            Action::Forward => self.seek(self.time.saturating_add(SEEK_MS)),
            Action::Rewind => self.seek(self.time.saturating_sub(SEEK_MS)),
            Action::Pick(part) => self.seek((self.timeline.length() as usize * part / CHART_PARTS) as u32),
            Action::Next | Action::Previous => {
                // Past the last mark comes the first again.
                let steps = |&index: &usize| match action {
                    Action::Next => index.wrapping_sub(self.shown + 1),
                    _ => self.shown.wrapping_sub(index + 1),
                };
                let nearest = self.timeline.marks().map(|mark| mark.index).min_by_key(steps);
                if let Some(index) = nearest {
                    self.jump(index);
                }
            }
            Action::Export => context.export(&self.replay),
            _ => return Next::unless_back(action),
        }
        if matches!(action, Action::Go(Direction::Left | Direction::Right) | Action::Next | Action::Previous) {
            self.playing = None;
        }
        Next::Stay
    }

    fn tick(&mut self, context: &mut Context) {
        self.timeline.review_some();
        if let Some(since) = self.playing {
            // Time under another screen does not count.
            let elapsed = (context.now - since).min(200) as u32;
            self.time = self.time.saturating_add(elapsed * SPEEDS[self.speed] / 4).min(self.timeline.length());
            self.show_up_to(self.timeline.count_at(self.time), context);
            self.playing = (!self.is_at_end()).then_some(context.now);
        }
    }

    fn wake_at(&self, context: &Context) -> Option<u64> {
        let review = (!self.timeline.is_reviewed()).then_some(context.now + 4);
        let playback = self.playing.map(|_| context.now + 40);
        [review, playback, self.pair.wake_at(context.now)].into_iter().flatten().min()
    }
}
