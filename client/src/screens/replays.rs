//! The replays of the player's own latest games.

use tileduel_shared::Side;
use tileduel_shared::replay::{Replay, VersusReplay};

use super::{Areas, Hints, Next, Screen, menu_hints, viewer};
use crate::calendar::date;
use crate::context::Context;
use crate::input::Action;
use crate::widgets::{Canvas, Item, Menu, Outcome, centred, row};
use crate::words::royale_outcome;

const LISTED: usize = 100;

pub(super) struct Replays {
    menu: Menu,
    items: Vec<Item<Replay>>,
}

impl Replays {
    pub fn new(context: &mut Context) -> Replays {
        let item = |replay: Replay| {
            let label = match &replay {
                Replay::Versus(versus) => describe(versus),
                Replay::Solo(solo) => format!("{} solo: {}", solo.settings.game, solo.score),
                Replay::Royale(royale) => {
                    format!("{} {} Royale: {}", royale.setup.game, royale.setup.mode, royale_outcome(royale))
                }
                _ => return None,
            };
            let played_at = replay.played_at();
            Some(Item::new(replay, label).detail(date(played_at)))
        };
        Replays {
            menu: Menu::default(),
            items: context.store.replays().latest(LISTED).into_iter().filter_map(item).collect(),
        }
    }
}

/// The scores come last, as long names may leave no room for them.
fn describe(versus: &VersusReplay) -> String {
    let first = versus.outcome.winner.unwrap_or(Side::First);
    let verb = if versus.outcome.winner.is_some() { "beat" } else { "drew with" };
    let names = format!("{} {verb} {}", versus.names[first], versus.names[first.other()]);
    let scores = format!("{} to {}", versus.scores[first], versus.scores[first.other()]);
    format!("{} {}: {names}, {scores}", versus.setup.game, versus.setup.mode)
}

impl Screen for Replays {
    fn title(&self, _: &Context) -> String {
        "Replays".into()
    }

    fn draw(&self, _: &Context, canvas: &mut Canvas, areas: Areas) {
        let inside = canvas.panel(centred(areas.body, 90, 34), "Your latest games");
        self.menu.draw(canvas, inside, &self.items);
        if self.items.is_empty() {
            canvas.centre(row(inside, inside.height / 2), "Every game that you finish appears here.", canvas.theme.dim);
        }
    }

    fn hints(&self, _: &Context) -> Hints {
        menu_hints()
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Next {
        match self.menu.act(action, &self.items) {
            Some(Outcome::Chosen(replay)) => viewer(replay, context),
            _ => Next::unless_back(action),
        }
    }
}
