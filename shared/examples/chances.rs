//! Fits the chance of winning on even matches between bots, and checks that fit on other matches: `chances [GAME]`.
//!
//! The first lines that it prints are the arms of `bots/analysis/weights.rs`.
//!
//! In each game and mode it fits on 6,000 even matches. It checks on 3,000 others, and on 3,000 between any two bots,
//! beside a fit that knows only the scores and the clock. It gains most on that in uneven 2048 and Chain Battles. In a
//! match-3 Battle points and damage go together, so between any two bots the score alone is slightly better.

use tileduel_shared::bots::lab::{Calibration, Pairing, Positions};
use tileduel_shared::{Game, Invalid, Mode};

const MATCHES_TO_FIT: u32 = 6_000;
const MATCHES_TO_CHECK: u32 = 3_000;

fn cell(Calibration { brier, mean_gap, right }: Calibration) -> String {
    format!("{brier:.3}, {:.0}%, {:.1}", 100.0 * right, 100.0 * mean_gap)
}

fn main() -> Result<(), Invalid> {
    let only = std::env::args().nth(1).map(|typed| typed.parse::<Game>()).transpose()?;
    let mut table = Vec::new();
    for &mode in Mode::ALL {
        for &game in Game::ALL.iter().filter(|&&game| only.is_none_or(|only| only == game)) {
            let fitted_on = Positions::play(game, mode, Pairing::Even, MATCHES_TO_FIT, 1);
            let (all, score_alone) = (fitted_on.fit_all(), fitted_on.fit_score_alone());
            println!("(Game::{game:?}, Mode::{mode:?}) => {all:.3?},");
            let mut line = format!("| {game} {mode} |");
            for pairing in [Pairing::Even, Pairing::Any] {
                let others = Positions::play(game, mode, pairing, MATCHES_TO_CHECK, 2);
                let cells = [others.check_all(&all), others.check_score_alone(&score_alone)].map(cell);
                line += &format!(" {} |", cells.join(" | "));
            }
            table.push(line);
        }
    }
    println!("| Match | Even | Even, score alone | Any two | Any two, score alone |");
    println!("{}", table.join("\n"));
    Ok(())
}
