//! A client that speaks the JSON protocol, over a socket or to a server in this process.

use std::time::Duration;

use futures::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tileduel_shared::protocol::{End, ErrorCode, ServerMessage, Start};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{mpsc, watch};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{Error, Message};

use super::{PATIENCE, Seated, awaited};

pub struct Peer {
    pub token: String,
    outgoing: mpsc::UnboundedSender<Message>,
    incoming: mpsc::UnboundedReceiver<ServerMessage>,
    /// While this is false the socket is not read, so no ping is answered either.
    pub reading: watch::Sender<bool>,
}

impl Peer {
    /// Fails with the status and the body of the HTTP answer.
    pub async fn dial(address: &str, headers: &[(&'static str, &str)]) -> Result<Peer, String> {
        let mut request = format!("ws://{address}/").into_client_request().expect("a URL");
        for (name, value) in headers {
            request.headers_mut().insert(*name, value.parse().expect("a value"));
        }
        let stream = tokio::net::TcpStream::connect(address).await.expect("it listens");
        stream.set_nodelay(true).expect("it is TCP");
        match tokio_tungstenite::client_async(request, stream).await {
            Ok((socket, _)) => Ok(Peer::over(socket)),
            Err(Error::Http(answer)) => Err(format!(
                "{} {}",
                answer.status(),
                String::from_utf8_lossy(answer.body().as_deref().unwrap_or_default())
            )),
            Err(other) => Err(other.to_string()),
        }
    }

    pub(super) fn over(mut socket: WebSocketStream<impl AsyncRead + AsyncWrite + Unpin + Send + 'static>) -> Peer {
        let (outgoing, mut to_send) = mpsc::unbounded_channel();
        let (deliver, incoming) = mpsc::unbounded_channel();
        let (reading, mut reads) = watch::channel(true);
        tokio::spawn(async move {
            loop {
                let is_reading = *reads.borrow_and_update();
                tokio::select! {
                    frame = to_send.recv() => {
                        // The server may have closed the socket, and its last words are still to be read.
                        let _ = socket.send(frame?).await;
                    }
                    changed = reads.changed() => changed.ok()?,
                    frame = socket.next(), if is_reading => match frame?.ok()? {
                        Message::Text(text) => {
                            let message = serde_json::from_str(&text).expect("the server sends messages");
                            deliver.send(message).ok()?;
                        }
                        Message::Close(_) => return Some(()),
                        _ => {}
                    },
                }
            }
        });
        Peer { token: String::new(), outgoing, incoming, reading }
    }

    pub async fn named(self, name: &str) -> Peer {
        self.with_hello(json!({ "name": name })).await
    }

    /// Says hello with these fields, and waits to be welcomed.
    pub async fn with_hello(mut self, fields: Value) -> Peer {
        self.hello(fields);
        match self.next().await {
            Some(ServerMessage::Welcome(welcome)) => Peer { token: welcome.token.reveal().into(), ..self },
            other => panic!("{other:?} is no welcome"),
        }
    }

    /// In version 1, unless the fields name another.
    pub fn hello(&self, mut fields: Value) {
        fields["protocol"] = fields["protocol"].as_u64().unwrap_or(1).into();
        self.send(json!({ "hello": fields }));
    }

    pub fn send(&self, message: Value) {
        self.send_frame(Message::text(message.to_string()));
    }

    pub fn send_frame(&self, frame: Message) {
        let _ = self.outgoing.send(frame);
    }

    /// `None` once the server has closed the connection.
    pub async fn next(&mut self) -> Option<ServerMessage> {
        tokio::time::timeout(PATIENCE + Duration::from_secs(15), self.incoming.recv())
            .await
            .expect("the server says something")
    }

    pub async fn until<T>(&mut self, pick: impl Fn(ServerMessage) -> Option<T>) -> T {
        loop {
            if let Some(found) = pick(self.next().await.expect("the connection stays open")) {
                return found;
            }
        }
    }

    /// The next message of this name, as JSON.
    pub async fn json(&mut self, name: &str) -> Value {
        self.until(|message| json!(message).get(name).cloned()).await
    }

    /// Everything that the server has sent so far.
    pub async fn drain(&mut self) -> Vec<ServerMessage> {
        self.send(json!({"ping": {"sent": 7}}));
        let mut messages = Vec::new();
        loop {
            match self.next().await.expect("the connection stays open") {
                ServerMessage::Pong { sent: 7, .. } => return messages,
                message => messages.push(message),
            }
        }
    }

    pub async fn error(&mut self) -> (ErrorCode, String) {
        awaited!(self, ServerMessage::Error { code, message, .. } => (code, message.to_string()))
    }

    pub async fn start(&mut self) -> Start {
        awaited!(self, ServerMessage::Start(start) => *start)
    }

    pub async fn end(&mut self) -> End {
        awaited!(self, ServerMessage::End(end) => end)
    }

    pub async fn seated(mut self) -> Seated {
        let start = self.start().await;
        let you = start.you.expect("it plays");
        Seated { view: start.sides[you].view(you), peer: self, start, you }
    }
}
