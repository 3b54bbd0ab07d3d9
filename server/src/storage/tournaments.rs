//! Tournaments in the database: their plans and clocks, their entrants, their results and their podiums.

use sqlx::any::AnyRow;
use sqlx::{AnyConnection, Row};
use tileduel_shared::protocol::{Phase, Podium, TournamentPlan};
use tileduel_shared::{Name, Sides, Text, TournamentId};

use super::{from_word, to_word};
use crate::events::{
    EntrantRecord, NameChange, PodiumPlace, ResultSide, StoredTournament, TournamentRecord, TournamentResult,
};
use crate::identity::{Account, TokenHash};

/// In one profile.
const PODIUMS: i64 = 20;

pub(super) async fn write(
    db: &mut AnyConnection,
    record: &TournamentRecord,
    podium: &[PodiumPlace],
) -> sqlx::Result<()> {
    let plan = &record.plan;
    sqlx::query(
        "INSERT INTO tournaments VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)
         ON CONFLICT (id) DO UPDATE SET phase = $14, played_ms = $15",
    )
    .bind(record.id.to_string())
    .bind(record.code.to_string())
    .bind(plan.name.to_string())
    .bind(plan.game.key())
    .bind(plan.mode.key())
    .bind(i64::from(plan.minutes))
    .bind(i64::from(plan.private))
    .bind(i64::from(plan.rated))
    .bind(i64::from(plan.guests))
    .bind(i64::from(plan.bots))
    .bind(record.opener.as_ref().map(|(token, _)| token.bytes()))
    .bind(record.opener.as_ref().map(|(_, name)| name.to_string()))
    .bind(record.starts_at as i64)
    .bind(to_word(record.phase))
    .bind(record.played_ms as i64)
    .execute(&mut *db)
    .await?;
    for place in podium {
        sqlx::query("INSERT INTO podiums VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING")
            .bind(place.account.0)
            .bind(record.id.to_string())
            .bind(i64::from(place.place))
            .bind(i64::from(place.entrants))
            .execute(&mut *db)
            .await?;
    }
    Ok(())
}

pub(super) async fn write_entrant(
    db: &mut AnyConnection,
    id: TournamentId,
    entrant: &EntrantRecord,
) -> sqlx::Result<()> {
    sqlx::query(
        "INSERT INTO entrants VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
         ON CONFLICT (tournament, token_hash) DO UPDATE SET name = $4, player = $5, bot = $6, participation = $8",
    )
    .bind(id.to_string())
    .bind(entrant.token.bytes())
    .bind(i64::from(entrant.number))
    .bind(entrant.name.to_string())
    .bind(entrant.account.map(|account| account.0))
    .bind(i64::from(entrant.bot))
    .bind(i64::from(entrant.rating))
    .bind(to_word(entrant.participation))
    .execute(db)
    .await?;
    Ok(())
}

pub(super) async fn write_result(db: &mut AnyConnection, result: &TournamentResult) -> sqlx::Result<()> {
    let mut insert = sqlx::query("INSERT INTO tournament_results VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)")
        .bind(result.tournament.to_string())
        .bind(result.id.to_string())
        .bind(result.played_at as i64);
    for side in result.players.iter() {
        insert = insert.bind(side.token.bytes()).bind(side.name.to_string()).bind(to_word(side.verdict));
    }
    insert.execute(db).await?;
    Ok(())
}

pub(super) async fn rename(db: &mut AnyConnection, change: &NameChange) -> sqlx::Result<()> {
    let select = sqlx::query("SELECT * FROM entrants WHERE player = $1").bind(change.account.0);
    for row in select.fetch_all(&mut *db).await? {
        let (tournament, mut entrant) = (from_word::<TournamentId>(row.try_get("tournament")?)?, entrant_of(&row)?);
        let old_token = entrant.token.bytes();
        entrant.rename(change);
        let delete = sqlx::query("DELETE FROM entrants WHERE tournament = $1 AND token_hash = $2");
        delete.bind(tournament.to_string()).bind(old_token.clone()).execute(&mut *db).await?;
        write_entrant(db, tournament, &entrant).await?;
        for statement in [
            "UPDATE tournament_results SET first_token_hash = $3, first_name = $4
             WHERE tournament = $1 AND first_token_hash = $2",
            "UPDATE tournament_results SET second_token_hash = $3, second_name = $4
             WHERE tournament = $1 AND second_token_hash = $2",
        ] {
            let update = sqlx::query(statement).bind(tournament.to_string()).bind(old_token.clone());
            update.bind(entrant.token.bytes()).bind(entrant.name.to_string()).execute(&mut *db).await?;
        }
    }
    let select = sqlx::query("SELECT id, opener_token_hash FROM tournaments WHERE opener_name = $1");
    for row in select.bind(change.old.to_string()).fetch_all(&mut *db).await? {
        sqlx::query("UPDATE tournaments SET opener_token_hash = $2, opener_name = $3 WHERE id = $1")
            .bind(row.try_get::<String, _>("id")?)
            .bind(change.stand_in(token(&row, "opener_token_hash")?).bytes())
            .bind(change.new.to_string())
            .execute(&mut *db)
            .await?;
    }
    Ok(())
}

/// One that was called off before a start that is still to come is among them, so that no schedule opens it again.
pub(super) async fn read_current(db: &mut AnyConnection, unix_time: u64) -> sqlx::Result<Vec<StoredTournament>> {
    let select = sqlx::query("SELECT * FROM tournaments WHERE phase NOT IN ($1, $2) OR starts_at > $3");
    let select = select.bind(to_word(Phase::Finished)).bind(to_word(Phase::Cancelled)).bind(unix_time as i64);
    let mut current = Vec::new();
    for row in select.fetch_all(&mut *db).await? {
        match read_whole(db, &row).await {
            Ok(tournament) => current.push(tournament),
            Err(cause @ (sqlx::Error::Decode(_) | sqlx::Error::ColumnDecode { .. })) => {
                tracing::error!(%cause, "a stored tournament is damaged");
            }
            Err(cause) => return Err(cause),
        }
    }
    Ok(current)
}

/// One that is over.
pub(super) async fn read_past(db: &mut AnyConnection, id: TournamentId) -> sqlx::Result<Option<StoredTournament>> {
    let select = sqlx::query("SELECT * FROM tournaments WHERE id = $1").bind(id.to_string());
    let Some(row) = select.fetch_optional(&mut *db).await? else { return Ok(None) };
    Ok(Some(read_whole(db, &row).await?).filter(|stored| stored.record.phase.is_over()))
}

async fn read_whole(db: &mut AnyConnection, row: &AnyRow) -> sqlx::Result<StoredTournament> {
    let record = record_of(row)?;
    let select = sqlx::query("SELECT * FROM entrants WHERE tournament = $1").bind(record.id.to_string());
    let entrants = select.fetch_all(&mut *db).await?.iter().map(entrant_of).collect::<Result<_, _>>()?;
    let select = sqlx::query("SELECT * FROM tournament_results WHERE tournament = $1").bind(record.id.to_string());
    let results = select.fetch_all(db).await?.iter().map(result_of).collect::<Result<_, _>>()?;
    Ok(StoredTournament { record, entrants, results })
}

fn record_of(row: &AnyRow) -> sqlx::Result<TournamentRecord> {
    let plan = TournamentPlan {
        name: Text::from(row.try_get::<String, _>("name")?),
        game: from_word(row.try_get("game")?)?,
        mode: from_word(row.try_get("mode")?)?,
        minutes: number(row, "minutes")? as u32,
        starts_in_s: 0,
        private: number(row, "private")? != 0,
        rated: number(row, "rated")? != 0,
        guests: number(row, "guests")? != 0,
        bots: number(row, "bots")? != 0,
    };
    let opener = match row.try_get::<Option<String>, _>("opener_name")? {
        Some(name) => Some((token(row, "opener_token_hash")?, Name::fitting(&name))),
        None => None,
    };
    Ok(TournamentRecord {
        id: from_word(row.try_get("id")?)?,
        code: from_word(row.try_get("code")?)?,
        plan,
        opener,
        starts_at: number(row, "starts_at")? as u64,
        phase: from_word(row.try_get("phase")?)?,
        played_ms: number(row, "played_ms")? as u64,
    })
}

fn entrant_of(row: &AnyRow) -> sqlx::Result<EntrantRecord> {
    Ok(EntrantRecord {
        token: token(row, "token_hash")?,
        number: number(row, "number")? as u32,
        name: Name::fitting(&row.try_get::<String, _>("name")?),
        account: row.try_get::<Option<i64>, _>("player")?.map(Account),
        bot: number(row, "bot")? != 0,
        rating: number(row, "rating")? as i32,
        participation: from_word(row.try_get("participation")?)?,
    })
}

fn result_of(row: &AnyRow) -> sqlx::Result<TournamentResult> {
    let side = |token_hash, name: &str, verdict: &str| -> sqlx::Result<ResultSide> {
        Ok(ResultSide {
            token: token(row, token_hash)?,
            name: Name::fitting(&row.try_get::<String, _>(name)?),
            verdict: from_word(row.try_get(verdict)?)?,
        })
    };
    Ok(TournamentResult {
        tournament: from_word(row.try_get("tournament")?)?,
        id: from_word(row.try_get("match_id")?)?,
        played_at: number(row, "played_at")? as u64,
        players: Sides([
            side("first_token_hash", "first_name", "first_verdict")?,
            side("second_token_hash", "second_name", "second_verdict")?,
        ]),
    })
}

fn number(row: &AnyRow, column: &str) -> sqlx::Result<i64> {
    row.try_get(column)
}

fn token(row: &AnyRow, column: &str) -> sqlx::Result<TokenHash> {
    TokenHash::from_bytes(row.try_get(column)?)
        .ok_or_else(|| sqlx::Error::Decode("a token's hash has the wrong length".into()))
}

/// `is_own` if the player is the one who reads them.
pub(super) async fn podiums(db: &mut AnyConnection, player: i64, is_own: bool) -> sqlx::Result<Vec<Podium>> {
    type Row = (String, String, i64, i64, i64, i64);
    let select = sqlx::query_as(
        "SELECT id, name, private, place, entrants, starts_at FROM podiums JOIN tournaments ON id = tournament
         WHERE player = $1 ORDER BY starts_at DESC LIMIT $2",
    );
    let rows: Vec<Row> = select.bind(player).bind(PODIUMS).fetch_all(db).await?;
    let podium = |(id, name, private, place, entrants, starts_at): Row| {
        let is_shown = private == 0 || is_own;
        Ok(Podium {
            id: if is_shown { Some(from_word(id)?) } else { None },
            name: if is_shown { Text::from(name) } else { Text::default() },
            place: place as u32,
            entrants: entrants as u32,
            starts_at: starts_at as u64,
        })
    };
    rows.into_iter().map(podium).collect()
}
