//! Counting connections, in all and for each address, and the way in for links that need no socket.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::io::DuplexStream;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;

use super::descriptors::Supply;
use super::stream::{Transport, boxed};
use crate::events::WayIn;
use crate::limits::Limit;
use crate::mail::Mail;
use crate::metrics::Metrics;
use crate::network::network_of;
use crate::{Error, Limits};

/// What an in-process link holds in each direction.
const LINK_BYTES: usize = 16 * 1024;
const ACCEPT_BACKOFF: Duration = Duration::from_millis(100);
pub(super) const FULL: &str = "the server is full; try again in a few minutes";

#[derive(Default)]
struct Counts {
    limits: Limits,
    total: u32,
    by_network: HashMap<IpAddr, u32>,
}

/// The way into a running server, under the same limits as its port.
#[derive(Clone)]
pub struct Door {
    counts: Arc<Mutex<Counts>>,
    pub(super) metrics: Arc<Metrics>,
    sockets: mpsc::Sender<NewSocket>,
    pub(super) mail: mpsc::Sender<Mail>,
}

impl Door {
    pub(crate) fn new(
        limits: Limits,
        metrics: Arc<Metrics>,
        sockets: mpsc::Sender<NewSocket>,
        mail: mpsc::Sender<Mail>,
    ) -> Door {
        Door { counts: Arc::new(Mutex::new(Counts { limits, ..Counts::default() })), metrics, sockets, mail }
    }

    /// Nobody who is in already is put out.
    pub(crate) fn set_limits(&self, limits: Limits) {
        self.counts().limits = limits;
    }

    /// Waits for a connection. Errors, such as running out of file descriptors, are counted and waited out.
    pub async fn accept(&self, listener: &TcpListener) -> (TcpStream, IpAddr) {
        loop {
            match listener.accept().await {
                Ok((stream, from)) => {
                    let _ = stream.set_nodelay(true);
                    // Left to itself, the kernel holds megabytes for a peer that does not read.
                    let _ = socket2::SockRef::from(&stream).set_send_buffer_size(64 * 1024);
                    return (stream, from.ip().to_canonical());
                }
                Err(error) if error.kind() == std::io::ErrorKind::ConnectionAborted => {}
                Err(_) => {
                    self.metrics.refuse(Limit::Descriptors, None);
                    tokio::time::sleep(ACCEPT_BACKOFF).await;
                }
            }
        }
    }

    /// Counts a connection from `address` for as long as the pass, or a link made with it, lives.
    pub fn admit(&self, address: IpAddr) -> Result<Pass, Error> {
        let network = network_of(address);
        let mut counts = self.counts();
        let from_there = counts.by_network.get(&network).copied().unwrap_or(0);
        if counts.total >= counts.limits.connections.get() {
            self.metrics.refuse(Limit::Connections, Some(address));
            return Err(Error(FULL.into()));
        }
        if from_there >= counts.limits.connections_per_address.get() && !network.is_loopback() {
            self.metrics.refuse(Limit::ConnectionsPerAddress, Some(address));
            return Err(Error(format!("your address has {from_there} connections already; close one and try again")));
        }
        counts.total += 1;
        counts.by_network.insert(network, from_there + 1);
        self.metrics.connections.set(counts.total.into());
        Ok(Pass(Arc::new(Admission { door: self.clone(), address })))
    }

    pub(super) fn admit_with(&self, supply: Supply, address: IpAddr) -> Result<Pass, Error> {
        if supply != Supply::Plenty {
            self.metrics.refuse(Limit::Descriptors, Some(address));
            return Err(Error(FULL.into()));
        }
        self.admit(address)
    }

    /// Runs a handshake within the time limit, and counts it if it is too slow.
    pub async fn in_time<T>(&self, handshake: impl Future<Output = T>) -> Option<T> {
        self.handshake_from(None, handshake).await
    }

    pub(super) async fn handshake_from<T>(
        &self,
        address: Option<IpAddr>,
        handshake: impl Future<Output = T>,
    ) -> Option<T> {
        let limit = Duration::from_secs(self.counts().limits.handshake_seconds.get().into());
        tokio::time::timeout(limit, handshake)
            .await
            .inspect_err(|_| self.metrics.refuse(Limit::Handshake, address))
            .ok()
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.counts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One admitted connection.
#[derive(Clone)]
pub struct Pass(Arc<Admission>);

struct Admission {
    door: Door,
    address: IpAddr,
}

impl Pass {
    #[doc(hidden)]
    pub fn address(&self) -> IpAddr {
        self.0.address
    }

    /// An in-process link to the server. It carries WebSocket frames at once, with no HTTP handshake.
    pub async fn connect(&self) -> Result<DuplexStream, Error> {
        self.connect_by(WayIn::InProcess).await
    }

    /// The same, for this project's SSH server.
    #[doc(hidden)]
    pub async fn connect_by(&self, way: WayIn) -> Result<DuplexStream, Error> {
        let (near, far) = tokio::io::duplex(LINK_BYTES);
        self.hand_over(boxed(far), Vec::new(), way).await?;
        Ok(near)
    }

    /// Gives a connection to the event loop.
    pub(super) async fn hand_over(&self, transport: Transport, already_read: Vec<u8>, way: WayIn) -> Result<(), Error> {
        let socket = NewSocket { transport, already_read, pass: self.clone(), way };
        self.0.door.sockets.send(socket).await.map_err(|_| Error("the server has stopped".into()))
    }
}

/// A connection that speaks WebSocket from here on.
pub(crate) struct NewSocket {
    pub(super) transport: Transport,
    /// What came after its handshake.
    pub(super) already_read: Vec<u8>,
    pub(super) pass: Pass,
    pub way: WayIn,
}

impl NewSocket {
    pub fn address(&self) -> IpAddr {
        self.pass.address()
    }
}

impl Drop for Admission {
    fn drop(&mut self) {
        let (network, mut counts) = (network_of(self.address), self.door.counts());
        counts.total -= 1;
        self.door.metrics.connections.set(counts.total.into());
        if let Some(more) = counts.by_network.remove(&network).filter(|&count| count > 1) {
            counts.by_network.insert(network, more - 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::panic::catch_unwind;

    use super::*;

    #[test]
    fn a_panic_can_be_caught_around_a_door_and_gives_its_passes_back() {
        let door = Door::new(Limits::default(), Arc::new(Metrics::new()), mpsc::channel(1).0, mpsc::channel(1).0);
        let pass = door.admit(IpAddr::from([127, 0, 0, 1])).unwrap();
        let caught = catch_unwind(|| {
            let _passes = [pass, door.admit(IpAddr::from([127, 0, 0, 2])).unwrap()];
            panic!("on purpose");
        });
        assert!(caught.is_err());
        assert_eq!(door.counts().total, 0);
    }
}
