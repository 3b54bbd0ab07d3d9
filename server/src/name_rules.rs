//! Which names a newcomer may not take.

use tileduel_shared::Name;
use tileduel_shared::bots::Level;

use crate::events::{NewName, Target};
use crate::identity::{NameSkeleton, erased_name, is_guests};

const TITLES: [&str; 3] = ["admin", "host", "moderator"];

pub(crate) struct NameRules {
    /// Nobody has ever had one of these.
    servers_own: Vec<NameSkeleton>,
    /// Whoever has one of these keeps it.
    reserved: Vec<NameSkeleton>,
    forbidden_words: Vec<[String; 2]>,
}

impl NameRules {
    pub fn new(forbidden_words: &[Name]) -> NameRules {
        let bots = Level::ALL.into_iter().flat_map(Level::names);
        let reserved = TITLES.map(Name::fitting).into_iter().chain([erased_name()]).chain(bots);
        NameRules {
            servers_own: Level::ALL.iter().map(|level| NameSkeleton::of(&level.name())).collect(),
            reserved: reserved.map(|name| NameSkeleton::of(&name)).collect(),
            forbidden_words: forbidden_words.iter().map(letters_of).collect(),
        }
    }

    /// Whether a name would pass for a guest's, or for the built-in bot's in a duel.
    pub fn is_servers_own(&self, name: &Name) -> bool {
        let skeleton = NameSkeleton::of(name);
        is_guests(name) || self.servers_own.iter().any(|own| own.is_like(&skeleton))
    }

    /// Whether even the host may not give it to anyone.
    pub fn is_never_a_players(&self, name: &Name) -> bool {
        let is_erased = NameSkeleton::of(name).is_like(&NameSkeleton::of(&erased_name()));
        self.is_servers_own(name) || is_erased || Level::of_bot(name).is_some() || is_address(name)
    }

    pub fn for_newcomer(&self, name: &Name) -> NewName {
        let (skeleton, letters) = (NameSkeleton::of(name), letters_of(name));
        let is_in_name =
            |word: &[String; 2]| word.iter().zip(&letters).any(|(word, name)| !word.is_empty() && name.contains(word));

        if self.forbidden_words.iter().any(is_in_name) {
            NewName::Forbidden
        } else if is_address(name) || self.reserved.iter().any(|reserved| reserved.is_like(&skeleton)) {
            NewName::Reserved
        } else {
            NewName::Allowed
        }
    }
}

/// The host could not ban a name that reads as an address.
fn is_address(name: &Name) -> bool {
    !matches!(name.parse(), Ok(Target::Name(_)))
}

/// Without case, look-alikes, spaces and punctuation.
fn letters_of(name: &Name) -> [String; 2] {
    name.looks().map(|look| look.replace(|c: char| c.is_ascii_punctuation(), ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_found_in_any_disguise_and_a_title_only_as_the_whole_name() {
        let rules = NameRules::new(&["Troll", "--"].map(Name::fitting));
        for (names, expected) in [
            (&["troll", "xXTR0LLXx", "t.r.o.l.l", "tr oll 7", "trоll"][..], NewName::Forbidden),
            (&["admin", "HOST", "mоderator", "Agate (bot 1)", "(erased)", "10.0.0.0/8"], NewName::Reserved),
            (&["ghost", "admin-2", "toll", "a--b"], NewName::Allowed),
        ] {
            for name in names {
                assert_eq!(rules.for_newcomer(&Name::fitting(name)), expected, "{name}");
            }
        }
    }
}
