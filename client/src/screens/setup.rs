//! Choosing what to play: against a bot, or solo.

use ratatui::layout::Rect;
use tileduel_shared::solo::Settings;

use super::choosing::{ChoiceRow, explain_game, explain_mode};
use super::{Areas, DuelScreen, Hints, Next, Screen, SoloScreen, menu_hints};
use crate::context::Context;
use crate::input::Action;
use crate::online::Target;
use crate::widgets::{Canvas, Item, Menu, Outcome, centred, cycle};

fn draw_form<T>(canvas: &mut Canvas, body: Rect, menu: &Menu, items: &[Item<T>], notes: [&str; 2]) {
    let area = centred(body, 60, 16);
    let inside = canvas.panel(centred(Rect { height: items.len() as u16 + 2, ..area }, 40, u16::MAX), "");
    menu.draw(canvas, inside, items);
    let below = Rect { y: inside.bottom() + 2, height: area.bottom().saturating_sub(inside.bottom() + 2), ..area };
    let below = canvas.paragraph(below, notes[0], canvas.theme.text);
    canvas.paragraph(Rect { y: below.y + 1, ..below }, notes[1], canvas.theme.text);
}

#[derive(Default)]
pub(super) struct BotSetup {
    menu: Menu,
}

fn bot_items(context: &Context) -> Vec<Item<Option<ChoiceRow>>> {
    let rows = [ChoiceRow::Game, ChoiceRow::Mode, ChoiceRow::Level].map(|row| row.item(context.choice, Some));
    [Item::new(None, "Start")].into_iter().chain(rows).collect()
}

impl Screen for BotSetup {
    fn title(&self, _: &Context) -> String {
        "Play a bot".into()
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, areas: Areas) {
        let notes = [explain_game(context.choice.game), explain_mode(context.choice.game, context.choice.mode)];
        draw_form(canvas, areas.body, &self.menu, &bot_items(context), notes);
    }

    fn hints(&self, _: &Context) -> Hints {
        menu_hints()
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Next {
        match self.menu.act(action, &bot_items(context)) {
            Some(Outcome::Adjusted(Some(row), forward)) => row.step(context, forward),
            Some(_) => {
                let challenge = context.choice.challenge();
                context.connect(Target::InProcess, false).request(challenge);
                return Next::push(DuelScreen::default());
            }
            None => {}
        }
        Next::unless_back(action)
    }
}

#[derive(Clone, Copy)]
enum Field {
    Start,
    Game,
    Fours,
    StartTiles,
    WinningTile,
    Swaps,
}

pub(super) struct SoloSetup {
    menu: Menu,
    daily: bool,
    settings: Settings,
}

impl SoloSetup {
    pub fn new(daily: bool, context: &Context) -> SoloSetup {
        SoloSetup { menu: Menu::default(), daily, settings: Settings::standard(context.choice.game) }
    }

    fn items(&self) -> Vec<Item<Field>> {
        let Settings { game, fours, start_tiles, winning_tile, swaps } = self.settings;
        let mut items = vec![Item::new(Field::Start, "Play"), Item::value(Field::Game, "Game", game)];
        match game.merging() {
            _ if self.daily => {}
            Some(_) => items.extend([
                Item::value(Field::Fours, "New tiles that are a 4", format!("{fours}%")),
                Item::value(Field::StartTiles, "Starting tiles", start_tiles),
                Item::value(Field::WinningTile, "Winning tile", winning_tile),
            ]),
            None => items.push(Item::value(
                Field::Swaps,
                "Swaps",
                swaps.map_or("endless".into(), |swaps| swaps.to_string()),
            )),
        }
        items
    }
}

impl Screen for SoloSetup {
    fn title(&self, _: &Context) -> String {
        if self.daily { "Daily puzzle" } else { "Solo" }.into()
    }

    fn draw(&self, _: &Context, canvas: &mut Canvas, areas: Areas) {
        let note = match self.daily {
            true => "Everyone gets the same puzzle today. A new one comes at midnight UTC.",
            false => "Your game is saved after every move, and goes on from there unless you change a setting here.",
        };
        draw_form(canvas, areas.body, &self.menu, &self.items(), [explain_game(self.settings.game), note]);
    }

    fn hints(&self, _: &Context) -> Hints {
        menu_hints()
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Next {
        let Some(outcome) = self.menu.act(action, &self.items()) else { return Next::unless_back(action) };
        let settings = &mut self.settings;
        let Outcome::Adjusted(field, forward) = outcome else {
            return Next::push(SoloScreen::open(*settings, None, self.daily, context));
        };
        match field {
            Field::Start | Field::Game => {
                ChoiceRow::Game.step(context, forward);
                *settings = Settings::standard(context.choice.game);
            }
            Field::Fours => settings.fours = cycle(&[0, 10, 25, 50, 75, 100], settings.fours, forward),
            Field::StartTiles => settings.start_tiles = cycle(&[1, 2, 3, 4, 6, 8, 12], settings.start_tiles, forward),
            Field::WinningTile => {
                settings.winning_tile =
                    cycle(&Vec::from_iter((5..=17).map(|power| 1 << power)), settings.winning_tile, forward);
            }
            Field::Swaps => settings.swaps = cycle(&[Some(30), None], settings.swaps, forward),
        }
        Next::Stay
    }
}
