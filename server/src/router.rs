//! The router: it holds the gateway, the lobby and the rooms, and carries each event to the part that it is for.
//!
//! Together they make every decision of the server, with no socket and no clock. Callers set the time and say what
//! happened, then take the [`Effect`]s and ask for the next deadline.

use tileduel_shared::protocol;

use crate::events::{
    Answer, BotJob, Effect, Envelope, HostRequest, Outbox, PeerId, Remembered, SocketEvent, Stop, StorageHealth,
};
use crate::gateway::Gateway;
use crate::listings::{Glance, Snapshot};
use crate::lobby::Lobby;
use crate::rooms::Rooms;
use crate::secret_rng::SecretRng;
use crate::settings::Settings;

/// Something is due at least twice a second. So a clock that moves this far at once means that the server has stalled.
const STALL_MS: u64 = 1_500;

pub struct Router {
    gateway: Gateway,
    lobby: Lobby,
    rooms: Rooms,
    out: Outbox,
    /// Envelopes go out as [`Effect::Carry`], in place of a direct call.
    carried_by_caller: bool,
}

impl Router {
    /// A server at time 0. With `remembered` it has storage, and must be given an answer to each job.
    pub fn new(settings: &Settings, key: [u8; 32], started_at: u64, remembered: Option<Remembered>) -> Router {
        let mut rng = SecretRng::new(key);
        let has_storage = remembered.is_some();
        let mut router = Router {
            gateway: Gateway::new(settings, has_storage, rng.fork()),
            lobby: Lobby::new(settings, has_storage, started_at, rng.fork()),
            rooms: Rooms::new(
                &settings.limits,
                if has_storage { StorageHealth::Working } else { StorageHealth::Absent },
            ),
            out: Outbox::default(),
            carried_by_caller: false,
        };
        router.lobby.restore(remembered.unwrap_or_default(), &mut router.out);
        router.settle();
        router
    }

    /// From here on the caller carries what passes between the parts, and may take its time over it.
    pub fn let_caller_carry(&mut self) {
        self.carried_by_caller = true;
    }

    /// Takes back an envelope that the caller has carried.
    pub fn on_carried(&mut self, envelope: Envelope) {
        self.deliver(envelope);
        self.settle();
    }

    /// Sets the clock, in milliseconds since the start.
    pub fn set_clock(&mut self, now: u64) {
        let before = std::mem::replace(&mut self.out.now, now);
        if now >= before + STALL_MS {
            tracing::warn!(ms = now - before, "the server stood still; its matches resume after a countdown");
            self.gateway.on_stall(now - before, now);
            self.lobby.on_stall(before, now);
            self.rooms.on_stall(before, &mut self.out);
            self.settle();
        }
    }

    pub fn on_socket(&mut self, peer: PeerId, event: SocketEvent) {
        self.gateway.on_socket(peer, event, &mut self.out);
        self.settle();
    }

    /// Storage has done a job, or failed to.
    pub fn on_storage(&mut self, answer: Answer) {
        let out = &mut self.out;
        match answer {
            Answer::Login(peer, login) => self.gateway.on_login(peer, login, out),
            Answer::Query(peer, query, outcome) => self.lobby.on_query(peer, &query, outcome, out),
            Answer::Saved(room, saved) => self.rooms.on_saved(room, saved, out),
            Answer::JournalLost => self.rooms.on_journal_lost(),
            Answer::NotKept(keep) => self.lobby.on_not_kept(keep),
            Answer::Health(health) => self.rooms.on_storage_health(health),
        }
        self.settle();
    }

    pub fn on_bot(&mut self, job: BotJob) {
        self.rooms.on_bot(job, &mut self.out);
        self.settle();
    }

    pub(crate) fn on_host(&mut self, request: HostRequest) -> Result<String, String> {
        let changes_a_name = matches!(request, HostRequest::NameChanged(_));
        let report = self.lobby.on_host(request, &mut self.out);
        self.settle();
        if changes_a_name {
            self.rooms.save(&mut self.out);
        }
        report.map_err(|refusal| refusal.cause().to_string())
    }

    /// Takes up whatever of these can change while the server runs.
    pub(crate) fn reload(&mut self, settings: &Settings) {
        self.gateway.reload(settings);
        self.lobby.reload(settings);
        self.rooms.set_limits(&settings.limits);
    }

    /// All that the lobby has yet to store goes to storage now.
    pub(crate) fn flush(&mut self) {
        self.lobby.save(&mut self.out);
    }

    pub fn next_deadline(&self) -> u64 {
        let soonest = self.rooms.next_deadline().min(self.lobby.next_deadline());
        self.gateway.next_deadline().map_or(soonest, |at| at.min(soonest))
    }

    /// Does all that is due by the clock.
    pub fn advance(&mut self) {
        while self.next_deadline() <= self.out.now {
            self.rooms.advance(&mut self.out);
            self.settle();
            self.gateway.advance(&mut self.out);
            self.settle();
            self.lobby.advance(&mut self.out);
            self.settle();
        }
    }

    /// Moves the effects that have gathered into `effects`, which must be empty.
    pub fn take_effects(&mut self, effects: &mut Vec<Effect>) {
        std::mem::swap(&mut self.out.effects, effects);
    }

    /// The first half of stopping: every party and live match goes to storage, whole.
    pub fn save(&mut self) {
        self.lobby.see_everyone_off(self.out.now);
        self.lobby.save(&mut self.out);
        self.rooms.save(&mut self.out);
    }

    /// The second half, once it is known whether all was `saved`. Everyone is told, by the effects that this gives.
    pub fn stop(mut self, stop: Stop, saved: bool) -> Vec<Effect> {
        self.rooms.announce_unsaved(&mut self.out);
        self.settle();
        self.gateway.stop(stop, saved, &mut self.out);
        self.out.effects
    }

    pub fn lists(&mut self) -> protocol::Lobby {
        self.lobby.lists(self.out.now)
    }

    pub(crate) fn snapshot(&self, glance: Glance) -> Snapshot {
        self.lobby.snapshot(glance, self.out.now)
    }

    pub(crate) fn is_playing(&self, peer: PeerId) -> bool {
        self.gateway.is_playing(peer)
    }

    pub(crate) fn online_count(&self) -> usize {
        self.lobby.online_count()
    }

    pub(crate) fn room_count(&self) -> usize {
        self.rooms.count()
    }

    /// Whether nothing of any peer or match is left. An empty party may be.
    pub fn is_empty(&self) -> bool {
        self.gateway.is_empty() && self.lobby.is_empty() && self.rooms.count() == 0
    }

    /// Passes on what the parts have to say to each other, and all that follows from it.
    fn settle(&mut self) {
        loop {
            match self.out.envelopes.pop_front() {
                Some(envelope) if self.carried_by_caller => self.out.effects.push(Effect::Carry(Box::new(envelope))),
                Some(envelope) => self.deliver(envelope),
                None if self.gateway.take_released(&mut self.out) => {}
                None => return,
            }
        }
    }

    fn deliver(&mut self, envelope: Envelope) {
        let out = &mut self.out;
        match envelope {
            Envelope::GatewayToLobby(peer, event) => self.lobby.on_gateway(peer, event, out),
            Envelope::LobbyToGateway(command) => self.gateway.on_lobby(command, out),
            Envelope::GatewayToRoom(room, command) => self.rooms.on_gateway(room, command, out),
            Envelope::RoomToGateway(room, event) => self.gateway.on_room(room, event, out),
            Envelope::LobbyToRoom(room, command) => self.rooms.on_lobby(room, command, out),
            Envelope::RoomToLobby(room, event) => self.lobby.on_room(room, event, out),
            Envelope::Standings(standings) => self.lobby.on_standings(&standings),
        }
    }
}

#[cfg(test)]
mod tests;
