//! Names, and the tokens that hold them.

use sqlx::AnyConnection;
use tileduel_shared::{Name, Side, Sides};

use crate::events::{Login, NameStanding, NewName};
use crate::identity::{Account, Identity, TokenHash};

/// The player who holds a token.
pub(super) async fn by_token(db: &mut AnyConnection, token: TokenHash) -> sqlx::Result<Option<Identity>> {
    type Row = (i64, String, i64, Option<String>, Option<f64>);
    let rows: Vec<Row> = sqlx::query_as(
        "SELECT id, name, players.bot, game, rating FROM players LEFT JOIN ratings ON player = id WHERE token_hash = $1",
    )
    .bind(token.bytes())
    .fetch_all(db)
    .await?;
    let ratings = rows
        .iter()
        .filter_map(|(.., game, rating)| Some((game.as_ref()?.parse().ok()?, rating.as_ref()?.round() as i32)));
    Ok(rows.first().map(|(id, name, bot, ..)| Identity {
        name: Name::fitting(name),
        account: Some(Account(*id)),
        bot: *bot != 0,
        ratings: ratings.collect(),
    }))
}

pub(super) struct Holder {
    pub id: i64,
    pub name: Name,
    pub bot: bool,
    /// `None` once the host has freed the name.
    pub token: Option<TokenHash>,
}

/// The player whose name is, or looks like, this one.
pub(super) async fn by_name(db: &mut AnyConnection, name: &Name) -> sqlx::Result<Option<Holder>> {
    let [small, capital] = name.looks();
    let row: Option<(i64, String, i64, Option<Vec<u8>>)> =
        sqlx::query_as("SELECT id, name, bot, token_hash FROM players WHERE look_small = $1 OR look_capital = $2")
            .bind(small)
            .bind(capital)
            .fetch_optional(db)
            .await?;
    Ok(row.map(|(id, name, bot, token)| Holder {
        id,
        name: Name::fitting(&name),
        bot: bot != 0,
        token: token.and_then(TokenHash::from_bytes),
    }))
}

pub(super) async fn standing(db: &mut AnyConnection, name: &Name, token: TokenHash) -> sqlx::Result<NameStanding> {
    let holder = by_name(db, name).await?.filter(|holder| holder.token.is_some()).map(|holder| Account(holder.id));
    let own = by_token(db, token).await?.and_then(|identity| identity.account);
    Ok(NameStanding { token_has_a_name: own.is_some(), name_is_anothers: holder.is_some() && holder != own })
}

/// A result may have waited while the host changed databases, and must not count for whoever has its numbers here.
pub(super) async fn forget_foreign_accounts(
    db: &mut AnyConnection,
    accounts: &mut Sides<Option<Account>>,
    names: &Sides<Name>,
) -> sqlx::Result<()> {
    for side in Side::BOTH {
        let here = by_name(db, &names[side]).await?.map(|holder| Account(holder.id));
        accounts[side].take_if(|account| Some(*account) != here);
    }
    Ok(())
}

/// Gives a token its player, making one if the name is free. A player who has once declared to be a bot stays one.
pub(super) async fn claim(
    db: &mut AnyConnection,
    name: &Name,
    token: TokenHash,
    bot: bool,
    new_name: NewName,
) -> sqlx::Result<Login> {
    let known = by_token(db, token).await?;
    let mut identity = match &known {
        Some(identity) => identity.clone(),
        None => {
            let write = match by_name(db, name).await? {
                Some(holder) if holder.token.is_some() => return Ok(Login::Taken),
                _ if new_name == NewName::TooMany => return Ok(Login::NotCreated(new_name)),
                None if new_name != NewName::Allowed => return Ok(Login::NotCreated(new_name)),
                Some(holder) => {
                    sqlx::query("UPDATE players SET token_hash = $1 WHERE id = $2").bind(token.bytes()).bind(holder.id)
                }
                None => {
                    let [small, capital] = name.looks();
                    sqlx::query("INSERT INTO players SELECT COALESCE(MAX(id), 0) + 1, $1, $2, $3, $4, 0 FROM players")
                        .bind(name.to_string())
                        .bind(small)
                        .bind(capital)
                        .bind(token.bytes())
                }
            };
            write.execute(&mut *db).await?;
            by_token(db, token).await?.ok_or(sqlx::Error::RowNotFound)?
        }
    };
    if let Some(Account(id)) = identity.account.filter(|_| bot && !identity.bot) {
        sqlx::query("UPDATE players SET bot = 1 WHERE id = $1").bind(id).execute(&mut *db).await?;
        sqlx::query("UPDATE ratings SET bot = 1 WHERE player = $1").bind(id).execute(&mut *db).await?;
        identity.bot = true;
    }
    Ok(if known.is_some() { Login::Known(identity) } else { Login::Created(identity) })
}

/// Lets the next token take a name, but not its holder's powers.
pub(super) async fn free(db: &mut AnyConnection, player: i64) -> sqlx::Result<()> {
    sqlx::query("UPDATE players SET token_hash = NULL WHERE id = $1").bind(player).execute(&mut *db).await?;
    set_moderator(db, player, false).await.map(drop)
}

/// Says whether that is a change.
pub(super) async fn set_moderator(db: &mut AnyConnection, player: i64, is_one: bool) -> sqlx::Result<bool> {
    let statement = if is_one {
        "INSERT INTO moderators VALUES ($1) ON CONFLICT DO NOTHING"
    } else {
        "DELETE FROM moderators WHERE player = $1"
    };
    Ok(sqlx::query(statement).bind(player).execute(db).await?.rows_affected() > 0)
}

pub(super) async fn moderators(db: &mut AnyConnection) -> sqlx::Result<Vec<(TokenHash, Name)>> {
    let select = sqlx::query_as("SELECT token_hash, name FROM moderators JOIN players ON id = player");
    let rows: Vec<(Option<Vec<u8>>, String)> = select.fetch_all(db).await?;
    Ok(rows
        .into_iter()
        .filter_map(|(token, name)| Some((TokenHash::from_bytes(token?)?, Name::fitting(&name))))
        .collect())
}

pub(super) async fn are_any(db: &mut AnyConnection) -> sqlx::Result<bool> {
    Ok(sqlx::query("SELECT 1 FROM players LIMIT 1").fetch_optional(db).await?.is_some())
}
