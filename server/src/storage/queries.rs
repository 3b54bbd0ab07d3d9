//! Reading leaderboards, profiles, daily tables, replays and past tournaments.
//! Each walks an index, so none slows as matches pile up.

use sqlx::any::AnyRow;
use sqlx::{AnyConnection, Row};
use tileduel_shared::protocol::{HeadToHead, Leaderboard, PastMatch, Profile, Rating, RatingChange, Standing};
use tileduel_shared::{Game, MatchId, Name};

use super::{daily, from_word, players, results, tournaments};
use crate::clock::unix_time;
use crate::events::{Query, QueryOutcome};
use crate::rating::INACTIVE_AFTER_SECONDS;

const STANDINGS: i64 = 100;
const HISTORY: i64 = 50;
const CHART_POINTS: i64 = 100;
const RIVALS: i64 = 20;

/// Gives no answer to a query that needs the writer.
pub(super) async fn answer(db: &mut AnyConnection, query: &Query) -> sqlx::Result<Option<QueryOutcome>> {
    let found = match query {
        &Query::Leaderboard { game, bots } => {
            let standings = standings(db, game, bots, STANDINGS, 0).await?;
            Some(QueryOutcome::Leaderboard(Leaderboard { game, bots, standings }))
        }
        Query::Profile { name, reader } => profile(db, name, reader.as_ref()).await?,
        &Query::Tournament { id, .. } => {
            tournaments::read_past(db, id).await?.map(|stored| QueryOutcome::Tournament(Box::new(stored)))
        }
        &Query::Replay(id) => results::stored_replay(db, id).await?.map(|file| QueryOutcome::Replay(id, file)),
        &Query::Daily { game, day, reader } => Some(QueryOutcome::Daily(daily::table(db, game, day, reader).await?)),
        Query::DailyReplay { game, day, name, reader } => Some(daily::replay(db, *game, *day, name, *reader).await?),
        Query::LastSeen(_) => return Ok(None),
        Query::EnterDaily { player, file, today } => match daily::check(file, *today) {
            Err(refusal) => Some(QueryOutcome::Refused(refusal)),
            Ok(attempt) => {
                let table = daily::table(db, attempt.game(), attempt.day, Some(*player)).await?;
                if table.own.is_none() {
                    return Ok(None);
                }
                Some(QueryOutcome::Daily(table))
            }
        },
    };
    Ok(Some(found.unwrap_or(QueryOutcome::NotFound)))
}

async fn profile(db: &mut AnyConnection, name: &Name, reader: Option<&Name>) -> sqlx::Result<Option<QueryOutcome>> {
    let Some(holder) = players::by_name(db, name).await? else { return Ok(None) };
    let podiums = tournaments::podiums(db, holder.id, reader == Some(&holder.name)).await?;
    let profile = Profile {
        ratings: ratings(db, holder.id).await?,
        head_to_head: head_to_head(db, holder.id).await?,
        history: history(db, &holder, reader).await?,
        name: holder.name,
        bot: holder.bot,
    };
    Ok(Some(QueryOutcome::Profile(Box::new(profile), podiums)))
}

/// Equal ratings keep one order, so that no page repeats a name.
pub(super) async fn standings(
    db: &mut AnyConnection,
    game: Game,
    bots: bool,
    most: i64,
    skipped: i64,
) -> sqlx::Result<Vec<Standing>> {
    let rows: Vec<(String, f64, i64, i64)> = sqlx::query_as(
        "SELECT name, rating, matches, provisional FROM ratings JOIN players ON id = player
         WHERE game = $1 AND ratings.bot = $2 AND played_at > $5 AND player NOT IN (SELECT player FROM banned)
         ORDER BY provisional, rating DESC, player LIMIT $3 OFFSET $4",
    )
    .bind(game.key())
    .bind(i64::from(bots))
    .bind(most)
    .bind(skipped)
    .bind(unix_time().saturating_sub(INACTIVE_AFTER_SECONDS) as i64)
    .fetch_all(db)
    .await?;
    let standings = rows.into_iter().map(|(name, rating, matches, provisional)| Standing {
        name: Name::fitting(&name),
        rating: rating.round() as i32,
        matches: matches as u32,
        provisional: provisional != 0,
    });
    Ok(standings.collect())
}

pub(super) async fn ratings(db: &mut AnyConnection, player: i64) -> sqlx::Result<Vec<Rating>> {
    let rows = sqlx::query_as("SELECT game, rating, matches, provisional FROM ratings WHERE player = $1 ORDER BY game");
    let rows: Vec<(String, f64, i64, i64)> = rows.bind(player).fetch_all(&mut *db).await?;
    let mut ratings = Vec::new();
    for (game, rating, matches, provisional) in rows {
        let latest: Vec<i64> = sqlx::query_scalar(
            "SELECT rating_after FROM results WHERE player = $1 AND game = $2 AND rating_after IS NOT NULL
             ORDER BY number DESC LIMIT $3",
        )
        .bind(player)
        .bind(game.clone())
        .bind(CHART_POINTS)
        .fetch_all(&mut *db)
        .await?;
        ratings.push(Rating {
            game: from_word(game)?,
            rating: rating.round() as i32,
            matches: matches as u32,
            provisional: provisional != 0,
            chart: latest.into_iter().rev().map(|rating| rating as i32).collect(),
        });
    }
    Ok(ratings)
}

pub(super) async fn head_to_head(db: &mut AnyConnection, player: i64) -> sqlx::Result<Vec<HeadToHead>> {
    let rows: Vec<(String, i64, i64, i64)> = sqlx::query_as(
        "SELECT name, wins, draws, losses
         FROM (SELECT * FROM pairs WHERE player = $1 ORDER BY wins + draws + losses DESC, opponent LIMIT $2) AS rivals
         JOIN players ON id = opponent ORDER BY wins + draws + losses DESC, opponent",
    )
    .bind(player)
    .bind(RIVALS)
    .fetch_all(db)
    .await?;
    let record = |(name, wins, draws, losses): (String, i64, i64, i64)| HeadToHead {
        opponent: Name::fitting(&name),
        wins: wins as u32,
        draws: draws as u32,
        losses: losses as u32,
    };
    Ok(rows.into_iter().map(record).collect())
}

async fn history(
    db: &mut AnyConnection,
    player: &players::Holder,
    reader: Option<&Name>,
) -> sqlx::Result<Vec<PastMatch>> {
    let rows = sqlx::query(
        "SELECT id, matches.game, mode, opponent_name, verdict, reason, played_at, rating_before, rating_after, private
         FROM results JOIN matches ON id = match_id WHERE player = $1 ORDER BY number DESC LIMIT $2",
    )
    .bind(player.id)
    .bind(HISTORY)
    .fetch_all(db)
    .await?;
    let mut history = Vec::new();
    for row in &rows {
        let mut past = past_match(row)?;
        let is_own = reader.is_some_and(|reader| *reader == player.name || *reader == past.opponent);
        if row.try_get::<i64, _>("private")? != 0 && !is_own {
            past.id = MatchId::PRIVATE;
        }
        history.push(past);
    }
    Ok(history)
}

/// From a row of `results`, joined with its match.
pub(super) fn past_match(row: &AnyRow) -> sqlx::Result<PastMatch> {
    let before: Option<i64> = row.try_get("rating_before")?;
    let after: Option<i64> = row.try_get("rating_after")?;
    Ok(PastMatch {
        id: from_word(row.try_get("id")?)?,
        game: from_word(row.try_get("game")?)?,
        mode: from_word(row.try_get("mode")?)?,
        opponent: Name::fitting(&row.try_get::<String, _>("opponent_name")?),
        verdict: from_word(row.try_get("verdict")?)?,
        reason: from_word(row.try_get("reason")?)?,
        played_at: row.try_get::<i64, _>("played_at")? as u64,
        rating: before.zip(after).map(|(before, after)| RatingChange { before: before as i32, after: after as i32 }),
    })
}
