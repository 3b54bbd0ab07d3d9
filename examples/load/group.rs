//! A group of clients that connect together and share their counters. Dropping it disconnects them.

use std::sync::Arc;
use std::time::Duration;

use indicatif::ProgressBar;
use tokio::runtime::Handle;
use tokio::sync::{Semaphore, mpsc};
use tokio::task::JoinSet;

use crate::Result;
use crate::counters::SharedCounters;

/// Well under the listen queue of every server.
pub const CONNECTING_AT_ONCE: usize = 64;
const NEXT_CLIENT_WITHIN: Duration = Duration::from_secs(60);

/// A client that has connected.
pub trait Member: Send {
    /// Runs until the connection fails.
    fn run(self, seed: u64, counters: &SharedCounters) -> impl Future<Output = Result> + Send;
}

#[derive(Default)]
pub struct Group {
    clients: JoinSet<Result>,
    pub counters: SharedCounters,
}

impl Group {
    /// Connects `count` clients on a runtime. Each starts its script as soon as it is in.
    pub async fn connect<F, M>(on: &Handle, count: usize, bar: &ProgressBar, join: impl Fn(usize) -> F) -> Result<Group>
    where
        F: Future<Output = Result<M>> + Send + 'static,
        M: Member,
    {
        let mut group = Group::default();
        let permits = Arc::new(Semaphore::new(CONNECTING_AT_ONCE));
        let (joined_sender, mut joined) = mpsc::unbounded_channel();
        for index in 0..count {
            let joining = join(index);
            let permits = permits.clone();
            let joined_sender = joined_sender.clone();
            let counters = group.counters.clone();
            let task = async move {
                let permit = permits.acquire().await?;
                let client = joining.await?;
                drop(permit);
                joined_sender.send(())?;
                client.run(index as u64, &counters).await
            };
            group.clients.spawn_on(task, on);
        }
        for connected in 1..=count {
            tokio::select! {
                _ = joined.recv() => bar.set_message(format!("{connected} of {count} connected")),
                Some(ended) = group.clients.join_next() => ended??,
                () = tokio::time::sleep(NEXT_CLIENT_WITHIN) => return Err("the server accepts no more clients".into()),
            }
        }
        Ok(group)
    }

    /// Fails if any client has, since the load is then not the one that was asked for.
    pub fn check(&mut self) -> Result {
        match self.clients.try_join_next() {
            Some(ended) => ended?,
            None => Ok(()),
        }
    }
}
