//! Where pages and the API get their facts: the lobby for what is on, and the database for the rest.

use tileduel_shared::daily::Day;
use tileduel_shared::protocol::{ErrorCode, Tournament};
use tileduel_shared::replay::Replay;
use tileduel_shared::versus::Reason;
use tileduel_shared::{MatchId, Name, Side, TournamentId};
use tokio::sync::{Mutex, mpsc};

use super::failure::Failure;
use crate::clock::unix_time;
use crate::events::{Question, Reply};
use crate::listings::{Glance, Live, MatchFacts, Part, Played, Snapshot};
use crate::lobby::past_tournament;
use crate::mail::{self, Mail};
use crate::storage::{Archive, Career};

pub(super) struct Source {
    mail: mpsc::Sender<Mail>,
    archive: Option<Archive>,
    long_job: Mutex<()>,
}

impl Source {
    pub fn new(mail: mpsc::Sender<Mail>, archive: Option<Archive>) -> Source {
        Source { mail, archive, long_job: Mutex::new(()) }
    }

    pub fn archive(&self) -> Result<&Archive, Failure> {
        self.archive.as_ref().ok_or_else(|| Failure::unavailable("this server keeps no records"))
    }

    async fn glance(&self, glance: Glance) -> Result<Snapshot, Failure> {
        match mail::ask(&self.mail, Question::Glance(glance)).await.map_err(Failure::unavailable)? {
            Reply::Snapshot(snapshot) => Ok(snapshot),
            _ => Ok(Snapshot::Nothing),
        }
    }

    /// Does work that may take a good part of a second, one job at a time, while other requests are answered.
    pub async fn work<T: Send + 'static>(&self, job: impl FnOnce() -> T + Send + 'static) -> Result<T, Failure> {
        let _turn = self.long_job.lock().await;
        tokio::task::spawn_blocking(job).await.map_err(|_| Failure::unavailable("the server failed at that request"))
    }

    /// Also says whether a further page has anything.
    pub async fn live(&self, page: u32) -> Result<(Live, bool), Failure> {
        match self.glance(Glance::Live { page }).await? {
            Snapshot::Live { live, has_more } => Ok((live, has_more)),
            _ => Err(Failure::unavailable("the lobby has given no lists")),
        }
    }

    /// A match counts as live until it is stored, for as long as its room can show it.
    pub async fn match_facts(&self, id: MatchId) -> Result<MatchFacts, Failure> {
        match self.glance(Glance::Match(id)).await? {
            Snapshot::Match { facts, has_ended: false } => Ok(facts),
            Snapshot::Match { facts, has_ended: true } => {
                Ok(self.stored_replay(id).await.ok().and_then(facts_of).unwrap_or(facts))
            }
            _ => facts_of(self.stored_replay(id).await?).ok_or_else(|| no_match(id)),
        }
    }

    pub async fn replay(&self, id: MatchId) -> Result<Replay, Failure> {
        let stored = self.stored_replay(id).await;
        if stored.is_err() && matches!(self.glance(Glance::Match(id)).await?, Snapshot::Match { has_ended: false, .. })
        {
            return Err(Failure::new(ErrorCode::OutOfPlace, "that match is still on, so it has no replay yet"));
        }
        stored
    }

    async fn stored_replay(&self, id: MatchId) -> Result<Replay, Failure> {
        let file = self.archive()?.replay(id).await?.ok_or_else(|| no_match(id))?;
        Replay::from_bytes(&file).map_err(damaged)
    }

    pub async fn career(&self, name: Name) -> Result<Career, Failure> {
        self.archive()?.career(name.clone()).await?.ok_or_else(|| no_player(&name))
    }

    pub async fn history(&self, name: Name, before: Option<u32>) -> Result<Part<Played>, Failure> {
        self.archive()?.history(name.clone(), before).await?.ok_or_else(|| no_player(&name))
    }

    /// Only by its id. A code can be guessed, so it is looked up only where guesses are counted.
    pub async fn tournament(&self, id: TournamentId, page: u32) -> Result<Box<Tournament>, Failure> {
        if let Snapshot::Tournament(current) = self.glance(Glance::Tournament { id, page }).await? {
            return Ok(current);
        }
        let stored = self.archive()?.past_tournament(id).await?;
        let unknown = || Failure::not_found(format!("no tournament has the id {id}; a code goes after /j/"));
        let stored = stored.ok_or_else(unknown)?;
        self.work(move || past_tournament(stored, page)).await
    }

    pub async fn close(&self) {
        if let Some(archive) = &self.archive {
            archive.close().await;
        }
    }
}

pub(super) fn today() -> Day {
    Day::of(unix_time())
}

pub(super) fn damaged(cause: impl std::fmt::Display) -> Failure {
    Failure::unavailable(format!("that match's replay cannot be played: {cause}"))
}

fn no_match(id: MatchId) -> Failure {
    Failure::not_found(format!(
        "no live or stored match has the id {id}; those that TV stages between built-in bots are not kept"
    ))
}

fn no_player(name: &Name) -> Failure {
    Failure::not_found(format!("{name} has no profile on this server"))
}

/// `None` for a solo game.
fn facts_of(replay: Replay) -> Option<MatchFacts> {
    let (id, played_at, length_ms) = (replay.match_id()?, replay.played_at(), Some(replay.length_ms()));
    let (setup, names, scores, places, reason): (_, Vec<Name>, Vec<u32>, Vec<u8>, Reason) = match replay {
        Replay::Versus(duel) => {
            let places = Side::BOTH.map(|side| if duel.outcome.winner == Some(side.other()) { 2 } else { 1 });
            (duel.setup, duel.names.0.into(), duel.scores.0.into(), places.into(), duel.outcome.reason)
        }
        Replay::Royale(royale) => (royale.setup, royale.names, royale.scores, royale.places, royale.reason),
        _ => return None,
    };
    let places = if reason.is_abort() { Vec::new() } else { places };
    let firsts = Vec::from_iter((0..).zip(&places).filter(|&(_, &place)| place == 1).map(|(side, _)| side));
    let winner = if let [alone] = firsts[..] { Some(alone) } else { None };
    let (game, mode, reason) = (setup.game, setup.mode, Some(reason));
    Some(MatchFacts { id, game, mode, live: false, played_at, names, scores, places, winner, reason, length_ms })
}
