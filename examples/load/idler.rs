//! Someone who sits in tileduel's lobby and sends what the real client of that protocol version sends there.

use std::time::{Duration, Instant};

use tileduel_shared::Text;
use tileduel_shared::protocol::{ClientMessage, Hello};

use crate::Result;
use crate::connection::encode;
use crate::counters::Counters;
use crate::endpoint::Endpoint;
use crate::schedule::Schedule;
use crate::script::{Client, Script};

/// How often the client pings. In version 1 it asks for a crowded lobby's lists as often.
pub const PING_EVERY: Duration = Duration::from_secs(5);
/// From this version on, the server sends the lobby's changes unasked.
const FIRST_PUSHING_VERSION: u32 = 2;

pub struct Idler {
    joined: Instant,
    polls: bool,
    chats: bool,
}

impl Idler {
    pub async fn join(endpoint: Endpoint, hello: Hello, chats: bool, schedule: Schedule) -> Result<Client> {
        let (mut connection, _) = endpoint.log_in(hello).await?;
        connection.send(encode(&ClientMessage::List)).await?;
        let idler = Idler { joined: Instant::now(), polls: endpoint.version < FIRST_PUSHING_VERSION, chats };
        Ok(Client::acting(connection, idler, schedule))
    }
}

impl Script for Idler {
    fn on_schedule(&mut self, _: &mut Counters) -> Vec<Vec<u8>> {
        let mut messages = vec![ClientMessage::Ping { sent: self.joined.elapsed().as_millis() as u64 }];
        if self.polls {
            messages.push(ClientMessage::List);
        }
        if self.chats {
            messages.push(ClientMessage::Chat { text: Text::new("is anyone up for a quick battle?") });
        }
        messages.iter().map(encode).collect()
    }
}
