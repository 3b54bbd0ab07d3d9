//! Someone who sits in tileduel's lobby and sends what the real client sends there.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use tileduel_shared::Text;
use tileduel_shared::protocol::{ClientMessage, Hello};

use crate::Outcome;
use crate::script::{Beat, Client, Script};
use crate::tally::Tally;
use crate::wire::{Wire, pack};

/// How often the client pings, and refreshes the list of a crowded lobby.
pub const REFRESH: Duration = Duration::from_secs(5);

pub struct Idler {
    arrived: Instant,
    chats: bool,
}

impl Idler {
    pub async fn join(address: SocketAddr, hello: Hello, chats: bool, beat: Beat) -> Outcome<Client> {
        let (wire, _) = Wire::log_in(address, hello).await?;
        Ok(Client::acting(wire, Idler { arrived: Instant::now(), chats }, beat))
    }
}

impl Script for Idler {
    fn act(&mut self, _: &mut Tally) -> Vec<Vec<u8>> {
        let ping = ClientMessage::Ping { sent: self.arrived.elapsed().as_millis() as u64 };
        let chat = self.chats.then(|| ClientMessage::Chat { text: Text::new("is anyone up for a quick battle?") });
        [ping, ClientMessage::List].iter().chain(&chat).map(pack).collect()
    }
}
