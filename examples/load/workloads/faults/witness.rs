//! What all players have seen, and how that compares with the database.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use sqlx::AnyConnection;
use tileduel_shared::MatchId;
use tileduel_shared::protocol::End;

use super::cluster::Fault;
use crate::Result;
use crate::figure::Figure;
use crate::rounds::percentile;

#[derive(Default)]
pub struct Witness(Mutex<Seen>);

impl Witness {
    pub fn lock(&self) -> MutexGuard<'_, Seen> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// What one kind of fault has cost.
#[derive(Default)]
struct Cost {
    times: u32,
    /// Moves that had been answered, and were gone when their match resumed.
    moves: u32,
    most_ms: u32,
    /// For each player whose match has resumed: the seconds from the fault to its countdown.
    waits: Vec<f64>,
}

#[derive(Default)]
pub struct Seen {
    pub is_closing: bool,
    /// With the latest match time that a player has heard of.
    pub begun: BTreeMap<MatchId, u32>,
    pub told: Vec<End>,
    /// Whatever happens is put down to the latest fault.
    latest: Option<(Fault, Instant)>,
    costs: BTreeMap<Fault, Cost>,
}

impl Seen {
    pub fn note_fault(&mut self, fault: Fault, at: Instant) {
        self.latest = Some((fault, at));
        self.costs.entry(fault).or_default().times += 1;
    }

    pub fn note_loss(&mut self, moves: u32, ms: u32) {
        if let Some(cost) = self.latest.and_then(|(fault, _)| self.costs.get_mut(&fault)) {
            cost.moves += moves;
            cost.most_ms = cost.most_ms.max(ms);
        }
    }

    pub fn note_resumption(&mut self) {
        if let Some((fault, at)) = self.latest {
            self.costs.entry(fault).or_default().waits.push(at.elapsed().as_secs_f64());
        }
    }

    pub async fn figures(self, db: &mut AnyConnection) -> Result<Vec<Figure>> {
        let rows: Vec<(String, Option<i64>, String)> =
            sqlx::query_as("SELECT id, winner, reason FROM matches").fetch_all(&mut *db).await?;
        let stored = BTreeMap::from_iter(rows.iter().map(|(id, winner, _)| (id.clone(), *winner)));
        let is_wrong = |end: &&End| stored.get(&end.id.to_string()) != Some(&end.winner.map(|side| side as i64));
        let unfinished = self.begun.iter().filter(|(id, _)| !stored.contains_key(&id.to_string()));
        let unfinished = Vec::from_iter(unfinished.map(|(_, &at)| f64::from(at) / 1e3));
        let miscounted: i64 = sqlx::query_scalar(
            "SELECT COUNT(*) FROM ratings WHERE matches <> (SELECT COUNT(rating_after) FROM results
             WHERE results.player = ratings.player AND results.game = ratings.game)",
        )
        .fetch_one(db)
        .await?;
        let mut figures = vec![
            Figure::new("Results stored", stored.len() as f64, ""),
            Figure::new("Results told to a player", self.told.len() as f64, ""),
            Figure::new("Of those, not as stored", self.told.iter().filter(is_wrong).count() as f64, "").at_most(0.0),
            Figure::new("Matches begun that have no result", unfinished.len() as f64, ""),
            Figure::new("Of those, the most play in one", unfinished.into_iter().fold(0.0, f64::max), "s"),
            Figure::new("Ratings that count a match twice or never", miscounted as f64, "").at_most(0.0),
        ];
        for reason in ["interrupted", "disconnected", "forfeited", "aborted"] {
            let count = rows.iter().filter(|(.., stored)| stored == reason).count();
            figures.push(Figure::new(format!("Matches that ended as {reason}"), count as f64, ""));
        }
        for (fault, cost) in &self.costs {
            let wait = |percent| percentile(cost.waits.iter().copied(), percent);
            let mut lost_moves = Figure::new("answered moves lost", cost.moves.into(), "");
            let mut lost_play = Figure::new("most play lost", f64::from(cost.most_ms) / 1e3, "s");
            let mut longest_wait = Figure::new("to their countdown, longest", wait(100), "s");
            match fault {
                Fault::Kill => (lost_play, longest_wait) = (lost_play.at_most(2.0), longest_wait.at_most(10.0)),
                Fault::Stop => (lost_moves, longest_wait) = (lost_moves.at_most(0.0), longest_wait.at_most(2.0)),
                _ => {}
            }
            let own = [
                Figure::new("times", cost.times.into(), ""),
                lost_moves,
                lost_play,
                Figure::new("players resumed", cost.waits.len() as f64, ""),
                Figure::new("to their countdown, median", wait(50), "s"),
                longest_wait,
            ];
            figures.extend(own.map(|figure| figure.of(fault.name())));
        }
        Ok(figures)
    }
}
