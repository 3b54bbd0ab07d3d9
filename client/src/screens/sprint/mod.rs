//! The sprint screen: solo against the clock, with the best run's board moving beside the player's.

mod run;

use tileduel_shared::protocol::Player;
use tileduel_shared::{Game, Move, Name, Side, Sides, Update};

use super::{Areas, Hints, Next, Screen, move_hints, review};
use crate::calendar::{clock, stopwatch};
use crate::context::Context;
use crate::input::Action;
use crate::story::Story;
use crate::widgets::{BoardPair, Canvas, Cursor, Overlay, SideInfo, draw_pause};
pub(super) use run::goal_in_words;
use run::{Best, Run, goal};

pub(crate) struct Sprint {
    run: Run,
    /// As it was before this run.
    best: Option<Best>,
    /// How many of its updates are showing.
    best_shown: usize,
    pair: BoardPair,
    cursor: Cursor,
}

impl Sprint {
    pub fn new(game: Game, context: &mut Context) -> Sprint {
        let run = Run::new(game, context.unix_time());
        let best = Best::load(game, &mut context.store);
        let own = run.latest().clone();
        let other = best.as_ref().and_then(|best| best.updates.first()).unwrap_or(&own).clone();
        let story = Story::new(game, Sides([own, Update { side: Side::Second, ..other }]));
        Sprint { run, best, best_shown: 1, pair: BoardPair::new(story, goal(game)), cursor: Cursor::default() }
    }

    fn play(&mut self, played: Move, context: &mut Context) {
        if self.run.play(played, context.now) {
            self.pair.show(self.run.latest(), context.now, context.animation);
            self.run.keep_if_over(&mut context.store);
        } else if self.run.is_frozen(context.now) {
            self.pair.boards[Side::First].call_out("No three in a line: frozen for 1 s", context.now);
        }
    }

    fn next_of_best(&self) -> Option<&Update> {
        self.best.as_ref()?.updates.get(self.best_shown)
    }

    /// `None` while the run is on.
    fn ending(&self, now: u64) -> Option<Overlay> {
        let ms = self.run.elapsed_ms(now);
        let time = stopwatch(ms);
        // The gap is between the times as they are shown.
        let seconds = |best: u32| format!("{:.1} s", f64::from((best / 100).abs_diff(ms / 100)) / 10.0);
        let words = match self.best.as_ref().map(|best| best.ms) {
            _ if !self.run.is_over() => return None,
            _ if !self.run.is_at_goal() => {
                return Some(Overlay::Blow("JAM", "No move is left, short of the goal.".into()));
            }
            Some(best) if ms < best => format!("{time} is a new best, by {}!", seconds(best)),
            Some(best) => format!("{time} is {} off your best.", seconds(best)),
            None => format!("{time} is your first time. Now beat it!"),
        };
        Some(Overlay::Finish(time, words))
    }
}

impl Screen for Sprint {
    fn title(&self, _: &Context) -> String {
        format!("{} · sprint to {}", self.run.game(), goal_in_words(self.run.game()))
    }

    fn is_game(&self) -> bool {
        true
    }

    fn game(&self, _: &Context) -> Game {
        self.run.game()
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, areas: Areas) {
        let theme = canvas.theme;
        let elapsed = self.run.elapsed_ms(context.now);
        canvas.centre(areas.header, &clock(elapsed.into()), theme.text.bold());
        if self.run.is_paused() {
            return draw_pause(canvas, areas.body, &format!("{} plays on.", context.keymap.label(Action::Pause)));
        }
        let player = |name| Player { name, bot: false, rating: None };
        let mut own = SideInfo::new(player(context.credentials.name.clone()), true);
        own.marks.cursor = (!self.run.is_over()).then_some(self.cursor);
        own.overlay = self.ending(context.now);
        let mut best = SideInfo::new(player(Name::fitting("Best")), false);
        best.overlay = self.best.is_none().then(|| Overlay::Words("Your best run will play here".into()));
        self.pair.draw(canvas, areas.body, &Sides([own, best]), elapsed, context.now);
        if self.run.latest().seq == 0 {
            canvas.centre(areas.status, "The clock starts with your first move.", theme.accent);
        } else if let Some(best) = &self.best {
            canvas.centre(areas.status, &format!("The time to beat is {}.", stopwatch(best.ms)), theme.dim);
        }
    }

    fn hints(&self, _: &Context) -> Hints {
        let mut hints = match (self.run.is_over(), self.run.is_paused()) {
            (true, _) => vec![(Action::Replay, "review")],
            (_, true) => vec![(Action::Pause, "play on")],
            _ => [move_hints(self.run.game()), vec![(Action::Pause, "pause")]].concat(),
        };
        hints.extend([
            (Action::New, "new run"),
            (Action::Back, "back"),
            (Action::Help, "help"),
            (Action::Quit, "quit"),
        ]);
        hints
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Next {
        match action {
            Action::New => *self = Sprint::new(self.run.game(), context),
            Action::Back if self.cursor.selected && !self.run.is_paused() => self.cursor.selected = false,
            // One Esc pauses a run, so that it takes two to lose it.
            Action::Back | Action::Pause if self.run.is_running() => self.run.pause(context.now),
            Action::Back => return Next::Back,
            Action::Pause | Action::Select if self.run.is_paused() => self.run.resume(context.now),
            Action::Replay if self.run.is_over() => return review(self.run.replay(), context),
            _ if self.run.is_paused() || self.run.is_over() => {}
            _ => {
                if let Some(played) = self.cursor.act(self.run.game(), action) {
                    self.play(played, context);
                }
            }
        }
        Next::Stay
    }

    fn on_covered(&mut self, context: &Context) {
        self.run.pause(context.now);
    }

    fn tick(&mut self, context: &mut Context) -> Next {
        let elapsed = self.run.elapsed_ms(context.now);
        while let Some(update) = self.next_of_best().filter(|update| self.run.is_running() && update.at <= elapsed) {
            let update = Update { side: Side::Second, ..update.clone() };
            self.pair.show(&update, context.now, context.animation);
            self.best_shown += 1;
        }
        Next::Stay
    }

    fn wake_at(&self, context: &Context) -> Option<u64> {
        let elapsed = self.run.elapsed_ms(context.now);
        let waits = [Some(1000 - elapsed % 1000), self.next_of_best().map(|update| update.at.saturating_sub(elapsed))];
        let clock = waits.into_iter().flatten().min().filter(|_| self.run.is_running());
        [clock.map(|ms| context.now + u64::from(ms)), self.pair.wake_at(context.now)].into_iter().flatten().min()
    }
}
