//! The menu rows with which a host sets up the next match.

use tileduel_shared::bots::Level;
use tileduel_shared::protocol::{MAX_SERIES_WINS, PartySettings};
use tileduel_shared::versus::royale::MOST_PLAYERS;
use tileduel_shared::{Game, Mode};

use crate::screens::choosing::level_in_words;
use crate::widgets::{Item, cycle};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Setting {
    Game,
    Mode,
    Wins,
    Bots,
    Level,
    Listed,
}

pub(super) fn items(settings: PartySettings) -> Vec<Item<Setting>> {
    let mut items = vec![
        Item::value(Setting::Game, "Game", settings.game),
        Item::value(Setting::Mode, "Mode", settings.mode),
        Item::value(Setting::Wins, "Duels: first to", settings.wins),
        Item::value(Setting::Bots, "Bots", settings.bots),
    ];
    items.extend((settings.bots > 0).then(|| Item::value(Setting::Level, "Level", level_in_words(settings.level))));
    items.push(Item::value(Setting::Listed, "In the lobby", if settings.public { "listed" } else { "hidden" }));
    items
}

impl Setting {
    pub fn step(self, mut settings: PartySettings, forward: bool) -> PartySettings {
        match self {
            Setting::Game => settings.game = cycle(Game::ALL, settings.game, forward),
            Setting::Mode => settings.mode = cycle(Mode::ALL, settings.mode, forward),
            Setting::Wins => settings.wins = cycle(&Vec::from_iter(1..=MAX_SERIES_WINS), settings.wins, forward),
            Setting::Bots => settings.bots = cycle(&Vec::from_iter(0..MOST_PLAYERS as u8), settings.bots, forward),
            Setting::Level => settings.level = cycle(&Level::ALL, settings.level, forward),
            Setting::Listed => settings.public = !settings.public,
        }
        settings
    }
}
