//! How a match ended, in one form for a stored replay and for a client's screen.

use tileduel_client::internals::MatchView;
use tileduel_shared::protocol::Exits;
use tileduel_shared::replay::Replay;
use tileduel_shared::versus::{Outcome, Reason};
use tileduel_shared::{Board, Invalid, Side};

#[derive(Debug, PartialEq)]
pub struct Ending {
    pub verdict: Verdict,
    pub scores: Vec<u32>,
    pub boards: Vec<Board>,
}

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Duel(Outcome),
    Royale { places: Vec<u8>, reason: Reason, exits: Exits },
}

impl Ending {
    /// Fails unless the file plays through to the result that it states.
    pub fn of_file(file: &[u8]) -> Result<Ending, Invalid> {
        let replay = Replay::from_bytes(file)?;
        match &replay {
            Replay::Versus(duel) => {
                let updates = replay.play()?;
                let last = |side| updates.iter().rfind(|update| update.side == side).map(|update| update.board);
                let boards = Side::BOTH.into_iter().filter_map(last).collect();
                Ok(Ending { verdict: Verdict::Duel(duel.outcome), scores: duel.scores.0.into(), boards })
            }
            Replay::Royale(royale) => {
                let (game, _) = royale.play()?;
                let (places, reason, exits) = (royale.places.clone(), royale.reason, game.exits().clone());
                let boards = game.lanes().iter().map(|lane| lane.view().board).collect();
                Ok(Ending { verdict: Verdict::Royale { places, reason, exits }, scores: royale.scores.clone(), boards })
            }
            _ => panic!("a server stores only matches"),
        }
    }

    pub fn of_view(view: &MatchView) -> Option<Ending> {
        match view {
            MatchView::Duel(duel) => {
                let end = duel.end.as_ref()?;
                let boards = Side::BOTH.map(|side| duel.view(side).board).into();
                Some(Ending { verdict: Verdict::Duel(end.outcome()), scores: end.scores.0.into(), boards })
            }
            MatchView::Royale(royale) => {
                let end = royale.end.clone()?;
                let boards = (0..end.places.len()).map(|side| royale.view(side).board).collect();
                let verdict = Verdict::Royale { places: end.places, reason: end.reason, exits: end.exits };
                Some(Ending { verdict, scores: end.scores, boards })
            }
        }
    }
}
