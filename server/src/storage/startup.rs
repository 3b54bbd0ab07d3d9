//! Making a database ready: checking that it is ours to use, migrating it, and reading what the server starts with.

use std::path::Path;
use std::time::Duration;

use sqlx::AnyConnection;
use tileduel_shared::replay::Replay;

use super::database::{Backend, Database, Failure, MOVED_MARK, SQLITE_FILE};
use super::spool::Spool;
use super::{journal, leases, name_changes, players, postgres, ratings, recall, results, schema, visits};
use crate::Error;
use crate::clock::unix_time;
use crate::events::{MatchResult, Remembered, ServerId};

/// For a database that may be frozen, or behind a pooler that has no session to give.
const ANSWER_WITHIN: Duration = Duration::from_secs(10);

/// What a server finds at its start.
pub(super) struct Found {
    /// In a cluster this is empty, as the lobby asks for it when it is needed.
    pub remembered: Remembered,
    /// The results that the last run could not store.
    pub unsaved: Vec<MatchResult>,
    pub cluster: Option<String>,
}

pub(super) async fn prepare(
    database: &mut Database,
    data: &Path,
    spool: &Spool,
    address_days: u32,
) -> Result<Found, Error> {
    let backend = database.backend;
    if backend == Backend::Postgres {
        let checked = tokio::time::timeout(ANSWER_WITHIN, postgres::check_sessions_are_own(&database.options)).await;
        let checked = checked.map_err(|_| Failure::silent()).and_then(|checked| Ok(checked?));
        checked.map_err(|cause| failed(backend, cause))?;
        check_nothing_is_left_behind(database, data).await?;
    } else if data.join(MOVED_MARK).exists() {
        tracing::warn!(
            "this SQLite database was moved to PostgreSQL, and lacks all that has happened there; set \"database\", or \
             remove {MOVED_MARK} to stay on it"
        );
    }
    let is_shared = database.is_shared;
    if is_shared {
        database
            .run_within(Duration::MAX, postgres::wait_for_other_starts)
            .await
            .map_err(|cause| failed(backend, cause))?;
    }
    bring_up_to_date(database, data).await?;
    let read = database.run_within(Duration::MAX, async |db| {
        visits::forget_old(db, unix_time(), address_days).await?;
        if is_shared {
            let (name, unsaved) = enter_cluster(db, spool).await?;
            postgres::let_others_start(db).await?;
            return Ok(Found { remembered: Remembered::default(), unsaved, cluster: Some(name) });
        }
        let (remembered, unsaved) = remember(db, backend, spool).await?;
        Ok(Found { remembered, unsaved, cluster: None })
    });
    read.await.map_err(|cause| failed(backend, cause))
}

pub(super) fn failed(backend: Backend, cause: Failure) -> Error {
    Error(match backend {
        Backend::Sqlite => {
            format!("cannot open {SQLITE_FILE} in the data directory ({cause}); check it, or restore a backup")
        }
        Backend::Postgres => format!("cannot use the PostgreSQL database ({cause}); check --database"),
    })
}

/// On an empty database, strangers would take the names that SQLite still has.
async fn check_nothing_is_left_behind(postgres: &mut Database, data: &Path) -> Result<(), Error> {
    let has_players = async |database: &mut Database| {
        let backend = database.backend;
        let found = database.run(async |db| Ok(schema::version(db, backend).await? > 0 && players::are_any(db).await?));
        found.await.map_err(|cause| failed(backend, cause))
    };
    let file = data.join(SQLITE_FILE);
    if !file.metadata().is_ok_and(|file| file.len() > 0) || has_players(postgres).await? {
        return Ok(());
    }
    let mut sqlite = Database::sqlite(&file);
    let is_in_use = has_players(&mut sqlite).await;
    sqlite.close().await;
    if is_in_use? {
        return Err(Error(format!(
            "the PostgreSQL database is empty, but {} has players; bring them over with \"tileduel migrate --data {} \
             --to URL\", or move that file away to begin anew",
            file.display(),
            data.display()
        )));
    }
    Ok(())
}

/// Checks that the database is ours to use, migrates it, and finishes what the last run left half done.
pub(super) async fn bring_up_to_date(database: &mut Database, data: &Path) -> Result<(), Error> {
    let backend = database.backend;
    // SQLite would take an empty file for a new database, and delete the log beside it.
    let file = data.join(SQLITE_FILE);
    if backend == Backend::Sqlite && file.metadata().is_ok_and(|file| file.len() == 0) {
        let fix = "restore a backup, or remove it to start a new server";
        return Err(Error(format!("{} is empty, so its names and ratings are gone; {fix}", file.display())));
    }
    let failed = |cause| failed(backend, cause);
    let found = database.run(async |db| schema::version(db, backend).await).await.map_err(failed)?;
    let too_new = match found {
        0 => None,
        1..=schema::VERSION => database.run(async |db| journal::too_new(db).await).await.map_err(failed)?,
        _ => Some(format!("schema version {found}, and this tileduel knows {}", schema::VERSION)),
    };
    if let Some(what) = too_new {
        return Err(Error(format!(
            "the database has {what}; it is untouched, so run the newer tileduel that wrote it"
        )));
    }
    match found {
        0 => tracing::info!("found no names or ratings, so this is a new database"),
        schema::VERSION => {}
        _ => tracing::info!(from = found, to = schema::VERSION, "bringing the database's tables up to date"),
    }
    let migrate = async |db: &mut AnyConnection| {
        if backend == Backend::Sqlite {
            sqlx::query("PRAGMA journal_mode = WAL").execute(&mut *db).await?;
        }
        schema::migrate(db, backend, found).await?;
        if found < schema::VERSION {
            ratings::mark_provisional(db, unix_time()).await?;
        }
        Ok(())
    };
    database.run_within(Duration::MAX, migrate).await.map_err(failed)?;
    name_changes::finish_all(database).await.map_err(failed)
}

async fn unsaved_results(db: &mut AnyConnection, spool: &Spool) -> sqlx::Result<Vec<MatchResult>> {
    let mut unsaved = spool.read_results();
    for result in &mut unsaved {
        if let Replay::Versus(replay) = &result.replay {
            players::forget_foreign_accounts(db, &mut result.accounts, &replay.names).await?;
        }
    }
    Ok(unsaved)
}

/// Gives the cluster's name, and the results that the last run could not store. Its live matches go to the journal
/// of no server, where the lobby finds them.
async fn enter_cluster(db: &mut AnyConnection, spool: &Spool) -> sqlx::Result<(String, Vec<MatchResult>)> {
    let name = leases::find_cluster(db).await?;
    journal::write(db, ServerId::ALONE, &spool.read_checkpoint(), false).await?;
    spool.remove_checkpoint();
    Ok((name, unsaved_results(db, spool).await?))
}

async fn remember(
    db: &mut AnyConnection,
    backend: Backend,
    spool: &Spool,
) -> sqlx::Result<(Remembered, Vec<MatchResult>)> {
    let mut journal = journal::read(db, backend).await?;
    for entry in spool.read_checkpoint() {
        journal.add(entry);
    }
    let unsaved = unsaved_results(db, spool).await?;
    for result in &unsaved {
        journal.remove(result.id);
    }
    for id in journal.ids() {
        if results::stored_replay(db, id).await?.is_some() {
            journal.remove(id);
        }
    }

    let mut remembered = Remembered { journal, ..recall::lobby(db, unix_time()).await? };
    for tournament in &mut remembered.tournaments {
        let counted = unsaved.iter().filter_map(|result| result.tournament.as_ref());
        tournament.results.extend(counted.filter(|result| result.tournament == tournament.record.id).cloned());
    }
    Ok((remembered, unsaved))
}

#[cfg(test)]
mod tests {
    use tileduel_shared::bots::Level;
    use tileduel_shared::protocol::{Contacts, OffersFrom, PartySettings};
    use tileduel_shared::{Game, Mode, Name};

    use super::*;
    use crate::events::PartyRecord;
    use crate::identity::Account;
    use crate::storage::{contacts, parties};
    use crate::testing::token;

    fn party(code: &str, wins: u8) -> PartyRecord {
        let (game, mode, level) = (Game::Blast, Mode::Race, Level::ALL[0]);
        PartyRecord {
            code: code.to_string().into(),
            settings: PartySettings { game, mode, wins, bots: 0, level, public: false },
            members: Vec::new(),
            removed: vec![token(2)],
            live: None,
            series: None,
            table: Vec::new(),
            empty_since: Some(9),
        }
    }

    #[tokio::test]
    async fn a_server_starts_with_the_latest_of_each_party_and_each_players_contacts_and_passes_over_damage() {
        let data = tempfile::tempdir().unwrap();
        let (mut database, spool) = (Database::new(data.path(), None).unwrap(), Spool::new(data.path()));
        prepare(&mut database, data.path(), &spool, 30).await.unwrap();
        let [ana, bo, cy] = ["Ana", "Bo Li", "Зоя"].map(Name::fitting);
        let latest = Contacts { starred: vec![bo, cy], blocked: Vec::new(), offers_from: OffersFrom::Starred };
        let write = async |db: &mut AnyConnection| {
            players::claim(db, &ana, token(1), false, crate::events::NewName::Allowed).await?;
            contacts::write(db, Account(1), &Contacts::default()).await?;
            contacts::write(db, Account(1), &latest).await?;
            for party in [party("kept", 1), party("ended", 1), party("kept", 2)] {
                parties::write(db, &party.code, Some(&party)).await?;
            }
            parties::write(db, &party("ended", 1).code, None).await?;
            sqlx::query("INSERT INTO parties VALUES ('damaged', 1, '{')").execute(db).await
        };
        assert!(database.run(write).await.is_ok());
        let Found { remembered, .. } = prepare(&mut database, data.path(), &spool, 30).await.unwrap();
        assert_eq!((remembered.parties, remembered.contacts), (vec![party("kept", 2)], vec![(ana, latest)]));
    }
}
