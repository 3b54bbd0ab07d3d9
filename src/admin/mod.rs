//! `tileduel admin`: it turns the command line into a command for the server, and prints the answer.

mod args;

use std::path::{Path, PathBuf};

use tileduel_server::admin::{self, Command};
use tileduel_server::internals::{Order, Penalty, Restored, restore};
use tileduel_shared::Text;
use tileduel_shared::protocol::TournamentPlan;

pub use args::{AdminArgs, DataArgs};

use crate::serve::ServeArgs;
use crate::{Failure, Result, block_on, print};
use args::{AdminCommand, ModeratorCommand, SanctionArgs, TournamentArgs, TournamentCommand};

/// Where the shipped unit keeps its data.
const SERVICE_DATA: &str = "/var/lib/tileduel";

impl DataArgs {
    pub fn directory(self) -> Result<PathBuf> {
        let args = ServeArgs::with_paths(self.data, self.config).with_file()?;
        let own = args.data_directory()?;
        let is_the_services =
            args.data.is_none() && !own.exists() && Path::new(SERVICE_DATA).symlink_metadata().is_ok();
        Ok(if is_the_services { SERVICE_DATA.into() } else { own })
    }
}

pub fn run(args: AdminArgs) -> Result {
    let data = args.place.directory()?;
    let command = match args.command {
        AdminCommand::Players => Command::Players,
        AdminCommand::Matches => Command::Matches,
        AdminCommand::Whois { name } => Command::Whois(name),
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
    let Restored { has_host_key, set_aside } = block_on(async { Ok(restore(data, file).await?) })?;
    let what = if has_host_key { "the database and the SSH host key" } else { "the database (it has no SSH host key)" };
    print(format!("restored {what} into {}", data.display()))?;
    if let Some(directory) = set_aside {
        print(format!("what was there is in {}; remove that once all is well", directory.display()))?;
    }
    print("start the server now; if it uses PostgreSQL, first run \"tileduel migrate\" into an empty database")
}
