//! The readers that turn bytes into WebSocket messages.
//!
//! A connection needs one of its own only while that holds something of it. The rest share one, which so stays in the cache.

use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig, WebSocketContext};

use crate::limits::Limits;

/// Larger buffers cost memory, and time: the read buffer is zeroed before each read.
const READ_BUFFER_BYTES: usize = 256;
/// What tungstenite holds of pongs for a peer that never reads. Beyond it, only the latest ping is answered.
const PONG_BYTES: usize = 4096;

pub(super) type Reader = Box<WebSocketContext>;

pub(super) struct Readers {
    config: WebSocketConfig,
    spare: Option<Reader>,
}

impl Readers {
    pub fn new(limits: &Limits) -> Readers {
        let largest = Some(limits.message_bytes.get() as usize);
        let config = WebSocketConfig::default()
            .read_buffer_size(READ_BUFFER_BYTES)
            .write_buffer_size(0)
            .max_write_buffer_size(PONG_BYTES)
            .max_message_size(largest)
            .max_frame_size(largest);
        Readers { config, spare: None }
    }

    pub fn starting_with(&self, already_read: Vec<u8>) -> Reader {
        Box::new(WebSocketContext::from_partially_read(already_read, Role::Server, Some(self.config)))
    }

    pub fn lend(&mut self) -> Reader {
        self.spare.take().unwrap_or_else(|| self.starting_with(Vec::new()))
    }

    /// It must hold nothing, or that would count as the next borrower's.
    pub fn take_back(&mut self, reader: Reader) {
        self.spare = Some(reader);
    }
}
