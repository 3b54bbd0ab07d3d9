//! The replay viewer and review: boards over a chart, and turning points at which to try another move.

mod advice;
mod chart;
mod pace;
mod playback;
mod royale;
#[cfg(test)]
mod tests;
mod timeline;
mod turning_points;

use ratatui::layout::{Margin, Rect, Size};
use tileduel_shared::link::Page;
use tileduel_shared::protocol::Player;
use tileduel_shared::replay::Replay;
use tileduel_shared::versus::{Input, Match, Setup};
use tileduel_shared::{Direction, Game, Mode, Move, Side, Sides, Update};

use super::{Areas, Hints, Next, Screen, link_lead, move_hints};
use crate::calendar::clock;
use crate::context::Context;
use crate::input::Action;
use crate::widgets::{Canvas, Cursor, Marks, SideInfo, centred, draw_link, row};
use crate::words::{Person, short_name};
use advice::Advice;
use chart::Chart;
use playback::Playback;
use timeline::Timeline;
use turning_points::TurningPoints;

const SEEK_MS: u32 = 10_000;

/// The viewer stands at a turning point, where the keys make moves.
#[derive(Default)]
struct Trial {
    /// Which turning point.
    number: usize,
    cursor: Cursor,
    /// The move that is showing on the board.
    tried: Option<Move>,
    shows_best: bool,
}

struct Viewer {
    replay: Replay,
    playback: Playback,
    points: TurningPoints,
    /// The side that whoever is watching played, if any.
    you: Option<Side>,
    /// Of a solo game that is someone else's.
    solo_name: Option<String>,
    trial: Option<Trial>,
    /// It goes to the first turning point as soon as they are found.
    awaits_points: bool,
    link: Option<String>,
}

/// Opens a replay, or says why it does not play through.
pub(crate) fn viewer(replay: Replay, context: &mut Context) -> Next {
    open(replay, None, false, context)
}

/// The same, at its first turning point. A Royale has none.
pub(crate) fn review(replay: Replay, context: &mut Context) -> Next {
    open(replay, None, true, context)
}

/// Either of those, for a match that the session's server has, and so has a link to.
pub(crate) fn server_viewer(replay: Replay, is_review: bool, context: &mut Context) -> Next {
    let link = replay.match_id().and_then(|id| context.link_to(Page::Match(id)));
    open(replay, link, is_review, context)
}

fn open(replay: Replay, link: Option<String>, awaits_points: bool, context: &mut Context) -> Next {
    if let Replay::Royale(royale) = replay {
        return royale::open(royale, link, context);
    }
    Viewer::open(replay, context).map_or(Next::Stay, |viewer| Next::push(Viewer { link, awaits_points, ..viewer }))
}

/// The same as [`viewer`], for a solo game that may be someone else's.
pub(super) fn named_viewer(replay: Replay, name: &str, context: &mut Context) -> Next {
    let Some(viewer) = Viewer::open(replay, context) else { return Next::Stay };
    let you = viewer.you.filter(|_| &**context.own_name() == name);
    Next::push(Viewer { you, solo_name: Some(name.into()), ..viewer })
}

impl Viewer {
    fn open(replay: Replay, context: &mut Context) -> Option<Viewer> {
        let updates =
            replay.play().inspect_err(|cause| context.toast(format!("Cannot play that replay: {cause}."))).ok()?;
        let timeline = Timeline::new(&replay, updates);
        let (you, loser) = match &replay {
            Replay::Versus(versus) => (
                Side::BOTH.into_iter().find(|&side| *versus.names[side] == **context.own_name()),
                versus.outcome.winner.map(Side::other),
            ),
            _ => (Some(Side::First), None),
        };
        let points = TurningPoints::new(&timeline, you.or(loser).unwrap_or(Side::First));
        let playback = Playback::new(timeline, context.now);
        Some(Viewer { replay, playback, points, you, solo_name: None, trial: None, awaits_points: false, link: None })
    }

    fn name(&self, side: Side) -> &str {
        if let Replay::Versus(versus) = &self.replay {
            &versus.names[side]
        } else {
            self.solo_name.as_deref().unwrap_or("")
        }
    }

    fn advice(&self, trial: &Trial) -> Advice<'_> {
        Advice {
            timeline: &self.playback.timeline,
            point: &self.points.found[trial.number],
            side: self.points.side,
            people: Sides::from_fn(|side| Person::new(self.name(side), self.you == Some(side))),
        }
    }

    fn go_to_point(&mut self, number: usize) {
        let Some(point) = self.points.found.get(number) else { return };
        self.playback.pace.pause();
        self.playback.jump(point.count);
        let mut trial = Trial { number, ..Trial::default() };
        if let Some(Move::Swap(first, _)) = point.played {
            trial.cursor.cell = first;
        }
        self.trial = Some(trial);
    }

    /// Past the last turning point comes the first again.
    fn step_to_point(&mut self, forward: bool) {
        let count = self.points.found.len();
        let passed = self.points.found.iter().filter(|point| point.count < self.playback.shown).count();
        let number = match (&self.trial, forward) {
            (Some(trial), true) => trial.number + 1,
            (None, true) => passed,
            (_, false) => passed + count.saturating_sub(1),
        };
        self.go_to_point(number % count.max(1));
        self.awaits_points = count == 0;
    }

    /// Shows a move on the turning point's board. The pieces that it brings are made up.
    fn show_move(&mut self, tried: Move, context: &Context) {
        let timeline = &self.playback.timeline;
        let views = Sides::from_fn(|side| Update { side, ..timeline.view(side, self.playback.shown).clone() });
        let setup = Setup { game: timeline.game, mode: timeline.mode.unwrap_or(Mode::Race), seed: 0 };
        let side = self.points.side;
        let mut updates = Vec::new();
        Match::set_up(setup, &views).apply(side, views[side].at, Input::Move(tried), &mut updates);
        for update in updates.iter().filter(|update| update.side == side) {
            self.playback.pair.show(update, context.now, context.animation);
        }
    }

    /// Says whether the action was of use at a turning point.
    fn act_in_trial(&mut self, action: Action, context: &Context) -> bool {
        let Some(mut trial) = self.trial.take() else { return false };
        if trial.tried.take().is_some() {
            self.playback.jump(self.playback.shown);
        }
        let game = self.playback.timeline.game;
        match action {
            Action::Hint => trial.shows_best = true,
            Action::Back if trial.cursor.selected => trial.cursor.selected = false,
            Action::Back => return true,
            Action::Select if game.merging().is_some() => return false,
            Action::Go(_) | Action::Select | Action::Press(_) | Action::Drag(_) => {
                trial.tried = trial.cursor.act(game, action);
                if let Some(tried) = trial.tried.filter(|&tried| self.advice(&trial).point.worth(tried).is_some()) {
                    self.show_move(tried, context);
                }
            }
            Action::Next | Action::Previous | Action::Export => {
                self.trial = Some(trial);
                return false;
            }
            _ => return false,
        }
        self.trial = Some(trial);
        true
    }

    fn marks_on(&self, side: Side) -> Marks {
        let Some(trial) = self.trial.as_ref().filter(|trial| side == self.points.side && trial.tried.is_none()) else {
            return Marks::default();
        };
        let point = &self.points.found[trial.number];
        let played = point.played.filter(|played| matches!(played, Move::Swap(..)));
        Marks {
            cursor: Some(trial.cursor),
            hint: if trial.shows_best { point.best().map(|best| best.0) } else { played },
        }
    }

    fn draw_boards(&self, canvas: &mut Canvas, area: Rect, now: u64) {
        let Playback { pair, time, .. } = &self.playback;
        if let Replay::Versus(versus) = &self.replay {
            let sides = Sides::from_fn(|side| {
                let player = Player { name: versus.names[side].clone(), bot: false, rating: None };
                SideInfo { marks: self.marks_on(side), ..SideInfo::new(player, self.you == Some(side)) }
            });
            pair.draw(canvas, area, &sides, *time, now);
            return;
        }
        let board = &pair.boards[Side::First];
        let size = board.size(Size::new(area.width, area.height - 2));
        let whole = centred(area, size.width, size.height + 2);
        let rest = canvas.right(whole, &board.view.score.to_string(), canvas.theme.accent);
        canvas.text(rest, format!("{}  Move {}", self.name(Side::First), board.view.seq).trim(), canvas.theme.dim);
        board.draw(
            canvas,
            Rect { y: whole.y + 1, height: size.height, ..whole },
            now,
            self.marks_on(Side::First),
            None,
        );
        board.draw_callout(canvas, row(whole, size.height + 1), now, None);
    }

    /// The chart's marks.
    fn legend(&self) -> &'static str {
        match self.playback.timeline.mode {
            Some(Mode::Battle) if self.replay.game().merging().is_some() => "▲ ▼ attacks  ♥ life lost",
            Some(Mode::Battle) => "▲ ▼ attacks",
            _ => "",
        }
    }

    /// `lines` are two rows, of which the first is the boards' own until there is something to say.
    fn draw_words(&self, context: &Context, canvas: &mut Canvas, lines: Rect) {
        let theme = canvas.theme;
        let Some(trial) = &self.trial else {
            let words = match self.playback.timeline.mode {
                _ if !self.points.is_done(&self.playback.timeline) => "Looking for turning points…".into(),
                Some(_) if self.points.found.is_empty() => format!(
                    "No turning point: nothing went clearly wrong. {} reviews the other side.",
                    context.keymap.label(Action::Flip)
                ),
                None if self.points.found.is_empty() => "No turning point: nothing went clearly wrong.".into(),
                _ => format!("{}  1 2 3 turning points", self.legend()),
            };
            return canvas.centre(row(lines, 1), words.trim(), theme.dim);
        };
        let advice = self.advice(trial);
        let (words, style) = match trial.tried.map(|tried| advice.judge(tried)) {
            Some((words, is_good)) => (words, if is_good { theme.good } else { theme.warning }),
            None if trial.shows_best => {
                ("The best move is marked. Play it, to see what it gains.".into(), theme.accent)
            }
            None => (advice.what_was_played(), theme.accent),
        };
        canvas.fill(lines, " ", theme.text);
        canvas.centre(lines, &advice.what_happened(), theme.text.bold());
        canvas.centre(row(lines, 1), &words, style);
    }
}

impl Screen for Viewer {
    fn title(&self, _: &Context) -> String {
        let playback = &self.playback;
        let position = format!("{} / {}", clock(playback.time.into()), clock(playback.timeline.length().into()));
        let state = match (&self.trial, &self.replay) {
            (Some(trial), _) => format!("turning point {} of {}", trial.number + 1, self.points.found.len()),
            (_, Replay::Versus(versus)) if playback.is_at_end() => {
                let outcome = versus.outcome.describe(Sides::from_fn(|side| self.name(side)));
                return format!("Replay · {position} · {outcome}");
            }
            _ => playback.pace.in_words(),
        };
        format!("Replay · {} · {position} · {state}", self.replay.game())
    }

    fn is_game(&self) -> bool {
        true
    }

    fn game(&self, _: &Context) -> Game {
        self.replay.game()
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, areas: Areas) {
        let whole = Rect { height: areas.body.height + 1, ..areas.body };
        let chart_rows = (whole.height / 5).max(6);
        let boards = Rect { height: whole.height - chart_rows - 1, ..whole };
        self.draw_boards(canvas, boards, context.now);
        self.draw_words(context, canvas, Rect { y: boards.bottom() - 1, height: 2, ..whole });
        if self.trial.is_some() {
            canvas.right(areas.header, self.legend(), canvas.theme.dim);
        }
        let Playback { timeline, shown, time, .. } = &self.playback;
        let names = Sides::from_fn(|side| short_name(self.name(side)));
        let mut area = Rect { y: whole.bottom() - chart_rows, height: chart_rows, ..whole }.inner(Margin::new(1, 0));
        if let Some(link) = &self.link {
            area.height -= 1;
            draw_link(canvas, areas.status, &link_lead(context), link);
        }
        Chart { timeline, points: &self.points, names, shown: *shown, time: *time }.draw(canvas, area);
    }

    fn to_share(&self, _: &Context) -> Option<String> {
        self.link.clone()
    }

    fn hints(&self, _: &Context) -> Hints {
        let flip = self.playback.timeline.mode.map(|_| (Action::Flip, "other side"));
        if self.trial.is_some() {
            let own = [
                (Action::Hint, "best move"),
                (Action::Next, "next point"),
                (Action::Pause, "play"),
                (Action::Back, "replay"),
            ];
            return [move_hints(self.replay.game()), own.into(), flip.into_iter().collect()].concat();
        }
        let mut hints = vec![
            (Action::Next, "turning point"),
            (Action::Select, if self.playback.pace.is_playing() { "pause" } else { "play" }),
            (Action::Go(Direction::Left), "step"),
            (Action::Go(Direction::Down), "speed"),
            (Action::Back, "back"),
        ];
        hints.extend(flip);
        hints.extend([(Action::Rewind, "-10s"), (Action::Forward, "+10s"), (Action::Export, "save")]);
        hints
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Next {
        self.awaits_points = false;
        if self.act_in_trial(action, context) {
            return Next::Stay;
        }
        let playback = &mut self.playback;
        match action {
            Action::Select | Action::Pause if playback.pace.is_playing() => playback.pace.pause(),
            Action::Select | Action::Pause => playback.play(context.now),
            Action::Go(Direction::Up) => playback.pace.change_speed(1),
            Action::Go(Direction::Down) => playback.pace.change_speed(-1),
            Action::Go(Direction::Right) => {
                playback.pace.pause();
                playback.show_up_to(playback.shown + 1, context);
            }
            Action::Go(Direction::Left) => {
                playback.pace.pause();
                playback.jump(playback.shown - 1);
            }
            Action::Forward => playback.seek(playback.time.saturating_add(SEEK_MS)),
            Action::Rewind => playback.seek(playback.time.saturating_sub(SEEK_MS)),
            Action::Pick(part) => playback.seek((playback.timeline.length() as usize * part / chart::PARTS) as u32),
            Action::Next | Action::Previous => self.step_to_point(action == Action::Next),
            Action::Flip if playback.timeline.mode.is_some() => {
                self.points = TurningPoints::new(&playback.timeline, self.points.side.other());
                self.awaits_points = true;
            }
            Action::Export => context.export(&self.replay),
            _ => return Next::unless_back(action),
        }
        Next::Stay
    }

    fn tick(&mut self, context: &mut Context) -> Next {
        self.points.work(&self.playback.timeline);
        self.playback.tick(context);
        if self.points.is_done(&self.playback.timeline) && std::mem::take(&mut self.awaits_points) {
            self.go_to_point(0);
        }
        Next::Stay
    }

    fn wake_at(&self, context: &Context) -> Option<u64> {
        let review = (!self.points.is_done(&self.playback.timeline)).then_some(context.now + 4);
        let playback = self.playback.pace.wake_at(context.now);
        [review, playback, self.playback.pair.wake_at(context.now)].into_iter().flatten().min()
    }
}
