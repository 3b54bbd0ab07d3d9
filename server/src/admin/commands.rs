//! What each command comes to: its work in the database and in the lobby, in the order that keeps the two in step.

use std::fs::{self, File};
use std::io::BufWriter;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tileduel_shared::{Name, Text};
use tokio::sync::{Mutex, mpsc};
use tokio::time::timeout;

use super::servers::Servers;
use crate::data_directory::create_secret;
use crate::events::{Command, HostRequest, Order, Penalty, Target};
use crate::identity::erased_name;
use crate::mail::Mail;
use crate::name_rules::NameRules;
use crate::network::Network;
use crate::site::CurrentSite;
use crate::storage::{AdminDatabase, Voided, Whois};
use crate::words::moment;

/// A ban waits no longer than this to learn a name's address.
const LOOK_UP_WITHIN: Duration = Duration::from_secs(2);

pub(crate) enum Reply {
    Report(String),
    File(File),
}

pub(crate) struct Context {
    pub data: PathBuf,
    pub database: AdminDatabase,
    pub mail: mpsc::Sender<Mail>,
    pub site: CurrentSite,
    /// The long jobs run one at a time.
    pub long_job: Mutex<()>,
}

impl Context {
    pub async fn run(&self, command: Command) -> Result<Reply, String> {
        let mut database = self.database.clone();
        let reply = match command {
            Command::SendBackup => self.send_file(async |path| self.back_up(path, &mut database).await).await,
            Command::SendExport(name) => {
                self.send_file(async |path| self.export(&name, path, &mut database).await).await
            }
            command => self.report(command, &mut database).await.map(Reply::Report),
        };
        database.close().await;
        reply
    }

    async fn report(&self, command: Command, database: &mut AdminDatabase) -> Result<String, String> {
        let for_good = |penalty, name: Name| -> Result<Order, String> {
            Ok(Order { penalty, target: name.parse()?, reason: Text::default(), seconds: None, spare_address: false })
        };
        let done = match command {
            Command::Kick(name) => {
                return self.ask(HostRequest::Command(Command::KickFor(name, Text::default()))).await;
            }
            Command::Ban(name) => return self.impose(for_good(Penalty::Ban, name)?, database).await,
            Command::Mute(name) => return self.impose(for_good(Penalty::Mute, name)?, database).await,
            Command::Impose(order) => return self.impose(order, database).await,
            Command::Unban(name) => return self.lift(Penalty::Ban, name.parse()?).await,
            Command::Unmute(name) => return self.lift(Penalty::Mute, name.parse()?).await,
            Command::Lift(penalty, target) => return self.lift(penalty, target).await,
            Command::Whois(name) => return self.whois(&name, database).await,
            Command::WhoisAt(network) => return self.whois_at(network, database).await,
            Command::Reload => return self.servers().reload().await,
            Command::Servers => return self.servers().list().await,
            Command::AddModerator(name) => self.set_moderator(&name, true, database).await?,
            Command::RemoveModerator(name) => self.set_moderator(&name, false, database).await?,
            Command::Rename(old, new) => self.rename(&old, new, database).await?,
            Command::Erase(name) => self.change_name(&name, erased_name(), database).await?,
            Command::Void(name) => self.void(&name, database).await?,
            Command::Free(name) => {
                let name = database.free(&name).await?;
                self.ask(HostRequest::Freed(name.clone())).await?;
                format!("freed {name}: the next to use it gets it, with its history")
            }
            // The first release's command asks for this. Today's has the file sent.
            Command::Backup(path) => {
                create_output(&path)?;
                if let Err(cause) = self.back_up(&path, database).await {
                    let _ = fs::remove_file(&path);
                    return Err(cause);
                }
                return Ok(format!("wrote {}", path.display()));
            }
            command => return self.ask(HostRequest::Command(command)).await,
        };
        tracing::info!(done = done.lines().next(), "host");
        Ok(done)
    }

    fn servers(&self) -> Servers<'_> {
        Servers(&self.mail)
    }

    async fn ask(&self, request: HostRequest) -> Result<String, String> {
        self.servers().ask_lobby(request).await?
    }

    /// A sanction holds whether or not the database takes it.
    async fn once_saved(&self, report: String) -> Result<String, String> {
        let unsaved = |cause| format!("{report}; that holds now, and is saved once it can be: {cause}");
        self.servers().flush_lobby().await.map_err(unsaved)?;
        Ok(report)
    }

    async fn impose(&self, order: Order, database: &mut AdminDatabase) -> Result<String, String> {
        let look_up = async {
            let Target::Name(name) = &order.target else { return None };
            self.servers().flush_lobby().await.ok()?;
            database.last_seen(name).await.ok()?
        };
        let stored = timeout(LOOK_UP_WITHIN, look_up).await.ok().flatten();
        self.once_saved(self.ask(HostRequest::Impose(order, stored)).await?).await
    }

    async fn lift(&self, penalty: Penalty, target: Target) -> Result<String, String> {
        match self.servers().ask_lobby(HostRequest::Command(Command::Lift(penalty, target))).await? {
            Ok(report) => self.once_saved(report).await,
            // Scripts may count on `unmute` succeeding for someone who is not muted.
            Err(report) if penalty == Penalty::Mute => Ok(report),
            refused => refused,
        }
    }

    async fn set_moderator(&self, name: &Name, is_one: bool, database: &mut AdminDatabase) -> Result<String, String> {
        let (token, name) = database.set_moderator(name, is_one).await?;
        self.ask(HostRequest::Moderator(token, is_one.then(|| name.clone()))).await?;
        Ok(format!("{name} is {} a moderator", if is_one { "now" } else { "no longer" }))
    }

    async fn whois(&self, name: &Name, database: &mut AdminDatabase) -> Result<String, String> {
        self.servers().flush_lobby().await?;
        let whois = database.whois(name).await?;
        let whereabouts = self.ask(HostRequest::Whereabouts(whois.last_seen.clone())).await?;
        Ok(describe_whois(whois, whereabouts, self.site.get().settings.address_days()))
    }

    async fn whois_at(&self, network: Network, database: &mut AdminDatabase) -> Result<String, String> {
        self.servers().flush_lobby().await?;
        let names = database.names_at(network).await?.into_iter();
        let lines =
            Vec::from_iter(names.map(|(name, address, at)| format!("{name}\t{address}\tlast at {}", moment(at))));
        Ok(if lines.is_empty() { format!("nobody has lately come from {network}") } else { lines.join("\n") })
    }

    async fn rename(&self, old: &Name, new: Name, database: &mut AdminDatabase) -> Result<String, String> {
        if NameRules::new(&[]).is_never_a_players(&new) {
            return Err(format!("the name {new} is the server's; choose another"));
        }
        self.change_name(old, new, database).await
    }

    /// The lobby and the rooms take the new name up before the database is gone through, so none writes the old again.
    async fn change_name(&self, old: &Name, new: Name, database: &mut AdminDatabase) -> Result<String, String> {
        let _turn = self.long_job.lock().await;
        self.finish_name_changes(database).await?;
        let change = database.begin_name_change(old, new).await?;
        let remarks = self.ask(HostRequest::NameChanged(change.clone())).await?;
        let done = match change.is_erasure() {
            true => format!("erased {}", change.old),
            false => format!("renamed {} to {}", change.old, change.new),
        };
        let finished = self.finish_name_changes(database).await;
        finished.map_err(|cause| format!("{done}, but {cause}; the rest follows within an hour of its return"))?;
        Ok(done + &remarks)
    }

    async fn finish_name_changes(&self, database: &mut AdminDatabase) -> Result<(), String> {
        self.servers().flush_all().await?;
        database.finish_name_changes().await
    }

    async fn void(&self, name: &Name, database: &mut AdminDatabase) -> Result<String, String> {
        let _turn = self.long_job.lock().await;
        self.servers().flush_all().await?;
        let (name, Voided { matches, points, ratings }) = database.void(name).await?;
        if matches == 0 {
            return Ok(format!("{name} has no rated match"));
        }
        self.ask(HostRequest::Voided(name.clone(), ratings)).await?;
        let mut lines =
            vec![format!("voided {matches} rated {} of {name}", if matches == 1 { "match" } else { "matches" })];
        lines.extend(points.iter().map(|((opponent, game), points)| format!("{opponent}\t{game}\t{points:+}")));
        Ok(lines.join("\n"))
    }

    /// The file is made in the data directory, which the server can always write, and has no name once it is whole.
    async fn send_file(&self, fill: impl AsyncFnOnce(&Path) -> Result<(), String>) -> Result<Reply, String> {
        let _turn = self.long_job.lock().await;
        let path = self.data.join("outgoing.part");
        let _ = fs::remove_file(&path);
        let file = create_output(&path)?;
        let filled = fill(&path).await;
        let _ = fs::remove_file(path);
        filled.map(|()| Reply::File(file))
    }

    async fn back_up(&self, path: &Path, database: &mut AdminDatabase) -> Result<(), String> {
        // A database that takes no writes may be the one that most needs a backup.
        let _ = self.servers().flush_all().await;
        database.back_up(&self.data, path).await?;
        tracing::info!(done = "took a backup", "host");
        Ok(())
    }

    async fn export(&self, name: &Name, path: &Path, database: &mut AdminDatabase) -> Result<(), String> {
        self.servers().flush_all().await?;
        let file = File::options().write(true).open(path).map_err(|cause| format!("the export failed ({cause})"))?;
        database.export(name, &mut BufWriter::new(file)).await?;
        tracing::info!(done = format!("exported {name}"), "host");
        Ok(())
    }

    pub async fn tidy(&self) {
        let _turn = self.long_job.lock().await;
        let mut database = self.database.clone();
        let tidied = database.tidy(self.site.get().settings.address_days()).await;
        if let Err(cause) = tidied.and(self.finish_name_changes(&mut database).await) {
            tracing::warn!(cause, "the database was not tidied; that is tried again in an hour");
        }
        database.close().await;
    }
}

fn create_output(path: &Path) -> Result<File, String> {
    create_secret(path).map_err(|cause| format!("the server cannot write {} ({cause})", path.display()))
}

fn describe_whois(whois: Whois, whereabouts: String, address_days: u32) -> String {
    let mut lines =
        vec![format!("name\t{}{}", whois.last_seen.name, if whois.is_bot { "\ta bot" } else { "" }), whereabouts];
    if let Some((first, last)) = whois.seen {
        lines.extend([format!("first seen\t{}", moment(first)), format!("last seen\t{}", moment(last))]);
    }
    if whois.addresses.is_empty() {
        lines.push(format!("address\tnone is known; they are kept for {address_days} days"));
    }
    for address in whois.addresses {
        let (first, last) = (moment(address.first_at), moment(address.last_at));
        lines.push(format!("address\t{}\t{}\tfrom {first} to {last}", address.network, address.way));
        if !address.others.is_empty() {
            lines.push(format!("also there\t{}", address.others.join("\t")));
        }
    }
    lines.join("\n")
}
