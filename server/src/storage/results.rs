//! Recording a match: its replay and, of a duel, both histories, the pair's record, the ratings and any tournament's
//! points, all or nothing.

use sqlx::AnyConnection;
use tileduel_shared::bots::Level;
use tileduel_shared::protocol::{RatingChange, Verdict};
use tileduel_shared::replay::{Replay, RoyaleReplay, VersusReplay};
use tileduel_shared::versus::{Outcome, Reason};
use tileduel_shared::{MatchId, Side, Sides};

use super::{ratings, to_word, tournaments};
use crate::events::{MatchResult, SECONDS_A_DAY, Saved};
use crate::identity::Account;

const RATED_MATCHES_A_DAY: i64 = 3;

pub(super) async fn stored_replay(db: &mut AnyConnection, id: MatchId) -> sqlx::Result<Option<Vec<u8>>> {
    replay_by_text(db, id.to_string()).await
}

pub(super) async fn replay_by_text(db: &mut AnyConnection, id: String) -> sqlx::Result<Option<Vec<u8>>> {
    sqlx::query_scalar("SELECT replay FROM matches WHERE id = $1").bind(id).fetch_optional(db).await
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
    let file = result.replay.to_bytes();
    let mut saved = Saved::unrated(result);
    let is_new = match stored_replay(db, result.id).await? {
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
        if let Replay::Royale(royale) = &result.replay {
            note_royale_players(db, royale).await?;
        }
    }
    if let Replay::Versus(replay) = &result.replay {
        saved =
            if is_new { add_to_histories(db, result, replay, saved).await? } else { recall(db, replay, saved).await? };
    }
    Ok(Some(saved))
}

async fn note_royale_players(db: &mut AnyConnection, royale: &RoyaleReplay) -> sqlx::Result<()> {
    for name in royale.names.iter().filter(|name| Level::of_bot(name).is_none()) {
        let insert = sqlx::query(
            "INSERT INTO royale_players SELECT id, $2 FROM players WHERE look_small = $1 ON CONFLICT DO NOTHING",
        );
        let [small, _] = name.looks();
        insert.bind(small).bind(royale.id.to_string()).execute(&mut *db).await?;
    }
    Ok(())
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
            saved.ratings = Some(ratings::rate(db, players, replay).await?);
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
