//! What the database has not taken, kept as files in the data directory for the next start.
//!
//! Each file is JSON with a `format`. These types are format 1, and never change.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};
use tileduel_shared::protocol::Verdict;
use tileduel_shared::replay::Replay;
use tileduel_shared::versus::rules;
use tileduel_shared::{MatchId, Name, Sides, TournamentId};

use super::journal_format;
use crate::events::{JournalEntry, MatchResult, ResultSide, RoomId, TournamentResult};
use crate::identity::{Account, TokenHash};

const FORMAT: i64 = 1;
pub(super) const DIRECTORY: &str = "unsaved";
const CHECKPOINT: &str = "live.journal";
const RESULT_EXTENSION: &str = "result";
/// Rooms are numbered from 1, so none waits for a result from the last run.
const NO_ROOM: RoomId = RoomId(0);

#[derive(Serialize, Deserialize)]
struct StoredResult {
    format: i64,
    accounts: [Option<i64>; 2],
    rated: bool,
    private: bool,
    replay: Vec<u8>,
    tournament: Option<(TournamentId, [StoredSide; 2])>,
}

type StoredSide = ([u8; 32], Name, Verdict);

/// Its `format` and `rules` are those of a journal row.
#[derive(Serialize, Deserialize)]
struct StoredCheckpoint {
    format: i64,
    rules: i64,
    rows: Vec<Vec<u8>>,
}

#[derive(Clone)]
pub(super) struct Spool {
    pub directory: PathBuf,
}

impl Spool {
    pub fn new(data: &Path) -> Spool {
        Spool { directory: data.join(DIRECTORY) }
    }

    fn result_path(&self, id: MatchId) -> PathBuf {
        self.directory.join(format!("{id}.{RESULT_EXTENSION}"))
    }

    pub async fn write_result(&self, result: &MatchResult) -> io::Result<()> {
        let side = |side: &ResultSide| (side.token.to_array(), side.name.clone(), side.verdict);
        let stored = StoredResult {
            format: FORMAT,
            accounts: result.accounts.0.map(|account| account.map(|account| account.0)),
            rated: result.rated,
            private: result.private,
            replay: result.replay.to_bytes(),
            tournament: result.tournament.as_ref().map(|counted| (counted.tournament, counted.players.map(side).0)),
        };
        write(self.result_path(result.id), &stored).await
    }

    pub async fn write_checkpoint(&self, entries: &[JournalEntry]) -> io::Result<()> {
        let rows = journal_format::encode_rows(entries);
        let stored = StoredCheckpoint { format: journal_format::FORMAT, rules: rules::VERSION.into(), rows };
        write(self.directory.join(CHECKPOINT), &stored).await
    }

    /// A file that stays behind does no harm, as a result is recorded once however often it is given.
    pub fn remove_result(&self, id: MatchId) {
        let _ = fs::remove_file(self.result_path(id));
    }

    pub fn remove_checkpoint(&self) {
        let _ = fs::remove_file(self.directory.join(CHECKPOINT));
    }

    /// The oldest first.
    pub fn read_results(&self) -> Vec<MatchResult> {
        let paths = fs::read_dir(&self.directory).into_iter().flatten().flatten().map(|entry| entry.path());
        let paths = paths.filter(|path| path.extension().is_some_and(|extension| extension == RESULT_EXTENSION));
        let mut results: Vec<MatchResult> = paths.filter_map(|path| read(&path, parse_result)).collect();
        results.sort_by_key(|result| result.replay.played_at());
        results
    }

    pub fn read_checkpoint(&self) -> Vec<JournalEntry> {
        read(&self.directory.join(CHECKPOINT), parse_checkpoint).unwrap_or_default()
    }
}

type Unreadable = Box<dyn std::error::Error>;

fn parse_result(bytes: &[u8]) -> Result<MatchResult, Unreadable> {
    let StoredResult { format, accounts, rated, private, replay, tournament } = serde_json::from_slice(bytes)?;
    let replay = Replay::from_bytes(&replay)?;
    let (FORMAT, Some(id)) = (format, replay.match_id()) else {
        return Err(format!("it holds no match of format {FORMAT}").into());
    };
    let accounts = Sides(accounts.map(|account| account.map(Account)));
    let side = |(token, name, verdict)| ResultSide { token: TokenHash::from_array(token), name, verdict };
    let played_at = replay.played_at();
    let tournament = tournament.map(|(tournament, sides)| TournamentResult {
        tournament,
        id,
        played_at,
        players: Sides(sides.map(side)),
    });
    Ok(MatchResult { room: NO_ROOM, id, replay, accounts, rated, private, tournament })
}

fn parse_checkpoint(bytes: &[u8]) -> Result<Vec<JournalEntry>, Unreadable> {
    let StoredCheckpoint { format, rules, rows } = serde_json::from_slice(bytes)?;
    let mut entries = Vec::new();
    for row in rows {
        entries.extend(journal_format::decode_row(format, rules, &row)?);
    }
    Ok(entries)
}

fn read<T>(path: &Path, parse: fn(&[u8]) -> Result<T, Unreadable>) -> Option<T> {
    let parsed = match fs::read(path) {
        Ok(bytes) => parse(&bytes),
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => return None,
        Err(error) => Err(error.into()),
    };
    parsed.inspect_err(|cause| tracing::error!(%cause, file = %path.display(), "an unsaved match cannot be read")).ok()
}

/// Replaces a file whole or not at all, away from the network thread.
async fn write(path: PathBuf, stored: &impl Serialize) -> io::Result<()> {
    let bytes = serde_json::to_vec(stored)?;
    // A write that was cancelled still runs to its end, and the next uses the same draft.
    static DRAFT: Mutex<()> = Mutex::new(());
    let replace = move || {
        let _turn = DRAFT.lock().unwrap_or_else(PoisonError::into_inner);
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        let draft = path.with_file_name("draft");
        let mut file = File::create(&draft)?;
        file.write_all(&bytes)?;
        file.sync_all()?;
        fs::rename(draft, path)
    };
    tokio::task::spawn_blocking(replace).await?
}

#[cfg(test)]
mod tests {
    use tileduel_shared::replay::VersusReplay;
    use tileduel_shared::versus::{Match, Outcome, Reason};
    use tileduel_shared::{Game, Side};

    use super::*;
    use crate::events::Policy;
    use crate::testing::opening;

    #[tokio::test]
    async fn a_result_keeps_its_format_and_a_damaged_file_beside_it_is_left_alone() {
        let data = tempfile::tempdir().unwrap();
        let spool = Spool::new(data.path());
        let opening = opening(1, Game::Classic, Policy::in_tournament("t1".parse().unwrap(), true, false));
        let names = opening.pair().map(|contestant| contestant.identity.name.clone());
        let outcome = Outcome { winner: None, reason: Reason::Interrupted };
        let replay =
            Replay::Versus(VersusReplay::new(opening.info.id, 0, names, &Match::new(opening.info.setup), outcome));
        let won = Outcome { winner: Some(Side::Second), reason: Reason::Resigned };
        let counted = TournamentResult::of(&opening, won, Sides::default()).unwrap();
        let accounts = Sides([Some(Account(7)), None]);
        spool
            .write_result(&MatchResult {
                room: RoomId(4),
                id: opening.info.id,
                replay: replay.clone(),
                accounts,
                rated: true,
                private: true,
                tournament: Some(counted.clone()),
            })
            .await
            .unwrap();
        let written = fs::read_to_string(spool.directory.join("m1.result")).unwrap();
        assert!(
            written
                .starts_with(r#"{"format":1,"accounts":[7,null],"rated":true,"private":true,"replay":[84,68,82,80,"#)
        );
        fs::write(spool.directory.join("m2.result"), &written[..40]).unwrap();
        let [read] = &spool.read_results()[..] else { panic!("one result") };
        assert_eq!((&read.replay, read.accounts, read.rated, read.private), (&replay, accounts, true, true));
        assert_eq!(read.tournament, Some(counted));
        assert!(spool.directory.join("m2.result").exists());
    }
}
