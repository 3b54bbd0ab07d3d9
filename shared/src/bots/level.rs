//! The five strengths of the built-in opponent.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Invalid, Name};

/// From 1, which a newcomer beats, to 5.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "u8")]
pub struct Level(u8);

impl Level {
    pub const ALL: [Level; 5] = [Level(1), Level(2), Level(3), Level(4), Level(5)];

    pub fn number(self) -> u8 {
        self.0
    }

    /// The name that this bot plays under. It says that it is a bot, wherever it is shown.
    pub fn name(self) -> Name {
        let name = ["Pebble", "Flint", "Quartz", "Granite", "Diamond"][usize::from(self.0 - 1)];
        Name::fitting(&format!("{name} (bot {self})"))
    }

    /// The names of up to 15 bots of this level in one match, short enough for a small board.
    #[doc(hidden)]
    pub fn names(self) -> impl Iterator<Item = Name> {
        const OTHERS: &str = "Agate Beryl Coral Emery Gneiss Halite Iolite Jade Lapis Mica Onyx Ruby Slate Topaz";
        let others = OTHERS.split(' ').map(move |name| Name::fitting(&format!("{name} (bot {self})")));
        std::iter::once(self.name()).chain(others)
    }

    /// The level, if this is one of [`Level::names`]. A server gives none of them to a new player.
    #[doc(hidden)]
    pub fn of_bot(name: &Name) -> Option<Level> {
        let level: Level = name.strip_suffix(')')?.rsplit_once(" (bot ")?.1.parse().ok()?;
        level.names().any(|own| own == *name).then_some(level)
    }
}

impl TryFrom<u8> for Level {
    type Error = Invalid;

    fn try_from(number: u8) -> Result<Level, Invalid> {
        if !(1..=5).contains(&number) {
            return Err(Invalid::new("a bot's level is 1 to 5"));
        }
        Ok(Level(number))
    }
}

impl FromStr for Level {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Level, Invalid> {
        Level::try_from(typed.trim().parse::<u8>().unwrap_or(0))
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_built_in_name_gives_its_level_and_no_other_name_does() {
        for level in Level::ALL {
            for name in level.names() {
                assert_eq!(Level::of_bot(&name), Some(level), "{name}");
            }
        }
        for other in ["ada", "ada (bot 1)", "Pebble (bot 2)", "Agate (bot 6)"] {
            assert_eq!(Level::of_bot(&Name::fitting(other)), None, "{other}");
        }
    }
}
