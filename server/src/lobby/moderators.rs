//! A moderator's requests from the client.

use tileduel_shared::protocol::{self, ErrorCode, ModeratorAction};

use super::moderation::{Done, Moderation};
use super::presence::PersonId;
use super::sanctions::Sanctions;
use super::seating::Seating;
use crate::events::{LastSeen, Order, Outbox, Penalty, QueryOutcome, Refusal, Target};

pub(super) const POINTER: &str = "You are a moderator: choose a player, and then Moderate.";

pub(super) enum Step {
    Done(Done),
    /// The name is not here, so the database must say where it last came from.
    LookUp(Order),
}

pub(super) fn request(
    id: PersonId,
    request: protocol::Moderation,
    sanctions: &mut Sanctions,
    seating: &Seating,
    out: &mut Outbox,
) -> Result<Step, Refusal> {
    let mut moderation = as_moderator(id, sanctions, seating, out)?;
    let protocol::Moderation { name, action, reason, minutes, spare_address } = request;
    let is_online = seating.people.online_by_name(&name).is_some();
    let penalty = match action {
        ModeratorAction::Mute => Penalty::Mute,
        ModeratorAction::Ban => Penalty::Ban,
        ModeratorAction::Unmute => return moderation.lift(Penalty::Mute, &Target::Name(name)).map(Step::Done),
        ModeratorAction::Unban => return moderation.lift(Penalty::Ban, &Target::Name(name)).map(Step::Done),
        _ => return moderation.kick(&name, &reason).map(Step::Done),
    };
    let seconds = minutes.map(|minutes| u64::from(minutes) * 60);
    let order = Order { penalty, target: Target::Name(name), reason, seconds, spare_address };
    if is_online { moderation.impose(order, None).map(Step::Done) } else { Ok(Step::LookUp(order)) }
}

pub(super) fn on_looked_up(
    id: PersonId,
    order: Order,
    outcome: QueryOutcome,
    sanctions: &mut Sanctions,
    seating: &Seating,
    out: &mut Outbox,
) -> Result<Done, Refusal> {
    let seen: LastSeen = match outcome {
        QueryOutcome::LastSeen(seen) => *seen,
        QueryOutcome::Unavailable => {
            return Err(Refusal::new(ErrorCode::Unavailable, "the server cannot reach its database; try again soon"));
        }
        _ => return Err(Refusal::new(ErrorCode::NotFound, format!("nobody is called {}", order.target))),
    };
    as_moderator(id, sanctions, seating, out)?.impose(order, Some(seen))
}

fn as_moderator<'a>(
    id: PersonId,
    sanctions: &'a mut Sanctions,
    seating: &'a Seating,
    out: &'a mut Outbox,
) -> Result<Moderation<'a>, Refusal> {
    match seating.people.get(id).filter(|person| sanctions.is_moderator(person.token)) {
        Some(person) => Ok(Moderation { moderator: Some(person.identity.name.clone()), sanctions, seating, out }),
        None => Err(Refusal::new(ErrorCode::OutOfPlace, "only a moderator can do that")),
    }
}
