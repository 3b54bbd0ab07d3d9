//! Prints the balance of Royale: `royale [battle|race] [MATCHES] [SEED] [GAME]`. It fails if a target does.
//!
//! Half of the bots have each of two neighbouring levels. The median match must last at most 200 s, with the median
//! player in it for at least 65% of that. One bot of the higher level must win 35% against seven of the lower. Last,
//! eight equal bots show that no seat has an edge.

use std::error::Error;

use indicatif::{ProgressBar, ProgressStyle};
use tileduel_shared::bots::Level;
use tileduel_shared::bots::lab::RoyaleTrial;
use tileduel_shared::{Game, Mode};

const SIZES: [usize; 3] = [4, 8, 16];
/// The seats are compared over this many times as many matches, of the quickest bots.
const FOR_SEATS: u32 = 20;
/// Eight equal seats are further apart than this, by chi-squared, once in a hundred runs.
const UNEVEN: f64 = 18.48;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let mode = arguments.next().map_or(Ok(Mode::Battle), |typed| typed.parse())?;
    let matches: u32 = arguments.next().map_or(Ok(100), |typed| typed.parse())?;
    let seed = arguments.next().map_or(Ok(2048), |typed| typed.parse())?;
    let games = arguments.next().map_or(Ok(Game::ALL.to_vec()), |typed| typed.parse().map(|game| vec![game]))?;

    let trials_a_game = (Level::ALL.len() as u32 - 1) * (SIZES.len() as u32 + 1) + FOR_SEATS;
    let bar = ProgressBar::new(u64::from(matches * trials_a_game) * games.len() as u64);
    bar.set_style(ProgressStyle::with_template("{wide_bar} {pos}/{len} matches")?);
    let mut failed = 0;
    let mut mark = |holds: bool| {
        failed += u32::from(!holds);
        if holds { "" } else { " FAILS" }
    };
    for game in games {
        for &levels in Level::ALL.array_windows() {
            let mut line = format!("{game} {mode}, levels {} and {}:", levels[0], levels[1]);
            for players in SIZES {
                let found = RoyaleTrial::mixed(game, mode, levels, players).measure(matches, seed, || bar.inc(1));
                let verdict = mark(found.keeps_nobody_waiting());
                line += &format!("  {players}: {:.0} s, {:.0}%{verdict}", found.median_seconds, found.median_share);
            }
            let found = RoyaleTrial::one_above(game, mode, levels).measure(matches, seed, || bar.inc(1));
            line += &format!("  one above seven wins {:.0}%{}", found.wins[0], mark(found.rewards_skill()));
            bar.suspend(|| println!("{line}"));
        }

        let equals = RoyaleTrial::mixed(game, mode, [Level::ALL[1]; 2], 8);
        let wins = equals.measure(matches * FOR_SEATS, seed, || bar.inc(1)).wins;
        let apart: f64 = wins.iter().map(|percent| (percent - 12.5).powi(2) / 12.5).sum();
        let chi_squared = apart * f64::from(matches * FOR_SEATS) / 100.0;
        let verdict = mark(chi_squared < UNEVEN);
        bar.suspend(|| {
            println!("{game} {mode}, eight equal seats win {wins:.1?}%, chi-squared {chi_squared:.1}{verdict}")
        });
    }
    bar.finish_and_clear();
    if failed > 0 { Err(format!("targets that fail: {failed}").into()) } else { Ok(()) }
}
