//! What players and the host ask of tournaments.

use tileduel_shared::link::Page;
use tileduel_shared::protocol::{ClientMessage, ErrorCode, Phase, TournamentPlan};
use tileduel_shared::{InviteCode, Name, Text, TournamentId};

use super::arena::Arena;
use super::{NEW_TOURNAMENTS, Tournaments, entry};
use crate::events::{Outbox, Participation, Penalty, Query, Refusal};
use crate::limits::Limit;
use crate::lobby::chat::Chat;
use crate::lobby::parties::Parties;
use crate::lobby::placement::Placement;
use crate::lobby::presence::{Person, PersonId};
use crate::lobby::sanctions::{Sanctions, Suspect};

pub(in crate::lobby) fn is_request(message: &ClientMessage) -> bool {
    use ClientMessage::*;
    matches!(message, OpenTournament(_) | EnterTournament { .. } | ShowTournament { .. } | HideTournament)
        || matches!(message, PauseTournament { .. } | LeaveTournament { .. } | TournamentChat { .. })
        || matches!(message, RemoveEntrant { .. } | CancelTournament { .. })
}

/// The tournaments, with all else in the lobby that a request needs.
pub(in crate::lobby) struct Requests<'a> {
    pub tournaments: &'a mut Tournaments,
    pub placement: &'a mut Placement,
    pub parties: &'a Parties,
    pub chat: &'a Chat,
    pub sanctions: &'a mut Sanctions,
    pub out: &'a mut Outbox,
}

impl Requests<'_> {
    /// Gives a query if the database must answer.
    pub fn request(&mut self, id: PersonId, message: ClientMessage) -> Result<Option<Query>, Refusal> {
        if self.placement.has_first_version(id) {
            return Err(Refusal::too_old_for("a tournament"));
        }
        let answer = match message {
            ClientMessage::OpenTournament(plan) => self.open(id, plan)?,
            ClientMessage::ShowTournament { id: named, page } => {
                let tournament = self.resolve(id, named)?;
                if !self.tournaments.register.arenas.contains_key(&tournament) {
                    return Ok(Some(Query::Tournament { id: tournament, page }));
                }
                self.tournaments.audience.turn_to(id, tournament, page);
                tournament
            }
            ClientMessage::EnterTournament { id: named } => self.enter(id, named)?,
            ClientMessage::Join { code } => {
                let named =
                    code.to_string().parse().map_err(|_| Refusal::new(ErrorCode::NotFound, "that is no code"))?;
                self.enter(id, named)?
            }
            ClientMessage::PauseTournament { id: named } => self.step_out(id, named, Participation::Paused)?,
            ClientMessage::LeaveTournament { id: named } => self.step_out(id, named, Participation::Left)?,
            ClientMessage::RemoveEntrant { id: named, name } => {
                let tournament = self.find_own(id, named)?;
                self.remove(tournament, &name)?;
                self.placement.seating.people.notify(id, format!("You have removed {name}."), self.out);
                tournament
            }
            ClientMessage::CancelTournament { id: named } => {
                let tournament = self.find_own(id, named)?;
                self.cancel(tournament);
                tournament
            }
            ClientMessage::TournamentChat { text } => return self.say(id, text).map(|()| None),
            _ => {
                self.tournaments.audience.remove(id);
                self.tournaments.show_own(id, &self.placement.seating.people, self.out);
                return Ok(None);
            }
        };
        self.tournaments.save(self.out);
        self.tournaments.show(id, answer, &self.placement.seating.people, self.out);
        Ok(None)
    }

    /// The tournament that has this code.
    fn by_code(&self, code: &InviteCode) -> Option<TournamentId> {
        self.tournaments.register.by_code(code).map(|arena| arena.record.id)
    }

    // Finding what a request is about.

    fn person(&self, id: PersonId) -> Result<&Person, Refusal> {
        self.placement.seating.people.get(id).ok_or_else(|| Refusal::new(ErrorCode::OutOfPlace, "you are not here"))
    }

    /// A code counts as a guess, as it does in `join`.
    fn resolve(&mut self, id: PersonId, named: TournamentId) -> Result<TournamentId, Refusal> {
        let Some((code, link)) = named.as_code().zip(self.placement.seating.people.link(id)) else { return Ok(named) };
        let found = self.by_code(&code);
        self.placement.invites.count_guess(found.is_some(), link.network, self.out)?;
        found.ok_or_else(|| {
            Refusal::new(ErrorCode::NotFound, format!("no tournament that is on has the code \"{code}\""))
        })
    }

    /// By its id, or by its code for someone whose guesses are not counted.
    fn current(&self, named: TournamentId) -> Result<&Arena, Refusal> {
        let tournament = named.as_code().and_then(|code| self.by_code(&code)).unwrap_or(named);
        match self.tournaments.register.arenas.get(&tournament) {
            Some(arena) if arena.record.phase.is_over() => {
                Err(Refusal::new(ErrorCode::OutOfPlace, "that tournament is over"))
            }
            Some(arena) => Ok(arena),
            None => Err(Refusal::new(ErrorCode::NotFound, format!("no tournament that is on has the id {named}"))),
        }
    }

    fn find_own(&mut self, id: PersonId, named: TournamentId) -> Result<TournamentId, Refusal> {
        let tournament = self.resolve(id, named)?;
        if Some(self.person(id)?.token) != self.current(tournament)?.record.opener_token() {
            return Err(Refusal::new(ErrorCode::OutOfPlace, "only whoever opened the tournament can do that"));
        }
        Ok(tournament)
    }

    // For players.

    fn open(&mut self, id: PersonId, plan: TournamentPlan) -> Result<TournamentId, Refusal> {
        let person = self.person(id)?;
        let (opener, network) =
            ((person.token, person.identity.name.clone()), person.link.as_ref().map(|link| link.network));
        if !self.tournaments.players_may_open {
            return Err(Refusal::new(ErrorCode::OutOfPlace, "on this server only the host opens tournaments"));
        }
        if person.identity.is_guest() {
            return Err(Refusal::new(
                ErrorCode::OutOfPlace,
                "a guest cannot open a tournament; it takes a name of your own",
            ));
        }
        self.sanctions.check(
            Penalty::Mute,
            &Suspect::of(person),
            self.placement.seating.dealer.unix_time(self.out.now),
        )?;
        self.placement.check_game(id, plan.game)?;
        let network = network.filter(|network| !network.is_loopback());
        if network.is_some_and(|network| self.tournaments.opened.take(network, self.out.now).is_err()) {
            self.out.count_refusal(Limit::Tournaments);
            let cause = format!("your address has opened {} tournaments in an hour; try later", NEW_TOURNAMENTS.per);
            return Err(Refusal::new(ErrorCode::TooFast, cause));
        }
        let opened = self.tournaments.register.open(plan, Some(opener), self.placement, self.parties, self.out);
        if let Some(network) = network.filter(|_| opened.is_err()) {
            self.tournaments.opened.refund(network);
        }
        opened
    }

    fn enter(&mut self, id: PersonId, named: TournamentId) -> Result<TournamentId, Refusal> {
        let tournament = self.resolve(id, named)?;
        self.placement.check_game(id, self.current(tournament)?.record.plan.game)?;
        if self.current(tournament)?.record.plan.rated {
            self.placement.check_may_play(id, self.out.now)?;
        }
        let Tournaments { register, audience, .. } = self.tournaments;
        if let Some((arena, person)) = register.arenas.get_mut(&tournament).zip(self.placement.seating.people.get(id)) {
            let index = entry::enter(arena, person, self.out)?;
            register.note_unsaved_entrant(tournament, index);
            audience.note_change(tournament);
        }
        Ok(tournament)
    }

    fn step_out(&mut self, id: PersonId, named: TournamentId, how: Participation) -> Result<TournamentId, Refusal> {
        let tournament = self.resolve(id, named)?;
        let own = self.current(tournament)?.table.find_in_standings(self.person(id)?.token);
        let index = own.ok_or_else(|| Refusal::new(ErrorCode::OutOfPlace, "you have not entered that tournament"))?;
        self.tournaments.change_entrant(tournament, index, |record| record.participation = how);
        Ok(tournament)
    }

    /// Whoever is removed is silenced with it, so onlookers only read.
    fn say(&mut self, id: PersonId, text: Text) -> Result<(), Refusal> {
        let token = self.person(id)?.token;
        let Tournaments { register, audience, .. } = self.tournaments;
        let takes_part = |arena: &&Arena| {
            arena.record.opener_token() == Some(token) || arena.table.find_in_standings(token).is_some()
        };
        let arena = audience.shown_to(id).and_then(|tournament| register.arenas.get(&tournament)).filter(takes_part);
        let Some(crowd) = arena.and_then(|arena| audience.chat(arena.record.id, &self.placement.seating.people)) else {
            let cause = "that was not sent: only a tournament's entrants talk in it";
            return Err(Refusal::new(ErrorCode::OutOfPlace, cause));
        };
        self.chat.say_in_tournament(id, text, crowd, self.placement, self.sanctions, self.out)
    }

    // For an opener, and for the host.

    fn remove(&mut self, tournament: TournamentId, name: &Name) -> Result<(), Refusal> {
        let arena = self.current(tournament)?;
        let missing = || Refusal::new(ErrorCode::NotFound, format!("{name} has not entered that tournament"));
        let index = arena.table.find_name(name).ok_or_else(missing)?;
        let (tournament, news) = (arena.record.id, format!("You have been removed from {}.", arena.record.plan.name));
        let people = &self.placement.seating.people;
        if let Some(id) = people.by_token(arena.table.rows()[index].record.token) {
            people.notify(id, news, self.out);
            self.tournaments.audience.note_concerned(id, tournament);
        }
        self.tournaments.change_entrant(tournament, index, |record| record.participation = Participation::Removed);
        Ok(())
    }

    /// Matches that are on are played out.
    fn cancel(&mut self, tournament: TournamentId) {
        let Tournaments { register, audience, .. } = self.tournaments;
        let Some(arena) = register.arenas.get_mut(&tournament) else { return };
        arena.cancel();
        let people = &self.placement.seating.people;
        let entered = arena.table.rows().iter().filter(|row| row.record.participation == Participation::Active);
        for id in entered.filter_map(|row| people.by_token(row.record.token)) {
            people.notify(id, format!("{} has been called off.", arena.record.plan.name), self.out);
        }
        audience.note_change(tournament);
        register.note_unsaved(tournament);
        register.note_over(tournament, self.placement);
    }

    pub fn open_for_host(&mut self, plan: TournamentPlan) -> Result<String, Refusal> {
        let tournament = self.tournaments.register.open(plan, None, self.placement, self.parties, self.out)?;
        let (record, server) = (&self.current(tournament)?.record, self.tournaments.audience.address_for_host());
        let mut lines = vec![
            format!("opened {}, with the id {tournament}", record.plan.name),
            format!("  To enter:   tileduel play {server} --join {}", record.code),
            format!("  To project: tileduel watch {server} --tournament {tournament}"),
        ];
        if let Some(site) = &self.tournaments.audience.site_for_host {
            lines.push(format!("  On the web: {site}{}", Page::Tournament(tournament)));
        }
        Ok(lines.join("\n"))
    }

    pub fn cancel_for_host(&mut self, named: TournamentId) -> Result<String, Refusal> {
        let record = &self.current(named)?.record;
        let (tournament, done) = (record.id, format!("called off {}", record.plan.name));
        self.cancel(tournament);
        Ok(done)
    }

    pub fn remove_for_host(&mut self, named: TournamentId, name: &Name) -> Result<String, Refusal> {
        self.remove(named, name)?;
        Ok(format!("removed {name}"))
    }

    /// For a name that is banned. Gives how many tournaments it was in.
    pub fn remove_everywhere(&mut self, name: &Name) -> usize {
        let current = Vec::from_iter(self.tournaments.register.current().map(|arena| arena.record.id));
        current.into_iter().filter(|&tournament| self.remove(tournament, name).is_ok()).count()
    }

    /// A line for each that is not over, private or not, the soonest first.
    pub fn list_for_host(&self) -> String {
        let mut arenas = Vec::from_iter(self.tournaments.register.current());
        arenas.sort_by_key(|arena| arena.record.starts_at);
        let lines = Vec::from_iter(arenas.into_iter().map(|arena| describe(arena, self.out.now)));
        if lines.is_empty() { "no tournament is on or to come".into() } else { lines.join("\n") }
    }
}

fn describe(arena: &Arena, now: u64) -> String {
    let record = &arena.record;
    let TournamentPlan { name, game, mode, private, .. } = &record.plan;
    let when = match record.phase {
        Phase::Upcoming => format!("starts in {} min", arena.starts_in_ms(now).div_ceil(60_000)),
        _ => format!("ends in {} min", arena.ends_in_ms(now).div_ceil(60_000)),
    };
    let opener = record.opener.as_ref().map_or("the host", |(_, name)| name);
    let (entrants, private) = (arena.table.standings().len(), if *private { ", private" } else { "" });
    format!("{}\t{}\t{name}\t{game} {mode}\t{when}\t{entrants} entered\tby {opener}{private}", record.id, record.code)
}
