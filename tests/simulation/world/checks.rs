//! What must hold once the world has come to rest.

use std::collections::BTreeMap;

use tileduel_shared::Side;
use tileduel_shared::replay::Replay;

use super::{Tally, World};

impl World {
    pub(super) fn check(self) -> Result<Tally, String> {
        let mut tally = Tally { matches: self.database.results.len() as u64, ..Tally::default() };
        let mut last_boards = BTreeMap::new();
        for (id, replay) in &self.database.results {
            let updates =
                Replay::Versus(replay.clone()).play().map_err(|cause| format!("the replay of {id} fails: {cause}"))?;
            last_boards.insert(
                id,
                Side::BOTH.map(|side| updates.iter().rfind(|update| update.side == side).map(|update| update.board)),
            );
        }
        for (visitor, _) in &self.visitors {
            for (id, &staged) in &visitor.seen {
                // A kill may take the last 2 s with it, and so a match that had only just begun.
                let too_young = self.kills.iter().any(|kill| (self.begun[id]..self.begun[id] + 2_000).contains(kill));
                if !staged && !too_young && !self.database.results.contains_key(id) {
                    return Err(format!("{id} has no result"));
                }
            }
            if let Some(id) = visitor.missed.iter().find(|id| self.database.results.contains_key(id)) {
                return Err(format!("a client was told that {id} was gone, and yet it went on to a result"));
            }
            for (end, boards) in visitor.told.iter().filter(|(end, _)| !visitor.seen[&end.id]) {
                let stored = self
                    .database
                    .results
                    .get(&end.id)
                    .map(|replay| (replay.outcome, replay.scores, last_boards[&end.id]));
                if stored != Some((end.outcome(), end.scores, boards.0.map(Some))) {
                    return Err(format!("a client was told {end:?} {boards:?}, and the database has {stored:?}"));
                }
            }
            (tally.resumed, tally.moves) = (tally.resumed + visitor.resumed, tally.moves + visitor.moves);
            tally.corrections += visitor.corrections;
        }
        Ok(tally)
    }
}
