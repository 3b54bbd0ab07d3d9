//! The bytes of a connection, under its WebSocket. Whole frames go in, so several writers can share it.

use std::io::{ErrorKind, Result};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, ReadBuf};

/// How long a closing connection gets to take its last words.
pub(super) const LINGER: Duration = Duration::from_secs(1);
/// The room that is kept for the next frames once a large one is out: enough for a few binary updates.
const KEPT_BYTES: usize = 128;

pub(crate) trait Transport: AsyncRead + AsyncWrite + Unpin + Send + Sync {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send + Sync> Transport for T {}

pub(super) struct BufferedStream {
    transport: Box<dyn Transport>,
    pub unsent: Vec<u8>,
}

impl BufferedStream {
    pub fn new(transport: Box<dyn Transport>) -> BufferedStream {
        BufferedStream { transport, unsent: Vec::new() }
    }

    fn poll_drain(&mut self, context: &mut Context) -> Poll<Result<()>> {
        while !self.unsent.is_empty() {
            match ready!(Pin::new(&mut self.transport).poll_write(context, &self.unsent))? {
                0 => return Poll::Ready(Err(ErrorKind::WriteZero.into())),
                written => {
                    self.unsent.drain(..written);
                }
            }
        }
        self.unsent.shrink_to(KEPT_BYTES);
        Poll::Ready(Ok(()))
    }
}

impl AsyncRead for BufferedStream {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<Result<()>> {
        Pin::new(&mut self.transport).poll_read(context, buffer)
    }
}

impl AsyncWrite for BufferedStream {
    /// Takes all of `frames` or, while earlier ones wait, nothing.
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context, frames: &[u8]) -> Poll<Result<usize>> {
        ready!(self.poll_drain(context))?;
        self.unsent.extend_from_slice(frames);
        Poll::Ready(Ok(frames.len()))
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Result<()>> {
        ready!(self.poll_drain(context))?;
        Pin::new(&mut self.transport).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Result<()>> {
        ready!(self.poll_drain(context))?;
        Pin::new(&mut self.transport).poll_shutdown(context)
    }
}

/// Closes our half and reads on for a moment. Closing with unread input resets the connection, and loses our last words.
pub(super) async fn linger(stream: &mut impl Transport) {
    let drain = async {
        stream.shutdown().await?;
        tokio::io::copy(stream, &mut tokio::io::sink()).await
    };
    let _ = tokio::time::timeout(LINGER, tokio::task::coop::cooperative(drain)).await;
}
