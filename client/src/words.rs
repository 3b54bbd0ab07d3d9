//! Small turns of phrase that several screens share.

use tileduel_shared::protocol::{Party, Player, Tournament};
use tileduel_shared::replay::RoyaleReplay;
use tileduel_shared::solo::Solo;

use crate::story::{Jam, Origin};

const IDLE_WARNING_MS: u32 = 2_000;

/// Such as `1 stone` or `3 stones`.
pub(crate) fn counted(count: impl Into<u64>, one: &str, many: &str) -> String {
    let count = count.into();
    format!("{count} {}", if count == 1 { one } else { many })
}

/// A place, such as `1st` or `12th`.
pub(crate) fn ordinal(place: usize) -> String {
    let ending = match place % 10 {
        _ if (11..=13).contains(&(place % 100)) => "th",
        1 => "st",
        2 => "nd",
        3 => "rd",
        _ => "th",
    };
    format!("{place}{ending}")
}

/// Such as `bo won, of 8`.
pub(crate) fn royale_outcome(replay: &RoyaleReplay) -> String {
    let winners = replay.names.iter().zip(&replay.places).filter(|&(_, &place)| place == 1);
    let names: Vec<&str> = winners.map(|(name, _)| short_name(name)).collect();
    let who = if replay.reason.is_abort() { "nobody".into() } else { names.join(" and ") };
    format!("{who} won, of {}", replay.names.len())
}

/// How a party's series stands, once one of its matches has been won.
pub(crate) fn series_standing(party: &Party) -> Option<String> {
    let series = party.series.as_ref().filter(|series| series.wins != [0; 2])?;
    let first = usize::from(series.wins[1] > series.wins[0]);
    let (leader, score) =
        (short_name(&series.names[first]), format!("{}-{}", series.wins[first], series.wins[1 - first]));
    Some(match series.winner {
        Some(_) => format!("{leader} wins the series {score}!"),
        None if series.wins[0] == series.wins[1] => format!("Level at {score}, first to {}.", party.settings.wins),
        None => format!("{leader} leads {score}, first to {}.", party.settings.wins),
    })
}

/// Such as `3rd of 12, with 8 points`.
pub(crate) fn own_standing(tournament: &Tournament) -> Option<String> {
    let own = tournament.you.as_ref()?;
    let points = counted(own.points, "point", "points");
    Some(format!("{} of {}, with {points}", ordinal(own.place as usize), tournament.entrants))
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

    /// Whichever opponent in a Royale.
    pub fn rival() -> Person {
        Person::new("a rival", false)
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
