//! A whole tournament with no server around it, to measure how well and how quickly it pairs.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use tileduel_shared::protocol::{Phase, TournamentPlan, Verdict};
use tileduel_shared::{Game, InviteCode, MatchId, Mode, Name, Rng, Side, Sides, TournamentId};

use super::arena::Arena;
use super::table::Index;
use crate::events::{EntrantRecord, Participation, ResultSide, StoredTournament, TournamentRecord, TournamentResult};
use crate::identity::{NEWCOMER_RATING, TokenHash};
use crate::lobby::TICK_MS;

/// What a tournament came to. Entrants are numbered from 0.
#[derive(Default)]
pub struct TournamentTrial {
    /// From each result to the same entrant's next `start`.
    pub waits_ms: Vec<u64>,
    /// Of each match that was not an entrant's first: whether it was against the last opponent of either.
    pub repeats: Vec<bool>,
    /// The places between the two, in each match.
    pub gaps: Vec<u32>,
    /// The best first.
    pub order: Vec<usize>,
    /// How long each round that made a pair took to work out, with ranking everyone.
    pub rounds: Vec<Duration>,
}

impl TournamentTrial {
    /// Everyone is there from start to end. `play` gives a match's winner, and the time from its `start` to its result.
    pub fn run(
        entrants: usize,
        minutes: u32,
        mut play: impl FnMut([usize; 2]) -> (Option<Side>, u64),
    ) -> TournamentTrial {
        let mut rng = Rng::new(0);
        let mut arena = Arena::new(stored(entrants, minutes, &mut rng), 0, 0);
        let mut trial = TournamentTrial::default();
        let mut results = BTreeMap::<(u64, MatchId), TournamentResult>::new();
        let mut ended_at = vec![None; entrants];
        let mut now = 0;
        while arena.record.phase != Phase::Finished {
            while let Some(due) = results.first_entry().filter(|due| due.key().0 <= now) {
                let ((at, id), result) = due.remove_entry();
                arena.end_match(id, Some(&result), at);
            }
            arena.run_clock(now);
            while let Some(players) = arena.take_due(now) {
                trial.note_match(&arena, players, players.map(|index| ended_at[index].map(|at| now - at)));
                let (id, (winner, length_ms)) = (MatchId::random(&mut rng), play(players));
                arena.begin_match(id, players);
                results.insert((now + length_ms, id), result(&arena, id, players, winner, now));
                for index in players {
                    ended_at[index] = Some(now + length_ms);
                }
            }
            let began = Instant::now();
            if !arena.pair(now, |_| true).is_empty() {
                trial.rounds.push(began.elapsed());
            }
            now += TICK_MS;
        }
        arena.table.rank();
        trial.order = arena.table.standings().into();
        trial
    }

    fn note_match(&mut self, arena: &Arena, players: [Index; 2], waits_ms: [Option<u64>; 2]) {
        let [first, second] = players.map(|index| &arena.table.rows()[index]);
        if waits_ms != [None; 2] {
            self.waits_ms.extend(waits_ms.into_iter().flatten());
            self.repeats.push(first.last_opponent() == Some(players[1]) || second.last_opponent() == Some(players[0]));
            self.gaps.push(first.place.abs_diff(second.place));
        }
    }
}

fn stored(entrants: usize, minutes: u32, rng: &mut Rng) -> StoredTournament {
    let plan = TournamentPlan::new("Trial", Game::Classic, Mode::Battle, minutes);
    let (id, code) = (TournamentId::random(rng), InviteCode::random(rng));
    let record = TournamentRecord { id, code, plan, opener: None, starts_at: 0, phase: Phase::Upcoming, played_ms: 0 };
    let entrant = |number| EntrantRecord {
        token: TokenHash::from_array(std::array::from_fn(|_| rng.below(256) as u8)),
        number,
        name: Name::fitting("entrant").numbered(number),
        account: None,
        bot: true,
        rating: NEWCOMER_RATING,
        participation: Participation::Active,
    };
    StoredTournament { record, entrants: (0..entrants as u32).map(entrant).collect(), results: Vec::new() }
}

fn result(arena: &Arena, id: MatchId, players: [Index; 2], winner: Option<Side>, now: u64) -> TournamentResult {
    let players = Sides::from_fn(|side| {
        let EntrantRecord { token, name, .. } = arena.table.rows()[players[side as usize]].record.clone();
        let verdict = winner.map_or(Verdict::Drew, |winner| if winner == side { Verdict::Won } else { Verdict::Lost });
        ResultSide { token, name, verdict }
    });
    TournamentResult { tournament: arena.record.id, id, played_at: now / 1000, players }
}
