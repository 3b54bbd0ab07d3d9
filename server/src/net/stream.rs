//! The bytes of a connection, under its WebSocket. Whole frames go in, so several writers can share it.

use std::io::{ErrorKind, Read, Result, Write};
use std::pin::Pin;
use std::task::{Context, Poll, Waker, ready};
use std::time::Duration;

use smallvec::SmallVec;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, ReadBuf};
use tokio::net::TcpStream;
use tokio_util::either::Either;

use super::frame_counter::FrameCounter;
use super::poller::{self, PolledSocket};

/// How long a closing connection gets to take its last words.
pub(super) const LINGER: Duration = Duration::from_secs(1);
/// Reading stops at either of these until the event loop has counted them, since one message can take any number.
const MOST_UNCOUNTED: Intake = Intake { frames: 32, bytes: 8 * 1024 };
/// What a closing connection still sends is read at this pace.
const DISCARDED_BYTES: u64 = 64 * 1024;
const DISCARD_EVERY: Duration = Duration::from_millis(10);

/// An update or two wait without an allocation.
const INLINE_BYTES: usize = 64;

/// What has been read.
#[derive(Clone, Copy, Default)]
pub(super) struct Intake {
    pub frames: u32,
    pub bytes: u32,
}

pub(crate) trait AnyStream: AsyncRead + AsyncWrite + Unpin + Send + Sync {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send + Sync> AnyStream for T {}

pub(crate) type Transport = Either<TcpStream, Box<dyn AnyStream>>;

/// The same in the event loop. Plain TCP has no box, as each pointer that a move follows is a miss of the cache.
pub(super) type Polled = Either<PolledSocket, Box<dyn AnyStream>>;

pub(super) fn boxed<Plain>(stream: impl AnyStream + 'static) -> Either<Plain, Box<dyn AnyStream>> {
    Either::Right(Box::new(stream))
}

/// It never waits. Where it would have to, it fails with `WouldBlock`, and `waker` or the poller tells when it can go on.
pub(super) struct BufferedStream {
    pub transport: Polled,
    pub unsent: SmallVec<[u8; INLINE_BYTES]>,
    pub uncounted: Intake,
    pub frames: FrameCounter,
    waker: Waker,
}

impl BufferedStream {
    pub fn new(transport: Polled, waker: Waker) -> BufferedStream {
        let (unsent, uncounted, frames) = Default::default();
        BufferedStream { transport, unsent, uncounted, frames, waker }
    }

    pub fn note_read(&mut self, bytes: &[u8]) {
        self.uncounted.frames += self.frames.count(bytes);
        self.uncounted.bytes += bytes.len() as u32;
    }

    pub fn expect_more(&mut self, has_hung_up: bool) {
        if let Either::Left(socket) = &mut self.transport {
            poller::expect_more(socket, has_hung_up);
        }
    }

    /// Takes it from the event loop, for a task to wait on.
    pub fn for_task(self) -> Result<BufferedStream> {
        let transport = match self.transport {
            Either::Left(socket) => boxed(poller::into_tokio(socket)?),
            other => other,
        };
        Ok(BufferedStream { transport, ..self })
    }

    /// A flush for a task to wait for. That task is the one to be woken from here on.
    pub async fn send_all(&mut self) -> Result<()> {
        std::future::poll_fn(|context| {
            self.waker.clone_from(context.waker());
            self.poll_flush()
        })
        .await
    }

    pub fn poll_flush(&mut self) -> Poll<Result<()>> {
        let mut context = Context::from_waker(&self.waker);
        while !self.unsent.is_empty() {
            match ready!(Pin::new(&mut self.transport).poll_write(&mut context, &self.unsent))? {
                0 => return Poll::Ready(Err(ErrorKind::WriteZero.into())),
                // A long backlog gives its memory back.
                written if written == self.unsent.len() => self.unsent = SmallVec::new(),
                written => {
                    self.unsent.drain(..written);
                }
            }
        }
        Pin::new(&mut self.transport).poll_flush(&mut context)
    }
}

fn or_would_block(poll: Poll<Result<()>>) -> Result<()> {
    match poll {
        Poll::Ready(result) => result,
        Poll::Pending => Err(ErrorKind::WouldBlock.into()),
    }
}

impl Read for BufferedStream {
    fn read(&mut self, bytes: &mut [u8]) -> Result<usize> {
        if self.uncounted.frames >= MOST_UNCOUNTED.frames || self.uncounted.bytes >= MOST_UNCOUNTED.bytes {
            self.waker.wake_by_ref();
            return Err(ErrorKind::WouldBlock.into());
        }
        let mut buffer = ReadBuf::new(bytes);
        or_would_block(Pin::new(&mut self.transport).poll_read(&mut Context::from_waker(&self.waker), &mut buffer))?;
        self.note_read(buffer.filled());
        Ok(buffer.filled().len())
    }
}

impl Write for BufferedStream {
    /// Takes all of `frames` or, while earlier ones wait, nothing.
    fn write(&mut self, frames: &[u8]) -> Result<usize> {
        self.flush()?;
        self.unsent.extend_from_slice(frames);
        Ok(frames.len())
    }

    fn flush(&mut self) -> Result<()> {
        or_would_block(self.poll_flush())
    }
}

/// Closes our half and reads on for a moment. Closing with unread input resets the connection, and loses our last words.
pub(super) async fn linger(stream: &mut dyn AnyStream) {
    let drain = async {
        stream.shutdown().await?;
        while tokio::io::copy(&mut (&mut *stream).take(DISCARDED_BYTES), &mut tokio::io::sink()).await? > 0 {
            tokio::time::sleep(DISCARD_EVERY).await;
        }
        Result::Ok(())
    };
    let _ = tokio::time::timeout(LINGER, tokio::task::coop::cooperative(drain)).await;
}
