//! The menu rows for game, mode and level, and the few lines that explain each choice.

use tileduel_shared::bots::Level;
use tileduel_shared::gems::Clearing;
use tileduel_shared::tiles::Merging;
use tileduel_shared::versus::royale::MOST_PLAYERS;
use tileduel_shared::{Family, Game, Mode};

use crate::context::{Choice, Context};
use crate::widgets::{Item, cycle};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ChoiceRow {
    Game,
    Mode,
    Level,
    Players,
}

impl ChoiceRow {
    pub fn item<T>(self, choice: Choice, id: impl Fn(ChoiceRow) -> T) -> Item<T> {
        match self {
            ChoiceRow::Game => Item::value(id(self), "Game", choice.game),
            ChoiceRow::Mode => Item::value(id(self), "Mode", choice.mode),
            ChoiceRow::Level => Item::value(id(self), "Bot", level_in_words(choice.level)),
            ChoiceRow::Players if choice.players == 2 => Item::value(id(self), "Players", "2, a duel"),
            ChoiceRow::Players => Item::value(id(self), "Players", format!("{}, a Royale", choice.players)),
        }
    }

    pub fn step(self, context: &mut Context, forward: bool) {
        let games = context.games();
        let choice = &mut context.choice;
        match self {
            ChoiceRow::Game => choice.game = cycle(&games, choice.game, forward),
            ChoiceRow::Mode => choice.mode = cycle(Mode::ALL, choice.mode, forward),
            ChoiceRow::Level => choice.level = cycle(&Level::ALL, choice.level, forward),
            ChoiceRow::Players => {
                choice.players = cycle(&Vec::from_iter(2..=MOST_PLAYERS as u8), choice.players, forward)
            }
        }
    }
}

pub(super) fn level_in_words(level: Level) -> String {
    const LEVELS: [&str; 5] = ["beginner", "casual", "steady", "strong", "expert"];
    format!("{level} {}", LEVELS[usize::from(level.number() - 1)])
}

pub(crate) fn explain_game(game: Game) -> &'static str {
    match game.family() {
        Family::Tiles(Merging::Once) => "Slide the tiles. Equal neighbours merge into their sum, once a move.",
        Family::Tiles(_) => "Like 2048, but a merged tile goes on merging: 2 2 4 becomes 8 in one move.",
        Family::Gems(Clearing::Plain) => {
            "Swap neighbouring gems to line up three or more. Select a gem, then press a direction; or click or drag."
        }
        Family::Gems(Clearing::Blast) => {
            "Like match-3, but four or five in a line, an L or a T leaves a special gem. Save two, and swap them \
             together for a huge blast."
        }
    }
}

pub(super) fn explain_mode(game: Game, mode: Mode) -> &'static str {
    match (mode, game.family()) {
        (Mode::Battle, Family::Tiles(_)) => {
            "The last player with a life wins. A full board that cannot move costs one of your three. Merging to 64 \
             or more throws stones, which clog your opponent's board. The clock throws some too, and so does idling."
        }
        (Mode::Battle, Family::Gems(Clearing::Plain)) => {
            "The last player with health wins. Four in a line or a chain attacks your opponent's 300. Any line \
             cancels damage that is on its way to you. A swap that makes no line freezes you for a second."
        }
        (Mode::Battle, Family::Gems(Clearing::Blast)) => {
            "The last player with health wins. Blasts and chains attack your opponent's 1,000, and any line cancels \
             damage on its way to you. A swap spends a charge, which comes back in 2.5 s: there is time to plan."
        }
        (_, Family::Tiles(_)) => "No attacks: the first to make 1024 wins. If you run out of moves, your score stands.",
        (_, Family::Gems(Clearing::Plain)) => {
            "No attacks: the first to 1,500 points wins. A swap that makes no line freezes you for a second."
        }
        (_, Family::Gems(Clearing::Blast)) => {
            "No attacks: the first to 2,000 points wins. A swap spends a charge, which comes back in 2.5 s: there is \
             time to plan."
        }
    }
}

pub(super) fn explain_royale(mode: Mode) -> &'static str {
    match mode {
        Mode::Battle => {
            "The last board standing wins. Your attacks go to one marked rival, who changes every 10 s. From 1:00 \
             the clock presses ever harder."
        }
        _ => "No attacks: places go by finishing time, and it closes 30 s after the first finisher.",
    }
}

/// What can be read during the countdown.
pub(super) fn goal(game: Game, mode: Mode) -> &'static str {
    match (mode, game.family()) {
        (Mode::Battle, Family::Tiles(_)) => "Merge to 64 to attack. A stuck board costs a life",
        (Mode::Battle, Family::Gems(Clearing::Plain)) => "Fours and chains attack; threes only cancel",
        (Mode::Battle, Family::Gems(Clearing::Blast)) => "Make special gems, and swap two together to hit hardest",
        (_, Family::Tiles(_)) => "The first to make 1024 wins",
        (_, Family::Gems(Clearing::Plain)) => "The first to 1,500 points wins",
        (_, Family::Gems(Clearing::Blast)) => "The first to 2,000 points wins",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::widgets::Goal;

    #[test]
    fn each_mode_is_explained_with_the_number_that_decides_it() {
        for (&game, &mode) in Game::ALL.iter().flat_map(|game| Mode::ALL.iter().map(move |mode| (game, mode))) {
            let number = match Goal::of(game, mode) {
                Goal::Lives => "three".into(),
                Goal::Health(number) | Goal::Tile(number) | Goal::Points(number) => number.to_string(),
            };
            assert!(explain_mode(game, mode).replace(',', "").contains(&number), "{game} {mode}");
            assert!(mode == Mode::Battle || goal(game, mode).replace(',', "").contains(&number), "{game}");
        }
    }
}
