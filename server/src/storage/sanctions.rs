//! Bans and mutes in the database.

use sqlx::AnyConnection;
use tileduel_shared::{Name, Text};

use super::{from_word, players, to_word};
use crate::events::Sanction;
use crate::identity::TokenHash;

/// With `None`, removes it.
pub(super) async fn write(db: &mut AnyConnection, number: i64, sanction: Option<&Sanction>) -> sqlx::Result<()> {
    sqlx::query("DELETE FROM sanctions WHERE number = $1").bind(number).execute(&mut *db).await?;
    let Some(sanction) = sanction else { return Ok(()) };
    sqlx::query("INSERT INTO sanctions VALUES ($1, $2, $3, NULL, $4, $5, $6, $7, $8)")
        .bind(number)
        .bind(to_word(sanction.penalty))
        .bind(sanction.name.as_ref().map(Name::to_string))
        .bind(sanction.token.as_ref().map(TokenHash::bytes))
        .bind(sanction.network.map(String::from))
        .bind(sanction.reason.to_string())
        .bind(sanction.ends_at.map(|at| at as i64))
        .bind(sanction.moderator.as_ref().map(Name::to_string))
        .execute(&mut *db)
        .await?;
    link_to_player(db, sanction).await
}

async fn link_to_player(db: &mut AnyConnection, sanction: &Sanction) -> sqlx::Result<()> {
    if let Some(name) = &sanction.name
        && let Some(holder) = players::by_name(db, name).await?
    {
        let link = sqlx::query("UPDATE sanctions SET player = $2 WHERE number = $1");
        link.bind(sanction.number).bind(holder.id).execute(db).await?;
    }
    Ok(())
}

/// The first release's bans are linked to their players here, since SQL cannot tell which names look alike.
pub(super) async fn read_all(db: &mut AnyConnection) -> sqlx::Result<Vec<Sanction>> {
    type Words = Option<String>;
    type Row = (i64, String, Words, Option<i64>, Option<Vec<u8>>, Words, String, Option<i64>, Words);
    let rows: Vec<Row> = sqlx::query_as(
        "SELECT number, penalty, CAST(name AS TEXT), player, token_hash, CAST(network AS TEXT), reason, ends_at, moderator
         FROM sanctions",
    )
    .fetch_all(&mut *db)
    .await?;
    let mut sanctions = Vec::new();
    for (number, penalty, name, player, token, network, reason, ends_at, moderator) in rows {
        let sanction = Sanction {
            number,
            penalty: from_word(penalty)?,
            name: name.as_deref().map(Name::fitting),
            token: token.and_then(TokenHash::from_bytes),
            network: network.and_then(|network| network.parse().ok()),
            reason: Text::new(reason),
            ends_at: ends_at.map(|at| at as u64),
            moderator: moderator.as_deref().map(Name::fitting),
        };
        if player.is_none() {
            link_to_player(db, &sanction).await?;
        }
        sanctions.push(sanction);
    }
    Ok(sanctions)
}
