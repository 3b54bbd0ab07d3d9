//! The router: it holds the gateway, the lobby and the rooms, and carries each event to the part that it is for.
//!
//! Together they make every decision of the server, with no socket and no clock. Callers set the time and say what
//! happened, then take the [`Effect`]s and ask for the next deadline.

mod lobby_place;
#[cfg(test)]
mod tests;

use tileduel_shared::protocol;

use crate::cluster::{Cluster, find_servers};
use crate::events::{
    Answer, BotJob, Effect, Envelope, Errand, Members, Outbox, PeerId, Question, Remembered, Reply, Roster, ServerId,
    SocketEvent, Stop, StorageHealth, Ticket,
};
use crate::gateway::Gateway;
use crate::lobby::Lobby;
use crate::prefetch::Footprint;
use crate::rooms::Rooms;
use crate::secret_rng::SecretRng;
use crate::settings::Settings;
use lobby_place::LobbyPlace;

/// Something is due at least twice a second. So a clock that moves this far at once means that the server has stalled.
const STALL_MS: u64 = 1_500;

pub struct Router {
    gateway: Gateway,
    lobby: LobbyPlace,
    rooms: Rooms,
    /// `None` on a server that is alone.
    cluster: Option<Cluster>,
    out: Outbox,
    /// Where the envelope in hand goes. It is kept so that a move allocates no list.
    destinations: Vec<ServerId>,
    /// With these two, a server of a cluster makes its parts anew.
    settings: Settings,
    rng: SecretRng,
    /// Envelopes go out as [`Effect::Carry`], in place of a direct call.
    carried_by_caller: bool,
}

impl Router {
    /// A server that is alone, at time 0. With `remembered` it has storage, and must be given an answer to each job.
    pub fn new(settings: &Settings, key: [u8; 32], started_at: u64, remembered: Option<Remembered>) -> Router {
        let has_storage = remembered.is_some();
        let mut router = Router::without_lobby(settings, key, has_storage);
        let mut lobby = Lobby::new(settings, has_storage, started_at, router.rng.fork());
        lobby.restore(remembered.unwrap_or_default(), &mut router.out);
        router.lobby = LobbyPlace::Here(Box::new(lobby));
        router.settle();
        router
    }

    /// A server that is to join a cluster, at time 0. It takes no socket before [`Effect::Joined`].
    pub fn for_cluster(settings: &Settings, key: [u8; 32]) -> Router {
        let mut router = Router::without_lobby(settings, key, true);
        router.cluster = Some(Cluster::default());
        router.out.members = Members::without_lease();
        router
    }

    fn without_lobby(settings: &Settings, key: [u8; 32], has_storage: bool) -> Router {
        let mut rng = SecretRng::new(key);
        let storage = if has_storage { StorageHealth::Working } else { StorageHealth::Absent };
        Router {
            gateway: Gateway::new(settings, has_storage, rng.fork()),
            lobby: LobbyPlace::Elsewhere,
            rooms: Rooms::new(&settings.limits, storage),
            cluster: None,
            out: Outbox::default(),
            destinations: Vec::new(),
            settings: settings.clone(),
            rng,
            carried_by_caller: false,
        }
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
            if let Some(cluster) = &mut self.cluster {
                cluster.on_stall(before, now);
                self.follow_cluster();
            }
            self.gateway.on_stall(now - before, now);
            if let Some(lobby) = self.lobby.get() {
                lobby.on_stall(before, now);
            }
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
        match (answer, self.lobby.get()) {
            (Answer::Login(peer, login), _) => self.gateway.on_login(peer, login, out),
            (Answer::Query(peer, query, outcome), Some(lobby)) => lobby.on_query(peer, &query, outcome, out),
            (Answer::NotKept(keep), Some(lobby)) => lobby.on_not_kept(keep),
            (Answer::Query(..) | Answer::NotKept(_), None) => {}
            (Answer::Saved(room, saved), _) => self.rooms.on_saved(room, saved, out),
            (Answer::JournalLost, _) => self.rooms.on_journal_lost(),
            (Answer::Health(health), _) => self.rooms.on_storage_health(health),
            (Answer::Lease(answer), _) => {
                if let Some(cluster) = &mut self.cluster {
                    cluster.on_lease(answer, out);
                    self.follow_cluster();
                }
            }
            (Answer::Recalled(server, _), _) if server != out.members.own => {}
            (Answer::Recalled(_, remembered), _) => {
                self.lobby.on_recalled(remembered.map(|boxed| *boxed), &self.settings, &mut self.rng, out)
            }
        }
        self.lobby.send_memos(&mut self.out);
        self.settle();
    }

    pub fn on_bot(&mut self, job: BotJob) {
        self.rooms.on_bot(job, &mut self.out);
        self.settle();
    }

    /// NATS has brought a packet.
    pub fn on_packet(&mut self, packet: &[u8]) {
        let Some(cluster) = &mut self.cluster else { return };
        let envelopes = cluster.on_packet(packet, &mut self.out);
        self.follow_cluster();
        // As on one server, all that a part has said in one step arrives before anything that follows from it.
        for envelope in envelopes {
            self.deliver(envelope);
        }
        self.settle();
    }

    pub fn on_nats(&mut self, is_connected: bool) {
        if let Some(cluster) = &mut self.cluster {
            cluster.is_connected_to_nats = is_connected;
        }
    }

    /// The reply comes as an [`Effect::Reply`] with this number, unless a server is lost meanwhile.
    pub(crate) fn ask(&mut self, number: u64, question: Question) {
        let members = &self.out.members;
        let ticket = Ticket { server: members.own, number };
        let reply = match question {
            Question::Servers => Reply::Servers(members.all.clone()),
            Question::Errand(server, _) if !members.can_reach(server) => Reply::Unreachable,
            Question::Errand(server, errand) if errand != Errand::Flush => {
                return self.post(Envelope::Errand(server, ticket, errand));
            }
            _ if !members.can_reach_lobby() => Reply::Unreachable,
            question => return self.post(Envelope::Question(ticket, Box::new(question))),
        };
        self.out.effects.push(Effect::Reply(number, Box::new(reply)));
    }

    /// An [`Effect::Errand`] is done.
    pub(crate) fn on_errand_done(&mut self, ticket: Ticket, report: Result<String, String>) {
        self.post(Envelope::Reply(ticket, Box::new(Reply::Report(report))));
    }

    /// Takes up whatever of these can change while the server runs.
    pub(crate) fn reload(&mut self, settings: &Settings) {
        self.gateway.reload(settings);
        if let Some(lobby) = self.lobby.get() {
            lobby.reload(settings);
        }
        self.rooms.set_limits(&settings.limits);
        self.settings = settings.clone();
    }

    pub fn next_deadline(&self) -> u64 {
        let cluster = self.cluster.as_ref().map(|cluster| cluster.next_deadline(self.out.now));
        let deadlines = [self.gateway.next_deadline(), self.lobby.next_deadline(), cluster];
        deadlines.into_iter().flatten().fold(self.rooms.next_deadline(), u64::min)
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
            if let Some(cluster) = &mut self.cluster {
                if self.lobby.is_overflowing() {
                    cluster.give_up("too much waits for its lobby");
                }
                cluster.advance(&mut self.out);
                self.follow_cluster();
            }
        }
    }

    /// Moves the effects that have gathered into `effects`, which must be empty.
    pub fn take_effects(&mut self, effects: &mut Vec<Effect>) {
        std::mem::swap(&mut self.out.effects, effects);
    }

    /// The first half of stopping: every party and live match goes to storage, whole.
    pub fn save(&mut self) {
        if let Some(lobby) = self.lobby.get() {
            lobby.see_everyone_off(&self.out);
        }
        self.save_all();
        self.rooms.is_closed = true;
    }

    /// The second half, once it is known whether all was `saved`, and what `roster` this server's leaving has made.
    /// Everyone is told, by the effects that this gives.
    pub fn stop(mut self, stop: Stop, saved: bool, roster: Option<Roster>) -> Vec<Effect> {
        self.rooms.announce_unsaved(&mut self.out);
        self.settle();
        if let Some(cluster) = &mut self.cluster {
            cluster.leave(roster, &mut self.out);
        }
        self.gateway.stop(stop, saved, &mut self.out);
        self.out.effects
    }

    /// `None` unless the lobby is here.
    pub fn lists(&mut self) -> Option<protocol::Lobby> {
        Some(self.lobby.get()?.lists(self.out.now))
    }

    /// The lease that this server holds, or [`ServerId::ALONE`].
    pub fn server(&self) -> Option<ServerId> {
        self.out.members.lobby().map(|_| self.out.members.own)
    }

    pub(crate) fn members(&self) -> &Members {
        &self.out.members
    }

    pub(crate) fn is_connected_to_nats(&self) -> bool {
        self.cluster.as_ref().is_some_and(|cluster| cluster.is_connected_to_nats)
    }

    pub(crate) fn is_playing(&self, peer: PeerId) -> bool {
        self.gateway.is_playing(peer)
    }

    /// Notes what a move of this peer's uses, and gives the opponent who is sent it.
    pub(crate) fn trace_move(&self, peer: PeerId, footprint: &mut Footprint) -> Option<PeerId> {
        let room = self.gateway.trace(peer, footprint)?;
        let opponent = self.rooms.trace(room, peer, footprint)?;
        self.gateway.trace(opponent, footprint);
        Some(opponent)
    }

    pub(crate) fn room_count(&self) -> usize {
        self.rooms.count()
    }

    /// Whether nothing of any peer or match is left. An empty party may be.
    pub fn is_empty(&self) -> bool {
        self.gateway.is_empty() && self.lobby.is_empty() && self.rooms.count() == 0
    }

    fn save_all(&mut self) {
        if let Some(lobby) = self.lobby.get() {
            lobby.save(&mut self.out);
        }
        self.rooms.save(&mut self.out);
    }

    /// Tells the parts of any change among the servers.
    fn follow_cluster(&mut self) {
        let out = &mut self.out;
        let Some(members) = self.cluster.as_ref().and_then(|cluster| cluster.news(&out.members, out.now)) else {
            return;
        };
        let before = std::mem::replace(&mut out.members, members);
        if out.members.lobby().is_none() {
            // All that this server had is another's by now, or soon will be.
            self.gateway.stop(Stop::Restart, true, out);
            self.gateway = Gateway::new(&self.settings, true, self.rng.fork());
            self.rooms.forget_all();
            self.lobby = LobbyPlace::Elsewhere;
            return;
        }
        for server in out.members.unreachable.iter().filter(|server| !before.unreachable.contains(server)) {
            tracing::warn!(server = server.0, "a server does not answer over NATS; it is down, or has another --nats");
        }
        if out.members.lobby() != before.lobby() {
            self.lobby = LobbyPlace::after_change(&out.members);
            self.gateway.report(out);
            self.rooms.report(out);
        } else if before.all.iter().any(|&server| !out.members.has(server)) {
            self.lobby.on_server_gone(out);
        }
        self.gateway.on_members(&before, out);
        self.rooms.on_members(out);
        self.settle();
    }

    fn post(&mut self, envelope: Envelope) {
        self.out.envelopes.push_back(envelope);
        self.settle();
    }

    /// Passes on what the parts have to say to each other, and all that follows from it.
    fn settle(&mut self) {
        loop {
            match self.out.envelopes.pop_front() {
                Some(envelope) if self.carried_by_caller => self.out.effects.push(Effect::Carry(Box::new(envelope))),
                Some(envelope) => {
                    if self.send_to_other_servers(&envelope) {
                        self.deliver(envelope);
                    }
                }
                None if self.gateway.take_released(&mut self.out) => {}
                // That puts the queue back at the start of its memory, which is in the cache.
                None => return self.out.envelopes.clear(),
            }
        }
    }

    /// Says whether it is for this server too.
    fn send_to_other_servers(&mut self, envelope: &Envelope) -> bool {
        let Some(cluster) = &mut self.cluster else { return true };
        let members = &self.out.members;
        find_servers(envelope, members, |room| self.rooms.watching(room), &mut self.destinations);
        for &server in self.destinations.iter().filter(|&&server| server != members.own) {
            cluster.send(server, envelope);
        }
        self.destinations.contains(&members.own)
    }

    fn deliver(&mut self, envelope: Envelope) {
        let out = &mut self.out;
        match envelope {
            Envelope::LobbyToGateway(command) => self.gateway.on_lobby(command, out),
            Envelope::GatewayToRoom(room, command) => self.rooms.on_gateway(room, command, out),
            Envelope::RoomToGateway(room, event) => self.gateway.on_room(room, event, out),
            Envelope::LobbyToRoom(room, command) => self.rooms.on_lobby(room, command, out),
            Envelope::Reply(ticket, reply) => out.effects.push(Effect::Reply(ticket.number, reply)),
            Envelope::Errand(_, ticket, errand) => {
                if errand == Errand::Flush {
                    self.save_all();
                }
                self.out.effects.push(Effect::Errand(ticket, errand));
            }
            for_the_lobby => self.lobby.hear(for_the_lobby, out),
        }
    }
}
