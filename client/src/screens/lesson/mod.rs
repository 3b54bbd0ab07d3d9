//! The lesson screen: Battle taught by playing, on one set board after another.

mod offer;
mod stage;
mod steps;
#[cfg(test)]
mod tests;

use ratatui::layout::Rect;
use tileduel_shared::protocol::Player;
use tileduel_shared::{Game, Mode, Move, Name, Side, Sides, Update};

pub(super) use offer::{Learn, decline, draw_offer, is_new_here, is_worth_offering};

use super::{Areas, Hints, Next, Screen, against_bots, move_hints};
use crate::context::{Choice, Context};
use crate::input::Action;
use crate::story::{Origin, Story};
use crate::widgets::{BoardPair, Canvas, Cursor, Goal, Marks, Overlay, SideInfo, centred};
use crate::words::{Person, idle_warning, why_jammed};
use stage::{Stage, Step, Task, Tried};

const TEACHER: &str = "Coach";
/// How long a move that missed the task stays, before the board is set again.
const MISS_MS: u64 = 1_200;
const TICK_MS: u64 = 100;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// Match time stands still.
    Asking,
    /// Match time runs up to `until`. It was last moved on at the app's time `since`.
    Showing {
        until: u32,
        since: u64,
    },
    Missed {
        until: u64,
    },
    Told,
}

pub(super) struct Lesson {
    game: Game,
    number: usize,
    stage: Stage,
    phase: Phase,
    pair: BoardPair,
    cursor: Cursor,
    hint: Option<Move>,
}

impl Lesson {
    /// Chain is taught with 2048's tiles.
    pub fn new(game: Game, context: &mut Context) -> Lesson {
        offer::note_seen(game, context);
        Lesson::at_step(game, 0, context.now)
    }

    fn at_step(game: Game, number: usize, now: u64) -> Lesson {
        let step = &steps::of(game)[number];
        let played = if game.merging().is_some() { Game::Classic } else { game };
        let stage = Stage::new(played, step);
        let mut story = Story::new(played, stage.views());
        story.sides[Side::First].stones.declare(Origin::Opponent);
        // Finding a swap is not what is being taught, so one is marked from the start.
        let hint =
            stage.solution().filter(|solution| matches!(solution, Move::Swap(..)) && step.task != Task::WrongSwap);
        let mut cursor = Cursor::default();
        if let Some(Move::Swap(first, _)) = hint {
            cursor.cell = first;
        }
        let phase = match step.task {
            Task::Watch { from, ms } => Phase::Showing { until: from + ms, since: now },
            _ => Phase::Asking,
        };
        let hint = hint.filter(|_| phase == Phase::Asking);
        Lesson { game, number, stage, phase, pair: BoardPair::new(story, Goal::of(played, Mode::Battle)), cursor, hint }
    }

    fn step(&self) -> &'static Step {
        &steps::of(self.game)[self.number]
    }

    fn is_last(&self) -> bool {
        self.number + 1 == steps::of(self.game).len()
    }

    fn show(&mut self, updates: &[Update], context: &Context) {
        for update in updates {
            self.pair.show(update, context.now, context.animation);
        }
    }

    fn play(&mut self, played: Move, context: &Context) {
        let mut updates = Vec::new();
        match self.stage.play(played, &mut updates) {
            Tried::NotYet => {}
            Tried::Done => {
                self.phase = Phase::Showing { until: self.stage.time + self.stage.aftermath_ms(), since: context.now };
            }
            Tried::Missed => self.phase = Phase::Missed { until: context.now + MISS_MS },
        }
        self.show(&updates, context);
    }

    /// After the last step comes a match, unless the lesson was opened from one.
    fn go_on(&mut self, context: &mut Context) -> Next {
        if !self.is_last() {
            *self = Lesson::at_step(self.game, self.number + 1, context.now);
            return Next::Stay;
        }
        if context.session.is_some() {
            return Next::Back;
        }
        context.choice = Choice { game: self.game, ..Choice::default() };
        Next::Replace(against_bots(context.choice.challenge(), context))
    }

    fn side_info(&self, side: Side, context: &Context) -> SideInfo {
        let is_you = side == Side::First;
        let name = if is_you { context.credentials.name.clone() } else { Name::fitting(TEACHER) };
        let mut info = SideInfo::new(Player { name, bot: false, rating: None }, is_you);
        let story = &self.pair.story.sides[side];
        if is_you && self.phase == Phase::Asking {
            info.marks = Marks { cursor: Some(self.cursor), hint: self.hint };
        }
        if is_you && matches!(self.step().task, Task::Watch { .. }) && self.phase != Phase::Told {
            info.alert = self.stage.idle_stone_in().and_then(idle_warning);
        }
        if let Some(jam) = story.jams.last() {
            let why = why_jammed(jam, &Person::new(TEACHER, false));
            info.overlay = Some(Overlay::Blow("JAM", format!("One life lost. {why}")));
        } else if story.view.status.health == 0 {
            info.overlay = Some(Overlay::Blow("K.O.", "Knocked out: no health is left.".into()));
        }
        info
    }
}

impl Screen for Lesson {
    fn title(&self, _: &Context) -> String {
        format!("Lesson · step {} of {}: {}", self.number + 1, steps::of(self.game).len(), self.step().name)
    }

    fn is_game(&self) -> bool {
        true
    }

    fn game(&self, _: &Context) -> Game {
        self.game
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, areas: Areas) {
        let theme = canvas.theme;
        let sides = Sides::from_fn(|side| self.side_info(side, context));
        let callouts = self.pair.draw(canvas, areas.body, &sides, self.stage.time, context.now);
        let (words, style) = match self.phase {
            Phase::Asking => (self.step().ask, theme.accent),
            Phase::Showing { .. } if matches!(self.step().task, Task::Watch { .. }) => (self.step().ask, theme.accent),
            Phase::Showing { .. } => return,
            Phase::Missed { .. } if self.step().task == Task::WrongSwap => {
                ("That swap made a line. This time, make none.", theme.warning)
            }
            Phase::Missed { .. } => ("Not that one. Here is the board again, with the move marked.", theme.warning),
            Phase::Told => (self.step().told, theme.good),
        };
        // In a small window the words need the callouts' row as well.
        let y = callouts.bottom().min(areas.status.y - 1);
        let area = Rect { y, height: 2, ..areas.body };
        canvas.fill(area, " ", style.reversed());
        canvas.centred_paragraph(centred(area, area.width - 2, 2), words, style.reversed());
    }

    fn hints(&self, context: &Context) -> Hints {
        let next = match (self.is_last(), &context.session) {
            (false, _) => "next step",
            (true, None) => "play a bot",
            (true, Some(_)) => "finish",
        };
        let mut hints = match self.phase {
            Phase::Asking => [move_hints(self.game), vec![(Action::Next, "skip step")]].concat(),
            Phase::Told => vec![(Action::Select, next), (Action::New, "again")],
            Phase::Showing { .. } | Phase::Missed { .. } => vec![(Action::Next, "skip step")],
        };
        hints.extend([(Action::Back, "leave the lesson"), (Action::Help, "help")]);
        hints
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Next {
        match (action, self.phase) {
            (Action::Back, Phase::Asking) if self.cursor.selected => self.cursor.selected = false,
            (Action::Back, _) => return Next::Back,
            (Action::Next, _) | (Action::Select, Phase::Told) => return self.go_on(context),
            (Action::Previous, _) => *self = Lesson::at_step(self.game, self.number.saturating_sub(1), context.now),
            (Action::New, _) => *self = Lesson::at_step(self.game, self.number, context.now),
            (_, Phase::Asking) => {
                if let Some(played) = self.cursor.act(self.game, action) {
                    self.play(played, context);
                }
            }
            _ => {}
        }
        Next::Stay
    }

    fn tick(&mut self, context: &mut Context) -> Next {
        match self.phase {
            Phase::Showing { until, since } => {
                // Time under help does not count.
                let time = until.min(self.stage.time + (context.now - since).min(2 * TICK_MS) as u32);
                let mut updates = Vec::new();
                self.stage.advance(time, &mut updates);
                self.show(&updates, context);
                self.phase = if time == until { Phase::Told } else { Phase::Showing { until, since: context.now } };
            }
            Phase::Missed { until } if until <= context.now => {
                *self = Lesson::at_step(self.game, self.number, context.now);
                self.hint = self.stage.solution();
            }
            _ => {}
        }
        Next::Stay
    }

    fn wake_at(&self, context: &Context) -> Option<u64> {
        let own = match self.phase {
            Phase::Showing { .. } => Some(context.now + TICK_MS),
            Phase::Missed { until } => Some(until),
            Phase::Asking | Phase::Told => None,
        };
        [own, self.pair.wake_at(context.now)].into_iter().flatten().min()
    }
}
