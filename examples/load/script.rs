//! Running one client: it reads all the time, and acts on its schedule.

use std::pin::pin;
use std::time::Instant;

use tokio::time::sleep_until;

use crate::Result;
use crate::connection::Connection;
use crate::counters::{Counters, SharedCounters};
use crate::group::Member;
use crate::schedule::Schedule;

/// What a client does. Each method gives the frames to send.
pub trait Script: Send {
    fn on_frame(&mut self, _frame: &[u8], _arrived: Instant, _counters: &mut Counters) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }

    fn on_schedule(&mut self, counters: &mut Counters) -> Vec<Vec<u8>>;
}

pub struct Client {
    connection: Connection,
    /// A client without a script only reads.
    script: Option<(Box<dyn Script>, Schedule)>,
}

impl Client {
    pub fn acting(connection: Connection, script: impl Script + 'static, schedule: Schedule) -> Client {
        Client { connection, script: Some((Box::new(script), schedule)) }
    }

    pub fn reading(connection: Connection) -> Client {
        Client { connection, script: None }
    }
}

impl Member for Client {
    async fn run(self, seed: u64, counters: &SharedCounters) -> Result {
        let mut connection = self.connection;
        let Some((mut script, schedule)) = self.script else {
            loop {
                let (frame, _) = connection.receive().await?;
                counters.lock().note_message(frame.len());
            }
        };
        let mut next_time = schedule.times(seed);
        let mut alarm = pin!(sleep_until(next_time()));
        loop {
            let frames = tokio::select! {
                biased;
                received = connection.receive() => {
                    let (frame, arrived) = received?;
                    let mut counters = counters.lock();
                    counters.note_message(frame.len());
                    let reply = script.on_frame(&frame, arrived, &mut counters)?;
                    Vec::from_iter(reply)
                }
                () = &mut alarm => {
                    alarm.as_mut().reset(next_time());
                    script.on_schedule(&mut counters.lock())
                }
            };
            for frame in frames {
                connection.send(frame).await?;
            }
        }
    }
}
