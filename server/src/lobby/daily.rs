//! Turning a request about the daily table into a query. The table itself is in the database.

use tileduel_shared::daily::Day;
use tileduel_shared::protocol::ErrorCode;
use tileduel_shared::{Game, Name};

use super::presence::PersonId;
use super::seating::Seating;
use crate::events::{Query, Refusal};
use crate::identity::Account;

pub(super) fn table_query(
    game: Game,
    date: Option<u64>,
    id: PersonId,
    seating: &Seating,
    now: u64,
) -> Result<Query, Refusal> {
    let day = date.map_or(Ok(seating.dealer.today(now)), day_of)?;
    Ok(Query::Daily { game, day, reader: account_of(id, seating).ok() })
}

pub(super) fn entry_query(file: Vec<u8>, id: PersonId, seating: &Seating, now: u64) -> Result<Query, Refusal> {
    Ok(Query::EnterDaily { player: account_of(id, seating)?, file, today: seating.dealer.today(now) })
}

pub(super) fn replay_query(
    game: Game,
    date: u64,
    name: Name,
    id: PersonId,
    seating: &Seating,
) -> Result<Query, Refusal> {
    Ok(Query::DailyReplay { game, day: day_of(date)?, name, reader: account_of(id, seating)? })
}

fn day_of(date: u64) -> Result<Day, Refusal> {
    let cause = || Refusal::new(ErrorCode::Malformed, format!("{date} is no date; write one like 20240229"));
    Day::from_date(date).ok_or_else(cause)
}

fn account_of(id: PersonId, seating: &Seating) -> Result<Account, Refusal> {
    let account = seating.people.get(id).and_then(|person| person.identity.account);
    account.ok_or_else(|| Refusal::new(ErrorCode::OutOfPlace, "a guest has no place in the daily table"))
}
