//! Small turns of phrase that several screens share.

use tileduel_shared::protocol::Player;
use tileduel_shared::solo::Solo;

use crate::story::{Jam, Origin};

const IDLE_WARNING_MS: u32 = 2_000;

/// Such as `1 stone` or `3 stones`.
pub(crate) fn counted(count: impl Into<u64>, one: &str, many: &str) -> String {
    let count = count.into();
    format!("{count} {}", if count == 1 { one } else { many })
}

/// A sentence to add to the end of a game that gives stars.
pub(crate) fn stars_won(solo: &Solo) -> String {
    solo.stars().map(|stars| format!(" That earns {stars} of 3 stars.")).unwrap_or_default()
}

/// How a sentence speaks of one player.
#[derive(Clone)]
pub(crate) struct Person {
    /// `None` for whoever is reading.
    name: Option<String>,
}

impl Person {
    pub fn new(name: &str, is_you: bool) -> Person {
        Person { name: (!is_you).then(|| short_name(name).into()) }
    }

    pub fn of(player: &Player, is_you: bool) -> Person {
        Person::new(&player.name, is_you)
    }

    pub fn who(&self) -> &str {
        self.name.as_deref().unwrap_or("you")
    }

    pub fn whose(&self) -> String {
        self.name.as_ref().map_or("your".into(), |name| format!("{name}'s"))
    }

    /// To begin a sentence with. A name keeps its case.
    pub fn subject(&self) -> &str {
        self.name.as_deref().unwrap_or("You")
    }

    pub fn was(&self) -> &'static str {
        if self.name.is_some() { "was" } else { "were" }
    }
}

/// A built-in bot's name without its level.
pub(crate) fn short_name(name: &str) -> &str {
    name.split_once(" (bot ").map_or(name, |(short, _)| short)
}

/// What follows "a stone".
pub(crate) fn source(origin: Origin, opponent: &Person) -> String {
    match origin {
        Origin::Opponent => format!("from {}", opponent.who()),
        Origin::Clock => "from the clock".into(),
        Origin::Idle => "for being idle".into(),
        Origin::Unknown => "from earlier".into(),
    }
}

pub(crate) fn why_jammed(jam: &Jam, opponent: &Person) -> String {
    let stones = counted(jam.in_the_way.len() as u64, "stone", "stones");
    match jam.last_stone {
        Some(origin) => format!("A stone {} left no room and no move.", source(origin, opponent)),
        None if jam.in_the_way.is_empty() => "The board filled, and nothing could merge.".into(),
        None => format!("The board filled around {stones}, and nothing could merge."),
    }
}

/// `None` while there is still time.
pub(crate) fn idle_warning(stone_in_ms: u32) -> Option<String> {
    (stone_in_ms <= IDLE_WARNING_MS).then(|| format!("Move! Idle stone in {}", stone_in_ms.div_ceil(1000).max(1)))
}
