//! The one task that owns every WebSocket and the router, so that a move crosses no channel and takes no lock.

use std::collections::VecDeque;
use std::pin::{Pin, pin};
use std::task::{Context, Poll};
use std::time::Instant;

use tileduel_shared::protocol::ClientMessage;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::Sleep;

use crate::Error;
use crate::clock::Clock;
use crate::events::{Answer, Effect, PeerId, SocketEvent, Stop};
use crate::mail::Mail;
use crate::net::{NewSocket, is_light};
use crate::prefetch::Footprint;
use crate::readiness::{Readiness, ReadinessWatch};
use crate::refusal_log::SUM_UP_EVERY_MS;
use crate::router::Router;
use crate::workers::Workers;

/// Of new sockets, and of other mail.
const MAIL_A_TURN: usize = 32;
/// How many requests to the lobby are handled between looks at the sockets. Moves and pings do not wait for the rest.
const REQUESTS_A_TURN: usize = 32;
/// What this many moves need fits in the processor's cache, beside the kernel's work for them.
const PEERS_AT_A_TIME: usize = 16;
/// A footprint is taken at a first move, and then again after this many.
const TRACE_EVERY: u32 = 8;
/// Timers fire on this grid, so that thousands of rooms share a few wake-ups.
const TIMER_GRID_MS: u64 = 10;

pub(crate) struct Inbox {
    pub sockets: mpsc::Receiver<NewSocket>,
    pub mail: mpsc::Receiver<Mail>,
}

pub(crate) struct EventLoop {
    router: Router,
    workers: Workers,
    clock: Clock,
    now: u64,
    effects: Vec<Effect>,
    heard: Vec<(PeerId, SocketEvent)>,
    /// At most one for each connection, which is not read while it waits.
    requests: VecDeque<(PeerId, SocketEvent)>,
    /// How many more requests this turn takes.
    requests_left: usize,
    sum_up_refusals_at: u64,
    readiness: ReadinessWatch,
    stopping: Option<Stop>,
}

impl EventLoop {
    pub fn new(router: Router, workers: Workers) -> EventLoop {
        EventLoop {
            router,
            workers,
            clock: Clock::new(),
            now: 0,
            effects: Vec::new(),
            heard: Vec::new(),
            requests: VecDeque::new(),
            requests_left: 0,
            sum_up_refusals_at: SUM_UP_EVERY_MS,
            readiness: ReadinessWatch::default(),
            stopping: None,
        }
    }

    /// Serves until [`Mail::Stop`]. Gives whether all was saved, and the tasks that are saying goodbye.
    pub async fn run(mut self, mut inbox: Inbox) -> (Result<(), Error>, JoinSet<()>) {
        let mut alarm = pin!(tokio::time::sleep_until(self.clock.instant_of(0)));
        let (mut sockets, mut mail, mut ready) = (Vec::new(), Vec::new(), Vec::new());
        let mut busy_since = None;
        loop {
            let wait = std::future::poll_fn(|context: &mut Context| {
                self.workers.connections.poll_ready(context, &mut ready);
                // A peer's id has the server's lease in it, so new sockets wait while there is none.
                let has_sockets = self.router.server().is_some()
                    && inbox.sockets.poll_recv_many(context, &mut sockets, MAIL_A_TURN).is_ready();
                let has_mail = inbox.mail.poll_recv_many(context, &mut mail, MAIL_A_TURN).is_ready();
                if has_sockets || has_mail || !ready.is_empty() || self.has_backlog() {
                    return Poll::Ready(());
                }
                busy_since = None;
                alarm.as_mut().poll(context)
            });
            wait.await;
            self.workers.connections.begin_turn();
            self.now = self.clock.now();
            self.router.set_clock(self.now);
            self.requests_left = REQUESTS_A_TURN;

            // Sockets come before timers, so that after a stall of ours a move that came in time still counts.
            for peers in ready.chunks(PEERS_AT_A_TIME) {
                self.serve(peers);
            }
            ready.clear();
            self.take_waiting_requests();
            let may_have_more = sockets.len() == MAIL_A_TURN || mail.len() == MAIL_A_TURN;
            self.let_in(&mut sockets);
            for letter in mail.drain(..) {
                self.open(letter);
            }
            // Packets for other servers wait for no grid.
            if self.timers_due_at() <= self.now || self.router.members().is_cluster() {
                self.router.advance();
            }
            self.carry_out();
            self.workers.connections.tend(self.now);
            self.carry_out();
            if let Some(stop) = self.stopping {
                return self.stop(stop, inbox.mail).await;
            }

            self.show_state();
            if self.now >= self.sum_up_refusals_at {
                self.sum_up_refusals_at = self.now + SUM_UP_EVERY_MS;
                self.workers.metrics.refusal_log.sum_up();
            }
            self.set_alarm(alarm.as_mut());
            // Moves may keep the other tasks of this thread waiting for a millisecond or two. Nothing else may.
            if self.has_backlog() || may_have_more || self.now > *busy_since.get_or_insert(self.now) + 1 {
                busy_since = None;
                tokio::task::yield_now().await;
            }
        }
    }

    fn show_state(&mut self) {
        let (metrics, members) = (&self.workers.metrics, self.router.members());
        metrics.rooms.set(self.router.room_count() as i64);
        metrics.servers.set(members.all.len() as i64);
        metrics.unreachable_servers.set(members.unreachable.len() as i64);
        metrics.has_lobby.set((members.lobby() == Some(members.own)).into());
        if members.is_cluster() {
            *metrics.readiness() = self.readiness.look(members, self.router.is_connected_to_nats(), self.now);
        }
    }

    /// Reads what these sockets have, and answers it. What that brings for others goes out at the end of the turn.
    ///
    /// Each step is taken for all before the next, because a system call pushes our code out of the processor's cache.
    fn serve(&mut self, peers: &[PeerId]) {
        self.workers.connections.prefetch(peers);
        let mut heard = std::mem::take(&mut self.heard);
        for &peer in peers {
            self.workers.connections.read(peer, self.now, &mut heard);
        }
        let (read_at, mut moves) = (Instant::now(), 0);
        for (peer, event) in heard.drain(..) {
            if let SocketEvent::Message(ClientMessage::Play { seq, .. }) = event {
                moves += 1;
                self.remember_footprint(peer, seq);
            }
            self.take_event(peer, event);
        }
        self.heard = heard;
        self.perform_effects();
        let seconds = read_at.elapsed().as_secs_f64();
        for _ in 0..moves {
            self.workers.metrics.move_seconds.observe(seconds);
        }
        for &peer in peers {
            self.workers.connections.flush(peer);
        }
    }

    fn remember_footprint(&mut self, peer: PeerId, seq: u32) {
        if seq % TRACE_EVERY == 1 {
            let mut footprint = Footprint::default();
            let opponent = self.router.trace_move(peer, &mut footprint);
            self.workers.connections.remember(peer, footprint, opponent);
        }
    }

    fn take_event(&mut self, peer: PeerId, event: SocketEvent) {
        let is_request = matches!(&event, SocketEvent::Message(message) if !is_light(message));
        if is_request && !self.router.is_playing(peer) {
            if self.requests_left == 0 || !self.requests.is_empty() {
                self.workers.connections.hold(peer);
                self.requests.push_back((peer, event));
                return;
            }
            self.requests_left -= 1;
        }
        self.router.on_socket(peer, event);
    }

    fn take_waiting_requests(&mut self) {
        while self.requests_left > 0
            && let Some((peer, request)) = self.requests.pop_front()
        {
            self.requests_left -= 1;
            self.workers.connections.release(peer);
            self.router.on_socket(peer, request);
        }
    }

    fn let_in(&mut self, sockets: &mut Vec<NewSocket>) {
        for socket in sockets.drain(..) {
            if self.router.server().is_none() {
                return;
            }
            let (address, way) = (socket.address(), socket.way);
            let Some(peer) = self.workers.connections.add(socket) else { continue };
            self.router.on_socket(peer, SocketEvent::Opened(address, way));
            self.serve(&[peer]);
        }
    }

    fn open(&mut self, letter: Mail) {
        // Whoever asked may have given up, and then needs no answer.
        match letter {
            Mail::Storage(answer) => self.router.on_storage(*answer),
            Mail::Bot(job) => self.router.on_bot(*job),
            Mail::Question(question, asker) => self.router.ask(self.workers.askers.add(asker), *question),
            Mail::ErrandDone(ticket, report) => self.router.on_errand_done(ticket, report),
            Mail::Packet(packet) => self.router.on_packet(&packet),
            Mail::Nats(is_connected) => self.router.on_nats(is_connected),
            Mail::Name(question) => {
                if let Some(storage) = &self.workers.storage {
                    storage.ask(question);
                }
            }
            Mail::Reload(settings, reply) => {
                self.router.reload(&settings);
                let _ = reply.send(());
            }
            Mail::Stop(stop) => self.stopping = Some(stop),
        }
    }

    /// Does all that the router has asked for, and all that follows from it.
    fn carry_out(&mut self) {
        loop {
            let performed_any = self.perform_effects();
            self.workers.connections.flush_urgent();
            let dropped = self.workers.connections.take_dropped();
            if !performed_any && dropped.is_empty() {
                return;
            }
            for peer in dropped {
                self.router.on_socket(peer, SocketEvent::Closed);
            }
        }
    }

    /// Says whether there were any.
    fn perform_effects(&mut self) -> bool {
        self.router.take_effects(&mut self.effects);
        let any = !self.effects.is_empty();
        for effect in self.effects.drain(..) {
            if let Some(answer) = self.workers.perform(effect) {
                self.router.on_storage(answer);
            }
        }
        any
    }

    fn has_backlog(&self) -> bool {
        !self.requests.is_empty() || self.workers.connections.has_backlog()
    }

    fn timers_due_at(&self) -> u64 {
        let next = self.router.next_deadline().min(self.workers.connections.next_deadline().unwrap_or(u64::MAX));
        next.next_multiple_of(TIMER_GRID_MS)
    }

    fn set_alarm(&self, alarm: Pin<&mut Sleep>) {
        let at = self.clock.instant_of(self.timers_due_at());
        if alarm.deadline() != at {
            alarm.reset(at);
        }
    }

    /// Nobody is told that their match is saved until it is.
    async fn stop(mut self, stop: Stop, mut mail: mpsc::Receiver<Mail>) -> (Result<(), Error>, JoinSet<()>) {
        self.workers.metrics.refusal_log.sum_up();
        if self.router.members().is_cluster() {
            *self.workers.metrics.readiness() = Readiness::Stopping;
        }
        self.router.save();
        self.carry_out();
        let (mut saved, mut roster) = (Ok(()), None);
        if let Some(storage) = self.workers.storage.take() {
            let mut finishing = pin!(storage.finish(self.router.server()));
            (saved, roster) = loop {
                tokio::select! {
                    biased;
                    Some(letter) = mail.recv() => {
                        if let Mail::Storage(answer) = letter && matches!(*answer, Answer::Saved(..)) {
                            self.router.on_storage(*answer);
                        }
                    }
                    outcome = &mut finishing => break outcome,
                }
            };
        }
        for effect in self.router.stop(stop, saved.is_ok(), roster) {
            self.workers.perform(effect);
        }
        if let Some(nats) = self.workers.nats {
            nats.close().await;
        }
        (saved, self.workers.connections.into_closing())
    }
}
