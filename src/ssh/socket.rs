//! A guest's socket under its SSH session: read no faster than the limit, and each read a sign of life.

use std::io::Result;
use std::net::IpAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tileduel_server::internals::{Bucket, Limit, Rate, SideDoor};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{Instant, Sleep};

use super::liveness::Liveness;

pub struct GuestSocket {
    stream: TcpStream,
    address: IpAddr,
    liveness: Liveness,
    context: Arc<super::Context>,
    opened_at: Instant,
    bytes: Bucket,
    pause: Option<Pin<Box<Sleep>>>,
}

impl GuestSocket {
    pub fn new(stream: TcpStream, address: IpAddr, liveness: Liveness, context: Arc<super::Context>) -> GuestSocket {
        GuestSocket {
            stream,
            address,
            liveness,
            context,
            opened_at: Instant::now(),
            bytes: Bucket::default(),
            pause: None,
        }
    }

    fn note_read(&mut self, count: usize) {
        self.liveness.hear();
        let rate = Rate::each_second(self.context.limits.bytes_per_second);
        let wait_ms = self.bytes.charge(rate, self.opened_at.elapsed().as_millis() as u64, count as u64);
        if wait_ms > 0 && self.pause.is_none() {
            SideDoor(&self.context.door).count_refusal(Limit::ByteRate, self.address);
        }
        self.pause = (wait_ms > 0).then(|| Box::pin(tokio::time::sleep(Duration::from_millis(wait_ms))));
    }
}

impl AsyncRead for GuestSocket {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<Result<()>> {
        if let Some(pause) = &mut self.pause {
            ready!(pause.as_mut().poll(context));
        }
        let before = buffer.filled().len();
        ready!(Pin::new(&mut self.stream).poll_read(context, buffer))?;
        self.note_read(buffer.filled().len() - before);
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for GuestSocket {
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
