//! A group of clients that connect together and share a tally. Dropping it disconnects them.

use std::sync::Arc;
use std::time::Duration;

use indicatif::ProgressBar;
use tokio::runtime::Handle;
use tokio::sync::{Semaphore, mpsc};
use tokio::task::JoinSet;

use crate::Outcome;
use crate::script::Client;
use crate::tally::SharedTally;

/// Well under the listen queue of every server.
const CONNECTING_AT_ONCE: usize = 64;
const NEXT_ARRIVAL_WITHIN: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Troupe {
    clients: JoinSet<Outcome>,
    pub tally: SharedTally,
}

impl Troupe {
    /// Connects `count` clients on a runtime. Each starts its script as soon as it is in.
    pub async fn gather<F>(on: &Handle, count: usize, bar: &ProgressBar, join: impl Fn(usize) -> F) -> Outcome<Troupe>
    where
        F: Future<Output = Outcome<Client>> + Send + 'static,
    {
        let (mut troupe, door) = (Troupe::default(), Arc::new(Semaphore::new(CONNECTING_AT_ONCE)));
        let (arrive, mut arrivals) = mpsc::unbounded_channel();
        for index in 0..count {
            let (joining, door, arrive, tally) = (join(index), door.clone(), arrive.clone(), troupe.tally.clone());
            let life = async move {
                let turn = door.acquire().await?;
                let client = joining.await?;
                drop(turn);
                arrive.send(())?;
                client.run(index as u64, &tally).await
            };
            troupe.clients.spawn_on(life, on);
        }
        for arrived in 1..=count {
            tokio::select! {
                _ = arrivals.recv() => bar.set_message(format!("{arrived} of {count} connected")),
                Some(ended) = troupe.clients.join_next() => ended??,
                () = tokio::time::sleep(NEXT_ARRIVAL_WITHIN) => return Err("the server lets nobody else in".into()),
            }
        }
        Ok(troupe)
    }

    /// Fails if any client has, since the load is then not the one that was asked for.
    pub fn check(&mut self) -> Outcome {
        self.clients.try_join_next().map_or(Ok(()), |ended| ended?)
    }
}
