//! A room's two seats: who has left, who wants a rematch, and what the gateway knows of each.

use tileduel_shared::protocol::ErrorCode;
use tileduel_shared::{Side, Sides};

use crate::events::{Refusal, SeatState};

pub(super) enum RematchOffer {
    First,
    Repeated,
    Agreed,
}

pub(super) struct Seats {
    /// The player has gone for good.
    pub left: Sides<bool>,
    wants_rematch: Sides<bool>,
    reported: Sides<Option<SeatState>>,
}

impl Seats {
    pub fn new(left: Sides<bool>) -> Seats {
        Seats { left, wants_rematch: Sides::default(), reported: Sides::default() }
    }

    /// A built-in bot always wants to play again.
    pub fn begin_match(&mut self, built_in: Sides<bool>) {
        self.wants_rematch = built_in;
    }

    pub fn offer_rematch(&mut self, side: Side) -> Result<RematchOffer, Refusal> {
        if self.left[side.other()] {
            return Err(Refusal::new(ErrorCode::NotFound, "your opponent has left"));
        }
        if self.wants_rematch[side] {
            return Ok(RematchOffer::Repeated);
        }
        self.wants_rematch[side] = true;
        Ok(if self.wants_rematch[side.other()] { RematchOffer::Agreed } else { RematchOffer::First })
    }

    pub fn have_agreed(&self) -> bool {
        self.wants_rematch.0 == [true; 2]
    }

    /// The seat has a new peer, of whom the gateway has been told nothing.
    pub fn forget_report(&mut self, side: Side) {
        self.reported[side] = None;
    }

    /// Says whether a state is news to the gateway.
    pub fn report(&mut self, side: Side, state: SeatState) -> bool {
        self.reported[side].replace(state) != Some(state)
    }
}
