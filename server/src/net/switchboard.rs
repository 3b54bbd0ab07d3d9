//! The one task that owns every WebSocket and the hub, so that a move crosses no channel and takes no lock.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use tileduel_shared::Side;
use tileduel_shared::protocol::{self, ClientMessage, Encoding, ErrorCode, ServerMessage};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{Instant, Sleep};
use tokio_tungstenite::tungstenite::{Error, Message};

use super::Mail;
use super::wire::{self, ReadyList, Wire};
use crate::Limits;
use crate::hub::{Effect, Hub, IdMap, PeerId, Recipients, Refusal};
use crate::limits::{Limit, Rate};
use crate::storage::Storage;
use crate::thinker::Thought;

/// How many frames one peer gets read before the others have their turn.
const FRAMES_A_TURN: usize = 16;
const MAIL_A_TURN: usize = 32;
/// How many spectators are written to between looks at the players' sockets.
const CROWD_A_TURN: usize = 32;
/// Timers fire on this grid, so that thousands of rooms share a few wake-ups.
const TIMER_GRID_MS: u64 = 10;
/// Anything but a move or a ping is more work, and counts as this many messages.
const REQUEST_COST: u64 = 4;

pub(crate) struct Switchboard {
    hub: Hub,
    limits: Limits,
    storage: Option<Storage>,
    thinker: mpsc::UnboundedSender<Thought>,
    started: Instant,
    now: u64,
    wires: IdMap<PeerId, Box<Wire>>,
    ready: Arc<ReadyList>,
    effects: Vec<Effect>,
    flush_now: Vec<PeerId>,
    flush_later: VecDeque<PeerId>,
    /// When each wire that is over its rate is read again.
    paused: BinaryHeap<Reverse<(u64, PeerId)>>,
    closing: JoinSet<()>,
}

impl Switchboard {
    pub fn new(hub: Hub, limits: Limits, storage: Option<Storage>, thinker: mpsc::UnboundedSender<Thought>) -> Self {
        Self {
            hub,
            limits,
            storage,
            thinker,
            started: Instant::now(),
            now: 0,
            wires: IdMap::default(),
            ready: Arc::default(),
            effects: Vec::new(),
            flush_now: Vec::new(),
            flush_later: VecDeque::new(),
            paused: BinaryHeap::new(),
            closing: JoinSet::new(),
        }
    }

    /// Serves until `shutdown`, then stops the hub. Gives the tasks that are saying goodbye to its peers.
    pub async fn run(mut self, mut inbox: mpsc::Receiver<Mail>, shutdown: impl Future<Output = ()>) -> JoinSet<()> {
        let (mut shutdown, mut alarm) = (pin!(shutdown), pin!(tokio::time::sleep_until(self.started)));
        let (mut mail, mut ready) = (Vec::new(), Vec::new());
        loop {
            let work = std::future::poll_fn(|context| {
                self.ready.switchboard.register(context.waker());
                let has_mail = inbox.poll_recv_many(context, &mut mail, MAIL_A_TURN).is_ready();
                match shutdown.as_mut().poll(context) {
                    Poll::Ready(()) => Poll::Ready(true),
                    _ if has_mail || self.has_backlog() || alarm.as_mut().poll(context).is_ready() => {
                        Poll::Ready(false)
                    }
                    _ => Poll::Pending,
                }
            });
            let stop = work.await;
            self.now = self.started.elapsed().as_millis() as u64;
            // Sockets come before timers, so that after a stall of ours a move that came in time still counts.
            self.hub.set_clock(self.now);
            std::mem::swap(&mut ready, &mut *self.ready.peers());
            ready.drain(..).for_each(|peer| self.serve(peer));
            for letter in mail.drain(..) {
                self.open(letter).await;
            }
            self.hub.advance(self.now);
            if stop {
                self.hub.stop();
                self.carry_out();
                return self.closing;
            }
            self.carry_out();
            self.serve_crowd();
            self.set_alarm(alarm.as_mut());
            while self.closing.try_join_next().is_some() {}
            if self.has_backlog() || !inbox.is_empty() {
                tokio::task::yield_now().await;
            }
        }
    }

    fn has_backlog(&self) -> bool {
        !self.flush_later.is_empty() || !self.ready.peers().is_empty()
    }

    fn set_alarm(&mut self, alarm: Pin<&mut Sleep>) {
        while let Some(&Reverse((at, peer))) = self.paused.peek()
            && at <= self.now
        {
            self.paused.pop();
            if let Some(wire) = self.wires.get_mut(&peer) {
                wire.paused = false;
                wire.waker.wake_by_ref();
            }
        }
        let next = self.hub.next_deadline().into_iter().chain(self.paused.peek().map(|Reverse((at, _))| *at)).min();
        let at = self.started + Duration::from_millis(next.unwrap_or(self.now).next_multiple_of(TIMER_GRID_MS));
        if alarm.deadline() != at {
            alarm.reset(at);
        }
    }

    async fn open(&mut self, letter: Mail) {
        match letter {
            Mail::Socket(transport, already_read, pass) => {
                let socket = wire::socket(transport, already_read, self.limits).await;
                let peer = self.hub.connect(pass.address());
                self.wires.insert(peer, Box::new(Wire::new(socket, peer, pass, self.ready.clone())));
                self.serve(peer);
            }
            Mail::Answer(answer) => self.hub.answer(*answer),
            Mail::Thought(thought) => self.hub.bot_returns(*thought),
            Mail::Lobby(reply) => drop(reply.send(self.hub.lobby())),
            Mail::Admin(command, reply) => drop(reply.send(self.hub.administer(command))),
        }
    }

    /// Reads what a socket has, and answers it at once. What that brings for others goes out at the end of the turn.
    fn serve(&mut self, peer: PeerId) {
        self.wires.get(&peer).into_iter().for_each(|wire| wire.answer_bell());
        let mut frames = 0;
        while let Some(wire) = self.wires.get_mut(&peer).filter(|wire| !wire.paused) {
            if frames == FRAMES_A_TURN {
                wire.waker.wake_by_ref();
                break;
            }
            frames += 1;
            match wire.read() {
                Poll::Pending => break,
                Poll::Ready(Some(Ok(frame))) if !frame.is_close() => self.take_frame(peer, &frame),
                Poll::Ready(ending) => {
                    self.hang_up(peer, ending.and_then(Result::err));
                    break;
                }
            }
        }
        self.perform_effects();
        self.flush(peer);
    }

    fn take_frame(&mut self, peer: PeerId, frame: &Message) {
        self.hub.hear(peer);
        let (bytes, encoding): (&[u8], _) = match frame {
            Message::Text(text) => (text.as_bytes(), Encoding::Json),
            Message::Binary(bytes) => (bytes, Encoding::Binary),
            _ => return self.meter(peer, None, 1),
        };
        let message = protocol::decode(bytes, encoding);
        let is_light = matches!(message, Ok(ClientMessage::Play { .. } | ClientMessage::Ping { .. }));
        self.meter(peer, Some(encoding), if is_light { 1 } else { REQUEST_COST });
        match message {
            Ok(message) => self.hub.receive(peer, message),
            Err(cause) => match protocol::hello_version(bytes, encoding) {
                Some(version) if version != u64::from(protocol::VERSION) => self.hub.refuse_version(peer, version),
                _ => self.hub.refuse(peer, Refusal::new(ErrorCode::Malformed, format!("that is no message: {cause}"))),
            },
        }
    }

    /// Charges a frame to its sender. One who is over the rate is not read for a while, so nothing is dropped.
    fn meter(&mut self, peer: PeerId, encoding: Option<Encoding>, cost: u64) {
        let Some(wire) = self.wires.get_mut(&peer) else { return };
        wire.encoding = wire.encoding.or(encoding);
        let per = self.limits.messages_per_second.get();
        let rate = Rate { burst: per.saturating_mul(2), per, period_ms: 1000 };
        wire.warned &= !wire.rate.is_full(self.now);
        wire.rate.spend(rate, self.now, cost);
        let wait = wire.rate.wait_ms(rate, self.now);
        if wait > 0 {
            wire.paused = true;
            self.paused.push(Reverse((self.now + wait, peer)));
            if !std::mem::replace(&mut wire.warned, true) {
                self.hub.metrics().refuse(Limit::MessageRate);
                let cause = format!("over {per} messages a second; the rest are delayed, and none is lost");
                self.hub.refuse(peer, Refusal::new(ErrorCode::TooFast, cause));
            }
        }
    }

    fn hang_up(&mut self, peer: PeerId, error: Option<Error>) {
        match error {
            Some(Error::Capacity(_)) => {
                self.hub.metrics().refuse(Limit::MessageBytes);
                let cause = format!("that message is too large: the limit is {} bytes", self.limits.message_bytes);
                self.hub.dismiss(peer, Refusal::new(ErrorCode::TooLarge, cause));
            }
            Some(error @ (Error::Protocol(_) | Error::Utf8(_))) => {
                self.hub.dismiss(peer, Refusal::new(ErrorCode::Malformed, error.to_string()));
            }
            _ => {
                self.hub.disconnect(peer);
                self.close(peer);
            }
        }
    }

    fn close(&mut self, peer: PeerId) {
        if let Some(wire) = self.wires.remove(&peer) {
            self.closing.spawn(wire.close());
        }
    }

    fn drop_wire(&mut self, peer: PeerId) {
        self.wires.remove(&peer);
        self.hub.disconnect(peer);
    }

    /// Does all that the hub has asked for, and all that follows from it.
    fn carry_out(&mut self) {
        while self.perform_effects() || !self.flush_now.is_empty() {
            for index in 0..self.flush_now.len() {
                self.flush(self.flush_now[index]);
            }
            self.flush_now.clear();
        }
    }

    /// Says whether there were any.
    fn perform_effects(&mut self) -> bool {
        let mut effects = std::mem::take(&mut self.effects);
        self.hub.take_effects(&mut effects);
        let any = !effects.is_empty();
        effects.drain(..).for_each(|effect| self.perform(effect));
        self.effects = effects;
        any
    }

    fn perform(&mut self, effect: Effect) {
        match effect {
            Effect::Send(Recipients::Few(peers), message) => self.send(peers.into_iter().flatten(), &message, false),
            Effect::Send(Recipients::Crowd(peers), message) => self.send(peers.iter().copied(), &message, true),
            Effect::Ping(peer) => self.queue(peer, |_| Message::Ping(Default::default()), None, true),
            Effect::Close(peer) => self.close(peer),
            Effect::Think(thought) => drop(self.thinker.send(thought)),
            Effect::Store(job) => {
                if let Some(answer) = self.storage.as_ref().and_then(|storage| storage.submit(job)) {
                    self.hub.answer(answer);
                }
            }
        }
    }

    /// Encodes a message at most once in each encoding, however many get it.
    fn send(&mut self, peers: impl Iterator<Item = PeerId>, message: &ServerMessage, crowd: bool) {
        let skippable =
            if let (ServerMessage::Update(update), true) = (message, crowd) { Some(update.side) } else { None };
        let (mut frames, mut bytes) = ([None, None], 0);
        for peer in peers {
            let frame = |encoding| {
                let frame = frames[encoding as usize].get_or_insert_with(|| frame(message, encoding)).clone();
                bytes += frame.len();
                frame
            };
            self.queue(peer, frame, skippable, crowd);
        }
        self.hub.metrics().sent_bytes.add(bytes);
    }

    fn queue(&mut self, peer: PeerId, frame: impl FnOnce(Encoding) -> Message, skippable: Option<Side>, later: bool) {
        let Some(wire) = self.wires.get_mut(&peer) else { return };
        let frame = frame(wire.encoding.unwrap_or(Encoding::Json));
        if wire.push(frame, skippable) > self.limits.backlog_bytes.get() as usize {
            self.hub.metrics().refuse(Limit::Backlog);
            self.drop_wire(peer);
        } else if !later {
            self.flush_now.push(peer);
        } else if !std::mem::replace(&mut wire.flush_later, true) {
            self.flush_later.push_back(peer);
        }
    }

    fn flush(&mut self, peer: PeerId) {
        if self.wires.get_mut(&peer).is_some_and(|wire| !wire.flush()) {
            self.drop_wire(peer);
        }
    }

    fn serve_crowd(&mut self) {
        for _ in 0..CROWD_A_TURN {
            let Some(peer) = self.flush_later.pop_front() else { break };
            if let Some(wire) = self.wires.get_mut(&peer) {
                wire.flush_later = false;
                self.flush_now.push(peer);
            }
        }
        self.carry_out();
    }
}

fn frame(message: &ServerMessage, encoding: Encoding) -> Message {
    let bytes = protocol::encode(message, encoding);
    match encoding {
        Encoding::Binary => Message::binary(bytes),
        Encoding::Json => Message::text(String::from_utf8(bytes).unwrap_or_default()),
    }
}
