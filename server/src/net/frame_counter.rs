//! Counting the WebSocket frames in a stream of bytes. tungstenite reports only whole messages, whatever they took.

/// The first byte of a whole text, of a whole binary message, and of a pong.
const PLAIN_FRAMES: [u8; 3] = [0x81, 0x82, 0x8a];

#[derive(Clone, Copy, Default)]
enum Next {
    #[default]
    Opcode,
    Length,
    /// The rest of a length that takes 2 or 8 bytes.
    LongLength {
        bytes_left: u8,
        mask_bytes: u8,
    },
    /// The mask and the payload.
    Body,
}

#[derive(Default)]
pub struct FrameCounter {
    next: Next,
    /// The length so far, and then how much of the body is still to come.
    length: u64,
    /// There has been a fragment, a ping or a close, of which a reader may keep something.
    has_seen_more: bool,
}

impl FrameCounter {
    /// Whether a reader that has given all the messages in these bytes holds nothing more of them.
    pub fn leaves_nothing(&self) -> bool {
        matches!(self.next, Next::Opcode) && !self.has_seen_more
    }

    /// Gives how many frames begin in these bytes, which follow on from the last.
    pub fn count(&mut self, mut bytes: &[u8]) -> u32 {
        let mut frames = 0;
        while let Some(&byte) = bytes.first() {
            let mut taken = 1;
            self.next = match self.next {
                Next::Opcode => {
                    frames += 1;
                    self.has_seen_more |= !PLAIN_FRAMES.contains(&byte);
                    Next::Length
                }
                Next::Length => self.begin_length(byte),
                Next::LongLength { bytes_left: 1, mask_bytes } => {
                    self.begin_body(self.length << 8 | u64::from(byte), mask_bytes)
                }
                Next::LongLength { bytes_left, mask_bytes } => {
                    self.length = self.length << 8 | u64::from(byte);
                    Next::LongLength { bytes_left: bytes_left - 1, mask_bytes }
                }
                Next::Body => {
                    taken = self.length.min(bytes.len() as u64) as usize;
                    self.begin_body(self.length - taken as u64, 0)
                }
            };
            bytes = &bytes[taken..];
        }
        frames
    }

    fn begin_length(&mut self, byte: u8) -> Next {
        let mask_bytes = if byte & 0x80 == 0 { 0 } else { 4 };
        self.length = 0;
        match byte & 0x7f {
            126 => Next::LongLength { bytes_left: 2, mask_bytes },
            127 => Next::LongLength { bytes_left: 8, mask_bytes },
            length => self.begin_body(length.into(), mask_bytes),
        }
    }

    fn begin_body(&mut self, length: u64, mask_bytes: u8) -> Next {
        self.length = length.saturating_add(mask_bytes.into());
        if self.length == 0 { Next::Opcode } else { Next::Body }
    }
}

#[cfg(test)]
mod tests {
    use tokio_tungstenite::tungstenite::protocol::frame::FrameHeader;

    use super::*;

    #[test]
    fn frames_of_every_length_are_counted_wherever_the_bytes_are_cut() {
        let mut bytes = Vec::new();
        for (length, mask) in
            [(0, Some([1; 4])), (0, None), (125, None), (126, Some([1; 4])), (70_000, Some([1; 4])), (1, None)]
        {
            FrameHeader { mask, ..FrameHeader::default() }.format(length, &mut bytes).unwrap();
            bytes.extend(vec![0; length as usize]);
        }
        for size in [1, 2, 3, 7, 256, bytes.len()] {
            let mut counter = FrameCounter::default();
            assert_eq!(bytes.chunks(size).map(|chunk| counter.count(chunk)).sum::<u32>(), 6, "{size}");
        }
    }
}
