//! Recording a match: its replay and, of a duel, both histories, the pair's record, the ratings and any tournament's
//! points, all or nothing.

use skillratings::Outcomes;
use skillratings::glicko2::{Glicko2Config, Glicko2Rating, decay_deviation, glicko2};
use sqlx::AnyConnection;
use tileduel_shared::protocol::{RatingChange, Verdict};
use tileduel_shared::replay::{Replay, VersusReplay};
use tileduel_shared::versus::{Outcome, Reason};
use tileduel_shared::{MatchId, Side, Sides};

use super::{to_word, tournaments};
use crate::events::{MatchResult, SECONDS_A_DAY, Saved};
use crate::identity::Account;

const RATED_MATCHES_A_DAY: i64 = 3;
/// A player who has met fewer opponents than this is provisional.
const OPPONENTS_TO_SETTLE: i64 = 5;
/// A rating grows less certain by one Glicko-2 period for each week without a match.
const RATING_PERIOD_SECONDS: i64 = 7 * SECONDS_A_DAY as i64;

pub(super) async fn stored_replay(db: &mut AnyConnection, id: MatchId) -> sqlx::Result<Option<Vec<u8>>> {
    sqlx::query_scalar("SELECT replay FROM matches WHERE id = $1").bind(id.to_string()).fetch_optional(db).await
}

fn verdict(outcome: Outcome, side: Side) -> Verdict {
    match outcome.winner {
        _ if outcome.reason.is_abort() => Verdict::Aborted,
        Some(winner) if winner == side => Verdict::Won,
        Some(_) => Verdict::Lost,
        None => Verdict::Drew,
    }
}

/// Call it in a transaction. A second call changes nothing and gives the same, so a commit in doubt can be tried again.
///
/// Gives `None` if the match has another result already, which stands.
pub(super) async fn record(db: &mut AnyConnection, result: &MatchResult) -> sqlx::Result<Option<Saved>> {
    let MatchResult { id, accounts, .. } = *result;
    let file = result.replay.to_bytes();
    let mut saved = Saved { id, game: result.replay.game(), accounts, ratings: None, last_rated_today: false };
    let is_new = match stored_replay(db, id).await? {
        None => true,
        Some(stored) if stored == file => false,
        Some(_) if erase_if_interrupted(db, result).await? => true,
        Some(_) => return Ok(None),
    };
    if is_new {
        insert_match(db, result, file).await?;
        if let Some(counted) = &result.tournament {
            tournaments::write_result(db, counted).await?;
        }
    }
    if let Replay::Versus(replay) = &result.replay {
        saved =
            if is_new { add_to_histories(db, result, replay, saved).await? } else { recall(db, replay, saved).await? };
    }
    Ok(Some(saved))
}

/// Reads back what recording a match came to.
async fn recall(db: &mut AnyConnection, replay: &VersusReplay, mut saved: Saved) -> sqlx::Result<Saved> {
    let [Some(Account(first)), Some(Account(second))] = saved.accounts.0 else { return Ok(saved) };
    let mut changes = Vec::new();
    for player in [first, second] {
        let row = sqlx::query_as(
            "SELECT rating_before, rating_after FROM results WHERE player = $1 AND match_id = $2 AND rating_after IS NOT NULL",
        );
        let row: Option<(i64, i64)> = row.bind(player).bind(replay.id.to_string()).fetch_optional(&mut *db).await?;
        changes.extend(row.map(|(before, after)| RatingChange { before: before as i32, after: after as i32 }));
    }
    saved.ratings = changes.try_into().ok().map(Sides);
    saved.last_rated_today = rated_that_day(db, Sides([first, second]), replay).await? >= RATED_MATCHES_A_DAY;
    Ok(saved)
}

/// A server that took over while this one was out of reach saw no players, and stored the match as interrupted.
async fn erase_if_interrupted(db: &mut AnyConnection, result: &MatchResult) -> sqlx::Result<bool> {
    let id = result.id.to_string();
    let erase = sqlx::query("DELETE FROM matches WHERE id = $1 AND reason = $2").bind(id.clone());
    if erase.bind(to_word(Reason::Interrupted)).execute(&mut *db).await?.rows_affected() == 0 {
        return Ok(false);
    }
    for &Account(player) in result.accounts.iter().flatten() {
        let erase = sqlx::query("DELETE FROM results WHERE player = $1 AND match_id = $2");
        erase.bind(player).bind(id.clone()).execute(&mut *db).await?;
    }
    Ok(true)
}

async fn insert_match(db: &mut AnyConnection, result: &MatchResult, file: Vec<u8>) -> sqlx::Result<()> {
    let (setup, winner, reason) = match &result.replay {
        Replay::Versus(duel) => (duel.setup, duel.outcome.winner.map(|side| side as usize), duel.outcome.reason),
        Replay::Royale(royale) => {
            let first = royale.places.iter().position(|&place| place == 1);
            (royale.setup, first.filter(|_| !royale.reason.is_abort()), royale.reason)
        }
        _ => return Err(sqlx::Error::Decode("a solo game is no match".into())),
    };
    sqlx::query("INSERT INTO matches VALUES ($1, $2, $3, $4, $5, $6, $7)")
        .bind(result.id.to_string())
        .bind(setup.game.key())
        .bind(setup.mode.key())
        .bind(winner.map(|side| side as i64))
        .bind(to_word(reason))
        .bind(result.replay.played_at() as i64)
        .bind(file)
        .execute(db)
        .await?;
    Ok(())
}

async fn add_to_histories(
    db: &mut AnyConnection,
    result: &MatchResult,
    replay: &VersusReplay,
    mut saved: Saved,
) -> sqlx::Result<Saved> {
    let accounts = result.accounts;
    if let [Some(Account(first)), Some(Account(second))] = accounts.0
        && !replay.outcome.reason.is_abort()
    {
        let players = Sides([first, second]);
        let mut rated_today = rated_that_day(db, players, replay).await?;
        if result.rated && rated_today < RATED_MATCHES_A_DAY {
            saved.ratings = Some(rate(db, players, replay).await?);
            rated_today += 1;
        }
        saved.last_rated_today = rated_today >= RATED_MATCHES_A_DAY;
        for side in Side::BOTH {
            add_to_pair(db, players, side, replay, rated_today).await?;
        }
    }
    for side in Side::BOTH {
        let Some(Account(player)) = accounts[side] else { continue };
        let change = saved.ratings.map(|changes| changes[side]);
        sqlx::query("INSERT INTO results SELECT $1, COALESCE(MAX(number), 0) + 1, $2, $3, $4, $5, $6, $7, $8 FROM results WHERE player = $1")
            .bind(player)
            .bind(replay.id.to_string())
            .bind(replay.setup.game.key())
            .bind(replay.names[side.other()].to_string())
            .bind(to_word(verdict(replay.outcome, side)))
            .bind(change.map(|change| i64::from(change.before)))
            .bind(change.map(|change| i64::from(change.after)))
            .bind(i64::from(result.private))
            .execute(&mut *db)
            .await?;
    }
    Ok(saved)
}

fn day(replay: &VersusReplay) -> i64 {
    (replay.played_at / SECONDS_A_DAY) as i64
}

async fn rated_that_day(db: &mut AnyConnection, players: Sides<i64>, replay: &VersusReplay) -> sqlx::Result<i64> {
    let count = sqlx::query_scalar("SELECT rated_that_day FROM pairs WHERE player = $1 AND opponent = $2 AND day = $3");
    Ok(count
        .bind(players[Side::First])
        .bind(players[Side::Second])
        .bind(day(replay))
        .fetch_optional(db)
        .await?
        .unwrap_or(0))
}

async fn add_to_pair(
    db: &mut AnyConnection,
    players: Sides<i64>,
    side: Side,
    replay: &VersusReplay,
    rated: i64,
) -> sqlx::Result<()> {
    let count = |wanted| i64::from(verdict(replay.outcome, side) == wanted);
    sqlx::query(
        "INSERT INTO pairs VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (player, opponent) DO UPDATE
         SET wins = pairs.wins + $3, draws = pairs.draws + $4, losses = pairs.losses + $5, day = $6, rated_that_day = $7",
    )
    .bind(players[side])
    .bind(players[side.other()])
    .bind(count(Verdict::Won))
    .bind(count(Verdict::Drew))
    .bind(count(Verdict::Lost))
    .bind(day(replay))
    .bind(rated)
    .execute(db)
    .await?;
    Ok(())
}

async fn rate(db: &mut AnyConnection, players: Sides<i64>, replay: &VersusReplay) -> sqlx::Result<Sides<RatingChange>> {
    let (game, played_at) = (replay.setup.game.key(), replay.played_at as i64);
    let mut before = Sides([Glicko2Rating::new(); 2]);
    for side in Side::BOTH {
        let row = sqlx::query_as(
            "SELECT rating, deviation, volatility, played_at FROM ratings WHERE player = $1 AND game = $2",
        );
        if let Some((rating, deviation, volatility, last)) =
            row.bind(players[side]).bind(game).fetch_optional(&mut *db).await?
        {
            let idle_periods = played_at.saturating_sub(last) / RATING_PERIOD_SECONDS;
            let rating = Glicko2Rating { rating, deviation, volatility };
            before[side] = (0..idle_periods).fold(rating, |rating, _| decay_deviation(&rating));
        }
    }
    let outcome = match replay.outcome.winner {
        Some(Side::First) => Outcomes::WIN,
        Some(Side::Second) => Outcomes::LOSS,
        None => Outcomes::DRAW,
    };
    let after = Sides(glicko2(&before[Side::First], &before[Side::Second], &outcome, &Glicko2Config::new()).into());
    for side in Side::BOTH {
        let met = meet(db, players[side], game, players[side.other()]).await?;
        sqlx::query(
            "INSERT INTO ratings SELECT id, $2, $3, $4, $5, 1, $6, bot, $7 FROM players WHERE id = $1
             ON CONFLICT (player, game) DO UPDATE SET rating = $3, deviation = $4, volatility = $5,
             matches = ratings.matches + 1, played_at = $6, provisional = $7",
        )
        .bind(players[side])
        .bind(game)
        .bind(after[side].rating)
        .bind(after[side].deviation)
        .bind(after[side].volatility)
        .bind(played_at)
        .bind(i64::from(met < OPPONENTS_TO_SETTLE))
        .execute(&mut *db)
        .await?;
    }
    let whole = |rating: Glicko2Rating| rating.rating.round() as i32;
    Ok(Sides::from_fn(|side| RatingChange { before: whole(before[side]), after: whole(after[side]) }))
}

/// Notes an opponent, and gives how many the player has met, counting no further than is needed.
async fn meet(db: &mut AnyConnection, player: i64, game: &'static str, opponent: i64) -> sqlx::Result<i64> {
    let count = sqlx::query_scalar("SELECT COUNT(*) FROM opponents WHERE player = $1 AND game = $2");
    let met: i64 = count.bind(player).bind(game).fetch_one(&mut *db).await?;
    if met >= OPPONENTS_TO_SETTLE {
        return Ok(met);
    }
    let insert = sqlx::query("INSERT INTO opponents VALUES ($1, $2, $3) ON CONFLICT DO NOTHING");
    Ok(met + insert.bind(player).bind(game).bind(opponent).execute(db).await?.rows_affected() as i64)
}
