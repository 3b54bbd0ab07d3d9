//! Someone who sits in tileduel's lobby and sends what the real client sends there.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use tileduel_shared::Text;
use tileduel_shared::protocol::{ClientMessage, Hello};

use crate::Result;
use crate::connection::{Connection, encode};
use crate::counters::Counters;
use crate::script::{Client, Schedule, Script};

/// How often the client pings, and refreshes the list of a crowded lobby.
pub const REFRESH: Duration = Duration::from_secs(5);

pub struct Idler {
    arrived: Instant,
    chats: bool,
}

impl Idler {
    pub async fn join(address: SocketAddr, hello: Hello, chats: bool, schedule: Schedule) -> Result<Client> {
        let (connection, _) = Connection::log_in(address, hello).await?;
        Ok(Client::acting(connection, Idler { arrived: Instant::now(), chats }, schedule))
    }
}

impl Script for Idler {
    fn on_schedule(&mut self, _: &mut Counters) -> Vec<Vec<u8>> {
        let ping = ClientMessage::Ping { sent: self.arrived.elapsed().as_millis() as u64 };
        let chat = self.chats.then(|| ClientMessage::Chat { text: Text::new("is anyone up for a quick battle?") });
        [ping, ClientMessage::List].iter().chain(&chat).map(encode).collect()
    }
}
