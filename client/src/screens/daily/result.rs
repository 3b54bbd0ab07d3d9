//! The result of the try that counted, with three lines to paste.

use ratatui::layout::Rect;
use tileduel_shared::Game;
use tileduel_shared::daily::Day;
use tileduel_shared::replay::Replay;

use super::table;
use crate::calendar::when_next_puzzle;
use crate::context::{Command, Context};
use crate::daily::{DailyResult, latest_try};
use crate::input::Action;
use crate::screens::{Areas, Hints, Next, Screen, menu_hints, review};
use crate::widgets::{Canvas, Item, Menu, Outcome, below, centred, headline, row};

#[derive(Clone, Copy)]
enum Entry {
    Copy,
    Table,
    Review,
    PlayOn,
}

pub(in crate::screens) struct DailyResultScreen {
    result: DailyResult,
    menu: Menu,
    can_play_on: bool,
}

impl DailyResultScreen {
    /// `None` unless a try has counted in this game.
    pub fn of(game: Game, context: &mut Context) -> Option<DailyResultScreen> {
        let result = DailyResult::new(latest_try(game, &mut context.store)?, &mut context.store);
        Some(DailyResultScreen { result, menu: Menu::default(), can_play_on: false })
    }

    pub fn offering_to_play_on(self, can_play_on: bool) -> DailyResultScreen {
        DailyResultScreen { can_play_on, ..self }
    }

    fn items(&self, context: &Context) -> Vec<Item<Entry>> {
        let key = |action| context.keymap.label(action);
        let mut items = vec![
            Item::new(Entry::Table, "The day's table"),
            Item::new(Entry::Copy, "Copy the three lines").detail(key(Action::Copy)),
            Item::new(Entry::Review, "Review").detail(key(Action::Replay)),
        ];
        items.extend(self.can_play_on.then(|| Item::new(Entry::PlayOn, "Play on").detail(key(Action::Back))));
        items
    }

    fn choose(&self, entry: Entry, context: &mut Context) -> Next {
        match entry {
            Entry::Copy => {
                let lines = self.result.lines().join("\n");
                context.commands.push(Command::Copy(lines.clone()));
                context.parting = Some(lines);
                context.toast("Copied, if your terminal allows it. They are also printed when you quit.");
                Next::Stay
            }
            Entry::Table => {
                context.choice.game = self.result.attempt.game();
                table::open(self.result.attempt.day, context)
            }
            Entry::Review => review(Replay::Solo(self.result.attempt.replay.clone()), context),
            Entry::PlayOn => Next::Back,
        }
    }
}

impl Screen for DailyResultScreen {
    fn title(&self, _: &Context) -> String {
        format!("Daily puzzle · {}", self.result.attempt.day)
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, areas: Areas) {
        let theme = canvas.theme;
        let banner_rows = if areas.body.height >= 30 { 8 } else { 5 };
        let area = centred(areas.body, 76, banner_rows + 15);
        let over_par = self.result.over_par();
        let style = if over_par >= 0 { theme.good } else { theme.accent };
        headline(canvas, Rect { height: banner_rows, ..area }, &self.result.attempt.score().to_string(), style);
        let rest = below(area, banner_rows + 1);
        let verdict = match over_par {
            0 => "You made par exactly.".into(),
            1.. => format!("You beat par by {over_par}!"),
            _ => format!("You were {} short of par.", -over_par),
        };
        canvas.centre(rest, &verdict, style);
        // They have no box, so that they can be selected as they are.
        for (offset, line) in (2..).zip(self.result.lines()) {
            canvas.text(centred(row(rest, offset), 36, 1), &line, theme.text);
        }
        let next = match self.result.attempt.day < Day::of(context.unix_time()) {
            true => "Today's puzzle is waiting.".into(),
            false => when_next_puzzle(context.unix_time()),
        };
        canvas.centre(row(rest, 6), "▲ ahead of par and ▼ behind it, after each fifth of the way.", theme.dim);
        canvas.centre(row(rest, 7), &next, theme.dim);
        self.menu.draw(canvas, centred(below(rest, 9), 40, u16::MAX), &self.items(context));
    }

    fn hints(&self, _: &Context) -> Hints {
        menu_hints()
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Next {
        match (action, self.menu.act(action, &self.items(context))) {
            (_, Some(Outcome::Chosen(entry))) => self.choose(entry, context),
            (Action::Copy, _) => self.choose(Entry::Copy, context),
            (Action::Replay, _) => self.choose(Entry::Review, context),
            _ => Next::unless_back(action),
        }
    }

    fn wake_at(&self, context: &Context) -> Option<u64> {
        Some(context.next_minute())
    }
}
