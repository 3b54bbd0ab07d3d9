//! Someone in tileduel's lobby who pings often, and times each answer.

use std::time::Instant;

use tileduel_shared::protocol::{ClientMessage, ServerMessage};

use crate::Result;
use crate::connection::{decode, encode, unless_refused};
use crate::counters::Counters;
use crate::endpoint::Endpoint;
use crate::schedule::Schedule;
use crate::script::{Client, Script};

pub struct Pinger {
    /// When the ping that awaits its pong was sent.
    unanswered: Option<Instant>,
}

impl Pinger {
    pub async fn join(endpoint: Endpoint, schedule: Schedule) -> Result<Client> {
        let connection = endpoint.log_in_as_guest().await?;
        Ok(Client::acting(connection, Pinger { unanswered: None }, schedule))
    }
}

impl Script for Pinger {
    fn on_frame(&mut self, frame: &[u8], arrived: Instant, counters: &mut Counters) -> Result<Option<Vec<u8>>> {
        if let ServerMessage::Pong { .. } = unless_refused(decode(frame)?)?
            && let Some(sent) = self.unanswered.take()
        {
            counters.note_answer(sent, arrived);
        }
        Ok(None)
    }

    fn on_schedule(&mut self, _: &mut Counters) -> Vec<Vec<u8>> {
        // The first ping of a stall waits longest. Any more would pile up, and meet the server's rate limit.
        if self.unanswered.is_some() {
            return Vec::new();
        }
        self.unanswered = Some(Instant::now());
        vec![encode(&ClientMessage::Ping { sent: 0 })]
    }
}
