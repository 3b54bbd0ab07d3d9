//! Finding dead links by pings: quickly for a player in a match, and slowly for everyone else.

use std::cmp::Reverse;

use tileduel_shared::protocol::ErrorCode;

use super::{Effect, Hub, PeerId, Place, Refusal, Timer};
use crate::limits::Limit;

const PING_PLAYER_AFTER_MS: u64 = 1_000;
const AWAY_AFTER_MS: u64 = 3_000;
/// Well inside the 60 s after which proxies close an idle link.
const PING_AFTER_MS: u64 = 15_000;
const DROP_AFTER_MS: u64 = 45_000;

pub(super) struct Pulse {
    connected_at: u64,
    heard_at: u64,
    pinged_at: u64,
    /// The room has been told that this player's link is down.
    away: bool,
    /// The earliest timer that the hub holds for this peer.
    check_at: Option<u64>,
}

impl Pulse {
    pub fn new(now: u64) -> Pulse {
        Pulse { connected_at: now, heard_at: now, pinged_at: now, away: false, check_at: None }
    }

    fn quiet_since(&self) -> u64 {
        self.heard_at.max(self.pinged_at)
    }
}

impl Hub {
    /// A frame of any kind came from a peer.
    pub fn hear(&mut self, id: PeerId) {
        let Some(peer) = self.peers.get_mut(&id) else { return };
        peer.pulse.heard_at = self.out.now;
        if std::mem::take(&mut peer.pulse.away)
            && let Place::Seated(room, side) = peer.place
        {
            self.with_room(room, |room, out| room.set_away(side, false, out));
        }
    }

    /// Starts the silence afresh, for a peer whose match begins.
    pub(super) fn reset_pulse(&mut self, id: PeerId) {
        if let Some(peer) = self.peers.get_mut(&id) {
            (peer.pulse.heard_at, peer.pulse.away) = (self.out.now, false);
        }
        self.watch_pulse(id);
    }

    fn is_playing(&self, place: &Place) -> bool {
        matches!(place, Place::Seated(room, _) if self.rooms.get(room).is_some_and(|room| room.is_live()))
    }

    /// Makes sure that a timer comes by the time that the peer next needs a look.
    pub(super) fn watch_pulse(&mut self, id: PeerId) {
        let Some(peer) = self.peers.get(&id) else { return };
        let due = if peer.member.is_none() && peer.login.is_none() {
            peer.pulse.connected_at + self.handshake_ms()
        } else if self.is_playing(&peer.place) {
            peer.pulse.quiet_since() + PING_PLAYER_AFTER_MS
        } else {
            peer.pulse.quiet_since() + PING_AFTER_MS
        };
        if let Some(peer) = self.peers.get_mut(&id).filter(|peer| peer.pulse.check_at.is_none_or(|at| due < at)) {
            peer.pulse.check_at = Some(due);
            self.timers.push(Reverse((due, Timer::Peer(id))));
        }
    }

    fn handshake_ms(&self) -> u64 {
        u64::from(self.settings.limits.handshake_seconds.get()) * 1000
    }

    pub(super) fn check_pulse(&mut self, id: PeerId, timer: u64) {
        let playing = self.peers.get(&id).is_some_and(|peer| self.is_playing(&peer.place));
        let (now, handshake_ms) = (self.out.now, self.handshake_ms());
        let Some(peer) = self.peers.get_mut(&id).filter(|peer| peer.pulse.check_at == Some(timer)) else { return };
        peer.pulse.check_at = None;
        if peer.member.is_none() && peer.login.is_none() && now >= peer.pulse.connected_at + handshake_ms {
            self.out.metrics.refuse(Limit::Handshake);
            let cause = format!("no hello was accepted within {} s", handshake_ms / 1000);
            return self.dismiss(id, Refusal::new(ErrorCode::Timeout, cause));
        }
        // Silence counts only once a ping has had its time, so a stall of the server's own takes nobody's link down.
        let pinged = peer.pulse.pinged_at > peer.pulse.heard_at;
        let silent = if pinged { now - peer.pulse.heard_at } else { 0 };
        if silent >= DROP_AFTER_MS {
            return self.dismiss(id, Refusal::new(ErrorCode::Timeout, "no ping was answered for 45 s"));
        }
        if now >= peer.pulse.quiet_since() + if playing { PING_PLAYER_AFTER_MS } else { PING_AFTER_MS } {
            peer.pulse.pinged_at = now;
            self.out.effects.push(Effect::Ping(id));
        }
        if let Place::Seated(room, side) = peer.place
            && playing
            && silent >= AWAY_AFTER_MS
        {
            peer.pulse.away = true;
            self.with_room(room, |room, out| room.set_away(side, true, out));
        }
        self.watch_pulse(id);
    }
}
