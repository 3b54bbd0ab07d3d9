//! The lists that are read a page at a time, to their end: leaderboards, daily tables, histories and pairings.

use sqlx::AnyConnection;
use sqlx::Row;
use sqlx::any::AnyRow;
use tileduel_shared::daily::Day;
use tileduel_shared::protocol::DailyEntry;
use tileduel_shared::replay::Replay;
use tileduel_shared::{Game, Name, Side, TournamentId};

use super::{from_word, queries, to_word};
use crate::events::Participation;
use crate::listings::{A_PAGE, Pairing, Part, Played, Ranked, before_page};
use crate::priority;

/// The one after a page's last tells whether there are more.
const ROWS: i64 = A_PAGE as i64 + 1;

pub(super) async fn leaderboard(
    db: &mut AnyConnection,
    game: Game,
    bots: bool,
    page: u32,
) -> sqlx::Result<Part<Ranked>> {
    let skipped = before_page(page);
    let standings = queries::standings(db, game, bots, ROWS, skipped as i64).await?;
    let places = (skipped + 1..).map(|place| place as u32);
    Ok(Part::of(places.zip(standings).map(|(place, standing)| Ranked { place, standing })))
}

pub(super) async fn daily(db: &mut AnyConnection, game: Game, day: Day, page: u32) -> sqlx::Result<Part<DailyEntry>> {
    let rows: Vec<(i64, String, i64, i64)> = sqlx::query_as(
        "SELECT place, name, bot, score
         FROM (SELECT RANK() OVER (ORDER BY score DESC) AS place, player, score, number FROM daily
               WHERE day = $1 AND game = $2 AND player NOT IN (SELECT player FROM banned)
               ORDER BY score DESC, number LIMIT $3 OFFSET $4) AS entries
         JOIN players ON id = player ORDER BY score DESC, number",
    )
    .bind(i64::from(day.0))
    .bind(game.key())
    .bind(ROWS)
    .bind(before_page(page) as i64)
    .fetch_all(db)
    .await?;
    Ok(Part::of(rows.into_iter().map(|(place, name, bot, score)| DailyEntry {
        place: place as u32,
        name: Name::fitting(&name),
        bot: bot != 0,
        score: score as u32,
    })))
}

/// The latest first, and no private match.
pub(super) async fn history(db: &mut AnyConnection, player: i64, before: Option<u32>) -> sqlx::Result<Part<Played>> {
    let rows = sqlx::query(
        "SELECT id, matches.game, mode, opponent_name, verdict, reason, played_at, rating_before, rating_after, number, replay
         FROM results JOIN matches ON id = match_id WHERE player = $1 AND number < $2 AND private = 0
         ORDER BY number DESC LIMIT $3",
    )
    .bind(player)
    .bind(before.map_or(i64::MAX, i64::from))
    .bind(ROWS)
    .fetch_all(db)
    .await?;
    Ok(Part::of(rows.iter().map(played).collect::<sqlx::Result<Vec<_>>>()?))
}

fn played(row: &AnyRow) -> sqlx::Result<Played> {
    priority::give_way();
    let past = queries::past_match(row)?;
    let number = row.try_get::<i64, _>("number")? as u32;
    let mut played = Played { past, number, score: None, opponent_score: None, length_ms: None };
    if let Ok(replay) = Replay::from_bytes(&row.try_get::<Vec<u8>, _>("replay")?)
        && let Replay::Versus(duel) = &replay
    {
        let own = if duel.names[Side::Second] == played.past.opponent { Side::First } else { Side::Second };
        played.score = Some(duel.scores[own]);
        played.opponent_score = Some(duel.scores[own.other()]);
        played.length_ms = Some(replay.length_ms());
    }
    Ok(played)
}

/// The latest first. Someone may have been removed for their name, so their matches are left out.
pub(super) async fn pairings(db: &mut AnyConnection, id: TournamentId, page: u32) -> sqlx::Result<Part<Pairing>> {
    type Row = (String, i64, String, String, String, String);
    let rows: Vec<Row> = sqlx::query_as(
        "WITH removed AS (SELECT token_hash FROM entrants WHERE tournament = $1 AND participation = $2)
         SELECT match_id, played_at, first_name, second_name, first_verdict, second_verdict FROM tournament_results
         WHERE tournament = $1 AND first_token_hash NOT IN (SELECT * FROM removed)
           AND second_token_hash NOT IN (SELECT * FROM removed)
         ORDER BY played_at DESC, match_id LIMIT $3 OFFSET $4",
    )
    .bind(id.to_string())
    .bind(to_word(Participation::Removed))
    .bind(ROWS)
    .bind(before_page(page) as i64)
    .fetch_all(db)
    .await?;
    let pairing = |(id, played_at, first, second, first_verdict, second_verdict): Row| {
        Ok(Pairing {
            id: from_word(id)?,
            played_at: played_at as u64,
            names: [Name::fitting(&first), Name::fitting(&second)],
            verdicts: [from_word(first_verdict)?, from_word(second_verdict)?],
        })
    };
    Ok(Part::of(rows.into_iter().map(pairing).collect::<sqlx::Result<Vec<_>>>()?))
}
