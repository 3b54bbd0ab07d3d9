//! What a new match is given: its id, its seed, and whether it is rated.

use std::collections::HashSet;

use tileduel_shared::daily::Day;
use tileduel_shared::versus::Setup;
use tileduel_shared::{Game, MatchId, Mode, Side, Sides, TournamentId};

use crate::events::{Contestant, MatchInfo, Policy, SECONDS_A_DAY};
use crate::identity::Account;
use crate::secret_rng::SecretRng;

pub(super) struct Dealer {
    rng: SecretRng,
    /// Seconds since 1970 at time 0.
    started_at: u64,
    /// The pairs that have had their rated matches on `day`. The database has the last word; this lets `start` say so.
    spent_pairs: HashSet<[Account; 2]>,
    day: u64,
}

fn pair(accounts: Sides<Option<Account>>) -> Option<[Account; 2]> {
    let (first, second) = (accounts[Side::First]?, accounts[Side::Second]?);
    Some([first.min(second), first.max(second)])
}

impl Dealer {
    pub fn new(rng: SecretRng, started_at: u64) -> Dealer {
        Dealer { rng, started_at, spent_pairs: HashSet::new(), day: started_at / SECONDS_A_DAY }
    }

    pub fn today(&self, now: u64) -> Day {
        Day::of(self.unix_time(now))
    }

    pub fn unix_time(&self, now: u64) -> u64 {
        self.started_at + now / 1000
    }

    pub fn deal(&mut self, game: Game, mode: Mode, policy: Policy, players: &[Contestant], now: u64) -> MatchInfo {
        let played_at = self.unix_time(now);
        if played_at / SECONDS_A_DAY != self.day {
            self.day = played_at / SECONDS_A_DAY;
            self.spent_pairs.clear();
        }
        let pair = match players {
            // People and declared bots have tables of their own.
            [first, second] if first.identity.bot == second.identity.bot => {
                pair(Sides([first.identity.account, second.identity.account]))
            }
            _ => None,
        };
        let rated = policy.rated && pair.is_some_and(|pair| !self.spent_pairs.contains(&pair));
        let id = MatchId::random(&mut self.rng.stream());
        // 53 bits, which JSON numbers hold exactly in every language.
        let seed = self.rng.stream().next_u64() >> 11;
        MatchInfo { id, setup: Setup { game, mode, seed }, rated, played_at, tally: Sides::default() }
    }

    pub fn tournament_id(&mut self) -> TournamentId {
        TournamentId::random(&mut self.rng.stream())
    }

    /// A pair has no rated match left today.
    pub fn note_spent(&mut self, accounts: Sides<Option<Account>>) {
        if let Some(pair) = pair(accounts) {
            self.spent_pairs.insert(pair);
        }
    }
}
