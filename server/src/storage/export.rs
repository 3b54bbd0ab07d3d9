//! All that is kept about one player, as a JSON object. It is written a row at a time, however many matches they have.

use std::io::Write;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures::TryStreamExt;
use serde_json::{Map, Value};
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, Column, Row};

use super::parties;
use super::players::Holder;

/// Each list's key, and its rows by the player's id in `$1`. Times are since 1970, and bytes are in Base64.
const LISTS: [(&str, &str); 14] = [
    (
        "player",
        "SELECT name, bot, token_hash, first_at AS first_seen_at, last_at AS last_seen_at,
                (SELECT COUNT(*) FROM moderators WHERE moderators.player = id) AS moderator
         FROM players LEFT JOIN seen ON player = id WHERE id = $1",
    ),
    (
        "addresses",
        "SELECT network AS address, way, first_ms, last_ms FROM addresses JOIN players USING (name) WHERE id = $1",
    ),
    ("sanctions", "SELECT penalty, network AS address, reason, ends_at, moderator FROM sanctions WHERE player = $1"),
    (
        "ratings",
        "SELECT game, rating, deviation, volatility, matches, provisional, played_at FROM ratings WHERE player = $1",
    ),
    (
        "matches",
        "SELECT id, matches.game, mode, played_at, opponent_name AS opponent, verdict, reason, rating_before, rating_after,
                private, replay
         FROM results JOIN matches ON id = match_id WHERE player = $1 ORDER BY number",
    ),
    (
        "royales",
        "SELECT id, game, mode, played_at, replay FROM royale_players JOIN matches ON id = match_id WHERE player = $1",
    ),
    ("head_to_head", "SELECT name AS opponent, wins, draws, losses FROM pairs JOIN players ON id = opponent WHERE player = $1"),
    ("daily", "SELECT day, game, score, replay FROM daily WHERE player = $1"),
    ("contacts", "SELECT starred, blocked, offers_from FROM contacts WHERE player = $1"),
    (
        "tournaments_entered",
        "SELECT id, tournaments.name, starts_at, rating, participation FROM entrants JOIN tournaments ON id = tournament
         WHERE player = $1",
    ),
    (
        "tournaments_opened",
        "SELECT tournaments.id, tournaments.name, starts_at FROM tournaments JOIN players ON players.name = opener_name
         WHERE players.id = $1",
    ),
    ("podiums", "SELECT tournament, place, entrants FROM podiums WHERE player = $1"),
    ("ssh_key", "SELECT saved_at FROM guest_keys JOIN players USING (token_hash) WHERE id = $1"),
    ("ssh_files", "SELECT guest_files.name, content FROM guest_files JOIN players USING (token_hash) WHERE id = $1"),
];

pub(super) async fn write(db: &mut AnyConnection, holder: &Holder, file: &mut impl Write) -> sqlx::Result<()> {
    writeln!(file, "{{")?;
    for (key, select) in LISTS {
        write!(file, "\"{key}\": [")?;
        let (mut rows, mut separator) = (sqlx::query(select).bind(holder.id).fetch(&mut *db), "");
        while let Some(row) = rows.try_next().await? {
            write!(file, "{separator}\n  {}", object_of(&row)?)?;
            separator = ",";
        }
        writeln!(file, "],")?;
    }
    let mut own_parties = Vec::new();
    for party in parties::read_all(db).await? {
        let score = party.table.iter().find(|score| score.entrant.name == holder.name);
        let is_member = party.members.iter().any(|member| member.name == holder.name);
        if is_member || score.is_some() {
            let (played, wins, points) = score.map_or((0, 0, 0), |score| (score.played, score.wins, score.points));
            own_parties
                .push(serde_json::json!({"member": is_member, "played": played, "wins": wins, "points": points}));
        }
    }
    writeln!(file, "\"parties\": {}\n}}", Value::from(own_parties))?;
    Ok(file.flush()?)
}

fn object_of(row: &AnyRow) -> sqlx::Result<Value> {
    let mut object = Map::new();
    for column in row.columns() {
        let at = column.ordinal();
        let value = (row.try_get::<Option<i64>, _>(at).map(Value::from))
            .or_else(|_| row.try_get::<f64, _>(at).map(Value::from))
            .or_else(|_| row.try_get::<String, _>(at).map(Value::from))
            .or_else(|_| row.try_get::<Vec<u8>, _>(at).map(|bytes| BASE64_STANDARD.encode(bytes).into()))?;
        object.insert(column.name().into(), value);
    }
    Ok(object.into())
}
