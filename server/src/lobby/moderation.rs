//! Kicking, banning and muting, by the host or by a moderator.

use tileduel_shared::protocol::{ErrorCode, MAX_CHAT_CHARS};
use tileduel_shared::{Name, Text};

use super::presence::{Person, PersonId};
use super::sanctions::{Sanctions, Suspect};
use super::seating::Seating;
use crate::events::{LastSeen, Order, Outbox, Penalty, Refusal, SECONDS_A_DAY, Sanction, Target};
use crate::identity::is_guests;
use crate::words;

const LONGEST_SECONDS: u64 = 100 * 365 * SECONDS_A_DAY;
/// Of the others at an address, so many are named.
const NAMED: usize = 10;

/// What has been done, and what the lobby must still do about it.
#[derive(Default)]
pub(super) struct Done {
    pub report: String,
    /// Who must be put out, and what each is told.
    pub expelled: Vec<(PersonId, Refusal)>,
    /// Who must leave every tournament.
    pub banned: Vec<Name>,
}

impl From<String> for Done {
    fn from(report: String) -> Done {
        Done { report, ..Done::default() }
    }
}

pub(super) struct Moderation<'a> {
    /// `None` for the host. A moderator is shown no address, and cannot touch another, or undo what the host has done.
    pub moderator: Option<Name>,
    pub sanctions: &'a mut Sanctions,
    pub seating: &'a Seating,
    pub out: &'a mut Outbox,
}

impl Moderation<'_> {
    pub fn kick(&self, name: &Name, reason: &Text) -> Result<Done, Refusal> {
        check_reason(reason)?;
        let people = &self.seating.people;
        let Some((id, person)) = people.online_by_name(name).and_then(|id| Some((id, people.get(id)?))) else {
            let hint = if self.moderator.is_none() { "; \"tileduel admin players\" lists who is" } else { "" };
            return Err(Refusal::new(ErrorCode::NotFound, format!("{name} is not connected{hint}")));
        };
        self.check_may_touch(&last_seen(person))?;
        let by = if self.moderator.is_some() { "a moderator" } else { "the host" };
        let cause = words::with_reason(format!("{by} has removed you from the server"), reason);
        let report = words::with_reason(format!("kicked {}", person.identity.name), reason);
        self.log(&report);
        Ok(Done { report, expelled: vec![(id, Refusal::new(ErrorCode::Kicked, cause))], banned: Vec::new() })
    }

    /// `stored` is what the database knows of the order's name.
    pub fn impose(&mut self, mut order: Order, stored: Option<LastSeen>) -> Result<Done, Refusal> {
        check_reason(&order.reason)?;
        if order.seconds.is_some_and(|seconds| !(1..=LONGEST_SECONDS).contains(&seconds)) {
            return Err(Refusal::new(ErrorCode::Malformed, "a length is 1 s to 100 years; leave it out for no end"));
        }
        let earlier = self.sanctions.against(order.penalty, &order.target);
        self.check_may_undo(&earlier)?;
        // The host who only lets an address off has not asked for an endless ban with no reason.
        let narrowed =
            earlier.iter().find(|old| order.spare_address && old.network.is_some() && self.moderator.is_none());
        if let Some(old) = narrowed {
            order.seconds = order.seconds.or(old.ends_at.map(|at| at.saturating_sub(self.unix_time())));
            if order.reason.is_empty() {
                order.reason = old.reason.clone();
            }
        }
        let (sanction, remark) = self.draw_up(&order, stored)?;
        if earlier.is_empty() {
            self.sanctions.check_for_room()?;
        }
        for replaced in &earlier {
            self.sanctions.remove(replaced.number);
        }
        self.sanctions.put(sanction.clone());
        self.log(&describe(&sanction, order.seconds, true));
        let mut lines = vec![describe(&sanction, order.seconds, self.moderator.is_none())];
        lines.extend(remark.filter(|_| self.moderator.is_none()));
        for old in earlier.iter().filter(|_| narrowed.is_none()) {
            let left = old.ends_at.map(|at| at.saturating_sub(self.unix_time()));
            lines.push(format!("that takes the place of: {}", describe(old, left, self.moderator.is_none())));
        }
        let mut done = self.enforce(&sanction, &mut lines);
        self.tell_the_unmuted(&earlier);
        done.report = lines.join(if self.moderator.is_none() { "\n" } else { "; " });
        Ok(done)
    }

    /// Also gives what the host should know about it.
    fn draw_up(&self, order: &Order, stored: Option<LastSeen>) -> Result<(Sanction, Option<String>), Refusal> {
        let mut sanction = Sanction {
            number: self.sanctions.next_number(),
            penalty: order.penalty,
            name: None,
            token: None,
            network: None,
            reason: order.reason.clone(),
            ends_at: order.seconds.map(|seconds| self.unix_time() + seconds),
            moderator: self.moderator.clone(),
        };
        let name = match &order.target {
            Target::Name(name) => name,
            Target::Network(_) if order.spare_address => {
                return Err(Refusal::new(ErrorCode::Malformed, "only a name's address can be spared"));
            }
            Target::Network(network) if network.is_vast() => {
                let cause =
                    format!("{network} is much of the internet; the widest that can be given is /8, or /16 in IPv6");
                return Err(Refusal::new(ErrorCode::Malformed, cause));
            }
            &Target::Network(network) => {
                let remark = "that is this machine, and so everyone behind a proxy on it that is not trusted";
                sanction.network = Some(network);
                return Ok((sanction, network.is_loopback().then(|| remark.into())));
            }
        };
        let people = &self.seating.people;
        let present = people.by_name(name).and_then(|id| people.get(id)).map(last_seen);
        let stored_network = stored.as_ref().and_then(|stored| stored.network);
        let is_known = present.is_some() || stored.is_some();
        let seen = present.or(stored).unwrap_or(LastSeen { name: name.clone(), token: None, network: None });
        self.check_may_touch(&seen)?;
        let remark = match seen.network.or(stored_network) {
            _ if !is_known => Some(format!("nobody called {name} is known here, so check its spelling")),
            _ if order.spare_address => None,
            None => Some(format!("no address of {} is known, so a new name gets round this", seen.name)),
            Some(network) if network.is_loopback() => Some(format!(
                "{} came from this machine, whose address is spared; behind a proxy, set trusted_proxies",
                seen.name
            )),
            network => {
                sanction.network = network;
                None
            }
        };
        if is_guests(&seen.name) && seen.token.is_none() && sanction.network.is_none() {
            let cause = format!("{name} is a guest who has gone, and can be stopped only by their address");
            return Err(Refusal::new(ErrorCode::NotFound, cause));
        }
        Ok((Sanction { name: Some(seen.name), token: seen.token, ..sanction }, remark))
    }

    /// Acts on everyone here to whom a new sanction applies, and adds a line about those who only share an address.
    fn enforce(&mut self, sanction: &Sanction, lines: &mut Vec<String>) -> Done {
        let mut done = Done::default();
        let mut bystanders = Vec::new();
        for (id, person) in concerned(sanction, self.seating) {
            let (suspect, name) = (Suspect::of(person), &person.identity.name);
            let applying = self.sanctions.applying(&suspect, self.unix_time());
            let Some(&(_, by_address)) = applying.iter().find(|(own, _)| own.number == sanction.number) else {
                continue;
            };
            let Err(refusal) = self.sanctions.check(sanction.penalty, &suspect, self.unix_time()) else { continue };
            if by_address {
                bystanders.push(name.to_string());
            }
            if sanction.penalty == Penalty::Ban {
                done.banned.push(name.clone());
                done.expelled.push((id, refusal));
            } else {
                self.seating.people.notify(id, format!("From now on {}", refusal.cause()), self.out);
            }
        }
        done.banned.extend(sanction.name.clone().filter(|_| sanction.penalty == Penalty::Ban));
        let more =
            if bystanders.len() > NAMED { format!(" and {} more", bystanders.len() - NAMED) } else { String::new() };
        let names = bystanders[..NAMED.min(bystanders.len())].join(", ") + &more;
        lines.extend(match (&self.moderator, &sanction.name) {
            _ if bystanders.is_empty() => None,
            (Some(_), _) => Some(format!("{} more at that address too", bystanders.len())),
            (None, None) => Some(format!("connected from there: {names}")),
            (None, Some(_)) => {
                Some(format!("it also holds for {names}, at that address; --spare-address lets them off"))
            }
        });
        done
    }

    /// Lifting a network's also takes it out of the sanctions of names, which stay.
    pub fn lift(&mut self, penalty: Penalty, target: &Target) -> Result<Done, Refusal> {
        let mut lifted = self.sanctions.against(penalty, target);
        self.check_may_undo(&lifted)?;
        for sanction in &lifted {
            self.sanctions.remove(sanction.number);
        }
        let mut lines = vec![format!("un{} {target}", penalty.participle())];
        let of_penalty = Vec::from_iter(self.sanctions.all().filter(|sanction| sanction.penalty == penalty).cloned());
        for sanction in of_penalty {
            let (Target::Network(network), Some(own)) = (target, sanction.network) else { continue };
            if own == *network
                && let Some(name) = &sanction.name
            {
                lines.push(format!("the name {name} stays {}", penalty.participle()));
                self.sanctions.put(Sanction { network: None, ..sanction.clone() });
                lifted.push(sanction);
            } else if own.contains(*network) {
                lines.push(format!("{own} stays {}, and holds that address", penalty.participle()));
            }
        }
        if lifted.is_empty() {
            lines[0] = format!("{target} is not on the list of the {}", penalty.participle());
            if self.moderator.is_none() && matches!(target, Target::Name(_)) {
                lines.push("whois shows any that holds for their address".into());
            }
            return Err(Refusal::new(ErrorCode::NotFound, lines.join("; ")));
        }
        self.log(&lines[0]);
        self.tell_the_unmuted(&lifted);
        Ok(lines.join("\n").into())
    }

    pub fn end_those_that_are_due(&mut self) {
        let ended = self.sanctions.take_ended(self.unix_time());
        self.tell_the_unmuted(&ended);
    }

    fn tell_the_unmuted(&mut self, gone: &[Sanction]) {
        for sanction in gone.iter().filter(|sanction| sanction.penalty == Penalty::Mute) {
            for (id, person) in concerned(sanction, self.seating) {
                let was_spared = self.sanctions.is_moderator(person.token) && sanction.token != Some(person.token);
                if !was_spared && self.sanctions.check(Penalty::Mute, &Suspect::of(person), self.unix_time()).is_ok() {
                    self.seating.people.notify(id, "You are no longer muted.", self.out);
                }
            }
        }
    }

    fn check_may_touch(&self, seen: &LastSeen) -> Result<(), Refusal> {
        if self.moderator.is_some() && seen.token.is_some_and(|token| self.sanctions.is_moderator(token)) {
            let cause = format!("{} is a moderator, so only the host can do that", seen.name);
            return Err(Refusal::new(ErrorCode::OutOfPlace, cause));
        }
        Ok(())
    }

    fn check_may_undo(&self, sanctions: &[Sanction]) -> Result<(), Refusal> {
        if self.moderator.is_some() && sanctions.iter().any(|sanction| sanction.moderator.is_none()) {
            return Err(Refusal::new(
                ErrorCode::OutOfPlace,
                "the host has ordered that, and only the host can change it",
            ));
        }
        Ok(())
    }

    fn unix_time(&self) -> u64 {
        self.seating.dealer.unix_time(self.out.now)
    }

    fn log(&self, done: &str) {
        match &self.moderator {
            Some(name) => tracing::info!(by = &**name, done, "moderator"),
            None => tracing::info!(done, "host"),
        }
    }
}

fn last_seen(person: &Person) -> LastSeen {
    LastSeen { name: person.identity.name.clone(), token: Some(person.token), network: person.network() }
}

/// Those who are here, or have a seat, and have a sanction's name, token or address.
fn concerned<'a>(sanction: &Sanction, seating: &'a Seating) -> Vec<(PersonId, &'a Person)> {
    let people = &seating.people;
    let is_there =
        |person: &&Person| sanction.network.zip(person.network()).is_some_and(|(wide, own)| wide.contains(own));
    let tokens = people.online().filter(is_there).map(|person| person.token).chain(sanction.token);
    let mut ids = Vec::from_iter(tokens.filter_map(|token| people.by_token(token)));
    ids.extend(sanction.name.as_ref().and_then(|name| people.by_name(name)));
    ids.sort();
    ids.dedup();
    ids.into_iter().filter_map(|id| Some((id, people.get(id)?))).collect()
}

fn describe(sanction: &Sanction, seconds: Option<u64>, shows_address: bool) -> String {
    let network =
        sanction.network.map(|network| if shows_address { network.to_string() } else { "their address".into() });
    let whom = Vec::from_iter(sanction.name.iter().map(Name::to_string).chain(network)).join(" and ");
    words::with_reason(
        format!("{} {whom}{}", sanction.penalty.participle(), words::for_length(seconds)),
        &sanction.reason,
    )
}

fn check_reason(reason: &Text) -> Result<(), Refusal> {
    if reason.chars().count() > MAX_CHAT_CHARS {
        return Err(Refusal::new(ErrorCode::TooLarge, format!("a reason is at most {MAX_CHAT_CHARS} characters")));
    }
    Ok(())
}
