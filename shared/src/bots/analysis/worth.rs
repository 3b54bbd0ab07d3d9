//! What each legal move in a position is worth.

use super::chance;
use crate::bots::search::SearchLimits;
use crate::bots::skill::{Lookahead, Skill};
use crate::bots::swaps::SwapDepth;
use crate::bots::{Bot, strongest};
use crate::versus::rules::{HIT_DELAY, QUEUE_STONES};
use crate::versus::{Input, Lane, Setup};
use crate::{Board, Direction, Event, Game, Mode, Move, Rng, Update, Waiting};

/// How many moves follow the one that is weighed: enough for a stone to wear away, or a hit to land.
const SLIDES_AHEAD: u32 = 12;
const SWAPS_AHEAD: u32 = 1;

/// In solo play: the outlook after a slide, and the points to expect of a swap.
pub fn solo_worths(game: Game, board: &Board, swaps_left: Option<u32>) -> Vec<(Move, f32)> {
    strongest::weigh(game, board, swaps_left, strongest::REVIEW)
}

/// In a match: the mean chance of winning after a quick bot has played on from each move, `trials` times.
///
/// The bot keeps the player's own pace. The opponent stands still but for the attacks that reach it, so only the
/// differences between moves mean anything. The setup's seed makes up the pieces, the same ones for every move.
pub fn versus_worths(setup: Setup, own: &Update, other: &Update, trials: u32) -> Vec<(Move, f32)> {
    let moves: Vec<Move> = match (&own.board, setup.game.merging()) {
        (Board::Tiles(grid), Some(merging)) => {
            Direction::ALL.into_iter().filter(|&way| grid.slide(merging, way).is_some()).map(Move::Slide).collect()
        }
        (Board::Gems(grid), None) => grid.legal_swaps().map(|(a, b)| Move::Swap(a, b)).collect(),
        _ => Vec::new(),
    };
    let mean = |first: Move| {
        let mut rng = Rng::new(setup.seed);
        let sum: f32 = (0..trials).map(|_| play_on(Setup { seed: rng.next_u64(), ..setup }, own, other, first)).sum();
        (first, sum / trials as f32)
    };
    moves.into_iter().map(mean).collect()
}

fn play_on(setup: Setup, own: &Update, other: &Update, first: Move) -> f32 {
    let (lookahead, ahead) = match setup.game.merging() {
        Some(_) => (Lookahead::Slides(SearchLimits::full(1)), SLIDES_AHEAD),
        None => (Lookahead::Swaps(SwapDepth::FirstStep), SWAPS_AHEAD),
    };
    let pace = (own.at / own.seq.max(1)).clamp(150, 4_000);
    let skill = Skill { lookahead, random_percent: 0, least_ms: pace, mean_ms: pace };
    let mut bot = Bot::with_skill(setup.game, setup.mode, skill, setup.seed);
    let mut lane = Lane::set_up(setup, own);
    let mut updates = Vec::new();
    lane.apply(own.at, Input::Move(first), &mut updates);
    for _ in 0..ahead {
        lane.advance(lane.clock() + pace.max(lane.view().locked_ms), &mut updates);
        let Some(chosen) = bot.choose(&lane.view()).filter(|_| !lane.is_done()) else { break };
        lane.apply(lane.clock(), Input::Move(chosen), &mut updates);
    }

    let sent = updates.iter().flat_map(|update| &update.events).map(|event| match event {
        Event::Attack { amount, .. } => *amount,
        _ => 0,
    });
    let sent: u32 = sent.sum();
    let amount = if setup.game.merging().is_some() { sent.min(QUEUE_STONES) } else { sent };
    let mut other = other.clone();
    other.status.queue.push(Waiting { amount, in_ms: HIT_DELAY });
    let mut reached = Update { seq: own.seq, ..lane.view() };
    // In a Battle a score is a sign of strength and no cause of a win, so a move gets no credit for its points.
    if setup.mode == Mode::Battle {
        reached.score = own.score;
    }
    chance(setup.game, setup.mode, &reached, &other)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Sides;
    use crate::versus::Match;

    #[test]
    fn a_slide_that_must_jam_is_worth_far_less_than_one_that_need_not() {
        let setup = Setup { game: Game::Classic, mode: Mode::Battle, seed: 1 };
        let Sides([own, other]) = Match::new(setup).lanes().map(|lane| lane.view());
        // Right leaves nothing to merge. Down brings two 16s together.
        let rows = [[8, 16, 8, 16], [16, 8, 16, 8], [32, 64, 32, 64], [8, 16, 8, 0]].map(Vec::from);
        let own = Update { board: Board::from_rows(setup.game, &rows).unwrap(), at: 30_000, seq: 60, ..own };
        let other = Update { side: other.side, ..own.clone() };
        let worths = versus_worths(setup, &own, &other, 32);
        let [(Move::Slide(Direction::Right), jams), (Move::Slide(Direction::Down), lives)] = worths[..] else {
            panic!("{worths:?}")
        };
        assert!(lives > jams + 0.05, "{worths:?}");
    }
}
