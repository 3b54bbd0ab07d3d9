//! One WebSocket as the switchboard holds it: polled by hand, with a bounded queue of what waits to be sent.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Wake, Waker, ready};
use std::time::Duration;

use futures::task::AtomicWaker;
use futures::{SinkExt, StreamExt};
use tileduel_shared::Side;
use tileduel_shared::protocol::Encoding;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Error, Message};

use super::Pass;
use crate::Limits;
use crate::hub::PeerId;
use crate::limits::Bucket;

/// Larger buffers cost memory, and time: the read buffer is zeroed before each read.
const BUFFER_BYTES: usize = 512;
/// How long a closing connection gets to take its last words.
const LINGER: Duration = Duration::from_secs(1);

pub(crate) trait Transport: AsyncRead + AsyncWrite + Unpin + Send + Sync {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send + Sync> Transport for T {}

pub(super) type Socket = WebSocketStream<Box<dyn Transport>>;

/// The peers whose sockets have something to do.
#[derive(Default)]
pub(super) struct ReadyList {
    peers: Mutex<Vec<PeerId>>,
    pub switchboard: AtomicWaker,
}

impl ReadyList {
    pub fn peers(&self) -> MutexGuard<'_, Vec<PeerId>> {
        self.peers.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Bell {
    peer: PeerId,
    rung: AtomicBool,
    list: Arc<ReadyList>,
}

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        if !self.rung.swap(true, Ordering::AcqRel) {
            self.list.peers().push(self.peer);
            self.list.switchboard.wake();
        }
    }
}

pub(super) struct Wire {
    socket: Socket,
    bell: Arc<Bell>,
    pub waker: Waker,
    /// Picked by the first frame.
    pub encoding: Option<Encoding>,
    pub rate: Bucket,
    /// The peer has been told that it sends too fast, and has not slowed down since.
    pub warned: bool,
    /// It is over its rate, and is not read until the switchboard says so.
    pub paused: bool,
    /// It is on the list of wires to flush when there is time.
    pub flush_later: bool,
    /// Each frame, and for a spectator's update its side.
    queue: VecDeque<(Message, Option<Side>)>,
    queued_bytes: usize,
    /// The socket has not taken all that it was given.
    blocked: bool,
    _pass: Pass,
}

pub(super) async fn socket(transport: Box<dyn Transport>, already_read: Vec<u8>, limits: Limits) -> Socket {
    let largest = Some(limits.message_bytes.get() as usize);
    let config = WebSocketConfig::default()
        .read_buffer_size(BUFFER_BYTES)
        .write_buffer_size(8 * BUFFER_BYTES)
        // Frames go in only while the socket takes them, so this bounds just the pongs for a peer that never reads.
        .max_write_buffer_size(
            limits.backlog_bytes.get() as usize + tileduel_shared::protocol::MAX_SERVER_MESSAGE_BYTES,
        )
        .max_message_size(largest)
        .max_frame_size(largest);
    WebSocketStream::from_partially_read(transport, already_read, Role::Server, Some(config)).await
}

impl Wire {
    pub fn new(socket: Socket, peer: PeerId, pass: Pass, list: Arc<ReadyList>) -> Wire {
        let bell = Arc::new(Bell { peer, rung: AtomicBool::new(false), list });
        Wire {
            socket,
            waker: Waker::from(bell.clone()),
            bell,
            encoding: None,
            rate: Bucket::default(),
            warned: false,
            paused: false,
            flush_later: false,
            queue: VecDeque::new(),
            queued_bytes: 0,
            blocked: false,
            _pass: pass,
        }
    }

    /// The switchboard is about to serve this wire, so anything later must ring again.
    pub fn answer_bell(&self) {
        self.bell.rung.store(false, Ordering::Release);
    }

    pub fn read(&mut self) -> Poll<Option<Result<Message, Error>>> {
        self.socket.poll_next_unpin(&mut Context::from_waker(&self.waker))
    }

    /// Queues a frame, and gives the bytes that were waiting before it.
    ///
    /// While the socket is blocked, an update that is `skippable` takes the place of the last one for its side.
    pub fn push(&mut self, frame: Message, skippable: Option<Side>) -> usize {
        if self.blocked && skippable.is_some() {
            let newer = self.queue.iter().rev().map_while(|(_, side)| *side).position(|side| Some(side) == skippable);
            if let Some((old, _)) = newer.and_then(|newer| self.queue.remove(self.queue.len() - 1 - newer)) {
                self.queued_bytes -= old.len();
            }
        }
        let waiting = self.queued_bytes;
        self.queued_bytes += frame.len();
        self.queue.push_back((frame, skippable));
        waiting
    }

    /// Writes as much as the socket takes. Gives `false` when the connection is broken.
    pub fn flush(&mut self) -> bool {
        if self.queue.is_empty() && !self.blocked {
            return true;
        }
        let flushed = self.poll_flush();
        self.blocked = flushed.is_pending();
        !matches!(flushed, Poll::Ready(Err(_)))
    }

    fn poll_flush(&mut self) -> Poll<Result<(), Error>> {
        let context = &mut Context::from_waker(&self.waker);
        if self.blocked {
            ready!(self.socket.poll_flush_unpin(context))?;
        }
        while !self.queue.is_empty() {
            ready!(self.socket.poll_ready_unpin(context))?;
            if let Some((frame, _)) = self.queue.pop_front() {
                self.queued_bytes -= frame.len();
                self.socket.start_send_unpin(frame)?;
            }
        }
        self.socket.poll_flush_unpin(context)
    }

    /// Sends what is queued and a close frame, as far as the peer takes them in time.
    pub async fn close(mut self) {
        let farewell = async {
            for (frame, _) in self.queue.drain(..) {
                self.socket.feed(frame).await?;
            }
            self.socket.close(None).await
        };
        let _ = tokio::time::timeout(LINGER, farewell).await;
        linger(self.socket.get_mut()).await;
    }
}

/// Closes our half and reads on for a moment. Closing with unread input resets the connection, and loses our last words.
pub(super) async fn linger(stream: &mut Box<dyn Transport>) {
    let drain = async {
        stream.shutdown().await?;
        tokio::io::copy(stream, &mut tokio::io::sink()).await
    };
    let _ = tokio::time::timeout(LINGER, tokio::task::coop::cooperative(drain)).await;
}
