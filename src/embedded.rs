//! Servers inside the client's process: one that stores nothing for offline play, and one to host friends on.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use tileduel_client::{Error, Hosted, Network};
use tileduel_server::{Door, Server, Settings};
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
}

fn client_error(cause: impl ToString) -> Error {
    Error::new(cause.to_string())
}

impl Embedded {
    /// Neither server starts before it is needed.
    pub fn network(&self) -> Network {
        let (offline, hosting) = (self.clone(), self.clone());
        let connect = move || {
            let this = offline.clone();
            async move {
                let door = this.offline.get_or_try_init(|| this.start(Settings::default(), None)).await?;
                door.admit(Ipv4Addr::LOCALHOST.into()).map_err(client_error)?.connect().await.map_err(client_error)
            }
        };
        Network::new(connect).with_hosting(move || hosting.clone().host())
    }

    async fn host(self) -> Result<Hosted, Error> {
        let free = (DEFAULT_PORT..DEFAULT_PORT + PORTS)
            .find_map(|port| Some((TcpListener::bind((Ipv4Addr::UNSPECIFIED, port)).ok()?, port)));
        let (listener, port) =
            free.ok_or_else(|| Error::new("ports 2048 to 2057 are all in use; try \"tileduel serve --listen\""))?;
        let mut settings = Settings::default();
        settings.data = files::places().ok().map(|places| places.server_data);
        self.start(settings, Some(listener)).await?;
        let command = format!("tileduel play {}", serve::reachable_at((Ipv4Addr::UNSPECIFIED, port).into(), false));
        Ok(Hosted { address: format!("127.0.0.1:{port}").parse()?, command })
    }

    /// Runs a server on a thread of its own, so that drawing never delays it and a panic in a room spares the screen.
    async fn start(&self, settings: Settings, listener: Option<TcpListener>) -> Result<Door, Error> {
        let ((report, opened), mut stop) = (oneshot::channel(), self.stop.subscribe());
        std::thread::spawn(move || {
            block_on(async {
                listener.iter().try_for_each(|listener| listener.set_nonblocking(true))?;
                let listener = listener.map(tokio::net::TcpListener::from_std).transpose()?;
                let server = Server::open(settings).await;
                let _ = report.send(server.as_ref().map(Server::door).map_err(client_error));
                server?.run(listener, async { drop(stop.wait_for(|&stop| stop).await) }).await;
                Ok::<(), Failure>(())
            })
        });
        opened.await.unwrap_or_else(|_| Err(Error::new("the server did not start")))
    }

    /// Returns once every server has saved its matches.
    pub async fn stop(&self) {
        self.stop.send_replace(true);
        self.stop.closed().await;
    }
}
