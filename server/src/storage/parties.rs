//! Parties in the database: a row of JSON for each.
//!
//! These types are format 1, and never change.

use serde::{Deserialize, Serialize};
use sqlx::AnyConnection;
use tileduel_shared::bots::Level;
use tileduel_shared::protocol::PartySettings;
use tileduel_shared::{Game, InviteCode, MatchId, Mode, Name};

use crate::events::{Entrant, PartyMember, PartyRecord, Score};
use crate::identity::TokenHash;

const FORMAT: i64 = 1;

type StoredToken = [u8; 32];
/// A built-in bot has no token.
type StoredEntrant = (Option<StoredToken>, Name);

#[derive(Serialize, Deserialize)]
struct StoredParty {
    game: Game,
    mode: Mode,
    wins: u8,
    bots: u8,
    level: Level,
    public: bool,
    members: Vec<StoredMember>,
    removed: Vec<StoredToken>,
    live: Option<MatchId>,
    series: Option<[(StoredEntrant, u32); 2]>,
    table: Vec<StoredScore>,
    empty_since: Option<u64>,
}

#[derive(Serialize, Deserialize)]
struct StoredMember {
    token: StoredToken,
    name: Name,
    bot: bool,
    watches: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredScore {
    entrant: StoredEntrant,
    played: u32,
    wins: u32,
    points: u32,
}

/// With `None`, removes it.
pub(super) async fn write(db: &mut AnyConnection, code: &InviteCode, party: Option<&PartyRecord>) -> sqlx::Result<()> {
    sqlx::query("DELETE FROM parties WHERE code = $1").bind(code.to_string()).execute(&mut *db).await?;
    if let Some(party) = party {
        let insert = sqlx::query("INSERT INTO parties VALUES ($1, $2, $3)");
        insert.bind(code.to_string()).bind(FORMAT).bind(encode(party.clone())).execute(db).await?;
    }
    Ok(())
}

pub(super) async fn read_all(db: &mut AnyConnection) -> sqlx::Result<Vec<PartyRecord>> {
    let select = sqlx::query_as("SELECT CAST(code AS TEXT), CAST(body AS TEXT) FROM parties WHERE format = $1");
    let rows: Vec<(String, String)> = select.bind(FORMAT).fetch_all(db).await?;
    let read = |(code, body): (String, String)| {
        decode(code.into(), &body).inspect_err(|cause| tracing::error!(%cause, "a stored party is damaged")).ok()
    };
    Ok(rows.into_iter().filter_map(read).collect())
}

fn encode(party: PartyRecord) -> String {
    let PartySettings { game, mode, wins, bots, level, public } = party.settings;
    let entrant = |Entrant { token, name }| (token.map(TokenHash::to_array), name);
    let member =
        |PartyMember { token, name, bot, watches, .. }| StoredMember { token: token.to_array(), name, bot, watches };
    let score =
        |Score { entrant: who, played, wins, points }| StoredScore { entrant: entrant(who), played, wins, points };
    let stored = StoredParty {
        game,
        mode,
        wins,
        bots,
        level,
        public,
        members: party.members.into_iter().map(member).collect(),
        removed: party.removed.into_iter().map(TokenHash::to_array).collect(),
        live: party.live,
        series: party.series.map(|pair| pair.map(|(who, wins)| (entrant(who), wins))),
        table: party.table.into_iter().map(score).collect(),
        empty_since: party.empty_since,
    };
    serde_json::to_string(&stored).expect("it has only string keys")
}

pub fn decode(code: InviteCode, body: &str) -> serde_json::Result<PartyRecord> {
    let stored: StoredParty = serde_json::from_str(body)?;
    let StoredParty { game, mode, wins, bots, level, public, .. } = stored;
    let entrant = |(token, name): StoredEntrant| Entrant { token: token.map(TokenHash::from_array), name };
    let member = |StoredMember { token, name, bot, watches }| PartyMember {
        token: TokenHash::from_array(token),
        name,
        bot,
        watches,
        ready: false,
        kept_until: None,
    };
    let score =
        |StoredScore { entrant: who, played, wins, points }| Score { entrant: entrant(who), played, wins, points };
    Ok(PartyRecord {
        code,
        settings: PartySettings { game, mode, wins, bots, level, public },
        members: stored.members.into_iter().map(member).collect(),
        removed: stored.removed.into_iter().map(TokenHash::from_array).collect(),
        live: stored.live,
        series: stored.series.map(|pair| pair.map(|(who, wins)| (entrant(who), wins))),
        table: stored.table.into_iter().map(score).collect(),
        empty_since: stored.empty_since,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::token;

    #[test]
    fn a_stored_party_is_read_whole_and_written_back_the_same() {
        let golden = include_str!("party-1.json").trim_end();
        let party = decode("otter-lemon-47".to_string().into(), golden).unwrap();
        assert_eq!((party.members[0].token, party.members[0].watches, party.removed[0]), (token(1), true, token(2)));
        assert_eq!((party.settings.wins, party.settings.bots, party.table[0].points), (3, 1, 7));
        assert_eq!(encode(party), golden);
    }
}
