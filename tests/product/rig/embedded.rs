//! A server in this process that stores nothing, for tests on a paused clock.

use std::net::Ipv4Addr;

use tileduel_server::{Door, Server, Settings};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::Role;

use super::Peer;

pub struct EmbeddedServer(Door);

impl EmbeddedServer {
    pub async fn new() -> EmbeddedServer {
        let server = Server::open(Settings::default()).await.expect("it needs nothing");
        let door = server.door();
        tokio::spawn(server.run(None, std::future::pending()));
        EmbeddedServer(door)
    }

    pub async fn connect(&self) -> Peer {
        let pass = self.0.admit(Ipv4Addr::LOCALHOST.into()).expect("there is room");
        let stream = pass.connect().await.expect("it runs");
        Peer::over(WebSocketStream::from_raw_socket(stream, Role::Client, None).await)
    }

    pub async fn join(&self, name: &str) -> Peer {
        self.connect().await.named(name).await
    }
}
