//! Reading the `[keys]` table of the config file.

use std::fmt;

use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::{Action, Key, TABLE};

/// The actions that the file names, each with the keys that take the place of its own.
#[derive(Clone, Debug, Default)]
pub(crate) struct ConfigKeys(pub(super) Vec<(Action, Vec<Key>)>);

impl ConfigKeys {
    /// Whether the file has the last word on this action or this key.
    pub fn sets(&self, action: Action, key: Key) -> bool {
        self.0.iter().any(|(own, keys)| *own == action || keys.contains(&key))
    }
}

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

impl<'de> Visitor<'de> for ConfigKeys {
    type Value = ConfigKeys;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a table of actions and their keys")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut table: A) -> Result<ConfigKeys, A::Error> {
        let mut chosen = Vec::new();
        while let Some(Named(action)) = table.next_key()? {
            let keys = table.next_value_seed(Keys(&chosen))?;
            chosen.extend(&keys);
            self.0.push((action, keys));
        }
        Ok(self)
    }
}

impl<'de> Deserialize<'de> for ConfigKeys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<ConfigKeys, D::Error> {
        deserializer.deserialize_map(ConfigKeys::default())
    }
}
