//! Seeks, which are paired by rating.

use tileduel_shared::{Game, Mode};

use super::presence::PersonId;

/// The gap in rating that is paired at once, and how much it widens with each second of waiting.
const FIRST_GAP: u64 = 200;
const GAP_A_SECOND: u64 = 100;

#[derive(Clone, Copy)]
pub(super) struct Seeker {
    pub person: PersonId,
    pub game: Game,
    pub mode: Mode,
    pub rating: i32,
    pub since: u64,
}

#[derive(Default)]
pub(super) struct Matchmaking {
    /// Longest wait first. Near ratings pair at once, so this stays short however many come.
    seekers: Vec<Seeker>,
}

impl Matchmaking {
    pub fn seekers(&self) -> &[Seeker] {
        &self.seekers
    }

    pub fn seek_of(&self, person: PersonId) -> Option<&Seeker> {
        self.seekers.iter().find(|seeker| seeker.person == person)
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
}

#[cfg(test)]
mod tests {
    use super::*;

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
}
