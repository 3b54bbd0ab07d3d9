//! What a match does to two ratings: Glicko-2, and the rule that only a real game earns points.

use skillratings::Outcomes;
use skillratings::glicko2::{Glicko2Config, Glicko2Rating, decay_deviation, glicko2};
use tileduel_shared::replay::VersusReplay;
use tileduel_shared::versus::Reason;
use tileduel_shared::{Side, Sides};

use crate::events::SECONDS_A_DAY;

/// From this deviation up, a rating is provisional.
pub(crate) const PROVISIONAL_DEVIATION: f64 = 110.0;
/// A rating grows less certain by one Glicko-2 period for each week without a match.
pub(crate) const PERIOD_SECONDS: i64 = 7 * SECONDS_A_DAY as i64;
/// Whoever has had no rated match for this long is not on the leaderboard.
pub(crate) const INACTIVE_AFTER_SECONDS: u64 = 90 * SECONDS_A_DAY;
/// What it takes to have put up a game: these moves and, for whoever gives up, this much time.
const FEWEST_SLIDES: usize = 20;
const FEWEST_SWAPS: usize = 6;
const EARLY_MS: u32 = 30_000;

pub(crate) fn after_idling(rating: Glicko2Rating, seconds: i64) -> Glicko2Rating {
    (0..seconds / PERIOD_SECONDS).fold(rating, |rating, _| decay_deviation(&rating))
}

/// Whether a side has won or drawn against someone who did not put up a game. Names are free, so that earns nothing.
pub(crate) fn is_walkover(replay: &VersusReplay, side: Side) -> bool {
    let fewest_moves = if replay.setup.game.merging().is_some() { FEWEST_SLIDES } else { FEWEST_SWAPS };
    let gave_up = matches!(replay.outcome.reason, Reason::Resigned | Reason::Forfeited | Reason::Disconnected);
    let has_lost = replay.outcome.winner == Some(side.other());
    !has_lost && (replay.moves_of(side.other()) < fewest_moves || (gave_up && replay.length_ms() < EARLY_MS))
}

/// Each side's new rating. `None` for one that stays as it is.
pub(crate) fn after_match(before: Sides<Glicko2Rating>, replay: &VersusReplay) -> Sides<Option<Glicko2Rating>> {
    let outcome = match replay.outcome.winner {
        Some(Side::First) => Outcomes::WIN,
        Some(Side::Second) => Outcomes::LOSS,
        None => Outcomes::DRAW,
    };
    let after = Sides(glicko2(&before[Side::First], &before[Side::Second], &outcome, &Glicko2Config::new()).into());
    Sides::from_fn(|side| (!is_walkover(replay, side)).then_some(after[side]))
}

#[cfg(test)]
mod tests {
    use tileduel_shared::versus::Outcome;

    use super::*;
    use crate::testing::played_duel;

    #[test]
    fn a_win_earns_points_only_if_the_loser_has_made_enough_moves_and_has_not_given_up_early() {
        for (moves, length_ms, reason, earns) in [
            (3, 2_000, Reason::Resigned, false),
            (3, 40_000, Reason::Forfeited, false),
            (19, 60_000, Reason::KnockedOut, false),
            (40, 29_000, Reason::Resigned, false),
            (40, 29_000, Reason::Disconnected, false),
            (20, 30_000, Reason::Resigned, true),
            (20, 10_000, Reason::Jammed, true),
        ] {
            let replay = played_duel(1, moves, length_ms, Outcome { winner: Some(Side::First), reason });
            let after = after_match(Sides([Glicko2Rating::new(); 2]), &replay);
            let expected = [earns.then_some(1662), Some(1338)];
            assert_eq!(after.0.map(|after| Some(after?.rating.round() as i32)), expected, "{moves} {length_ms}");
        }
    }

    #[test]
    fn a_draw_in_which_nobody_has_played_changes_nothing() {
        let replay = played_duel(1, 1, 31_000, Outcome { winner: None, reason: Reason::Forfeited });
        assert_eq!(after_match(Sides([Glicko2Rating::new(); 2]), &replay).0, [None, None]);
    }
}
