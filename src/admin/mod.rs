//! `tileduel admin`: it turns the command line into a command for the server, and prints the answer.

mod args;

use std::path::{Path, PathBuf};

use serde::Deserialize;
use tileduel_server::admin::{self, Command};
use tileduel_server::internals::{Order, Penalty, Restored, Target, restore};
use tileduel_shared::Text;
use tileduel_shared::protocol::TournamentPlan;

pub use args::{AdminArgs, DataArgs};

use crate::{Failure, Result, block_on, files, print};
use args::{AdminCommand, ModeratorCommand, SanctionArgs, TournamentArgs, TournamentCommand};

/// Where the shipped unit has its config and its data. Before its first start there is only the config.
const SERVICE_CONFIG: &str = "/etc/tileduel";
const SERVICE_DATA: &str = "/var/lib/tileduel";

/// A mistake in any other key of the config must not keep the host from the server that runs.
#[derive(Default, Deserialize)]
struct DataKey {
    data: Option<PathBuf>,
}

impl DataArgs {
    pub fn directory(self) -> Result<PathBuf> {
        if let Some(data) = self.data {
            return Ok(data);
        }
        if let Some(config) = &self.config {
            let advise =
                |failure: Failure| Failure::Failed(failure.into_cause() + "; until that is mended, give --data");
            if let DataKey { data: Some(data) } = files::read_toml(config, true).map_err(advise)? {
                return Ok(files::relative_to(config, data));
            }
        }
        let own = files::paths()?.server_data;
        Ok(if !own.exists() && Path::new(SERVICE_CONFIG).exists() { SERVICE_DATA.into() } else { own })
    }
}

pub fn run(args: AdminArgs) -> Result {
    let data = args.place.directory()?;
    let command = match args.command {
        AdminCommand::Players => Command::Players,
        AdminCommand::Matches => Command::Matches,
        AdminCommand::Servers => Command::Servers,
        AdminCommand::Whois { target: Target::Name(name) } => Command::Whois(name),
        AdminCommand::Whois { target: Target::Network(network) } => Command::WhoisAt(network),
        AdminCommand::Announce { words } => Command::Announce(Text::new(words.join(" "))),
        AdminCommand::Kick { name, reason: None } => Command::Kick(name),
        AdminCommand::Kick { name, reason: Some(reason) } => Command::KickFor(name, Text::new(reason)),
        AdminCommand::Mute(args) => impose(Penalty::Mute, args),
        AdminCommand::Unmute { target } => Command::Lift(Penalty::Mute, target),
        AdminCommand::Mutes => Command::Mutes,
        AdminCommand::Ban(args) => impose(Penalty::Ban, args),
        AdminCommand::Unban { target } => Command::Lift(Penalty::Ban, target),
        AdminCommand::Bans => Command::Bans,
        AdminCommand::Moderator(ModeratorCommand::Add { name }) => Command::AddModerator(name),
        AdminCommand::Moderator(ModeratorCommand::Remove { name }) => Command::RemoveModerator(name),
        AdminCommand::Moderator(ModeratorCommand::List) => Command::Moderators,
        AdminCommand::Void { name } => Command::Void(name),
        AdminCommand::Rename { name, new_name } => Command::Rename(name, new_name),
        AdminCommand::Free { name } => Command::Free(name),
        AdminCommand::Erase { name, yes: true } => Command::Erase(name),
        AdminCommand::Erase { name, yes: false } => {
            let warning =
                format!("this removes {name} with their ratings and history, and cannot be undone; add --yes");
            return Err(Failure::Usage(warning));
        }
        AdminCommand::Export { name } => {
            return block_on(async { Ok(admin::export(&data, name, &mut std::io::stdout().lock()).await??) });
        }
        AdminCommand::Tournament(command) => about_tournaments(command),
        AdminCommand::Reload => Command::Reload,
        AdminCommand::Backup { file } => Command::Backup(std::path::absolute(file)?),
        AdminCommand::Restore { file } => return restore_from(&file, &data),
    };
    print(block_on(async { Ok(admin::send(&data, &command).await?) })?)
}

fn impose(penalty: Penalty, SanctionArgs { target, reason, seconds, spare_address }: SanctionArgs) -> Command {
    Command::Impose(Order { penalty, target, reason: Text::new(reason.unwrap_or_default()), seconds, spare_address })
}

fn about_tournaments(command: TournamentCommand) -> Command {
    match command {
        TournamentCommand::Open(args) => {
            let TournamentArgs { game, mode, minutes, private, rated, guests, bots, .. } = args;
            let (name, starts_in_s) = (Text::new(args.name.join(" ")), args.starts_in.saturating_mul(60));
            Command::OpenTournament(TournamentPlan {
                name,
                game,
                mode,
                minutes,
                starts_in_s,
                private,
                rated,
                guests,
                bots,
            })
        }
        TournamentCommand::List => Command::Tournaments,
        TournamentCommand::Cancel { id } => Command::CancelTournament(id),
        TournamentCommand::Remove { id, name } => Command::RemoveEntrant(id, name),
    }
}

fn restore_from(file: &Path, data: &Path) -> Result {
    let place = if data.exists() { "" } else { "the new directory " };
    let Restored { has_host_key, set_aside } = block_on(async { Ok(restore(data, file).await?) })?;
    let what = if has_host_key { "the database and the SSH host key" } else { "the database (it has no SSH host key)" };
    print(format!("restored {what} into {place}{}", data.display()))?;
    if let Some(directory) = set_aside {
        print(format!("what was there is in {}; remove that once all is well", directory.display()))?;
    }
    print("any erasure or ban since that backup must be given again")?;
    print("this is SQLite: a server on PostgreSQL gets it only by \"tileduel migrate\" into an empty database")
}
