//! Who plays whom, of those who wait: the choice that costs least in all.
//!
//! Choosing for everyone at once is what keeps two who have just met from being left over together.
//!
//! In a small field each result frees two who have just met. Letting them meet again after 20 s would spare long waits,
//! but with 8 and 12 entrants 56% and 41% of matches would be repeats, and the median wait 23 and 18 s. So while
//! several matches are on, the arena has them wait longer for one of those to end.

use super::table::Index;

/// Anyone may be paired with one of the next three in rank.
const REACH: usize = 3;
/// Which of the next candidates already have a partner, one bit each.
const PATTERNS: usize = 1 << REACH;

// Each cost outweighs all that are below it. A pair costs the places between them, and leaving someone out their wait.
const LONGEST_WAIT: u64 = 1 << 20;
const REPEAT: u64 = 1 << 24;
const OUT_AS_LAST_TIME: u64 = 1 << 28;
const OUT: u64 = 1 << 36;
const OUT_AGAIN: u64 = 1 << 44;

/// When others were last paired, and this entrant was not.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum LeftOut {
    #[default]
    NotLately,
    BeforeLastMatch,
    InThisWait,
}

#[derive(Clone, Debug)]
pub(super) struct Candidate {
    pub index: Index,
    pub place: u32,
    pub last_opponent: Option<Index>,
    pub waited_ms: u64,
    pub left_out: LeftOut,
}

impl Candidate {
    fn cost_of_waiting(&self) -> u64 {
        let extra = match self.left_out {
            LeftOut::NotLately => 0,
            LeftOut::BeforeLastMatch => OUT_AS_LAST_TIME,
            LeftOut::InThisWait => OUT_AGAIN,
        };
        OUT + extra + self.waited_ms.min(LONGEST_WAIT)
    }

    /// `None` if the two may not meet yet.
    fn cost_of_playing(&self, other: &Candidate, repeat_after_ms: u64) -> Option<u64> {
        let gap = u64::from(self.place.abs_diff(other.place));
        if self.last_opponent != Some(other.index) && other.last_opponent != Some(self.index) {
            return Some(gap);
        }
        (self.waited_ms.min(other.waited_ms) >= repeat_after_ms).then_some(REPEAT + gap)
    }
}

/// The best for one candidate and all who come after.
#[derive(Clone, Copy, Default)]
struct Best {
    cost: u64,
    /// How far on the partner is, or 0 for none.
    step: usize,
}

/// `pool` is in order of rank. Nobody is paired if that would leave someone out for the second time running.
pub(super) fn pair(pool: &[Candidate], repeat_after_ms: u64) -> Vec<[Index; 2]> {
    let best = best_choices(pool, repeat_after_ms);
    let mut pairs = Vec::new();
    let mut taken = 0;
    for (at, candidate) in pool.iter().enumerate() {
        let step = best[at][taken].step;
        if step > 0 {
            pairs.push([candidate.index, pool[at + step].index]);
        } else if taken & 1 == 0 && candidate.left_out == LeftOut::InThisWait {
            return Vec::new();
        }
        taken = (taken | 1 << step) >> 1;
    }
    pairs
}

/// For each candidate, and each pattern of those who are taken from there on, worked out from the last back.
fn best_choices(pool: &[Candidate], repeat_after_ms: u64) -> Vec<[Best; PATTERNS]> {
    let mut best = vec![[Best::default(); PATTERNS]; pool.len() + 1];
    for (at, candidate) in pool.iter().enumerate().rev() {
        for taken in 0..PATTERNS {
            let rest = |step: usize| best[at + 1][(taken | 1 << step) >> 1].cost;
            let is_free = |step: usize| taken & 1 << step == 0;
            let mut choice = Best { cost: rest(0), step: 0 };
            if is_free(0) {
                choice.cost += candidate.cost_of_waiting();
                for (step, other) in (1..=REACH).zip(&pool[at + 1..]) {
                    if let Some(cost) = candidate.cost_of_playing(other, repeat_after_ms)
                        && is_free(step)
                        && cost + rest(step) < choice.cost
                    {
                        choice = Best { cost: cost + rest(step), step };
                    }
                }
            }
            best[at][taken] = choice;
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use tileduel_shared::Rng;

    use super::*;

    const REPEAT_AFTER_MS: u64 = 20_000;

    /// In order of rank, with these pairs as each other's last opponents.
    fn pool(size: usize, met: &[[Index; 2]]) -> Vec<Candidate> {
        let candidate = |index| Candidate {
            index,
            place: index as u32 + 1,
            last_opponent: met.iter().find(|pair| pair.contains(&index)).map(|pair| pair[0] + pair[1] - index),
            waited_ms: 0,
            left_out: LeftOut::NotLately,
        };
        (0..size).map(candidate).collect()
    }

    #[test]
    fn neighbours_in_rank_meet_unless_that_strands_two_who_have_just_met() {
        assert_eq!(pair(&pool(6, &[]), REPEAT_AFTER_MS), [[0, 1], [2, 3], [4, 5]]);
        assert_eq!(pair(&pool(4, &[[2, 3]]), REPEAT_AFTER_MS), [[0, 2], [1, 3]]);
        assert_eq!(pair(&pool(3, &[[0, 1]]), REPEAT_AFTER_MS), [[1, 2]]);
    }

    #[test]
    fn two_meet_again_only_when_both_have_waited_and_there_is_nobody_else() {
        let mut pool = pool(4, &[[0, 1]]);
        pool[0].waited_ms = REPEAT_AFTER_MS;
        assert!(pair(&pool[..2], REPEAT_AFTER_MS).is_empty());
        pool[1].waited_ms = REPEAT_AFTER_MS;
        assert_eq!(pair(&pool[..2], REPEAT_AFTER_MS), [[0, 1]]);
        assert_eq!(pair(&pool, REPEAT_AFTER_MS), [[0, 2], [1, 3]]);
    }

    #[test]
    fn whoever_was_left_out_plays_next() {
        for left_out in [LeftOut::BeforeLastMatch, LeftOut::InThisWait] {
            for who in 0..5 {
                let mut pool = pool(5, &[]);
                pool[who].left_out = left_out;
                assert!(pair(&pool, REPEAT_AFTER_MS).as_flattened().contains(&who));
            }
        }
    }

    #[test]
    fn in_any_pool_of_three_or_more_at_most_one_is_left_over_and_nobody_plays_twice() {
        let mut rng = Rng::new(7);
        for _ in 0..2_000 {
            let size = 3 + rng.below(12) as usize;
            let mut shuffled = Vec::from_iter(0..size);
            shuffled.sort_by_cached_key(|_| rng.next_u64());
            let (met, _) = shuffled.as_chunks();
            let pairs = pair(&pool(size, met), REPEAT_AFTER_MS);
            let players = std::collections::BTreeSet::from_iter(pairs.as_flattened());
            assert_eq!(players.len(), size / 2 * 2, "{met:?}");
            assert!(pairs.iter().all(|&[a, b]| !met.contains(&[a, b]) && !met.contains(&[b, a])));
        }
    }
}
