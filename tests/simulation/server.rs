//! The server's process: the real router, with slow ways between its parts, to its database and to its bots.

use std::collections::HashMap;
use std::mem::Discriminant;

use tileduel_client::internals::LinkEvent;
use tileduel_server::internals::{Effect, Envelope, Job, Keep, PeerId, Recipients, RoomId, Router, SocketEvent};
use tileduel_server::{Settings, Stop};
use tileduel_shared::protocol::{Encoding, Lobby, decode, encode};

use crate::agenda::{Agenda, ServerStep, Step};
use crate::database::{self, Database};
use crate::network::Network;
use crate::traffic::Traffic;
use crate::world::Conditions;

/// Now and then an envelope takes up to this long, and holds up those behind it.
const STALL_MS: u32 = 900;

struct Running {
    router: Router,
    started: u64,
}

pub struct Server {
    conditions: Conditions,
    running: Option<Running>,
    /// What an envelope usually takes at most. With 0 the parts call each other directly, as in one process.
    delay_ms: u32,
    /// When the last envelope of each channel arrives.
    clear_at: HashMap<(Discriminant<Envelope>, Option<RoomId>), u64>,
    stored_at: u64,
    pub database: Database,
    pub traffic: Traffic,
    pub delayed: u64,
}

impl Server {
    pub fn new(conditions: Conditions, delay_ms: u32) -> Server {
        Server {
            conditions,
            running: None,
            delay_ms,
            clear_at: HashMap::new(),
            stored_at: 0,
            database: Database::default(),
            traffic: Traffic::default(),
            delayed: 0,
        }
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.running.as_ref().is_none_or(|running| running.router.is_empty())
    }

    pub fn lists(&mut self) -> Option<Lobby> {
        Some(self.running.as_mut()?.router.lists())
    }

    pub fn next_deadline(&self, agenda: &Agenda) -> Option<u64> {
        let running = self.running.as_ref()?;
        Some(agenda.stalled_until.max(running.started + running.router.next_deadline()))
    }

    pub fn start(&mut self, agenda: &mut Agenda) {
        let key = std::array::from_fn(|_| agenda.rng.below(256) as u8);
        let mut remembered = self.database.remembered();
        for tournament in remembered.tournaments.iter_mut().filter(|_| self.conditions == Conditions::ForgetfulDatabase)
        {
            tournament.results.pop();
        }
        let mut router = Router::new(&Settings::default(), key, agenda.now / 1000, Some(remembered));
        if self.delay_ms > 0 {
            router.let_caller_carry();
        }
        self.traffic.faults.starts.push(agenda.now);
        self.running = Some(Running { router, started: agenda.now });
    }

    pub fn advance(&mut self, agenda: &Agenda) {
        if let Some(Running { router, started }) = &mut self.running
            && agenda.now >= agenda.stalled_until
        {
            router.set_clock(agenda.now - *started);
            router.advance();
        }
    }

    pub fn on_link(&mut self, link: usize, event: SocketEvent, network: &mut Network, agenda: &mut Agenda) {
        let is_opening = matches!(event, SocketEvent::Opened(..));
        match &mut self.running {
            Some(running) if is_opening || network.links[link].accepted => {
                network.links[link].accepted = !matches!(event, SocketEvent::Closed);
                self.traffic.note_up(link, &event);
                running.router.on_socket(PeerId(link as u64), event);
                if is_opening {
                    network.send_down(link, Some(LinkEvent::Opened), agenda);
                }
            }
            None if is_opening => network.hang_up(link, agenda),
            _ => {}
        }
    }

    pub fn take(&mut self, step: ServerStep, now: u64) -> Result<(), String> {
        let Some(Running { router, .. }) = &mut self.running else { return Ok(()) };
        match step {
            ServerStep::Carry(envelope) => {
                // It crosses as bytes, as it would between machines.
                let copy = decode(&encode(&envelope, Encoding::Binary), Encoding::Binary);
                router.on_carried(copy.map_err(|cause| format!("{envelope:?} cannot be read back: {cause}"))?);
            }
            ServerStep::Store(job) => {
                if let Job::Keep(Keep::Contacts(_, owner, contacts)) = &job {
                    self.traffic.blocks.note_stored(owner, &contacts.blocked, now);
                }
                let is_confirmed = self.conditions == Conditions::HastyDatabase && matches!(job, Job::Record(_));
                if let Some(answer) = self.database.run(job)?
                    && !is_confirmed
                {
                    router.on_storage(answer);
                }
            }
            ServerStep::Answer(answer) => router.on_storage(answer),
            ServerStep::Think(mut job) => {
                job.think();
                router.on_bot(*job);
            }
        }
        Ok(())
    }

    /// Carries out what the router asks for.
    pub fn carry_out(&mut self, network: &mut Network, agenda: &mut Agenda) -> Result<(), String> {
        let mut effects = Vec::new();
        if let Some(running) = &mut self.running {
            running.router.take_effects(&mut effects);
        }
        effects.into_iter().try_for_each(|effect| self.perform(effect, network, agenda))
    }

    fn perform(&mut self, effect: Effect, network: &mut Network, agenda: &mut Agenda) -> Result<(), String> {
        match effect {
            Effect::Send(to, message) => {
                let peers = match to {
                    Recipients::Few(peers) => peers.into_iter().flatten().collect(),
                    Recipients::Crowd(peers) => peers,
                };
                for link in peers.into_iter().map(|peer| peer.0 as usize) {
                    if network.links[link].accepted {
                        self.traffic.check_down(link, &message, agenda.now)?;
                        network.send_down(link, Some(LinkEvent::Message(Box::new(message.clone()))), agenda);
                    }
                }
            }
            Effect::Ping(peer) => network.send_down(peer.0 as usize, None, agenda),
            Effect::Close(peer, ..) => network.hang_up(peer.0 as usize, agenda),
            Effect::Think(job) => agenda.plan(agenda.now + 2, Step::InServer(ServerStep::Think(job))),
            Effect::Count(_) | Effect::Log(_) => {}
            Effect::Store(job) => {
                if self.conditions == Conditions::HastyDatabase
                    && let Some(answer) = database::receipt(&job)
                {
                    agenda.plan(agenda.now, Step::InServer(ServerStep::Answer(answer)));
                }
                if self.conditions == Conditions::ForgetfulDatabase && matches!(job, Job::Keep(Keep::Party(..))) {
                    return Ok(());
                }
                self.stored_at = self.stored_at.max(agenda.within(400));
                agenda.plan(self.stored_at, Step::InServer(ServerStep::Store(job)));
            }
            Effect::Carry(envelope) => {
                let longest = if agenda.rng.below(200) == 0 { STALL_MS } else { self.delay_ms };
                let mut arrival = agenda.within(longest);
                if self.conditions != Conditions::Disordered {
                    let clear_at = self.clear_at.entry(envelope.channel()).or_default();
                    arrival = arrival.max(*clear_at);
                    *clear_at = arrival;
                }
                self.delayed += 1;
                agenda.plan(arrival, Step::InServer(ServerStep::Carry(envelope)));
            }
        }
        Ok(())
    }

    /// As on SIGSTOP, or when its machine sleeps.
    pub fn stall(&mut self, ms: u64, agenda: &mut Agenda) {
        self.traffic.faults.stalls.push(agenda.now..agenda.now + ms);
        agenda.stall_server(agenda.now + ms);
    }

    /// The database answers nothing for a while.
    pub fn freeze_database(&mut self, agenda: &mut Agenda) {
        self.stored_at = self.stored_at.max(agenda.within(9_000));
        self.traffic.faults.outages.push(agenda.now..self.stored_at);
    }

    /// As on SIGTERM: the parts hear each other out, and the database takes all that it was given.
    pub fn stop(&mut self, network: &mut Network, agenda: &mut Agenda) -> Result<(), String> {
        loop {
            let on_their_way = agenda.take_server_steps(|step| matches!(step, ServerStep::Carry(_)));
            if on_their_way.is_empty() {
                break;
            }
            for step in on_their_way {
                self.take(step, agenda.now)?;
            }
            self.carry_out(network, agenda)?;
        }
        let Some(Running { mut router, .. }) = self.running.take() else { return Ok(()) };
        self.traffic.faults.ends.push(agenda.now);
        router.save();
        for effect in router.stop(Stop::Restart, true) {
            self.perform(effect, network, agenda)?;
        }
        for step in agenda.take_server_steps(|_| true) {
            if let ServerStep::Store(job) = step {
                self.database.run(job)?;
            }
        }
        Ok(())
    }

    pub fn kill(&mut self, network: &mut Network, agenda: &mut Agenda) {
        self.running = None;
        self.traffic.faults.kills.push(agenda.now);
        self.traffic.faults.ends.push(agenda.now);
        agenda.take_server_steps(|_| true);
        for link in 0..network.links.len() {
            if network.links[link].accepted {
                network.hang_up(link, agenda);
            }
        }
    }
}
