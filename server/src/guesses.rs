//! The limit on wrong guesses at a secret, such as the password or an invite code.

use std::net::IpAddr;

use tileduel_shared::protocol::ErrorCode;

use crate::events::{Outbox, Refusal};
use crate::limits::{AddressBuckets, Limit, Limits, Rate};

pub(crate) struct Guesses(AddressBuckets);

impl Guesses {
    pub fn new(limits: &Limits) -> Guesses {
        Guesses(AddressBuckets::new(Rate::of(limits.guesses_per_minute, 60_000)))
    }

    pub fn set_limit(&mut self, limits: &Limits) {
        self.0.set_rate(Rate::of(limits.guesses_per_minute, 60_000));
    }

    /// Counts a guess if it is wrong. An address that has run out learns nothing, even when it is right.
    pub fn note(&mut self, network: IpAddr, right: bool, out: &mut Outbox) -> Result<(), Refusal> {
        if let Err(wait_ms) = self.0.take(network, out.now) {
            out.count_refusal(Limit::Guesses);
            let cause = format!("too many wrong guesses; try again in {} s", wait_ms.div_ceil(1000));
            return Err(Refusal::new(ErrorCode::TooFast, cause));
        }
        if right {
            self.0.refund(network);
        }
        Ok(())
    }
}
