//! Every command and flag. The help, the completions and the man page are made from this.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use tileduel_client::ThemeName;
use tileduel_shared::bots::Level;
use tileduel_shared::protocol::ClientMessage;
use tileduel_shared::{Game, MatchId, Mode, Name, TournamentId};

use crate::admin::AdminArgs;
use crate::migrate::MigrateArgs;
use crate::serve::ServeArgs;

/// Head-to-head 2048 and match-3 in the terminal. With no command, it opens the home screen.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub display: DisplayArgs,
}

#[derive(Subcommand)]
pub enum Command {
    /// Play alone
    Solo(SoloArgs),
    /// Play on a server, or against a bot
    Play(PlayArgs),
    /// Watch live matches
    Watch(WatchArgs),
    /// Host a server
    Serve(Box<ServeArgs>),
    /// Join a server as a bot
    Bot(BotArgs),
    /// View, check or print a replay
    Replay(ReplayArgs),
    /// Apply the rules to boards, one JSON object a line
    Step,
    /// Moderate, reload or back up the server that runs on this machine
    Admin(AdminArgs),
    /// Move a stopped server's data from SQLite to PostgreSQL
    Migrate(MigrateArgs),
    /// Move your name on a server to another machine
    #[command(subcommand)]
    Identity(IdentityCommand),
    /// Show where the config and data files are
    Paths,
    /// Print the JSON Schema of the protocol
    Schema,
    /// Print completions for a shell
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    /// Print the man page
    Man,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Display")]
pub struct DisplayArgs {
    /// dark, light, colour-blind or mono
    #[arg(long)]
    pub theme: Option<ThemeName>,
    /// Draw with ASCII characters only
    #[arg(long)]
    pub ascii: bool,
    /// Show each move at once
    #[arg(long)]
    pub no_animation: bool,
    /// Read this config file in place of the usual one
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

#[derive(Args, Default)]
pub struct AccessArgs {
    /// The server's password, if it has one
    #[arg(long, env = "TILEDUEL_PASSWORD", hide_env_values = true)]
    pub password: Option<String>,
    /// Trust the certificates in this PEM file in place of the system's
    #[arg(long, value_name = "FILE")]
    pub ca: Option<PathBuf>,
}

#[derive(Args)]
pub struct SoloArgs {
    /// 2048, chain, match3 or blast
    #[arg(long, value_name = "G")]
    pub game: Option<Game>,
    /// The same seed and moves give the same game
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Play today's puzzle, whose seed is the UTC date
    #[arg(long, conflicts_with_all = ["seed", "fours", "start_tiles", "winning_tile", "endless"])]
    pub daily: bool,
    /// Race the clock to 512, in match-3 to 500 points, or in Blast to 750
    #[arg(long, conflicts_with_all = ["seed", "daily", "plain", "settle", "fours", "start_tiles", "winning_tile", "endless"])]
    pub sprint: bool,
    /// Play line by line with no escape codes, for screen readers and pipes
    #[arg(long)]
    pub plain: bool,
    /// Show a wholly random match-3 or Blast board settling by itself, in plain form
    #[arg(long)]
    pub settle: bool,
    /// The share of new tiles that are a 4 [default: 10, or 25 in Chain]
    #[arg(long, value_name = "PERCENT")]
    pub fours: Option<u32>,
    /// How many tiles the board starts with [default: 2]
    #[arg(long, value_name = "N")]
    pub start_tiles: Option<u32>,
    /// The tile that wins [default: 2048]
    #[arg(long, value_name = "TILE")]
    pub winning_tile: Option<u32>,
    /// Play match-3 or Blast past 30 swaps
    #[arg(long)]
    pub endless: bool,
    #[command(flatten)]
    pub display: DisplayArgs,
}

#[derive(Args)]
pub struct PlayArgs {
    /// host, host:port, [v6]:port, a ws, wss, http or https URL, or the link of a party or a tournament [default: this machine]
    pub server: Option<String>,
    /// 1 to 20 columns [default: your login name]
    #[arg(long)]
    pub name: Option<Name>,
    /// Seek a match of 2048, chain, match3 or blast at once
    #[arg(long, value_name = "G")]
    pub game: Option<Game>,
    /// battle or race [default: battle]
    #[arg(long, value_name = "M")]
    pub mode: Option<Mode>,
    /// Play a bot of level 1 to 5; with no server, offline
    #[arg(long, value_name = "LEVEL", group = "opponent")]
    pub bot: Option<Level>,
    /// With --bot: how many play in all, up to 16; 3 or more play a Royale [default: 2]
    #[arg(long, value_name = "N", requires = "bot", value_parser = clap::value_parser!(u8).range(2..=16))]
    pub players: Option<u8>,
    /// Open a party, and get its code
    #[arg(long, group = "opponent")]
    pub invite: bool,
    /// Join a party, or enter a tournament, by its code
    #[arg(long, value_name = "CODE", group = "opponent")]
    pub join: Option<String>,
    #[command(flatten)]
    pub access: AccessArgs,
    #[command(flatten)]
    pub display: DisplayArgs,
}

#[derive(Args)]
pub struct WatchArgs {
    /// As for play, or the link of a match or a player [default: this machine]
    pub server: Option<String>,
    #[command(flatten)]
    pub what: WhatToWatch,
    #[command(flatten)]
    pub access: AccessArgs,
    #[command(flatten)]
    pub display: DisplayArgs,
}

#[derive(Args)]
#[group(multiple = false)]
pub struct WhatToWatch {
    /// Watch the match with this id, or its replay if it has finished
    #[arg(long = "match", value_name = "ID")]
    id: Option<MatchId>,
    /// Follow this player through their public matches
    #[arg(long, value_name = "NAME")]
    player: Option<Name>,
    /// Follow the best live match, and move on when it ends
    #[arg(long)]
    tv: bool,
    /// Show this tournament for a projector, with no keys to press; its code works too
    #[arg(long, value_name = "ID")]
    tournament: Option<TournamentId>,
}

impl WhatToWatch {
    pub fn wish(self) -> Option<ClientMessage> {
        match (self.id, self.player, self.tournament) {
            (Some(id), ..) => Some(ClientMessage::Watch { id }),
            (_, Some(name), _) => Some(ClientMessage::Follow { name }),
            (.., Some(id)) => Some(ClientMessage::ShowTournament { id, page: 0 }),
            _ => self.tv.then_some(ClientMessage::Tv { step: 0 }),
        }
    }
}

#[derive(Args)]
pub struct BotArgs {
    /// As for play
    pub server: String,
    /// 1 to 5
    #[arg(long, default_value = "3")]
    pub level: Level,
    /// 2048, chain, match3 or blast
    #[arg(long, value_name = "G", default_value = "2048")]
    pub game: Game,
    /// battle or race
    #[arg(long, value_name = "M", default_value = "battle")]
    pub mode: Mode,
    /// Stop after this many matches [default: never]
    #[arg(long, value_name = "N")]
    pub matches: Option<u32>,
    /// Enter this tournament, by its id or its code, and stop when it is over
    #[arg(long, value_name = "ID", conflicts_with_all = ["game", "mode"])]
    pub tournament: Option<TournamentId>,
    /// The name to play under [default: bot-L and the level]
    #[arg(long)]
    pub name: Option<Name>,
    #[command(flatten)]
    pub access: AccessArgs,
}

#[derive(Args)]
pub struct ReplayArgs {
    /// A replay file, or the link of a match
    pub file: PathBuf,
    /// Play it through and check the recorded result, with no screen
    #[arg(long)]
    pub verify: bool,
    /// Print all its updates as one JSON array, as the server's API gives them
    #[arg(long, conflicts_with = "verify")]
    pub json: bool,
    #[command(flatten)]
    pub access: AccessArgs,
    #[command(flatten)]
    pub display: DisplayArgs,
}

#[derive(Subcommand)]
pub enum IdentityCommand {
    /// Print the line that proves a name is yours; keep it secret
    Export {
        /// As for play [default: this machine]
        server: Option<String>,
        /// [default: the name that you play under]
        #[arg(long)]
        name: Option<Name>,
    },
    /// Read such a line from standard input
    Import {
        /// As for play [default: this machine]
        server: Option<String>,
        /// Drop another token that this machine has for the same name
        #[arg(long)]
        replace: bool,
    },
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn the_flags_are_consistent() {
        super::Cli::command().debug_assert();
    }
}
