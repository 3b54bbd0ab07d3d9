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
    /// By time, and then in the order that they were planned.
    steps: BTreeMap<(u64, u64), Step>,
    planned: u64,
}

impl Agenda {
    pub fn new(rng: Rng) -> Agenda {
        Agenda { now: 0, rng, steps: BTreeMap::new(), planned: 0 }
    }

    pub fn plan(&mut self, at: u64, step: Step) {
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
