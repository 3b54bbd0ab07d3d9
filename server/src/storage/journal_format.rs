//! The stored form of a journal row: a list of [`StoredEntry`] in the binary encoding.
//!
//! These types are formats 1 and 2, and never change. Another layout is another format, with types of its own beside them.

use serde::{Deserialize, Serialize};
use tileduel_shared::bots::Level;
use tileduel_shared::versus::Setup;
use tileduel_shared::{Game, MatchId, Mode, Name, Sides, TournamentId, pack, unpack};

use crate::events::{Contestant, JournalEntry, MatchInfo, Occupant, Opening, Policy, Progress};
use crate::identity::{Account, Identity, TokenHash};

/// The format that is written.
pub(super) const FORMAT: i64 = 2;
/// A row ends once it weighs about this much, so that it stays within what the decoder takes.
const ROW_BYTES: usize = 1 << 20;
/// What an entry weighs to the decoder at most, for each side and for each contestant, besides its inputs.
const SIDE_BYTES: usize = 64;
const CONTESTANT_BYTES: usize = 1024;

/// Format 1 holds duels alone, and names one of three policies.
type FirstEntry = StoredEntry<StoredOpening<NamedPolicy, [StoredContestant; 2]>, Vec<u8>, [u32; 2], [bool; 2]>;
type SecondOpening = StoredOpening<StoredPolicy, Vec<StoredContestant>>;
type SecondEntry = StoredEntry<SecondOpening, Vec<u8>, Vec<u32>, Vec<bool>>;
/// The same, as it is written.
type BorrowedEntry<'a> = StoredEntry<Box<SecondOpening>, &'a [u8], &'a [u32], &'a [bool]>;

#[derive(Serialize, Deserialize)]
struct StoredEntry<Opening, Bytes, Times, Flags> {
    id: MatchId,
    opening: Option<Opening>,
    offset: u32,
    inputs: Bytes,
    reached: Times,
    left: Flags,
}

#[derive(Serialize, Deserialize)]
struct StoredOpening<Policy, Contestants> {
    id: MatchId,
    policy: Policy,
    rated: bool,
    played_at: u64,
    tally: [u32; 2],
    game: Game,
    mode: Mode,
    seed: u64,
    contestants: Contestants,
}

#[derive(Deserialize)]
enum NamedPolicy {
    Paired,
    Invited,
    AgainstBot,
}

#[derive(Serialize, Deserialize)]
struct StoredPolicy {
    rated: bool,
    listed: bool,
    may_rematch: bool,
    tournament: Option<TournamentId>,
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

pub(super) fn encode_rows(entries: &[JournalEntry]) -> Vec<Vec<u8>> {
    let mut rows: Vec<Vec<BorrowedEntry>> = Vec::new();
    let mut weight = ROW_BYTES;
    for entry in entries {
        if weight >= ROW_BYTES {
            rows.push(Vec::new());
            weight = 0;
        }
        let a_side = if entry.opening.is_some() { CONTESTANT_BYTES } else { SIDE_BYTES };
        weight += entry.inputs.len() + a_side * entry.progress.left.len();
        if let Some(row) = rows.last_mut() {
            row.push(store(entry));
        }
    }
    rows.iter().map(pack).collect()
}

/// A row's inputs mean something only under the rules that they were played by.
pub fn decode_row(format: i64, rules: i64, body: &[u8]) -> Result<Vec<JournalEntry>, String> {
    let entries = match (format, rules) {
        (1, 1) => unpack::<Vec<FirstEntry>>(body).map(|row| row.into_iter().map(restore).collect()),
        (2, 1) => unpack::<Vec<SecondEntry>>(body).map(|row| row.into_iter().map(restore).collect()),
        _ => return Err(format!("no tileduel writes format {format} with rules {rules}")),
    };
    entries.map_err(|cause| cause.to_string())
}

fn store(entry: &JournalEntry) -> BorrowedEntry<'_> {
    let opening = entry.opening.as_deref().map(|opening| {
        let MatchInfo { id, setup: Setup { game, mode, seed }, rated, played_at, tally } = opening.info;
        let Policy { listed, may_rematch, tournament, .. } = opening.policy;
        let policy = StoredPolicy { rated: opening.policy.rated, listed, may_rematch, tournament };
        let contestants = opening.contestants.iter().map(StoredContestant::from).collect();
        Box::new(StoredOpening { id, policy, rated, played_at, tally: tally.0, game, mode, seed, contestants })
    });
    let Progress { reached, left } = &entry.progress;
    StoredEntry { id: entry.id, opening, offset: entry.offset, inputs: &entry.inputs, reached, left }
}

fn restore(
    stored: StoredEntry<
        StoredOpening<impl Into<Policy>, impl IntoIterator<Item = StoredContestant>>,
        Vec<u8>,
        impl IntoIterator<Item = u32>,
        impl IntoIterator<Item = bool>,
    >,
) -> JournalEntry {
    let opening = stored.opening.map(|opening| {
        let StoredOpening { id, policy, rated, played_at, tally, game, mode, seed, contestants } = opening;
        Box::new(Opening {
            policy: policy.into(),
            info: MatchInfo { id, setup: Setup { game, mode, seed }, rated, played_at, tally: Sides(tally) },
            contestants: contestants.into_iter().map(Contestant::from).collect(),
        })
    });
    let progress = Progress { reached: stored.reached.into_iter().collect(), left: stored.left.into_iter().collect() };
    JournalEntry { id: stored.id, opening, offset: stored.offset, inputs: stored.inputs.into(), progress }
}

impl From<NamedPolicy> for Policy {
    fn from(stored: NamedPolicy) -> Policy {
        match stored {
            NamedPolicy::Paired => Policy::PAIRED,
            NamedPolicy::Invited => Policy::INVITED,
            NamedPolicy::AgainstBot => Policy::AGAINST_BOT,
        }
    }
}

impl From<StoredPolicy> for Policy {
    fn from(StoredPolicy { rated, listed, may_rematch, tournament }: StoredPolicy) -> Policy {
        Policy { rated, listed, journaled: true, may_rematch, tournament }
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
    const FIRST: &str = include_str!("journal-1.hex");
    /// The opening of a party's Royale.
    const SECOND: &str = include_str!("journal-2.hex");

    fn entry(policy: Option<Policy>, sides: usize) -> JournalEntry {
        let id = "k3x9q2".parse().unwrap();
        let ratings = vec![(Game::Chain, 1662)];
        let ana = Contestant {
            identity: Identity { name: Name::fitting("ana"), account: Some(Account(7)), bot: false, ratings },
            occupant: Occupant::Remote(TokenHash::of(&Secret::new("ana"))),
        };
        let opening = policy.map(|policy| {
            let setup = Setup { game: Game::Chain, mode: Mode::Race, seed: 123_456 };
            let info = MatchInfo { id, setup, rated: policy.rated, played_at: 1_800_000_000, tally: Sides([2, 1]) };
            let contestants = [ana].into_iter().chain(Contestant::built_ins(Level::ALL[2])).take(sides).collect();
            Box::new(Opening { policy, info, contestants })
        });
        let reached = (0..sides as u32).map(|side| 900 + 300 * side).collect();
        let progress = Progress { reached, left: (0..sides).map(|side| side == 0).collect() };
        JournalEntry { id, opening, offset: 4, inputs: smallvec::smallvec![1, 100], progress }
    }

    fn bytes(hex: &str) -> Vec<u8> {
        (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect()
    }

    #[test]
    fn the_first_releases_rows_are_read_whole() {
        let policies = [Some(Policy::PAIRED), Some(Policy::INVITED), Some(Policy::AGAINST_BOT), None];
        let read = Vec::from_iter(FIRST.lines().map(|hex| decode_row(1, 1, &bytes(hex))));
        assert_eq!(read, policies.map(|policy| Ok(vec![entry(policy, 2)])));
    }

    #[test]
    fn a_row_keeps_its_golden_bytes_and_is_read_back_whole() {
        let row = vec![entry(Some(Policy::in_party(true)), 3)];
        assert_eq!(Secret::from_bytes(&encode_rows(&row).concat()).reveal(), SECOND.trim_end());
        assert_eq!(decode_row(2, 1, &bytes(SECOND.trim_end())), Ok(row));
    }

    #[test]
    fn a_match_keeps_its_tournament() {
        let row = vec![entry(Some(Policy::in_tournament("w7dq2m9xkc".parse().unwrap(), true, false)), 2)];
        assert_eq!(decode_row(2, 1, &encode_rows(&row).concat()), Ok(row));
    }

    #[test]
    fn a_row_is_read_only_under_the_format_and_rules_that_it_names() {
        let body = encode_rows(&[entry(None, 2)]).concat();
        let versions = [(2, 1), (0, 1), (2, 0)];
        assert_eq!(versions.map(|(format, rules)| decode_row(format, rules, &body).is_ok()), [true, false, false]);
    }

    #[test]
    fn a_checkpoint_of_many_matches_or_of_the_longest_is_read_back() {
        let longest =
            JournalEntry { inputs: smallvec::smallvec![1; 400_000], ..entry(Some(Policy::in_party(false)), 16) };
        for entries in [vec![longest; 20], vec![entry(Some(Policy::PAIRED), 2); 20_000]] {
            let rows = encode_rows(&entries);
            assert_eq!(Vec::from_iter(rows.iter().flat_map(|row| decode_row(2, 1, row).unwrap())), entries);
        }
    }
}
