//! What must hold of a tournament: its clock runs only while the server does, and its table is what the replays give.

use std::collections::BTreeMap;

use tileduel_shared::protocol::{Phase, Tournament};
use tileduel_shared::replay::Replay;
use tileduel_shared::versus::Reason;
use tileduel_shared::{Name, Side, TournamentId};

use crate::database::Database;
use crate::faults::Faults;
use crate::tally::{Count, Tally};

/// A start is kept to the second, and a message may be on its way through the server for as long again.
const SLACK_MS: u64 = 3_000;

/// When each was first heard of.
#[derive(Default)]
pub struct Clocks(BTreeMap<TournamentId, u64>);

impl Clocks {
    pub fn note(&mut self, id: TournamentId, now: u64) -> u64 {
        *self.0.entry(id).or_insert(now)
    }

    pub fn check(&mut self, tournament: &Tournament, faults: &Faults, now: u64) -> Result<(), &'static str> {
        let opened_at = self.note(tournament.id, now);
        let played_ms = (u64::from(tournament.minutes) * 60_000).saturating_sub(tournament.ends_in_ms.into());
        let running_ms =
            (now - opened_at).saturating_sub(faults.stalled_ms(opened_at..now) + faults.down_ms(opened_at..now));
        if tournament.phase != Phase::Cancelled && played_ms > running_ms + faults.hindered_ms(opened_at) + SLACK_MS {
            return Err("a tournament's clock that ran on while the server stood still");
        }
        Ok(())
    }
}

/// Compares the standings of one that has finished with the points that its stored replays come to.
pub fn check_table(tournament: &Tournament, database: &Database, tally: &mut Tally) -> Result<(), String> {
    let mut replays = Vec::new();
    for id in database.matches_of(tournament.id) {
        replays.push(Replay::from_bytes(&database.results[&id]).map_err(|cause| cause.to_string())?);
    }
    replays.sort_by_key(Replay::played_at);
    let mut wins_in_a_row = BTreeMap::<Name, u32>::new();
    let mut points = BTreeMap::<Name, u32>::new();
    for replay in &replays {
        for (name, earned) in plain_points(replay, tally)? {
            let streak = wins_in_a_row.entry(name.clone()).or_default();
            *points.entry(name).or_default() += if *streak >= 2 { 2 * earned } else { earned };
            *streak = if earned == 2 { *streak + 1 } else { 0 };
        }
    }
    // Whoever played as a guest through an outage has some of their points under a name that is not in the table.
    if points.keys().any(|name| name.starts_with("guest-")) {
        return Ok(());
    }
    tally.note(Count::TablesCompared, true);
    match tournament.standings.iter().find(|row| row.points != points.get(&row.name).copied().unwrap_or(0)) {
        Some(row) => Err(format!("a tournament's table has {row:?}, and its replays give {points:?}")),
        None => Ok(()),
    }
}

fn plain_points(replay: &Replay, tally: &mut Tally) -> Result<Vec<(Name, u32)>, String> {
    let Replay::Versus(duel) = replay else { return Err("a tournament holds what is no duel".into()) };
    let updates = replay.play().map_err(|cause| cause.to_string())?;
    let own = |side| updates.iter().filter(move |update| update.side == side);
    let has_stopped = |side| duel.was_left_by(side) || own(side).any(|update| update.status.done);
    let gave_up = |side| has_stopped(side) && own(side).all(|update| update.played.is_none());
    tally.note(Count::NoShows, duel.outcome.reason == Reason::Aborted);
    let earned = |side: Side| match (duel.outcome.reason, duel.outcome.winner) {
        (Reason::Interrupted, _) => None,
        (Reason::Aborted, _) => Some(if gave_up(side) { 0 } else { 2 }),
        (_, None) => Some(1),
        (_, Some(winner)) => Some(if winner == side { 2 } else { 0 }),
    };
    Ok(Side::BOTH.into_iter().filter_map(|side| Some((duel.names[side].clone(), earned(side)?))).collect())
}
