//! What a player can set in the config file.

use std::path::PathBuf;

use serde::Deserialize;
use tileduel_shared::Name;

use crate::input::ConfigKeys;
use crate::{Address, ThemeName};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Config {
    pub name: Option<Name>,
    pub server: Option<Address>,
    /// A PEM file of the certificates to trust in place of the system's.
    pub ca: Option<PathBuf>,
    pub theme: Option<ThemeName>,
    pub ascii: Option<bool>,
    pub animation: Option<bool>,
    pub bell: Option<bool>,
    pub(crate) mouse: Option<bool>,
    pub(crate) keys: ConfigKeys,
    /// Why the file was passed over, which the player is told.
    #[doc(hidden)]
    #[serde(skip)]
    pub warning: Option<String>,
}
