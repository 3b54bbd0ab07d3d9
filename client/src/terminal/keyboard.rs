//! A terminal's input as it comes, with the wait that tells the Esc key from the start of a sequence.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::time::Instant;

use crate::input::{Decoder, Input};

/// Two bytes of a sequence are seldom keys of their own, so the rest is waited for far longer.
const SEQUENCE_WAIT: Duration = Duration::from_secs(1);

pub(super) struct Keyboard {
    decoder: Decoder,
    pub inputs: VecDeque<Input>,
    escape_wait: Duration,
    last_bytes_at: Instant,
}

impl Keyboard {
    /// An escape that nothing follows for `escape_wait` is the Esc key.
    pub fn new(escape_wait: Duration) -> Keyboard {
        Keyboard { decoder: Decoder::default(), inputs: VecDeque::new(), escape_wait, last_bytes_at: Instant::now() }
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        self.last_bytes_at = Instant::now();
        // Alt and a key are sent as Esc and that key. These few, which people use in editing, must not cancel the line.
        let bytes = match bytes {
            b"\x1b\x7f" => b"\x17",
            b"\x1bb" | b"\x1bf" => &[][..],
            [0x1b, arrow @ ..] if matches!(arrow, [0x1b, b'[', b'A'..=b'D']) => arrow,
            _ => bytes,
        };
        self.inputs.extend(self.decoder.feed(bytes));
    }

    /// Returns once undecided bytes have waited long enough, and are inputs. It is safe to cancel.
    pub async fn decide(&mut self) {
        let wait = match self.decoder.undecided() {
            0 => return std::future::pending().await,
            1 => self.escape_wait,
            _ => SEQUENCE_WAIT,
        };
        tokio::time::sleep_until(self.last_bytes_at + wait).await;
        self.inputs.extend(self.decoder.give_up());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::Key;

    #[tokio::test(start_paused = true)]
    async fn an_arrow_may_come_in_pieces_and_an_escape_alone_is_the_key() {
        for (gap_ms, expected) in
            [(20, &[Key::Up][..]), (99, &[Key::Up]), (101, &[Key::Esc, Key::Char('['), Key::Char('A')])]
        {
            let mut keyboard = Keyboard::new(Duration::from_millis(100));
            for byte in *b"\x1b[A" {
                keyboard.feed(&[byte]);
                let _ = tokio::time::timeout(Duration::from_millis(gap_ms), keyboard.decide()).await;
            }
            assert_eq!(keyboard.inputs, Vec::from_iter(expected.iter().copied().map(Input::Key)), "{gap_ms}");
        }
    }

    #[tokio::test]
    async fn alt_with_an_editing_key_is_no_escape() {
        let mut keyboard = Keyboard::new(Duration::from_millis(100));
        for bytes in ["\x1b\x7f", "\x1bb", "\x1bf", "\x1b\x1b[D"] {
            keyboard.feed(bytes.as_bytes());
        }
        assert_eq!(keyboard.inputs, [Key::Ctrl('w'), Key::Left].map(Input::Key));
    }
}
