//! Refusals in the log, thinned out so that a flood cannot fill it: the first of a kind at once, and the rest as a count.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::events::Refused;
use crate::network::network_of;

/// How often the counts are written, after which every refusal is a first again.
pub(crate) const SUM_UP_EVERY_MS: u64 = 60_000;
/// The most kinds that are told apart in that time: from one address, and in all.
const KINDS_AN_ADDRESS: usize = 20;
const KINDS: usize = 100;

#[derive(Default)]
struct Round {
    /// Each first, and how many like it have followed.
    kinds: Vec<(Refused, u64)>,
    others: u64,
}

#[derive(Default)]
pub(crate) struct RefusalLog(Mutex<Round>);

impl RefusalLog {
    fn round(&self) -> MutexGuard<'_, Round> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn note(&self, refused: Refused) {
        let mut round = self.round();
        if let Some((_, repeats)) = round.kinds.iter_mut().find(|(first, _)| *first == refused) {
            *repeats += 1;
            return;
        }
        let network = refused.address.map(network_of);
        let from_there = round.kinds.iter().filter(|(first, _)| first.address.map(network_of) == network).count();
        if from_there >= KINDS_AN_ADDRESS || round.kinds.len() >= KINDS {
            round.others += 1;
            return;
        }
        write(&refused, None);
        round.kinds.push((refused, 0));
    }

    pub fn sum_up(&self) {
        let Round { kinds, others } = std::mem::take(&mut *self.round());
        for (refused, repeats) in kinds.iter().filter(|(_, repeats)| *repeats > 0) {
            write(refused, Some(*repeats));
        }
        if others > 0 {
            tracing::warn!(times = others, "refused others too");
        }
    }
}

fn write(Refused { name, address, cause }: &Refused, times: Option<u64>) {
    let again = if times.is_some() { " again" } else { "" };
    tracing::warn!(
        name = name.as_deref(),
        address = address.map(tracing::field::display),
        cause = &**cause,
        times,
        "refused{again}"
    );
}
