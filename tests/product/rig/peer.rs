//! A client that speaks the JSON protocol, over a socket or to a server in this process.

use std::net::Ipv4Addr;
use std::time::Duration;

use futures::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tileduel_server::{Door, Server, Settings};
use tileduel_shared::protocol::{End, ErrorCode, ServerMessage, Start};
use tileduel_shared::{Board, Direction, Move, Side, Update};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{mpsc, watch};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::protocol::Role;
use tokio_tungstenite::tungstenite::{Error, Message};

use super::{PATIENCE, awaited};

/// A server in this process that stores nothing, for tests on a paused clock.
pub struct Arena(Door);

impl Arena {
    pub async fn new() -> Arena {
        let server = Server::open(Settings::default()).await.expect("it needs nothing");
        let door = server.door();
        tokio::spawn(server.run(None, std::future::pending()));
        Arena(door)
    }

    pub async fn connect(&self) -> Peer {
        let stream = self.0.admit(Ipv4Addr::LOCALHOST.into()).expect("there is room").connect().await.expect("it runs");
        Peer::over(WebSocketStream::from_raw_socket(stream, Role::Client, None).await)
    }

    pub async fn join(&self, name: &str) -> Peer {
        self.connect().await.named(name).await
    }
}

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

    fn over(mut socket: WebSocketStream<impl AsyncRead + AsyncWrite + Unpin + Send + 'static>) -> Peer {
        let ((outgoing, mut to_send), (deliver, incoming)) = (mpsc::unbounded_channel(), mpsc::unbounded_channel());
        let (reading, mut reads) = watch::channel(true);
        tokio::spawn(async move {
            loop {
                let is_reading = *reads.borrow_and_update();
                tokio::select! {
                    frame = to_send.recv() => drop(socket.send(frame?).await),
                    changed = reads.changed() => changed.ok()?,
                    frame = socket.next(), if is_reading => match frame?.ok()? {
                        Message::Text(text) => deliver.send(serde_json::from_str(&text).expect("the server sends messages")).ok()?,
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

    pub fn hello(&self, mut fields: Value) {
        fields["protocol"] = 1.into();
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

/// A peer in a match.
pub struct Seated {
    pub peer: Peer,
    pub start: Start,
    pub you: Side,
    pub view: Update,
}

impl Seated {
    pub async fn pair(peers: [Peer; 2], game: &str, mode: &str) -> [Seated; 2] {
        let [mut first, second] = peers;
        first.send(json!({"seek": {"game": game, "mode": mode}}));
        awaited!(first, ServerMessage::Seeking { .. } => ());
        second.send(json!({"seek": {"game": game, "mode": mode}}));
        [first.seated().await, second.seated().await]
    }

    /// Sends a move, and waits for its answer.
    pub async fn send_move(&mut self, played: Move) -> &Update {
        let (seq, you) = (self.view.seq + 1, self.you);
        self.peer.send(json!({"play": {"seq": seq, "move": played}}));
        self.view =
            awaited!(self.peer, ServerMessage::Update(update) if (update.side, update.seq) == (you, seq) => update);
        &self.view
    }

    /// Tries moves until one takes effect, so it outlasts a countdown.
    pub async fn make_a_move(&mut self) {
        loop {
            let played = match self.view.board {
                Board::Gems(grid) => grid.legal_swaps().map(|(a, b)| Move::Swap(a, b)).next().expect("a legal swap"),
                _ => Move::Slide(Direction::ALL[self.view.seq as usize % 4]),
            };
            if self.send_move(played).await.played.is_some() {
                return;
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }

    /// Both move, and then the second resigns.
    pub async fn first_wins([first, second]: &mut [Seated; 2]) -> End {
        first.make_a_move().await;
        second.make_a_move().await;
        second.peer.send(json!("resign"));
        let end = first.peer.end().await;
        assert_eq!(second.peer.end().await, end);
        end
    }

    pub async fn rematch([first, second]: [Seated; 2]) -> [Seated; 2] {
        [&first, &second].into_iter().for_each(|player| player.peer.send(json!("rematch")));
        [first.peer.seated().await, second.peer.seated().await]
    }
}
