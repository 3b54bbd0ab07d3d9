//! The rooms of this process: their timers, their journal, and the guard that keeps a panic inside one of them.

mod attendance;
mod duel;
mod journaling;
mod match_clock;
mod mover;
mod room;
mod royale;
mod spectator_count;
#[cfg(test)]
mod tests;

use std::panic::{AssertUnwindSafe, catch_unwind};

use tileduel_shared::Update;

use crate::events::{
    BotJob, Counted, Envelope, GatewayToRoom, History, IdMap, LobbyToRoom, Members, Opening, Outbox, PeerId, Report,
    RoomId, RoomToLobby, Saved, ServerId, StorageHealth,
};
use crate::limits::Limits;
use crate::prefetch::{Footprint, prefetch};
use crate::timers::Timers;
use attendance::Attendance;
use duel::DuelRoom;
use journaling::Journaling;
use room::{Context, Room};
use royale::RoyaleRoom;

/// How often the journal and the lobby hear how the live matches stand.
const REPORT_EVERY_MS: u64 = 500;
/// With more rooms than this they take turns to tell the lobby their scores, as it hears those of every server.
const STANDINGS_AT_A_TIME: usize = 1_000;
const ROOMS_AHEAD: usize = 4;
/// A match that an outage has held up for this long is called off a minute later, and counts for nobody.
const LONGEST_HOLD_MS: u64 = 600_000;

struct Slot {
    room: Box<dyn Room>,
    /// The earliest of the timers that are set for this room.
    wake_at: Option<u64>,
    attendance: Attendance,
    held_since: Option<u64>,
}

pub(crate) struct Rooms {
    rooms: IdMap<RoomId, Slot>,
    /// One that is not a room's `wake_at` is passed over.
    timers: Timers<RoomId>,
    report_at: u64,
    reports: u64,
    last_number: u64,
    journaling: Journaling,
    storage: StorageHealth,
    longest_pause_ms: u64,
    /// The server is stopping, and has written its last journal. A match that began now would be lost.
    pub is_closed: bool,
    /// Lent to each room in turn, so that a move allocates no list of updates.
    updates: Vec<Update>,
}

impl Rooms {
    pub fn new(limits: &Limits, storage: StorageHealth) -> Rooms {
        Rooms {
            rooms: IdMap::default(),
            timers: Timers::new(),
            report_at: REPORT_EVERY_MS,
            reports: 0,
            last_number: 0,
            journaling: Journaling::new(),
            storage,
            longest_pause_ms: u64::from(limits.pause_seconds.get()) * 1000,
            is_closed: false,
            updates: Vec::new(),
        }
    }

    pub fn set_limits(&mut self, limits: &Limits) {
        self.longest_pause_ms = u64::from(limits.pause_seconds.get()) * 1000;
    }

    pub fn count(&self) -> usize {
        self.rooms.len()
    }

    /// The servers on which a room has spectators.
    pub fn watching(&self, id: RoomId) -> impl Iterator<Item = ServerId> {
        self.rooms.get(&id).into_iter().flat_map(|slot| slot.attendance.watching())
    }

    /// Notes what a player's move uses, and gives their opponent.
    pub fn trace(&self, id: RoomId, peer: PeerId, footprint: &mut Footprint) -> Option<PeerId> {
        let entry @ (_, slot) = self.rooms.get_key_value(&id)?;
        footprint.add_entry(entry);
        footprint.add(&*slot.room);
        slot.room.trace(peer, footprint)
    }

    pub fn on_gateway(&mut self, id: RoomId, mut command: GatewayToRoom, out: &mut Outbox) {
        match &mut command {
            GatewayToRoom::Connect { peer, seat, admission, .. } => {
                let Some(slot) = self.rooms.get_mut(&id) else { return };
                if !slot.attendance.seat(*seat, *peer, *admission) {
                    return;
                }
            }
            // A room hears only of the sum.
            GatewayToRoom::Spectators(server, count) => {
                *count = self.rooms.get_mut(&id).map_or(0, |slot| slot.attendance.count_spectators(*server, *count));
            }
            _ => {}
        }
        self.guarded(id, out, |room, context| room.on_gateway(command, context));
    }

    pub fn on_lobby(&mut self, id: RoomId, command: LobbyToRoom, out: &mut Outbox) {
        match command {
            LobbyToRoom::Open(..) if self.is_closed => {}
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

    fn open(
        &mut self,
        id: RoomId,
        room: Box<dyn Room>,
        first_step: impl FnOnce(&mut dyn Room, &mut Context),
        out: &mut Outbox,
    ) {
        self.last_number = self.last_number.max(id.number());
        self.rooms.insert(id, Slot { room, wake_at: None, attendance: Attendance::default(), held_since: None });
        out.room_to_lobby(id, RoomToLobby::Opened);
        self.guarded(id, out, first_step);
    }

    /// Opens the room that `play_back` makes of a history. If that panics the match ends unrated, so that no later start meets it.
    fn restore(&mut self, id: RoomId, opening: Opening, history: &History, play_back: NewRoom, out: &mut Outbox) {
        let now = out.now;
        match catch_unwind(|| play_back(id, opening.clone(), Some(history), now)) {
            Ok(room) => match history.ending.clone() {
                Some(ending) => self.open(id, room, |room, context| room.resume_at_end(ending, context), out),
                None => self.open(id, room, |room, context| room.resume(context), out),
            },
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

    /// A server has come or gone, fallen silent or answered again.
    pub fn on_members(&mut self, out: &mut Outbox) {
        for id in Vec::from_iter(self.rooms.keys().copied()) {
            self.drop_those_of_lost_servers(id, out);
            self.hold_or_release(id, out);
        }
    }

    /// The match is held first, so that it waits for these players and does not count them as down.
    fn drop_those_of_lost_servers(&mut self, id: RoomId, out: &mut Outbox) {
        let Some(slot) = self.rooms.get_mut(&id) else { return };
        let peers = slot.attendance.take_lost_players(&out.members);
        let servers = Vec::from_iter(slot.attendance.watching().filter(|&server| !out.members.has(server)));
        if slot.room.players_in().iter().flatten().any(|peer| peers.contains(peer)) {
            slot.held_since.get_or_insert(out.now);
            self.guarded(id, out, |room, context| room.hold(context));
        }
        for peer in peers {
            self.on_gateway(id, GatewayToRoom::Disconnect(peer), out);
        }
        for server in servers {
            self.on_gateway(id, GatewayToRoom::Spectators(server, 0), out);
        }
    }

    fn hold_or_release(&mut self, id: RoomId, out: &mut Outbox) {
        let Some(slot) = self.rooms.get_mut(&id) else { return };
        if !slot.room.players_in().into_iter().any(|peer| may_be_cut_off(peer, &out.members)) {
            if slot.held_since.take().is_some() {
                self.guarded(id, out, |room, context| room.release(context));
            }
        } else if out.now < *slot.held_since.get_or_insert(out.now) + LONGEST_HOLD_MS {
            self.guarded(id, out, |room, context| room.hold(context));
        }
    }

    /// Tells a new lobby of every room, as the last of this server's report.
    pub fn report(&self, out: &mut Outbox) {
        let own = out.members.own;
        for slot in self.rooms.values() {
            let report = Report::Room(Box::new(slot.room.report(out)));
            out.envelopes.push_back(Envelope::Report(own, report));
        }
        out.envelopes.push_back(Envelope::Report(own, Report::Done { last_room: self.last_number }));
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

    /// The server has lost its lease, and its rooms with it.
    pub fn forget_all(&mut self) {
        self.rooms.clear();
        self.journaling = Journaling::new();
    }

    pub fn on_storage_health(&mut self, health: StorageHealth) {
        self.storage = health;
    }

    pub fn on_journal_lost(&mut self) {
        self.journaling = Journaling::new();
    }

    pub fn next_deadline(&self) -> u64 {
        self.timers.next_deadline().map_or(self.report_at, |at| at.min(self.report_at))
    }

    /// Does all that is due.
    pub fn advance(&mut self, out: &mut Outbox) {
        while let Some((at, id)) = self.timers.take_due(out.now) {
            if let Some(slot) = self.rooms.get_mut(&id)
                && slot.wake_at == Some(at)
            {
                slot.wake_at = None;
                self.guarded(id, out, |room, context| room.tick(context));
            }
        }
        if self.report_at <= out.now {
            self.report_at = out.now + REPORT_EVERY_MS;
            if !out.members.unreachable.is_empty() {
                self.on_members(out);
            }
            let turns = self.rooms.len().div_ceil(STANDINGS_AT_A_TIME) as u64;
            self.reports += 1;
            let due = self.rooms.iter().filter(|(id, _)| id.number() % turns == self.reports % turns);
            let standings: Vec<_> =
                prefetching(due.map(|(_, slot)| slot)).filter_map(|room| room.standing(out.now)).collect();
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
        if self.storage != StorageHealth::Absent && out.members.lobby().is_some() {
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
                self.timers.set(due, id);
            }
            Ok(_) => {}
            Err(_) => {
                self.rooms.remove(&id);
                out.room_to_lobby(id, RoomToLobby::Failed);
            }
        }
    }
}

/// Gives each room once the next few have been asked for.
fn prefetching<'a>(slots: impl Iterator<Item = &'a Slot> + Clone) -> impl Iterator<Item = &'a dyn Room> {
    let mut ahead = slots.clone().skip(ROOMS_AHEAD);
    slots.map(move |slot| {
        if let Some(later) = ahead.next() {
            prefetch(&*later.room);
        }
        &*slot.room
    })
}

/// A player who has no connection may be trying to come back by way of any server.
fn may_be_cut_off(peer: Option<PeerId>, members: &Members) -> bool {
    match peer {
        Some(peer) => members.unreachable.contains(&peer.server()),
        None => !members.unreachable.is_empty(),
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
