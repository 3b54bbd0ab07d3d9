//! Reading the peers: their frames, their rates, and how their connections end.

use std::cmp::Reverse;
use std::task::Poll;

use tileduel_shared::protocol::{self, ClientMessage, Encoding, ErrorCode};
use tokio_tungstenite::tungstenite::{Error, Message};

use super::Switchboard;
use crate::hub::{PeerId, Refusal};
use crate::limits::{Limit, Rate};

/// How many frames one peer gets read before the others have their turn.
const FRAMES_A_TURN: usize = 16;
/// Anything but a move or a ping is more work, and counts as this many messages.
const REQUEST_COST: u64 = 4;

impl Switchboard {
    /// Reads what a socket has, and answers it at once. What that brings for others goes out at the end of the turn.
    pub(super) fn serve(&mut self, peer: PeerId) {
        self.wires.get(&peer).into_iter().for_each(|wire| wire.bell.answer());
        let mut frames = 0;
        while let Some(wire) = self.wires.get_mut(&peer).filter(|wire| !wire.paused) {
            if frames == FRAMES_A_TURN {
                wire.bell.ring();
                break;
            }
            frames += 1;
            match wire.read() {
                Poll::Pending => break,
                Poll::Ready(Some(Ok(frame))) if !frame.is_close() => self.take_frame(peer, &frame),
                Poll::Ready(ending) => {
                    self.hang_up(peer, ending.and_then(Result::err));
                    break;
                }
            }
        }
        self.perform_effects();
        self.flush(peer);
    }

    fn take_frame(&mut self, peer: PeerId, frame: &Message) {
        self.hub.hear(peer);
        let (bytes, encoding): (&[u8], _) = match frame {
            Message::Text(text) => (text.as_bytes(), Encoding::Json),
            Message::Binary(bytes) => (bytes, Encoding::Binary),
            _ => return self.meter(peer, None, 1),
        };
        let message = protocol::decode(bytes, encoding);
        let is_light = matches!(message, Ok(ClientMessage::Play { .. } | ClientMessage::Ping { .. }));
        self.meter(peer, Some(encoding), if is_light { 1 } else { REQUEST_COST });
        match message {
            Ok(message) => self.hub.receive(peer, message),
            Err(cause) => match protocol::hello_version(bytes, encoding) {
                Some(version) if !(1..=protocol::VERSION.into()).contains(&version) => {
                    self.hub.refuse_version(peer, version)
                }
                _ => self.hub.refuse(peer, Refusal::new(ErrorCode::Malformed, format!("that is no message: {cause}"))),
            },
        }
    }

    /// Charges a frame to its sender. One who is over the rate is not read for a while, so nothing is dropped.
    fn meter(&mut self, peer: PeerId, encoding: Option<Encoding>, cost: u64) {
        let Some(wire) = self.wires.get_mut(&peer) else { return };
        wire.encoding = wire.encoding.or(encoding);
        let per = self.limits.messages_per_second.get();
        let rate = Rate { burst: per.saturating_mul(2), per, period_ms: 1000 };
        wire.warned &= !wire.rate.is_full(self.now);
        wire.rate.spend(rate, self.now, cost);
        let wait = wire.rate.wait_ms(rate, self.now);
        if wait > 0 {
            wire.paused = true;
            self.paused.push(Reverse((self.now + wait, peer)));
            if !std::mem::replace(&mut wire.warned, true) {
                self.hub.metrics().refuse(Limit::MessageRate);
                let cause = format!("over {per} messages a second; the rest are delayed, and none is lost");
                self.hub.refuse(peer, Refusal::new(ErrorCode::TooFast, cause));
            }
        }
    }

    /// Reads on from the wires whose pause is over.
    pub(super) fn resume_paused(&mut self) {
        while let Some(&Reverse((at, peer))) = self.paused.peek()
            && at <= self.now
        {
            self.paused.pop();
            if let Some(wire) = self.wires.get_mut(&peer) {
                wire.paused = false;
                wire.bell.ring();
            }
        }
    }

    fn hang_up(&mut self, peer: PeerId, error: Option<Error>) {
        match error {
            Some(Error::Capacity(_)) => {
                self.hub.metrics().refuse(Limit::MessageBytes);
                let cause = format!("that message is too large: the limit is {} bytes", self.limits.message_bytes);
                self.hub.dismiss(peer, Refusal::new(ErrorCode::TooLarge, cause));
            }
            Some(error @ (Error::Protocol(_) | Error::Utf8(_))) => {
                self.hub.dismiss(peer, Refusal::new(ErrorCode::Malformed, error.to_string()));
            }
            _ => {
                self.hub.disconnect(peer);
                self.close(peer);
            }
        }
    }
}
