//! What the client remembers for each SSH key, in place of a data directory. The client keeps a key's files in size.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use sqlx::AnyConnection;
use tileduel_shared::Secret;
use tokio::sync::Mutex;

use super::database::Database;
use crate::clock::unix_time;
use crate::identity::TokenHash;

/// A key costs nothing to make, while a name is rationed. So only this many keys without a name keep their files.
const NAMELESS_KEYS: i64 = 2_000;
/// With the wait for other guests' turns.
const LOAD_WITHIN: Duration = Duration::from_secs(3);

/// It has a connection of its own, at which the guests take turns.
#[derive(Clone)]
pub struct GuestFiles(Arc<Mutex<Database>>);

impl GuestFiles {
    pub(super) fn new(database: Database) -> GuestFiles {
        GuestFiles(Arc::new(Mutex::new(database)))
    }

    /// A key's files by name. `None` if the database does not say.
    pub async fn load(&self, token: &Secret) -> Option<BTreeMap<String, Vec<u8>>> {
        let select = sqlx::query_as("SELECT name, content FROM guest_files WHERE token_hash = $1");
        let select = select.bind(TokenHash::of(token).bytes());
        let loading = async { self.0.lock().await.run(async |db| select.fetch_all(db).await).await };
        let rows: Vec<(String, Vec<u8>)> = tokio::time::timeout(LOAD_WITHIN, loading).await.ok()?.ok()?;
        Some(rows.into_iter().collect())
    }

    /// Replaces these files, or with `None` removes them, all or none. Says whether that has committed.
    pub async fn save(&self, token: &Secret, changes: &BTreeMap<String, Option<Vec<u8>>>) -> bool {
        let mut database = self.0.lock().await;
        let now = unix_time() as i64;
        let saving = database.transact(async |db| {
            if write(db, TokenHash::of(token), changes, now).await? {
                forget_nameless_keys(db, NAMELESS_KEYS).await?;
            }
            Ok(())
        });
        saving.await.inspect_err(|cause| tracing::debug!(%cause, "an SSH guest's files are not saved yet")).is_ok()
    }

    pub async fn close(&self) {
        self.0.lock().await.disconnect().await;
    }
}

/// Says whether the key is new.
async fn write(
    db: &mut AnyConnection,
    key: TokenHash,
    changes: &BTreeMap<String, Option<Vec<u8>>>,
    now: i64,
) -> sqlx::Result<bool> {
    for (name, content) in changes {
        let delete = sqlx::query("DELETE FROM guest_files WHERE token_hash = $1 AND name = $2");
        delete.bind(key.bytes()).bind(name.clone()).execute(&mut *db).await?;
        if let Some(content) = content {
            let insert = sqlx::query("INSERT INTO guest_files VALUES ($1, $2, $3)");
            insert.bind(key.bytes()).bind(name.clone()).bind(content.clone()).execute(&mut *db).await?;
        }
    }
    let touch = sqlx::query("UPDATE guest_keys SET saved_at = $2 WHERE token_hash = $1");
    let is_new = touch.bind(key.bytes()).bind(now).execute(&mut *db).await?.rows_affected() == 0;
    if is_new {
        sqlx::query("INSERT INTO guest_keys VALUES ($1, $2)").bind(key.bytes()).bind(now).execute(db).await?;
    }
    Ok(is_new)
}

/// All but the `kept` that saved last.
async fn forget_nameless_keys(db: &mut AnyConnection, kept: i64) -> sqlx::Result<()> {
    let oldest = sqlx::query_scalar(
        "SELECT token_hash FROM guest_keys
         WHERE NOT EXISTS (SELECT 1 FROM players WHERE players.token_hash = guest_keys.token_hash)
         ORDER BY saved_at DESC LIMIT 100 OFFSET $1",
    );
    let oldest: Vec<Vec<u8>> = oldest.bind(kept).fetch_all(&mut *db).await?;
    for key in oldest {
        sqlx::query("DELETE FROM guest_files WHERE token_hash = $1").bind(key.clone()).execute(&mut *db).await?;
        sqlx::query("DELETE FROM guest_keys WHERE token_hash = $1").bind(key).execute(&mut *db).await?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use tileduel_shared::Name;

    use super::*;
    use crate::storage::{Backend, players, schema};
    use crate::testing::token;

    #[tokio::test]
    async fn only_the_newest_keys_without_a_name_keep_their_files() {
        let data = tempfile::tempdir().unwrap();
        let mut database = Database::new(data.path(), None).unwrap();
        let kept = database.run(async |db| {
            schema::migrate(db, Backend::Sqlite, 0).await?;
            players::claim(db, &Name::fitting("ana"), token(1), false, crate::events::NewName::Allowed).await?;
            for number in 1..=4 {
                write(db, token(number), &[("state.toml".into(), Some(vec![number]))].into(), number.into()).await?;
            }
            forget_nameless_keys(db, 2).await?;
            sqlx::query_scalar::<_, Vec<u8>>("SELECT content FROM guest_files ORDER BY content").fetch_all(db).await
        });
        assert_eq!(kept.await.ok(), Some(vec![vec![1], vec![3], vec![4]]));
    }
}
