//! The seeded random stream behind all chance. Replays depend on every value that it gives.

use serde::{Deserialize, Serialize};

/// SplitMix64: eight bytes of state, so a snapshot carries it whole.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rng(u64);

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// The seed from which a new stream goes on as this one does.
    pub(crate) fn state(&self) -> u64 {
        self.0
    }

    /// A stream that is independent of this one from here on.
    pub fn fork(&mut self) -> Self {
        Self(self.next_u64())
    }

    #[inline]
    pub fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// A number in `0..bound`, from exactly one draw. Its bias is under 2⁻³².
    #[inline]
    pub fn below(&mut self, bound: u32) -> u32 {
        ((u128::from(self.next_u64()) * u128::from(bound)) >> 64) as u32
    }

    /// True `percent` times in a hundred.
    #[inline]
    pub fn chance(&mut self, percent: u32) -> bool {
        self.below(100) < percent
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        items.get(self.below(items.len() as u32) as usize).copied()
    }

    /// The position of one of the set bits. It draws nothing when there is none.
    #[inline]
    pub(crate) fn pick_bit(&mut self, mut bits: u64) -> Option<usize> {
        if bits == 0 {
            return None;
        }
        for _ in 0..self.below(bits.count_ones()) {
            bits &= bits - 1;
        }
        Some(bits.trailing_zeros() as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stream_is_splitmix64() {
        let mut rng = Rng::new(1_234_567);
        assert_eq!([rng.next_u64(), rng.next_u64()], [6_457_827_717_110_365_317, 3_203_168_211_198_807_973]);
    }

    #[test]
    fn bounded_draws_are_pinned() {
        let mut rng = Rng::new(1_234_567);
        assert_eq!([rng.below(100), rng.below(100), rng.below(100)], [35, 17, 53]);
    }
}
