//! The wait for those who keep aborting. It holds under a new name too.

use std::collections::HashMap;
use std::net::IpAddr;

use tileduel_shared::protocol::ErrorCode;
use tileduel_shared::{Side, Sides};

use super::presence::{PersonId, Presence};
use crate::events::{Opening, Refusal};
use crate::identity::TokenHash;

const IN_A_ROW: u32 = 3;
const WAIT_MS: u64 = 60_000;
const REMEMBERED_MS: u64 = 3_600_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Culprit {
    Token(TokenHash),
    Network(IpAddr),
}

struct Run {
    aborts: u32,
    first_at: u64,
    last_at: u64,
}

impl Run {
    fn wait_ms(&self, now: u64) -> u64 {
        if self.aborts >= IN_A_ROW { (self.last_at + WAIT_MS).saturating_sub(now) } else { 0 }
    }
}

#[derive(Default)]
pub(super) struct Aborts(HashMap<Culprit, Run>);

impl Aborts {
    /// Counts an abort against whoever caused it. A match that was played ends both players' runs, but no wait.
    pub fn note_result(&mut self, opening: &Opening, aborted_by: Option<Sides<bool>>, people: &Presence, now: u64) {
        if !opening.policy.rated {
            return;
        }
        for side in Side::BOTH {
            let Some(token) = opening.pair()[side].token() else { continue };
            let person = people.by_token(token).and_then(|id| people.get(id));
            // Loopback may be everyone.
            let network = person.and_then(|person| person.last_network).filter(|network| !network.is_loopback());
            for culprit in network.map(Culprit::Network).into_iter().chain([Culprit::Token(token)]) {
                match aborted_by {
                    Some(aborted_by) if aborted_by[side] => {
                        let run = self.0.entry(culprit).or_insert(Run { aborts: 0, first_at: now, last_at: now });
                        run.aborts += 1;
                        run.last_at = now;
                    }
                    None if self.0.get(&culprit).is_some_and(|run| run.wait_ms(now) == 0) => {
                        self.0.remove(&culprit);
                    }
                    _ => {}
                }
            }
        }
    }

    pub fn forget_old(&mut self, now: u64) {
        self.0.retain(|_, run| now < run.last_at + REMEMBERED_MS);
    }

    /// An address's wait spares those who have a rating, or were there before its aborts: they may be colleagues.
    pub fn check_may_play(&self, id: PersonId, people: &Presence, now: u64) -> Result<(), Refusal> {
        let Some((person, link)) = people.get(id).zip(people.link(id)) else { return Ok(()) };
        let is_new = |run: &&Run| person.identity.ratings.is_empty() && link.connected_at >= run.first_at as i64;
        let runs = [
            ("you", self.0.get(&Culprit::Token(person.token))),
            ("players at your address", self.0.get(&Culprit::Network(link.network)).filter(is_new)),
        ];
        for (who, run) in runs {
            if let wait @ 1.. = run.map_or(0, |run| run.wait_ms(now).div_ceil(1000)) {
                let cause = format!("{who} aborted {IN_A_ROW} matches in a row; play again in {wait} s");
                return Err(Refusal::new(ErrorCode::TooFast, cause));
            }
        }
        Ok(())
    }
}
