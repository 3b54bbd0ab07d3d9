//! The web site's own connection to the database, which only reads.

use std::time::Duration;

use sqlx::AnyConnection;
use tileduel_shared::daily::Day;
use tileduel_shared::protocol::{DailyEntry, HeadToHead, Podium, Rating};
use tileduel_shared::{Game, MatchId, Name, TournamentId};
use tokio::sync::Mutex;

use super::database::Database;
use super::{lists, players, queries, results, tournaments};
use crate::events::StoredTournament;
use crate::listings::{Pairing, Part, Played, Ranked};

/// For the wait and the work together.
const PATIENCE: Duration = Duration::from_secs(4);

pub(crate) struct Archive(Mutex<Database>);

/// The database has failed, or has not answered in time.
pub(crate) struct Unreachable;

pub(crate) struct Career {
    pub name: Name,
    pub bot: bool,
    pub ratings: Vec<Rating>,
    pub head_to_head: Vec<HeadToHead>,
    pub podiums: Vec<Podium>,
}

impl Archive {
    pub(super) fn new(database: Database) -> Archive {
        Archive(Mutex::new(database))
    }

    async fn read<T>(&self, work: impl AsyncFnOnce(&mut AnyConnection) -> sqlx::Result<T>) -> Result<T, Unreachable> {
        let reading = async { self.0.lock().await.run(work).await };
        let read = tokio::time::timeout(PATIENCE, reading).await.map_err(|_| Unreachable)?;
        read.inspect_err(|cause| tracing::debug!(%cause, "a page's query failed")).map_err(|_| Unreachable)
    }

    pub async fn leaderboard(&self, game: Game, bots: bool, page: u32) -> Result<Part<Ranked>, Unreachable> {
        self.read(async move |db| lists::leaderboard(db, game, bots, page).await).await
    }

    pub async fn daily(&self, game: Game, day: Day, page: u32) -> Result<Part<DailyEntry>, Unreachable> {
        self.read(async move |db| lists::daily(db, game, day, page).await).await
    }

    pub async fn career(&self, name: Name) -> Result<Option<Career>, Unreachable> {
        self.read(async move |db| {
            let Some(holder) = players::by_name(db, &name).await? else { return Ok(None) };
            let mut podiums = tournaments::podiums(db, holder.id, false).await?;
            podiums.retain(|podium| podium.id.is_some());
            let ratings = queries::ratings(db, holder.id).await?;
            let head_to_head = queries::head_to_head(db, holder.id).await?;
            Ok(Some(Career { name: holder.name, bot: holder.bot, ratings, head_to_head, podiums }))
        })
        .await
    }

    /// `None` if nobody has the name.
    pub async fn history(&self, name: Name, before: Option<u32>) -> Result<Option<Part<Played>>, Unreachable> {
        self.read(async move |db| match players::by_name(db, &name).await? {
            Some(holder) => lists::history(db, holder.id, before).await.map(Some),
            None => Ok(None),
        })
        .await
    }

    /// The bytes of its file.
    pub async fn replay(&self, id: MatchId) -> Result<Option<Vec<u8>>, Unreachable> {
        self.read(async move |db| results::stored_replay(db, id).await).await
    }

    pub async fn past_tournament(&self, id: TournamentId) -> Result<Option<StoredTournament>, Unreachable> {
        self.read(async move |db| tournaments::read_past(db, id).await).await
    }

    pub async fn pairings(&self, id: TournamentId, page: u32) -> Result<Part<Pairing>, Unreachable> {
        self.read(async move |db| lists::pairings(db, id, page).await).await
    }

    pub async fn close(&self) {
        self.0.lock().await.disconnect().await;
    }
}
