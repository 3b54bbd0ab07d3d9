//! A socket that knows when the kernel received what was last read from it.
//!
//! The generator sends a millisecond's moves in one go and reads nothing meanwhile, so the time at which it reads an
//! update says more about its own queue than about the server.

use std::io::{ErrorKind, Result};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::{Instant, SystemTime};

use tokio::io::{AsyncRead, AsyncWrite, Interest, ReadBuf};
use tokio::net::TcpStream;

pub struct TimestampedStream {
    stream: TcpStream,
    /// Of the newest packet in the last read. Where the kernel gives no stamp, it is the time of the read.
    pub arrived: Instant,
}

impl TimestampedStream {
    pub fn new(stream: TcpStream) -> Result<TimestampedStream> {
        #[cfg(target_os = "linux")]
        nix::sys::socket::setsockopt(&stream, nix::sys::socket::sockopt::ReceiveTimestampns, &true)?;
        Ok(TimestampedStream { stream, arrived: Instant::now() })
    }
}

#[cfg(target_os = "linux")]
fn receive(stream: &TcpStream, bytes: &mut [u8]) -> Result<(usize, Option<SystemTime>)> {
    use nix::sys::socket::{ControlMessageOwned, MsgFlags, recvmsg};
    use std::os::fd::AsRawFd;

    let mut parts = [std::io::IoSliceMut::new(bytes)];
    let mut control = nix::cmsg_space!(nix::sys::time::TimeSpec);
    let received = recvmsg::<()>(stream.as_raw_fd(), &mut parts, Some(&mut control), MsgFlags::empty())?;
    let stamp = received.cmsgs()?.find_map(|message| match message {
        ControlMessageOwned::ScmTimestampns(stamp) => SystemTime::UNIX_EPOCH.checked_add(stamp.into()),
        _ => None,
    });
    Ok((received.bytes, stamp))
}

#[cfg(not(target_os = "linux"))]
fn receive(_: &TcpStream, _: &mut [u8]) -> Result<(usize, Option<SystemTime>)> {
    Err(ErrorKind::Unsupported.into())
}

impl AsyncRead for TimestampedStream {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<Result<()>> {
        let mut received = None;
        loop {
            ready!(self.stream.poll_read_ready(context))?;
            let tried = self.stream.try_io(Interest::READABLE, || {
                let room = buffer.remaining();
                let (length, stamp) = receive(&self.stream, buffer.initialize_unfilled())?;
                received = Some((length, stamp));
                // A short read has emptied the socket. Saying so spares a call, as tokio's own reads do.
                if (1..room).contains(&length) { Err(ErrorKind::WouldBlock.into()) } else { Ok(()) }
            });
            if let Some((length, stamp)) = received {
                buffer.advance(length);
                let waited = stamp.and_then(|stamp| stamp.elapsed().ok()).unwrap_or_default();
                self.arrived = Instant::now() - waited;
                return Poll::Ready(Ok(()));
            }
            if tried.as_ref().is_err_and(|error| error.kind() != ErrorKind::WouldBlock) {
                return Poll::Ready(tried);
            }
        }
    }
}

impl AsyncWrite for TimestampedStream {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<Result<usize>> {
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
