//! What the host has this one server do, and the replies that the web site and the host wait for.

use std::collections::BTreeMap;
use std::sync::Arc;

use tileduel_shared::Text;
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Duration, sleep};

use crate::events::{Errand, Reply, Ticket};
use crate::mail::Mail;
use crate::metrics::Metrics;
use crate::reloader::ReloadRequest;
use crate::storage::Storage;

pub(crate) struct Errands {
    pub mail: mpsc::Sender<Mail>,
    pub metrics: Arc<Metrics>,
    pub reloads: Option<mpsc::Sender<ReloadRequest>>,
    pub address: Option<Text>,
}

impl Errands {
    /// Its report comes as mail.
    pub fn start(&self, ticket: Ticket, errand: Errand, storage: Option<&Storage>) {
        match errand {
            Errand::Flush => {
                let (reply, flushed) = oneshot::channel();
                if let Some(storage) = storage {
                    storage.flush(reply);
                }
                self.report(ticket, async {
                    flushed.await.map(|()| String::new()).or(Err("the database is failing".into()))
                });
            }
            Errand::Reload => self.report(ticket, reload(self.reloads.clone())),
            Errand::Describe => self.report(ticket, describe(self.address.clone(), self.metrics.clone())),
        }
    }

    fn report(&self, ticket: Ticket, work: impl Future<Output = Result<String, String>> + Send + 'static) {
        let mail = self.mail.clone();
        tokio::spawn(async move { mail.send(Mail::ErrandDone(ticket, work.await)).await.is_ok() });
    }
}

async fn reload(reloads: Option<mpsc::Sender<ReloadRequest>>) -> Result<String, String> {
    let reloads = reloads.ok_or("only \"tileduel serve\" has settings to read again")?;
    let (reply, answer) = oneshot::channel();
    let _ = reloads.send(reply).await;
    answer.await.map_err(|_| "the server is stopping")?
}

/// It takes a second, to count that second's moves.
async fn describe(address: Option<Text>, metrics: Arc<Metrics>) -> Result<String, String> {
    let before = metrics.moves.get();
    sleep(Duration::from_secs(1)).await;
    let (players, rooms, moves) = (metrics.players.get(), metrics.rooms.get(), metrics.moves.get() - before);
    let address = address.as_deref().unwrap_or("no address");
    Ok(format!("{address}\tplayers {players}, rooms {rooms}, moves/s {moves}\t{}", metrics.health().line))
}

/// Those who wait for a reply, by the number of their question.
#[derive(Default)]
pub(crate) struct Askers {
    waiting: BTreeMap<u64, oneshot::Sender<Reply>>,
    last_number: u64,
}

impl Askers {
    pub fn add(&mut self, asker: oneshot::Sender<Reply>) -> u64 {
        while let Some(oldest) = self.waiting.first_entry().filter(|oldest| oldest.get().is_closed()) {
            oldest.remove();
        }
        self.last_number += 1;
        self.waiting.insert(self.last_number, asker);
        self.last_number
    }

    /// Whoever has asked may have given up, and then needs no reply.
    pub fn reply(&mut self, number: u64, reply: Reply) {
        if let Some(asker) = self.waiting.remove(&number) {
            let _ = asker.send(reply);
        }
    }
}
