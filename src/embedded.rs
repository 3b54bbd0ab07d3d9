//! Servers inside the client's process: one that stores nothing for offline play, and one to host friends on.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};
use std::num::NonZeroU32;
use std::sync::Arc;

use tileduel_client::{Error, Hosted, Network};
use tileduel_server::{Door, Server, Settings, Stop};
use tileduel_shared::Text;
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

/// Only the usual port gives way to another: one that was chosen may be the one that a router forwards.
fn listen(wanted: SocketAddr) -> Result<TcpListener, Error> {
    let ports = if wanted.port() == DEFAULT_PORT { PORTS } else { 1 };
    let addresses: Vec<_> = (0..ports).map(|step| SocketAddr::new(wanted.ip(), wanted.port() + step)).collect();
    TcpListener::bind(&addresses[..])
        .map_err(|cause| Error::new(format!("{wanted} cannot be listened on ({cause}); choose another under Settings")))
}

/// Offline, a pause holds nobody up.
fn offline_settings() -> Settings {
    let mut settings = Settings::default();
    settings.limits.pause_seconds = NonZeroU32::MAX;
    settings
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
                let door = servers.offline.get_or_try_init(|| servers.start(offline_settings(), None)).await?;
                let pass = door.admit(Ipv4Addr::LOCALHOST.into()).map_err(client_error)?;
                pass.connect().await.map_err(client_error)
            }
        })
        .with_hosting_at(move |address| for_hosting.clone().host(address))
    }

    async fn host(self, address: Option<SocketAddr>) -> Result<Hosted, Error> {
        let listener = listen(address.unwrap_or((Ipv4Addr::UNSPECIFIED, DEFAULT_PORT).into()))?;
        let listening = listener.local_addr().map_err(client_error)?;
        let mut settings = Settings::default();
        settings.data = files::paths().ok().map(|paths| paths.server_data);
        let reachable_at = serve::reachable_at(listening, false);
        settings.own_address = Some(Text::new(&reachable_at));
        self.start(settings, Some(listener)).await?;
        let own = match listening {
            SocketAddr::V4(any) if any.ip().is_unspecified() => (Ipv4Addr::LOCALHOST, any.port()).into(),
            SocketAddr::V6(any) if any.ip().is_unspecified() => (Ipv6Addr::LOCALHOST, any.port()).into(),
            one => one,
        };
        let command = format!("tileduel play {reachable_at}");
        Ok(Hosted { address: own.to_string().parse()?, command })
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
