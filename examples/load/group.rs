//! A group of clients that connect together and share a counters. Dropping it disconnects them.

use std::sync::Arc;
use std::time::Duration;

use indicatif::ProgressBar;
use tokio::runtime::Handle;
use tokio::sync::{Semaphore, mpsc};
use tokio::task::JoinSet;

use crate::Result;
use crate::counters::SharedCounters;
use crate::script::Client;

/// Well under the listen queue of every server.
const CONNECTING_AT_ONCE: usize = 64;
const NEXT_ARRIVAL_WITHIN: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Group {
    clients: JoinSet<Result>,
    pub counters: SharedCounters,
}

impl Group {
    /// Connects `count` clients on a runtime. Each starts its script as soon as it is in.
    pub async fn connect<F>(on: &Handle, count: usize, bar: &ProgressBar, join: impl Fn(usize) -> F) -> Result<Group>
    where
        F: Future<Output = Result<Client>> + Send + 'static,
    {
        let (mut group, door) = (Group::default(), Arc::new(Semaphore::new(CONNECTING_AT_ONCE)));
        let (arrive, mut arrivals) = mpsc::unbounded_channel();
        for index in 0..count {
            let (joining, door, arrive, counters) = (join(index), door.clone(), arrive.clone(), group.counters.clone());
            let life = async move {
                let turn = door.acquire().await?;
                let client = joining.await?;
                drop(turn);
                arrive.send(())?;
                client.run(index as u64, &counters).await
            };
            group.clients.spawn_on(life, on);
        }
        for arrived in 1..=count {
            tokio::select! {
                _ = arrivals.recv() => bar.set_message(format!("{arrived} of {count} connected")),
                Some(ended) = group.clients.join_next() => ended??,
                () = tokio::time::sleep(NEXT_ARRIVAL_WITHIN) => return Err("the server lets nobody else in".into()),
            }
        }
        Ok(group)
    }

    /// Fails if any client has, since the load is then not the one that was asked for.
    pub fn check(&mut self) -> Result {
        self.clients.try_join_next().map_or(Ok(()), |ended| ended?)
    }
}
