//! When the server failed and how, and what that excuses.

use std::ops::{Range, RangeInclusive};

use tileduel_server::internals::LEASE_MS;

/// A kill may take what happened in this much time before it, not counting stalls and outages.
const UNSAVED_MS: u64 = 2_000;

/// What the lobby has decided may be on its way for this long, not counting faults.
const ON_ITS_WAY_MS: u64 = 4_000;

#[derive(Debug, Default)]
pub struct Faults {
    pub is_cluster: bool,
    pub starts: Vec<u64>,
    /// In a cluster, also each loss of a lease, until its server has learnt of that and dropped all that it had.
    pub kills: Vec<RangeInclusive<u64>>,
    /// When the server stood still, and when its database did.
    pub stalls: Vec<Range<u64>>,
    pub outages: Vec<Range<u64>>,
    /// In a cluster: when something may have kept one server from hearing another.
    pub hindrances: Vec<Range<u64>>,
    /// How often the lease of the server with the lobby has ended.
    pub lobby_moves: u64,
    /// When a server that is alone was stopped or killed.
    pub ends: Vec<u64>,
}

impl Faults {
    pub fn stalled_ms(&self, time: Range<u64>) -> u64 {
        overlap(&self.stalls, &time)
    }

    /// For how long something that a client first hears of at this time may have gone on before.
    pub fn hindered_ms(&self, before: u64) -> u64 {
        overlap(&self.hindrances, &(0..before))
    }

    /// For how long something may have been held up on its way through the servers.
    fn held_up_ms(&self, time: Range<u64>) -> u64 {
        overlap(&self.stalls, &time) + overlap(&self.hindrances, &time)
    }

    pub fn may_be_on_its_way(&self, since: u64, now: u64) -> bool {
        // A room on a dead server is taken over only a lease after the database is back.
        let takeover_ms = if self.is_cluster { LEASE_MS + overlap(&self.outages, &(since..now)) } else { 0 };
        now <= since + ON_ITS_WAY_MS + self.held_up_ms(since..now) + takeover_ms
    }

    pub fn down_ms(&self, time: Range<u64>) -> u64 {
        let downs = self.ends.iter().zip(&self.starts[1..]).map(|(&end, &start)| end..start);
        overlap(&Vec::from_iter(downs), &time)
    }

    pub fn note_kill(&mut self, now: u64) {
        let going_on = self.kills.pop_if(|last| now < last.end() + UNSAVED_MS);
        self.kills.push(going_on.map_or(now, |last| *last.start())..=now);
    }

    /// Whether a kill came before the database had to have what happened at this time.
    pub fn may_have_lost(&self, at: u64) -> bool {
        let troubled_ms = |kill| self.held_up_ms(at..kill) + overlap(&self.outages, &(at..kill));
        let mut later = self.kills.iter().filter(|kill| *kill.end() >= at).map(|kill| at.max(*kill.start()));
        later.any(|kill| kill - at < UNSAVED_MS + troubled_ms(kill))
    }
}

fn overlap(spans: &[Range<u64>], time: &Range<u64>) -> u64 {
    spans.iter().map(|span| span.end.min(time.end).saturating_sub(span.start.max(time.start))).sum()
}
