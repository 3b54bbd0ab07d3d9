//! A lean WebSocket connection to a server, and tileduel's binary messages on it.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use futures::{SinkExt, StreamExt};
use tileduel_shared::protocol::{self, ClientMessage, Encoding, ServerMessage};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Bytes, Message};
use tokio_tungstenite::{WebSocketStream, client_async_with_config};

use crate::Result;
use crate::timestamped::TimestampedStream;

/// The read buffer is zeroed before each read, so a large one costs time.
const BUFFER_BYTES: usize = 1024;
const ANSWER_WITHIN: Duration = Duration::from_secs(60);

pub fn encode(message: &ClientMessage) -> Vec<u8> {
    protocol::encode(message, Encoding::Binary)
}

pub fn decode(frame: &[u8]) -> Result<ServerMessage> {
    Ok(protocol::decode(frame, Encoding::Binary)?)
}

/// Turns a refusal into an error.
pub fn unless_refused(message: ServerMessage) -> Result<ServerMessage> {
    match message {
        ServerMessage::Error { message, .. } => Err(format!("tileduel refused: {message}").into()),
        message => Ok(message),
    }
}

/// Tells an answer from what comes unasked, such as chat and the lobby's changes.
fn is_answer(request: &ClientMessage, message: &ServerMessage) -> bool {
    use ClientMessage::{Challenge, Follow, Hello, Invite, Leaderboard, List, OpenParty, Ping, Profile, Tv, Watch};
    match message {
        ServerMessage::Error { .. } => true,
        ServerMessage::Welcome(_) => matches!(request, Hello(_)),
        ServerMessage::Start(_) => matches!(request, Watch { .. } | Follow { .. } | Tv { .. } | Challenge { .. }),
        ServerMessage::Following { .. } => matches!(request, Follow { .. }),
        ServerMessage::Party(_) => matches!(request, OpenParty { .. }),
        ServerMessage::Invited { .. } => matches!(request, Invite { .. }),
        ServerMessage::Matches(_) => matches!(request, List),
        ServerMessage::Pong { .. } => matches!(request, Ping { .. }),
        ServerMessage::Leaderboard(_) => matches!(request, Leaderboard { .. }),
        ServerMessage::Profile(_) => matches!(request, Profile { .. }),
        _ => false,
    }
}

pub struct Connection(WebSocketStream<TimestampedStream>);

impl Connection {
    pub async fn open(address: SocketAddr, path: &str) -> Result<Connection> {
        let stream = TcpStream::connect(address).await?;
        stream.set_nodelay(true)?;
        let stream = TimestampedStream::new(stream)?;
        let config = WebSocketConfig::default().read_buffer_size(BUFFER_BYTES).write_buffer_size(0);
        let upgrade = client_async_with_config(format!("ws://{address}{path}"), stream, Some(config));
        let (socket, _response) = timeout(ANSWER_WITHIN, upgrade).await??;
        Ok(Connection(socket))
    }

    pub async fn send(&mut self, frame: impl Into<Bytes>) -> Result {
        Ok(self.0.send(Message::binary(frame)).await?)
    }

    /// The next binary frame, and when it reached the socket. Waiting for it also answers the server's pings.
    pub async fn receive(&mut self) -> Result<(Bytes, Instant)> {
        loop {
            let message = self.0.next().await.ok_or("the server closed the connection")??;
            if let Message::Binary(frame) = message {
                return Ok((frame, self.0.get_ref().arrived));
            }
        }
    }

    /// Reads on to the answer to a request that has been sent, which may be a refusal, and gives its arrival too.
    pub async fn answer_to(&mut self, request: &ClientMessage) -> Result<(ServerMessage, Instant)> {
        let reading = async {
            loop {
                let (frame, arrived) = self.receive().await?;
                let message = decode(&frame)?;
                if is_answer(request, &message) {
                    return Ok((message, arrived));
                }
            }
        };
        match timeout(ANSWER_WITHIN, reading).await {
            Ok(answer) => answer,
            Err(_) => Err(format!("{} was not answered within {ANSWER_WITHIN:?}", request.name()).into()),
        }
    }

    /// Sends tileduel a request and gives its answer. A refusal is an error.
    pub async fn ask(&mut self, request: &ClientMessage) -> Result<ServerMessage> {
        self.send(encode(request)).await?;
        let (answer, _) = self.answer_to(request).await?;
        unless_refused(answer)
    }
}
