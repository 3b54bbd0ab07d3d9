//! The servers' processes: real routers, with slow ways between their parts, to their database and to their bots.

use std::collections::HashMap;
use std::mem::Discriminant;

use tileduel_client::internals::LinkEvent;
use tileduel_server::internals::{
    Answer, Effect, Envelope, Job, Keep, LeaseAnswer, LeaseJob, PeerId, Recipients, RoomId, Router, ServerId,
    SocketEvent,
};
use tileduel_server::{Settings, Stop};
use tileduel_shared::protocol::{Encoding, Lobby, decode, encode};

use crate::agenda::{Agenda, ServerStep, Step};
use crate::bus::Bus;
use crate::database::{self, Database};
use crate::network::Network;
use crate::traffic::Traffic;
use crate::world::Conditions;

/// Now and then an envelope takes up to this long, and holds up those behind it.
const STALL_MS: u32 = 900;
/// The clocks of a cluster's servers are up to this much further apart than their starts.
const CLOCKS_APART_MS: u32 = 5_000;

struct Running {
    router: Router,
    /// The world's time at which its clock read 0.
    started: i64,
    /// What its peers' ids have, and what its writes are made under.
    server: ServerId,
    writes_as: ServerId,
    has_lease: bool,
}

#[derive(Default)]
struct Machine {
    running: Option<Running>,
    /// When its last job is done, and until when the database is out of its reach.
    stored_at: u64,
    without_database_until: u64,
    /// The results that it had announced and not stored when it lost its lease. They wait for its next.
    spool: Vec<ServerStep>,
}

pub struct Servers {
    pub conditions: Conditions,
    machines: Vec<Machine>,
    /// `None` with one machine, which is in no cluster.
    pub bus: Option<Bus>,
    /// What an envelope of a server that is alone usually takes at most. With 0 the parts call each other directly.
    delay_ms: u32,
    /// When the last envelope of each channel arrives.
    clear_at: HashMap<(Discriminant<Envelope>, Option<RoomId>), u64>,
    pub database: Database,
    pub traffic: Traffic,
    pub delayed: u64,
    pub fenced_writes: u64,
}

impl Servers {
    pub fn new(conditions: Conditions, delay_ms: u32, bus: Option<Bus>) -> Servers {
        let mut traffic = Traffic::default();
        traffic.faults.is_cluster = bus.is_some();
        let count = bus.as_ref().map_or(1, |bus| bus.cut_until.len());
        Servers {
            conditions,
            machines: (0..count).map(|_| Machine::default()).collect(),
            bus,
            delay_ms,
            clear_at: HashMap::new(),
            database: Database::default(),
            traffic,
            delayed: 0,
            fenced_writes: 0,
        }
    }

    pub fn count(&self) -> usize {
        self.machines.len()
    }

    pub fn is_awake(&self, machine: usize, agenda: &Agenda) -> bool {
        self.machines[machine].running.is_some() && agenda.now >= agenda.stalled_until[machine]
    }

    fn running(&self) -> impl Iterator<Item = (usize, &Running)> {
        self.machines.iter().enumerate().filter_map(|(number, machine)| Some((number, machine.running.as_ref()?)))
    }

    pub fn is_empty(&self) -> bool {
        self.running().all(|(_, running)| running.router.is_empty())
    }

    pub fn lists(&mut self) -> Option<Lobby> {
        self.machines.iter_mut().find_map(|machine| machine.running.as_mut()?.router.lists())
    }

    pub fn next_deadline(&self, agenda: &Agenda) -> Option<u64> {
        let deadline = |(machine, running): (usize, &Running)| {
            agenda.stalled_until[machine].max(running.router.next_deadline().saturating_add_signed(running.started))
        };
        self.running().map(deadline).min()
    }

    pub fn start(&mut self, machine: usize, agenda: &mut Agenda) {
        let key = std::array::from_fn(|_| agenda.rng.below(256) as u8);
        let mut started = agenda.now as i64;
        let router = if self.bus.is_some() {
            started -= i64::from(agenda.rng.below(CLOCKS_APART_MS));
            Router::for_cluster(&Settings::default(), key)
        } else {
            self.lone_router(key, agenda.now)
        };
        self.traffic.faults.starts.push(agenda.now);
        let (server, writes_as) = (ServerId::ALONE, ServerId::ALONE);
        self.machines[machine].running = Some(Running { router, started, server, writes_as, has_lease: false });
    }

    fn lone_router(&self, key: [u8; 32], now: u64) -> Router {
        let mut remembered = self.database.remembered();
        if self.conditions == Conditions::ForgetfulDatabase {
            for tournament in &mut remembered.tournaments {
                tournament.results.pop();
            }
        }
        let mut router = Router::new(&Settings::default(), key, now / 1000, Some(remembered));
        if self.delay_ms > 0 {
            router.let_caller_carry();
        }
        router
    }

    pub fn advance(&mut self, agenda: &Agenda) {
        for (machine, &stalled_until) in self.machines.iter_mut().zip(&agenda.stalled_until) {
            if let Some(Running { router, started, .. }) =
                machine.running.as_mut().filter(|_| agenda.now >= stalled_until)
            {
                router.set_clock((agenda.now as i64 - *started) as u64);
                router.advance();
            }
        }
    }

    pub fn on_link(&mut self, link: usize, event: SocketEvent, network: &mut Network, agenda: &mut Agenda) {
        let is_opening = matches!(event, SocketEvent::Opened(..));
        let running = self.machines[network.links[link].machine].running.as_mut();
        match running.filter(|running| running.router.server().is_some()) {
            Some(running) if is_opening || network.links[link].accepted => {
                network.links[link].accepted = !matches!(event, SocketEvent::Closed);
                self.traffic.note_up(link, &event);
                running.router.on_socket(PeerId(running.server.id(link as u64)), event);
                if is_opening {
                    network.send_down(link, Some(LinkEvent::Opened), agenda);
                }
            }
            None if is_opening => network.hang_up(link, agenda),
            _ => {}
        }
    }

    pub fn take(&mut self, machine: usize, step: ServerStep, agenda: &mut Agenda) -> Result<(), String> {
        let Some(Running { router, .. }) = &mut self.machines[machine].running else { return Ok(()) };
        match step {
            ServerStep::Carry(envelope) => {
                // It crosses as bytes, as it would between machines.
                let copy = decode(&encode(&envelope, Encoding::Binary), Encoding::Binary);
                router.on_carried(copy.map_err(|cause| format!("{envelope:?} cannot be read back: {cause}"))?);
            }
            ServerStep::Packet(packet) => router.on_packet(&packet),
            ServerStep::Store(job) => self.store(machine, job, agenda)?,
            ServerStep::Lease(job) => self.run_lease_job(machine, job, agenda),
            ServerStep::Answer(answer) => router.on_storage(answer),
            ServerStep::Think(mut job) => {
                job.think();
                router.on_bot(*job);
            }
        }
        Ok(())
    }

    fn store(&mut self, machine: usize, job: Job, agenda: &mut Agenda) -> Result<(), String> {
        let Machine { running: Some(Running { router, writes_as, .. }), spool, .. } = &mut self.machines[machine]
        else {
            return Ok(());
        };
        let now = agenda.now;
        if let Job::WriteAs(server) = job {
            *writes_as = server;
            for step in spool.drain(..) {
                agenda.plan(now, Step::InServer(machine, step));
            }
        }
        let checks_lease = self.bus.is_some() && self.conditions != Conditions::UncheckedLease;
        let needs_lease = matches!(job, Job::Record(_) | Job::Journal { .. } | Job::Keep(_));
        if checks_lease && needs_lease && !self.database.leases.has(*writes_as) {
            self.fenced_writes += 1;
            spool.extend(self.database.is_announced(&job).then_some(ServerStep::Store(job)));
            return Ok(());
        }
        if let Job::Keep(Keep::Contacts(_, owner, contacts)) = &job {
            self.traffic.blocks.note_stored(owner, &contacts.blocked, now);
        }
        let is_confirmed = self.conditions == Conditions::HastyDatabase && matches!(job, Job::Record(_));
        if let Some(answer) = self.database.run(job, *writes_as, now)?.filter(|_| !is_confirmed) {
            router.on_storage(answer);
        }
        Ok(())
    }

    fn run_lease_job(&mut self, machine: usize, job: LeaseJob, agenda: &mut Agenda) {
        let (lost_before, lobby_before) = (self.database.leases.lost, self.database.leases.lobby());
        let (answer, at) = if agenda.now < self.machines[machine].without_database_until {
            (LeaseAnswer::Failed, agenda.within(2_000))
        } else {
            (self.database.leases.run(job, agenda.now), agenda.within(30))
        };
        self.traffic.faults.lobby_moves +=
            u64::from(lobby_before.is_some_and(|lobby| !self.database.leases.has(lobby)));
        if self.database.leases.lost > lost_before {
            self.traffic.faults.note_kill(agenda.now);
        }
        agenda.plan(at, Step::InServer(machine, ServerStep::Answer(Answer::Lease(answer))));
    }

    /// Carries out what the routers ask for.
    pub fn carry_out(&mut self, network: &mut Network, agenda: &mut Agenda) -> Result<(), String> {
        for machine in 0..self.machines.len() {
            let Some(running) = &mut self.machines[machine].running else { continue };
            if let Some(bus) = &self.bus {
                running.router.on_nats(agenda.now >= bus.cut_until[machine]);
                let had_lease = std::mem::replace(&mut running.has_lease, running.router.server().is_some());
                if had_lease && !(running.has_lease && self.database.leases.has(running.server)) {
                    self.traffic.faults.note_kill(agenda.now);
                }
            }
            let (mut effects, server) = (Vec::new(), running.server);
            running.router.take_effects(&mut effects);
            for effect in effects {
                self.perform(machine, server, effect, network, agenda)?;
            }
        }
        Ok(())
    }

    fn perform(
        &mut self,
        machine: usize,
        server: ServerId,
        effect: Effect,
        network: &mut Network,
        agenda: &mut Agenda,
    ) -> Result<(), String> {
        let link_of = |peer: PeerId| (peer.0 - server.id(0)) as usize;
        match effect {
            Effect::Send(to, message) => {
                let peers = match to {
                    Recipients::Few(peers) => peers.into_iter().flatten().collect(),
                    Recipients::Crowd(peers) => peers,
                };
                for link in peers.into_iter().filter(|peer| peer.server() == server).map(link_of) {
                    if network.links[link].accepted {
                        self.traffic.check_down(link, &message, agenda.now)?;
                        network.send_down(link, Some(LinkEvent::Message(Box::new(message.clone()))), agenda);
                    }
                }
            }
            Effect::Ping(peer) => network.send_down(link_of(peer), None, agenda),
            Effect::Close(peer, ..) => network.hang_up(link_of(peer), agenda),
            Effect::Think(job) => agenda.plan(agenda.now + 2, Step::InServer(machine, ServerStep::Think(job))),
            Effect::Count(_) | Effect::Log(_) | Effect::Errand(..) | Effect::Reply(..) => {}
            Effect::Store(job) => self.submit(machine, job, agenda),
            Effect::Carry(envelope) => self.carry(envelope, agenda),
            Effect::Joined(server) => self.machines[machine].running.as_mut().expect("it has joined").server = server,
            Effect::Publish(to, packet) => {
                let receiver = self.running().find(|(_, running)| running.server == to).map(|(receiver, _)| receiver);
                if let Some((bus, receiver)) = self.bus.as_mut().zip(receiver) {
                    bus.carry([machine, receiver], packet, agenda);
                }
            }
        }
        Ok(())
    }

    fn submit(&mut self, machine: usize, job: Job, agenda: &mut Agenda) {
        if self.conditions == Conditions::HastyDatabase
            && let Some(answer) = database::receipt(&job)
        {
            agenda.plan(agenda.now, Step::InServer(machine, ServerStep::Answer(answer)));
        }
        match job {
            Job::Keep(Keep::Party(..)) if self.conditions == Conditions::ForgetfulDatabase => {}
            Job::Announced(id) => {
                let server = self.machines[machine].running.as_ref().map(|running| running.server);
                self.database.announced.entry(id).or_default().extend(server);
            }
            Job::Lease(job) => {
                let at = agenda.within(30);
                agenda.plan(at, Step::InServer(machine, ServerStep::Lease(job)));
            }
            job => {
                let stored_at = &mut self.machines[machine].stored_at;
                *stored_at = agenda.within(400).max(*stored_at);
                agenda.plan(*stored_at, Step::InServer(machine, ServerStep::Store(job)));
            }
        }
    }

    fn carry(&mut self, envelope: Box<Envelope>, agenda: &mut Agenda) {
        let longest = if agenda.rng.below(200) == 0 { STALL_MS } else { self.delay_ms };
        let mut arrival = agenda.within(longest);
        if self.conditions != Conditions::Disordered {
            let clear_at = self.clear_at.entry(envelope.channel()).or_default();
            arrival = arrival.max(*clear_at);
            *clear_at = arrival;
        }
        self.delayed += 1;
        agenda.plan(arrival, Step::InServer(0, ServerStep::Carry(envelope)));
    }

    /// The database answers a server nothing until then.
    pub fn cut_from_database(&mut self, machine: usize, until: u64) {
        let Machine { stored_at, without_database_until, .. } = &mut self.machines[machine];
        *stored_at = until.max(*stored_at);
        *without_database_until = until.max(*without_database_until);
    }

    /// As on SIGTERM: the parts hear each other out, and the database takes all that it was given.
    pub fn stop(&mut self, machine: usize, network: &mut Network, agenda: &mut Agenda) -> Result<(), String> {
        if self.bus.is_some() && agenda.now < self.machines[machine].without_database_until {
            self.kill(machine, network, agenda);
            return Ok(());
        }
        self.finish(machine, |step| matches!(step, ServerStep::Carry(_)), network, agenda)?;
        self.machines[machine].running.as_mut().expect("it is awake").router.save();
        self.carry_out(network, agenda)?;
        let is_finished = |step: &ServerStep| match step {
            ServerStep::Store(job) => !matches!(job, Job::Recall(_)),
            step => matches!(step, ServerStep::Carry(_)),
        };
        self.finish(machine, is_finished, network, agenda)?;

        let Running { router, server, .. } = self.machines[machine].running.take().expect("it is awake");
        self.traffic.faults.lobby_moves += u64::from(self.database.leases.lobby() == Some(server));
        let roster = self.database.leases.has(server).then(|| self.database.leases.end(server));
        for effect in router.stop(Stop::Restart, true, roster) {
            self.perform(machine, server, effect, network, agenda)?;
        }
        self.note_end(machine, agenda);
        Ok(())
    }

    /// Takes a server's steps of one kind at once, and all of that kind that follow from them.
    fn finish(
        &mut self,
        machine: usize,
        wanted: fn(&ServerStep) -> bool,
        network: &mut Network,
        agenda: &mut Agenda,
    ) -> Result<(), String> {
        loop {
            let steps = agenda.take_server_steps(machine, wanted);
            if steps.is_empty() {
                return Ok(());
            }
            for step in steps {
                self.take(machine, step, agenda)?;
            }
            self.carry_out(network, agenda)?;
        }
    }

    pub fn kill(&mut self, machine: usize, network: &mut Network, agenda: &mut Agenda) {
        self.machines[machine].running = None;
        self.traffic.faults.note_kill(agenda.now);
        self.note_end(machine, agenda);
        for link in 0..network.links.len() {
            if network.links[link].accepted && network.links[link].machine == machine {
                network.hang_up(link, agenda);
            }
        }
    }

    fn note_end(&mut self, machine: usize, agenda: &mut Agenda) {
        let mut lost = agenda.take_server_steps(machine, |_| true);
        lost.retain(|step| matches!(step, ServerStep::Store(job) if self.database.is_announced(job)));
        self.machines[machine].spool.extend(lost);
        if self.bus.is_none() {
            self.traffic.faults.ends.push(agenda.now);
        }
    }
}
