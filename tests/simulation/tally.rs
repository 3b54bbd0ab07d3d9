//! How much of each kind of thing happened, which shows that the checks had something to check.

use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Count {
    Duels,
    ByInvite,
    AcrossVersions,
    Resumed,
    Stalls,
    /// Results that were sent to a player who came back after them.
    LateEnds,
    /// Guests who got their name back.
    Renamed,
    Moves,
    Corrections,
    ChatLines,
    LobbyChanges,
    /// Envelopes between the server's parts.
    Delayed,
    Royales,
    /// That went on to a result without a player who never moved.
    RoyalesWithSleeper,
    RoyalesResumed,
    RoyalesOnTv,
    /// Results that a client learned from the replay.
    RoyalesEndedUnseen,
    PartyMatches,
    /// Codes that a server knew from the one before it.
    PartiesRestored,
    /// Members whose copy of their party was compared with the server's.
    MembersCompared,
    ChallengesAccepted,
    Blocks,
    FollowedMatches,
    TournamentMatches,
    /// Finished tournaments as an entrant saw them, which were compared with their replays.
    TablesCompared,
    /// Counted once for each such table.
    NoShows,
    TopMatches,
    LeasesLost,
    LobbyMoves,
    /// That the database refused, as their server had lost its lease.
    FencedWrites,
    PacketsLost,
}

#[derive(Debug, Default)]
pub struct Tally(BTreeMap<Count, u64>);

impl Tally {
    pub fn of(&self, count: Count) -> u64 {
        self.0.get(&count).copied().unwrap_or(0)
    }

    pub fn note(&mut self, count: Count, amount: impl Into<u64>) {
        *self.0.entry(count).or_default() += amount.into();
    }

    pub fn add(&mut self, other: &Tally) {
        for (&count, &amount) in &other.0 {
            self.note(count, amount);
        }
    }
}
