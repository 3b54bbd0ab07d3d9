//! Thousands of timers, of which only the next few are kept in order. A heap of them all would not stay in the cache.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

const SPAN_MS: u64 = 128;

/// A timer is never removed, so its owner passes over one that no longer holds.
pub(crate) struct Timers<Id> {
    /// All up to the end of `span`. It is empty only if `later` is.
    soon: BinaryHeap<Reverse<(u64, Id)>>,
    span: u64,
    later: BTreeMap<u64, Vec<Reverse<(u64, Id)>>>,
}

impl<Id: Copy + Ord> Timers<Id> {
    pub fn new() -> Timers<Id> {
        Timers { soon: BinaryHeap::new(), span: 0, later: BTreeMap::new() }
    }

    pub fn set(&mut self, at: u64, id: Id) {
        if self.soon.is_empty() {
            self.span = at / SPAN_MS;
        }
        if at / SPAN_MS <= self.span {
            self.soon.push(Reverse((at, id)));
        } else {
            self.later.entry(at / SPAN_MS).or_default().push(Reverse((at, id)));
        }
    }

    pub fn next_deadline(&self) -> Option<u64> {
        self.soon.peek().map(|&Reverse((at, _))| at)
    }

    /// The earliest, if it is due. Of several for one time, that of the lowest id.
    pub fn take_due(&mut self, now: u64) -> Option<(u64, Id)> {
        self.next_deadline().filter(|&at| at <= now)?;
        let Reverse(due) = self.soon.pop()?;
        if self.soon.is_empty()
            && let Some((span, timers)) = self.later.pop_first()
        {
            (self.span, self.soon) = (span, timers.into());
        }
        Some(due)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use tileduel_shared::Rng;

    use super::*;

    #[test]
    fn timers_come_in_order_however_they_are_set() {
        let (mut timers, mut expected, mut rng) = (Timers::new(), BTreeSet::new(), Rng::new(1));
        let mut now = 0;
        for id in 0..5_000 {
            let farthest = [10, 300, 5_000][id % 3];
            let at = now + u64::from(rng.below(farthest));
            timers.set(at, id);
            expected.insert((at, id));
            now += u64::from(rng.below(if id % 500 == 0 { 10_000 } else { 20 }));
            while let Some(due) = timers.take_due(now) {
                assert_eq!(Some(due), expected.pop_first());
            }
            assert_eq!(timers.next_deadline(), expected.first().map(|&(at, _)| at));
            assert!(timers.next_deadline().is_none_or(|at| at > now));
        }
    }
}
