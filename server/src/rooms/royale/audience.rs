//! Who hears a Royale: each player their own side at once, and everyone the other sides at the crowd's pace.

use tileduel_shared::Event;
use tileduel_shared::protocol::{RoyaleUpdate, ServerMessage};

use crate::events::{Outbox, PeerId, RoomId, RoomToGateway, SeatState};
use crate::rooms::spectator_count::{SpectatorCount, next_crowd_time};

#[derive(Default)]
struct Seat {
    peer: Option<PeerId>,
    /// What the gateway has been told of this peer's seat.
    reported: Option<SeatState>,
    /// The update that waits for the others.
    newest: Option<RoyaleUpdate>,
    /// A cascade has a board for each step, so it takes up two of its side's turns. The next is not before this.
    rests_until: u64,
}

pub(super) struct Audience {
    room: RoomId,
    seats: Vec<Seat>,
    pub spectators: SpectatorCount,
    /// When the updates that wait are sent.
    newest_at: Option<u64>,
}

impl Audience {
    pub fn new(room: RoomId, sides: usize) -> Audience {
        let seats = std::iter::repeat_with(Seat::default).take(sides).collect();
        Audience { room, seats, spectators: SpectatorCount::default(), newest_at: None }
    }

    pub fn side_of(&self, peer: PeerId) -> Option<usize> {
        self.seats.iter().position(|seat| seat.peer == Some(peer))
    }

    pub fn peer(&self, side: usize) -> Option<PeerId> {
        self.seats[side].peer
    }

    pub fn set_peer(&mut self, side: usize, peer: Option<PeerId>) {
        self.seats[side].peer = peer;
        self.seats[side].reported = None;
    }

    pub fn players(&self) -> Vec<PeerId> {
        self.seats.iter().filter_map(|seat| seat.peer).collect()
    }

    /// Tells the gateway, if this is news to it.
    pub fn report_seat(&mut self, side: usize, state: SeatState, out: &mut Outbox) {
        let seat = &mut self.seats[side];
        if let Some(peer) = seat.peer
            && seat.reported.replace(state) != Some(state)
        {
            out.room_to_gateway(self.room, RoomToGateway::SeatChanged(peer, state));
        }
    }

    pub fn tell_player(&self, side: usize, message: ServerMessage, out: &mut Outbox) {
        if let Some(peer) = self.peer(side) {
            let players = [Some(peer), None];
            out.room_to_gateway(self.room, RoomToGateway::Show { players, spectators: false, message });
        }
    }

    pub fn tell_spectators(&self, message: ServerMessage, spared: Vec<PeerId>, out: &mut Outbox) {
        let players = Vec::new();
        out.room_to_gateway(self.room, RoomToGateway::ShowMany { players, spectators: true, spared, message });
    }

    pub fn tell_all(&self, message: ServerMessage, spared: Vec<PeerId>, out: &mut Outbox) {
        let players = self.players();
        out.room_to_gateway(self.room, RoomToGateway::ShowMany { players, spectators: true, spared, message });
    }

    pub fn show(&mut self, update: RoyaleUpdate, out: &mut Outbox) {
        let side = usize::from(update.side);
        self.tell_player(side, ServerMessage::RoyaleUpdate(update.clone()), out);
        self.seats[side].newest = Some(update);
        self.newest_at.get_or_insert(next_crowd_time(out.now));
    }

    /// Sends the others a side's update, if one waits.
    pub fn catch_up_on(&mut self, side: usize, out: &mut Outbox) {
        if let Some(update) = self.seats[side].newest.take() {
            self.tell_all(ServerMessage::RoyaleUpdate(update), Vec::from_iter(self.peer(side)), out);
        }
    }

    pub fn catch_up(&mut self, out: &mut Outbox) {
        self.newest_at = None;
        for side in 0..self.seats.len() {
            self.catch_up_on(side, out);
        }
    }

    /// Sends the updates whose turn it is.
    fn take_turn(&mut self, out: &mut Outbox) {
        let next_turn = next_crowd_time(out.now);
        self.newest_at = None;
        for side in 0..self.seats.len() {
            let seat = &mut self.seats[side];
            let Some(update) = &seat.newest else { continue };
            if out.now < seat.rests_until {
                self.newest_at = Some(next_turn);
                continue;
            }
            if update.events.iter().any(|event| matches!(event, Event::Cascade { .. })) {
                seat.rests_until = next_crowd_time(next_turn);
            }
            self.catch_up_on(side, out);
        }
    }

    pub fn deadline(&self) -> Option<u64> {
        [self.newest_at, self.spectators.deadline()].into_iter().flatten().min()
    }

    pub fn tick(&mut self, out: &mut Outbox) {
        if self.newest_at.is_some_and(|at| at <= out.now) {
            self.take_turn(out);
        }
        if let Some(count) = self.spectators.take_due(out.now) {
            self.tell_all(count, Vec::new(), out);
        }
    }
}
