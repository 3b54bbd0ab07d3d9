//! The stored form of a journal row: a list of [`StoredEntry`] in the binary encoding.
//!
//! These types are format 1, and never change. Another layout is another format, with types of its own beside them.

use serde::{Deserialize, Serialize};
use tileduel_shared::bots::Level;
use tileduel_shared::protocol::{Encoding, decode, encode};
use tileduel_shared::versus::Setup;
use tileduel_shared::{Game, MatchId, Mode, Name, Sides};

use crate::events::{Contestant, JournalEntry, MatchInfo, Occupant, Opening, Policy, Progress};
use crate::identity::{Account, Identity, TokenHash};

/// The format that is written.
pub(super) const FORMAT: i64 = 1;

#[derive(Serialize, Deserialize)]
struct StoredEntry {
    id: MatchId,
    opening: Option<StoredOpening>,
    offset: u32,
    inputs: Vec<u8>,
    reached: [u32; 2],
    left: [bool; 2],
}

#[derive(Serialize, Deserialize)]
struct StoredOpening {
    id: MatchId,
    policy: StoredPolicy,
    rated: bool,
    played_at: u64,
    tally: [u32; 2],
    game: Game,
    mode: Mode,
    seed: u64,
    contestants: [StoredContestant; 2],
}

/// The only policies that this format can hold.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum StoredPolicy {
    Paired,
    Invited,
    AgainstBot,
}

#[derive(Serialize, Deserialize)]
struct StoredContestant {
    name: Name,
    account: Option<i64>,
    bot: bool,
    ratings: Vec<(Game, i32)>,
    occupant: StoredOccupant,
}

#[derive(Serialize, Deserialize)]
enum StoredOccupant {
    TokenHash([u8; 32]),
    BuiltIn(Level),
}

pub(super) fn encode_row(entries: &[JournalEntry]) -> Vec<u8> {
    let stored: Vec<StoredEntry> = entries.iter().map(StoredEntry::from).collect();
    encode(&stored, Encoding::Binary)
}

/// A row's inputs mean something only under the rules that they were played by.
pub(super) fn decode_row(format: i64, rules: i64, body: &[u8]) -> Result<Vec<JournalEntry>, String> {
    match (format, rules) {
        (1, 1) => {
            let stored: Vec<StoredEntry> = decode(body, Encoding::Binary).map_err(|cause| cause.to_string())?;
            Ok(stored.into_iter().map(JournalEntry::from).collect())
        }
        _ => Err(format!("no tileduel writes format {format} with rules {rules}")),
    }
}

impl From<&JournalEntry> for StoredEntry {
    fn from(entry: &JournalEntry) -> StoredEntry {
        StoredEntry {
            id: entry.id,
            opening: entry.opening.as_deref().map(StoredOpening::from),
            offset: entry.offset,
            inputs: entry.inputs.clone(),
            reached: entry.progress.reached.0,
            left: entry.progress.left.0,
        }
    }
}

impl From<StoredEntry> for JournalEntry {
    fn from(stored: StoredEntry) -> JournalEntry {
        JournalEntry {
            id: stored.id,
            opening: stored.opening.map(|opening| Box::new(opening.into())),
            offset: stored.offset,
            inputs: stored.inputs,
            progress: Progress { reached: Sides(stored.reached), left: Sides(stored.left) },
        }
    }
}

impl From<&Opening> for StoredOpening {
    fn from(opening: &Opening) -> StoredOpening {
        let MatchInfo { id, setup: Setup { game, mode, seed }, rated, played_at, tally } = opening.info;
        let policy = opening.policy.into();
        let contestants = opening.contestants.map(|contestant| contestant.into()).0;
        StoredOpening { id, policy, rated, played_at, tally: tally.0, game, mode, seed, contestants }
    }
}

impl From<StoredOpening> for Opening {
    fn from(stored: StoredOpening) -> Opening {
        let StoredOpening { id, policy, rated, played_at, tally, game, mode, seed, contestants } = stored;
        Opening {
            policy: policy.into(),
            info: MatchInfo { id, setup: Setup { game, mode, seed }, rated, played_at, tally: Sides(tally) },
            contestants: Sides(contestants.map(Contestant::from)),
        }
    }
}

impl From<Policy> for StoredPolicy {
    fn from(policy: Policy) -> StoredPolicy {
        let stored = match policy {
            Policy { listed: false, .. } => StoredPolicy::Invited,
            Policy { rated: true, .. } => StoredPolicy::Paired,
            Policy { rated: false, .. } => StoredPolicy::AgainstBot,
        };
        debug_assert_eq!(Policy::from(stored), policy, "journal format 1 cannot hold this policy");
        stored
    }
}

impl From<StoredPolicy> for Policy {
    fn from(stored: StoredPolicy) -> Policy {
        match stored {
            StoredPolicy::Paired => Policy::PAIRED,
            StoredPolicy::Invited => Policy::INVITED,
            StoredPolicy::AgainstBot => Policy::AGAINST_BOT,
        }
    }
}

impl From<&Contestant> for StoredContestant {
    fn from(contestant: &Contestant) -> StoredContestant {
        let Identity { name, account, bot, ratings } = contestant.identity.clone();
        let occupant = match contestant.occupant {
            Occupant::Remote(token) => StoredOccupant::TokenHash(token.to_array()),
            Occupant::BuiltIn(level) => StoredOccupant::BuiltIn(level),
        };
        StoredContestant { name, account: account.map(|account| account.0), bot, ratings, occupant }
    }
}

impl From<StoredContestant> for Contestant {
    fn from(stored: StoredContestant) -> Contestant {
        let StoredContestant { name, account, bot, ratings, occupant } = stored;
        Contestant {
            identity: Identity { name, account: account.map(Account), bot, ratings },
            occupant: match occupant {
                StoredOccupant::TokenHash(bytes) => Occupant::Remote(TokenHash::from_array(bytes)),
                StoredOccupant::BuiltIn(level) => Occupant::BuiltIn(level),
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use tileduel_shared::Secret;

    use super::*;

    /// In hexadecimal, as the first release wrote them: a row for each policy, and one that only adds to a match.
    const GOLDEN: &str = include_str!("journal-1.hex");

    fn entry(policy: Option<Policy>) -> JournalEntry {
        let id = "k3x9q2".parse().unwrap();
        let ratings = vec![(Game::Chain, 1662)];
        let ana = Contestant {
            identity: Identity { name: Name::fitting("ana"), account: Some(Account(7)), bot: false, ratings },
            occupant: Occupant::Remote(TokenHash::of(&Secret::new("ana"))),
        };
        let opening = policy.map(|policy| {
            let setup = Setup { game: Game::Chain, mode: Mode::Race, seed: 123_456 };
            let info = MatchInfo { id, setup, rated: policy.rated, played_at: 1_800_000_000, tally: Sides([2, 1]) };
            Box::new(Opening { policy, info, contestants: Sides([ana, Contestant::built_in(Level::ALL[2])]) })
        });
        let progress = Progress { reached: Sides([900, 1200]), left: Sides([true, false]) };
        JournalEntry { id, opening, offset: 4, inputs: vec![1, 100], progress }
    }

    #[test]
    fn rows_keep_their_golden_bytes_and_are_read_back_whole() {
        let policies = [Some(Policy::PAIRED), Some(Policy::INVITED), Some(Policy::AGAINST_BOT), None];
        let rows = policies.map(|policy| vec![entry(policy)]);
        let hex = rows.each_ref().map(|row| Secret::from_bytes(&encode_row(row)).reveal().to_string());
        assert_eq!(Vec::from_iter(GOLDEN.lines()), hex);
        for row in rows {
            assert_eq!(decode_row(1, 1, &encode_row(&row)), Ok(row));
        }
    }

    #[test]
    fn a_row_is_read_only_under_the_format_and_rules_that_it_names() {
        let body = encode_row(&[entry(None)]);
        assert_eq!(
            [(1, 1), (0, 1), (1, 0)].map(|(format, rules)| decode_row(format, rules, &body).is_ok()),
            [true, false, false]
        );
    }
}
