//! The table of ratings: changing it by a match, and as time passes.

use skillratings::glicko2::Glicko2Rating;
use sqlx::AnyConnection;
use tileduel_shared::protocol::RatingChange;
use tileduel_shared::replay::VersusReplay;
use tileduel_shared::{Side, Sides};

use crate::rating::{self, PERIOD_SECONDS, PROVISIONAL_DEVIATION};

/// Glicko-2's volatility is on a scale that is smaller by this factor.
const GLICKO_SCALE: f64 = 173.7178;

pub(super) async fn rate(
    db: &mut AnyConnection,
    players: Sides<i64>,
    replay: &VersusReplay,
) -> sqlx::Result<Sides<RatingChange>> {
    let (game, played_at) = (replay.setup.game.key(), replay.played_at as i64);
    let mut before = Sides([Glicko2Rating::new(); 2]);
    for side in Side::BOTH {
        let row = sqlx::query_as(
            "SELECT rating, deviation, volatility, played_at FROM ratings WHERE player = $1 AND game = $2",
        );
        if let Some((rating, deviation, volatility, last)) =
            row.bind(players[side]).bind(game).fetch_optional(&mut *db).await?
        {
            before[side] =
                rating::after_idling(Glicko2Rating { rating, deviation, volatility }, played_at.saturating_sub(last));
        }
    }
    let changed = rating::after_match(before, replay);
    let after = Sides::from_fn(|side| changed[side].unwrap_or(before[side]));
    for side in Side::BOTH {
        // A walkover does not keep anyone on the leaderboard either.
        let statement = if changed[side].is_some() {
            "INSERT INTO ratings SELECT id, $2, $3, $4, $5, 1, $6, bot, $7 FROM players WHERE id = $1
             ON CONFLICT (player, game) DO UPDATE SET rating = $3, deviation = $4, volatility = $5,
             matches = ratings.matches + 1, played_at = $6, provisional = $7"
        } else {
            "INSERT INTO ratings SELECT id, $2, $3, $4, $5, 1, $6, bot, $7 FROM players WHERE id = $1
             ON CONFLICT (player, game) DO UPDATE SET matches = ratings.matches + 1"
        };
        sqlx::query(statement)
            .bind(players[side])
            .bind(game)
            .bind(after[side].rating)
            .bind(after[side].deviation)
            .bind(after[side].volatility)
            .bind(played_at)
            .bind(i64::from(after[side].deviation >= PROVISIONAL_DEVIATION))
            .execute(&mut *db)
            .await?;
    }
    let whole = |rating: Glicko2Rating| rating.rating.round() as i32;
    Ok(Sides::from_fn(|side| RatingChange { before: whole(before[side]), after: whole(after[side]) }))
}

/// Marks each rating as provisional or not by the deviation that [`rating::after_idling`] gives it now.
pub(super) async fn mark_provisional(db: &mut AnyConnection, unix_time: u64) -> sqlx::Result<()> {
    sqlx::query(
        "UPDATE ratings SET provisional = 1 - provisional WHERE (provisional = 1) <>
         (deviation * deviation + ($1 - played_at) / $2 * volatility * volatility * $3 >= $4)",
    )
    .bind(unix_time as i64)
    .bind(PERIOD_SECONDS)
    .bind(GLICKO_SCALE.powi(2))
    .bind(PROVISIONAL_DEVIATION.powi(2))
    .execute(db)
    .await?;
    Ok(())
}
