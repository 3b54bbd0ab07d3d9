//! When each name was here, and where it came from.

use std::collections::BTreeMap;
use std::future::ready;

use futures::{StreamExt, TryStreamExt};
use sqlx::{AnyConnection, AssertSqlSafe};
use tileduel_shared::Name;

use super::players;
use crate::events::{LastSeen, SECONDS_A_DAY, Visit};
use crate::identity::is_guests;
use crate::network::Network;

/// The latest addresses that are kept of one name, and of all guests together.
const ADDRESSES_A_NAME: i64 = 20;
const ADDRESSES_OF_GUESTS: i64 = 10_000;
/// Of the other names at one address, the latest are listed.
const NEIGHBOURS: i64 = 50;

pub(crate) struct Whois {
    pub last_seen: LastSeen,
    pub is_bot: bool,
    /// First and last, in seconds since 1970.
    pub seen: Option<(u64, u64)>,
    /// The latest first.
    pub addresses: Vec<Address>,
}

pub(crate) struct Address {
    pub network: String,
    pub way: String,
    pub first_at: u64,
    pub last_at: u64,
    pub others: Vec<String>,
}

/// In two statements, however many they are. One statement may not change a row twice, so they are merged first.
pub(super) async fn write(db: &mut AnyConnection, visits: &[Visit]) -> sqlx::Result<()> {
    let (mut seen, mut addresses) = (BTreeMap::new(), BTreeMap::new());
    for visit in visits {
        seen.extend(visit.account.map(|account| (account.0, (visit.at_ms / 1000) as i64)));
        addresses.extend(visit.network.map(|network| ((&visit.name, network), visit)));
    }
    if !seen.is_empty() {
        let values = placeholders(seen.len(), 3);
        let sql =
            format!("INSERT INTO seen VALUES {values} ON CONFLICT (player) DO UPDATE SET last_at = excluded.last_at");
        let mut insert = sqlx::query(AssertSqlSafe(sql));
        for (player, at) in seen {
            insert = insert.bind(player).bind(at).bind(at);
        }
        insert.execute(&mut *db).await?;
    }
    if !addresses.is_empty() {
        let mut insert = sqlx::query(AssertSqlSafe(format!(
            "INSERT INTO addresses VALUES {}
             ON CONFLICT (name, network) DO UPDATE SET way = excluded.way, last_ms = excluded.last_ms",
            placeholders(addresses.len(), 6)
        )));

        for ((name, network), visit) in addresses {
            insert = insert.bind(name.to_string()).bind(network.to_string()).bind(i64::from(visit.account.is_none()));
            insert = insert.bind(visit.way.label()).bind(visit.at_ms as i64).bind(visit.at_ms as i64);
        }
        insert.execute(db).await?;
    }
    Ok(())
}

/// Such as `($1, $2), ($3, $4)`.
pub(super) fn placeholders(rows: usize, columns: usize) -> String {
    let row = |row| Vec::from_iter((1..=columns).map(|column| format!("${}", row * columns + column))).join(", ");
    Vec::from_iter((0..rows).map(|number| format!("({})", row(number)))).join(", ")
}

pub(super) async fn forget_old(db: &mut AnyConnection, unix_time: u64, days: u32) -> sqlx::Result<()> {
    let oldest_ms =
        if days == 0 { i64::MAX } else { 1000 * (unix_time as i64 - i64::from(days) * SECONDS_A_DAY as i64) };
    sqlx::query("DELETE FROM addresses WHERE last_ms < $1").bind(oldest_ms).execute(db).await?;
    Ok(())
}

pub(super) async fn forget_surplus(db: &mut AnyConnection) -> sqlx::Result<()> {
    sqlx::query(
        "DELETE FROM addresses WHERE (name, network) IN (
           SELECT name, network FROM (
             SELECT name, network, guest,
                    ROW_NUMBER() OVER (PARTITION BY CASE guest WHEN 0 THEN name ELSE '' END ORDER BY last_ms DESC) AS age
             FROM addresses) AS aged
           WHERE age > CASE guest WHEN 0 THEN $1 ELSE $2 END)",
    )
    .bind(ADDRESSES_A_NAME)
    .bind(ADDRESSES_OF_GUESTS)
    .execute(db)
    .await?;
    Ok(())
}

/// `None` if nobody has the name, and no guest has lately had it.
pub(super) async fn last_seen(db: &mut AnyConnection, name: &Name) -> sqlx::Result<Option<LastSeen>> {
    let (name, token, has_holder) = match players::by_name(db, name).await? {
        Some(holder) => (holder.name, holder.token, true),
        None if is_guests(name) => (Name::fitting(&name.to_lowercase()), None, false),
        None => return Ok(None),
    };
    let latest = sqlx::query_scalar("SELECT network FROM addresses WHERE name = $1 ORDER BY last_ms DESC LIMIT 1");
    let latest: Option<String> = latest.bind(name.to_string()).fetch_optional(db).await?;
    let network = latest.and_then(|network| network.parse().ok());
    Ok((has_holder || network.is_some()).then_some(LastSeen { name, token, network }))
}

pub(super) async fn whois(db: &mut AnyConnection, name: &Name) -> sqlx::Result<Option<Whois>> {
    let Some(last_seen) = last_seen(db, name).await? else { return Ok(None) };
    let select = sqlx::query_as(
        "SELECT network, way, first_ms, last_ms FROM addresses WHERE name = $1 ORDER BY last_ms DESC LIMIT $2",
    );
    let rows: Vec<(String, String, i64, i64)> =
        select.bind(last_seen.name.to_string()).bind(ADDRESSES_A_NAME).fetch_all(&mut *db).await?;
    let mut addresses = Vec::new();
    for (network, way, first_ms, last_ms) in rows {
        let others = sqlx::query_scalar(
            "SELECT name FROM addresses WHERE network = $1 AND name <> $2 ORDER BY guest, last_ms DESC LIMIT $3",
        );
        let others = others.bind(network.clone()).bind(last_seen.name.to_string()).bind(NEIGHBOURS);
        let (first_at, last_at) = (first_ms as u64 / 1000, last_ms as u64 / 1000);
        addresses.push(Address { network, way, first_at, last_at, others: others.fetch_all(&mut *db).await? });
    }
    let Some(holder) = players::by_name(db, name).await? else {
        let seen = addresses.iter().map(|address| address.first_at).min().zip(addresses.first().map(|at| at.last_at));
        return Ok(Some(Whois { last_seen, is_bot: false, seen, addresses }));
    };
    let seen = sqlx::query_as("SELECT first_at, last_at FROM seen WHERE player = $1").bind(holder.id);
    let seen = seen.fetch_optional(db).await?.map(|(first, last): (i64, i64)| (first as u64, last as u64));
    Ok(Some(Whois { last_seen, is_bot: holder.bot, seen, addresses }))
}

/// The latest names that have come from a network, each with its address and when it was last there.
pub(super) async fn names_at(db: &mut AnyConnection, wanted: Network) -> sqlx::Result<Vec<(String, String, u64)>> {
    let select = sqlx::query_as::<_, (String, String, i64)>(
        "SELECT name, network, last_ms FROM addresses ORDER BY last_ms DESC",
    );
    let there =
        select.fetch(db).try_filter(|(_, network, _)| ready(network.parse().is_ok_and(|own| wanted.contains(own))));
    there.take(NEIGHBOURS as usize).map_ok(|(name, network, ms)| (name, network, ms as u64 / 1000)).try_collect().await
}
