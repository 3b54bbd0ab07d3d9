//! The player's own records in each game.

use ratatui::layout::Rect;
use tileduel_shared::daily::Day;
use tileduel_shared::{Game, Mode};

use super::{Areas, Hints, Next, Screen};
use crate::calendar::stopwatch;
use crate::context::Context;
use crate::input::Action;
use crate::solo::best_standard;
use crate::widgets::{Canvas, centred, row};
use crate::words::{counted, short_name};

const LABEL_WIDTH: u16 = 28;

pub(super) struct RecordsScreen {
    /// Each with its value in each game.
    rows: Vec<(&'static str, Vec<Option<String>>)>,
    streaks: String,
}

impl RecordsScreen {
    pub fn new(context: &mut Context) -> RecordsScreen {
        let records = context.store.records();
        let each = |value: &dyn Fn(Game) -> Option<String>| Game::ALL.iter().map(|&game| value(game)).collect();
        let beaten =
            |game, mode| records.bot_beaten(game, mode).map(|level| format!("{level} {}", short_name(&level.name())));
        let solo = Game::ALL.iter().map(|&game| best_standard(game, &mut context.store).map(|score| score.to_string()));
        let rows = vec![
            ("Highest bot beaten, Battle", each(&|game| beaten(game, Mode::Battle))),
            ("Highest bot beaten, Race", each(&|game| beaten(game, Mode::Race))),
            ("Best solo score", solo.collect()),
            ("Best sprint", each(&|game| records.best_sprint_ms(game).map(stopwatch))),
            ("Best daily score", each(&|game| records.best_daily(game).map(|score| score.to_string()))),
        ];
        let streak = counted(records.streak(Day::of(context.unix_time())), "day", "days");
        RecordsScreen { rows, streaks: format!("Daily streak: {streak}. Longest: {}.", records.longest_streak()) }
    }
}

impl Screen for RecordsScreen {
    fn title(&self, _: &Context) -> String {
        "Records".into()
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, areas: Areas) {
        let theme = canvas.theme;
        let inside = canvas.panel(centred(areas.body, 76, 2 * self.rows.len() as u16 + 6), "Your records");
        let width = (inside.width - LABEL_WIDTH) / Game::ALL.len() as u16;
        let cell = |line: Rect, column: u16| Rect { x: line.x + LABEL_WIDTH + column * width, width, ..line };
        for (column, game) in (0..).zip(Game::ALL) {
            canvas.right(cell(inside, column), &game.to_string(), theme.accent);
        }
        for (place, (label, values)) in (1..).zip(&self.rows) {
            let line = row(inside, 2 * place);
            canvas.text(line, label, theme.text);
            for (column, value) in (0..).zip(values) {
                let style = if value.is_some() { theme.good } else { theme.dim };
                canvas.right(cell(line, column), value.as_deref().unwrap_or("-"), style);
            }
        }
        canvas.text(row(inside, inside.height - 1), &self.streaks, theme.text);
        if context.is_forgetful {
            canvas.centre(
                areas.status,
                "These last only for this visit. With an SSH key they are remembered.",
                theme.dim,
            );
        }
    }

    fn hints(&self, _: &Context) -> Hints {
        vec![(Action::Back, "back"), (Action::Help, "help"), (Action::Quit, "quit")]
    }

    fn act(&mut self, action: Action, _: &mut Context) -> Next {
        Next::unless_back(action)
    }
}
