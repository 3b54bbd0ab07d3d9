//! Opening, reaching and closing rooms. A panic in one ends its match and nothing else.

use std::cmp::Reverse;
use std::panic::{AssertUnwindSafe, catch_unwind};

use tileduel_shared::protocol::ErrorCode;
use tileduel_shared::versus::{Match, Reason, Setup};
use tileduel_shared::{Game, MatchId, Mode, Side, Sides};

use super::{Hub, Out, PeerId, Place, Refusal, RoomId, Timer};
use crate::identity::Account;
use crate::room::{Card, Origin, Room, Seat};
use crate::thinker::Thought;

impl Hub {
    /// A staged room lasts only while it is watched, so it opens with its first `viewer`.
    pub(super) fn open_room(
        &mut self,
        seats: Sides<Seat>,
        (game, mode): (Game, Mode),
        origin: Origin,
        viewer: Option<PeerId>,
    ) -> RoomId {
        let (card, game) = self.deal(game, mode, origin, seats.map(|seat| seat.identity.account), Sides::default());
        let mut room = Room::new(card, game, seats, self.out.now);
        viewer.into_iter().for_each(|viewer| room.gallery.add(viewer));
        let id = self.add_room(room);
        self.with_room(id, Room::start_when_ready);
        id
    }

    fn deal(
        &mut self,
        game: Game,
        mode: Mode,
        origin: Origin,
        accounts: Sides<Option<Account>>,
        tally: Sides<u32>,
    ) -> (Card, Match) {
        let played_at = self.unix_time();
        let rated = origin == Origin::Paired && self.spent_pairs.may_be_rated(accounts, played_at);
        let card = Card { id: MatchId::random(&mut self.chance.rng()), origin, rated, played_at, tally };
        // 53 bits, which JSON numbers hold exactly in every language.
        let seed = self.chance.rng().next_u64() >> 11;
        (card, Match::new(Setup { game, mode, seed }))
    }

    pub(super) fn add_room(&mut self, room: Room) -> RoomId {
        let id = RoomId(self.fresh_id());
        self.rooms.insert(id, Box::new(room));
        self.register(id);
        id
    }

    /// Makes a room's new match and its players findable.
    fn register(&mut self, id: RoomId) {
        let Some(room) = self.rooms.get(&id) else { return };
        self.room_of_match.insert(room.card.id, id);
        for (side, (token, peer)) in
            Side::BOTH.into_iter().zip(room.seats.map(|seat| (seat.token().filter(|_| !seat.left), seat.peer)).0)
        {
            self.seated.extend(token.map(|token| (token, (id, side))));
            if let Some(peer) = peer {
                self.reset_pulse(peer);
                self.set_place(peer, Place::Seated(id, side));
            }
        }
    }

    /// The only way to change a room.
    pub(super) fn with_room<T>(&mut self, id: RoomId, act: impl FnOnce(&mut Room, &mut Out) -> T) -> Option<T> {
        let (room, out) = (self.rooms.get_mut(&id).filter(|_| !self.stopped)?, &mut self.out);
        let (was_live, had_left) = (room.is_live(), room.seats.map(|seat| seat.left));
        let mut deadline = None;
        let mut guarded = |act: &mut dyn FnMut(&mut Room, &mut Out)| {
            catch_unwind(AssertUnwindSafe(|| {
                act(room, out);
                deadline = room.deadline();
            }))
        };
        let (mut act, mut result) = (Some(act), None);
        let failed = guarded(&mut |room, out| result = act.take().map(|act| act(room, out))).is_err();
        let beyond_repair = failed && guarded(&mut end_by_fault).is_err();
        if let Some(at) = deadline.filter(|&at| room.wake_at.is_none_or(|held| at < held)) {
            room.wake_at = Some(at);
            self.timers.push(Reverse((at, Timer::Room(id))));
        }
        let (ended, deserted) = (was_live && !room.is_live(), room.is_deserted());
        for side in Side::BOTH.into_iter().filter(|&side| room.seats[side].left && !had_left[side]) {
            room.seats[side].token().map(|token| self.seated.remove(&token));
        }
        if ended {
            self.note_ending(id);
        }
        if deserted || beyond_repair {
            self.close_room(id);
        }
        result
    }

    pub(super) fn with_seat<T: Default>(
        &mut self,
        id: PeerId,
        act: impl FnOnce(&mut Room, Side, &mut Out) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let Some(&Place::Seated(room, side)) = self.peers.get(&id).map(|peer| &peer.place) else {
            return Err(Refusal::new(ErrorCode::OutOfPlace, "you are not playing a match"));
        };
        self.with_room(room, |room, out| act(room, side, out)).unwrap_or_else(|| Ok(T::default()))
    }

    pub(super) fn wake_room(&mut self, id: RoomId, timer: u64) {
        if self.rooms.get_mut(&id).is_some_and(|room| room.wake_at.take_if(|at| *at == timer).is_some()) {
            self.with_room(id, Room::tick);
        }
    }

    /// A bot has chosen its move.
    pub fn bot_returns(&mut self, thought: Thought) {
        if let Some(&room) = self.room_of_match.get(&thought.id) {
            self.with_room(room, |room, out| room.bot_returns(thought, out));
        }
    }

    pub(super) fn resign(&mut self, id: PeerId, only_unplayed: bool) -> Result<(), Refusal> {
        self.with_seat(id, |room, side, out| {
            if !room.is_live() {
                return Err(Refusal::new(ErrorCode::OutOfPlace, "the match has ended"));
            }
            if only_unplayed && room.game.lanes()[side].has_moved() {
                return Err(Refusal::new(ErrorCode::OutOfPlace, "you have moved, so you can only resign"));
            }
            room.resign(side, out);
            Ok(())
        })
    }

    pub(super) fn rematch(&mut self, id: PeerId) -> Result<(), Refusal> {
        let Some(tally) = self.with_seat(id, Room::offer_rematch)? else { return Ok(()) };
        let Some(&Place::Seated(room_id, _)) = self.peers.get(&id).map(|peer| &peer.place) else { return Ok(()) };
        let Some(room) = self.rooms.get(&room_id) else { return Ok(()) };
        let (setup, last, accounts) = (room.game.setup(), room.card, room.seats.map(|seat| seat.identity.account));
        let (card, game) = self.deal(setup.game, setup.mode, last.origin, accounts, tally);
        self.room_of_match.remove(&last.id);
        self.with_room(room_id, |room, out| room.play_again(card, game, out));
        self.register(room_id);
        Ok(())
    }

    pub(super) fn resync(&mut self, id: PeerId) -> Result<(), Refusal> {
        let (room, side) = match self.peers.get(&id).map(|peer| &peer.place) {
            Some(&Place::Seated(room, side)) => (room, Some(side)),
            Some(&Place::Watching(room)) => (room, None),
            _ => return Err(Refusal::new(ErrorCode::OutOfPlace, "you are not playing or watching a match")),
        };
        self.with_room(room, |room, out| room.introduce(id, side, out));
        Ok(())
    }

    fn note_ending(&mut self, id: RoomId) {
        let Some((room, outcome)) = self.rooms.get(&id).and_then(|room| Some((room, room.outcome()?))) else { return };
        self.out.metrics.matches_ended.add(1);
        let (setup, names) = (room.game.setup(), room.seats.map(|seat| seat.identity.name.clone()));
        let result = outcome.describe(Sides::from_fn(|side| &*names[side]));
        let [first, second] = &names.0;
        tracing::info!(id = %room.card.id, game = setup.game.key(), mode = setup.mode.key(), %first, %second, result, "match ended");
        for (seat, lane) in room.seats.iter().zip(room.game.lanes().iter()) {
            match seat.token().filter(|_| room.card.origin == Origin::Paired) {
                Some(token) if !outcome.reason.is_abort() => self.pairing.note_played(token),
                Some(token) if lane.is_done() && !lane.has_moved() => self.pairing.note_abort(token, self.out.now),
                _ => {}
            }
        }
    }

    fn close_room(&mut self, id: RoomId) {
        let Some(room) = self.rooms.remove(&id) else { return };
        self.room_of_match.remove(&room.card.id);
        for token in room.seats.iter().filter(|seat| !seat.left).filter_map(Seat::token) {
            self.seated.remove(&token);
        }
        for &peer in room.seats.iter().filter_map(|seat| seat.peer.as_ref()).chain(room.gallery.peers()) {
            self.dismiss(peer, Refusal::new(ErrorCode::Unavailable, "the server failed in this match"));
        }
    }
}

fn end_by_fault(room: &mut Room, out: &mut Out) {
    tracing::error!(id = %room.card.id, "a room panicked; its match ends unrated");
    out.metrics.room_faults.add(1);
    out.updates.clear();
    assert!(room.is_live(), "the room failed with no match left to end");
    room.cut_short(Reason::Fault, out);
}
