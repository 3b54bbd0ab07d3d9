//! The clock, the dice, and all that is going to happen.

use std::collections::BTreeMap;

use tileduel_client::internals::LinkEvent;
use tileduel_server::internals::{Answer, BotJob, Envelope, Job, SocketEvent};
use tileduel_shared::Rng;

pub enum Step {
    /// Each of these two has the number of its link.
    ToServer(usize, SocketEvent),
    /// `None` is a WebSocket ping.
    ToClient(usize, Option<LinkEvent>),
    InServer(ServerStep),
    /// A visitor does something.
    Act(usize),
    Fault,
    StartServer,
}

impl Step {
    fn needs_server(&self) -> bool {
        matches!(self, Step::ToServer(..) | Step::InServer(_))
    }
}

/// What is lost when the server is killed.
pub enum ServerStep {
    Carry(Box<Envelope>),
    Store(Job),
    Answer(Answer),
    Think(Box<BotJob>),
}

pub struct Agenda {
    pub now: u64,
    pub rng: Rng,
    /// The server takes nothing before this.
    pub stalled_until: u64,
    /// By time, and then in the order that they were planned.
    steps: BTreeMap<(u64, u64), Step>,
    planned: u64,
}

impl Agenda {
    pub fn new(rng: Rng) -> Agenda {
        Agenda { now: 0, rng, stalled_until: 0, steps: BTreeMap::new(), planned: 0 }
    }

    pub fn plan(&mut self, at: u64, step: Step) {
        let at = if step.needs_server() { at.max(self.stalled_until) } else { at };
        self.planned += 1;
        self.steps.insert((at, self.planned), step);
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

    /// Holds back all that is to reach the server before `until`.
    pub fn stall_server(&mut self, until: u64) {
        self.stalled_until = until;
        for (_, step) in Vec::from_iter(self.steps.extract_if(..(until + 1, 0), |_, step| step.needs_server())) {
            self.plan(until, step);
        }
    }

    /// Removes the server's steps of one kind, in their order.
    pub fn take_server_steps(&mut self, wanted: fn(&ServerStep) -> bool) -> Vec<ServerStep> {
        let taken = self.steps.extract_if(.., |_, step| matches!(step, Step::InServer(step) if wanted(step)));
        let steps = taken.filter_map(|(_, step)| match step {
            Step::InServer(step) => Some(step),
            _ => None,
        });
        steps.collect()
    }
}
