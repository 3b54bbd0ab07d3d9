//! Seeks, which are paired by rating, and the delay for those who keep aborting.

use std::collections::HashMap;

use tileduel_shared::protocol::ErrorCode;
use tileduel_shared::{Game, Mode, Side, Sides};

use super::presence::PersonId;
use crate::events::{Opening, Refusal};
use crate::identity::TokenHash;

/// The gap in rating that is paired at once, and how much it widens with each second of waiting.
const FIRST_GAP: u64 = 200;
const GAP_A_SECOND: u64 = 100;
const ABORTS_IN_A_ROW: u32 = 3;
const ABORT_DELAY_MS: u64 = 60_000;
const ABORTS_REMEMBERED_MS: u64 = 3_600_000;

#[derive(Clone, Copy)]
pub(super) struct Seeker {
    pub person: PersonId,
    pub game: Game,
    pub mode: Mode,
    pub rating: i32,
    pub since: u64,
}

#[derive(Default)]
struct Aborts {
    in_a_row: u32,
    last_at: u64,
}

#[derive(Default)]
pub(super) struct Matchmaking {
    /// Longest wait first. Near ratings pair at once, so this stays short however many come.
    seekers: Vec<Seeker>,
    aborts: HashMap<TokenHash, Aborts>,
}

impl Matchmaking {
    pub fn seekers(&self) -> &[Seeker] {
        &self.seekers
    }

    pub fn add(&mut self, seeker: Seeker) {
        self.seekers.push(seeker);
    }

    pub fn cancel(&mut self, person: PersonId) {
        self.seekers.retain(|seeker| seeker.person != person);
    }

    /// Removes and gives the two nearest seekers among those that may be paired by now.
    pub fn take_pair(&mut self, now: u64, are_apart: impl Fn(PersonId, PersonId) -> bool) -> Option<[Seeker; 2]> {
        let mut nearest = None;
        for (earlier, first) in self.seekers.iter().enumerate() {
            let widest = FIRST_GAP + GAP_A_SECOND * (now - first.since) / 1000;
            for (later, second) in self.seekers.iter().enumerate().skip(earlier + 1) {
                let gap = u64::from(first.rating.abs_diff(second.rating));
                let fits = first.game == second.game && first.mode == second.mode && gap <= widest;
                if fits && nearest.is_none_or(|(least, _, _)| gap < least) && !are_apart(first.person, second.person) {
                    nearest = Some((gap, earlier, later));
                }
            }
        }
        let (_, earlier, later) = nearest?;
        let second = self.seekers.remove(later);
        Some([self.seekers.remove(earlier), second])
    }

    /// Counts an abort against whoever caused it. A match that was played clears both players' counts.
    pub fn note_result(&mut self, opening: &Opening, aborted_by: Option<Sides<bool>>, now: u64) {
        if !opening.policy.rated {
            return;
        }
        for side in Side::BOTH {
            let Some(token) = opening.pair()[side].token() else { continue };
            match aborted_by {
                Some(aborted_by) if aborted_by[side] => {
                    let aborts = self.aborts.entry(token).or_default();
                    aborts.in_a_row += 1;
                    aborts.last_at = now;
                }
                Some(_) => {}
                None => {
                    self.aborts.remove(&token);
                }
            }
        }
    }

    pub fn forget_old_aborts(&mut self, now: u64) {
        self.aborts.retain(|_, aborts| now < aborts.last_at + ABORTS_REMEMBERED_MS);
    }

    pub fn check_may_seek(&self, token: TokenHash, now: u64) -> Result<(), Refusal> {
        match self.aborts.get(&token) {
            Some(aborts) if aborts.in_a_row >= ABORTS_IN_A_ROW && now < aborts.last_at + ABORT_DELAY_MS => {
                let wait = (aborts.last_at + ABORT_DELAY_MS - now).div_ceil(1000);
                let cause = format!("you aborted {ABORTS_IN_A_ROW} matches in a row; seek again in {wait} s");
                Err(Refusal::new(ErrorCode::TooFast, cause))
            }
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::events::Policy;
    use crate::testing::opening;

    fn seeking(ratings: &[(Game, i32)]) -> Matchmaking {
        let mut matchmaking = Matchmaking::default();
        for (number, &(game, rating)) in (0..).zip(ratings) {
            matchmaking.add(Seeker { person: PersonId(number), game, mode: Mode::Battle, rating, since: 0 });
        }
        matchmaking
    }

    fn paired(matchmaking: &mut Matchmaking, now: u64) -> Option<[i32; 2]> {
        Some(matchmaking.take_pair(now, |_, _| false)?.map(|seeker| seeker.rating))
    }

    #[test]
    fn the_nearest_ratings_pair_first_and_other_games_never() {
        let classic = |rating| (Game::Classic, rating);
        let mut matchmaking = seeking(&[classic(1500), (Game::Chain, 1500), classic(1650), classic(1600)]);
        assert_eq!(paired(&mut matchmaking, 0), Some([1650, 1600]));
        assert_eq!(paired(&mut matchmaking, 600_000), None);
    }

    #[test]
    fn aborts_of_paired_matches_delay_whoever_caused_them_until_one_is_played() {
        let mut matchmaking = Matchmaking::default();
        let [paired, invited] = [Policy::PAIRED, Policy::INVITED].map(|policy| opening(1, Game::Classic, policy));
        let may_seek = |matchmaking: &Matchmaking, now| {
            paired.pair().map(|player| matchmaking.check_may_seek(player.token().unwrap(), now).is_ok()).0
        };
        let by_first = Some(Sides([true, false]));
        for opening in [&paired, &invited, &paired] {
            matchmaking.note_result(opening, by_first, 0);
        }
        assert_eq!(may_seek(&matchmaking, 0), [true, true]);
        matchmaking.note_result(&paired, by_first, 0);
        assert_eq!([may_seek(&matchmaking, 59_999), may_seek(&matchmaking, 60_000)], [[false, true], [true, true]]);
        matchmaking.note_result(&paired, None, 60_000);
        matchmaking.note_result(&paired, by_first, 60_000);
        assert_eq!(may_seek(&matchmaking, 60_000), [true, true]);
    }
}
