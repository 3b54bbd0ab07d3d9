//! Each player's stars and blocks, and who may challenge them.

use sqlx::AnyConnection;
use tileduel_shared::Name;
use tileduel_shared::protocol::Contacts;

use super::{from_word, to_word};
use crate::identity::Account;

pub(super) async fn write(db: &mut AnyConnection, player: Account, contacts: &Contacts) -> sqlx::Result<()> {
    let lines = |names: &[Name]| names.iter().map(|name| format!("{name}\n")).collect::<String>();
    sqlx::query(
        "INSERT INTO contacts VALUES ($1, $2, $3, $4)
         ON CONFLICT (player) DO UPDATE SET starred = $2, blocked = $3, offers_from = $4",
    )
    .bind(player.0)
    .bind(lines(&contacts.starred))
    .bind(lines(&contacts.blocked))
    .bind(to_word(contacts.offers_from))
    .execute(db)
    .await?;
    Ok(())
}

pub(super) async fn read_all(db: &mut AnyConnection) -> sqlx::Result<Vec<(Account, Name, Contacts)>> {
    let select =
        sqlx::query_as("SELECT id, name, starred, blocked, offers_from FROM contacts JOIN players ON id = player");
    let rows: Vec<(i64, String, String, String, String)> = select.fetch_all(db).await?;
    let names = |lines: String| lines.lines().map(Name::fitting).collect();
    let read = |(id, name, starred, blocked, offers_from): (_, String, _, _, _)| {
        let offers_from = from_word(offers_from).unwrap_or_default();
        (Account(id), Name::fitting(&name), Contacts { starred: names(starred), blocked: names(blocked), offers_from })
    };
    Ok(rows.into_iter().map(read).collect())
}
