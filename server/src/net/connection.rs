//! One WebSocket as the event loop holds it, polled by hand.
//!
//! tungstenite reads it, answers pings and closes it. Our own frames go straight to the stream, which spares each update
//! two allocations and a queue.

use std::io::ErrorKind;
use std::sync::Arc;
use std::task::{Poll, Waker};

use tileduel_shared::protocol::Encoding;
use tileduel_shared::{Side, Sides, Text};
use tokio_tungstenite::tungstenite::protocol::CloseFrame;
use tokio_tungstenite::tungstenite::protocol::frame::FrameHeader;
use tokio_tungstenite::tungstenite::protocol::frame::coding::{Control, Data, OpCode};
use tokio_tungstenite::tungstenite::{Error, Message};

use super::Pass;
use super::meter::Meter;
use super::readers::{Reader, Readers};
use super::stream::{BufferedStream, Intake, LINGER, Polled, linger};
use super::waker::PeerWaker;
use crate::events::CloseCode;
use crate::prefetch::Footprint;

/// A control frame holds 125 bytes, of which the code takes two.
const REASON_BYTES: usize = 123;

pub(super) struct Connection {
    stream: BufferedStream,
    /// Only while it holds something of this peer's.
    reader: Option<Reader>,
    pub peer_waker: Arc<PeerWaker>,
    /// Picked by the first frame.
    pub encoding: Option<Encoding>,
    pub meter: Meter,
    pub footprint: Footprint,
    /// After a request: how often it has been found not to have taken its answers.
    pub unread_checks: Option<u8>,
    /// It is over its rate, and is not read for a while.
    pub slowed: bool,
    /// Its last request waits for its turn, and nothing more is read until then.
    pub held: bool,
    /// It is on the list of connections to flush when there is time.
    pub flush_later: bool,
    /// The socket has not taken all that it was given.
    blocked: bool,
    /// The newest update of each side, for a spectator whose socket is blocked.
    newest: Option<Box<Sides<Option<Vec<u8>>>>>,
    pass: Pass,
}

impl Connection {
    pub fn new(
        transport: Polled,
        already_read: Vec<u8>,
        pass: Pass,
        readers: &Readers,
        peer_waker: Arc<PeerWaker>,
    ) -> Connection {
        let mut stream = BufferedStream::new(transport, Waker::from(peer_waker.clone()));
        stream.note_read(&already_read);
        Connection {
            stream,
            reader: Some(readers.starting_with(already_read)),
            peer_waker,
            encoding: None,
            meter: Meter::default(),
            footprint: Footprint::default(),
            unread_checks: None,
            slowed: false,
            held: false,
            flush_later: false,
            blocked: false,
            newest: None,
            pass,
        }
    }

    /// The socket may have something new.
    pub fn expect_more(&mut self, has_hung_up: bool) {
        self.stream.expect_more(has_hung_up);
    }

    pub fn read(&mut self, readers: &mut Readers) -> Poll<Result<Message, Error>> {
        match self.reader.get_or_insert_with(|| readers.lend()).read(&mut self.stream) {
            Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => {
                if let Some(reader) = self.reader.take_if(|_| self.stream.frames.leaves_nothing()) {
                    readers.take_back(reader);
                }
                Poll::Pending
            }
            read => Poll::Ready(read),
        }
    }

    /// What has been read since the last call. Reading stops if this is not called.
    pub fn take_intake(&mut self) -> Intake {
        std::mem::take(&mut self.stream.uncounted)
    }

    pub fn address(&self) -> std::net::IpAddr {
        self.pass.address()
    }

    /// The bytes that wait to be sent.
    pub fn backlog(&self) -> usize {
        self.stream.unsent.len()
    }

    /// Queues a message that is in this connection's encoding.
    pub fn push(&mut self, message: &[u8]) {
        self.release_newest();
        let data = if self.encoding == Some(Encoding::Binary) { Data::Binary } else { Data::Text };
        self.push_frame(OpCode::Data(data), message);
    }

    /// Queues an update that, while the socket is blocked, a newer one for its side may replace.
    pub fn push_newest(&mut self, side: Side, update: &[u8]) {
        if self.blocked {
            self.newest.get_or_insert_default()[side] = Some(update.to_vec());
        } else {
            self.push(update);
        }
    }

    pub fn push_ping(&mut self) {
        self.push_frame(OpCode::Control(Control::Ping), &[]);
    }

    fn push_frame(&mut self, opcode: OpCode, payload: &[u8]) {
        let (header, length) = (FrameHeader { opcode, ..FrameHeader::default() }, payload.len() as u64);
        let unsent = &mut self.stream.unsent;
        unsent.reserve(header.len(length) + payload.len());
        header.format(length, unsent).expect("the buffer grows");
        unsent.extend_from_slice(payload);
    }

    fn release_newest(&mut self) {
        if let Some(newest) = self.newest.take() {
            for update in newest.iter().flatten() {
                self.push(update);
            }
        }
    }

    /// Writes as much as the socket takes. The peer is listed as ready when it can take more.
    pub fn flush(&mut self) -> std::io::Result<()> {
        while self.blocked || self.backlog() > 0 {
            self.blocked = self.stream.poll_flush()?.is_pending();
            if self.blocked {
                break;
            }
            self.release_newest();
        }
        Ok(())
    }

    /// Sends what is queued and a close frame, as far as the peer takes them in time. Without a cause, the peer began it.
    pub async fn close(mut self, cause: Option<(CloseCode, Text)>, spare: Reader) {
        self.release_newest();
        let frame = cause.map(|(code, reason)| CloseFrame {
            code: (code as u16).into(),
            reason: reason[..reason.floor_char_boundary(REASON_BYTES)].into(),
        });
        let Ok(mut stream) = self.stream.for_task() else { return };
        let mut reader = self.reader.unwrap_or(spare);
        let closing = async {
            stream.send_all().await?;
            // It queues the frame, or the answer to the peer's, even where it fails to send that at once.
            let _ = reader.close(&mut stream, frame);
            stream.send_all().await
        };
        let _ = tokio::time::timeout(LINGER, closing).await;
        linger(&mut stream.transport).await;
    }
}

#[cfg(test)]
mod tests {
    use futures::{FutureExt, SinkExt, StreamExt};
    use tokio::io::{AsyncWriteExt, DuplexStream};
    use tokio::sync::mpsc;
    use tokio_tungstenite::WebSocketStream;
    use tokio_tungstenite::tungstenite::protocol::Role;

    use super::*;
    use crate::events::PeerId;
    use crate::limits::Limits;
    use crate::metrics::Metrics;
    use crate::net::Door;
    use crate::net::stream::boxed;
    use crate::net::waker::ReadyList;

    fn readers() -> Readers {
        Readers::new(&Limits::default())
    }

    /// A connection whose socket holds 16 bytes, and its far end.
    async fn narrow() -> (Connection, WebSocketStream<DuplexStream>) {
        let (near, far) = tokio::io::duplex(16);
        let door = Door::new(Limits::default(), Arc::new(Metrics::new()), mpsc::channel(1).0, mpsc::channel(1).0);
        let pass = door.admit([127, 0, 0, 1].into()).unwrap();
        let waker = Arc::new(ReadyList::default()).waker(PeerId(1));
        let connection = Connection::new(boxed(near), Vec::new(), pass, &readers(), waker);
        (connection, WebSocketStream::from_raw_socket(far, Role::Client, None).await)
    }

    async fn all_that_comes(connection: &mut Connection, far: &mut WebSocketStream<DuplexStream>) -> Vec<Message> {
        let mut heard = Vec::new();
        for _ in 0..100 {
            tokio::task::yield_now().await;
            let _ = connection.read(&mut readers());
            connection.flush().unwrap();
            heard.extend(far.next().now_or_never().flatten().map(Result::unwrap));
        }
        heard
    }

    #[tokio::test]
    async fn a_pong_never_lands_inside_a_frame_that_is_half_sent() {
        let ((mut connection, mut far), long) = (narrow().await, "x".repeat(300));
        connection.push(long.as_bytes());
        connection.flush().unwrap();
        far.send(Message::Ping("hi".into())).await.unwrap();
        assert_eq!(all_that_comes(&mut connection, &mut far).await, [Message::text(long), Message::Pong("hi".into())]);
    }

    #[tokio::test]
    async fn a_blocked_spectator_skips_to_the_newest_update_and_keeps_the_order_of_the_rest() {
        let (mut connection, mut far) = narrow().await;
        connection.push(b"a start that fills the socket");
        connection.flush().unwrap();
        for (side, update) in [(Side::First, "a1"), (Side::Second, "b1"), (Side::First, "a2")] {
            connection.push_newest(side, update.as_bytes());
        }
        connection.push(b"end");
        connection.push_newest(Side::First, b"a3");
        let expected = ["a start that fills the socket", "a2", "b1", "end", "a3"].map(Message::text);
        assert_eq!(all_that_comes(&mut connection, &mut far).await, expected);
    }

    #[tokio::test]
    async fn a_close_follows_all_that_is_queued_however_slowly_that_is_read() {
        let ((mut connection, mut far), long) = (narrow().await, "x".repeat(300));
        connection.push(long.as_bytes());
        tokio::spawn(connection.close(Some((CloseCode::TooLarge, Text::new(&long))), readers().lend()));
        assert_eq!(far.next().await.unwrap().unwrap(), Message::text(&long));
        let frame = CloseFrame { code: 1009.into(), reason: long[..REASON_BYTES].into() };
        assert_eq!(far.next().await.unwrap().unwrap(), Message::Close(Some(frame)));
    }

    /// Sends bytes as they are, and gives the messages that they complete.
    async fn feed(
        (connection, far): &mut (Connection, WebSocketStream<DuplexStream>),
        bytes: &[u8],
        readers: &mut Readers,
    ) -> Vec<Message> {
        let mut messages = Vec::new();
        for piece in bytes.chunks(16) {
            far.get_mut().write_all(piece).await.unwrap();
            while let Poll::Ready(message) = connection.read(readers) {
                messages.push(message.unwrap());
            }
        }
        connection.take_intake();
        messages
    }

    #[tokio::test]
    async fn nothing_of_one_peers_reaches_another_wherever_its_bytes_are_cut() {
        let frame = |first_byte, letter| [first_byte, 0x81, 0, 0, 0, 0, letter];
        let whole = (vec![frame(0x81, b'a'), frame(0x8a, b'b')], [Message::text("a"), Message::Pong("b".into())]);
        let fragments = (
            vec![frame(0x01, b'a'), frame(0x8a, b'b'), frame(0x80, b'c')],
            [Message::Pong("b".into()), Message::text("ac")],
        );
        let pings =
            (vec![frame(0x89, b'a'), frame(0x89, b'b')], [Message::Ping("a".into()), Message::Ping("b".into())]);
        for (frames, expected) in [whole, fragments, pings] {
            let bytes = frames.concat();
            for cut in 0..bytes.len() {
                let (mut one, mut other, mut readers) = (narrow().await, narrow().await, readers());
                // So a pong has to wait in the reader.
                one.0.push(b"more than the socket holds");
                let mut heard = Vec::new();
                for part in [&bytes[..cut], &bytes[cut..]] {
                    heard.extend(feed(&mut one, part, &mut readers).await);
                    assert_eq!(feed(&mut other, &frame(0x81, b'z'), &mut readers).await, [Message::text("z")]);
                }
                assert_eq!(heard, expected);
                assert!(other.0.reader.is_none() && all_that_comes(&mut other.0, &mut other.1).await.is_empty());
            }
        }
    }

    #[tokio::test]
    async fn a_close_is_answered() {
        let (mut connection, mut far) = narrow().await;
        far.close(None).await.unwrap();
        assert!(matches!(connection.read(&mut readers()), Poll::Ready(Ok(Message::Close(_)))));
        tokio::spawn(connection.close(None, readers().lend()));
        assert_eq!(far.next().await.unwrap().unwrap(), Message::Close(None));
    }
}
