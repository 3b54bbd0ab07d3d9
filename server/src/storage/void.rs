//! Making a player's rated matches unrated, which takes back what they did to each opponent's rating.

use std::collections::BTreeMap;

use sqlx::AnyConnection;
use tileduel_shared::Game;

use super::database::{Database, Failure};
use crate::identity::Account;

/// Matches in one transaction.
const AT_A_TIME: i64 = 100;

#[derive(Default)]
pub(crate) struct Voided {
    pub matches: usize,
    /// What each opponent has got back, by their name and the game.
    pub points: BTreeMap<(String, String), i64>,
    /// Of the player and of each opponent, as they are now.
    pub ratings: Vec<(Account, Vec<(Game, i32)>)>,
}

/// Each match is voided whole and once, so this may be run again after any failure.
pub(super) async fn void(database: &mut Database, player: i64) -> Result<Voided, Failure> {
    let (mut voided, mut changed) = (Voided::default(), vec![player]);
    while database.transact(async |db| void_some(db, player, &mut voided, &mut changed).await).await? {}
    changed.sort();
    changed.dedup();
    for player in changed {
        let select =
            sqlx::query_as::<_, (String, f64)>("SELECT game, rating FROM ratings WHERE player = $1").bind(player);
        let rows = database.run(async |db| select.fetch_all(db).await).await?.into_iter();
        let ratings = rows.filter_map(|(game, rating)| Some((game.parse().ok()?, rating.round() as i32)));
        voided.ratings.push((Account(player), ratings.collect()));
    }
    Ok(voided)
}

/// Says whether there may be more.
async fn void_some(
    db: &mut AnyConnection,
    player: i64,
    voided: &mut Voided,
    changed: &mut Vec<i64>,
) -> sqlx::Result<bool> {
    let rows: Vec<(String, String, i64, String, i64)> = sqlx::query_as(
        "SELECT own.match_id, own.game, other.player, name, other.rating_before - other.rating_after
         FROM results AS own
         JOIN results AS other ON other.match_id = own.match_id AND other.player <> own.player
         JOIN players ON id = other.player
         WHERE own.player = $1 AND own.rating_after IS NOT NULL AND other.rating_after IS NOT NULL LIMIT $2",
    )
    .bind(player)
    .bind(AT_A_TIME)
    .fetch_all(&mut *db)
    .await?;
    if rows.is_empty() {
        // What is left was played against someone who has been erased.
        let unrate = "UPDATE results SET rating_before = NULL, rating_after = NULL WHERE player = $1 AND rating_after IS NOT NULL";
        voided.matches += sqlx::query(unrate).bind(player).execute(&mut *db).await?.rows_affected() as usize;
        sqlx::query("DELETE FROM ratings WHERE player = $1").bind(player).execute(db).await?;
        return Ok(false);
    }
    for (id, game, opponent, name, points) in rows {
        let unrate = sqlx::query("UPDATE results SET rating_before = NULL, rating_after = NULL WHERE match_id = $1");
        unrate.bind(id).execute(&mut *db).await?;
        let give_back =
            "UPDATE ratings SET rating = rating + $3, matches = matches - 1 WHERE player = $1 AND game = $2";
        sqlx::query(give_back).bind(opponent).bind(game.clone()).bind(points as f64).execute(&mut *db).await?;
        let forget = sqlx::query("DELETE FROM ratings WHERE player = $1 AND matches <= 0");
        forget.bind(opponent).execute(&mut *db).await?;
        voided.matches += 1;
        *voided.points.entry((name, game)).or_default() += points;
        changed.push(opponent);
    }
    Ok(true)
}
