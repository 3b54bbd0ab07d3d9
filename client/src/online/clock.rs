//! Estimating the server's clock from pings.

use std::collections::VecDeque;

const EXCHANGES: usize = 8;

#[derive(Debug, Default)]
pub(super) struct ServerClock {
    /// The round trip of each of the latest exchanges, and how far ahead it found the server's clock.
    exchanges: VecDeque<(u64, i64)>,
}

impl ServerClock {
    pub fn note(&mut self, sent: u64, server_ms: u64, now: u64) {
        if self.exchanges.len() == EXCHANGES {
            self.exchanges.pop_front();
        }
        let round_trip = now.saturating_sub(sent);
        let answered_at = now - round_trip / 2;
        let offset = (server_ms as i64).wrapping_sub(answered_at as i64);
        self.exchanges.push_back((round_trip, offset));
    }

    /// The quickest exchange waited least in queues, so its halves are the most alike.
    pub fn offset(&self) -> Option<i64> {
        self.exchanges.iter().min().map(|&(_, offset)| offset)
    }

    pub fn quickest_round_trip(&self) -> Option<u64> {
        self.exchanges.iter().map(|&(round_trip, _)| round_trip).min()
    }

    pub fn is_settled(&self) -> bool {
        self.exchanges.len() >= EXCHANGES / 2
    }

    pub fn ping(&self) -> Option<u64> {
        self.exchanges.back().map(|&(round_trip, _)| round_trip)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quickest_of_the_last_eight_exchanges_sets_the_clock() {
        let mut clock = ServerClock::default();
        clock.note(0, 5_010, 20);
        for sent in 1..=8 {
            assert_eq!(clock.offset(), Some(5_000));
            clock.note(sent * 1000, 5_000 + sent * 1000 + 300, sent * 1000 + 400);
        }
        assert_eq!(clock.offset(), Some(5_100));
    }
}
