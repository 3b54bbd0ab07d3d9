//! What the host can ask of a running server.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tileduel_shared::protocol::TournamentPlan;
use tileduel_shared::{Game, Name, Text, TournamentId};

use super::{LastSeen, NameChange, Order, Penalty, Target};
use crate::identity::{Account, TokenHash};
use crate::network::Network;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Command {
    Players,
    Matches,
    Bans,
    Kick(Name),
    /// Bans the name, and the address that it last came from.
    Ban(Name),
    Unban(Name),
    Mute(Name),
    Unmute(Name),
    Announce(Text),
    /// Lets the next token take a name whose own is lost.
    Free(Name),
    /// Copies the database and the SSH host key to a new file.
    Backup(PathBuf),
    Tournaments,
    OpenTournament(TournamentPlan),
    CancelTournament(TournamentId),
    RemoveEntrant(TournamentId, Name),
    Mutes,
    /// With the reason that the player is shown.
    KickFor(Name, Text),
    #[doc(hidden)]
    Impose(Order),
    #[doc(hidden)]
    Lift(Penalty, Target),
    Moderators,
    AddModerator(Name),
    RemoveModerator(Name),
    Whois(Name),
    #[doc(hidden)]
    WhoisAt(Network),
    /// From the first to the second.
    Rename(Name, Name),
    Erase(Name),
    /// Makes all of a name's matches unrated.
    Void(Name),
    Reload,
    /// The answer to these two is followed by a file.
    #[doc(hidden)]
    SendBackup,
    #[doc(hidden)]
    SendExport(Name),
    /// Lists the servers of a cluster, with their load.
    Servers,
}

/// The lobby's share of a command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum HostRequest {
    /// One that needs nothing from the database.
    Command(Command),
    Impose(Order, Option<LastSeen>),
    /// Asks what someone is doing, and which sanctions they are under.
    Whereabouts(LastSeen),
    /// The name, if its holder is a moderator from here on.
    Moderator(TokenHash, Option<Name>),
    Freed(Name),
    NameChanged(NameChange),
    /// The ratings that these players have, now that this name's matches are void.
    Voided(Name, Vec<(Account, Vec<(Game, i32)>)>),
}
