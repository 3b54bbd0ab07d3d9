//! The host's own connection to the database, so that a long job holds up nobody.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use tileduel_shared::Name;

use super::database::{Database, Failure};
use super::players::{self, Holder};
use super::visits::{self, Whois};
use super::void::{self, Voided};
use super::{backup, export, name_changes, ratings, recall};
use crate::clock::unix_time;
use crate::events::{LastSeen, NameChange};
use crate::identity::{TokenHash, erased_name};
use crate::network::Network;

/// Each method fails with words for the host.
pub(crate) struct AdminDatabase(Database);

impl Clone for AdminDatabase {
    fn clone(&self) -> Self {
        AdminDatabase(self.0.second_connection())
    }
}

impl From<Failure> for String {
    fn from(failure: Failure) -> String {
        format!("the database is failing ({failure})")
    }
}

fn nobody(name: &Name) -> String {
    format!("nobody has the name {name}")
}

impl AdminDatabase {
    pub(super) fn new(database: Database) -> AdminDatabase {
        AdminDatabase(database)
    }

    async fn holder(&mut self, name: &Name) -> Result<Holder, String> {
        self.0.run(async |db| players::by_name(db, name).await).await?.ok_or_else(|| nobody(name))
    }

    pub async fn last_seen(&mut self, name: &Name) -> Result<Option<LastSeen>, String> {
        Ok(self.0.run(async |db| visits::last_seen(db, name).await).await?)
    }

    pub async fn whois(&mut self, name: &Name) -> Result<Whois, String> {
        self.0.run(async |db| visits::whois(db, name).await).await?.ok_or_else(|| nobody(name))
    }

    pub async fn names_at(&mut self, network: Network) -> Result<Vec<(String, String, u64)>, String> {
        Ok(self.0.run(async |db| visits::names_at(db, network).await).await?)
    }

    /// Gives the name as its holder writes it.
    pub async fn free(&mut self, name: &Name) -> Result<Name, String> {
        let holder = self.holder(name).await?;
        self.0.transact(async |db| players::free(db, holder.id).await).await?;
        Ok(holder.name)
    }

    pub async fn set_moderator(&mut self, name: &Name, is_one: bool) -> Result<(TokenHash, Name), String> {
        let Holder { id, name, token, .. } = self.holder(name).await?;
        let token = token.ok_or_else(|| format!("the name {name} has been freed, and nobody has taken it since"))?;
        if !self.0.transact(async |db| players::set_moderator(db, id, is_one).await).await? && !is_one {
            return Err(format!("{name} is no moderator"));
        }
        Ok((token, name))
    }

    /// [`AdminDatabase::finish_name_changes`] must follow.
    pub async fn begin_name_change(&mut self, old: &Name, new: Name) -> Result<NameChange, String> {
        let begun = self.0.transact(async |db| {
            let Some(holder) = players::by_name(db, old).await? else { return Ok(Err(nobody(old))) };
            let is_erasure = new == erased_name();
            match players::by_name(db, &new).await?.filter(|_| !is_erasure) {
                Some(other) if other.id != holder.id => Ok(Err(format!("the name {} is taken", other.name))),
                Some(own) if own.name == new => Ok(Err(format!("{new} has that name already"))),
                _ => name_changes::begin(db, holder, new).await.map(Ok),
            }
        });
        begun.await?
    }

    /// The journals of servers that have gone hold names too, and are removed here once their matches are over.
    pub async fn finish_name_changes(&mut self) -> Result<(), String> {
        if self.0.is_shared {
            self.0.run(recall::abandoned_journals).await?;
        }
        Ok(name_changes::finish_all(&mut self.0).await?)
    }

    pub async fn void(&mut self, name: &Name) -> Result<(Name, Voided), String> {
        let holder = self.holder(name).await?;
        let voided = void::void(&mut self.0, holder.id).await;
        Ok((holder.name, voided.map_err(|failure| String::from(failure) + "; run it again to void the rest")?))
    }

    pub async fn export(&mut self, name: &Name, file: &mut impl Write) -> Result<(), String> {
        let holder = self.holder(name).await?;
        let written = self.0.run_within(Duration::MAX, async |db| export::write(db, &holder, file).await).await;
        written.map_err(|cause| format!("the export failed ({cause})"))
    }

    /// Into an empty file.
    pub async fn back_up(&mut self, data: &Path, file: &Path) -> Result<(), String> {
        backup::write(&mut self.0, data, file).await.map_err(|cause| format!("the backup failed ({cause})"))
    }

    /// What follows from time passing.
    pub async fn tidy(&mut self, address_days: u32) -> Result<(), String> {
        self.0.transact(async |db| visits::forget_old(db, unix_time(), address_days).await).await?;
        self.0.transact(async |db| visits::forget_surplus(db).await).await?;
        Ok(self.0.transact(async |db| ratings::mark_provisional(db, unix_time()).await).await?)
    }

    pub async fn close(self) {
        self.0.close().await;
    }
}
