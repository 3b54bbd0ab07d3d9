//! What a moderator does about another player.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Name, Text};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Moderation {
    pub name: Name,
    pub action: ModeratorAction,
    /// The player is shown it. Up to 200 characters.
    #[serde(default)]
    pub reason: Text,
    /// How long a mute or a ban lasts. Without it, for good.
    #[serde(default)]
    pub minutes: Option<u32>,
    /// A mute or a ban is of the name alone, and not of the address that it last came from.
    #[serde(default)]
    pub spare_address: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ModeratorAction {
    Mute,
    Kick,
    Ban,
    Unmute,
    Unban,
}
