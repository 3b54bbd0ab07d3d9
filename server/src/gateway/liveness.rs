//! Finding dead links by pings: quickly for a player in a match, and slowly for everyone else.

const PING_PLAYER_AFTER_MS: u64 = 1_000;
const AWAY_AFTER_MS: u64 = 3_000;
/// Well inside the 60 s after which proxies close an idle link.
const PING_AFTER_MS: u64 = 15_000;
pub(super) const DROP_AFTER_MS: u64 = 45_000;
/// What piled up in a socket during a stall of the server is read within this time, and shows nothing of the link now.
const STALE_FRAMES_MS: u64 = 250;
/// A link that closes this soon after a ping was working when the ping was sent.
const PROMPT_CLOSE_MS: u64 = 1_000;

/// What a look at a link calls for.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Checked {
    pub ping: bool,
    /// A player has been silent for long enough that their room must know.
    pub away: bool,
    pub dead: bool,
}

pub(super) struct Liveness {
    heard_at: u64,
    pinged_at: u64,
    away: bool,
}

impl Liveness {
    pub fn new(now: u64) -> Liveness {
        Liveness { heard_at: now, pinged_at: now, away: false }
    }

    /// Notes a frame of any kind, and says whether the peer was away.
    pub fn hear(&mut self, now: u64) -> bool {
        if now < self.heard_at {
            return false;
        }
        self.heard_at = now;
        std::mem::take(&mut self.away)
    }

    /// Silence until now was the server's doing.
    pub fn excuse(&mut self, now: u64) {
        self.heard_at = self.heard_at.max(now);
    }

    /// Counts the peer as away until it sends something new.
    pub fn doubt(&mut self, now: u64) {
        self.heard_at = now + STALE_FRAMES_MS;
        self.away = true;
    }

    pub fn note_ping(&mut self, now: u64) {
        self.pinged_at = now;
    }

    /// Whether a link that closes now has carried all that was sent before the last ping.
    pub fn closes_promptly(&self, now: u64) -> bool {
        !self.away && now < self.pinged_at + PROMPT_CLOSE_MS
    }

    /// When the next ping is due.
    pub fn due(&self, playing: bool) -> u64 {
        self.heard_at.max(self.pinged_at) + if playing { PING_PLAYER_AFTER_MS } else { PING_AFTER_MS }
    }

    pub fn check(&mut self, playing: bool, now: u64) -> Checked {
        // Silence counts only once a ping has had its time, so a stall of the server's own takes nobody's link down.
        let silent = if self.pinged_at > self.heard_at { now - self.heard_at } else { 0 };
        let checked = Checked {
            ping: now >= self.due(playing),
            away: playing && silent >= AWAY_AFTER_MS,
            dead: silent >= DROP_AFTER_MS,
        };
        if checked.ping {
            self.pinged_at = now;
        }
        self.away |= checked.away;
        checked
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_silent_player_is_pinged_each_second_and_away_after_three() {
        let mut link = Liveness::new(0);
        let seen =
            [999, 1_000, 2_000, 3_000].map(|now| link.check(true, now)).map(|checked| (checked.ping, checked.away));
        assert_eq!(seen, [(false, false), (true, false), (true, false), (true, true)]);
        assert_eq!([link.hear(3_100), link.hear(3_200)], [true, false]);
    }

    #[test]
    fn a_link_that_has_not_been_pinged_yet_is_never_dead() {
        let mut link = Liveness::new(0);
        assert_eq!(link.check(true, 60_000), Checked { ping: true, ..Checked::default() });
        assert!(link.check(true, 61_000).dead);
    }

    #[test]
    fn a_doubted_link_is_not_proved_by_what_piled_up_in_its_socket() {
        let mut link = Liveness::new(0);
        link.doubt(20_000);
        assert_eq!([20_000, 20_100, 20_300].map(|now| link.hear(now)), [false, false, true]);
    }
}
