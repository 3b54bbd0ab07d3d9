//! The bytes of a connection, under its WebSocket. Whole frames go in, so several writers can share it.

use std::io::{ErrorKind, Result};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, ReadBuf};

use super::frame_counter::FrameCounter;

/// How long a closing connection gets to take its last words.
pub(super) const LINGER: Duration = Duration::from_secs(1);
/// The room that is kept for the next frames once a large one is out: enough for a few binary updates.
const KEPT_BYTES: usize = 128;
/// Reading stops at either of these until the event loop has counted them, since one message can take any number.
const MOST_UNCOUNTED: Intake = Intake { frames: 32, bytes: 8 * 1024 };
/// What a closing connection still sends is read at this pace.
const DISCARDED_BYTES: u64 = 64 * 1024;
const DISCARD_EVERY: Duration = Duration::from_millis(10);

/// What has been read.
#[derive(Clone, Copy, Default)]
pub(super) struct Intake {
    pub frames: u32,
    pub bytes: u32,
}

pub(crate) trait Transport: AsyncRead + AsyncWrite + Unpin + Send + Sync {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send + Sync> Transport for T {}

pub(super) struct BufferedStream {
    pub transport: Box<dyn Transport>,
    pub unsent: Vec<u8>,
    pub uncounted: Intake,
    frames: FrameCounter,
}

impl BufferedStream {
    pub fn new(transport: Box<dyn Transport>) -> BufferedStream {
        BufferedStream { transport, unsent: Vec::new(), uncounted: Intake::default(), frames: FrameCounter::default() }
    }

    pub fn note_read(&mut self, bytes: &[u8]) {
        self.uncounted.frames += self.frames.count(bytes);
        self.uncounted.bytes += bytes.len() as u32;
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
        if self.uncounted.frames >= MOST_UNCOUNTED.frames || self.uncounted.bytes >= MOST_UNCOUNTED.bytes {
            context.waker().wake_by_ref();
            return Poll::Pending;
        }
        let before = buffer.filled().len();
        ready!(Pin::new(&mut self.transport).poll_read(context, buffer))?;
        self.note_read(&buffer.filled()[before..]);
        Poll::Ready(Ok(()))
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
        while tokio::io::copy(&mut (&mut *stream).take(DISCARDED_BYTES), &mut tokio::io::sink()).await? > 0 {
            tokio::time::sleep(DISCARD_EVERY).await;
        }
        Result::Ok(())
    };
    let _ = tokio::time::timeout(LINGER, tokio::task::coop::cooperative(drain)).await;
}
