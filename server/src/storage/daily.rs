//! The daily table: each name's first try at a day's puzzle, checked by playing it.

use sqlx::AnyConnection;
use tileduel_shared::daily::{Day, Try};
use tileduel_shared::protocol::{DailyEntry, DailyTable, ErrorCode};
use tileduel_shared::replay::Replay;
use tileduel_shared::{Game, Name};

use super::players;
use crate::events::{QueryOutcome, Refusal};
use crate::identity::Account;

const LISTED: i64 = 100;
const DAYS_KEPT: i64 = 30;

/// Yesterday's is still taken, since a try may run past midnight.
pub(super) fn check(file: &[u8], today: Day) -> Result<Try, Refusal> {
    let refuse = |cause: String| Refusal::new(ErrorCode::Malformed, format!("that try does not count: {cause}"));
    let attempt = match Replay::from_bytes(file).map_err(|cause| refuse(cause.to_string()))? {
        Replay::Solo(solo) => Try::check(&solo).map_err(|cause| refuse(cause.to_string()))?,
        _ => return Err(refuse("it is not a daily puzzle".into())),
    };
    if attempt.day > today || attempt.day.0 + 1 < today.0 {
        let cause = format!("the table for {} is closed; here it is {today}", attempt.day);
        return Err(Refusal::new(ErrorCode::OutOfPlace, cause));
    }
    Ok(attempt)
}

/// Changes nothing if the player has an entry already. Gives the table either way.
pub(super) async fn enter(
    db: &mut AnyConnection,
    player: Account,
    file: &[u8],
    today: Day,
) -> sqlx::Result<QueryOutcome> {
    let attempt = match check(file, today) {
        Ok(attempt) => attempt,
        Err(refusal) => return Ok(QueryOutcome::Refused(refusal)),
    };
    sqlx::query("DELETE FROM daily WHERE day <= $1").bind(i64::from(today.0) - DAYS_KEPT).execute(&mut *db).await?;
    sqlx::query(
        "INSERT INTO daily SELECT $1, $2, $3, COALESCE(MAX(number), 0) + 1, $4, $5 FROM daily WHERE day = $1 AND game = $2
         ON CONFLICT DO NOTHING",
    )
    .bind(i64::from(attempt.day.0))
    .bind(attempt.game().key())
    .bind(player.0)
    .bind(i64::from(attempt.score()))
    .bind(Replay::Solo(attempt.replay.clone()).to_bytes())
    .execute(&mut *db)
    .await?;
    Ok(QueryOutcome::Daily(table(db, attempt.game(), attempt.day, Some(player)).await?))
}

pub(super) async fn table(
    db: &mut AnyConnection,
    game: Game,
    day: Day,
    reader: Option<Account>,
) -> sqlx::Result<Box<DailyTable>> {
    let rows: Vec<(String, i64, i64)> = sqlx::query_as(
        "SELECT name, bot, score FROM daily JOIN players ON id = player WHERE day = $1 AND game = $2
         AND player NOT IN (SELECT player FROM banned) ORDER BY score DESC, number LIMIT $3",
    )
    .bind(i64::from(day.0))
    .bind(game.key())
    .bind(LISTED)
    .fetch_all(&mut *db)
    .await?;
    let better_than = |score: i64| rows.partition_point(|&(_, _, other)| other > score) as i64;
    let entries = rows.iter().map(|row| entry(row, better_than(row.2))).collect();
    let count = count_above(db, game, day, -1).await? as u32;
    let mut own = None;
    if let Some(reader) = reader
        && let Some(row) = row_of(db, game, day, reader).await?
    {
        own = Some(entry(&row, count_above(db, game, day, row.2).await?));
    }
    Ok(Box::new(DailyTable { game, date: day.date(), entries, count, own }))
}

fn entry((name, bot, score): &(String, i64, i64), better: i64) -> DailyEntry {
    DailyEntry { place: better as u32 + 1, name: Name::fitting(name), bot: *bot != 0, score: *score as u32 }
}

async fn count_above(db: &mut AnyConnection, game: Game, day: Day, score: i64) -> sqlx::Result<i64> {
    let count = sqlx::query_scalar(
        "SELECT COUNT(*) FROM daily WHERE day = $1 AND game = $2 AND score > $3
         AND player NOT IN (SELECT player FROM banned)",
    );
    count.bind(i64::from(day.0)).bind(game.key()).bind(score).fetch_one(db).await
}

async fn row_of(
    db: &mut AnyConnection,
    game: Game,
    day: Day,
    player: Account,
) -> sqlx::Result<Option<(String, i64, i64)>> {
    let row = sqlx::query_as(
        "SELECT name, bot, score FROM daily JOIN players ON id = player WHERE day = $1 AND game = $2 AND player = $3",
    );
    row.bind(i64::from(day.0)).bind(game.key()).bind(player.0).fetch_optional(db).await
}

/// An entry would give the puzzle away, so it is shown only to those who have one themselves.
pub(super) async fn replay(
    db: &mut AnyConnection,
    game: Game,
    day: Day,
    name: &Name,
    reader: Account,
) -> sqlx::Result<QueryOutcome> {
    if row_of(db, game, day, reader).await?.is_none() {
        let cause = "play this puzzle first; then you can watch the others' tries";
        return Ok(QueryOutcome::Refused(Refusal::new(ErrorCode::OutOfPlace, cause)));
    }
    let Some(holder) = players::by_name(db, name).await? else { return Ok(QueryOutcome::NotFound) };
    let file = sqlx::query_scalar("SELECT replay FROM daily WHERE day = $1 AND game = $2 AND player = $3");
    let file = file.bind(i64::from(day.0)).bind(game.key()).bind(holder.id).fetch_optional(db).await?;
    Ok(file.map_or(QueryOutcome::NotFound, |file| QueryOutcome::DailyReplay(holder.name, file)))
}
