//! Talking to a server: one HTTP request, a lean WebSocket, and tileduel's binary messages on it.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use futures::{SinkExt, StreamExt};
use tileduel_shared::protocol::{self, ClientMessage, Encoding, Hello, ServerMessage};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Bytes, Message};

use crate::Result;
use crate::timestamped::TimestampedStream;

/// The read buffer is zeroed before each read, so a large one costs time.
const BUFFER_BYTES: usize = 1024;
const ANSWER_WITHIN: Duration = Duration::from_secs(60);

/// Gives the body of a 200 answer to a request such as `GET /healthz`. HTTP/1.0 keeps it from coming in chunks.
pub async fn http(address: SocketAddr, request: &str, json: &str) -> Result<String> {
    let headers = format!("Host: {address}\r\nContent-Type: application/json\r\nContent-Length: {}", json.len());
    let mut stream = TcpStream::connect(address).await?;
    stream.write_all(format!("{request} HTTP/1.0\r\n{headers}\r\n\r\n{json}").as_bytes()).await?;
    let mut answer = String::new();
    timeout(ANSWER_WITHIN, stream.read_to_string(&mut answer)).await??;
    match answer.split_once("\r\n\r\n") {
        Some((head, body)) if head.split(' ').nth(1) == Some("200") => Ok(body.into()),
        _ => Err(format!("{request} was answered with {answer:?}").into()),
    }
}

pub fn encode(message: &ClientMessage) -> Vec<u8> {
    protocol::encode(message, Encoding::Binary)
}

/// Reads a message of tileduel's, and turns a refusal into an error.
pub fn decode(frame: &[u8]) -> Result<ServerMessage> {
    match protocol::decode(frame, Encoding::Binary)? {
        ServerMessage::Error { message, .. } => Err(format!("tileduel refused: {message}").into()),
        message => Ok(message),
    }
}

pub struct Connection(WebSocketStream<TimestampedStream>);

impl Connection {
    pub async fn open(address: SocketAddr, path: &str) -> Result<Connection> {
        let stream = TcpStream::connect(address).await?;
        stream.set_nodelay(true)?;
        let config = WebSocketConfig::default().read_buffer_size(BUFFER_BYTES).write_buffer_size(0);
        let upgrade = tokio_tungstenite::client_async_with_config(
            format!("ws://{address}{path}"),
            TimestampedStream::new(stream)?,
            Some(config),
        );
        Ok(Connection(timeout(ANSWER_WITHIN, upgrade).await??.0))
    }

    /// Logs in to tileduel, and says whether a match is waiting for the player.
    pub async fn log_in(address: SocketAddr, hello: Hello) -> Result<(Connection, bool)> {
        let mut connection = Connection::open(address, "/").await?;
        match connection.ask(&ClientMessage::Hello(hello)).await? {
            ServerMessage::Welcome(welcome) => Ok((connection, welcome.in_match)),
            other => Err(format!("hello was answered with {other:?}").into()),
        }
    }

    /// Logs in to tileduel without claiming a name.
    pub async fn guest(address: SocketAddr) -> Result<Connection> {
        Ok(Connection::log_in(address, Hello { guest: true, ..Hello::new("guest") }).await?.0)
    }

    pub async fn send(&mut self, frame: Vec<u8>) -> Result {
        Ok(self.0.send(Message::binary(frame)).await?)
    }

    /// The next binary frame, and when it reached the socket. Waiting for it also answers the server's pings.
    pub async fn receive(&mut self) -> Result<(Bytes, Instant)> {
        loop {
            if let Message::Binary(frame) = self.0.next().await.ok_or("the server closed the connection")?? {
                return Ok((frame, self.0.get_ref().arrived));
            }
        }
    }

    /// Sends tileduel a message, and gives the next one from it.
    pub async fn ask(&mut self, message: &ClientMessage) -> Result<ServerMessage> {
        self.send(encode(message)).await?;
        decode(&timeout(ANSWER_WITHIN, self.receive()).await??.0)
    }
}
