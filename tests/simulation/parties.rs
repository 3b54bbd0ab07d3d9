//! What the server has said of each party, and what must hold of all that it says later.

use std::collections::{BTreeMap, BTreeSet};

use tileduel_shared::protocol::Party;
use tileduel_shared::{InviteCode, MatchId};

use crate::faults::Faults;

struct PartyRecord {
    opened_at: u64,
    /// The sum of its table's column, and when that last grew.
    played: u32,
    played_at: u64,
}

#[derive(Default)]
pub struct Parties {
    by_code: BTreeMap<InviteCode, PartyRecord>,
    pub matches: BTreeSet<MatchId>,
    pub private_matches: BTreeSet<MatchId>,
    pub restored: BTreeSet<InviteCode>,
}

impl Parties {
    pub fn check(&mut self, party: &Party, faults: &Faults, now: u64) -> Result<(), &'static str> {
        let first = PartyRecord { opened_at: now, played: 0, played_at: now };
        let record = self.by_code.entry(party.code.clone()).or_insert(first);
        if faults.starts.last().is_some_and(|&start| start > record.opened_at) {
            self.restored.insert(party.code.clone());
        }
        if let Some(id) = party.live
            && self.matches.insert(id)
            && !party.settings.public
        {
            self.private_matches.insert(id);
        }
        let played = party.table.iter().map(|row| row.played).sum();
        // In a cluster, one server may pass an older table on after another has passed on the newer.
        if played < record.played && faults.is_cluster && faults.may_be_on_its_way(record.played_at, now) {
            return Ok(());
        }
        if played < record.played && !faults.may_have_lost(record.played_at) {
            return Err("a table that has lost a result");
        }
        if played != record.played {
            record.played = played;
            record.played_at = now;
        }
        let names = BTreeSet::from_iter(party.members.iter().map(|member| &member.name));
        if names.len() < party.members.len() || !names.contains(&party.host) {
            return Err("a party with a member twice, or without its host");
        }
        Ok(())
    }

    /// Whether a refusal names a code that has to work. No run lasts the hour after which an empty party ends.
    pub fn is_lasting_code_in(&self, refusal: &str, faults: &Faults) -> bool {
        let mut named = self.by_code.iter().filter(|(code, _)| refusal.contains(&format!("\"{code}\"")));
        named.any(|(_, record)| !faults.may_have_lost(record.opened_at))
    }
}
