//! The rooms of this process: their timers, their journal, and the guard that keeps a panic inside one of them.

mod duel;
mod journaling;
mod match_clock;
mod mover;
mod room;
mod royale;
mod spectator_count;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use tileduel_shared::Update;

use crate::events::{
    BotJob, Counted, Envelope, GatewayToRoom, History, IdMap, LobbyToRoom, Opening, Outbox, RoomId, RoomToLobby, Saved,
    StorageHealth,
};
use crate::limits::Limits;
use duel::DuelRoom;
use journaling::Journaling;
use room::{Context, Room};
use royale::RoyaleRoom;

/// How often the journal and the lobby hear how the live matches stand.
const REPORT_EVERY_MS: u64 = 500;

struct Slot {
    room: Box<dyn Room>,
    /// The earliest of the timers that are set for this room.
    wake_at: Option<u64>,
}

pub(crate) struct Rooms {
    rooms: IdMap<RoomId, Slot>,
    /// A timer is never removed. One that is not a room's `wake_at` is passed over.
    timers: BinaryHeap<Reverse<(u64, RoomId)>>,
    report_at: u64,
    journaling: Journaling,
    storage: StorageHealth,
    longest_pause_ms: u64,
    /// Lent to each room in turn, so that a move allocates no list of updates.
    updates: Vec<Update>,
}

impl Rooms {
    pub fn new(limits: &Limits, storage: StorageHealth) -> Rooms {
        Rooms {
            rooms: IdMap::default(),
            timers: BinaryHeap::new(),
            report_at: REPORT_EVERY_MS,
            journaling: Journaling::new(),
            storage,
            longest_pause_ms: u64::from(limits.pause_seconds.get()) * 1000,
            updates: Vec::new(),
        }
    }

    pub fn set_limits(&mut self, limits: &Limits) {
        self.longest_pause_ms = u64::from(limits.pause_seconds.get()) * 1000;
    }

    pub fn count(&self) -> usize {
        self.rooms.len()
    }

    pub fn on_gateway(&mut self, id: RoomId, command: GatewayToRoom, out: &mut Outbox) {
        self.guarded(id, out, |room, context| room.on_gateway(command, context));
    }

    pub fn on_lobby(&mut self, id: RoomId, command: LobbyToRoom, out: &mut Outbox) {
        match command {
            LobbyToRoom::Open(opening, None) => {
                self.open(id, new_room(id, *opening, None, out.now), |room, context| room.start(context), out)
            }
            LobbyToRoom::Open(opening, Some(history)) => self.restore(id, *opening, &history, new_room, out),
            LobbyToRoom::Close => {
                self.rooms.remove(&id);
            }
            command => self.guarded(id, out, |room, context| room.on_lobby(command, context)),
        }
    }

    fn open(&mut self, id: RoomId, room: Box<dyn Room>, first_step: fn(&mut dyn Room, &mut Context), out: &mut Outbox) {
        self.rooms.insert(id, Slot { room, wake_at: None });
        out.room_to_lobby(id, RoomToLobby::Opened);
        self.guarded(id, out, first_step);
    }

    /// Opens the room that `play_back` makes of a history. If that panics the match ends unrated, so that no later start meets it.
    fn restore(&mut self, id: RoomId, opening: Opening, history: &History, play_back: NewRoom, out: &mut Outbox) {
        let now = out.now;
        match catch_unwind(|| play_back(id, opening.clone(), Some(history), now)) {
            Ok(room) => self.open(id, room, |room, context| room.resume(context), out),
            Err(_) => {
                tracing::error!(id = %opening.info.id, "a match cannot be restored; it ends unrated");
                out.count(Counted::RoomFault);
                self.open(id, new_room(id, opening, None, now), |room, context| room.end_by_fault(context), out);
            }
        }
    }

    /// The server has stood still since `since`.
    pub fn on_stall(&mut self, since: u64, out: &mut Outbox) {
        self.for_each_room(out, |room, context| room.on_stall(since, context));
    }

    pub fn announce_unsaved(&mut self, out: &mut Outbox) {
        self.for_each_room(out, |room, context| room.announce_unsaved(context));
    }

    fn for_each_room(&mut self, out: &mut Outbox, step: impl Fn(&mut dyn Room, &mut Context)) {
        for id in Vec::from_iter(self.rooms.keys().copied()) {
            self.guarded(id, out, &step);
        }
    }

    /// A bot has chosen its move.
    pub fn on_bot(&mut self, job: BotJob, out: &mut Outbox) {
        self.guarded(job.room, out, |room, context| room.on_bot(job, context));
    }

    /// The database has a result. The lobby hears of it even if its room has closed or moved on.
    pub fn on_saved(&mut self, id: RoomId, saved: Saved, out: &mut Outbox) {
        if self.rooms.get(&id).is_some_and(|slot| slot.room.match_id() == saved.id) {
            self.guarded(id, out, |room, context| room.on_saved(saved, context));
        } else {
            out.room_to_lobby(id, RoomToLobby::Saved(saved, [None; 2]));
        }
    }

    pub fn on_storage_health(&mut self, health: StorageHealth) {
        self.storage = health;
    }

    pub fn on_journal_lost(&mut self) {
        self.journaling = Journaling::new();
    }

    pub fn next_deadline(&self) -> u64 {
        match self.timers.peek() {
            Some(&Reverse((at, _))) => at.min(self.report_at),
            None => self.report_at,
        }
    }

    /// Does all that is due.
    pub fn advance(&mut self, out: &mut Outbox) {
        while let Some(&Reverse((at, id))) = self.timers.peek()
            && at <= out.now
        {
            self.timers.pop();
            if let Some(slot) = self.rooms.get_mut(&id)
                && slot.wake_at == Some(at)
            {
                slot.wake_at = None;
                self.guarded(id, out, |room, context| room.tick(context));
            }
        }
        if self.report_at <= out.now {
            self.report_at = out.now + REPORT_EVERY_MS;
            let standings: Vec<_> = self.rooms.values().filter_map(|slot| slot.room.standing(out.now)).collect();
            if !standings.is_empty() {
                out.envelopes.push_back(Envelope::Standings(standings));
            }
            self.write_journal(out);
        }
    }

    /// Saves every live match whole.
    pub fn save(&mut self, out: &mut Outbox) {
        self.journaling.ask_for_checkpoint();
        self.write_journal(out);
    }

    fn write_journal(&mut self, out: &mut Outbox) {
        if self.storage != StorageHealth::Absent {
            self.journaling.write(self.rooms.values_mut().map(|slot| &mut slot.room), out);
        }
    }

    /// Runs one step of a room, and sets its next timer. A panic ends its match, unrated, and nothing else.
    fn guarded(&mut self, id: RoomId, out: &mut Outbox, step: impl FnOnce(&mut dyn Room, &mut Context)) {
        let Some(slot) = self.rooms.get_mut(&id) else { return };
        let mut context =
            Context { out, storage: self.storage, longest_pause_ms: self.longest_pause_ms, updates: &mut self.updates };
        let mut outcome = attempt(&mut *slot.room, &mut context, step);
        if outcome.is_err() {
            tracing::error!(id = %slot.room.match_id(), "a room panicked; its match ends unrated");
            context.out.count(Counted::RoomFault);
            context.updates.clear();
            if slot.room.is_live() {
                outcome = attempt(&mut *slot.room, &mut context, |room, context| room.end_by_fault(context));
            }
        }
        match outcome {
            Ok(Some(due)) if slot.wake_at.is_none_or(|at| due < at) => {
                slot.wake_at = Some(due);
                self.timers.push(Reverse((due, id)));
            }
            Ok(_) => {}
            Err(_) => {
                self.rooms.remove(&id);
                out.room_to_lobby(id, RoomToLobby::Failed);
            }
        }
    }
}

type NewRoom = fn(RoomId, Opening, Option<&History>, u64) -> Box<dyn Room>;

fn new_room(id: RoomId, opening: Opening, history: Option<&History>, now: u64) -> Box<dyn Room> {
    if opening.is_royale() {
        Box::new(RoyaleRoom::new(id, opening, history, now))
    } else {
        Box::new(DuelRoom::new(id, opening, history, now))
    }
}

/// Gives the room's next deadline, unless it panics.
fn attempt(
    room: &mut dyn Room,
    context: &mut Context,
    step: impl FnOnce(&mut dyn Room, &mut Context),
) -> std::thread::Result<Option<u64>> {
    catch_unwind(AssertUnwindSafe(|| {
        step(room, context);
        room.deadline()
    }))
}
