//! The daily puzzle's first screen: its goal, its par, the streak, and the ways on.

mod result;
mod table;

use tileduel_shared::daily::{Day, STAGES, finish, par};
use tileduel_shared::solo::Settings;

pub(super) use result::DailyResultScreen;
pub(super) use table::DailyTable;

use super::choosing::ChoiceRow;
use super::setup::draw_form;
use super::{Areas, Hints, Next, Screen, SoloScreen, menu_hints};
use crate::calendar::when_next_puzzle;
use crate::context::Context;
use crate::daily::latest_try;
use crate::input::Action;
use crate::widgets::{Canvas, Item, Menu, Outcome};
use crate::words::counted;

#[derive(Clone, Copy)]
enum Entry {
    Play,
    Game,
    Result,
    Table,
}

pub(super) struct DailySetup {
    menu: Menu,
    /// The day that the figures are for. `None` when they must be looked up again.
    day: Option<Day>,
    par: u32,
    score: Option<u32>,
    streak: u32,
}

impl DailySetup {
    pub fn new(context: &mut Context) -> DailySetup {
        let game = context.choice.game;
        let today = Day::of(context.unix_time());
        let counted = latest_try(game, &mut context.store).filter(|counted| counted.day == today);
        DailySetup {
            menu: Menu::default(),
            day: Some(today),
            par: par(game, today)[STAGES - 1],
            score: counted.map(|counted| counted.score()),
            streak: context.store.records().streak(today),
        }
    }

    fn items(&self, context: &Context) -> Vec<Item<Entry>> {
        let mut items = vec![
            Item::new(Entry::Play, if self.score.is_some() { "Play on, for fun" } else { "Play" }),
            Item::value(Entry::Game, "Game", context.choice.game),
        ];
        items.extend(self.score.map(|score| Item::new(Entry::Result, "Your result").detail(score.to_string())));
        items.push(Item::new(Entry::Table, "The day's table"));
        items
    }
}

impl Screen for DailySetup {
    fn title(&self, context: &Context) -> String {
        format!("Daily puzzle · {}", Day::of(context.unix_time()))
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, areas: Areas) {
        let game = context.choice.game;
        let moves = if game.merging().is_some() { "moves" } else { "swaps" };
        let goal = format!(
            "Score all you can in {} {moves}, which takes about three minutes. Everyone gets the same puzzle, and \
             your first try without undo or help counts.",
            finish(game),
        );
        let par = format!("Par is {}: what the level 3 bot usually scores in it.", self.par);
        let streak = format!(
            "Your streak is {}. {}",
            counted(self.streak, "day", "days"),
            when_next_puzzle(context.unix_time()),
        );
        draw_form(canvas, areas.body, &self.menu, &self.items(context), &[&goal, &par, &streak]);
    }

    fn hints(&self, _: &Context) -> Hints {
        menu_hints()
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Next {
        let game = context.choice.game;
        match self.menu.act(action, &self.items(context)) {
            Some(Outcome::Adjusted(_, forward)) => {
                ChoiceRow::Game.step(context, forward);
                self.day = None;
                Next::Stay
            }
            Some(Outcome::Chosen(Entry::Result)) => DailyResultScreen::of(game, context).map_or(Next::Stay, Next::push),
            Some(Outcome::Chosen(Entry::Table)) => table::open(Day::of(context.unix_time()), context),
            Some(_) => Next::push(SoloScreen::open(Settings::standard(game), None, true, context)),
            None => Next::unless_back(action),
        }
    }

    fn on_covered(&mut self, _: &Context) {
        self.day = None;
    }

    fn tick(&mut self, context: &mut Context) -> Next {
        if self.day != Some(Day::of(context.unix_time())) {
            *self = DailySetup { menu: std::mem::take(&mut self.menu), ..DailySetup::new(context) };
        }
        Next::Stay
    }

    fn wake_at(&self, context: &Context) -> Option<u64> {
        Some(context.next_minute())
    }
}
