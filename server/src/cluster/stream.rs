//! Bytes that arrive once and in order, over packets that may be lost, repeated or late.

/// What is not confirmed within this time is sent again.
const RESEND_AFTER_MS: u64 = 300;
/// Well under the 1 MB that NATS takes.
const PACKET_BYTES: usize = 256 * 1024;
/// How much may be on its way at once.
const WINDOW_BYTES: usize = 8 * PACKET_BYTES;

#[derive(Default)]
pub(super) struct Outgoing {
    /// All that the receiver has not confirmed.
    pub bytes: Vec<u8>,
    /// Where in the stream those begin.
    confirmed: u64,
    /// How many of them are on their way.
    sent: usize,
    resend_at: u64,
}

impl Outgoing {
    /// When there is next something to send.
    pub fn deadline(&self) -> Option<u64> {
        if self.sent < self.bytes.len().min(WINDOW_BYTES) {
            return Some(0);
        }
        (self.sent > 0).then_some(self.resend_at)
    }

    /// The next stretch, which may be empty, and where it belongs.
    pub fn take(&mut self, now: u64) -> (u64, &[u8]) {
        if self.sent == 0 || now >= self.resend_at {
            self.sent = 0;
            self.resend_at = now + RESEND_AFTER_MS;
        }
        let start = self.sent;
        self.sent = self.bytes.len().min(start + PACKET_BYTES).min(WINDOW_BYTES);
        (self.confirmed + start as u64, &self.bytes[start..self.sent])
    }

    pub fn confirm(&mut self, received: u64, now: u64) {
        let count = received.saturating_sub(self.confirmed).min(self.bytes.len() as u64) as usize;
        if count > 0 {
            self.bytes.drain(..count);
            self.bytes.shrink_to(PACKET_BYTES.max(2 * self.bytes.len()));
            self.confirmed += count as u64;
            self.sent = self.sent.saturating_sub(count);
            self.resend_at = now + RESEND_AFTER_MS;
        }
    }
}

#[derive(Default)]
pub(super) struct Incoming {
    pub received: u64,
    /// What has come, and has not been read.
    pub bytes: Vec<u8>,
}

impl Incoming {
    /// A stretch that would leave a gap is dropped, and comes again.
    pub fn add(&mut self, offset: u64, stretch: &[u8]) {
        if let Some(known) = self.received.checked_sub(offset)
            && let Some(new) = stretch.get(known as usize..)
        {
            self.bytes.extend_from_slice(new);
            self.received += new.len() as u64;
        }
    }
}

#[cfg(test)]
mod tests {
    use tileduel_shared::Rng;

    use super::*;

    #[test]
    fn megabytes_arrive_once_and_in_order_through_loss_repeats_and_overtaking() {
        let mut rng = Rng::new(1);
        let (mut outgoing, mut incoming) = (Outgoing::default(), Incoming::default());
        let (mut all, mut in_flight) = (Vec::new(), Vec::new());
        for now in (0..60_000).step_by(20) {
            if now < 2_000 {
                let written = vec![rng.below(256) as u8; rng.below(100_000) as usize];
                outgoing.bytes.extend(&written);
                all.extend(written);
            }
            while outgoing.deadline().is_some_and(|at| at <= now) {
                let (offset, stretch) = outgoing.take(now);
                assert!(stretch.len() <= PACKET_BYTES);
                in_flight.extend(vec![(offset, stretch.to_vec()); rng.below(3) as usize]);
            }
            while !in_flight.is_empty() && rng.chance(80) {
                let (offset, stretch) = in_flight.remove(rng.below(in_flight.len().min(2) as u32) as usize);
                incoming.add(offset, &stretch);
                outgoing.confirm(incoming.received, now);
            }
        }
        assert!(all.len() > 2 * WINDOW_BYTES && incoming.bytes == all);
        assert_eq!(outgoing.deadline(), None);
    }
}
