//! Reading what a lobby starts with, and what the servers that have gone from a cluster have left.

use std::collections::BTreeSet;

use sqlx::AnyConnection;
use tileduel_shared::protocol::RatingChange;
use tileduel_shared::replay::Replay;
use tileduel_shared::{MatchId, Side, Sides};

use super::{Backend, contacts, journal, leases, parties, players, results, sanctions, tournaments};
use crate::events::{History, Journal, Recall, Remembered};

/// All but the live matches.
pub(super) async fn lobby(db: &mut AnyConnection, unix_time: u64) -> sqlx::Result<Remembered> {
    Ok(Remembered {
        sanctions: sanctions::read_all(db).await?,
        moderators: players::moderators(db).await?,
        parties: parties::read_all(db).await?,
        contacts: contacts::read_all(db).await?.into_iter().map(|(_, owner, lists)| (owner, lists)).collect(),
        tournaments: tournaments::read_current(db, unix_time).await?,
        unix_time,
        ..Remembered::default()
    })
}

/// The rest of this file is for PostgreSQL alone.
pub(super) async fn answer(db: &mut AnyConnection, recall: &Recall) -> sqlx::Result<Remembered> {
    let mut remembered = Remembered::default();
    if recall.is_for_new_lobby {
        let unix_time = leases::unix_time(db).await?;
        remembered = lobby(db, unix_time).await?;
    }
    remembered.journal = abandoned_journals(db).await?;
    for id in with_results(db, &recall.matches).await? {
        let Some(replay) = results::stored_replay(db, id).await?.and_then(|file| Replay::from_bytes(&file).ok()) else {
            continue;
        };
        let ratings = rating_changes(db, &replay).await?;
        remembered.finished.extend(History::of_replay(&replay, ratings).map(|history| (id, history)));
    }
    Ok(remembered)
}

/// Their matches that have no result. The journal of a server that has gone is removed once it has no such match.
pub(super) async fn abandoned_journals(db: &mut AnyConnection) -> sqlx::Result<Journal> {
    let gone = sqlx::query_scalar("SELECT DISTINCT server FROM journal WHERE server NOT IN (SELECT id FROM servers)");
    let gone: Vec<i64> = gone.fetch_all(&mut *db).await?;
    let mut all = Journal::default();
    for server in gone {
        let mut own = journal::read_one(db, Backend::Postgres, server).await?;
        for id in with_results(db, &own.ids()).await? {
            own.remove(id);
        }
        if own.ids().is_empty() {
            sqlx::query("DELETE FROM journal WHERE server = $1").bind(server).execute(&mut *db).await?;
        }
        all.merge(own);
    }
    Ok(all)
}

async fn with_results(db: &mut AnyConnection, ids: &[MatchId]) -> sqlx::Result<BTreeSet<MatchId>> {
    let list = Vec::from_iter(ids.iter().map(MatchId::to_string)).join(",");
    let select = sqlx::query_scalar("SELECT id FROM matches WHERE id = ANY (string_to_array($1, ','))");
    let found: Vec<String> = select.bind(list).fetch_all(db).await?;
    Ok(found.iter().filter_map(|id| id.parse().ok()).collect())
}

async fn rating_changes(db: &mut AnyConnection, replay: &Replay) -> sqlx::Result<Option<Sides<RatingChange>>> {
    let Replay::Versus(duel) = replay else { return Ok(None) };
    let select = sqlx::query_as(
        "SELECT opponent_name, rating_before, rating_after FROM results WHERE match_id = $1 AND rating_after IS NOT NULL",
    );
    let rows: Vec<(String, i64, i64)> = select.bind(duel.id.to_string()).fetch_all(db).await?;
    let change = |side: Side| {
        let &(_, before, after) = rows.iter().find(|(opponent, ..)| **opponent == *duel.names[side.other()])?;
        Some(RatingChange { before: before as i32, after: after as i32 })
    };
    Ok(change(Side::First).zip(change(Side::Second)).map(|(first, second)| Sides([first, second])))
}
