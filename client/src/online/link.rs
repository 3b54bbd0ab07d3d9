//! The edge where a session meets a socket, or a server in the same process.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use futures::{FutureExt, SinkExt, StreamExt};
use tileduel_shared::protocol::{self, ClientMessage, Encoding, ServerMessage};
use tokio::io::DuplexStream;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio_tungstenite::tungstenite::Message;

use super::Address;
use super::socket::connect;
use crate::Error;

/// How long a closing link gets to send its last messages.
const CLOSE_WITHIN: Duration = Duration::from_millis(700);
/// Messages that wait in each direction.
const QUEUE: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// The server in this process.
    InProcess,
    Remote(Address),
}

#[derive(Debug, PartialEq)]
pub enum LinkCommand {
    /// Drops any link there is, and makes a new one.
    Connect(Target),
    Send(ClientMessage),
    Close,
}

#[derive(Debug)]
pub enum LinkEvent {
    Opened,
    Message(Box<ServerMessage>),
    /// A frame came that holds no message we know. The link is still open.
    Unreadable(Error),
    Closed(Error),
}

/// A server that was started for friends.
#[derive(Clone, Debug)]
pub struct Hosted {
    /// How this client reaches it.
    pub address: Address,
    /// What a friend types.
    pub command: String,
}

type Starting<T> = BoxFuture<'static, Result<T, Error>>;
type Connect = Arc<dyn Fn() -> Starting<DuplexStream> + Send + Sync>;
type Host = Arc<dyn Fn(Option<SocketAddr>) -> Starting<Hosted> + Send + Sync>;

/// The client's ways to reach a server.
#[derive(Clone)]
pub struct Network {
    pub(super) in_process: Connect,
    pub(crate) host: Option<Host>,
    pub(super) ca: Option<PathBuf>,
}

impl Network {
    /// `in_process` makes a link to a server in this process, which carries WebSocket frames with no handshake.
    pub fn new<F>(in_process: impl Fn() -> F + Send + Sync + 'static) -> Network
    where
        F: Future<Output = Result<DuplexStream, Error>> + Send + 'static,
    {
        Network { in_process: Arc::new(move || in_process().boxed()), host: None, ca: None }
    }

    /// Lets the home screen start a server for friends.
    pub fn with_hosting<F>(self, host: impl Fn() -> F + Send + Sync + 'static) -> Network
    where
        F: Future<Output = Result<Hosted, Error>> + Send + 'static,
    {
        self.with_hosting_at(move |_| host())
    }

    /// The same, for a server that listens where the settings screen says, if it says.
    #[doc(hidden)]
    pub fn with_hosting_at<F>(self, host: impl Fn(Option<SocketAddr>) -> F + Send + Sync + 'static) -> Network
    where
        F: Future<Output = Result<Hosted, Error>> + Send + 'static,
    {
        Network { host: Some(Arc::new(move |address| host(address).boxed())), ..self }
    }

    /// Trusts the certificates in this PEM file in place of the system's.
    pub fn with_ca(self, ca: Option<PathBuf>) -> Network {
        Network { ca, ..self }
    }
}

/// Carries out link commands. At most one link is open at a time.
pub struct Links {
    network: Network,
    open: Option<(mpsc::Sender<ClientMessage>, mpsc::Receiver<LinkEvent>)>,
    tasks: JoinSet<()>,
}

impl Links {
    pub fn new(network: Network) -> Links {
        Links { network, open: None, tasks: JoinSet::new() }
    }

    pub fn run(&mut self, command: LinkCommand) {
        match command {
            LinkCommand::Connect(target) => {
                while self.tasks.try_join_next().is_some() {}
                let (send, to_send) = mpsc::channel(QUEUE);
                let (report, events) = mpsc::channel(QUEUE);
                self.tasks.spawn(carry(self.network.clone(), target, to_send, report));
                self.open = Some((send, events));
            }
            LinkCommand::Send(message) => {
                if let Some((send, _)) = &self.open {
                    // A link too slow to take this is about to be found dead, and a new one starts from a snapshot.
                    let _ = send.try_send(message);
                }
            }
            LinkCommand::Close => self.open = None,
        }
    }

    pub async fn next(&mut self) -> LinkEvent {
        if let Some((_, events)) = &mut self.open
            && let Some(event) = events.recv().await
        {
            return event;
        }
        std::future::pending().await
    }

    /// Closes the link once its last messages are out.
    pub async fn finish(mut self) {
        self.open = None;
        self.tasks.join_all().await;
    }
}

fn decode(frame: &[u8]) -> LinkEvent {
    match protocol::decode(frame, Encoding::Binary) {
        Ok(message) => LinkEvent::Message(message),
        Err(cause) => LinkEvent::Unreadable(Error::new(format!("the server's answer is not tileduel's ({cause})"))),
    }
}

async fn carry(
    network: Network,
    target: Target,
    mut to_send: mpsc::Receiver<ClientMessage>,
    report: mpsc::Sender<LinkEvent>,
) {
    let life = async {
        let mut socket = tokio::select! {
            socket = connect(&network, &target) => socket?,
            () = report.closed() => return Ok(()),
        };
        let _ = report.send(LinkEvent::Opened).await;
        let lost = || Error::new("the server closed the connection");
        loop {
            tokio::select! {
                message = to_send.recv() => match message {
                    Some(message) => {
                        let frame = Message::binary(protocol::encode(&message, Encoding::Binary));
                        socket.send(frame).await.map_err(|_| lost())?;
                    }
                    None => break,
                },
                frame = socket.next() => {
                    if let Message::Binary(bytes) = frame.and_then(Result::ok).ok_or_else(lost)? {
                        let _ = report.send(decode(&bytes)).await;
                    }
                }
            }
        }
        // Reading on until the server closes keeps a reset from overtaking our last message.
        let _ = socket.close(None).await;
        while let Some(Ok(_)) = socket.next().await {}
        Ok(())
    };
    tokio::select! {
        ending = life => {
            if let Err(cause) = ending {
                let _ = report.send(LinkEvent::Closed(cause)).await;
            }
        }
        () = report.closed().then(|()| tokio::time::sleep(CLOSE_WITHIN)) => {}
    }
}

#[cfg(test)]
mod tests {
    use tokio_tungstenite::WebSocketStream;
    use tokio_tungstenite::tungstenite::protocol::Role;

    use super::*;

    #[tokio::test]
    async fn a_link_reads_on_after_a_frame_that_it_cannot_decode() {
        let mut links = Links::new(Network::new(|| async {
            let (near, far) = tokio::io::duplex(4096);
            let mut server = WebSocketStream::from_raw_socket(far, Role::Server, None).await;
            for frame in [vec![200, 1, 2], protocol::encode(&ServerMessage::Restarting, Encoding::Binary)] {
                server.send(Message::binary(frame)).await.unwrap();
            }
            Ok(near)
        }));
        links.run(LinkCommand::Connect(Target::InProcess));
        assert!(matches!(links.next().await, LinkEvent::Opened));
        assert!(
            matches!(links.next().await, LinkEvent::Unreadable(cause) if cause.to_string().contains("not tileduel's"))
        );
        assert!(matches!(links.next().await, LinkEvent::Message(message) if *message == ServerMessage::Restarting));
    }
}
