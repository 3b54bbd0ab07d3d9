//! The clock, the dice, and all that is going to happen.

use std::collections::BTreeMap;

use tileduel_client::internals::LinkEvent;
use tileduel_server::internals::{Answer, BotJob, Envelope, Job, LeaseJob, SocketEvent};
use tileduel_shared::Rng;

/// A server is known by the number of its machine.
pub enum Step {
    ToServer {
        machine: usize,
        link: usize,
        event: SocketEvent,
    },
    /// On a link. `None` is a WebSocket ping.
    ToClient(usize, Option<LinkEvent>),
    InServer(usize, ServerStep),
    /// A visitor does something.
    Act(usize),
    Fault,
    StartServer(usize),
}

impl Step {
    /// The server that must be awake for it.
    fn machine(&self) -> Option<usize> {
        match *self {
            Step::ToServer { machine, .. } | Step::InServer(machine, _) => Some(machine),
            _ => None,
        }
    }
}

/// What is lost when its server is killed.
pub enum ServerStep {
    Carry(Box<Envelope>),
    Packet(Vec<u8>),
    Store(Job),
    Lease(LeaseJob),
    Answer(Answer),
    Think(Box<BotJob>),
}

pub struct Agenda {
    pub now: u64,
    pub rng: Rng,
    /// Each server takes nothing before this.
    pub stalled_until: Vec<u64>,
    /// By time, and then in the order that they were planned.
    steps: BTreeMap<(u64, u64), Step>,
    planned: u64,
}

impl Agenda {
    pub fn new(rng: Rng, machines: usize) -> Agenda {
        Agenda { now: 0, rng, stalled_until: vec![0; machines], steps: BTreeMap::new(), planned: 0 }
    }

    pub fn plan(&mut self, at: u64, step: Step) {
        let at = step.machine().map_or(at, |machine| at.max(self.stalled_until[machine]));
        self.planned += 1;
        self.steps.insert((at, self.planned), step);
    }

    /// Whether nothing is planned but what the servers of a cluster do for ever.
    pub fn is_quiet(&self) -> bool {
        use ServerStep::*;
        self.steps.values().all(|step| matches!(step, Step::InServer(_, Packet(_) | Lease(_) | Answer(_))))
    }

    /// A time less than `ms` from now.
    pub fn within(&mut self, ms: u32) -> u64 {
        self.now + u64::from(self.rng.below(ms))
    }

    pub fn next_at(&self) -> Option<u64> {
        self.steps.first_key_value().map(|(&(at, _), _)| at)
    }

    pub fn take_due(&mut self) -> Option<Step> {
        let first = self.steps.first_entry()?;
        (first.key().0 <= self.now).then(|| first.remove())
    }

    /// Holds back all that is to reach a server before `until`.
    pub fn stall_server(&mut self, machine: usize, until: u64) {
        self.stalled_until[machine] = until;
        let held = self.steps.extract_if(..(until + 1, 0), |_, step| step.machine() == Some(machine));
        for (_, step) in Vec::from_iter(held) {
            self.plan(until, step);
        }
    }

    /// Removes a server's steps of one kind, in their order.
    pub fn take_server_steps(&mut self, machine: usize, wanted: fn(&ServerStep) -> bool) -> Vec<ServerStep> {
        let taken = self
            .steps
            .extract_if(.., |_, step| matches!(step, Step::InServer(own, step) if *own == machine && wanted(step)));
        let steps = taken.filter_map(|(_, step)| match step {
            Step::InServer(_, step) => Some(step),
            _ => None,
        });
        steps.collect()
    }
}
