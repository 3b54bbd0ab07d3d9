//! Who may enter a tournament, and the entry that they get.

use tileduel_shared::protocol::{ErrorCode, Phase};

use super::arena::Arena;
use super::table::Index;
use crate::events::{EntrantRecord, Outbox, Participation, Refusal};
use crate::identity::NEWCOMER_RATING;
use crate::limits::Limit;
use crate::lobby::presence::Person;

/// With those who have left.
const MOST_ENTRANTS: usize = 10_000;

/// Enters someone, or brings them back with their points.
pub(super) fn enter(arena: &mut Arena, person: &Person, out: &mut Outbox) -> Result<Index, Refusal> {
    let (plan, identity) = (&arena.record.plan, &person.identity);
    let known = arena.table.find(person.token);
    let refusal = match known.map(|index| arena.table.rows()[index].record.participation) {
        Some(Participation::Removed) => Some("you have been removed from that tournament"),
        _ if identity.bot && !plan.bots => Some("that tournament is not open to bots"),
        None if identity.is_guest() && !plan.guests => {
            Some("that tournament is not open to guests; it takes a name of your own")
        }
        None if arena.record.phase == Phase::Closing => {
            Some("that tournament is about to end, and pairs nobody any more")
        }
        _ => None,
    };
    if let Some(cause) = refusal {
        return Err(Refusal::new(ErrorCode::OutOfPlace, cause));
    }
    if let Some(index) = known {
        arena.table.record_mut(index).participation = Participation::Active;
        return Ok(index);
    }
    if arena.table.rows().len() >= MOST_ENTRANTS {
        out.count_refusal(Limit::Tournaments);
        return Err(Refusal::new(
            ErrorCode::Full,
            format!("that tournament is full: it has had {MOST_ENTRANTS} entrants"),
        ));
    }
    Ok(arena.table.add(EntrantRecord {
        token: person.token,
        number: arena.table.next_number(),
        name: identity.name.clone(),
        account: identity.account,
        bot: identity.bot,
        rating: identity.rating(plan.game).unwrap_or(NEWCOMER_RATING),
        participation: Participation::Active,
    }))
}

/// A guest's name changes from one visit to the next, and an outage's guest gets their own back.
pub(super) fn refresh(record: &mut EntrantRecord, person: &Person) {
    if record.account.is_none() {
        record.name = person.identity.name.clone();
        record.account = person.identity.account;
    }
    record.bot |= person.identity.bot;
}
