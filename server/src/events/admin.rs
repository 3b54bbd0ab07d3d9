//! What the host can ask of a running server.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tileduel_shared::protocol::TournamentPlan;
use tileduel_shared::{Name, Text, TournamentId};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Command {
    Players,
    Matches,
    Bans,
    Kick(Name),
    /// Bans the name, and the address that it is connected from.
    Ban(Name),
    Unban(Name),
    Mute(Name),
    Unmute(Name),
    Announce(Text),
    /// Lets the next token take a name whose own is lost.
    Free(Name),
    /// Copies the SQLite database to a new file.
    Backup(PathBuf),
    Tournaments,
    OpenTournament(TournamentPlan),
    CancelTournament(TournamentId),
    RemoveEntrant(TournamentId, Name),
}
