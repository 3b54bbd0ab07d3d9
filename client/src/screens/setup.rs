//! Choosing what to play: against a bot, or solo.

use ratatui::layout::Rect;
use tileduel_shared::solo::Settings;

use super::choosing::{ChoiceRow, explain_game, explain_mode, explain_royale};
use super::lesson::{self, Lesson};
use super::{Areas, Hints, Next, Screen, SoloScreen, Sprint, against_bots, menu_hints, sprint};
use crate::context::{Choice, Context};
use crate::input::Action;
use crate::widgets::{Canvas, Item, Menu, Outcome, below, centred, cycle, row};

/// A menu, with paragraphs under it.
pub(super) fn draw_form<T>(canvas: &mut Canvas, body: Rect, menu: &Menu, items: &[Item<T>], notes: &[&str]) {
    let area = centred(body, 64, 19);
    let menu_rows = items.len() as u16 + 2;
    let inside = canvas.panel(centred(Rect { height: menu_rows, ..area }, 44, u16::MAX), "");
    menu.draw(canvas, inside, items);
    let mut rest = below(area, menu_rows);
    for note in notes {
        rest = canvas.paragraph(below(rest, 1), note, canvas.theme.text);
    }
}

fn offers_lesson(context: &Context) -> bool {
    lesson::is_worth_offering(context.choice.game, context.choice.mode, context)
}

#[derive(Default)]
pub(super) struct BotSetup {
    menu: Menu,
}

fn bot_items(context: &Context) -> Vec<Item<Option<ChoiceRow>>> {
    let rows = [ChoiceRow::Game, ChoiceRow::Mode, ChoiceRow::Level, ChoiceRow::Players]
        .map(|row| row.item(context.choice, Some));
    [Item::new(None, "Start")].into_iter().chain(rows).collect()
}

impl Screen for BotSetup {
    fn title(&self, _: &Context) -> String {
        "Play a bot".into()
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, areas: Areas) {
        let Choice { game, mode, players, .. } = context.choice;
        let notes = [explain_game(game), if players == 2 { explain_mode(game, mode) } else { explain_royale(mode) }];
        draw_form(canvas, areas.body, &self.menu, &bot_items(context), &notes);
        if offers_lesson(context) {
            let line = row(areas.body, (areas.body.height + 19) / 2 - 2);
            lesson::draw_offer(context, canvas, line, "New to this Battle? Learn it by playing, in a minute.");
        }
    }

    fn hints(&self, _: &Context) -> Hints {
        menu_hints()
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Next {
        match action {
            Action::Yes if offers_lesson(context) => return Next::push(Lesson::new(context.choice.game, context)),
            Action::New if offers_lesson(context) => lesson::decline(context),
            _ => {}
        }
        match self.menu.act(action, &bot_items(context)) {
            Some(Outcome::Adjusted(Some(row), forward)) => row.step(context, forward),
            Some(_) => return Next::Push(against_bots(context.choice.challenge(), context)),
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
    Sprint,
}

pub(super) struct SoloSetup {
    menu: Menu,
    settings: Settings,
}

impl SoloSetup {
    pub fn new(context: &Context) -> SoloSetup {
        SoloSetup { menu: Menu::default(), settings: Settings::standard(context.choice.game) }
    }

    fn items(&self) -> Vec<Item<Field>> {
        let Settings { game, fours, start_tiles, winning_tile, swaps } = self.settings;
        let mut items = vec![Item::new(Field::Start, "Play"), Item::value(Field::Game, "Game", game)];
        match game.merging() {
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
        items.push(Item::new(Field::Sprint, "Sprint").detail(format!("for time, to {}", sprint::goal_in_words(game))));
        items
    }
}

impl Screen for SoloSetup {
    fn title(&self, _: &Context) -> String {
        "Solo".into()
    }

    fn draw(&self, _: &Context, canvas: &mut Canvas, areas: Areas) {
        let note = "Your game is saved after every move, and goes on from there unless you change a setting here.";
        draw_form(canvas, areas.body, &self.menu, &self.items(), &[explain_game(self.settings.game), note]);
    }

    fn hints(&self, _: &Context) -> Hints {
        menu_hints()
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Next {
        let Some(outcome) = self.menu.act(action, &self.items()) else { return Next::unless_back(action) };
        let settings = &mut self.settings;
        let (field, forward) = match outcome {
            Outcome::Chosen(Field::Sprint) => return Next::push(Sprint::new(settings.game, context)),
            Outcome::Chosen(_) => return Next::push(SoloScreen::open(*settings, None, false, context)),
            Outcome::Adjusted(field, forward) => (field, forward),
        };
        match field {
            Field::Start | Field::Sprint => {}
            Field::Game => {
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
