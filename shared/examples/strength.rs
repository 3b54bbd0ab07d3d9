//! Measures the strongest player in whole solo games: `strength [GAME] [GAMES] [FIRST_SEED]`.
//!
//! Its seeds were not used in training or tuning. Blast's published figures are of 1,000 games. There the levels'
//! median scores are 704, 862, 1,374, 1,810 and 2,198, and those of levels 3 and 5, to the nearest 50, earn solo stars.

use std::error::Error;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use tileduel_shared::bots::analysis::hint;
use tileduel_shared::bots::lab::{SoloResult, median_score, play_solo, random_swap};
use tileduel_shared::bots::{Level, review};
use tileduel_shared::{Game, Rng};

/// Seeds below this one are for tuning, so that the published figures come from games that nothing was fitted to.
const HELD_OUT: u64 = 1_000_000;
/// One move in this many is also reviewed, to time that.
const REVIEW_EVERY: u32 = 16;

fn mean_score(results: &[SoloResult]) -> f64 {
    results.iter().map(|result| f64::from(result.score)).sum::<f64>() / results.len() as f64
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let game = arguments.next().map_or(Ok(Game::Classic), |typed| typed.parse())?;
    let games = arguments.next().map_or(Ok(200), |typed| typed.parse::<u64>())?.max(1);
    let first = arguments.next().map_or(Ok(HELD_OUT), |typed| typed.parse())?;
    let seeds = (0..games).map(|number| first.wrapping_add(number));

    let bar = ProgressBar::new(games).with_style(ProgressStyle::with_template("{wide_bar} {pos}/{len} games, {eta}")?);
    let (mut moves, mut choosing, mut reviewing) = (0u32, Duration::ZERO, Duration::ZERO);
    let mut results = Vec::new();
    for seed in seeds.clone() {
        results.push(play_solo(game, seed, |solo| {
            let start = Instant::now();
            let chosen = hint(solo)?;
            choosing += start.elapsed();
            if moves.is_multiple_of(REVIEW_EVERY) {
                let start = Instant::now();
                std::hint::black_box(review(game, &solo.latest().board, chosen));
                reviewing += start.elapsed();
            }
            moves += 1;
            Some(chosen)
        }));
        bar.inc(1);
    }
    bar.finish_and_clear();

    println!("{game}: {games} games from seed {first}, mean score {:.0}", mean_score(&results));
    println!("{:.0?} a move, {:.0?} a review", choosing / moves, reviewing / moves.div_ceil(REVIEW_EVERY));
    if game.merging().is_none() {
        let mut rng = Rng::new(first);
        let random: Vec<_> =
            seeds.map(|seed| play_solo(game, seed, |solo| random_swap(&solo.latest().board, &mut rng))).collect();
        let (best, random) = (mean_score(&results), mean_score(&random));
        println!("{:.2} times the {random:.0} of a random legal swap", best / random);
        let medians = Level::ALL.map(|level| median_score(game, level, games, first));
        println!("median scores of levels 1 to 5: {medians:?}");
        return Ok(());
    }
    for tile in [2048, 4096, 8192, 16384, 32768] {
        let reached = results.iter().filter(|result| result.highest >= tile).count();
        println!("{tile:>5} in {reached} games, {:.1}%", 100.0 * reached as f64 / games as f64);
    }
    Ok(())
}
