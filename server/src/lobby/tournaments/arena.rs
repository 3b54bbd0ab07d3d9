//! One tournament as a pure machine: its clock, who waits, who is about to play, and who plays.
//!
//! It is told the time, who is free, and when a match has begun or ended. It says which pairs are due a room.

use std::collections::{BTreeMap, VecDeque};

use tileduel_shared::MatchId;
use tileduel_shared::protocol::Phase;

use super::pairing::{self, Candidate, LeftOut};
use super::table::{Index, Table};
use crate::events::{EntrantRecord, Participation, StoredTournament, TournamentRecord, TournamentResult};

/// From a result, or from being free in any other way, to the next match at the soonest.
const REST_MS: u64 = 5_000;
/// The least time from being paired to the match's countdown.
const WARNING_MS: u64 = 3_000;
const REPEAT_AFTER_MS: u64 = 20_000;
/// With this many matches on, two who have just met wait for one of those to end, which spares its players a wait too.
const SEVERAL_MATCHES: u64 = 3;
/// They do so for this long, divided by the matches that are on.
const PATIENCE_MS: u64 = 360_000;
/// Rounds are further apart the more matches are on, so that each has more players to find near ranks among.
const ROUND_GAP_MS_A_MATCH: u64 = 100;
const LONGEST_ROUND_GAP_MS: u64 = 6_000;
const CLOSES_BEFORE_END_MS: u64 = 30_000;

#[derive(Clone, Copy, Default)]
struct Turn {
    /// `None` while they are not free, or not to be paired.
    waits_since: Option<u64>,
    is_paired: bool,
    playing: Option<MatchId>,
    left_out: LeftOut,
}

#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub players: [Index; 2],
    pub starts_at: u64,
}

pub(super) struct Arena {
    pub record: TournamentRecord,
    pub table: Table,
    /// In the server's time, as `now` is.
    starts_at: u64,
    ends_at: u64,
    round_at: u64,
    turns: BTreeMap<Index, Turn>,
    /// The soonest first.
    paired: VecDeque<Pair>,
    live: BTreeMap<MatchId, [Index; 2]>,
}

impl Arena {
    /// A start that the server has missed is now, and a clock goes on from where it stood.
    pub fn new(stored: StoredTournament, unix_time: u64, now: u64) -> Arena {
        let StoredTournament { record, mut entrants, results } = stored;
        let mut table = Table::default();
        entrants.sort_by_key(|entrant| entrant.number);
        for entrant in entrants {
            table.add(entrant);
        }
        for result in &results {
            table.add_result(result);
        }
        table.rank();
        let wait_s = if record.phase == Phase::Upcoming { record.starts_at.saturating_sub(unix_time) } else { 0 };
        let starts_at = now + wait_s * 1000;
        let ends_at = starts_at + length_ms(&record).saturating_sub(record.played_ms);
        let (turns, paired, live) = Default::default();
        Arena { record, table, starts_at, ends_at, round_at: 0, turns, paired, live }
    }

    // The clock.

    pub fn starts_in_ms(&self, now: u64) -> u64 {
        if self.record.phase.is_over() { 0 } else { self.starts_at.saturating_sub(now) }
    }

    pub fn ends_in_ms(&self, now: u64) -> u64 {
        if self.record.phase.is_over() { 0 } else { self.ends_at.saturating_sub(now) }
    }

    /// Says whether the phase has changed.
    pub fn run_clock(&mut self, now: u64) -> bool {
        let before = self.record.phase;
        if before.is_over() || now < self.starts_at {
            return false;
        }
        self.record.played_ms = length_ms(&self.record).saturating_sub(self.ends_in_ms(now));
        self.record.phase = match self.ends_in_ms(now) {
            0 if self.live.is_empty() && self.paired.is_empty() => Phase::Finished,
            ..=CLOSES_BEFORE_END_MS => Phase::Closing,
            _ => Phase::Running,
        };
        self.record.phase != before
    }

    /// The server has stood still from `since`.
    pub fn give_back(&mut self, since: u64, now: u64) {
        self.ends_at += now.saturating_sub(since.max(self.starts_at));
    }

    pub fn cancel(&mut self) {
        self.record.phase = Phase::Cancelled;
        self.paired.clear();
    }

    // Pairing.

    /// Pairs those who wait, if a round is due. `is_free` says whether someone is connected, and in no match.
    pub fn pair(&mut self, now: u64, is_free: impl Fn(&EntrantRecord) -> bool) -> Vec<Pair> {
        if self.record.phase != Phase::Running {
            return Vec::new();
        }
        self.table.rank();
        let pool = self.gather(now, is_free);
        if now < self.round_at {
            return Vec::new();
        }
        let matches = (self.live.len() + self.paired.len()) as u64;
        let patience_ms = if matches >= SEVERAL_MATCHES { PATIENCE_MS / matches } else { 0 };
        let chosen = pairing::pair(&pool, patience_ms.max(REPEAT_AFTER_MS));
        if chosen.is_empty() {
            return Vec::new();
        }
        self.round_at = now + (ROUND_GAP_MS_A_MATCH * matches).min(LONGEST_ROUND_GAP_MS);
        let pairs = Vec::from_iter(chosen.into_iter().map(|players| self.warn(players, now)));
        for candidate in &pool {
            let turn = self.turn(candidate.index);
            turn.left_out = match (turn.is_paired, turn.left_out) {
                (false, _) => LeftOut::InThisWait,
                (true, LeftOut::InThisWait) => LeftOut::BeforeLastMatch,
                (true, _) => LeftOut::NotLately,
            };
        }
        self.paired.extend(&pairs);
        self.paired.make_contiguous().sort_by_key(|pair| pair.starts_at);
        pairs
    }

    /// Those who wait, in order of rank.
    fn gather(&mut self, now: u64, is_free: impl Fn(&EntrantRecord) -> bool) -> Vec<Candidate> {
        let mut pool = Vec::new();
        for &index in self.table.standings() {
            let (row, turn) = (&self.table.rows()[index], self.turns.entry(index).or_default());
            if turn.is_paired || turn.playing.is_some() {
                continue;
            }
            if row.record.participation != Participation::Active || !is_free(&row.record) {
                turn.waits_since = None;
                continue;
            }
            let waited_ms = now - *turn.waits_since.get_or_insert(now);
            let (place, last_opponent, left_out) = (row.place, row.last_opponent(), turn.left_out);
            pool.push(Candidate { index, place, last_opponent, waited_ms, left_out });
        }
        pool
    }

    fn warn(&mut self, players: [Index; 2], now: u64) -> Pair {
        let mut starts_at = now + WARNING_MS;
        for index in players {
            let turn = self.turn(index);
            turn.is_paired = true;
            starts_at = starts_at.max(turn.waits_since.unwrap_or(now) + REST_MS);
        }
        Pair { players, starts_at }
    }

    /// A pair whose warning is over. Unless their match begins, they wait on.
    pub fn take_due(&mut self, now: u64) -> Option<[Index; 2]> {
        let Pair { players, .. } = self.paired.pop_front_if(|pair| pair.starts_at <= now)?;
        for index in players {
            self.turn(index).is_paired = false;
        }
        Some(players)
    }

    // Matches.

    pub fn begin_match(&mut self, id: MatchId, players: [Index; 2]) {
        self.live.insert(id, players);
        for index in players {
            self.turn(index).playing = Some(id);
        }
    }

    /// It has no `result` if it counts for nobody.
    pub fn end_match(&mut self, id: MatchId, result: Option<&TournamentResult>, now: u64) {
        for index in self.live.remove(&id).into_iter().flatten() {
            let turn = self.turn(index);
            turn.playing.take_if(|playing| *playing == id);
            turn.waits_since = Some(now);
        }
        if let Some(result) = result {
            self.table.add_result(result);
        }
    }

    pub fn live(&self) -> &BTreeMap<MatchId, [Index; 2]> {
        &self.live
    }

    pub fn match_of(&self, index: Index) -> Option<MatchId> {
        self.turns.get(&index)?.playing
    }

    fn turn(&mut self, index: Index) -> &mut Turn {
        self.turns.entry(index).or_default()
    }
}

fn length_ms(record: &TournamentRecord) -> u64 {
    u64::from(record.plan.minutes) * 60_000
}
