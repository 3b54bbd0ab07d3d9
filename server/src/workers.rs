//! What carries out the router's effects: the sockets, storage, NATS, the bots' thread and the host's errands.

use std::sync::Arc;

use tokio::sync::mpsc;

use crate::errands::{Askers, Errands};
use crate::events::{Answer, BotJob, Effect};
use crate::metrics::Metrics;
use crate::nats::Nats;
use crate::net::Connections;
use crate::storage::Storage;

pub(crate) struct Workers {
    pub connections: Connections,
    pub storage: Option<Storage>,
    pub nats: Option<Nats>,
    pub bots: mpsc::UnboundedSender<Box<BotJob>>,
    pub errands: Errands,
    pub askers: Askers,
    pub metrics: Arc<Metrics>,
}

impl Workers {
    /// Gives the answer to a job that storage has no room for.
    pub fn perform(&mut self, effect: Effect) -> Option<Answer> {
        match effect {
            Effect::Send(to, message) => self.connections.send(&to, &message),
            Effect::Ping(peer) => self.connections.ping(peer),
            Effect::Close(peer, code, reason) => self.connections.close(peer, Some((code, reason))),
            Effect::Count(counted) => self.metrics.count(counted),
            Effect::Log(refused) => self.metrics.refusal_log.note(*refused),
            Effect::Store(job) => return self.storage.as_ref()?.submit(job),
            Effect::Think(job) => {
                // The bots' thread ends only when the server does.
                let _ = self.bots.send(job);
            }
            Effect::Publish(server, packet) => self.nats.as_mut()?.publish(server, packet),
            Effect::Joined(server) => {
                self.connections.number_for(server);
                self.nats.as_mut()?.listen_as(server);
            }
            Effect::Errand(ticket, errand) => self.errands.start(ticket, errand, self.storage.as_ref()),
            Effect::Reply(number, reply) => self.askers.reply(number, *reply),
            Effect::Carry(_) => unreachable!("this router makes direct calls"),
        }
        None
    }
}
