//! Logging in to a tileduel server, in the newest protocol version that it shares with this build.

use std::net::SocketAddr;

use tileduel_shared::protocol::{self, ClientMessage, ErrorCode, Hello, ServerMessage};

use crate::Result;
use crate::connection::{Connection, encode, unless_refused};

#[derive(Clone, Copy)]
pub struct Endpoint {
    pub address: SocketAddr,
    pub version: u32,
}

fn guest_hello() -> Hello {
    Hello { guest: true, ..Hello::new("guest") }
}

impl Endpoint {
    /// Says hello in each version from the newest down, until one is welcomed.
    pub async fn negotiate(address: SocketAddr) -> Result<Endpoint> {
        for version in (1..=protocol::VERSION).rev() {
            let hello = ClientMessage::Hello(Hello { protocol: version, ..guest_hello() });
            // A server closes the connection on which it refuses a version.
            let mut connection = Connection::open(address, "/").await?;
            connection.send(encode(&hello)).await?;
            let (answer, _) = connection.answer_to(&hello).await?;
            if matches!(answer, ServerMessage::Error { code: ErrorCode::Version, .. }) {
                continue;
            }
            unless_refused(answer)?;
            return Ok(Endpoint { address, version });
        }
        Err(format!("the server speaks no protocol version from 1 to {}", protocol::VERSION).into())
    }

    /// Also says whether a match is waiting for the player.
    pub async fn log_in(self, hello: Hello) -> Result<(Connection, bool)> {
        let hello = ClientMessage::Hello(Hello { protocol: self.version, ..hello });
        let mut connection = Connection::open(self.address, "/").await?;
        let answer = connection.ask(&hello).await?;
        let in_match = matches!(answer, ServerMessage::Welcome(welcome) if welcome.in_match);
        Ok((connection, in_match))
    }

    /// Logs in without claiming a name.
    pub async fn log_in_as_guest(self) -> Result<Connection> {
        let (connection, _) = self.log_in(guest_hello()).await?;
        Ok(connection)
    }
}
