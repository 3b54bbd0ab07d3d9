//! Renaming and erasing a player. Their own row changes at once, and then all else that holds their name, a little at
//! a time. A row in `name_changes` stands for that work until it is done, so a restart finishes it.

use sqlx::AnyConnection;
use tileduel_shared::Name;
use tileduel_shared::replay::Replay;

use super::database::{Backend, Database, Failure};
use super::players::Holder;
use super::{contacts, results, tournaments};
use crate::events::NameChange;
use crate::identity::{Account, NameSkeleton, TokenHash, erased_name};

/// Replays in one transaction.
const AT_A_TIME: i64 = 100;

/// All else that is an erased player's own, by their id in `$1`.
const OWN_ROWS: [&str; 9] = [
    "DELETE FROM pairs WHERE opponent = $1 AND player IN (SELECT opponent FROM pairs WHERE player = $1)",
    "DELETE FROM pairs WHERE player = $1",
    "DELETE FROM results WHERE player = $1",
    "DELETE FROM royale_players WHERE player = $1",
    "DELETE FROM ratings WHERE player = $1",
    "DELETE FROM daily WHERE player = $1",
    "DELETE FROM contacts WHERE player = $1",
    "DELETE FROM podiums WHERE player = $1",
    "DELETE FROM seen WHERE player = $1",
];

/// With [`erased_name`], the row stays with nothing of the player's in it, so that nobody else gets its id.
pub(super) async fn begin(db: &mut AnyConnection, holder: Holder, new: Name) -> sqlx::Result<NameChange> {
    let change = NameChange { account: Account(holder.id), token: holder.token, old: holder.name, new };
    sqlx::query("INSERT INTO name_changes VALUES ($1, $2, $3)")
        .bind(holder.id)
        .bind(change.old.to_string())
        .bind(change.token.as_ref().map(TokenHash::bytes))
        .execute(&mut *db)
        .await?;
    // No name looks like these, since they have a line break in them.
    let [small, capital] =
        if change.is_erasure() { [(); 2].map(|()| format!("\n{}", holder.id)) } else { change.new.looks() };
    sqlx::query("UPDATE players SET name = $2, look_small = $3, look_capital = $4 WHERE id = $1")
        .bind(holder.id)
        .bind(change.new.to_string())
        .bind(small)
        .bind(capital)
        .execute(&mut *db)
        .await?;
    if change.is_erasure() {
        super::players::free(db, holder.id).await?;
    }
    Ok(change)
}

/// Finishes every change that has been begun. Doing any part of one twice does no harm.
pub(super) async fn finish_all(database: &mut Database) -> Result<(), Failure> {
    for change in database.run(async |db| unfinished(db).await).await? {
        for select in
            ["SELECT match_id FROM results WHERE player = $1", "SELECT match_id FROM royale_players WHERE player = $1"]
        {
            let select = sqlx::query_scalar::<_, String>(select).bind(change.account.0);
            for ids in database.run(async |db| select.fetch_all(db).await).await?.chunks(AT_A_TIME as usize) {
                database.transact(async |db| in_matches(db, ids, &change).await).await?;
            }
        }
        let mut after = Some((Vec::new(), String::new()));
        while let Some(last) = after {
            after = database.transact(async |db| in_guests_replays(db, last, &change).await).await?;
        }
        database.transact(async |db| in_the_rest(db, &change).await).await?;
        if change.is_erasure() && database.backend == Backend::Sqlite {
            // The write-ahead log still has the old pages.
            database.run(async |db| sqlx::query("PRAGMA wal_checkpoint(TRUNCATE)").execute(db).await).await?;
        }
    }
    Ok(())
}

async fn unfinished(db: &mut AnyConnection) -> sqlx::Result<Vec<NameChange>> {
    let select = "SELECT player, old_name, name, name_changes.token_hash FROM name_changes JOIN players ON id = player";
    let rows: Vec<(i64, String, String, Option<Vec<u8>>)> = sqlx::query_as(select).fetch_all(db).await?;
    let change = |(player, old, new, token): (i64, String, String, Option<Vec<u8>>)| NameChange {
        account: Account(player),
        token: token.and_then(TokenHash::from_bytes),
        old: Name::fitting(&old),
        new: Name::fitting(&new),
    };
    Ok(rows.into_iter().map(change).collect())
}

/// `None` if the file does not have the name.
fn renamed_replay(file: &[u8], change: &NameChange) -> Option<Vec<u8>> {
    let mut replay = Replay::from_bytes(file).ok()?;
    replay.names_mut().iter_mut().any(|name| change.apply(name)).then(|| replay.to_bytes())
}

async fn in_matches(db: &mut AnyConnection, ids: &[String], change: &NameChange) -> sqlx::Result<()> {
    for id in ids {
        if let Some(file) =
            results::replay_by_text(db, id.clone()).await?.and_then(|file| renamed_replay(&file, change))
        {
            sqlx::query("UPDATE matches SET replay = $2 WHERE id = $1")
                .bind(id.clone())
                .bind(file)
                .execute(&mut *db)
                .await?;
        }
        let update = sqlx::query("UPDATE results SET opponent_name = $3 WHERE match_id = $1 AND player <> $2");
        update.bind(id.clone()).bind(change.account.0).bind(change.new.to_string()).execute(&mut *db).await?;
    }
    Ok(())
}

/// An SSH guest's own copies of their matches. Gives the key of the last that it has looked at, if there were any.
async fn in_guests_replays(
    db: &mut AnyConnection,
    after: (Vec<u8>, String),
    change: &NameChange,
) -> sqlx::Result<Option<(Vec<u8>, String)>> {
    let select = sqlx::query_as(
        "SELECT token_hash, name, content FROM guest_files WHERE (token_hash, name) > ($1, $2) AND name LIKE 'replays/%'
         ORDER BY token_hash, name LIMIT $3",
    );
    let mut rows: Vec<(Vec<u8>, String, Vec<u8>)> =
        select.bind(after.0).bind(after.1).bind(AT_A_TIME).fetch_all(&mut *db).await?;
    for (token, name, content) in &rows {
        if let Some(file) = renamed_replay(content, change) {
            let update = sqlx::query("UPDATE guest_files SET content = $3 WHERE token_hash = $1 AND name = $2");
            update.bind(token.clone()).bind(name.clone()).bind(file).execute(&mut *db).await?;
        }
    }
    Ok(rows.pop().map(|(token, name, _)| (token, name)))
}

async fn in_the_rest(db: &mut AnyConnection, change: &NameChange) -> sqlx::Result<()> {
    let (player, old) = (change.account.0, change.old.to_string());
    tournaments::rename(db, change).await?;
    in_contacts(db, change).await?;
    if change.is_erasure() {
        for statement in OWN_ROWS {
            sqlx::query(statement).bind(player).execute(&mut *db).await?;
        }
        for statement in
            ["DELETE FROM guest_files WHERE token_hash = $1", "DELETE FROM guest_keys WHERE token_hash = $1"]
        {
            sqlx::query(statement).bind(change.token.as_ref().map(TokenHash::bytes)).execute(&mut *db).await?;
        }
    } else {
        // The player may have come or gone under the new name already.
        sqlx::query(
            "INSERT INTO addresses SELECT $2, network, guest, way, first_ms, last_ms FROM addresses WHERE name = $1
             ON CONFLICT (name, network) DO UPDATE SET first_ms = excluded.first_ms",
        )
        .bind(old.clone())
        .bind(change.new.to_string())
        .execute(&mut *db)
        .await?;
    }
    sqlx::query("DELETE FROM addresses WHERE name = $1").bind(old).execute(&mut *db).await?;
    sqlx::query("DELETE FROM name_changes WHERE player = $1").bind(player).execute(db).await?;
    Ok(())
}

/// A list holds a name as it was typed, so only its looks tell whose it is.
async fn in_contacts(db: &mut AnyConnection, change: &NameChange) -> sqlx::Result<()> {
    let old = NameSkeleton::of(&change.old);
    for (owner, _, mut lists) in contacts::read_all(db).await? {
        let before = lists.clone();
        for list in [&mut lists.starred, &mut lists.blocked] {
            for name in list.iter_mut().filter(|name| NameSkeleton::of(name).is_like(&old)) {
                name.clone_from(&change.new);
            }
            list.retain(|name| *name != erased_name());
        }
        if lists != before {
            contacts::write(db, owner, &lists).await?;
        }
    }
    Ok(())
}
