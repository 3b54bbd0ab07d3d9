//! An epoll of our own for plain TCP, which tokio watches as one file.
//!
//! It names the peers that are ready. Through tokio, each would cost a record and a waker that have left the cache.

use std::io::{self, ErrorKind};
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::pin::Pin;
use std::task::{Context, Poll};

use rustix::event::Timespec;
use rustix::event::epoll::{self, CreateFlags, Event, EventData, EventFlags};
use rustix::net::{RecvFlags, SendFlags, recv, send};
use tokio::io::unix::AsyncFd;
use tokio::io::{AsyncRead, AsyncWrite, Interest, ReadBuf};
use tokio::net::TcpStream;

use crate::events::PeerId;

const EVENTS_A_TURN: usize = 1024;

pub(super) struct Poller {
    epoll: AsyncFd<OwnedFd>,
}

impl Poller {
    #[allow(deprecated, reason = "its successor is unsafe, for the sake of what an OwnedFd ensures")]
    pub fn new() -> io::Result<Poller> {
        Ok(Poller { epoll: AsyncFd::with_interest(epoll::create(CreateFlags::CLOEXEC)?, Interest::READABLE)? })
    }

    /// It is watched until it is closed.
    pub fn watch(&self, socket: TcpStream, peer: PeerId) -> io::Result<PolledSocket> {
        let socket = socket.into_std()?;
        let changes = EventFlags::IN | EventFlags::OUT | EventFlags::RDHUP | EventFlags::ET;
        epoll::add(&self.epoll, &socket, EventData::new_u64(peer.0), changes)?;
        Ok(PolledSocket { socket, is_drained: false, has_hung_up: false })
    }

    /// Tells of each peer whose socket has changed, and whether it has hung up. With none, `context` is woken for one.
    pub fn poll(&self, context: &mut Context, mut tell: impl FnMut(PeerId, bool)) {
        let mut room = [MaybeUninit::uninit(); EVENTS_A_TURN];
        while let Poll::Ready(Ok(mut readiness)) = self.epoll.poll_read_ready(context) {
            match epoll::wait(&self.epoll, &mut room, Some(&Timespec::default())) {
                Ok(([], _)) | Err(_) => readiness.clear_ready(),
                Ok((events, _)) => {
                    for &mut Event { flags, data, .. } in events {
                        tell(
                            PeerId(data.u64()),
                            flags.intersects(EventFlags::RDHUP | EventFlags::HUP | EventFlags::ERR),
                        );
                    }
                    return;
                }
            }
        }
    }
}

/// It wakes nobody. Once it is pending, its [`Poller`] tells when it can go on.
pub(super) struct PolledSocket {
    socket: std::net::TcpStream,
    /// A read has come short, so another would find nothing.
    is_drained: bool,
    /// The end may follow a short read with no further event.
    has_hung_up: bool,
}

pub(super) fn expect_more(socket: &mut PolledSocket, has_hung_up: bool) {
    socket.is_drained = false;
    socket.has_hung_up |= has_hung_up;
}

/// For a task to wait on.
pub(super) fn into_tokio(socket: PolledSocket) -> io::Result<TcpStream> {
    TcpStream::from_std(socket.socket)
}

fn or_pending(result: rustix::io::Result<usize>) -> Poll<io::Result<usize>> {
    match result {
        Err(error) if error.kind() == ErrorKind::WouldBlock => Poll::Pending,
        result => Poll::Ready(result.map_err(io::Error::from)),
    }
}

impl AsyncRead for PolledSocket {
    fn poll_read(mut self: Pin<&mut Self>, _: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        if self.is_drained {
            return Poll::Pending;
        }
        let read = recv(&self.socket, buffer.initialize_unfilled(), RecvFlags::empty());
        or_pending(read.map(|(bytes, _)| bytes)).map_ok(|bytes| {
            self.is_drained = bytes < buffer.remaining() && !self.has_hung_up;
            buffer.advance(bytes);
        })
    }
}

impl AsyncWrite for PolledSocket {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        or_pending(send(&self.socket, bytes, SendFlags::NOSIGNAL))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(self.socket.shutdown(std::net::Shutdown::Write))
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};

    use futures::FutureExt;
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    use tokio::net::TcpListener;

    use super::*;

    /// An id that needs more than 32 bits, as in a cluster.
    const PEER: PeerId = PeerId(3 << 40 | 7);

    async fn connected() -> (Poller, PolledSocket, std::net::TcpStream) {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let far = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        let poller = Poller::new().unwrap();
        let near = poller.watch(listener.accept().await.unwrap().0, PEER).unwrap();
        (poller, near, far)
    }

    /// Waits for a change, as the event loop does, and says whether the peer has hung up.
    async fn change(poller: &Poller, near: &mut PolledSocket) -> bool {
        let changed = std::future::poll_fn(|context| {
            let mut told = Poll::Pending;
            poller.poll(context, |peer, has_hung_up| told = Poll::Ready((peer, has_hung_up)));
            told
        });
        let (peer, has_hung_up) = changed.await;
        assert_eq!(peer, PEER);
        expect_more(near, has_hung_up);
        has_hung_up
    }

    fn read(near: &mut PolledSocket) -> Option<usize> {
        near.read(&mut [0; 4]).now_or_never().map(Result::unwrap)
    }

    #[tokio::test]
    async fn an_end_that_comes_with_the_last_bytes_is_read_too() {
        let (poller, mut near, mut far) = connected().await;
        far.write_all(b"goodbye").unwrap();
        drop(far);
        while !change(&poller, &mut near).await {}
        assert_eq!([(); 3].map(|()| read(&mut near)), [Some(4), Some(3), Some(0)]);
    }

    #[tokio::test]
    async fn bytes_that_come_after_a_short_read_are_told_of() {
        let (poller, mut near, mut far) = connected().await;
        for _ in 0..3 {
            far.write_all(b"a").unwrap();
            while read(&mut near).is_none() {
                change(&poller, &mut near).await;
            }
            assert_eq!(read(&mut near), None);
        }
    }

    #[tokio::test]
    async fn a_full_socket_is_told_of_once_it_has_room() {
        let (poller, mut near, mut far) = connected().await;
        change(&poller, &mut near).await;
        let mut sent = 0;
        while let Some(written) = near.write(&[0; 1 << 16]).now_or_never() {
            sent += written.unwrap();
        }
        far.read_exact(&mut vec![0; sent]).unwrap();
        change(&poller, &mut near).await;
        assert_eq!(near.write(b"more").now_or_never().unwrap().unwrap(), 4);
    }
}
