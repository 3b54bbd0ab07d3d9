//! The way to one other server: the streams in both directions, whether it answers, and how its clock differs.

use super::packet::{Header, push_frame, take_frame};
use super::stream::{Incoming, Outgoing};
use crate::events::{BREAK_MS, Envelope, Roster, ServerId};

/// With nothing else to say, a packet goes out this often.
const HEARTBEAT_MS: u64 = 200;
/// What has come is confirmed within this time.
const CONFIRM_WITHIN_MS: u64 = 100;
/// Two clocks are taken to drift apart by no more than 1 ms in this time.
const DRIFT_EVERY_MS: u64 = 1_000;

pub(super) struct Link {
    pub outgoing: Outgoing,
    incoming: Incoming,
    send_at: u64,
    /// It counts as reachable until then, as long as it has had no time to show otherwise.
    excused_until: u64,
    /// When the newest of our packets that it has answered was sent.
    answered: Option<u64>,
    /// When the newest of its own was sent, by its clock.
    newest: Option<u64>,
    pub has_database: bool,
    /// How far our clock is ahead of its own, and when that was found.
    clock_lead: Option<(i64, u64)>,
}

impl Link {
    pub fn new(now: u64) -> Link {
        Link {
            outgoing: Outgoing::default(),
            incoming: Incoming::default(),
            send_at: now,
            excused_until: now + BREAK_MS,
            answered: None,
            newest: None,
            has_database: true,
            clock_lead: None,
        }
    }

    pub fn is_reachable(&self, now: u64) -> bool {
        is_recent(self.answered, now) || now < self.excused_until
    }

    /// Silence since then was this server's doing.
    pub fn excuse(&mut self, since: u64, now: u64) {
        if self.is_reachable(since) {
            self.excused_until = now + BREAK_MS;
        }
    }

    /// When a packet is next due. A server that does not answer gets only heartbeats.
    pub fn deadline(&self, now: u64) -> u64 {
        let envelopes = self.outgoing.deadline().filter(|_| is_recent(self.answered, now));
        envelopes.map_or(self.send_at, |at| at.min(self.send_at))
    }

    pub fn next_packet(&mut self, [from, to]: [ServerId; 2], roster: &Roster, has_database: bool, now: u64) -> Vec<u8> {
        self.send_at = now + HEARTBEAT_MS;
        let (offset, stretch) = if is_recent(self.answered, now) { self.outgoing.take(now) } else { (0, &[][..]) };
        let (roster, echo, received) = (roster.clone(), self.newest, self.incoming.received);
        let mut packet = Vec::with_capacity(64 + stretch.len());
        push_frame(&Header { from, to, sent_at: now, roster, has_database, echo, received, offset }, &mut packet);
        packet.extend_from_slice(stretch);
        packet
    }

    /// Gives the envelopes that a packet completes, with their times by our clock.
    pub fn receive(&mut self, header: &Header, stretch: &[u8], now: u64) -> Vec<Envelope> {
        if Some(header.sent_at) >= self.newest {
            self.newest = Some(header.sent_at);
            self.has_database = header.has_database;
        }
        // So the two are in touch after one round trip and a half, and do not wait for heartbeats.
        if !is_recent(self.answered, now) {
            self.send_at = now;
        }
        // A packet that may have lain anywhere for long says nothing of the clocks. What it holds comes again.
        if !is_recent(header.echo, now) {
            return Vec::new();
        }
        self.answered = self.answered.max(header.echo);
        let lead = self.note_clock(header.sent_at, now);
        self.outgoing.confirm(header.received, now);
        if stretch.is_empty() {
            return Vec::new();
        }
        self.send_at = self.send_at.min(now + CONFIRM_WITHIN_MS);
        self.incoming.add(header.offset, stretch);

        let mut envelopes = Vec::new();
        let mut unread = &self.incoming.bytes[..];
        while let Some(frame) = take_frame::<Envelope>(&mut unread) {
            match frame {
                Ok(envelope) => envelopes.push(envelope.with_clock_moved(lead)),
                Err(cause) => {
                    tracing::error!(server = header.from.0, %cause, "another server's message cannot be read")
                }
            }
        }
        let read = self.incoming.bytes.len() - unread.len();
        self.incoming.bytes.drain(..read);
        envelopes
    }

    /// A packet that has waited makes the lead look larger, so a larger one counts only as far as drift explains it.
    fn note_clock(&mut self, sent_at: u64, now: u64) -> i64 {
        let found = (now as i64).wrapping_sub(sent_at as i64);
        let (lead, found_at) = self.clock_lead.get_or_insert((found, now));
        let drift = ((now - *found_at) / DRIFT_EVERY_MS) as i64;
        if found <= lead.saturating_add(drift) {
            (*lead, *found_at) = (found, now);
        }
        *lead
    }
}

fn is_recent(time: Option<u64>, now: u64) -> bool {
    time.is_some_and(|time| now.saturating_sub(time) < BREAK_MS)
}
