//! The themes by name, however it is spelt.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[non_exhaustive]
pub enum ThemeName {
    Dark,
    Light,
    ColourBlind,
    /// No colour at all.
    Mono,
}

impl ThemeName {
    pub(crate) const ALL: &[ThemeName] = &[ThemeName::Dark, ThemeName::Light, ThemeName::ColourBlind, ThemeName::Mono];
}

impl fmt::Display for ThemeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["dark", "light", "colour-blind", "mono"][*self as usize])
    }
}

impl FromStr for ThemeName {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self, Error> {
        match typed.to_lowercase().replace([' ', '-', '_'], "").as_str() {
            "dark" => Ok(ThemeName::Dark),
            "light" => Ok(ThemeName::Light),
            "colourblind" | "colorblind" => Ok(ThemeName::ColourBlind),
            "mono" | "none" | "nocolour" | "nocolor" => Ok(ThemeName::Mono),
            _ => Err(Error::new(format!("\"{typed}\" is no theme; choose dark, light, colour-blind or mono"))),
        }
    }
}

impl TryFrom<String> for ThemeName {
    type Error = Error;

    fn try_from(typed: String) -> Result<Self, Error> {
        typed.parse()
    }
}

impl From<ThemeName> for String {
    fn from(name: ThemeName) -> String {
        name.to_string()
    }
}
