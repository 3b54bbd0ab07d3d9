//! Servers inside the client's process: one that stores nothing for offline play, and one to host friends on.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use tileduel_client::{Error, Hosted, Network};
use tileduel_server::{Door, Server, Settings, Stop};
use tileduel_shared::protocol::DEFAULT_PORT;
use tokio::sync::{OnceCell, oneshot, watch};

use crate::{Failure, block_on, files, serve};

/// How many ports from the usual one on are tried for hosting.
const PORTS: u16 = 10;

#[derive(Clone, Default)]
pub struct Embedded {
    offline: Arc<OnceCell<Door>>,
    /// Turns true to stop the servers. Each holds a receiver until it has stopped.
    stop: watch::Sender<bool>,
    /// What a server could not save as it stopped.
    unsaved: Arc<OnceCell<Error>>,
}

fn client_error(cause: impl ToString) -> Error {
    Error::new(cause.to_string())
}

fn listen_on_free_port() -> Option<(TcpListener, u16)> {
    for port in DEFAULT_PORT..DEFAULT_PORT + PORTS {
        if let Ok(listener) = TcpListener::bind((Ipv4Addr::UNSPECIFIED, port)) {
            return Some((listener, port));
        }
    }
    None
}

fn into_async(listener: TcpListener) -> std::io::Result<tokio::net::TcpListener> {
    listener.set_nonblocking(true)?;
    tokio::net::TcpListener::from_std(listener)
}

impl Embedded {
    /// Neither server starts before it is needed.
    pub fn network(&self) -> Network {
        let for_offline = self.clone();
        let for_hosting = self.clone();
        Network::new(move || {
            let servers = for_offline.clone();
            async move {
                let door = servers.offline.get_or_try_init(|| servers.start(Settings::default(), None)).await?;
                let pass = door.admit(Ipv4Addr::LOCALHOST.into()).map_err(client_error)?;
                pass.connect().await.map_err(client_error)
            }
        })
        .with_hosting(move || for_hosting.clone().host())
    }

    async fn host(self) -> Result<Hosted, Error> {
        let Some((listener, port)) = listen_on_free_port() else {
            return Err(Error::new("ports 2048 to 2057 are all in use; try \"tileduel serve --listen\""));
        };
        let mut settings = Settings::default();
        settings.data = files::paths().ok().map(|paths| paths.server_data);
        self.start(settings, Some(listener)).await?;
        let command = format!("tileduel play {}", serve::reachable_at((Ipv4Addr::UNSPECIFIED, port).into(), false));
        Ok(Hosted { address: format!("127.0.0.1:{port}").parse()?, command })
    }

    /// Runs a server on a thread of its own, so that drawing never delays it and a panic in a room spares the screen.
    async fn start(&self, settings: Settings, listener: Option<TcpListener>) -> Result<Door, Error> {
        let (report, opened) = oneshot::channel();
        let mut stop = self.stop.subscribe();
        let unsaved = self.unsaved.clone();
        std::thread::spawn(move || {
            block_on(async {
                let listener = listener.map(into_async).transpose()?;
                let server = Server::open(settings).await;
                let door = server.as_ref().map(Server::door).map_err(client_error);
                let _ = report.send(door);
                let stopping = async {
                    let _ = stop.wait_for(|&stop| stop).await;
                    Stop::Close
                };
                if let Err(cause) = server?.run_until(listener, stopping).await {
                    let _ = unsaved.set(client_error(cause));
                }
                Ok::<(), Failure>(())
            })
        });
        opened.await.unwrap_or_else(|_| Err(Error::new("the server did not start")))
    }

    /// Returns once every server has saved its matches.
    pub async fn stop(&self) -> Result<(), Error> {
        self.stop.send_replace(true);
        self.stop.closed().await;
        self.unsaved.get().cloned().map_or(Ok(()), Err)
    }
}
