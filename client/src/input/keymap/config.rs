//! Reading the `[keys]` table of the config file.

use std::fmt;

use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::{Action, Key, Keymap, TABLE};

/// An action as the config file names it.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Named(Action);

impl TryFrom<String> for Named {
    type Error = String;

    fn try_from(typed: String) -> Result<Named, String> {
        let known = TABLE.iter().find(|(_, name, ..)| name.eq_ignore_ascii_case(typed.trim()));
        let names = || TABLE.iter().map(|&(_, name, ..)| name).collect::<Vec<_>>().join(", ");
        known
            .map(|&(action, ..)| Named(action))
            .ok_or_else(|| format!("\"{typed}\" is no action; choose from {}", names()))
    }
}

/// Reads one key or a list of them, and refuses those that the file has given to another action.
struct Keys<'a>(&'a [Key]);

impl<'de> serde::de::DeserializeSeed<'de> for Keys<'_> {
    type Value = Vec<Key>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Vec<Key>, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Keys<'_> {
    type Value = Vec<Key>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key in quotes, or a list of them")
    }

    fn visit_str<E: Error>(self, typed: &str) -> Result<Vec<Key>, E> {
        match Key::parse(typed) {
            Some(key) if self.0.contains(&key) => {
                Err(E::custom(format!("the key \"{typed}\" is given to two actions")))
            }
            Some(key) => Ok(vec![key]),
            None => Err(E::custom(format!(
                "\"{typed}\" is no key; write one character, or a name such as up, space or tab"
            ))),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<Key>, A::Error> {
        let mut keys = Vec::new();
        while let Some(more) = list.next_element_seed(Keys(self.0))? {
            keys.extend(more);
        }
        Ok(keys)
    }
}

/// The file's keys take the place of an action's own, and are taken from whichever action had them.
impl<'de> Visitor<'de> for Keymap {
    type Value = Keymap;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a table of actions and their keys")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut table: A) -> Result<Keymap, A::Error> {
        let mut chosen = Vec::new();
        while let Some(Named(action)) = table.next_key()? {
            let keys = table.next_value_seed(Keys(&chosen))?;
            self.0.retain(|(key, own)| *own != action && !keys.contains(key));
            self.0.extend(keys.iter().map(|&key| (key, action)));
            chosen.extend(keys);
        }
        // A question must have its answers, so one whose key was taken gets a free digit.
        for answer in [Action::Yes, Action::New] {
            let free = ('1'..='9').map(Key::Char).find(|&digit| self.action(digit).is_none());
            if let Some(digit) = free.filter(|_| self.label(answer).is_empty()) {
                self.0.push((digit, answer));
            }
        }
        Ok(self)
    }
}

impl<'de> Deserialize<'de> for Keymap {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Keymap, D::Error> {
        deserializer.deserialize_map(Keymap::default())
    }
}
