//! One run: visitors who come and play, the faults that befall them, and the wait until all is quiet.

use tileduel_client::Error;
use tileduel_client::internals::{LinkCommand, LinkEvent};
use tileduel_server::internals::SocketEvent;
use tileduel_shared::protocol::{self, ClientMessage};
use tileduel_shared::{Game, InviteCode, Mode, Rng};

use crate::agenda::{Agenda, ServerStep, Step};
use crate::bus::Bus;
use crate::entrant::ENTRANTS;
use crate::friend::FRIENDS;
use crate::network::Network;
use crate::server::Servers;
use crate::tally::{Count, Tally};
use crate::visitor::{Habits, Mood, Role, Visitor};
use crate::{agreement, checks, mishaps, tournaments};

/// How long after the last fault everything must have ended: a stall, a whole match, and the wait for its players.
const DRAIN_MS: u64 = 540_000;
/// How long the lobby's last change may take to reach someone, over a link that a fault has stalled.
const NEWS_WITHIN_MS: u64 = 12_000;
/// After the last fault, a silent link has been given up by then, and every challenge has lapsed.
const SETTLED_AFTER_MS: u64 = 45_000;

/// A whole tournament, with its last match.
const TOURNAMENT_MS: u64 = 620_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Company {
    /// They seek, invite and watch, in any protocol version.
    Strangers,
    Friends,
    /// They stay until their tournament is over.
    Entrants,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Conditions {
    Hostile,
    /// Hostile, with a bug planted: a result is confirmed before it is written.
    HastyDatabase,
    /// Hostile, with a bug planted: envelopes overtake each other.
    Disordered,
    /// Hostile, with a bug planted: no party is written, and a tournament's last result is not read back.
    ForgetfulDatabase,
    /// Hostile, with a bug planted: the database takes a write without checking its lease.
    UncheckedLease,
    /// Whole Battles at 300 ms round trip with 30 ms of jitter, and no fault.
    Distant,
}

pub struct World {
    agenda: Agenda,
    network: Network,
    servers: Servers,
    visitors: Vec<Visitor>,
    habits: Habits,
    /// From here on there is no fault, and nobody starts anything.
    calm_at: u64,
    /// When the last fault of the servers' is over.
    mended_at: u64,
    /// Friends stay where they are until they and the server have been seen to agree.
    awaits_agreement: bool,
    /// The same until they have seen their tournaments end.
    awaits_podium: bool,
    /// What that may take.
    overtime_ms: u64,
    tally: Tally,
    is_traced: bool,
    /// Since when the idler has had the server to themselves.
    alone_since: Option<u64>,
}

impl World {
    pub fn game_of(seed: u64) -> Game {
        Game::ALL[seed as usize % Game::ALL.len()]
    }

    /// More than one of `machines` are a cluster.
    pub fn new(seed: u64, company: Company, conditions: Conditions, machines: usize) -> World {
        let mut rng = Rng::new(seed);
        let game = World::game_of(seed);
        let pace_ms = if game.merging().is_none() { 1_200 } else { 150 + rng.below(400) };
        let calm_at = (15_000 + u64::from(rng.below(25_000)))
            * match company {
                Company::Strangers => 1,
                Company::Friends => 2,
                Company::Entrants => 6,
            };
        let (habits, network, delay_ms) = if conditions == Conditions::Distant {
            (Habits { game, mode: Mode::Battle, whims: 0, pace_ms }, Network::new(135, 31), 0)
        } else {
            let habits = Habits { game, mode: Mode::ALL[rng.below(2) as usize], whims: 30 << rng.below(4), pace_ms };
            // With no delay, a client that is refused would try again for ever in one instant.
            let network = Network::new(rng.below(300).max(1).into(), 1 + rng.below(150));
            (habits, network, [0, 3, 40, 150][rng.below(4) as usize])
        };
        let mut visitors = Vec::new();
        for (number, role) in roles(company, conditions).into_iter().enumerate() {
            let version = 1 + rng.below(protocol::VERSION);
            let version = match role {
                Role::Idler | Role::Friend | Role::Sleeper | Role::Entrant => protocol::VERSION,
                Role::Player => version.max(game.first_protocol()),
                Role::Spectator => version,
            };
            visitors.push(Visitor::new(number, role, version));
        }
        let mishaps = if conditions == Conditions::Distant { 0 } else { [0, 1, 5][rng.below(3) as usize] };
        let bus = (machines > 1).then(|| Bus::new(machines, mishaps, delay_ms / 4 + 2));
        let mut agenda = Agenda::new(rng, machines);
        for machine in 0..machines {
            agenda.plan(0, Step::StartServer(machine));
        }
        for number in 0..visitors.len() {
            agenda.plan(1, Step::Act(number));
        }
        if conditions != Conditions::Distant {
            agenda.plan(2_000, Step::Fault);
        }
        let servers = Servers::new(conditions, delay_ms, bus);
        let awaits_agreement = company == Company::Friends;
        World {
            agenda,
            network,
            servers,
            visitors,
            habits,
            calm_at,
            mended_at: 0,
            awaits_agreement,
            awaits_podium: company == Company::Entrants,
            overtime_ms: if company == Company::Entrants { TOURNAMENT_MS } else { 0 },
            tally: Tally::default(),
            is_traced: false,
            alone_since: None,
        }
    }

    pub fn traced(self) -> World {
        World { is_traced: true, ..self }
    }

    pub fn run(mut self) -> Result<Tally, String> {
        while !self.agenda.is_quiet() || !self.servers.is_empty() {
            let next = [self.agenda.next_at(), self.servers.next_deadline(&self.agenda)].into_iter().flatten().min();
            self.agenda.now = self.agenda.now.max(next.unwrap_or(0));
            if self.agenda.now > self.calm_at + DRAIN_MS + self.overtime_ms {
                return Err("a match never ended, or the server holds on to something".into());
            }
            self.servers.advance(&self.agenda);
            self.servers.carry_out(&mut self.network, &mut self.agenda)?;
            if let Some(step) = self.agenda.take_due() {
                self.take(step)?;
                self.servers.carry_out(&mut self.network, &mut self.agenda)?;
            }
        }
        self.tally.add(&checks::check(&self.servers, &self.visitors)?);
        Ok(self.tally)
    }

    fn trace(&self, step: &Step) {
        let now = self.agenda.now;
        let visitor = |link: usize| self.network.links[link].visitor;
        match step {
            Step::ToServer { machine, link, event } => {
                println!("{now} p{} link {link} up to {machine} {event:?}", visitor(*link))
            }
            Step::ToClient(link, Some(event)) => println!("{now} p{} link {link} down {event:?}", visitor(*link)),
            Step::InServer(machine, ServerStep::Answer(answer)) => println!("{now} {machine} hears {answer:?}"),
            Step::Fault => println!("{now} so far {:?}", self.servers.traffic.faults),
            Step::StartServer(machine) => println!("{now} {machine} starts"),
            _ => {}
        }
    }

    fn take(&mut self, step: Step) -> Result<(), String> {
        if self.is_traced {
            self.trace(&step);
        }
        match step {
            Step::ToServer { link, event: SocketEvent::Message(ClientMessage::Resync), .. }
                if !self.servers.traffic.may_resync(link) =>
            {
                return Err("a client's copy of its side came apart".into());
            }
            Step::ToServer { link, event, .. } => {
                self.servers.on_link(link, event, &mut self.network, &mut self.agenda)
            }
            Step::ToClient(link, event) => self.reach_client(link, event),
            Step::InServer(machine, step) => self.servers.take(machine, step, &mut self.agenda)?,
            Step::Act(number) => self.act(number)?,
            Step::Fault => self.cause_fault()?,
            Step::StartServer(machine) => self.servers.start(machine, &mut self.agenda),
        }
        Ok(())
    }

    fn reach_client(&mut self, link: usize, event: Option<LinkEvent>) {
        let number = self.network.links[link].visitor;
        match event {
            _ if self.visitors[number].link != Some(link) => {}
            Some(event) => {
                self.visitors[number].session.on_link(event, self.agenda.now);
                self.attend(number);
            }
            None => self.network.send_up(link, SocketEvent::Alive, &mut self.agenda),
        }
    }

    fn act(&mut self, number: usize) -> Result<(), String> {
        let mood = self.mood()?;
        if mood == Mood::Leaving && self.may_go_home(number)? {
            self.close_link(number);
            return Ok(());
        }
        let mut codes = Vec::<InviteCode>::new();
        for (_, other) in self.visitors.iter().enumerate().filter(|&(other, _)| other != number) {
            codes.extend(other.session.activity().invite_code().cloned());
            codes.extend(other.session.party().map(|party| party.code.clone()));
        }
        codes.extend(self.visitors[number].last_party.clone());
        codes.extend(self.visitors[0].session.tournament().latest().map(|tournament| tournament.code.clone()));
        let visitor = &mut self.visitors[number];
        visitor.session.tick(self.agenda.now);
        visitor.act(self.habits, mood, &codes, self.agenda.now, &mut self.agenda.rng);
        self.attend(number);
        let next = self.agenda.within(self.habits.pace_ms) + u64::from(self.habits.pace_ms / 2);
        self.agenda.plan(next, Step::Act(number));
        Ok(())
    }

    fn mood(&mut self) -> Result<Mood, String> {
        let now = self.agenda.now;
        let settled_at = self.calm_at.max(self.mended_at) + SETTLED_AFTER_MS;
        if self.awaits_agreement && now >= settled_at {
            match agreement::check(&self.servers, &self.visitors) {
                Ok(()) => {
                    let members = self.visitors.iter().filter(|visitor| visitor.session.party().is_some());
                    self.tally.note(Count::MembersCompared, members.count() as u64);
                    self.awaits_agreement = false;
                }
                // A match may have ended just now.
                Err(_) if now < settled_at + NEWS_WITHIN_MS => {}
                Err(fault) => return Err(fault),
            }
        }
        if self.awaits_podium && now >= settled_at {
            self.look_at_podiums()?;
        }
        Ok(match self.awaits_agreement || self.awaits_podium {
            _ if now < self.calm_at => Mood::Eager,
            true => Mood::Still,
            false => Mood::Leaving,
        })
    }

    fn look_at_podiums(&mut self) -> Result<(), String> {
        let shown = Vec::from_iter(self.visitors.iter().filter_map(|visitor| visitor.session.tournament().latest()));
        if shown.iter().all(|tournament| tournament.phase.is_over()) {
            self.awaits_podium = false;
            for tournament in shown.into_iter().filter(|tournament| tournament.phase == protocol::Phase::Finished) {
                tournaments::check_table(tournament, &self.servers.database, &mut self.tally)?;
            }
        }
        Ok(())
    }

    /// The idler goes last, and by then must know how the lobby stands without having asked again.
    fn may_go_home(&mut self, number: usize) -> Result<bool, String> {
        let visitor = &self.visitors[number];
        let Some(link) = visitor.link.filter(|_| visitor.session.is_up() && visitor.session.view().is_none()) else {
            return Ok(false);
        };
        if visitor.role != Role::Idler {
            return Ok(true);
        }
        let is_alone = |lists: &protocol::Lobby| {
            lists.live_count == 0 && lists.online.iter().map(|player| &player.name).eq(visitor.session.name())
        };
        let Some(lists) = self.servers.lists().filter(is_alone) else {
            self.alone_since = None;
            return Ok(false);
        };
        let alone_since = *self.alone_since.get_or_insert(self.agenda.now);
        if self.agenda.now < alone_since.max(self.mended_at) + NEWS_WITHIN_MS {
            return Ok(false);
        }
        let has_polled = self.servers.traffic.link(link).is_some_and(|record| record.lists_asked > 1);
        if *visitor.session.lobby() != lists || has_polled {
            return Err(format!("the idler polled, or sees {:?} where there is {lists:?}", visitor.session.lobby()));
        }
        Ok(true)
    }

    /// Carries out what a visitor's session asks for.
    fn attend(&mut self, number: usize) {
        self.visitors[number].observe();
        for command in self.visitors[number].session.take_commands() {
            match (command, self.visitors[number].link) {
                (LinkCommand::Send(message), Some(link)) => {
                    self.network.send_up(link, SocketEvent::Message(message), &mut self.agenda);
                }
                (LinkCommand::Send(_), None) => {}
                (LinkCommand::Close, _) => self.close_link(number),
                (LinkCommand::Connect(_), _) => {
                    self.close_link(number);
                    let machine = self.agenda.rng.below(self.servers.count() as u32) as usize;
                    self.visitors[number].link = Some(self.network.open(number, machine, &mut self.agenda));
                }
            }
        }
    }

    fn close_link(&mut self, number: usize) {
        if let Some(link) = self.visitors[number].link.take() {
            self.network.send_up(link, SocketEvent::Closed, &mut self.agenda);
        }
    }

    /// A link stalls, falls silent or closes, its client starts again, or something befalls the servers.
    fn cause_fault(&mut self) -> Result<(), String> {
        let number = self.agenda.rng.below(self.visitors.len() as u32) as usize;

        match (self.agenda.rng.below(14), self.visitors[number].link) {
            (0..4, Some(link)) => {
                let until = self.agenda.within(7_000);
                let clear_at = &mut self.network.links[link].clear_at[self.agenda.rng.below(2) as usize];
                *clear_at = until.max(*clear_at);
            }
            // While a link is being made, the real one has a timeout that this world lacks.
            (4..6, Some(link)) if self.visitors[number].session.is_up() => self.network.links[link].cut = true,
            (6..8, Some(link)) => {
                self.network.send_up(link, SocketEvent::Closed, &mut self.agenda);
                self.network.send_down(link, Some(LinkEvent::Closed(Error::new("reset"))), &mut self.agenda);
            }
            (8..10, _) => {
                self.visitors[number].restart();
                self.attend(number);
            }
            (10.., _) => {
                let over_at = mishaps::cause(&mut self.servers, &mut self.network, &mut self.agenda)?;
                self.mended_at = self.mended_at.max(over_at);
            }
            _ => {}
        }
        let next = self.agenda.within(if self.awaits_podium { 12_000 } else { 4_000 });
        if next < self.calm_at {
            self.agenda.plan(next, Step::Fault);
        }
        Ok(())
    }
}

fn roles(company: Company, conditions: Conditions) -> Vec<Role> {
    use Role::*;
    match (company, conditions) {
        (Company::Strangers, Conditions::Distant) => vec![Player; 2],
        (Company::Strangers, _) => vec![Player, Player, Player, Player, Spectator, Idler],
        (Company::Entrants, _) => [vec![Entrant; ENTRANTS], vec![Player, Spectator, Idler]].concat(),
        (Company::Friends, Conditions::Distant) => vec![Friend; FRIENDS],
        (Company::Friends, _) => [vec![Friend; FRIENDS - 1], vec![Sleeper, Player, Spectator, Idler]].concat(),
    }
}
