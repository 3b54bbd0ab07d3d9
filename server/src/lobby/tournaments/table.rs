//! A tournament's entrants, their results, and the order that those put them in.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use tileduel_shared::protocol::{Sheet, Verdict};
use tileduel_shared::{MatchId, Name, Side, Sides};

use crate::events::{EntrantRecord, NameChange, Participation, ResultSide, TournamentResult};
use crate::identity::{NEWCOMER_RATING, NameSkeleton, TokenHash};

/// An entrant's place in the table's list, which never changes.
pub(super) type Index = usize;

struct Meeting {
    played_at: u64,
    opponent: Index,
    verdict: Verdict,
}

pub(super) struct Row {
    pub record: EntrantRecord,
    /// The oldest first.
    meetings: Vec<Meeting>,
    pub sheet: Sheet,
    pub points: u32,
    /// These two are as of the last [`Table::rank`].
    pub opposition: u32,
    pub place: u32,
}

impl Row {
    pub fn last_opponent(&self) -> Option<Index> {
        Some(self.meetings.last()?.opponent)
    }

    fn is_in_standings(&self) -> bool {
        match self.record.participation {
            Participation::Active | Participation::Paused => true,
            Participation::Left => !self.meetings.is_empty(),
            Participation::Removed => false,
        }
    }
}

#[derive(Default)]
pub(super) struct Table {
    rows: Vec<Row>,
    by_token: HashMap<TokenHash, Index>,
    counted: HashSet<MatchId>,
    /// Every row, the best first, and last those who are not in the standings.
    order: Vec<Index>,
    in_standings: usize,
    has_new_results: bool,
    is_ranked: bool,
}

impl Table {
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub fn find(&self, token: TokenHash) -> Option<Index> {
        self.by_token.get(&token).copied()
    }

    pub fn find_in_standings(&self, token: TokenHash) -> Option<Index> {
        self.find(token).filter(|&index| self.rows[index].is_in_standings())
    }

    pub fn find_name(&self, name: &Name) -> Option<Index> {
        let wanted = NameSkeleton::of(name);
        self.rows.iter().position(|row| row.is_in_standings() && NameSkeleton::of(&row.record.name).is_like(&wanted))
    }

    pub fn next_number(&self) -> u32 {
        self.rows.last().map_or(0, |row| row.record.number + 1)
    }

    pub fn add(&mut self, record: EntrantRecord) -> Index {
        let index = self.rows.len();
        self.by_token.insert(record.token, index);
        self.rows.push(Row {
            record,
            meetings: Vec::new(),
            sheet: Sheet::default(),
            points: 0,
            opposition: 0,
            place: 0,
        });
        self.order.push(index);
        self.is_ranked = false;
        index
    }

    pub fn record_mut(&mut self, index: Index) -> &mut EntrantRecord {
        self.is_ranked = false;
        &mut self.rows[index].record
    }

    pub fn rename(&mut self, change: &NameChange) {
        for (index, Row { record, .. }) in self.rows.iter_mut().enumerate() {
            if record.account == Some(change.account) {
                self.by_token.remove(&record.token);
                record.rename(change);
                self.by_token.insert(record.token, index);
                self.is_ranked = false;
            }
        }
    }

    /// A match counts once, however often it is given, and in its place among the others, however late.
    pub fn add_result(&mut self, result: &TournamentResult) {
        if !self.counted.insert(result.id) {
            return;
        }
        let players = Sides::from_fn(|side| self.find_or_add(&result.players[side]));
        for side in Side::BOTH {
            let row = &mut self.rows[players[side]];
            let (played_at, verdict) = (result.played_at, result.players[side].verdict);
            let at = row.meetings.partition_point(|meeting| meeting.played_at <= played_at);
            row.meetings.insert(at, Meeting { played_at, opponent: players[side.other()], verdict });
            row.sheet = row.meetings.iter().map(|meeting| meeting.verdict).collect();
            row.points = row.sheet.points();
        }
        self.has_new_results = true;
        self.is_ranked = false;
    }

    /// A result outlasts an outage of the database and a crash together, and an entry may not.
    fn find_or_add(&mut self, player: &ResultSide) -> Index {
        self.find(player.token).unwrap_or_else(|| {
            self.add(EntrantRecord {
                token: player.token,
                number: self.next_number(),
                name: player.name.clone(),
                account: None,
                bot: false,
                rating: NEWCOMER_RATING,
                participation: Participation::Active,
            })
        })
    }

    /// By points, then by the opponents' mean points, then by rating, then by who came first.
    pub fn rank(&mut self) {
        if std::mem::replace(&mut self.is_ranked, true) {
            return;
        }
        if std::mem::take(&mut self.has_new_results) {
            let points = Vec::from_iter(self.rows.iter().map(|row| row.points));
            for row in &mut self.rows {
                let sum: u32 = row.meetings.iter().map(|meeting| points[meeting.opponent]).sum();
                row.opposition = (100 * sum).checked_div(row.meetings.len() as u32).unwrap_or(0);
            }
        }
        self.order.sort_by_key(|&index| {
            let row = &self.rows[index];
            (Reverse((row.is_in_standings(), row.points, row.opposition, row.record.rating)), index)
        });
        for (place, &index) in (1..).zip(&self.order) {
            self.rows[index].place = place;
        }
        self.in_standings = self.order.partition_point(|&index| self.rows[index].is_in_standings());
    }

    /// The best first, as of the last [`Table::rank`].
    pub fn standings(&self) -> &[Index] {
        &self.order[..self.in_standings]
    }

    /// The first three, as far as they have points.
    pub fn podium(&self) -> impl Iterator<Item = Index> {
        self.standings().iter().copied().take(3).filter(|&index| self.rows[index].points > 0)
    }
}
