//! The commands and flags of `tileduel admin`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use tileduel_server::internals::Target;
use tileduel_shared::{Game, Mode, Name, TournamentId};

#[derive(Args)]
pub struct AdminArgs {
    #[command(flatten)]
    pub place: DataArgs,
    #[command(subcommand)]
    pub command: AdminCommand,
}

#[derive(Args)]
#[command(next_help_heading = "Which server")]
pub struct DataArgs {
    /// The server's data directory [default: your own if you have one, or else /var/lib/tileduel]
    #[arg(long, value_name = "DIR", env = "TILEDUEL_DATA", global = true)]
    pub data: Option<PathBuf>,
    /// The server's config file, to find the data directory in
    #[arg(long, value_name = "FILE", env = "TILEDUEL_CONFIG", global = true)]
    pub config: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum AdminCommand {
    /// List who is connected
    Players,
    /// List the live matches
    Matches,
    /// List the servers of a cluster, with their load
    Servers,
    /// Show when a name was here and from where, or who has come from an address
    Whois {
        #[arg(value_name = "NAME_OR_ADDRESS")]
        target: Target,
    },
    /// Tell everyone something
    Announce {
        #[arg(required = true)]
        words: Vec<String>,
    },
    /// Disconnect a player, who resigns any match
    Kick {
        name: Name,
        /// The player is shown it
        #[arg(long, value_name = "TEXT")]
        reason: Option<String>,
    },
    /// Keep a name with its address, an address or a network out of chat
    Mute(SanctionArgs),
    /// Lift a mute
    Unmute {
        #[arg(value_name = "NAME_OR_ADDRESS")]
        target: Target,
    },
    /// List who is muted
    Mutes,
    /// Keep a name with its address, an address or a network off the server
    Ban(SanctionArgs),
    /// Lift a ban
    Unban {
        #[arg(value_name = "NAME_OR_ADDRESS")]
        target: Target,
    },
    /// List who is banned
    Bans,
    /// Name, dismiss or list those who can mute, kick and ban from the client
    #[command(subcommand)]
    Moderator(ModeratorCommand),
    /// Make a name's matches unrated, which gives its opponents their points back
    Void { name: Name },
    /// Change a name everywhere
    Rename { name: Name, new_name: Name },
    /// Free a name whose token is lost
    Free { name: Name },
    /// Print all that is kept about a player, as JSON
    Export { name: Name },
    /// Remove a player everywhere; their matches stay, as those of "(erased)"
    Erase {
        name: Name,
        /// Go ahead: it cannot be undone
        #[arg(long)]
        yes: bool,
    },
    /// Open, list or call off tournaments
    #[command(subcommand)]
    Tournament(TournamentCommand),
    /// Read the config and the certificate again
    Reload,
    /// Write the database and the SSH host key to a new file
    Backup { file: PathBuf },
    /// Put a backup in place, while the server is stopped
    Restore { file: PathBuf },
}

#[derive(Args)]
pub struct SanctionArgs {
    /// A name, an address such as 192.0.2.55, or a network such as 192.0.2.0/24
    #[arg(value_name = "NAME_OR_ADDRESS")]
    pub target: Target,
    /// The player is shown it
    #[arg(long, value_name = "TEXT")]
    pub reason: Option<String>,
    /// Such as 10m, 2h, 7d or 1w [default: for good]
    #[arg(long = "for", value_name = "LENGTH", value_parser = seconds_of)]
    pub seconds: Option<u64>,
    /// Leave the name's address alone, as others share it
    #[arg(long)]
    pub spare_address: bool,
}

fn seconds_of(typed: &str) -> Result<u64, &'static str> {
    let length = humantime::parse_duration(typed.trim().to_lowercase().as_str());
    length.map(|length| length.as_secs()).map_err(|_| "write a length with its unit, such as 10m, 2h, 7d or 1w")
}

#[derive(Subcommand)]
pub enum ModeratorCommand {
    /// Make a player a moderator
    Add { name: Name },
    /// Take that back
    Remove { name: Name },
    /// List the moderators
    List,
}

#[derive(Subcommand)]
pub enum TournamentCommand {
    /// Open one, and print its id and its code
    Open(TournamentArgs),
    /// List those that are on or to come
    List,
    /// Call one off
    Cancel { id: TournamentId },
    /// Put an entrant out for good
    Remove { id: TournamentId, name: Name },
}

#[derive(Args)]
pub struct TournamentArgs {
    /// 1 to 40 columns
    #[arg(required = true)]
    pub name: Vec<String>,
    /// 2048, chain, match3 or blast
    #[arg(long, value_name = "G", default_value = "2048")]
    pub game: Game,
    /// battle or race
    #[arg(long, value_name = "M", default_value = "battle")]
    pub mode: Mode,
    /// How long it lasts, from 5 to 180
    #[arg(long, value_name = "N", default_value = "30")]
    pub minutes: u32,
    /// In how many minutes it starts
    #[arg(long, value_name = "MINUTES", default_value = "5")]
    pub starts_in: u32,
    /// List it nowhere, so that it takes its code to find it
    #[arg(long)]
    pub private: bool,
    /// Rate its matches
    #[arg(long)]
    pub rated: bool,
    /// Let guests enter
    #[arg(long)]
    pub guests: bool,
    /// Let declared bots enter
    #[arg(long)]
    pub bots: bool,
}
