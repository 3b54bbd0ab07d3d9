//! The menu rows for game, mode and level, and the few lines that explain each choice.

use tileduel_shared::bots::Level;
use tileduel_shared::{Game, Mode};

use crate::context::{Choice, Context};
use crate::widgets::{Item, cycle};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ChoiceRow {
    Game,
    Mode,
    Level,
}

impl ChoiceRow {
    pub fn item<T>(self, choice: Choice, id: impl Fn(ChoiceRow) -> T) -> Item<T> {
        const LEVELS: [&str; 5] = ["beginner", "casual", "steady", "strong", "expert"];
        match self {
            ChoiceRow::Game => Item::value(id(self), "Game", choice.game),
            ChoiceRow::Mode => Item::value(id(self), "Mode", choice.mode),
            ChoiceRow::Level => {
                let strength = LEVELS[usize::from(choice.level.number() - 1)];
                Item::value(id(self), "Bot", format!("{} {strength}", choice.level))
            }
        }
    }

    pub fn step(self, context: &mut Context, forward: bool) {
        let games = context.games();
        let choice = &mut context.choice;
        match self {
            ChoiceRow::Game => choice.game = cycle(&games, choice.game, forward),
            ChoiceRow::Mode => choice.mode = cycle(Mode::ALL, choice.mode, forward),
            ChoiceRow::Level => choice.level = cycle(&Level::ALL, choice.level, forward),
        }
    }
}

pub(crate) fn explain_game(game: Game) -> &'static str {
    match game {
        Game::Classic => "Slide the tiles. Equal neighbours merge into their sum, once a move.",
        Game::Chain => "Like 2048, but a merged tile goes on merging: 2 2 4 becomes 8 in one move.",
        _ => "Swap neighbouring gems to line up three or more. Select a gem, then press a direction; or click or drag.",
    }
}

pub(super) fn explain_mode(game: Game, mode: Mode) -> &'static str {
    match (mode, game.merging()) {
        (Mode::Battle, Some(_)) => {
            "The last player with a life wins. A full board that cannot move costs one of your three. Merging to 64 \
             or more throws stones, which clog your opponent's board. The clock throws some too, and so does idling."
        }
        (Mode::Battle, None) => {
            "The last player with health wins. Four in a line or a chain attacks your opponent's 300. Any line \
             cancels damage that is on its way to you. A swap that makes no line freezes you for a second."
        }
        (_, Some(_)) => "No attacks: the first to make 1024 wins. If you run out of moves, your score stands.",
        (_, None) => "No attacks: the first to 1,500 points wins. A swap that makes no line freezes you for a second.",
    }
}

/// What can be read during the countdown.
pub(super) fn goal(game: Game, mode: Mode) -> &'static str {
    match (mode, game.merging()) {
        (Mode::Battle, Some(_)) => "Merge to 64 to attack. A stuck board costs a life",
        (Mode::Battle, None) => "Fours and chains attack; threes only cancel",
        (_, Some(_)) => "The first to make 1024 wins",
        (_, None) => "The first to 1,500 points wins",
    }
}
